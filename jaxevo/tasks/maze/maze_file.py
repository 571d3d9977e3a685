"""A maze as a JSON file whose keys are the settings of `Maze`."""

import dataclasses
from pathlib import Path

from jaxevo import files
from jaxevo.errors import InputError
from jaxevo.tasks.maze.task import Maze

VERSION = 1


def load_maze(path: str | Path) -> Maze:
    """Read a maze file."""
    document = files.read_json(Path(path), "maze", VERSION)
    del document["version"]
    required = {field.name: field.default is dataclasses.MISSING for field in dataclasses.fields(Maze)}
    try:
        if unknown := [key for key in document if key not in required]:
            raise InputError(f"a maze has no key {unknown[0]!r:.40}; its keys are {', '.join(required)}")
        if missing := [key for key in required if required[key] and key not in document]:
            raise InputError(f"the maze lacks {', '.join(missing)}")
        return Maze(**document)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
