"""What genomes, tasks, objectives and algorithms promise each other."""

from typing import Any, NamedTuple, Protocol, runtime_checkable

import jax
from jax import Array

Individuals = Any
"""A pytree of arrays whose first axis runs over individuals."""

Outcomes = dict[str, Array]
"""Named arrays whose first axis runs over individuals."""

Report = dict[str, Array]
"""Named scalars that describe one generation. They go into the run's history."""


class Population(NamedTuple):
    """Individuals with their outcomes. `present` (bool[N]) is false for rows that hold nobody yet."""

    individuals: Individuals
    outcomes: Outcomes
    present: Array

    def take(self, rows: Any) -> "Population":
        """The given rows of every array."""
        return jax.tree.map(lambda array: array[rows], self)


@runtime_checkable
class Genome(Protocol):
    """Samples and varies individuals."""

    def sample(self, key: Array, count: int) -> Individuals:
        """`count` random individuals."""

    def vary(self, key: Array, parents: Individuals) -> tuple[Individuals, Report]:
        """As many children as parents, and counts of events, which the driver adds up over the run."""


@runtime_checkable
class Task(Protocol):
    """Turns individuals into named outcomes."""

    def evaluate(self, individuals: Individuals, key: Array) -> Outcomes:
        """Arrays [N, ...] for N individuals. `key` is for tasks with noise."""


@runtime_checkable
class Objective(Protocol):
    """Turns one outcome into a score for each individual."""

    @property
    def outcome(self) -> str:
        """The name of the outcome that it reads."""

    def init(self, value: jax.ShapeDtypeStruct) -> Any:
        """The first state, given the form of one individual's outcome."""

    def score(self, state: Any, values: Array, present: Array, new: Array) -> tuple[Array, Any, Report]:
        """Scores float[N], lower being better, the next state, and a report.

        `values` [N, ...] holds kept and new individuals together. `present` (bool[N]) marks the rows
        that count, and `new` (bool[N]) those evaluated in this generation.
        """


class AlgorithmState(Protocol):
    """What the driver reads of an algorithm's state."""

    @property
    def kept(self) -> Population:
        """The individuals that the algorithm keeps."""


@runtime_checkable
class Algorithm(Protocol):
    """Chooses whom to vary and whom to keep."""

    @property
    def population(self) -> int:
        """How many individuals `ask` returns."""

    def init(self, key: Array, genome: Genome, outcomes: dict[str, jax.ShapeDtypeStruct]) -> Any:
        """The first state, given the form of one individual's outcomes."""

    def ask(self, state: Any, key: Array, genome: Genome) -> tuple[Individuals, Report]:
        """The individuals to evaluate next, and the genome's counts."""

    def tell(self, state: Any, key: Array, candidates: Population, scores: Array) -> Any:
        """The next state. `candidates` are the kept, then the new; `scores` float[N, M] are minimised."""
