"""A maze as a JSON file whose keys are the settings of `Maze`."""

from pathlib import Path

from jaxevo import files
from jaxevo.settings import from_fields
from jaxevo.tasks.maze.task import Maze

VERSION = 1


def load_maze(path: str | Path) -> Maze:
    """Read a maze file."""
    document = files.read_json(Path(path), "maze", VERSION)
    del document["version"]
    with files.naming(Path(path)):
        return from_fields(Maze, document)
