"""An experiment: the four parts of a run, and the checks that they fit together."""

import dataclasses
import numbers
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, NamedTuple

import jax
import numpy as np

from jaxevo.errors import InputError
from jaxevo.objectives.direct import Direct
from jaxevo.protocols import CONSTRAINTS, Algorithm, Genome, Objective, OutcomeForms, Task
from jaxevo.settings import Rule, Settings, optional, traceable, whole

Metric = Callable[[Any], Any]

_LEAST_DEFAULT_FRONT = 100


def _part(kind: Any) -> Rule:
    def check(name: str, value: Any) -> Any:
        if isinstance(value, type) or not isinstance(value, kind):
            raise InputError(f"{name} must follow the {kind.__name__} protocol, and {value!r:.60} does not")
        for leaf in jax.tree.leaves(value):
            if not isinstance(leaf, numbers.Number | np.ndarray | np.generic | jax.Array):
                raise InputError(
                    f"{name} holds a {type(leaf).__name__}, which JAX cannot trace;"
                    " make it a subclass of jaxevo.Settings whose fields are numbers, arrays or static"
                )
        return value

    return Rule(check)


def _check_objectives(name: str, objectives: Any) -> tuple[Objective, ...]:
    if not isinstance(objectives, list | tuple) or not objectives:
        raise InputError(f"{name} must be a list of one or more objectives")
    return tuple(_part(Objective).check(f"each of {name}", objective) for objective in objectives)


def _check_metrics(name: str, metrics: Any) -> dict[str, Metric]:
    if not isinstance(metrics, Mapping):
        raise InputError(f"{name} must be a dict from names to functions")
    return {key: traceable().check(f"the metric {key!r}", metric) for key, metric in metrics.items()}


class Search(NamedTuple):
    """The parts that make and evaluate individuals."""

    task: Task
    genome: Genome
    algorithm: Algorithm

    @property
    def sized_genome(self) -> Genome:
        """The genome, with whatever it leaves to the task filled in."""
        return self.genome.sized_for(self.task) if hasattr(self.genome, "sized_for") else self.genome

    def outcomes_of_a_sample(self) -> Any:
        key, genome = jax.random.key(0), self.sized_genome
        return self.task.evaluate(genome.decode(genome.sample(key, self.algorithm.population)), key)


class Experiment(Settings):
    """Everything that defines a run, apart from its key and its length.

    `criterion`, a `Minimize` or a `Maximize`, says who is reported as the best, and has no effect on
    selection. It defaults to the first such objective, or else to the task's own `criterion`.

    With two or more values to minimise or maximise, a run keeps its front, in `front_capacity` rows: by
    default as many as the population has, and at least 100. With 0 it keeps none, which is faster.

    `metrics` are named functions of a `Snapshot`. Their values in each generation go into the history.
    `counts` are such functions too, whose whole numbers are added up over the run.
    """

    task: Annotated[Task, _part(Task)]
    genome: Annotated[Genome, _part(Genome)]
    objectives: Annotated[Sequence[Objective], Rule(_check_objectives)]
    algorithm: Annotated[Algorithm, _part(Algorithm)]
    criterion: Direct | None = None
    front_capacity: Annotated[int | None, optional(whole(0, 1_000_000))] = None
    metrics: Annotated[Mapping[str, Metric], Rule(_check_metrics)] = dataclasses.field(default_factory=dict)
    counts: Annotated[Mapping[str, Metric], Rule(_check_metrics)] = dataclasses.field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.criterion, Direct | None):
            raise InputError(f"Experiment.criterion must be a Minimize or a Maximize, not {self.criterion!r:.60}")

    @property
    def search(self) -> Search:
        return Search(self.task, self.genome, self.algorithm)

    @property
    def goals(self) -> list[Direct]:
        """The objectives that depend on an individual alone, and so define a front."""
        return [objective for objective in self.objectives if isinstance(objective, Direct)]

    @property
    def front_rows(self) -> int:
        """The front's capacity in force."""
        default = max(self.algorithm.population, _LEAST_DEFAULT_FRONT)
        return default if self.front_capacity is None else self.front_capacity

    @property
    def judge(self) -> Direct | None:
        """The criterion in force, if there is any."""
        choices = (self.criterion, *self.goals, getattr(self.task, "criterion", None))
        return next((choice for choice in choices if isinstance(choice, Direct)), None)

    @property
    def readers(self) -> list[Objective]:
        """The objectives and the criterion: all that read an outcome."""
        return [*self.objectives, *([self.judge] if self.judge else [])]

    def outcome_forms(self) -> OutcomeForms:
        """The shape and dtype of one individual's outcomes. Checks them, and compiles nothing."""
        task, size = type(self.task).__name__, self.algorithm.population
        outcomes = jax.eval_shape(Search.outcomes_of_a_sample, self.search)
        if not isinstance(outcomes, dict) or not all(hasattr(value, "shape") for value in outcomes.values()):
            raise InputError(f"{task} must return a dict of named arrays, one for each outcome")
        for name, value in outcomes.items():
            if value.shape[:1] != (size,):
                raise InputError(
                    f"{task} returns {name!r} with shape {list(value.shape)},"
                    f" but its first axis must be the population, {size}"
                )
        forms = {name: jax.ShapeDtypeStruct(value.shape[1:], value.dtype) for name, value in outcomes.items()}
        for reader in self.readers:
            if reader.outcome not in forms:
                raise InputError(
                    f"{type(reader).__name__} needs the outcome {reader.outcome!r},"
                    f" but {task} returns only {', '.join(map(repr, forms))}"
                )
        if self.criterion and forms[self.criterion.outcome].size != 1:
            shape = list(forms[self.criterion.outcome].shape)
            raise InputError(
                f"the criterion needs one number, but {task} gives {self.criterion.outcome!r} the shape {shape}"
            )
        if CONSTRAINTS in forms and (forms[CONSTRAINTS].dtype == bool or not forms[CONSTRAINTS].size):
            raise InputError("constraints must be one or more numbers, at most 0 where feasible, not truth values")
        return forms
