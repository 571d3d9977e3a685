"""One generation: propose individuals, evaluate them, and absorb the outcomes."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxevo.errors import InputError, unknown
from jaxevo.experiment.best import Best, report_best, update_best
from jaxevo.experiment.definition import Experiment, Search
from jaxevo.experiment.front import admit
from jaxevo.protocols import CONSTRAINTS, AlgorithmState, Individuals, OutcomeForms, Outcomes, Population, Report


class State(NamedTuple):
    """All that a run carries from one generation to the next."""

    key: Array
    generation: Array
    algorithm: AlgorithmState
    objectives: tuple[Any, ...]
    best: Best | None
    front: Population | None
    totals: Report

    @property
    def keys(self) -> "Keys":
        return Keys.of(self.key, self.generation)


class Snapshot(NamedTuple):
    """What a metric sees at the end of a generation. Only sound and feasible rows are `present`."""

    new: Population
    population: Population
    front: Population | None


class Keys(NamedTuple):
    """A generation's randomness, which comes from the run's key and the generation's number alone."""

    ask: Array
    task: Array
    tell: Array

    @classmethod
    def of(cls, run_key: Array, generation: Array | int) -> "Keys":
        return cls(*jax.random.split(jax.random.fold_in(run_key, generation), 3))


class Proposal(NamedTuple):
    """A generation's new individuals, their outcomes, and the genome's counts."""

    individuals: Individuals
    outcomes: Outcomes
    counts: Report

    @property
    def population(self) -> Population:
        return Population(self.individuals, self.outcomes, jnp.ones(len(jax.tree.leaves(self.outcomes)[0]), bool))


def first_algorithm_state(search: Search, key: Array, forms: OutcomeForms) -> AlgorithmState:
    if key.shape != (() if jnp.issubdtype(key.dtype, jax.dtypes.prng_key) else (2,)):
        raise InputError("a run needs one random key, such as jax.random.key(0); for many, use jax.vmap")
    return search.algorithm.init(Keys.of(key, jnp.int32(-1)).ask, search.sized_genome, forms)


def start(experiment: Experiment, key: Array, algorithm: AlgorithmState | None = None) -> State:
    """The state before generation 0. `algorithm` is `first_algorithm_state`, if the caller has it."""
    forms = experiment.outcome_forms()
    algorithm = algorithm or first_algorithm_state(experiment.search, key, forms)
    objectives = tuple(objective.init(forms[objective.outcome]) for objective in experiment.objectives)
    counted = [
        *jax.eval_shape(experiment.algorithm.ask, algorithm, key, experiment.search.sized_genome)[1],
        "failed_evaluations",
    ]

    nobody = jax.tree.map(jnp.zeros_like, algorithm.kept.take(0))
    best = front = None
    if experiment.judge and forms[experiment.judge.outcome].size == 1:
        best = Best(nobody.individuals, nobody.outcomes, jnp.int32(-1))
    if (capacity := experiment.front_rows) and sum(forms[goal.outcome].size for goal in experiment.goals) > 1:
        front = jax.tree.map(lambda leaf: jnp.broadcast_to(leaf, (capacity, *leaf.shape)), nobody)
        counted.append("front_evictions")
    for name in experiment.counts.keys() & counted:
        raise _taken(name)
    totals = dict.fromkeys([*counted, *experiment.counts], jnp.int32(0))
    return State(key, jnp.int32(0), algorithm, objectives, best, front, totals)


def generation(experiment: Experiment, state: State, record: tuple[str, ...] = ()) -> tuple[State, Report]:
    """The next state, and the generation's report."""
    return absorb(experiment, state, propose(experiment.search, state.algorithm, state.key, state.generation), record)


def propose(search: Search, algorithm: AlgorithmState, run_key: Array, generation: Array) -> Proposal:
    """The first half of a generation, which is the same for any objectives."""
    keys = Keys.of(run_key, generation)
    individuals, counts = search.algorithm.ask(algorithm, keys.ask, search.sized_genome)
    return Proposal(individuals, search.task.evaluate(search.genome.decode(individuals), keys.task), counts)


