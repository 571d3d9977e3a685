"""A family: experiments that can share a batch, with the two compiled functions that run them."""

from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike

from jaxevo import hardware
from jaxevo.errors import unknown
from jaxevo.experiment.definition import Experiment, Search
from jaxevo.experiment.generation import Proposal, State, absorb, first_algorithm_state, propose, start
from jaxevo.protocols import AlgorithmState, Report

_HISTORY_BUFFER_BYTES = 8 * 2**20
_LONGEST_CHUNK = 256


class Recording(NamedTuple):
    """What a generation hands to the host."""

    record: tuple[str, ...]
    history: tuple[str, ...] | None


class Runs(NamedTuple):
    """Runs on the host: `cell` and `seed` are int64[R], and every array of `state` is [R, ...]."""

    cell: np.ndarray
    seed: np.ndarray
    state: State

    @property
    def size(self) -> int:
        return len(self.seed)

    def take(self, rows: Any) -> "Runs":
        return jax.tree.map(lambda array: array[rows], self)

    def padded(self, size: int) -> "Runs":
        """Filled up with copies of the last run, which end when it does."""
        return self if self.size == size else self.take(np.minimum(np.arange(size), self.size - 1))


def joined(groups: list[Runs]) -> Runs:
    return groups[0] if len(groups) == 1 else jax.tree.map(lambda *arrays: np.concatenate(arrays), *groups)


def size_in_bytes(tree: Any) -> int:
    return sum(leaf.size * leaf.dtype.itemsize for leaf in jax.tree.leaves(tree))


