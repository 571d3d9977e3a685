"""Behavioural diversity."""

from typing import Annotated

import jax
from jax import Array

from jaxevo.ops.neighbours import Distance, mean_distance
from jaxevo.protocols import Report
from jaxevo.settings import Name, Settings, optional, traceable


class Diversity(Settings):
    """Prefer a high mean distance to the population, parents and children together.

    `distance(a, b)` measures between two behaviours; it is Euclidean by default.
    """

    outcome: Name = "behaviour"
    distance: Annotated[Distance | None, optional(traceable())] = None

    def init(self, value: jax.ShapeDtypeStruct) -> None:
        return None

    def score(self, state: None, values: Array, present: Array, new: Array) -> tuple[Array, None, Report]:
        return -mean_distance(values, present, self.distance), state, {}
