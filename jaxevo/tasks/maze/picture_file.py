"""A maze drawn as a picture: alone, or as the map of fastsim's XML."""

import math
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple
from xml.parsers import expat

import numpy as np

from jaxevo import pictures
from jaxevo.errors import InputError
from jaxevo.tasks.maze.bitmap import MOST_PIXELS, Bitmap
from jaxevo.tasks.maze.lehman_file import Reading
from jaxevo.tasks.maze.task import MOST_LASERS


def read_walls(path: Path) -> np.ndarray:
    """bool[height, width]: where a picture is dark. What is transparent is free."""
    picture = pictures.open_picture(path, MOST_PIXELS)
    values = np.where(pictures.opaque(picture), pictures.brightness(picture), np.nan)
    darkest, lightest = np.fmin.reduce(values, axis=None), 1 if np.isnan(values).any() else values.max()
    return values < (darkest + lightest) / 2


class _Element(NamedTuple):
    tag: str
    attributes: dict[str, str]
    line: int

    def number(self, name: str, default: float = math.nan) -> float:
        text = self.attributes.get(name, default)
        try:
            if math.isfinite(value := float(text)):
                return value
        except ValueError:
            pass
        found = f", not {text!r:.30}" if name in self.attributes else ""
        raise InputError(f"line {self.line}: <{self.tag}> needs a number for {name}{found}")


def read_fastsim(content: bytes, folder: Path) -> Reading:
    """The settings in fastsim's XML, which lies in `folder`. Its other sensors and its switches are left out."""
    elements = _elements(content)
    first = {element.tag: element for element in reversed(elements)}
    if missing := [tag for tag in ("fastsim", "map", "robot") if tag not in first]:
        raise InputError(f"it is no maze for fastsim: it has no <{missing[0]}>")
    plan, robot = first["map"], first["robot"]
    pixels = read_walls(_bitmap_path(plan, folder))
    if (size := plan.number("size")) <= 0:
        raise InputError(f"line {plan.line}: the map's size must be above 0")

    # fastsim's diameters are really radii.
    settings: dict[str, Any] = {
        "start": [robot.number("x"), robot.number("y")],
        "heading": robot.number("theta", 0),
        "radius": robot.number("diameter"),
    }
    lines = dict.fromkeys(settings, robot.line)
    if goal := first.get("goal"):
        settings |= {"goal": [goal.number("x"), goal.number("y")], "goal_radius": goal.number("diameter", 10)}
        lines |= {"goal": goal.line, "goal_radius": goal.line}
    if lasers := [(angle, element.number("range")) for element in elements for angle in _angles(element)]:
        angles, ranges = zip(*lasers, strict=True)
        settings |= {"laser_angles": angles, "laser_range": ranges if len(set(ranges)) > 1 else ranges[0]}
    return {"walls": Bitmap(pixels, size / pixels.shape[1]), **settings}, lines


def _elements(content: bytes) -> list[_Element]:
    parser, elements = expat.ParserCreate(), []

    def note(tag: str, attributes: dict[str, str]) -> None:
        lowered = {name.lower(): value for name, value in attributes.items()}
        elements.append(_Element(tag.lower(), lowered, parser.CurrentLineNumber + skipped))

    # XML allows nothing before its declaration, but fastsim does.
    stripped = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    skipped, parser.StartElementHandler = content.count(b"\n") - stripped.count(b"\n"), note
    try:
        parser.Parse(stripped, True)
    except expat.ExpatError as error:
        raise InputError(f"line {error.lineno + skipped}: broken XML: {expat.ErrorString(error.code)}") from None
    return elements


def _bitmap_path(plan: _Element, folder: Path) -> Path:
    """The name may be a path on someone else's machine; then the file of that name is looked for nearby."""
    written = PureWindowsPath(plan.attributes.get("name", ""))
    tails = [Path(*written.parts[first:]) for first in range(len(written.parts))]
    beside = [path for path in folder.iterdir() if path.name.casefold() == written.name.casefold()]
    for path in [
        folder / written.as_posix(),
        *beside,
        *(up / tail for up in (folder, folder / "..") for tail in tails),
    ]:
        if path.is_file():
            return path
    raise InputError(f"line {plan.line}: the bitmap {written.name!r:.80} is missing; put it in {folder}")


def _angles(element: _Element) -> list[float]:
    if element.tag != "laser_scanner":
        return [element.number("angle")] if element.tag == "laser" else []
    least, most, step = map(element.number, ("angle_min", "angle_max", "angle_inc"))
    if not 0 < most - least <= step * MOST_LASERS:
        raise InputError(f"line {element.line}: a scanner needs rising angles, and at most {MOST_LASERS} lasers")
    return np.arange(least, most, step).tolist()
