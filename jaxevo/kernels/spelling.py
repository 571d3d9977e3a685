"""A function of small arrays, spelled out number by number, so that a kernel can use the library's own rules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial, reduce
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.extend.core import Var

_FOLDS = {"reduce_max": lax.max, "reduce_min": lax.min, "reduce_and": lax.bitwise_and, "reduce_or": lax.bitwise_or}
_MOVES: dict[str, Callable[..., Any]] = {
    "broadcast_in_dim": lambda x, shape, broadcast_dimensions, **_: np.broadcast_to(
        np.expand_dims(x, [axis for axis in range(len(shape)) if axis not in broadcast_dimensions]), shape
    ),
    "concatenate": lambda *parts, dimension: np.concatenate(parts, dimension),
    "optimization_barrier": lambda *parts: parts,
    "reshape": lambda x, new_sizes, **_: x.reshape(new_sizes),
    "slice": lambda x, start_indices, limit_indices, strides: x[
        tuple(map(slice, start_indices, limit_indices, strides or [1] * x.ndim))
    ],
    "split": lambda x, sizes, axis: np.split(x, np.cumsum(sizes)[:-1], axis),
    "squeeze": lambda x, dimensions: x.squeeze(dimensions),
    "stack": lambda *parts, axis: np.stack(parts, axis),
    "transpose": lambda x, permutation: x.transpose(permutation),
    "unstack": lambda x, axis: [x.take([place], axis).squeeze(axis) for place in range(x.shape[axis])],
}


@dataclass(frozen=True, eq=False)
class _Number:
    """`operation` of other numbers; without one, an argument."""

    operation: Callable[..., Array] | None = None
    operands: tuple["_Number", ...] = ()
    is_constant: bool = False


def spelled_out(function: Callable[..., Array], constants: Sequence[Array], *sizes: int) -> Callable[..., list[Array]]:
    """`function(constants, *arguments)`, of float32 vectors, as a function of lists of `sizes` numbers.

    Each number of an argument may be a vector with one value for each thread. What depends on the `constants` alone
    is computed here, once. `function` may move numbers about, combine them elementwise, and take their extremes.
    """
    traced = jax.make_jaxpr(function)(*(jnp.zeros(size, jnp.float32) for size in (len(constants), *sizes)))
    arguments = [np.array([_Number() for _ in range(size)]) for size in sizes]
    results = _follow(traced, np.array([_constant(value) for value in constants]), *arguments)[0].ravel()

    def evaluate(*values: Sequence[Array]) -> list[Array]:
        known = dict(zip(np.concatenate(arguments), [value for group in values for value in group], strict=True))

        @cache
        def value_of(number: _Number) -> Array:
            return number.operation(*map(value_of, number.operands)) if number.operation else known[number]

        return list(map(value_of, results))

    return evaluate


def _constant(value: Any) -> _Number:
    return _Number(lambda: value, is_constant=True)


def _combined(operation: Callable[..., Array], *operands: _Number) -> _Number:
    def broadcasting(*values: Array) -> Array:
        shape = max(map(np.shape, values))
        return operation(*(value if np.shape(value) == shape else lax.broadcast(value, shape) for value in values))

    if all(operand.is_constant for operand in operands):
        return _constant(operation(*(operand.operation() for operand in operands if operand.operation)))
    return _Number(broadcasting, operands)


def _follow(traced: Any, *arguments: np.ndarray) -> list[np.ndarray]:
    """The results of a jaxpr for arrays of `_Number`s."""
    arrays = dict(zip(traced.jaxpr.invars, arguments, strict=True))

    def read(atom: Any) -> np.ndarray:
        return arrays[atom] if isinstance(atom, Var) else np.array(_constant(atom.aval.dtype.type(atom.val)))

    for equation in traced.jaxpr.eqns:
        name, operands, options = equation.primitive.name, list(map(read, equation.invars)), equation.params
        if name == "jit":
            result: Any = _follow(options["jaxpr"], *operands)
        elif name in _MOVES:
            result = _MOVES[name](*operands, **options)
        elif name in _FOLDS:
            fold = partial(reduce, partial(_combined, _FOLDS[name]))
            result = np.apply_along_axis(fold, *options["axes"], *operands)
        else:
            operation = partial(_combined, partial(equation.primitive.bind, **options))
            result = np.frompyfunc(operation, len(operands), 1)(*operands)
        results = result if equation.primitive.multiple_results else [result]
        arrays.update(zip(equation.outvars, map(np.asarray, results), strict=True))
    return list(map(read, traced.jaxpr.outvars))
