"""Köppen and Rudlof's neural evolutionary strategy: Nessy, or with several objectives Monessy."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from jaxevo.algorithms.constraints import newest_with_costs
from jaxevo.errors import InputError
from jaxevo.ops.arrays import ordered_sum
from jaxevo.ops.draws import random_shares
from jaxevo.protocols import GeneString, Genome, OutcomeForms, Population, Report
from jaxevo.settings import NotNegative, PopulationSize, Positive, Probability, Settings


class NessyState(NamedTuple):
    """N solutions of L genes. Generation neuron i belongs to gene i."""

    kept: Population
    weights: Array  # float32[N, L]: how likely each neuron is to choose each solution
    prototype: Array  # [L]: the paper's diagonal prototype, gene i of the solution that neuron i chose
    transduced: Array  # [N, L]: the next solutions, before mutation


class Nessy(Settings):
    """Each gene's neuron chooses a solution by its weights, and copies that gene into all worse solutions.

    With several objectives each neuron judges by one of them, drawn anew in each cycle. Nessy is not
    elitist, so look at a run's `front` or `best`, not at its last population. Record `"weights"` and
    `"prototype"` to study it. Each gene gets N(0, `sigma`²) added with probability `mutation_rate`.
    """

    population: PopulationSize = 30
    learning_rate: NotNegative = 3.0
    mutation_rate: Probability = 0.1
    sigma: Positive = 0.5

    def init(self, key: Array, genome: Genome, outcomes: OutcomeForms) -> NessyState:
        sample_key, weight_key = jax.random.split(key)
        genes = _as_gene_string(genome).sample(sample_key, self.population)
        weights = 1 - random_shares(weight_key, *genes.shape)
        return NessyState(Population.unevaluated(genes, outcomes), weights, genes[0], genes)

    def ask(self, state: NessyState, key: Array, genome: Genome) -> tuple[Array, Report]:
        rate = jnp.where(state.kept.present[0], self.mutation_rate, 0)
        return _as_gene_string(genome).perturb(key, state.transduced, rate, self.sigma), {}

    def tell(self, state: NessyState, key: Array, candidates: Population, scores: Array) -> NessyState:
        solutions, costs = newest_with_costs(candidates, scores, self.population)
        draws = random_shares(key, 2, len(state.prototype))
        objectives = (draws[1] * costs.shape[1]).astype(jnp.int32)
        choices = roulette(state.weights, draws[0])
        return NessyState(
            solutions, *cycle(solutions.individuals, costs, state.weights, choices, objectives, self.learning_rate)
        )


def roulette(weights: Array, draws: Array) -> Array:
    """Each neuron's solution, int32[L], by its column of `weights` [N, L]; uniform where that is all zero."""
    running = lax.associative_scan(jnp.add, weights)  # in a fixed order, and faster than cumsum
    weighted = (running[:-1] <= (draws * running[-1])[None]).sum(axis=0, dtype=jnp.int32)
    return jnp.where(running[-1] > 0, weighted, (draws * len(weights)).astype(jnp.int32))


def cycle(
    genes: Array, costs: Array, weights: Array, choices: Array, objectives: Array, learning_rate: float
) -> tuple[Array, Array, Array]:
    """The new weights [N, L], the prototype [L], and the genes [N, L] after transduction.

    Neuron i has chosen solution `choices[i]` and objective `objectives[i]` of `costs` [N, M].
    """
    chosen = costs[choices]
    # The paper's normaliser is the mean of the chosen costs, which it takes to be positive. The mean of their
    # sizes is the same then, and keeps the sign of the update otherwise.
    finite = jnp.isfinite(chosen)
    total = ordered_sum(jnp.where(finite, jnp.abs(chosen), 0))
    rates = jnp.where(total > 0, learning_rate * finite.sum(axis=0).astype(jnp.float32) / total, 0)

    seen, goal, rate = (
        _by_objective(values, objectives) for values in (costs[:, None], chosen[None], rates[None, None])
    )
    is_worse = seen > goal
    # An infinite cost, against a finite one, takes a weight all the way.
    change = jnp.where(jnp.isinf(seen) | jnp.isinf(goal), jnp.where(is_worse, 1, -1), rate * (seen - goal))
    weights = jnp.where(seen == goal, weights, jnp.clip(weights - change, 0, 1))
    prototype = jnp.take_along_axis(genes, choices[None], axis=0)
    return weights, prototype[0], jnp.where(is_worse, prototype, genes)


def _by_objective(values: Array, objectives: Array) -> Array:
    """`values` [N or 1, L or 1, M] at each neuron's objective: [N or 1, L]. A few selects beat a gather."""
    picked = values[..., 0]
    for objective in range(1, values.shape[-1]):
        picked = jnp.where(objectives[None] == objective, values[..., objective], picked)
    return picked


def _as_gene_string(genome: Genome) -> GeneString:
    if not isinstance(genome, GeneString):
        raise InputError(f"Nessy needs a genome that is a string of genes, Bits or Reals, not {type(genome).__name__}")
    return genome
