"""The two programs from which all operators are built: a fold over a pixel's neighbours, and the best path from it.

Which neighbours is data, so each compiles once for each way of combining values.
"""

from collections.abc import Callable, Sequence
from functools import reduce

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike

from jaxevo import hardware
from jaxevo.tasks.lucifer.tiles import HALO, WIDEST_ROW, Tile

Steps = Sequence[tuple[int, int]]
"""Neighbours, as (down, right)."""

COMPASS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))

_MARGIN = (HALO + 1) * WIDEST_ROW
_AT_ONCE = 8
_MOST_NEIGHBOURS = 2 * HALO

# From the result so far, a neighbour, its weight, and the pixel itself. Padding is the first neighbour with weight 0.
_FOLDS: dict[str, Callable[[Array, Array, Array, Array], Array]] = {
    "sum": lambda total, neighbour, weight, _: total + weight * neighbour,
    "brighter": lambda total, neighbour, weight, own: total + jnp.where(neighbour > own, weight, 0),
    "most": lambda most, neighbour, *_: _greater(most, neighbour),
    "least": lambda least, neighbour, *_: jnp.where(neighbour < least, neighbour, least),
}
_STARTS = {"sum": 0, "brighter": 0, "most": -np.inf, "least": np.inf}


def fold(tile: Tile, kind: str, values: Array, steps: Steps, weights: ArrayLike | Sequence[float] = 1.0) -> Array:
    """Over each pixel's neighbours: the weighted "sum", the weight of those "brighter", the "most" or the "least"."""
    offsets = np.full(_MOST_NEIGHBOURS, _offsets(tile, steps[:1])[0])
    padded_weights = np.zeros(_MOST_NEIGHBOURS, np.float32)
    offsets[: len(steps)], padded_weights[: len(steps)] = _offsets(tile, steps), weights
    return _fold(values, offsets, padded_weights, np.int32(-(-len(steps) // _AT_ONCE)), kind)


def separable(tile: Tile, kind: str, values: Array, weights: np.ndarray) -> Array:
    """`fold` along the rows and then the columns, over a square with the side of `weights`."""
    across = fold(tile, kind, values, line(len(weights), 0), weights)
    return fold(tile, kind, across, line(len(weights), 90), weights)


def line(length: int, degrees: float) -> Steps:
    """An odd number of pixels through the centre, one for each row or each column. Angles grow from +x to +y."""
    direction = np.array([np.sin(np.radians(degrees)), np.cos(np.radians(degrees))])
    along = np.arange(length) - length // 2
    return np.rint(along[:, None] * direction / np.abs(direction).max()).astype(int).tolist()


def extend_paths(tile: Tile, kind: str, values: Array, paths: Array, heading: int, steps: int) -> Array:
    """The "sum" or the "least" of `values` along the best path from each pixel, `steps` longer than `paths`.

    Each step goes within 45° of `COMPASS[heading]`, and the best is the greatest. `steps` must be even.
    """
    cone = _offsets(tile, [COMPASS[(heading + turn) % 8] for turn in (-1, 0, 1)])
    return _extend_paths(values, paths, cone, np.int32(steps // 2), kind)


def _offsets(tile: Tile, steps: Steps) -> np.ndarray:
    return (np.asarray(steps) @ (tile.row, 1)).astype(np.int32)


def _greater(first: Array, second: Array) -> Array:
    """`maximum` without its care for NaN, which costs more than the comparison."""
    return jnp.where(second > first, second, first)


def _shifted(padded: Array, start: Array, length: int) -> Array:
    return lax.dynamic_slice(padded, [start], [length], allow_negative_indices=False)


@hardware.jit("kind")
def _fold(values: Array, offsets: ArrayLike, weights: ArrayLike, turns: ArrayLike, kind: str) -> Array:
    padded = jnp.pad(values, _MARGIN)
    starts, factors = (jnp.reshape(array, (-1, _AT_ONCE)) for array in (jnp.add(offsets, _MARGIN), weights))

    def take_in(turn: Array, result: Array) -> Array:
        for start, weight in zip(*lax.optimization_barrier((starts[turn], factors[turn])), strict=True):
            result = _FOLDS[kind](result, _shifted(padded, start, len(values)), weight, values)
        return result

    return lax.fori_loop(jnp.int32(0), turns, take_in, jnp.full_like(values, _STARTS[kind]))


@hardware.jit("kind")
def _extend_paths(values: Array, paths: Array, cone: ArrayLike, turns: ArrayLike, kind: str) -> Array:
    starts, margin = jnp.add(cone, WIDEST_ROW + 1), WIDEST_ROW + 1

    def step(padded: Array, spare: Array) -> Array:
        best = reduce(_greater, (_shifted(padded, start, len(values)) for start in starts))
        return lax.dynamic_update_slice(spare, _FOLDS[kind](values, best, jnp.float32(1), values), [margin])

    # Two steps a turn alternate between two buffers, which saves a copy.
    def two_steps(_: Array, buffers: tuple[Array, Array]) -> tuple[Array, Array]:
        halfway = step(*buffers)
        return step(halfway, buffers[0]), halfway

    padded = jnp.pad(paths, margin)
    return lax.fori_loop(jnp.int32(0), turns, two_steps, (padded, jnp.zeros_like(padded)))[0][margin:-margin]
