"""Deb's rule: the feasible beat the infeasible, and of those the lesser violation wins."""

import jax.numpy as jnp
from jax import Array

from jaxevo.ops import pareto_rank
from jaxevo.protocols import Population


def constrained_rank(scores: Array, violation: Array | None, present: Array) -> Array:
    """`pareto_rank` of `scores` [N, M] for the feasible, and ranks after those for the others; int32[N]."""
    if violation is None:
        return pareto_rank(scores, present)
    failed = jnp.isnan(scores).any(axis=1)
    feasible = present & ~failed & (violation == 0)
    by_scores = pareto_rank(scores, feasible)
    by_violation = pareto_rank(jnp.where(failed, jnp.nan, violation), present & ~feasible)
    return jnp.where(feasible, by_scores, jnp.max(by_scores, where=feasible, initial=-1) + 1 + by_violation)


def newest_with_costs(candidates: Population, scores: Array, count: int) -> tuple[Population, Array]:
    """The last `count` candidates, and their costs float32[count, M].

    An infeasible one is worse than every feasible one, by its violation. One with a NaN costs infinity throughout.
    """
    new = candidates.take(slice(-count, None))
    costs = scores[-count:].astype(jnp.float32)
    if (violation := new.violation) is not None:
        feasible = (violation == 0)[:, None]
        worst = jnp.max(costs, axis=0, where=feasible & jnp.isfinite(costs), initial=-jnp.inf, keepdims=True)
        worst = jnp.where(jnp.isfinite(worst), worst, 0)
        # The last term keeps a tiny violation from being rounded away.
        costs = jnp.where(feasible | jnp.isnan(costs), costs, worst + violation[:, None] + 1e-6 * jnp.abs(worst))
    return new, jnp.where(jnp.isnan(costs).any(axis=1, keepdims=True), jnp.inf, costs)
