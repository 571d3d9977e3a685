"""Objectives that are an outcome itself."""

from typing import ClassVar

import jax
from jax import Array

from jaxevo.errors import InputError
from jaxevo.ops.arrays import as_floats
from jaxevo.protocols import Report
from jaxevo.settings import Settings


class Direct(Settings):
    """An outcome with one number for each individual, and the direction in which it is better."""

    outcome: str
    sign: ClassVar[int]

    def init(self, value: jax.ShapeDtypeStruct) -> None:
        if value.shape:
            raise InputError(
                f"{type(self).__name__}({self.outcome!r}) needs one number for each individual,"
                f" but the task gives each the shape {list(value.shape)}"
            )

    def cost(self, values: Array) -> Array:
        """`values` [N] turned so that lower is better."""
        return self.sign * as_floats(values)

    def score(self, state: None, values: Array, present: Array, new: Array) -> tuple[Array, None, Report]:
        return self.cost(values), state, {}


class Minimize(Direct):
    """Prefer a low value of an outcome."""

    sign = 1


class Maximize(Direct):
    """Prefer a high value of an outcome."""

    sign = -1
