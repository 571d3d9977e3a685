"""A user's plain JAX function as a task."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import jax
import jax.numpy as jnp
from jax import Array

from jaxevo.errors import InputError
from jaxevo.protocols import CONSTRAINTS, VALUE, Individuals, Outcomes
from jaxevo.settings import Flag, Settings, optional, traceable

_NOT_TRACEABLE = (
    jax.errors.ConcretizationTypeError,
    jax.errors.TracerArrayConversionError,
    jax.errors.TracerIntegerConversionError,
    jax.errors.NonConcreteBooleanIndexError,
)


class Function(Settings):
    """Evaluates `function(x)` for each individual x, or with `noisy`, `function(x, key)`.

    It returns a number, or a vector or tuple of numbers, which is the outcome `value`; or a dict of named
    outcomes. `constraints(x)` returns numbers that are at most 0 where x is feasible.
    """

    function: Annotated[Callable[..., Any], traceable()]
    constraints: Annotated[Callable[[Any], Any] | None, optional(traceable())] = None
    noisy: Flag = False

    def evaluate(self, individuals: Individuals, key: Array) -> Outcomes:
        def evaluate_one(individual: Any, key: Array) -> Outcomes:
            result = self.function(individual, key) if self.noisy else self.function(individual)
            outcomes = dict(result) if isinstance(result, dict) else {VALUE: result}
            if self.constraints is not None:
                outcomes[CONSTRAINTS] = self.constraints(individual)
            return {name: _as_array(name, value) for name, value in outcomes.items()}

        with traced_or_explained("the function", ", or call it from your own loop with jaxevo.AskTell"):
            return jax.vmap(evaluate_one)(individuals, jax.random.split(key, len(jax.tree.leaves(individuals)[0])))


@contextmanager
def traced_or_explained(what: str, other_way: str = "") -> Iterator[None]:
    """Turn JAX's complaint about a user's code into one line."""
    try:
        yield
    except _NOT_TRACEABLE as error:
        raise InputError(
            f"JAX cannot trace {what} ({type(error).__name__}); write it with jax.numpy{other_way}"
        ) from error


def _as_array(name: str, value: Any) -> Array:
    try:
        if isinstance(value, list | tuple):
            return jnp.stack([jnp.asarray(part, float) for part in value])
        array = jnp.asarray(value)
    except (TypeError, ValueError):
        found = jax.tree.map(lambda part: list(part.shape) if hasattr(part, "shape") else part, value)
        raise InputError(f"the function's {name} must be a number or numbers of one shape, not {found!r:.80}") from None
    if jnp.iscomplexobj(array):
        raise InputError(f"the function's {name} is complex, which has no order")
    return array