class Family:
    """Cells of a sweep with the same shapes and the same task, since only robots in one world can be pooled.

    All their other settings travel with each run. Families that differ only in the values of their
    tasks share a compilation.

    With `in_halves`, each generation is two calls from the host. The first half takes most of the compiling and
    is the same for any objectives, so variants share it. Only a `costly` task can afford the calls.
    """

    def __init__(self, name: str, experiments: Mapping[int, Experiment], recording: Recording, in_halves: bool) -> None:
        self.name, self.recording = name, recording
        self.cells = np.array(list(experiments), np.int64)
        self.example = next(iter(experiments.values()))
        self._in_halves = in_halves and getattr(self.example.task, "costly", False)
        self._stacked = jax.tree.map_with_path(
            lambda path, *leaves: leaves[0] if _in_task(path) else np.stack(leaves), *experiments.values()
        )

    @cached_property
    def forms(self) -> tuple[State, Report]:
        """The shapes and dtypes of one run's state and report."""
        state, report = _first_generation.eval_shape(self.example, self.recording.record)
        for name in self.recording.history or ():
            if name not in report:
                raise unknown("history", name, report)
        return state, report

    def settings(self, cells: np.ndarray, device: jax.Device) -> Experiment:
        """The experiment of each run of a batch, on `device`."""
        rows = np.searchsorted(self.cells, cells)
        chosen = jax.tree.map_with_path(lambda path, leaf: leaf if _in_task(path) else leaf[rows], self._stacked)
        return jax.device_put(chosen, device)

    def start(self, cells: np.ndarray, seeds: np.ndarray, batch: int, device: jax.Device) -> Runs:
        """Up to `batch` new runs."""
        rows = np.minimum(np.arange(batch), len(seeds) - 1)
        settings, numbers = self.settings(cells[rows], device), seeds[rows].astype(np.uint32)
        forms = tuple(self.forms[0].algorithm.kept.outcomes.items())
        state = jax.device_get(_start(settings, numbers, _first_populations(settings.search, numbers, forms)))
        return Runs(cells[rows], seeds[rows], state).take(slice(len(seeds)))

    def advance(
        self, settings: Experiment, state: State, generations: int, until: float | None
    ) -> tuple[State, dict[str, np.ndarray], np.ndarray]:
        """Advance a batch by up to `generations`, and no further once one of its runs is better than `until`.

        Returns the state on the device, the reports [generations done, batch, ...], and who is solved.
        """
        target = None if until is None else np.float32(until)
        row_bytes = len(state.generation) * size_in_bytes(self.forms[1])
        length, proposal = max(1, min(_HISTORY_BUFFER_BYTES // row_bytes, _LONGEST_CHUNK)), None
        if self._in_halves:
            length, proposal = 1, _propose(settings.search, state.algorithm, state.key, state.generation)
        state, *rest = _advance(
            settings, state, proposal, np.int32(min(generations, length)), target, length, self.recording.record
        )
        done, history, solved = jax.device_get(rest)
        return state, {name: values[:done] for name, values in history.items()}, solved


def _in_task(path: Any) -> bool:
    return path[0].name == "task"


def _axes(settings: Experiment | Search) -> Any:
    return jax.tree.map_with_path(lambda path, _: None if _in_task(path) else 0, settings)


# NumPy cannot hold a typed key, so between calls a state holds its key's data.
def _new_state(experiment: Experiment, seed: ArrayLike, algorithm: AlgorithmState | None) -> State:
    state = start(experiment, jax.random.key(seed), algorithm)
    return state._replace(key=jax.random.key_data(state.key))


def _next_state(
    record: tuple[str, ...], experiment: Experiment, state: State, proposal: Proposal | None
) -> tuple[State, Report]:
    key = jax.random.wrap_key_data(state.key)
    proposal = proposal or propose(experiment.search, state.algorithm, key, state.generation)
    after, report = absorb(experiment, state._replace(key=key), proposal, record)
    return after._replace(key=state.key), report


@partial(jax.jit, static_argnames="record")
def _first_generation(experiment: Experiment, record: tuple[str, ...]) -> tuple[State, Report]:
    return _next_state(record, experiment, _new_state(experiment, jnp.uint32(0), None), None)


@hardware.jit("forms")
def _first_populations(search: Search, seeds: ArrayLike, forms: tuple[tuple[str, Any], ...]) -> AlgorithmState:
    """`forms` are those of a population's outcomes, by name."""
    one = {name: jax.ShapeDtypeStruct(form.shape[1:], form.dtype) for name, form in forms}
    return jax.vmap(partial(first_algorithm_state, forms=one), (_axes(search), 0))(
        search, jax.vmap(jax.random.key)(seeds)
    )


@hardware.jit()
def _start(settings: Experiment, seeds: ArrayLike, algorithm: AlgorithmState) -> State:
    return jax.vmap(_new_state, (_axes(settings), 0, 0))(settings, seeds, algorithm)


@hardware.jit()
def _propose(search: Search, algorithm: AlgorithmState, keys: Array, generations: Array) -> Proposal:
    return jax.vmap(propose, (_axes(search), 0, 0, 0))(search, algorithm, jax.random.wrap_key_data(keys), generations)


@hardware.jit("length", "record")
def _advance(
    settings: Experiment,
    state: State,
    proposal: Proposal | None,
    generations: ArrayLike,
    target: ArrayLike | None,
    length: int,
    record: tuple[str, ...],
) -> tuple[State, Array, Report, Array]:
    step = jax.jit(jax.vmap(partial(_next_state, record), (_axes(settings), 0, 0)))
    nobody = jnp.zeros(len(state.generation), bool)

    def go_on(carry: tuple[State, Array, Report, Array]) -> Array:
        _, done, _, solved = carry
        return (done < generations) & ~solved.any()

    def one_more(carry: tuple[State, Array, Report, Array]) -> tuple[State, Array, Report, Array]:
        state, done, history, solved = carry
        state, report = step(settings, state, proposal)
        history = {name: lax.dynamic_update_index_in_dim(history[name], report[name], done, 0) for name in report}
        if target is not None and (judge := settings.judge):
            solved = judge.cost(report["best_so_far"]) < judge.cost(jnp.asarray(target, report["best_so_far"].dtype))
        return state, done + 1, history, solved

    reports = step.eval_shape(settings, state, proposal)[1]
    blank = jax.tree.map(lambda form: jnp.zeros((length, *form.shape), form.dtype), reports)
    return lax.while_loop(go_on, one_more, (state, jnp.int32(0), blank, nobody))
