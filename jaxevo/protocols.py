"""What genomes, tasks, objectives and algorithms promise each other."""

from typing import Any, NamedTuple, Protocol, runtime_checkable

import jax
import jax.numpy as jnp
from jax import Array

from jaxevo.ops.arrays import ordered_sum

Individuals = Any
"""A pytree of arrays whose first axis runs over individuals."""

Outcomes = dict[str, Array]
"""Named arrays whose first axis runs over individuals."""

OutcomeForms = dict[str, jax.ShapeDtypeStruct]
"""The shape and dtype of each of one individual's outcomes."""

VALUE = "value"
"""The outcome of a function that does not name its result."""

CONSTRAINTS = "constraints"
"""The outcome that, if a task has it, must be at most 0 throughout for an individual to be feasible."""

Report = dict[str, Array]
"""Named scalars that describe one generation. They go into the run's history."""


class Population(NamedTuple):
    """Individuals with their outcomes. `present` (bool[N]) is false for rows that hold nobody yet."""

    individuals: Individuals
    outcomes: Outcomes
    present: Array

    @classmethod
    def unevaluated(cls, individuals: Individuals, forms: OutcomeForms) -> "Population":
        """`individuals` with blank outcomes, and nobody present."""
        size = len(jax.tree.leaves(individuals)[0])
        blank = {name: jnp.zeros((size, *form.shape), form.dtype) for name, form in forms.items()}
        return cls(individuals, blank, jnp.zeros(size, bool))

    @property
    def violation(self) -> Array | None:
        """float32[N]: the sum of each row's constraints that are above 0. None if the task has none."""
        if CONSTRAINTS not in self.outcomes:
            return None
        values = self.outcomes[CONSTRAINTS].reshape(len(self.present), -1).astype(jnp.float32)
        return ordered_sum(jnp.where(values <= 0, 0, values).T)

    def blanked(self) -> "Population":
        """With NaN in the outcomes of rows that are not present, so that no plot or indicator takes them for points."""

        def blank(values: Array) -> Array:
            present = self.present.reshape(-1, *[1] * (values.ndim - 1))
            return jnp.where(present, values, jnp.nan) if jnp.issubdtype(values.dtype, jnp.floating) else values

        return self._replace(outcomes={name: blank(values) for name, values in self.outcomes.items()})

    def compact(self) -> "Population":
        """Only the rows that are present. The length depends on data, so this does not work under `jit`."""
        return self.take(self.present)

    def joined(self, other: "Population") -> "Population":
        """These rows, then the other's."""
        return jax.tree.map(lambda *parts: jnp.concatenate(parts), self, other)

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

    def decode(self, individuals: Individuals) -> Any:
        """What the task gets to evaluate."""


@runtime_checkable
class GeneString(Genome, Protocol):
    """A genome whose individuals are one array [N, genes], so that an algorithm can copy single genes."""

    def perturb(self, key: Array, genes: Array, rate: Any, sigma: Any) -> Array:
        """Add N(0, sigma²) to each gene with probability `rate`, and make the genes valid again."""


@runtime_checkable
class Bounded(Genome, Protocol):
    """A genome whose individuals are real numbers [N, genes], any of which an algorithm may choose."""

    @property
    def bounds(self) -> tuple[Array, Array]:
        """The least and the greatest value, each [1, genes] or [1, 1]."""


@runtime_checkable
class Task(Protocol):
    """Turns individuals into named outcomes.

    It may have a `criterion`, the default for an experiment's, and say that it is `costly`: that a generation takes
    a millisecond or more. A sweep then compiles it once for all variants.
    """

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
        """Scores float[N] or [N, K], lower being better, the next state, and a report.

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

    def init(self, key: Array, genome: Genome, outcomes: OutcomeForms) -> Any:
        """The first state, given the form of one individual's outcomes."""

    def ask(self, state: Any, key: Array, genome: Genome) -> tuple[Individuals, Report]:
        """The individuals to evaluate next, and the genome's counts."""

    def tell(self, state: Any, key: Array, candidates: Population, scores: Array) -> Any:
        """The next state. `candidates` are the kept, then the new; `scores` float[N, M] are minimised."""
