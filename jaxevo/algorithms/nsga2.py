"""NSGA-II (Deb and others, 2002)."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxevo.ops import crowding_distance, pareto_rank
from jaxevo.ops.draws import random_words
from jaxevo.ops.sorting import sort_order
from jaxevo.protocols import Genome, Individuals, OutcomeForms, Population, Report
from jaxevo.settings import PopulationSize, Settings


class NSGA2State(NamedTuple):
    """The survivors, best first, with their standing among the candidates that they beat."""

    kept: Population
    rank: Array  # int32[population]
    crowding: Array  # float32[population]


class NSGA2(Settings):
    """Parents by binary tournament and survivors by rank, then crowding. Ties break at random.

    Constraints follow Deb's rule: the feasible beat the infeasible, and of those the lesser violation wins.
    """

    population: PopulationSize = 100

    def init(self, key: Array, genome: Genome, outcomes: OutcomeForms) -> NSGA2State:
        size = self.population
        kept = Population.unevaluated(genome.sample(key, size), outcomes)
        return NSGA2State(kept, jnp.zeros(size, jnp.int32), jnp.zeros(size, jnp.float32))

    def ask(self, state: NSGA2State, key: Array, genome: Genome) -> tuple[Individuals, Report]:
        """The random first population until it has been told; children from then on."""
        tournament_key, vary_key = jax.random.split(key)
        draws = random_words(tournament_key, 2, self.population)
        one, other = (draws % self.population).astype(jnp.int32)
        roomier = (state.rank[other] == state.rank[one]) & (state.crowding[other] > state.crowding[one])
        winners = jnp.where((state.rank[other] < state.rank[one]) | roomier, other, one)
        children, report = genome.vary(vary_key, state.kept.take(winners).individuals)

        # Selecting, not branching, gives all generations one program, so the task is compiled once.
        first = (state.kept.individuals, jax.tree.map(jnp.zeros_like, report))
        return jax.tree.map(lambda a, b: jnp.where(state.kept.present[0], a, b), (children, report), first)

    def tell(self, state: NSGA2State, key: Array, candidates: Population, scores: Array) -> NSGA2State:
        shuffled = sort_order(random_words(key, len(scores)))
        scores, present = scores[shuffled], candidates.present[shuffled]
        if (violation := candidates.violation) is None:
            rank = pareto_rank(scores, present)
        else:
            rank = _constrained_rank(scores, violation[shuffled], present)
        crowding = crowding_distance(scores, rank, present).astype(jnp.float32)
        survivors = sort_order(rank, -crowding)[: self.population]
        return NSGA2State(candidates.take(shuffled[survivors]), rank[survivors], crowding[survivors])


def _constrained_rank(scores: Array, violation: Array, present: Array) -> Array:
    failed = jnp.isnan(scores).any(axis=1)
    feasible = present & ~failed & (violation == 0)
    by_scores = pareto_rank(scores, feasible)
    by_violation = pareto_rank(jnp.where(failed, jnp.nan, violation), present & ~feasible)
    return jnp.where(feasible, by_scores, jnp.max(by_scores, where=feasible, initial=-1) + 1 + by_violation)
