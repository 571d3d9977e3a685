"""Tasks turn individuals into named outcomes."""

from jaxevo.tasks import lucifer
from jaxevo.tasks.function import Function
from jaxevo.tasks.maze import Bitmap, Maze, generate_maze, load_maze, save_maze, survey_maze
from jaxevo.tasks.problems import problem
from jaxevo.tasks.simulator import Simulator

__all__ = [
    "Bitmap",
    "Function",
    "Maze",
    "Simulator",
    "generate_maze",
    "load_maze",
    "lucifer",
    "problem",
    "save_maze",
    "survey_maze",
]
