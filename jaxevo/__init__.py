"""Evolution with several objectives, in JAX."""

from jaxevo.algorithms import ES, NSGA2, MapElites, Nessy, RandomSearch
from jaxevo.errors import InputError
from jaxevo.experiment import AskTell, Experiment, Run, Timing, dry_run, load, load_best, run, sweep, time_experiment
from jaxevo.genomes import Bits, FixedNetwork, Graph, Network, Reals, Steering, load_controller, save_controller
from jaxevo.hardware import compiler_options
from jaxevo.objectives import Diversity, Maximize, Minimize, Novelty
from jaxevo.ops import crowding_distance, hypervolume, igd_plus, novelty, pareto_rank
from jaxevo.settings import Settings
from jaxevo.tasks import (
    Bitmap,
    Function,
    Maze,
    Simulator,
    generate_maze,
    load_maze,
    lucifer,
    problem,
    save_maze,
    survey_maze,
)

__all__ = [
    "ES",
    "NSGA2",
    "AskTell",
    "Bitmap",
    "Bits",
    "Diversity",
    "Experiment",
    "FixedNetwork",
    "Function",
    "Graph",
    "InputError",
    "MapElites",
    "Maximize",
    "Maze",
    "Minimize",
    "Nessy",
    "Network",
    "Novelty",
    "RandomSearch",
    "Reals",
    "Run",
    "Settings",
    "Simulator",
    "Steering",
    "Timing",
    "compiler_options",
    "crowding_distance",
    "dry_run",
    "generate_maze",
    "hypervolume",
    "igd_plus",
    "load",
    "load_best",
    "load_controller",
    "load_maze",
    "lucifer",
    "novelty",
    "pareto_rank",
    "problem",
    "run",
    "save_controller",
    "save_maze",
    "survey_maze",
    "sweep",
    "time_experiment",
]
