"""Deb's crowding distance."""

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from jaxevo.ops.arrays import as_column, as_floats, as_mask, as_rows, ordered_sum


@jax.jit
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
    shares = jax.vmap(_share_of_one_objective, in_axes=(1, None))(points, fronts)
    return jnp.where(usable, ordered_sum(shares), 0)


def _share_of_one_objective(values: Array, fronts: Array) -> Array:
    rows = jnp.arange(len(values), dtype=jnp.int32)
    # Halving is exact, and keeps the difference of two finite values finite.
    fronts, values, order = lax.sort((fronts, values / 2, rows), num_keys=3, is_stable=False)
    first = lax.cummax(jnp.where(fronts != jnp.roll(fronts, 1), rows, 0))
    last = lax.cummin(jnp.where(fronts != jnp.roll(fronts, -1), rows, rows[-1]), reverse=True)

    below, above = jnp.roll(values, 1), jnp.roll(values, -1)
    gap = jnp.where(above == below, 0, above - below)
    share = jnp.where(jnp.isinf(gap), 1, gap / (values[last] - values[first]))
    share = jnp.where((rows == first) | (rows == last), jnp.inf, share)
    share = jnp.where((values[first] == values[last]) & (first < last), 0, share)
    return jnp.zeros_like(share).at[order].set(share, unique_indices=True)
