"""How long a maze is, and how deceptive; and random mazes chosen by that."""

__lazy_modules__ = ["scipy"]

import math
from typing import Any, NamedTuple

import jax
import numpy as np
from jax import Array, lax
from scipy import sparse, stats

from jaxevo.errors import InputError
from jaxevo.settings import check_whole
from jaxevo.tasks.maze.bitmap import Bitmap
from jaxevo.tasks.maze.layouts import random_layout
from jaxevo.tasks.maze.task import Maze

_MOST_POINTS_ON_A_SIDE = 1024
_ROUTES = (600, 1500)  # long enough to need a search, and short enough for 1,000 steps of 3 units
_TRIES = 500


class Survey(NamedTuple):
    """`route` is the length of the shortest way from the start to the goal; infinite if there is none.

    `deceptiveness` is 1 − Spearman's correlation, over all places that the robot can reach, between the straight
    distance to the goal and the length of the way there. At 0 fitness is a perfect guide, and at 1 it says nothing.
    """

    route: float
    deceptiveness: float


def bounds(maze: Maze) -> np.ndarray:
    """The least and the greatest x and y of the walls, the start and the goal: [2, 2]."""
    walls = maze.walls
    corners = [(0, 0), np.multiply(walls.pixels.shape[::-1], walls.scale)] if isinstance(walls, Bitmap) else walls
    points = np.vstack([np.reshape(corners, (-1, 2)), maze.start, maze.goal])
    return np.array([points.min(axis=0), points.max(axis=0)])


def survey_maze(maze: Maze) -> Survey:
    """Measure a maze on a grid half as fine as the robot's radius, with eight directions."""
    spacing = float(maze.radius) / 2
    low, high = bounds(maze) + np.array([[-4], [4]]) * spacing  # an open map has a way round the outside
    if (high - low).max() > _MOST_POINTS_ON_A_SIDE * spacing:
        spacing = float(maze.radius)
    if (high - low).max() > 2 * _MOST_POINTS_ON_A_SIDE * spacing:
        return Survey(math.nan, math.nan)
    x, y = np.meshgrid(*(np.arange(a, b + spacing, spacing, dtype=np.float32) for a, b in zip(low, high, strict=True)))
    clear, places = np.asarray(_clear(maze, x, y)), np.arange(x.size).reshape(x.shape)

    ends, lengths = [], []
    for here, there, length in (
        (np.s_[:, :-1], np.s_[:, 1:], 1),
        (np.s_[:-1], np.s_[1:], 1),
        (np.s_[:-1, :-1], np.s_[1:, 1:], 2**0.5),
        (np.s_[:-1, 1:], np.s_[1:, :-1], 2**0.5),
    ):
        both = clear[here] & clear[there]
        ends.append([places[here][both], places[there][both]])
        lengths.append(np.full(both.sum(), length * spacing))
    graph = sparse.csr_array((np.concatenate(lengths), tuple(np.hstack(ends))), (x.size, x.size))

    from_start, to_goal = (np.where(clear, np.hypot(x - a, y - b), np.inf).ravel() for a, b in (maze.start, maze.goal))
    reached = np.isfinite(sparse.csgraph.dijkstra(graph, directed=False, indices=from_start.argmin()))
    finish = np.where(reached, to_goal, np.inf).argmin()
    if not to_goal[finish] <= maze.goal_radius + spacing:
        return Survey(math.inf, math.nan)
    way = sparse.csgraph.dijkstra(graph, directed=False, indices=finish)
    return Survey(float(way[from_start.argmin()]), 1 - float(stats.spearmanr(to_goal[reached], way[reached]).statistic))


def generate_maze(seed: int, rooms: int = 4, deceptiveness: tuple[float, float] = (0, 2), **changes: Any) -> Maze:
    """A random maze of `rooms` × `rooms` rooms, whose `Survey` is within a range, with any settings changed.

    Its route is 600 to 1,500 units long. Mazes with equally many rooms share a compilation.
    """
    rng, rooms = np.random.default_rng(check_whole("seed", seed, 0)), check_whole("rooms", rooms, 3, 8)
    least, most = deceptiveness
    for _ in range(_TRIES):
        layout = random_layout(rng, rooms)
        route, measured = survey_maze(Maze(**layout))
        if _ROUTES[0] <= route <= _ROUTES[1] and least <= measured <= most:
            return Maze(**layout | changes)
    raise InputError(f"none of {_TRIES} mazes had a deceptiveness from {least} to {most}; most are from 0.1 to 1.2")


@jax.jit
def _clear(maze: Maze, x: Array, y: Array) -> Array:
    return lax.map(lambda row: maze.is_clear(*row), (x, y))
