"""One thread that keeps one device, or one core, busy with batches of runs."""

import threading
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import jax
import numpy as np

from jaxevo.experiment.sweeps.backlog import Backlog
from jaxevo.experiment.sweeps.family import Family, Runs, joined
from jaxevo.experiment.sweeps.plan import Plan
from jaxevo.experiment.sweeps.progress import Progress
from jaxevo.experiment.sweeps.recorder import Recorder

_CHUNK_SECONDS = 0.25  # long enough to hide the host's work, short enough to answer Ctrl-C


class Crew:
    """What the workers of one sweep share."""

    def __init__(self, plan: Plan, folder: Path, progress: Progress) -> None:
        self.plan, self.folder, self.progress = plan, folder, progress
        self.stopping = threading.Event()
        self.compiling: defaultdict[Any, threading.Lock] = defaultdict(threading.Lock)

    def work(self, backlogs: list[Backlog], device: jax.Device) -> None:
        """Take runs from each backlog in turn until none is left."""
        for backlog in backlogs:
            with Recorder(self.plan, self.folder, device, backlog.family) as recorder:
                _Shift(self, backlog, device, recorder).work()


class _Shift:
    """One worker's work on one backlog. A run that ends gives its place in the batch to another."""

    def __init__(self, crew: Crew, backlog: Backlog, device: jax.Device, recorder: Recorder) -> None:
        self._crew, self._backlog, self._device, self._recorder = crew, backlog, device, recorder
        self._family: Family = backlog.family
        self._held: Runs | None = None  # the first `batch` are under way, and the rest wait
        self._compiled_batch = 0
        self._chunk = 1

    def work(self) -> None:
        while not self._crew.stopping.is_set():
            batch = self._backlog.batch
            try:
                if batch != self._compiled_batch:
                    self._compile(batch)
                if not self._fill(batch):
                    break
                self._advance(batch)
            except (jax.errors.JaxRuntimeError, MemoryError) as error:
                if batch == 1 or not (isinstance(error, MemoryError) or "RESOURCE_EXHAUSTED" in str(error)):
                    raise
                self._backlog.batch = min(self._backlog.batch, batch // 2)
                # The held runs go on from before the failed batch, and a part must not hold a generation twice.
                self._recorder.save(self._held, batch)
            if self._recorder.due:
                self._recorder.save(self._held, batch)
        self._recorder.save(self._held, self._backlog.batch)

    def _fill(self, batch: int) -> bool:
        """Hold a batch of runs if there are that many. Returns whether there is any."""
        while (self._held is None or self._held.size < batch) and (more := self._backlog.take(self._device)):
            self._held = more if self._held is None else joined([self._held, more])
        return self._held is not None

    def _compile(self, batch: int) -> None:
        # Under a lock, so that of many threads on one device only one compiles.
        with self._crew.compiling[self._family.name, self._device]:
            started = time.perf_counter()
            if self._fill(batch) and self._held:
                self._family.advance(*self._on_device(self._held.take(slice(batch)), batch), 0, self._crew.plan.until)
            self._recorder.seconds["compile_seconds"] += time.perf_counter() - started
        self._compiled_batch = batch

    def _on_device(self, runs: Runs, batch: int) -> tuple[Any, Any]:
        padded = runs.padded(batch)
        return self._family.settings(padded.cell, self._device), jax.device_put(padded.state, self._device)

    def _advance(self, batch: int) -> None:
        """Advance the batch until a run ends, or it is time to save or to stop."""
        assert self._held
        plan, recorder, started = self._crew.plan, self._recorder, time.perf_counter()
        runs, waiting = self._held.take(slice(batch)), self._held.take(slice(batch, None))
        settings, state = self._on_device(runs, batch)
        reached = np.asarray(runs.state.generation, np.int64)
        while True:
            state, reports, solved = self._one_chunk(settings, state, plan.generations - int(reached.max()))
            reports, solved = ({name: values[:, : runs.size] for name, values in reports.items()}, solved[: runs.size])
            recorder.add_history(runs, reached, reports)
            done = len(reports["failed_evaluations"])
            reached = reached + done
            self._crew.progress.computed(done * runs.size)
            ended = solved | (reached == plan.generations)
            if ended.any() or recorder.due or self._crew.stopping.is_set():
                break

        runs = runs._replace(state=jax.device_get(state)).take(slice(runs.size))
        if ended.any():
            last = {name: values[-1, ended] for name, values in reports.items()}
            recorder.add_results(runs.take(ended), last, solved[ended])
            self._crew.progress.ended(int(ended.sum()), spared=int((plan.generations - reached[ended]).sum()))
        held = joined([runs.take(~ended), waiting])
        self._held = held if held.size else None
        recorder.seconds["run_seconds"] += time.perf_counter() - started

    def _one_chunk(self, settings: Any, state: Any, most: int) -> tuple[Any, dict[str, np.ndarray], np.ndarray]:
        """`Family.advance`, for as many generations as the last chunk suggests."""
        started, generations = time.perf_counter(), min(self._chunk, most)
        state, reports, solved = self._family.advance(settings, state, generations, self._crew.plan.until)
        rate = len(reports["failed_evaluations"]) / (time.perf_counter() - started)
        self._chunk = max(1, int(rate * _CHUNK_SECONDS))
        return state, reports, solved
