"""Walls as pixels, with the tables that let lasers and collisions skip most of them."""

__lazy_modules__ = ["scipy"]

import dataclasses
from typing import Annotated, Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from scipy import ndimage

from jaxevo import hardware
from jaxevo.errors import InputError
from jaxevo.settings import Positive, Rule, Settings
from jaxevo.tasks.maze.rules import Pose, rays

LONGEST_SIDE = 4096
MOST_PIXELS = 9_000_000

_LEAST_SIDE = 128  # a coarser picture's pixels are cut up, so that a robot is larger than a cell
_ASPECT = 3  # of the empty rectangles through which flat and steep rays leap
_STEEP = 3**0.5
_MOST_LEAPS = 24  # fewer than one ray in a thousand needs more; it reads as far as it got
_NUDGE = 1e-3  # of a cell, so that a ray on a cell's edge counts as within the next


def _check_pixels(name: str, value: Any) -> np.ndarray:
    pixels = np.asarray(value)
    if pixels.dtype != bool or pixels.ndim != 2 or not pixels.size:
        raise InputError(f"{name} must be bool[height, width], true for a wall")
    if pixels.size > MOST_PIXELS or max(pixels.shape) > LONGEST_SIDE:
        raise InputError(f"a maze may have up to {MOST_PIXELS:,} pixels, and {LONGEST_SIDE:,} on a side")
    return pixels


