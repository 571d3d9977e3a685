"""Deb's rule for algorithms that judge by costs, not by ranks."""

import jax.numpy as jnp
from jax import Array

from jaxevo.protocols import Population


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
