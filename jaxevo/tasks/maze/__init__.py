"""A wheeled robot in a maze."""

from jaxevo.tasks.maze.maze_file import load_maze
from jaxevo.tasks.maze.task import Maze

__all__ = ["Maze", "load_maze"]
