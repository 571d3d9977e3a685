"""`run`: a whole run as a pure function."""

from collections.abc import Sequence
from typing import NamedTuple

from jax import Array, lax

from jaxevo import hardware
from jaxevo.errors import InputError
from jaxevo.experiment.best import Best
from jaxevo.experiment.definition import Experiment
from jaxevo.experiment.generation import State, generation, start
from jaxevo.protocols import Population
from jaxevo.settings import check_whole

MOST_GENERATIONS = 10_000_000


class Run(NamedTuple):
    """The last state of a run, and its history: named arrays [generations, ...]."""

    state: State
    history: dict[str, Array]

    @property
    def population(self) -> Population:
        """The last population."""
        return self.state.algorithm.kept

    @property
    def best(self) -> Best:
        """The best individual ever evaluated, by the experiment's criterion."""
        if self.state.best is None:
            raise InputError("nobody is best without a criterion that is one number; see the run's front")
        return self.state.best

    @property
    def front(self) -> Population:
        """The non-dominated individuals ever evaluated, in the rows that are `present`."""
        if self.state.front is None:
            raise InputError(
                "a front needs a capacity, and two or more values to minimise or maximise; see the run's best"
            )
        return self.state.front


def run(experiment: Experiment, key: Array, generations: int, record: Sequence[str] = ()) -> Run:
    """Evolve for `generations`, of which the random first population is number 0.

    A pure function of its arguments, which `jit`, `vmap` and `scan` can take. `record` adds to the history:
    an outcome of the whole population, [generations, population, ...], or an array of the algorithm's state.
    """
    generations = check_whole("generations", generations, 1, MOST_GENERATIONS)
    return _run(experiment, key, generations, as_names(record))


@hardware.jit("generations", "record")
def _run(experiment: Experiment, key: Array, generations: int, record: tuple[str, ...]) -> Run:
    # The barrier hides constant settings from XLA, which would fold them and so round differently.
    experiment = lax.optimization_barrier(experiment)
    state = start(experiment, key)
    return Run(*lax.scan(lambda state, _: generation(experiment, state, record), state, length=generations))


def as_names(names: Sequence[str]) -> tuple[str, ...]:
    """One name or several, as a tuple."""
    names = (names,) if isinstance(names, str) else names
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise InputError(f"expected a name or a list of names, not {names!r:.60}")
    return tuple(names)
