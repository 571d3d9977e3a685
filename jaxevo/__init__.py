"""Evolution with several objectives, in JAX."""

from jaxevo.algorithms import NSGA2
from jaxevo.errors import InputError
from jaxevo.experiment import Experiment, Run, dry_run, load, load_best, run, sweep
from jaxevo.genomes import Graph, Network, load_controller, save_controller
from jaxevo.hardware import compiler_options
from jaxevo.objectives import Diversity, Maximize, Minimize, Novelty
from jaxevo.ops import crowding_distance, novelty, pareto_rank
from jaxevo.settings import Settings
from jaxevo.tasks import Maze, load_maze

__all__ = [
    "NSGA2",
    "Diversity",
    "Experiment",
    "Graph",
    "InputError",
    "Maximize",
    "Maze",
    "Minimize",
    "Network",
    "Novelty",
    "Run",
    "Settings",
    "compiler_options",
    "crowding_distance",
    "dry_run",
    "load",
    "load_best",
    "load_controller",
    "load_maze",
    "novelty",
    "pareto_rank",
    "run",
    "save_controller",
    "sweep",
]