def absorb(
    experiment: Experiment, state: State, proposal: Proposal, record: tuple[str, ...] = ()
) -> tuple[State, Report]:
    """The second half of a generation: score, select and report."""
    candidates = state.algorithm.kept.joined(proposal.population)
    scores, objectives, reports = score(experiment, state.objectives, candidates)
    algorithm = experiment.algorithm.tell(state.algorithm, state.keys.tell, candidates, scores)
    return take_stock(experiment, state._replace(algorithm=algorithm, objectives=objectives), proposal, reports, record)


def take_stock(
    experiment: Experiment, state: State, proposal: Proposal, reports: list[Report], record: tuple[str, ...] = ()
) -> tuple[State, Report]:
    """End a generation whose survivors are in `state`: keep the best and the front, and add to the `reports`."""
    counts = {**proposal.counts, "failed_evaluations": (~_sound(experiment, proposal.population)).sum(dtype=jnp.int32)}
    new, population = _eligible(experiment, proposal.population), _eligible(experiment, state.algorithm.kept)
    best, front = state.best, state.front
    if best and (judge := experiment.judge):
        best = update_best(judge, best, new, state.generation)
        reports.append(report_best(judge, best, population))
    if front:
        seen = front.joined(new)
        front, counts["front_evictions"] = admit(seen, _costs(experiment, seen), experiment.front_rows)
        reports.append({"front_size": front.present.sum(dtype=jnp.int32)})

    snapshot = Snapshot(new, population, front)
    counts |= {name: jnp.sum(count(snapshot), dtype=jnp.int32) for name, count in experiment.counts.items()}
    totals = jax.tree.map(jnp.add, state.totals, counts)
    report = _merge([totals, *reports])
    measured = {name: jnp.asarray(metric(snapshot)) for name, metric in experiment.metrics.items()}
    for name, value in (*measured.items(), *_recorded(state.algorithm, record).items()):
        if report.setdefault(name, value) is not value:
            raise _taken(name)
    return state._replace(generation=state.generation + 1, best=best, front=front, totals=totals), report


def _sound(experiment: Experiment, population: Population) -> Array:
    """bool[N]: who is present and has no NaN in any outcome that is read."""
    sound = population.present
    for name in {CONSTRAINTS, *(reader.outcome for reader in experiment.readers)} & population.outcomes.keys():
        sound &= ~jnp.isnan(population.outcomes[name]).reshape(len(sound), -1).any(axis=1)
    return sound


def _eligible(experiment: Experiment, population: Population) -> Population:
    """`population` with only those present who may be reported: the sound and feasible."""
    sound, violation = _sound(experiment, population), population.violation
    return population._replace(present=sound if violation is None else sound & (violation == 0))


def score(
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
    return jnp.where(sound[:, None], _side_by_side(columns), jnp.nan), states, list(reports)


def _costs(experiment: Experiment, population: Population) -> Array:
    return _side_by_side([goal.cost(population.outcomes[goal.outcome]) for goal in experiment.goals])


def _side_by_side(columns: Any) -> Array:
    return jnp.column_stack([column.astype(float) for column in columns])


def _recorded(algorithm: Any, names: tuple[str, ...]) -> Report:
    arrays = {name: getattr(algorithm, name) for name in getattr(algorithm, "_fields", ())}
    known = {name: array for name, array in arrays.items() if isinstance(array, Array)} | algorithm.kept.outcomes
    for name in set(names) - known.keys():
        raise unknown("array to record", name, known)
    return {name: known[name] for name in names}


def _merge(reports: list[Report]) -> Report:
    """All entries in one report. A name that comes again, as from a second archive, gets _2, _3, …"""
    merged: Report = {}
    for report in reports:
        for name, value in report.items():
            names = (name, *(f"{name}_{number}" for number in range(2, len(reports) + 1)))
            merged[next(free for free in names if free not in merged)] = value
    return merged


def _taken(name: str) -> InputError:
    return InputError(f"the history already has an entry {name!r}; give yours another name")
