"""Behavioural diversity."""

import jax
from jax import Array

from jaxevo.ops import mean_distance
from jaxevo.protocols import Report
from jaxevo.settings import Name, Settings


class Diversity(Settings):
    """Prefer a high mean distance to the population, parents and children together."""

    outcome: Name = "behaviour"

    def init(self, value: jax.ShapeDtypeStruct) -> None:
        return None

    def score(self, state: None, values: Array, present: Array, new: Array) -> tuple[Array, None, Report]:
        return -mean_distance(values.reshape(len(values), -1), present), state, {}
