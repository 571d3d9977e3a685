"""A wheeled robot in a maze."""

from jaxevo.tasks.maze.bitmap import Bitmap
from jaxevo.tasks.maze.maze_file import load_maze, save_maze
from jaxevo.tasks.maze.survey import generate_maze, survey_maze
from jaxevo.tasks.maze.task import Maze

__all__ = ["Bitmap", "Maze", "generate_maze", "load_maze", "save_maze", "survey_maze"]
