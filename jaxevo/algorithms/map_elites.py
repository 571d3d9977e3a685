"""MAP-Elites (Mouret and Clune, 2015)."""

import math
from typing import Annotated, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxevo.algorithms.constraints import constrained_rank
from jaxevo.errors import InputError, unknown
from jaxevo.ops.draws import random_words
from jaxevo.protocols import Genome, Individuals, OutcomeForms, Population, Report
from jaxevo.settings import Bound, Name, PopulationSize, Rule, Settings, check_bounds, check_whole

_MOST_CELLS = 1_000_000


def _check_cells(name: str, cells: Any) -> tuple[int, ...]:
    if not isinstance(cells, tuple | list) or not cells:
        raise InputError(f"{name} must list a count for each number of the behaviour, such as (20, 20)")
    cells = tuple(check_whole(f"each of {name}", count) for count in cells)
    check_whole(f"the product of {name}", math.prod(cells), 1, _MOST_CELLS)
    return cells


class MapElitesState(NamedTuple):
    """A row for each cell, which is `present` once it has an elite."""

    kept: Population


class MapElites(Settings):
    """Keeps the best individual in each cell of a grid over behaviours, and draws parents uniformly from those.

    The grid has `cells` along each number of the `outcome`, from `low` to `high`; what lies beyond counts for the
    nearest cell. A run's `population` has a row for each cell, in the order of `reshape(cells)`. The best has the
    lowest rank, as in `NSGA2`, and an elite keeps its place in a tie.
    """

    population: PopulationSize = 100
    cells: Annotated[tuple[int, ...], Rule(_check_cells, static=True)] = (20, 20)
    low: Bound = 0.0
    high: Bound = 1.0
    outcome: Name = "behaviour"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_bounds("MapElites", self.low, self.high, len(self.cells), "dimension")

    def init(self, key: Array, genome: Genome, outcomes: OutcomeForms) -> MapElitesState:
        return MapElitesState(Population.unevaluated(genome.sample(key, math.prod(self.cells)), outcomes))

    def ask(self, state: MapElitesState, key: Array, genome: Genome) -> tuple[Individuals, Report]:
        """Random individuals while there is no elite; children from then on."""
        parent_key, vary_key, sample_key = jax.random.split(key, 3)
        counted = jnp.cumsum(state.kept.present, dtype=jnp.uint32)
        draws = random_words(parent_key, self.population) % jnp.maximum(counted[-1], 1)
        parents = state.kept.take(jnp.searchsorted(counted, draws, side="right")).individuals
        children, report = genome.vary(vary_key, parents)
        random = (genome.sample(sample_key, self.population), jax.tree.map(jnp.zeros_like, report))
        return jax.tree.map(lambda a, b: jnp.where(counted[-1] > 0, a, b), (children, report), random)

    def tell(self, state: MapElitesState, key: Array, candidates: Population, scores: Array) -> MapElitesState:
        count, size = len(scores), math.prod(self.cells)
        behaviours = self._behaviours(candidates)
        counts = candidates.present & ~jnp.isnan(scores).any(axis=1) & ~jnp.isnan(behaviours).any(axis=1)
        rank = constrained_rank(scores, candidates.violation, counts)

        cell = jnp.where(counts, self._cell(behaviours), size)
        least = jnp.full(size + 1, count, jnp.int32).at[cell].min(rank)
        rows = jnp.where(rank == least[cell], jnp.arange(count, dtype=jnp.int32), count)
        winners = jnp.full(size, count, jnp.int32).at[cell].min(rows, mode="drop")
        filled = winners < count
        elites = candidates.take(jnp.where(filled, winners, jnp.arange(size, dtype=jnp.int32)))
        return MapElitesState(elites._replace(present=filled).blanked())

    def _behaviours(self, candidates: Population) -> Array:
        if self.outcome not in candidates.outcomes:
            raise unknown("outcome for MapElites", self.outcome, candidates.outcomes)
        behaviours = candidates.outcomes[self.outcome].reshape(len(candidates.present), -1).astype(jnp.float32)
        if behaviours.shape[1] != len(self.cells):
            raise InputError(
                f"MapElites has cells for {len(self.cells)} numbers, but {self.outcome!r} has {behaviours.shape[1]}"
            )
        return behaviours

    def _cell(self, behaviours: Array) -> Array:
        """int32[N], for `behaviours` [N, D]."""
        cells, low, high = (jnp.asarray(x, jnp.float32).reshape(1, -1) for x in (self.cells, self.low, self.high))
        places = jnp.clip((behaviours - low) * jnp.where(high > low, cells / (high - low), 0), 0, cells - 1)
        strides = np.cumprod((1, *self.cells[:0:-1]), dtype=np.int32)[None, ::-1]
        return (places.astype(jnp.int32) * strides).sum(axis=1, dtype=jnp.int32)
