"""NSGA-II (Deb and others, 2002)."""

from typing import Annotated, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from jaxevo.ops import crowding_distance, pareto_rank
from jaxevo.protocols import Genome, Individuals, Population, Report
from jaxevo.settings import Settings, whole


class NSGA2State(NamedTuple):
    """The survivors, best first, with their standing among the candidates that they beat."""

    kept: Population
    rank: Array  # int32[population]
    crowding: Array  # float32[population]


class NSGA2(Settings):
    """Parents by binary tournament and survivors by rank, then crowding. Ties break at random."""

    population: Annotated[int, whole(2, 1_000_000)] = 100

    def init(self, key: Array, genome: Genome, outcomes: dict[str, jax.ShapeDtypeStruct]) -> NSGA2State:
        size = self.population
        blank = {name: jnp.zeros((size, *value.shape), value.dtype) for name, value in outcomes.items()}
        kept = Population(genome.sample(key, size), blank, present=jnp.zeros(size, bool))
        return NSGA2State(kept, jnp.zeros(size, jnp.int32), jnp.zeros(size, jnp.float32))

    def ask(self, state: NSGA2State, key: Array, genome: Genome) -> tuple[Individuals, Report]:
        """The random first population until it has been told; children from then on."""
        tournament_key, vary_key = jax.random.split(key)
        one, other = jax.random.randint(tournament_key, (2, self.population), 0, self.population, jnp.int32)
        roomier = (state.rank[other] == state.rank[one]) & (state.crowding[other] > state.crowding[one])
        winners = jnp.where((state.rank[other] < state.rank[one]) | roomier, other, one)
        children, report = genome.vary(vary_key, state.kept.take(winners).individuals)

        # Selecting, not branching, gives all generations one program, so the task is compiled once.
        first = (state.kept.individuals, jax.tree.map(jnp.zeros_like, report))
        return jax.tree.map(lambda a, b: jnp.where(state.kept.present[0], a, b), (children, report), first)

    def tell(self, state: NSGA2State, key: Array, candidates: Population, scores: Array) -> NSGA2State:
        shuffled = jax.random.permutation(key, jnp.arange(len(scores), dtype=jnp.int32))
        scores, present = scores[shuffled], candidates.present[shuffled]
        rank = pareto_rank(scores, present)
        crowding = crowding_distance(scores, rank, present).astype(jnp.float32)
        best_first = lax.sort((rank, -crowding, shuffled), num_keys=2)
        rank, tightness, rows = (column[: self.population] for column in best_first)
        return NSGA2State(candidates.take(rows), rank, -tightness)
