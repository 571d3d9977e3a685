"""The built-in mazes, and a generator of more. All lie in the 512 × 512 units of Mouret's map."""

import itertools
from typing import Any

import numpy as np

_LOW, _HIGH = 12.5, 500.0
_JITTER = 0.22  # of a room's side


def _chain(*corners: tuple[float, float]) -> list[tuple[float, ...]]:
    return [(*one, *other) for one, other in itertools.pairwise(corners)]


_BORDER = _chain((_LOW, _LOW), (_LOW, _HIGH), (_HIGH, _HIGH), (_HIGH, _LOW), (_LOW, _LOW))

LAYOUTS: dict[str, dict[str, Any]] = {
    # Lehman and Stanley's hard maze, scaled by 2.5.
    "hard": {
        "walls": [
            *_BORDER,
            (12.5, 122.5, 142.5, 132.5),
            (140, 135, 140, 392.5),
            (142.5, 265, 395, 405),
            (192.5, 500, 270, 410),
            (12.5, 200, 82.5, 302.5),
            (500, 365, 217.5, 227.5),
            (140, 137.5, 332.5, 75),
        ],
        "start": (90, 460),
        "goal": (77.5, 50),
    },
    "baffles": {
        "walls": [*_BORDER, (60, 370, 190, 380), (270, 440, 280, 290), (150, 240, 300, 200), (380, 280, 370, 130)],
        "start": (60, 455),
        "goal": (440, 70),
    },
    "cup": {
        "walls": [*_BORDER, *_chain((170, 360), (110, 360), (110, 150), (402, 150), (402, 360), (342, 360))],
        "start": (256, 440),
        "goal": (256, 95),
    },
    "zigzag": {
        "walls": [*_BORDER, (_LOW, 385, 410, 370), (_HIGH, 260, 100, 250), (_LOW, 135, 410, 125)],
        "start": (60, 450),
        "goal": (65, 65),
    },
    "spiral": {
        "walls": [
            *_BORDER,
            *_chain((_LOW, 410), (410, 410), (410, 105), (105, 105), (105, 315), (315, 315), (315, 200)),
        ],
        "start": (60, 455),
        "goal": (235, 245),
    },
}


def random_layout(rng: np.random.Generator, rooms: int) -> dict[str, Any]:
    """`rooms` × `rooms` crooked rooms, with one way between any two: always 4 + (rooms − 1)² walls."""
    shifts = rng.uniform(-_JITTER, _JITTER, (rooms + 1, rooms + 1, 2))
    shifts[[0, -1], :, 0] = shifts[:, [0, -1], 1] = 0
    corners = _LOW + (np.indices((rooms + 1, rooms + 1)).transpose(1, 2, 0) + shifts) * (_HIGH - _LOW) / rooms

    # Kruskal's algorithm: in random order, a side opens if it joins two parts that were apart.
    part, walls = np.arange(rooms**2).reshape(rooms, rooms), list(_BORDER)
    sides = [(x, y, dx, 1 - dx) for x, y, dx in np.ndindex(rooms, rooms, 2) if max(x + dx, y + 1 - dx) < rooms]
    for x, y, dx, dy in rng.permutation(sides):
        if part[x, y] == part[x + dx, y + dy]:
            walls.append((*corners[x + dx, y + dy], *corners[x + 1, y + 1]))
        part[part == part[x + dx, y + dy]] = part[x, y]

    middles = (corners[:-1, :-1] + corners[:-1, 1:] + corners[1:, :-1] + corners[1:, 1:]) / 4
    start, goal = rng.choice(middles.reshape(-1, 2), 2, replace=False)
    return {"walls": np.round(walls, 1), "start": start.round(1), "goal": goal.round(1)}
