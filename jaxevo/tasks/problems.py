"""Standard test problems, each with its genome, a reference point and its true front."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxevo.errors import unknown
from jaxevo.genomes import Bits, Reals
from jaxevo.ops import pareto_rank
from jaxevo.ops.arrays import ordered_mean, ordered_sum
from jaxevo.protocols import Genome
from jaxevo.tasks.function import Function

_CURVE_POINTS = 1000
_SIMPLEX_STEPS = 40


class Problem(NamedTuple):
    """A task whose outcome `value` is to be minimised. `true_front()` gives points [F, M] along its optimum."""

    task: Function
    genome: Genome
    reference: tuple[float, ...]
    true_front: Callable[[], np.ndarray]


def problem(name: str) -> Problem:
    """One of `PROBLEMS`, by name."""
    if name not in PROBLEMS:
        raise unknown("problem", name, PROBLEMS)
    return PROBLEMS[name]


def zdt1(x: Array) -> tuple[Array, Array]:
    g = 1 + 9 * ordered_mean(x[1:])
    return x[0], g - jnp.sqrt(x[0] * g)


def zdt2(x: Array) -> tuple[Array, Array]:
    g = 1 + 9 * ordered_mean(x[1:])
    return x[0], g - x[0] ** 2 / g


def zdt3(x: Array) -> tuple[Array, Array]:
    return x[0], zdt1(x)[1] - x[0] * jnp.sin(10 * jnp.pi * x[0])


def zdt4(x: Array) -> tuple[Array, Array]:
    # 20·sin²(2πx) is 10 − 10·cos(4πx), without the cancellation.
    g = 1 + ordered_sum(x[1:] ** 2 + 20 * jnp.sin(2 * jnp.pi * x[1:]) ** 2)
    return x[0], g - jnp.sqrt(x[0] * g)


def zdt6(x: Array) -> tuple[Array, Array]:
    first = 1 - jnp.exp(-4 * x[0]) * jnp.sin(6 * jnp.pi * x[0]) ** 6
    g = 1 + 9 * jnp.sqrt(jnp.sqrt(ordered_mean(x[1:])))
    return first, g - first**2 / g


def dtlz1(x: Array) -> tuple[Array, ...]:
    offsets = x[2:] - 0.5
    scale = 0.5 + 50 * ordered_sum(offsets**2 + 2 * jnp.sin(10 * jnp.pi * offsets) ** 2)
    return scale * x[0] * x[1], scale * x[0] * (1 - x[1]), scale * (1 - x[0])


def dtlz2(x: Array) -> tuple[Array, ...]:
    # In single precision cos(π/2) is negative, which would reward a point for being far from the front.
    cos, sin = jnp.sin(jnp.pi / 2 * (1 - x[:2])), jnp.sin(jnp.pi / 2 * x[:2])
    scale = 1 + ordered_sum((x[2:] - 0.5) ** 2)
    return scale * cos[0] * cos[1], scale * cos[0] * sin[1], scale * sin[0]


def tnk(x: Array) -> Array:
    """Tanaka's problem: the objectives are the variables, and the constraints shape the front."""
    return x


def tnk_constraints(x: Array) -> tuple[Array, Array]:
    ripple = 1 + 0.1 * jnp.cos(16 * jnp.arctan2(x[0], x[1]))
    return ripple - x[0] ** 2 - x[1] ** 2, 2 * ((x[0] - 0.5) ** 2 + (x[1] - 0.5) ** 2) - 1


def fonseca(x: Array, exponent: int = 9) -> Array:
    """The two objectives of the Monessy paper, each raised to `exponent`."""
    squares = jnp.stack([(x[0] - 1) ** 2 + (x[1] + 1) ** 2, (x[0] + 1) ** 2 + (x[1] - 1) ** 2])
    return (1 - jnp.exp(-squares)) ** exponent


def onemax(bits: Array) -> Array:
    """The number of zeros."""
    return len(bits) - bits.sum(dtype=jnp.int32)


def fonseca_front(exponent: int = 9) -> np.ndarray:
    """The optimum lies on the line between the two objectives' minima."""
    along = np.linspace(-1, 1, _CURVE_POINTS)
    return (1 - np.exp(-2 * np.column_stack([along - 1, along + 1]) ** 2)) ** exponent


def _curve(second: Callable[[np.ndarray], np.ndarray], start: float = 0) -> np.ndarray:
    first = np.linspace(start, 1, _CURVE_POINTS)
    return _non_dominated(np.column_stack([first, second(first)]))


def _simplex(norm: int, size: float) -> np.ndarray:
    steps = range(_SIMPLEX_STEPS + 1)
    points = np.array([(a, b, _SIMPLEX_STEPS - a - b) for a in steps for b in steps if a + b <= _SIMPLEX_STEPS])
    return size * points / np.linalg.norm(points, norm, axis=1, keepdims=True)


def _tnk_front() -> np.ndarray:
    angle = np.linspace(0, np.pi / 2, _CURVE_POINTS)
    edge = np.sqrt(1 + 0.1 * np.cos(16 * angle))[:, None] * np.column_stack([np.sin(angle), np.cos(angle)])
    return _non_dominated(edge[((edge - 0.5) ** 2).sum(axis=1) <= 0.5])


def _non_dominated(points: np.ndarray) -> np.ndarray:
    return points[np.asarray(pareto_rank(points)) == 0]


_CONVEX = partial(_curve, lambda f: 1 - np.sqrt(f))
_CONCAVE = partial(_curve, lambda f: 1 - f**2)
_BROKEN = partial(_curve, lambda f: 1 - np.sqrt(f) - f * np.sin(10 * np.pi * f))
_ZDT6_LEAST_FIRST = 0.2807753188

PROBLEMS = {
    "zdt1": Problem(Function(zdt1), Reals(30), (1.1, 1.1), _CONVEX),
    "zdt2": Problem(Function(zdt2), Reals(30), (1.1, 1.1), _CONCAVE),
    "zdt3": Problem(Function(zdt3), Reals(30), (1.1, 1.1), _BROKEN),
    "zdt4": Problem(Function(zdt4), Reals(10, [0] + [-5] * 9, [1] + [5] * 9), (1.1, 1.1), _CONVEX),
    "zdt6": Problem(Function(zdt6), Reals(10), (1.1, 1.1), partial(_CONCAVE, start=_ZDT6_LEAST_FIRST)),
    "dtlz1": Problem(Function(dtlz1), Reals(7), (0.55, 0.55, 0.55), partial(_simplex, 1, 0.5)),
    "dtlz2": Problem(Function(dtlz2), Reals(12), (1.1, 1.1, 1.1), partial(_simplex, 2, 1)),
    "tnk": Problem(Function(tnk, tnk_constraints), Reals(2, 0, np.pi), (1.2, 1.2), _tnk_front),
    "fonseca": Problem(Function(fonseca), Bits(44, Reals(2, -4, 4)), (1.0, 1.0), fonseca_front),
    "onemax": Problem(Function(onemax), Bits(100), (100.0,), lambda: np.zeros((1, 1))),
}
