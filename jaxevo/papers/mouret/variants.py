"""The paper's six variants and its protocol."""

from jaxevo.algorithms import NSGA2
from jaxevo.errors import unknown
from jaxevo.experiment import Experiment
from jaxevo.genomes import Graph
from jaxevo.objectives import Diversity, Maximize, Novelty
from jaxevo.protocols import Objective
from jaxevo.tasks import Maze

POPULATION = 200
SEEDS = 30
GENERATIONS = 1000

SOLVED = -10.0
"""A run has converged once some robot's fitness is above this."""
OPTIMUM = -3.0

_FITNESS = Maximize("fitness")
_ARCHIVE_ONLY = Novelty(include_population=False)

VARIANTS: dict[str, list[Objective]] = {
    "fitness": [_FITNESS],
    "novelty": [Novelty()],
    "novelty-archive": [_ARCHIVE_ONLY],
    "fitness+novelty": [_FITNESS, Novelty()],
    "fitness+diversity": [_FITNESS, Diversity()],
    "fitness+diversity+novelty": [_FITNESS, Diversity(), _ARCHIVE_ONLY],
}


def experiment(variant: str, maze: Maze | None = None, population: int = POPULATION) -> Experiment:
    """One of the `VARIANTS`, in the paper's maze unless another is given."""
    if variant not in VARIANTS:
        raise unknown("variant", variant, VARIANTS)
    maze = maze or Maze.hard()
    return Experiment(maze, Graph(maze.inputs, maze.outputs), VARIANTS[variant], NSGA2(population))
