"""Non-dominated sorting."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike

from jaxevo import hardware
from jaxevo.ops.arrays import as_mask, as_rows
from jaxevo.ops.sorting import sort_order, unsort
from jaxevo.settings import is_traced


def pareto_rank(points: ArrayLike, mask: ArrayLike | None = None) -> Array:
    """The front of each point, int32[N], with 0 the best. Objectives are minimised.

    `points` is [N, M], or [N] for one objective. Equal points share a front. Rows with a NaN share the
    front after all others. Rows where `mask` (bool[N]) is false affect nobody and get rank N.
    """
    if not isinstance(points, jax.Array) and not is_traced(points):
        points = _keep_order(np.asarray(points))
    return _pareto_rank(points, mask)


def _keep_order(points: np.ndarray) -> np.ndarray:
    """Stand-ins for 64-bit values, which JAX would round into ties: ranks depend on order alone."""
    if points.itemsize < 8:
        return points
    places = np.unique(points, return_inverse=True)[1].reshape(points.shape).astype(np.int32)
    # Ascending integers, read as floats, ascend too; the offset keeps them clear of subnormals.
    return np.where(np.isnan(points), np.float32("nan"), (places + 2**23).view(np.float32))


@hardware.jit()
def _pareto_rank(points: ArrayLike, mask: ArrayLike | None) -> Array:
    points = as_rows("points", points)
    count = len(points)
    mask = as_mask("mask", mask, count)
    if count == 0:
        return jnp.zeros(0, jnp.int32)
    usable = mask & ~jnp.isnan(points).any(axis=1)
    ranks, _ = _ranks_and_repeats(points, usable)
    fronts = jnp.max(ranks, where=usable, initial=-1) + 1
    return jnp.where(usable, ranks, jnp.where(mask, fronts, count))


def non_dominated(points: Array, usable: Array) -> Array:
    """bool[N]: the best front among the `usable` of `points` [N, M], with only the first of equal points."""
    ranks, repeats = _ranks_and_repeats(points, usable)
    return usable & (ranks == 0) & ~repeats


def _ranks_and_repeats(points: Array, usable: Array) -> tuple[Array, Array]:
    """For the `usable` rows: the rank, and whether an earlier row is equal."""
    # In lexicographic order a point can only be dominated by earlier ones, so one pass ranks them all.
    order = sort_order(~usable, *points.T)
    ordered = points[order].T
    repeats = (ordered == jnp.roll(ordered, 1, axis=1)).all(axis=0).at[0].set(False)
    if len(ordered) == 1:
        ranks = jnp.cumsum(~repeats, dtype=jnp.int32) - 1
    elif len(ordered) == 2 and hardware.on_cpu():
        ranks = _rank_by_bisection(ordered[1], repeats)
    else:
        ranks = _rank_by_comparison(ordered[1:], repeats)
    return unsort(ranks, order), unsort(repeats, order)


@hardware.in_turn_on_cpu
def _rank_by_bisection(second: Array, repeats: Array) -> Array:
    """O(N log N) for two objectives: the fronts' least second objectives ascend, so search them."""

    def place(state: tuple[Array, Array, Array], point: tuple[Array, Array]) -> tuple[tuple, Array]:
        (least, fronts, previous), (value, is_repeat) = state, point

        def narrow(_: int, bounds: tuple[Array, Array]) -> tuple[Array, Array]:
            low, high = bounds
            middle = (low + high) >> 1
            dominated = (low < high) & (least[middle] <= value)
            return jnp.where(dominated, middle + 1, low), jnp.where(dominated, high, middle)

        found, _ = lax.fori_loop(0, len(second).bit_length(), narrow, (jnp.int32(0), fronts))
        rank = jnp.where(is_repeat, previous, found)
        least = lax.dynamic_update_index_in_dim(least, value, rank, 0)
        return (least, jnp.maximum(fronts, rank + 1), rank), rank

    return lax.scan(place, (jnp.zeros_like(second), jnp.int32(0), jnp.int32(0)), (second, repeats))[1]


@hardware.in_turn_on_cpu
def _rank_by_comparison(others: Array, repeats: Array) -> Array:
    """O(N²) time and O(N) memory. `others` [M − 1, N] lacks the first objective, which is in order."""

    # Each point raises the ranks of all that it dominates. Unlike a search for its worst dominator, that needs no
    # reduction, so XLA compiles the loop whole. What it does to points already placed is never read.
    def place(state: tuple[Array, Array], point: tuple[Array, Array, Array]) -> tuple[tuple[Array, Array], Array]:
        (least_ranks, previous), (row, values, is_repeat) = state, point
        rank = jnp.where(is_repeat, previous, least_ranks[row])
        raised = jnp.maximum(least_ranks, rank + 1)
        for column, value in zip(others, values, strict=True):
            raised = jnp.where(column >= value, raised, least_ranks)
        return (raised, rank), rank

    rows = jnp.arange(len(repeats), dtype=jnp.int32)
    return lax.scan(place, (jnp.zeros_like(rows), jnp.int32(0)), (rows, others.T, repeats))[1]
