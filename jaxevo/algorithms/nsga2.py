"""NSGA-II (Deb and others, 2002)."""

from typing import Annotated, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxevo.algorithms.constraints import constrained_rank
from jaxevo.ops import crowding_distance
from jaxevo.ops.draws import random_words
from jaxevo.ops.sorting import sort_order
from jaxevo.protocols import Genome, Individuals, OutcomeForms, Population, Report
from jaxevo.settings import PopulationSize, Settings, whole


class NSGA2State(NamedTuple):
    """The survivors, best first, with their standing among the candidates that they beat."""

    kept: Population
    rank: Array  # int32[population]
    crowding: Array  # float32[population]


class NSGA2(Settings):
    """Survivors by rank, then crowding; each parent likewise, among `tournament` of them. Ties break at random.

    Constraints follow Deb's rule: the feasible beat the infeasible, and of those the lesser violation wins.
    """

    population: PopulationSize = 100
    tournament: Annotated[int, whole(1, 64)] = 2

    def init(self, key: Array, genome: Genome, outcomes: OutcomeForms) -> NSGA2State:
        size = self.population
        kept = Population.unevaluated(genome.sample(key, size), outcomes)
        return NSGA2State(kept, jnp.zeros(size, jnp.int32), jnp.zeros(size, jnp.float32))

    def ask(self, state: NSGA2State, key: Array, genome: Genome) -> tuple[Individuals, Report]:
        """The random first population until it has been told; children from then on."""
        tournament_key, vary_key = jax.random.split(key)
        draws = random_words(tournament_key, self.tournament, self.population)
        winners, *rivals = (draws % self.population).astype(jnp.int32)
        for rival in rivals:
            roomier = (state.rank[rival] == state.rank[winners]) & (state.crowding[rival] > state.crowding[winners])
            winners = jnp.where((state.rank[rival] < state.rank[winners]) | roomier, rival, winners)
        children, report = genome.vary(vary_key, state.kept.take(winners).individuals)

        # Selecting, not branching, gives all generations one program, so the task is compiled once.
        first = (state.kept.individuals, jax.tree.map(jnp.zeros_like, report))
        return jax.tree.map(lambda a, b: jnp.where(state.kept.present[0], a, b), (children, report), first)

    def tell(self, state: NSGA2State, key: Array, candidates: Population, scores: Array) -> NSGA2State:
        shuffled = sort_order(random_words(key, len(scores)))
        scores, violation, present = jax.tree.map(
            lambda values: values[shuffled], (scores, candidates.violation, candidates.present)
        )
        rank = constrained_rank(scores, violation, present)
        crowding = crowding_distance(scores, rank, present).astype(jnp.float32)
        survivors = sort_order(rank, -crowding)[: self.population]
        return NSGA2State(candidates.take(shuffled[survivors]), rank[survivors], crowding[survivors])