class Bitmap(Settings):
    """Walls for a `Maze`: `pixels` bool[height, width] is true at a wall, and a pixel's side is `scale` units.

    Everything outside the picture is wall.
    """

    pixels: Annotated[Any, Rule(_check_pixels)]
    scale: Positive = 1.0
    # The rest follows from the pixels. The grid of cells has a ring of wall around it.
    clearance: Any = dataclasses.field(init=False, repr=False, default=None)  # float32[rows + 1, columns + 1]
    leaps: Any = dataclasses.field(init=False, repr=False, default=None)  # uint8[4 quadrants × 3 slopes, rows, columns]

    def __post_init__(self) -> None:
        super().__post_init__()
        walls = np.pad(self.pixels.repeat(self._cuts, 0).repeat(self._cuts, 1), 1, constant_values=True)
        # From a corner, the nearest point of the walls is another corner, so these distances are exact.
        around = np.pad(walls, 1, "edge")
        touches = around[:-1, :-1] | around[:-1, 1:] | around[1:, :-1] | around[1:, 1:]
        mirrored = (~walls[::down, ::right] for down in (1, -1) for right in (1, -1))
        vars(self)["clearance"] = ndimage.distance_transform_edt(~touches).astype(np.float32)
        vars(self)["leaps"] = np.concatenate([_leaps(free) for free in mirrored])

    @property
    def cell(self) -> Any:
        """The side of a cell of the tables, in units."""
        return self.scale / self._cuts

    @property
    def slack(self) -> Any:
        """By how much, at most, the distance to a wall is overrated."""
        return 0.75 * self.cell

    @property
    def _cuts(self) -> int:
        return -(-_LEAST_SIDE // max(self.pixels.shape))


def lasers(walls: Bitmap, pose: Pose, degrees: tuple[float, ...], reach: float) -> Array:
    """As `rules.lasers`, exactly to the pixels' edges. A ray leaps from one empty rectangle to the next."""
    rows, columns = walls.leaps.shape[1:]
    dx, dy = rays(pose, degrees)
    # Each quadrant's table is mirrored, so that every ray runs towards +x and +y.
    x, y = (place[None] / walls.cell + 1 for place in (pose.x, pose.y))
    x, y = jnp.where(dx < 0, columns - x, x), jnp.where(dy < 0, rows - y, y)
    quadrant = jnp.where(dy < 0, 2, 0) + jnp.where(dx < 0, 1, 0)
    dx, dy = jnp.abs(dx), jnp.abs(dy)
    flat, steep = dx > _STEEP * dy, dy > _STEEP * dx
    first = (3 * quadrant + jnp.where(flat, 0, jnp.where(steep, 2, 1))).astype(jnp.int32) * (rows * columns)
    wide, high = (jnp.where(long, jnp.float32(_ASPECT), 1) for long in (flat, steep))
    ray = x, y, dx, dy, 1 / jnp.maximum(dx, 1e-9), 1 / jnp.maximum(dy, 1e-9), wide, high, first
    x, y, dx, dy, per_x, per_y, wide, high, first = lax.optimization_barrier([part.ravel() for part in ray])
    table, limit = walls.leaps.ravel(), reach / walls.cell

    def leap(before_and_now: tuple[Array, Array]) -> tuple[Array, Array]:
        gone = before_and_now[1]
        column, row = jnp.floor(x + gone * dx + _NUDGE), jnp.floor(y + gone * dy + _NUDGE)
        place = first + row.astype(jnp.int32) * columns + column.astype(jnp.int32)
        # The barriers keep the arithmetic in vectors, apart from the scalar look-up.
        room = lax.optimization_barrier(_look_up(table, lax.optimization_barrier(place))).astype(jnp.float32) - 1
        across, down = column + jnp.maximum(room * wide, 1) - x, row + jnp.maximum(room * high, 1) - y
        further = jnp.minimum(jnp.minimum(across * per_x, down * per_y), limit)
        return gone, jnp.where((room >= 0) & (gone < limit), further, gone)

    zero = jnp.zeros_like(x)
    gone = hardware.repeat(leap, (zero - 1, zero), _MOST_LEAPS, lambda both: both[0] == both[1])[1]
    return (gone / limit).reshape(len(degrees), len(pose.x))


def clear_of_walls(walls: Bitmap, x: Array, y: Array, radius: float) -> Array:
    """As `rules.clear_of_walls`, by interpolating between the corners of a cell."""
    rows, columns = walls.clearance.shape
    x, y = jnp.clip(x / walls.cell + 1, 0, columns - 2), jnp.clip(y / walls.cell + 1, 0, rows - 2)
    column, row = jnp.floor(x), jnp.floor(y)
    corners = np.array([[0], [1], [columns], [columns + 1]], np.int32)
    places = (row.astype(jnp.int32) * columns + column.astype(jnp.int32))[None] + corners
    a, b, c, d = lax.optimization_barrier(_look_up(walls.clearance.ravel(), lax.optimization_barrier(places)))
    above, below = a + (b - a) * (x - column), c + (d - c) * (x - column)
    return (above + (below - above) * (y - row)) * walls.cell > radius


def _look_up(table: Array, places: Array) -> Array:
    return jnp.asarray(table).at[places].get(mode="clip", wrap_negative_indices=False)


def _leaps(free: np.ndarray) -> np.ndarray:
    """For flat, diagonal and steep rays: 0 at a wall, and else one more than the empty rectangle's shorter side."""
    down, right = _free_below(free), _free_below(free.T).T
    sides = _rectangles(down, right, _ASPECT), _rectangles(down, right, 1), _rectangles(right.T, down.T, _ASPECT).T
    return np.array([np.where(free, np.minimum(side, 254) + 1, 0) for side in sides], np.uint8)


def _free_below(free: np.ndarray) -> np.ndarray:
    """How many free cells there are from each one downwards."""
    rows = np.arange(len(free), dtype=np.int16)[:, None]
    return np.minimum.accumulate(np.where(free, np.int16(len(free)), rows)[::-1])[::-1] - rows


def _rectangles(down: np.ndarray, right: np.ndarray, aspect: int) -> np.ndarray:
    """The height of the largest empty rectangle, `aspect` times as wide, that has each cell at its top left."""
    heights = np.min([right // aspect, *(np.roll(down, -shift, axis=1) for shift in range(aspect))], axis=0)
    for row in reversed(range(len(heights) - 1)):
        np.minimum(heights[row, :-aspect], heights[row + 1, aspect:] + 1, out=heights[row, :-aspect])
    return heights
