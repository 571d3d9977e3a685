"""Lehman's text format, in all its versions."""

import re
from typing import Any, NamedTuple

from jaxevo.errors import InputError
from jaxevo.tasks.maze.task import MOST_WALLS

ROBOT = {"radius": 8, "laser_range": 100, "steps": 400, "goal_radius": 5}

# What each version's header holds; a point is two numbers. The flag and the point of interest are not used.
_FIRST = ("walls", "start", "heading", "goal")
_HEADERS = (_FIRST, (*_FIRST, "interest"), ("steps", *_FIRST, "interest"), ("flag", "steps", *_FIRST, "interest"))
_POINTS = ("start", "goal", "interest")
_MOST_NUMBERS = 20 * MOST_WALLS

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_SEPARATORS = re.compile(r"""[\s,;"'()\[\]]+""")


class _Row(NamedTuple):
    line: int
    numbers: list[float]


Reading = tuple[dict[str, Any], dict[str, int]]
"""A maze's settings, and the line on which each was given."""


def read_lehman(text: str) -> Reading:
    """The one version that the numbers and their layout fit."""
    try:
        return _read(_rows(text))
    except InputError as error:
        if (with_points := re.sub(r"(?<=\d),(?=\d)", ".", text)) == text:
            raise
        try:  # the commas may be decimal ones
            return _read(_rows(with_points))
        except InputError:
            raise error from None


def _rows(text: str) -> list[_Row]:
    rows, total = [], 0
    for line, content in enumerate(text.splitlines(), start=1):
        words = [word for word in _SEPARATORS.split(re.split("#|//", content, maxsplit=1)[0], _MOST_NUMBERS) if word]
        if not words or (words[0][0].isalpha() and words[0].lower() not in ("nan", "inf")):
            continue  # a title, or a heading
        if (total := total + len(words)) > _MOST_NUMBERS:
            raise InputError(f"line {line}: there are too many numbers; the limit is {MOST_WALLS:,} walls")
        for word in words:
            if len(word) > 100 or not _NUMBER.fullmatch(word):
                raise InputError(f"line {line}: {word!r:.30} is not a number, so this is no maze in Lehman's format")
        rows.append(_Row(line, list(map(float, words))))
    if total < 10:
        raise InputError("it is no maze: not JSON, fastsim's XML, a picture, or the numbers of Lehman's format")
    return rows


def _read(rows: list[_Row]) -> Reading:
    # The header ends where the rows of four begin. Without such rows, only the count can tell the versions apart.
    first_of_four, place = set(), 0
    for row in rows[:11]:
        first_of_four |= {place} if len(row.numbers) == 4 else set()
        place += len(row.numbers)
    by_rows = [header for header in _HEADERS if _length(header) in first_of_four]
    readings, errors = [], []
    for header in by_rows or _HEADERS:
        try:
            readings.append(_read_as(header, rows, bool(by_rows)))
        except InputError as error:
            errors.append(error)
    if len(readings) > 1:
        raise InputError("the numbers fit several versions of Lehman's format; put each wall on a line of its own")
    if not readings:
        raise errors[0]
    return readings[0]


def _length(header: tuple[str, ...]) -> int:
    return sum(2 if name in _POINTS else 1 for name in header)


def _read_as(header: tuple[str, ...], rows: list[_Row], in_rows: bool) -> Reading:
    numbers = [number for row in rows for number in row.numbers]
    lines = [row.line for row in rows for _ in row.numbers]
    settings: dict[str, Any] = dict(ROBOT)
    given_on, place = {}, 0
    for name in header:
        given_on[name], settings[name] = lines[place], numbers[place : place + 2] if name in _POINTS else numbers[place]
        if in_rows and name in _POINTS and lines[place] != lines[place + 1]:
            raise InputError(f"line {lines[place]}: the {name} needs an x and a y")
        place += _length((name,))
    for name in {"walls", "steps"} & set(header):
        if not settings[name].is_integer() or settings[name] < 1:
            raise InputError(f"line {given_on[name]}: {settings[name]:g} is no number of {name}")
        settings[name] = int(settings[name])

    count, rest = settings["walls"], numbers[place:]
    found = _wall_rows([row for row in rows if row.line >= lines[place]]) if in_rows else len(rest) / 4
    if count != found and (in_rows or not _are_lists(rest[4 * count :])):
        raise InputError(f"line {given_on['walls']}: the file says {count:,} walls, but it has {found:g}")
    settings["walls"] = [rest[first : first + 4] for first in range(0, 4 * count, 4)]
    return {name: value for name, value in settings.items() if name not in ("flag", "interest")}, given_on


def _wall_rows(rows: list[_Row]) -> int:
    """How many walls there are before the end, or before the count of a list of waypoints or checkpoints."""
    for number, row in enumerate(rows):
        if len(row.numbers) == 1:
            return number
        if len(row.numbers) != 4:
            raise InputError(f"line {row.line}: a wall is four numbers, x1 y1 x2 y2, not {len(row.numbers)}")
    return len(rows)


def _are_lists(numbers: list[float]) -> bool:
    """Whether these are a count, and so many rows of two or of four."""
    return bool(numbers) and len(numbers) - 1 in (2 * numbers[0], 4 * numbers[0])
