"""The paper's case study: how often an algorithm comes near the front of two functions of two variables."""

from jax import Array

from jaxevo.algorithms import NSGA2, Nessy, RandomSearch
from jaxevo.experiment import Experiment
from jaxevo.experiment.generation import Snapshot
from jaxevo.objectives import Minimize
from jaxevo.protocols import VALUE, Algorithm
from jaxevo.tasks import problem

POPULATION = 30
CYCLES = 1000
HIT = 0.4
"""A solution is a hit when both of its objectives are below this."""

PROBLEM = problem("fonseca")
ALGORITHMS: dict[str, Algorithm] = {
    "monessy": Nessy(POPULATION),
    "random": RandomSearch(POPULATION),
    "nsga2": NSGA2(POPULATION),
}
PUBLISHED_HITS = {"monessy": 1657, "random": 80}


def hits(snapshot: Snapshot) -> Array:
    """Which of a cycle's new solutions are hits."""
    return (snapshot.new.outcomes[VALUE] < HIT).all(axis=1)


def experiment(algorithm: str = "monessy", front_capacity: int = 0) -> Experiment:
    """The case study. Keeping a front takes several times as long as the rest, so by default there is none."""
    return Experiment(
        PROBLEM.task,
        PROBLEM.genome,
        [Minimize()],
        ALGORITHMS[algorithm],
        front_capacity=front_capacity,
        counts={"hits": hits},
    )
