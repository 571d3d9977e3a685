"""An experiment for each standard problem."""

from functools import partial
from typing import Any

from jax import Array

from jaxevo.algorithms import ES, NSGA2, Nessy, RandomSearch
from jaxevo.errors import unknown
from jaxevo.experiment import Experiment
from jaxevo.experiment.generation import Snapshot
from jaxevo.objectives import Minimize
from jaxevo.ops import hypervolume
from jaxevo.protocols import VALUE
from jaxevo.tasks import problem

POPULATION = 100
GENERATIONS = 250
ALGORITHMS = {"nsga2": NSGA2, "nessy": Nessy, "monessy": Nessy, "es": ES, "random": RandomSearch}


def experiment(name: str, algorithm: str = "nsga2", population: int = POPULATION) -> Experiment:
    """A problem by name, with the hypervolume of each generation's population as a metric."""
    if algorithm not in ALGORITHMS:
        raise unknown("algorithm", algorithm, ALGORITHMS)
    task, genome, reference, _ = problem(name)
    metrics = {"hypervolume": partial(population_hypervolume, reference=reference)}
    return Experiment(task, genome, [Minimize()], ALGORITHMS[algorithm](population), metrics=metrics)


def population_hypervolume(snapshot: Snapshot, reference: Any) -> Array:
    return hypervolume(snapshot.population.outcomes[VALUE], reference, snapshot.population.present)
