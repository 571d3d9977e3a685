"""Random search, the baseline that any algorithm should beat."""

from typing import NamedTuple

from jax import Array

from jaxevo.protocols import Genome, Individuals, OutcomeForms, Population, Report
from jaxevo.settings import PopulationSize, Settings


class RandomSearchState(NamedTuple):
    """The last sample."""

    kept: Population


class RandomSearch(Settings):
    """A new random population in every generation."""

    population: PopulationSize = 100

    def init(self, key: Array, genome: Genome, outcomes: OutcomeForms) -> RandomSearchState:
        return RandomSearchState(Population.unevaluated(genome.sample(key, self.population), outcomes))

    def ask(self, state: RandomSearchState, key: Array, genome: Genome) -> tuple[Individuals, Report]:
        return genome.sample(key, self.population), {}

    def tell(self, state: RandomSearchState, key: Array, candidates: Population, scores: Array) -> RandomSearchState:
        return RandomSearchState(candidates.take(slice(-self.population, None)))
