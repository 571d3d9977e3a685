"""Collects what one worker computes for one family, and writes it while the worker goes on."""

import time
import uuid
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import jax
import numpy as np

from jaxevo.experiment.storage.ledger import CHECKPOINTS, PARTS
from jaxevo.experiment.storage.parts import named_leaves, write_part
from jaxevo.experiment.sweeps.describe import describe, software
from jaxevo.experiment.sweeps.family import Family, Runs, size_in_bytes
from jaxevo.experiment.sweeps.plan import Plan
from jaxevo.experiment.sweeps.variables import history_of, results_of
from jaxevo.genomes import Network

SAVE_EVERY_SECONDS = 10.0
_SAVE_EVERY_BYTES = 16 * 2**20


class Recorder:
    """Use it as a context manager: leaving waits for the last write."""

    def __init__(self, plan: Plan, folder: Path, device: jax.Device, family: Family) -> None:
        self._plan, self._folder = plan, folder
        self._name, self._saves = uuid.uuid4().hex[:12], 0
        individuals = family.forms[0].algorithm.kept.individuals
        is_network = isinstance(individuals, Network)
        self._note = {
            "software": software(),
            "task": describe(family.example.task),
            "device": device.device_kind,
            "network": {"inputs": individuals.inputs, "outputs": individuals.outputs} if is_network else None,
        }
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self._clear()

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.shutdown()
        self._await_write()

    @property
    def due(self) -> bool:
        """Whether it is time to `save`."""
        return time.monotonic() - self._since > SAVE_EVERY_SECONDS or self._bytes > _SAVE_EVERY_BYTES

    def add_history(self, runs: Runs, first: np.ndarray, reports: dict[str, np.ndarray]) -> None:
        """Note `reports` [generations, R, ...] of `runs`, which start at generations `first` [R]."""
        length = len(next(iter(reports.values())))
        kept = (first[:, None] + np.arange(length)) % self._plan.every == 0
        rows = {
            name: values.swapaxes(0, 1)[kept & self._is_recorded(name, runs.seed)[:, None]]
            for name, values in history_of(reports, self._plan.recording).items()
        }
        self._history.append((np.column_stack([runs.cell, runs.seed, first, first + length]), rows))
        self._bytes += size_in_bytes(self._history[-1])

    def add_results(self, runs: Runs, report: dict[str, np.ndarray], solved: np.ndarray) -> None:
        """Note the end of `runs`, with their last `report` [R, ...]."""
        arrays = {"results": _table(runs, solved)}
        arrays |= {f"result/{name}": v for name, v in results_of(runs.state, report, self._plan.recording).items()}
        arrays |= named_leaves("individual/", runs.state.best and runs.state.best.individual)
        if self._plan.extendable:
            arrays |= _states(runs.take(~solved) if solved.any() else runs)
        self._results.append(arrays)
        self._bytes += size_in_bytes(arrays)

    def save(self, unfinished: Runs | None, batch: int) -> None:
        """Write all that was noted, then a checkpoint of the runs that are under way."""
        self._await_write()
        note = {**self._note, "batch": batch, **self.seconds}
        self._writing = self._writer.submit(self._write, self._saves, self._history, self._results, unfinished, note)
        self._saves += 1
        self._clear()

    def _clear(self) -> None:
        self._history: list[tuple[np.ndarray, dict[str, np.ndarray]]] = []
        self._results: list[dict[str, np.ndarray]] = []
        self._bytes, self._since = 0, time.monotonic()
        self.seconds = {"compile_seconds": 0.0, "run_seconds": 0.0}

    def _await_write(self) -> None:
        if self._writing:
            self._writing.result()

    def _is_recorded(self, name: str, seeds: np.ndarray) -> np.ndarray:
        limit = self._plan.record_seeds if name in self._plan.recording.record else None
        return seeds < (limit or self._plan.seeds)

    def _write(self, number: int, history: list, results: list, unfinished: Runs | None, note: dict) -> None:
        # The history goes first: a checkpoint without the history that led to it would be of no use.
        if history:
            ends = {name: np.concatenate([part[name] for part in results]) for name in (results[0] if results else ())}
            write_part(self._folder / PARTS / f"{self._name}-{number:06d}.npz", self._by_run(history) | ends, note)
        checkpoint = self._folder / CHECKPOINTS / f"{self._name}.npz"
        if unfinished is not None and unfinished.size:
            write_part(checkpoint, _states(unfinished), note)
        else:
            checkpoint.unlink(missing_ok=True)

    def _by_run(self, history: list[tuple[np.ndarray, dict[str, np.ndarray]]]) -> dict[str, np.ndarray]:
        """The chunks joined into one piece for each run."""
        chunks = np.concatenate([table for table, _ in history])
        cell, seed, first, stop = chunks.T
        order = np.lexsort((first, seed, cell))
        is_last = (np.diff(cell[order], append=-1) != 0) | (np.diff(seed[order], append=-1) != 0)
        arrays = {"pieces": np.column_stack([chunks[order][np.roll(is_last, 1), :3], stop[order][is_last]])}
        every = self._plan.every
        for name in history[0][1]:
            counts = (-(-stop // every) + (-first // every)) * self._is_recorded(name, seed)
            shifts = (np.cumsum(counts) - counts)[order] - (np.cumsum(counts[order]) - counts[order])
            rows = np.repeat(shifts, counts[order]) + np.arange(counts.sum())
            arrays[f"history/{name}"] = np.concatenate([values[name] for _, values in history])[rows]
        return arrays


def _table(runs: Runs, solved: np.ndarray) -> np.ndarray:
    return np.column_stack([runs.cell, runs.seed, solved, runs.state.generation]).astype(np.int64)


def _states(runs: Runs) -> dict[str, np.ndarray]:
    return {"states": _table(runs, np.zeros(runs.size)), **named_leaves("state/", runs.state)}
