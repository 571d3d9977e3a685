"""The best individual by an experiment's criterion."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxevo.objectives.direct import Direct
from jaxevo.protocols import Outcomes, Population, Report


class Best(NamedTuple):
    """The best feasible individual ever evaluated. `generation` is −1 while there is none."""

    individual: Any
    outcomes: Outcomes
    generation: Array


def update_best(judge: Direct, best: Best, new: Population, generation: Array) -> Best:
    """`best`, or the best present row of `new` if that is better."""
    leader = _leader(judge, new)
    improves = _cost(judge, leader.outcomes) < _cost(judge, best.outcomes)
    replaces = leader.present & (improves | (best.generation < 0))
    return jax.tree.map(partial(jnp.where, replaces), Best(leader.individuals, leader.outcomes, generation), best)


def report_best(judge: Direct, best: Best, population: Population) -> Report:
    """The best value in the population and the best so far, with the user's sign; NaN where there is none."""
    leader = _leader(judge, population)
    return {
        "best": jnp.where(leader.present, judge.sign * _cost(judge, leader.outcomes), jnp.nan),
        "best_so_far": jnp.where(best.generation >= 0, judge.sign * _cost(judge, best.outcomes), jnp.nan),
    }


def _leader(judge: Direct, population: Population) -> Population:
    """The best row that is present, or any row if none is."""
    costs = judge.cost(population.outcomes[judge.outcome]).reshape(-1)
    least = jnp.min(costs, where=population.present, initial=jnp.inf)
    return population.take(jnp.argmax(population.present & (costs == least)))


def _cost(judge: Direct, outcomes: Outcomes) -> Array:
    return judge.cost(outcomes[judge.outcome]).reshape(())
