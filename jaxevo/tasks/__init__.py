"""Tasks turn individuals into named outcomes."""

from jaxevo.tasks import lucifer
from jaxevo.tasks.function import Function
from jaxevo.tasks.maze import Maze, load_maze
from jaxevo.tasks.problems import problem

__all__ = ["Function", "Maze", "load_maze", "lucifer", "problem"]
