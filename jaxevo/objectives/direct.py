"""Objectives that are an outcome itself."""

from typing import ClassVar

import jax
from jax import Array

from jaxevo.errors import InputError
from jaxevo.ops.arrays import as_floats
from jaxevo.protocols import VALUE, Report
from jaxevo.settings import Name, Settings

MOST_OBJECTIVES = 64


class Direct(Settings):
    """An outcome, and the direction in which it is better. A vector outcome is several objectives."""

    outcome: Name = VALUE
    sign: ClassVar[int]

    def init(self, value: jax.ShapeDtypeStruct) -> None:
        if value.ndim > 1 or not 1 <= value.size <= MOST_OBJECTIVES:
            raise InputError(
                f"{type(self).__name__}({self.outcome!r}) needs a number or a vector of up to {MOST_OBJECTIVES}"
                f" for each individual, but the task gives each the shape {list(value.shape)}"
            )

    def cost(self, values: Array) -> Array:
        """`values` turned so that lower is better."""
        return self.sign * as_floats(values)

    def score(self, state: None, values: Array, present: Array, new: Array) -> tuple[Array, None, Report]:
        return self.cost(values), state, {}


class Minimize(Direct):
    """Prefer a low value of an outcome, or of each of its entries."""

    sign = 1


class Maximize(Direct):
    """Prefer a high value of an outcome, or of each of its entries."""

    sign = -1
