"""Indicators of a front's quality. Objectives are minimised."""

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from jaxevo import hardware
from jaxevo.errors import InputError
from jaxevo.ops.arrays import as_floats, as_mask, as_rows, ordered_mean, ordered_sum

_MOST_EXACT_WORK = 2**30
_RAYS = 2**16


@hardware.jit()
def hypervolume(points: ArrayLike, reference: ArrayLike, mask: ArrayLike | None = None) -> Array:
    """The volume that `points` [N, M] dominate and that dominates `reference` [M].

    Rows with a NaN, rows not below the reference, and rows where `mask` (bool[N]) is false add nothing.
    It is exact for up to three objectives, and beyond that while N^(M − 1) is at most 2^30. Otherwise it is
    an estimate from 65,536 fixed rays, whose standard error is at most 0.2% of the points' bounding box.
    """
    reference = as_floats(jnp.atleast_1d(jnp.asarray(reference)))
    points = as_floats(as_rows("points", points))
    if len(points) == 0:
        return jnp.zeros((), points.dtype)
    if reference.shape != points.shape[1:]:
        raise InputError(
            f"points have {points.shape[1]} objectives, but the reference has shape {list(reference.shape)}"
        )
    # Each point becomes the sides of its box, from a corner at the origin.
    sides = reference.astype(points.dtype)[None] - points
    sides = jnp.where((as_mask("mask", mask, len(points)) & (sides > 0).all(axis=1))[:, None], sides, 0)
    count, objectives = sides.shape
    if objectives <= 3 or count ** (objectives - 1) <= _MOST_EXACT_WORK:
        volume = _union_of_boxes(sides[jnp.argsort(-sides[:, 0])].T)
    else:
        volume = _estimate(sides)
    return jnp.where(jnp.isinf(sides).any(), jnp.inf, volume)


def _union_of_boxes(sides: Array) -> Array:
    """The volume of boxes with `sides` [M, N], which descend along the first."""
    widths = _steps(sides[0])
    if len(sides) == 1:
        return sides[0, 0]
    if len(sides) == 2:
        return ordered_sum(widths * lax.cummax(sides[1]))

    # Sweep down the last axis. Each slab's cross-section is the union of the boxes met so far.
    order = jnp.argsort(-sides[-1])
    levels = sides[-1][order]
    if len(sides) == 3:

        def add_box(heights: Array, box: Array) -> tuple[Array, Array]:
            heights = jnp.where((sides[0] <= box[0]) & (heights < box[1]), box[1], heights)
            return heights, ordered_sum(widths * heights)

        sections = lax.scan(add_box, jnp.zeros_like(widths), sides.T[order])[1]
    else:

        def section(level: Array) -> Array:
            return _union_of_boxes(sides[:-1].at[1].set(jnp.where(sides[-1] >= level, sides[1], 0)))

        sections = lax.map(section, levels)
    return ordered_sum(_steps(levels) * sections)


def _steps(descending: Array) -> Array:
    return descending - jnp.append(descending[1:], jnp.zeros_like(descending[:1]))


def _estimate(sides: Array) -> Array:
    """A ray that leaves the union a share t of the way across the bounding box stands for t^M of the box."""
    bounds = sides.max(axis=0)
    rays = 1 - jax.random.uniform(jax.random.key(0), (len(bounds), _RAYS), sides.dtype)
    inverse_rays = rays.max(axis=0, keepdims=True) / rays

    def add_box(reach: Array, box: Array) -> tuple[Array, None]:
        return jnp.maximum(reach, (box[:, None] * inverse_rays).min(axis=0)), None

    reach = lax.scan(add_box, jnp.zeros(_RAYS, sides.dtype), sides / jnp.where(bounds > 0, bounds, 1)[None])[0]
    return bounds.prod() * ordered_mean(reach ** len(bounds))


@hardware.jit()
def igd_plus(points: ArrayLike, front: ArrayLike, mask: ArrayLike | None = None) -> Array:
    """IGD+: the mean, over a true `front` [F, M], of how far the nearest of `points` [N, M] falls short.

    Rows with a NaN, or where `mask` (bool[N]) is false, do not count. With no row left it is infinite.
    """
    points = as_floats(as_rows("points", points))
    targets = as_rows("front", front).astype(points.dtype).T
    if len(targets) != points.shape[1] or targets.size == 0:
        raise InputError(f"points have {points.shape[1]} objectives, but the front has shape {list(targets.T.shape)}")

    def add_point(least: Array, row: tuple[Array, Array]) -> tuple[Array, None]:
        point, counts = row
        shortfall = ordered_sum(jnp.maximum(point[:, None] - targets, 0) ** 2)
        return jnp.where(counts & (shortfall < least), shortfall, least), None

    usable = as_mask("mask", mask, len(points)) & ~jnp.isnan(points).any(axis=1)
    return ordered_mean(jnp.sqrt(lax.scan(add_point, jnp.full_like(targets[0], jnp.inf), (points, usable))[0]))
