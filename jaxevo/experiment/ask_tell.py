"""Evolution from your own loop, for functions that JAX cannot trace."""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxevo import hardware
from jaxevo.errors import InputError
from jaxevo.experiment.definition import Experiment
from jaxevo.experiment.generation import Keys, Proposal, State, absorb, first_algorithm_state, start
from jaxevo.experiment.loop import Run
from jaxevo.protocols import VALUE, Algorithm, Genome, Individuals, Objective, Outcomes, Report
from jaxevo.settings import Settings


class AskTell:
    """`run`, with the evaluation left to you: the same key and outcomes give the same individuals.

    `options` are those of `Experiment`.
    """

    def __init__(
        self, genome: Genome, objectives: Sequence[Objective], algorithm: Algorithm, key: Array, **options: Any
    ) -> None:
        self._experiment = Experiment(YourFunction({}), genome, objectives, algorithm, **options)
        self._key = key
        self._state: State | None = None  # its form is not known until the first outcomes are
        self._reports: list[Report] = []
        self._asked: tuple[Individuals, Report] | None = None

    def ask(self) -> Any:
        """The individuals to evaluate, decoded, as NumPy arrays [population, ...]. Until `tell`, the same ones."""
        self._asked, decoded = _ask(self._experiment, self._key, self._state)
        return jax.tree.map(np.array, decoded)

    def tell(self, value: Any = None, **outcomes: Any) -> None:
        """Give the outcomes of the individuals asked for: `value` [population, ...], or any by name."""
        if self._asked is None:
            raise InputError("tell needs an ask before it")
        told = {name: _as_numbers(name, values) for name, values in outcomes.items()}
        if value is not None:
            told[VALUE] = _as_numbers(VALUE, value)
        if self._state is None:
            experiment = self._experiment.replace(task=YourFunction(told))
            self._state, self._experiment = _start(experiment, self._key), experiment
        first, now = (
            {name: list(v.shape) for name, v in o.items()} for o in (self._state.algorithm.kept.outcomes, told)
        )
        if first != now:
            raise InputError(f"the outcomes must keep the shapes {first}, not {now}")
        individuals, counts = self._asked
        self._state, report = _absorb(self._experiment, self._state, Proposal(individuals, told, counts))
        self._reports.append(jax.device_get(report))
        self._asked = None

    @property
    def result(self) -> Run:
        """The run so far."""
        if self._state is None:
            raise InputError("there is no result before the first tell")
        return Run(self._state, jax.tree.map(lambda *values: np.stack(values), *self._reports))


class YourFunction(Settings):
    """Stands for the user's function, by giving outcomes of the same form."""

    example: dict[str, Any]

    def evaluate(self, individuals: Individuals, key: Array) -> Outcomes:
        return self.example


def _as_numbers(name: str, values: Any) -> Any:
    try:
        return np.asarray(values, jnp.result_type(float))
    except (TypeError, ValueError):
        raise InputError(f"{name} must be numbers, of one shape for all individuals") from None


_start, _absorb = hardware.jit()(start), hardware.jit()(absorb)


@hardware.jit()
def _ask(experiment: Experiment, key: Array, state: State | None) -> tuple[tuple[Individuals, Report], Any]:
    algorithm = state.algorithm if state else first_algorithm_state(experiment.search, key, {})
    asked = experiment.algorithm.ask(algorithm, Keys.of(key, state.generation if state else 0).ask, experiment.genome)
    return asked, experiment.genome.decode(asked[0])
