"""The only generation loop."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from jaxevo import hardware
from jaxevo.errors import InputError
from jaxevo.experiment.definition import Experiment
from jaxevo.objectives.direct import Direct
from jaxevo.protocols import AlgorithmState, Outcomes, Population, Report
from jaxevo.settings import check_whole

MOST_GENERATIONS = 10_000_000


class Best(NamedTuple):
    """The best individual ever evaluated. `generation` is −1 while there is none."""

    individual: Any
    outcomes: Outcomes
    generation: Array


class State(NamedTuple):
    """All that a run carries from one generation to the next."""

    key: Array
    generation: Array
    algorithm: AlgorithmState
    objectives: tuple[Any, ...]
    best: Best | None
    totals: Report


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
            raise InputError("nobody is best without a criterion; give the Experiment one")
        return self.state.best


def run(experiment: Experiment, key: Array, generations: int, record: Sequence[str] = ()) -> Run:
    """Evolve for `generations`, of which the random first population is number 0.

    A pure function of its arguments, which `jit`, `vmap` and `scan` can take. `record` adds to the history:
    an outcome for the whole population, [generations, population, ...], or an array of the algorithm's state.
    """
    generations = check_whole("generations", generations, 1, MOST_GENERATIONS)
    return _run(experiment, key, generations, as_names(record))


@hardware.jit("generations", "record")
def _run(experiment: Experiment, key: Array, generations: int, record: tuple[str, ...]) -> Run:
    experiment = opaque(experiment)
    state = start(experiment, key)
    return Run(*lax.scan(lambda state, _: generation(experiment, state, record), state, length=generations))


def opaque(experiment: Experiment) -> Experiment:
    """Hide constant settings from XLA, which would fold them and so round differently."""
    return lax.optimization_barrier(experiment)


def as_names(record: Sequence[str]) -> tuple[str, ...]:
    """One name or several, as a tuple."""
    return (record,) if isinstance(record, str) else tuple(record)


def start(experiment: Experiment, key: Array) -> State:
    """The state before generation 0."""
    if key.shape != (() if jnp.issubdtype(key.dtype, jax.dtypes.prng_key) else (2,)):
        raise InputError("a run needs one random key, such as jax.random.key(0); for many, use jax.vmap")
    forms = experiment.outcome_forms()
    first_key, loop_key = jax.random.split(key)
    algorithm = experiment.algorithm.init(first_key, experiment.genome, forms)
    objectives = tuple(objective.init(forms[objective.outcome]) for objective in experiment.objectives)
    nobody = algorithm.kept.take(0)
    best = Best(nobody.individuals, nobody.outcomes, jnp.int32(-1)) if experiment.judge else None
    counts = jax.eval_shape(experiment.algorithm.ask, algorithm, key, experiment.genome)[1]
    totals = {name: jnp.int32(0) for name in (*counts, "failed_evaluations")}
    return State(loop_key, jnp.int32(0), algorithm, objectives, best, totals)


def generation(experiment: Experiment, state: State, record: tuple[str, ...] = ()) -> tuple[State, Report]:
    """One generation. Its randomness comes from the run's key and its own number alone."""
    ask_key, task_key, tell_key = jax.random.split(jax.random.fold_in(state.key, state.generation), 3)
    individuals, counts = experiment.algorithm.ask(state.algorithm, ask_key, experiment.genome)
    outcomes = experiment.task.evaluate(individuals, task_key)
    new = Population(individuals, outcomes, jnp.ones(experiment.algorithm.population, bool))
    candidates = jax.tree.map(lambda *parts: jnp.concatenate(parts), state.algorithm.kept, new)

    scores, objectives, reports = _score(experiment, state.objectives, candidates)
    algorithm = experiment.algorithm.tell(state.algorithm, tell_key, candidates, scores)

    sound, best = _sound(experiment, new), state.best
    counts = {**counts, "failed_evaluations": (~sound).sum(dtype=jnp.int32)}
    totals = jax.tree.map(jnp.add, state.totals, counts)
    if (judge := experiment.judge) and best is not None:
        best = _keep_best(judge, best, new._replace(present=sound), state.generation)
        leader = _leader(judge, algorithm.kept._replace(present=_sound(experiment, algorithm.kept)))
        reports.append(
            {
                "best": _value(judge, leader.outcomes, leader.present),
                "best_so_far": _value(judge, best.outcomes, best.generation >= 0),
            }
        )
    report = _merge([_recorded(algorithm, record), totals, *reports])
    return State(state.key, state.generation + 1, algorithm, objectives, best, totals), report


def _recorded(algorithm: Any, names: tuple[str, ...]) -> Report:
    arrays = {name: getattr(algorithm, name) for name in getattr(algorithm, "_fields", ())}
    known = {
        name: array for name, array in arrays.items() if isinstance(array, Array)
    } | algorithm.kept.outcomes
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"cannot record {unknown[0]!r}; the choices are {', '.join(known)}")
    return {name: known[name] for name in names}


def _sound(experiment: Experiment, population: Population) -> Array:
    """bool[N]: who is present and has no NaN in any outcome that is read."""
    sound = population.present
    for reader in experiment.readers:
        sound &= ~jnp.isnan(population.outcomes[reader.outcome]).reshape(len(sound), -1).any(axis=1)
    return sound


def _score(
    experiment: Experiment, states: tuple[Any, ...], candidates: Population
) -> tuple[Array, tuple[Any, ...], list[Report]]:
    """Scores [N, M] for kept and new together, with the objectives' next states and their reports."""
    sound = _sound(experiment, candidates)
    new = jnp.arange(len(sound)) >= len(sound) - experiment.algorithm.population
    results = [
        objective.score(state, candidates.outcomes[objective.outcome], sound, new)
        for objective, state in zip(experiment.objectives, states, strict=True)
    ]
    columns, states, reports = zip(*results, strict=True)
    scores = jnp.stack([column.astype(float) for column in columns], axis=1)
    return jnp.where(sound[:, None], scores, jnp.nan), states, list(reports)


def _leader(judge: Direct, population: Population) -> Population:
    """The best row that is present, or any row if none is."""
    costs = judge.cost(population.outcomes[judge.outcome])
    least = jnp.min(costs, where=population.present, initial=jnp.inf)
    return population.take(jnp.argmax(population.present & (costs == least)))


def _keep_best(judge: Direct, best: Best, new: Population, generation: Array) -> Best:
    leader = _leader(judge, new)
    improves = judge.cost(leader.outcomes[judge.outcome]) < judge.cost(best.outcomes[judge.outcome])
    replaces = leader.present & (improves | (best.generation < 0))
    return jax.tree.map(
        partial(jnp.where, replaces), Best(leader.individuals, leader.outcomes, generation), best
    )


def _value(judge: Direct, outcomes: Outcomes, exists: Array) -> Array:
    return jnp.where(exists, judge.sign * judge.cost(outcomes[judge.outcome]), jnp.nan)


def _merge(reports: list[Report]) -> Report:
    """All entries in one report. A name that comes again, as from a second archive, gets _2, _3, …"""
    merged: Report = {}
    for report in reports:
        for name, value in report.items():
            names = (name, *(f"{name}_{number}" for number in range(2, len(reports) + 1)))
            merged[next(free for free in names if free not in merged)] = value
    return merged
