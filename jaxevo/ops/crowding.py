"""Deb's crowding distance."""

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from jaxevo import hardware
from jaxevo.ops.arrays import as_column, as_floats, as_mask, as_rows, ordered_sum
from jaxevo.ops.sorting import ends_of_runs, sort_order, unsort


@hardware.jit()
def crowding_distance(points: ArrayLike, ranks: ArrayLike, mask: ArrayLike | None = None) -> Array:
    """How much room each point has in its front, float[N], for all fronts at once.

    `points` is [N, M] or [N], and `ranks` is int[N]. Each objective adds the gap between a point's two
    neighbours over the front's range, and infinity at both ends; it adds nothing where it is constant.
    A point alone in its front gets infinity. Rows with a NaN, or where `mask` (bool[N]) is false, get 0.
    """
    points = as_floats(as_rows("points", points))
    count = len(points)
    ranks = as_column("ranks", ranks, count).astype(jnp.int32)
    usable = as_mask("mask", mask, count) & ~jnp.isnan(points).any(axis=1)
    if count == 0:
        return points[:, 0]
    fronts = jnp.where(usable, ranks, jnp.iinfo(jnp.int32).max)
    orders = jax.vmap(sort_order, in_axes=(None, 1))(fronts, points)
    first, last = ends_of_runs(fronts[orders[0]])
    shares = jax.vmap(_share_of_one_objective, in_axes=(1, 0, None, None))(points, orders, first, last)
    return jnp.where(usable, ordered_sum(shares), 0)


def _share_of_one_objective(values: Array, order: Array, first: Array, last: Array) -> Array:
    values = values[order] / 2  # halving is exact, and keeps the difference of two finite values finite
    below, above, least, most = jnp.roll(values, 1), jnp.roll(values, -1), values[first], values[last]
    gap = jnp.where(above == below, 0, above - below)
    share = jnp.where(jnp.isinf(gap), 1, gap / (most - least))
    places = jnp.arange(len(values), dtype=jnp.int32)
    share = jnp.where((places == first) | (places == last), jnp.inf, share)
    return unsort(jnp.where((least == most) & (first < last), 0, share), order)
