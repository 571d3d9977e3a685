"""Tasks turn individuals into named outcomes."""

from jaxevo.tasks.maze import Maze, load_maze

__all__ = ["Maze", "load_maze"]
