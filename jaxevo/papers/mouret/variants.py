"""The paper's six variants and its protocol, and the variant that we recommend."""

from typing import NamedTuple

from jaxevo.algorithms import NSGA2
from jaxevo.errors import unknown
from jaxevo.experiment import Experiment
from jaxevo.genomes import Graph, Steering
from jaxevo.objectives import Diversity, Maximize, Novelty
from jaxevo.protocols import Objective
from jaxevo.tasks import Maze

POPULATION = 200
SEEDS = 30
GENERATIONS = 1000

_OPTIMUM_RADIUS = 3.0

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
RECOMMENDED = "recommended"
NAMES = (*VARIANTS, RECOMMENDED)


class Targets(NamedTuple):
    """A run has converged once some robot's fitness is above `solved`, and is fine-tuned above `optimum`."""

    solved: float
    optimum: float

    @classmethod
    def of(cls, maze: Maze) -> "Targets":
        return cls(-float(maze.goal_radius), -min(float(maze.goal_radius), _OPTIMUM_RADIUS))


def experiment(variant: str, maze: Maze | None = None, population: int = POPULATION) -> Experiment:
    """One of the `NAMES`, in the paper's maze unless another is given."""
    if variant not in NAMES:
        raise unknown("variant", variant, NAMES)
    maze = maze or Maze.hard()
    if variant == RECOMMENDED:
        return Experiment(maze, Steering(), [_FITNESS, Novelty()], NSGA2(population, tournament=24))
    return Experiment(maze, Graph(), VARIANTS[variant], NSGA2(population))
