"""Loading a maze by its name or from a file of any format, and saving one in our own. See docs/formats.md."""

import dataclasses
import re
from pathlib import Path
from typing import Any

from jaxevo import files, pictures
from jaxevo.errors import InputError, unknown
from jaxevo.settings import from_fields
from jaxevo.tasks.maze.bitmap import Bitmap
from jaxevo.tasks.maze.layouts import LAYOUTS
from jaxevo.tasks.maze.lehman_file import Reading, read_lehman
from jaxevo.tasks.maze.picture_file import read_fastsim, read_walls
from jaxevo.tasks.maze.survey import generate_maze
from jaxevo.tasks.maze.task import Maze

VERSION = 1
NAMES = (*LAYOUTS, "generated-SEED")


def load_maze(source: str | Path, /, **changes: Any) -> Maze:
    """A maze from a file, or a built-in one by name, with any settings of `Maze` changed.

    The file is Lehman's text, fastsim's XML, our JSON, or a picture. A picture needs a `start` and a `goal`, and takes
    a `scale`, in units a pixel. The names are hard, baffles, cup, zigzag, spiral, and generated-0, generated-1, …
    """
    path = Path(source)
    if not path.is_file() and not path.suffix and len(path.parts) == 1:
        return from_fields(Maze, _built_in(path.name.lower()) | changes)
    settings, lines = _read_picture(path, changes) if path.suffix.lower() in pictures.SUFFIXES else _read(path)
    with files.naming(path):
        try:
            return from_fields(Maze, settings | changes)
        except InputError as error:
            # The first setting that the message names says where to look, unless the caller changed it.
            named = next((word for word in re.findall(r"\w+", str(error)) if word in lines or word in changes), None)
            raise InputError(f"line {lines[named]}: {error}" if named and named not in changes else error) from None


def save_maze(maze: Maze, path: str | Path) -> None:
    """Write the walls and every setting to a new JSON file."""
    files.refuse_existing(Path(path))
    files.write_json(Path(path), maze_to_json(maze))


def maze_to_json(maze: Maze) -> dict[str, Any]:
    """The content of a maze file."""
    document = {field.name: getattr(maze, field.name) for field in dataclasses.fields(maze)}
    walls = document.pop("walls")
    if isinstance(walls, Bitmap):
        walls = {"scale": files.plain_numbers(walls.scale), "pixels": files.drawn(walls.pixels)}
    else:
        walls = files.plain_numbers(walls)
    return {
        "version": VERSION,
        **{name: files.plain_numbers(value) for name, value in document.items()},
        "walls": walls,
    }


def _built_in(name: str) -> dict[str, Any]:
    if seed := re.fullmatch(r"generated-(\d{1,18})", name):
        return vars(generate_maze(int(seed[1])))
    if name not in LAYOUTS:
        raise unknown("maze or file", name, NAMES)
    return LAYOUTS[name]


def _read_picture(path: Path, changes: dict[str, Any]) -> Reading:
    """It takes its `scale` out of `changes`."""
    pixels = read_walls(path)
    with files.naming(path):
        if not changes.keys() >= {"start", "goal"}:
            raise InputError("a picture needs a start and a goal, such as --start 40,200 --goal 300,40")
        return {"walls": Bitmap(pixels, changes.pop("scale", 1))}, {}


def _read(path: Path) -> Reading:
    content = files.read_small(path, "maze")
    text = content.decode("utf-8-sig", errors="replace")
    document = files.read_json(path, "maze", VERSION) if text.lstrip().startswith("{") else None
    with files.naming(path):
        if document is None:
            return read_fastsim(content, path.parent) if text.lstrip().startswith("<") else read_lehman(text)
        del document["version"]
        if isinstance(walls := document.get("walls"), dict):
            document["walls"] = from_fields(Bitmap, walls | {"pixels": files.undrawn("pixels", walls.get("pixels"))})
    return document, {key: text.count("\n", 0, text.find(f'"{key}"')) + 1 for key in list(document)[:100]}
