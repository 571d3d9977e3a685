"""The maze's physics, as pure functions of float32 arrays with the robots on the last axis.

`walls` is always [W, 4], with rows x1 y1 x2 y2. Angles grow from +x towards +y.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

_MOST_LASERS_UNROLLED = 6


class Pose(NamedTuple):
    """Each field is [robots]. The heading is a unit vector, so that a step needs no trigonometry."""

    x: Array
    y: Array
    cos: Array
    sin: Array


def rays(pose: Pose, degrees: tuple[float, ...]) -> tuple[Array, Array]:
    """The direction of each laser: x and y, each [lasers, robots]."""
    cos, sin = (part(np.radians(degrees)).astype(np.float32)[:, None] for part in (np.cos, np.sin))
    return _turn(pose.cos[None], pose.sin[None], cos, sin)


def lasers(walls: Array, pose: Pose, degrees: tuple[float, ...], reach: float) -> Sequence[Array] | Array:
    """For each angle from the heading, the distance to the first wall as a share of `reach`, at most 1."""
    x1, y1, x2, y2 = (walls[:, i, None] - origin[None] for i, origin in enumerate([pose.x, pose.y] * 2))
    # Working with inverse distances leaves one division for each wall, however many lasers there are.
    scale = reach / (x1 * y2 - y1 * x2)

    def reading(direction: tuple[Array, Array]) -> Array:
        dx, dy = (part[None] for part in direction)
        # Walls that share a corner get the same side for it, so no ray slips between them.
        side1, side2 = x1 * dy - y1 * dx, x2 * dy - y2 * dx
        nearness = (side1 - side2) * scale
        hit = (side1 * side2 <= 0) & (nearness > 1)
        return 1 / jnp.where(hit, nearness, 1).max(axis=0, initial=1)

    if len(degrees) > _MOST_LASERS_UNROLLED:
        return lax.map(reading, rays(pose, degrees))
    return [reading(_turn(pose.cos, pose.sin, math.cos(a), math.sin(a))) for a in map(math.radians, degrees)]


def compass(goal: Array, pose: Pose) -> list[Array]:
    """Four inputs; number i is 1 if the goal's bearing from the heading is in [90·i°, 90·(i + 1)°)."""
    ahead, aside = _turn(goal[0] - pose.x, goal[1] - pose.y, pose.cos, -pose.sin)
    quarters = (
        (ahead > 0) & (aside >= 0),
        (ahead <= 0) & (aside > 0),
        (ahead < 0) & (aside <= 0),
        (ahead >= 0) & (aside < 0),
    )
    return [quarter.astype(jnp.float32) for quarter in quarters]


def drive(pose: Pose, left: Array, right: Array, radius: float) -> Pose:
    """The pose after one step along the exact arc. Wheel speeds must be within ±2·radius."""
    half_turn = (right - left) / (4 * radius)
    cos, sinc = _series(half_turn, first_factorial=0), _series(half_turn, first_factorial=1)
    sin = half_turn * sinc
    midway = _turn(pose.cos, pose.sin, cos, sin)
    chord = (left + right) / 2 * sinc
    heading = _turn(*midway, cos, sin)
    # One Newton step towards length 1 keeps rounding from building up over a long episode.
    rescale = 1.5 - 0.5 * (pose.cos**2 + pose.sin**2)
    return Pose(pose.x + chord * midway[0], pose.y + chord * midway[1], *(part * rescale for part in heading))


def clear_of_walls(walls: Array, x: Array, y: Array, radius: float) -> Array:
    """Whether each position is further than `radius` from every wall: bool[robots]."""
    x1, y1, x2, y2 = walls.T[:, :, None]
    run, rise = x2 - x1, y2 - y1
    inverse = 1 / jnp.maximum(run**2 + rise**2, 1e-12)  # a wall may be a point
    dx, dy = x[None] - x1, y[None] - y1
    along = jnp.clip((dx * run + dy * rise) * inverse, 0, 1)
    squared = (dx - along * run) ** 2 + (dy - along * rise) ** 2
    return (squared > radius**2).all(axis=0)


def move(is_clear: Callable[[Array, Array], Array], pose: Pose, left: Array, right: Array, radius: float) -> Pose:
    """`drive`, but a robot that would touch a wall only turns."""
    new = drive(pose, left, right, radius)
    clear = is_clear(new.x, new.y)
    return new._replace(x=jnp.where(clear, new.x, pose.x), y=jnp.where(clear, new.y, pose.y))


def _turn(x: Array, y: Array, cos: Any, sin: Any) -> tuple[Array, Array]:
    return x * cos - y * sin, y * cos + x * sin


def _series(angle: Array, first_factorial: int) -> Array:
    """cos(angle) from 0, or sin(angle) / angle from 1; exact in float32 for angles within ±1."""
    total = jnp.zeros_like(angle)
    for term in reversed(range(6)):
        total = total * angle**2 + (-1) ** term / math.factorial(2 * term + first_factorial)
    return total
