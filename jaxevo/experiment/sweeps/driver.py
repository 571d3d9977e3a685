"""`sweep` and `dry_run`."""

import time
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
import xarray as xr

from jaxevo import hardware
from jaxevo.errors import InputError
from jaxevo.experiment.storage import manifest as manifests
from jaxevo.experiment.storage.dataset import load
from jaxevo.experiment.storage.ledger import CHECKPOINTS, Ledger
from jaxevo.experiment.sweeps import locks, sizing
from jaxevo.experiment.sweeps.backlog import Backlog
from jaxevo.experiment.sweeps.family import Family
from jaxevo.experiment.sweeps.plan import Experiments, Plan
from jaxevo.experiment.sweeps.progress import Progress
from jaxevo.experiment.sweeps.worker import Crew
from jaxevo.progress import display

_TRIAL_SECONDS = 1.0


def sweep(
    experiment: Experiments, seeds: int, generations: int, out: str | Path, *, progress: bool = True, **options: Any
) -> xr.Dataset:
    """Run seeds 0 … `seeds` − 1 on every core or device, save them in the folder `out`, and `load` it.

    Seed s gives what `run` gives for `jax.random.key(s)`. Calling it again goes on from where it stopped,
    also with more seeds, generations or variants. Anything else in `out` is refused.

    `experiment` is one Experiment, or a dict of them by name. The options are:

    - `grid`: settings to vary, by path: `{"genome.nudge": [0.05, 0.1], "objectives.novelty.k": [5, 15]}`.
    - `until`: end each run once its best is better than this, and give its place to another.
    - `history`: which reports to keep over time; all by default.
    - `record`, `record_seeds`: arrays to keep over time, as for `run`, and for how many of the first seeds.
    - `every`: keep the history of every so many generations.
    - `extendable`: keep each run's last state (the default), so that more generations need not start over.
    - `batch`: how many runs a worker advances together; chosen for the device by default.
    """
    folder, plan = Path(out), Plan(experiment, seeds, generations, **options)
    workers = hardware.workers()
    with ExitStack() as held:
        with locks.all_or_none():
            # Once without the lock, so that a refusal leaves no trace in the folder.
            _prepare(plan, folder, workers, Ledger(folder))
            held.callback(locks.own_lock(folder).release)
            ledger = Ledger(folder, for_resuming=True)
            plan, manifest = _prepare(plan, folder, workers, ledger)
        if jax.process_index() == 0:
            manifests.write_manifest(folder, manifest)
        _work(plan, folder, _backlogs(plan, manifest, ledger), workers, progress)
    locks.wait_for_others(folder)
    results = load(folder)
    if not results["finished"].all():
        raise InputError(f"another process stopped early; run the sweep in {folder} again to finish it")
    for path in [*(folder / CHECKPOINTS).glob("*.npz"), *folder.glob("*/.*.partial")]:
        path.unlink(missing_ok=True)
    return results


class Estimate(NamedTuple):
    """What a sweep would take on this machine, from a short trial. With `until` it can take much less."""

    runs: int
    memory_bytes: int
    disk_bytes: int
    compile_seconds: float
    run_seconds: float


def dry_run(experiment: Experiments, seeds: int, generations: int, **options: Any) -> Estimate:
    """Estimate a `sweep` with the same arguments, by timing its first generations. It writes nothing."""
    plan, workers = Plan(experiment, seeds, generations, **options), hardware.workers()
    batches = _batches(plan, workers, {})
    memory = max(sizing.memory_needed(family, batches[family.name]) for family in plan.families) * len(workers)
    trials: dict[Any, tuple[float, float]] = {}
    run_seconds = 0.0
    for family in plan.families:
        if (kind := jax.tree.structure(family.example)) not in trials:
            trials[kind] = _trial(family, batches[family.name], workers[0], plan)
        run_seconds += trials[kind][1] * len(family.cells) * plan.seeds
    compile_seconds = sum(seconds for seconds, _ in trials.values())
    at_once = min(plan.runs, len(workers) * jax.process_count())
    return Estimate(plan.runs, memory, sizing.disk_needed(plan), compile_seconds, run_seconds / at_once)


def _trial(family: Family, batch: int, device: jax.Device, plan: Plan) -> tuple[float, float]:
    """The seconds to compile, and the seconds for one whole run."""
    cells, seeds = np.resize(family.cells, batch), np.arange(batch)
    settings, began = family.settings(cells, device), time.perf_counter()
    family.advance(settings, jax.device_put(family.start(cells, seeds, batch, device).state, device), 0, None)
    compiled = time.perf_counter()
    state, done = jax.device_put(family.start(cells, seeds, batch, device).state, device), 0
    started = time.perf_counter()
    while done < plan.generations and time.perf_counter() - started < _TRIAL_SECONDS:
        state = family.advance(settings, state, min(done + 1, plan.generations - done), None)[0]
        done = int(state.generation[0])
    run_seconds = (started - compiled) + (time.perf_counter() - started) * plan.generations / done
    return compiled - began, run_seconds / batch


def _prepare(plan: Plan, folder: Path, workers: list[jax.Device], ledger: Ledger) -> tuple[Plan, manifests.Manifest]:
    """Check that the sweep belongs in the folder and fits the machine. Changes nothing."""
    recorded_batches: dict[str, int] = {}
    if stored := manifests.stored_manifest(folder):
        manifests.check_same_experiment(folder, stored, plan.request)
        for name, held in (("seeds", ledger.pieces.seed + 1), ("generations", ledger.pieces.stop)):
            if held.max(initial=0) > getattr(plan, name):
                raise manifests.conflict(folder, f"it has {stored[name]:,} {name}, and a sweep can only grow")
        # The files number the variants in the stored order.
        plan = plan.with_variants_first(list(stored["variants"]))
        # A user's function may round differently in another batch size.
        recorded_batches = stored["batches"] if stored["seeds"] == plan.seeds and not plan.batch else {}
    manifest = plan.request | plan.contents() | {"batches": _batches(plan, workers, recorded_batches)}
    sizing.check_disk(folder, sizing.disk_needed(plan) * (1 - len(ledger.finished(plan.generations).seed) / plan.runs))
    return plan, manifest


def _batches(plan: Plan, workers: list[jax.Device], recorded: dict[str, int]) -> dict[str, int]:
    batches = {}
    for family in plan.families:
        batch = recorded.get(family.name, 0)
        if not batch or not sizing.fits_memory(family, batch, workers):
            batch = sizing.batch_size(plan, family, workers)
        sizing.check_memory(family, batch, workers)
        batches[family.name] = batch
    return batches


def _backlogs(plan: Plan, manifest: manifests.Manifest, ledger: Ledger) -> list[Backlog]:
    """This process's share of the runs that are not finished."""
    to_do = np.zeros((plan.cells, plan.seeds), bool)
    to_do.reshape(-1)[jax.process_index() :: jax.process_count()] = True
    done = ledger.finished(plan.generations)
    to_do[done.cell, done.seed] = False
    states = ledger.states.take(ledger.states.stop < plan.generations)
    backlogs = [Backlog(family, manifest["batches"][family.name], to_do, ledger, states) for family in plan.families]
    return [backlog for backlog in backlogs if backlog.runs]


def _work(plan: Plan, folder: Path, backlogs: list[Backlog], workers: list[jax.Device], shown: bool) -> None:
    runs = sum(backlog.runs for backlog in backlogs)
    progress = Progress(runs, runs * plan.generations - sum(backlog.generations_done for backlog in backlogs))
    crew = Crew(plan, folder, progress)
    with display(shown) as show, ThreadPoolExecutor(len(workers)) as pool:
        try:
            # Workers start at different families, so that they compile different programs at once.
            firsts = [number * len(backlogs) // len(workers) for number in range(len(workers))]
            busy = {
                pool.submit(crew.work, backlogs[first:] + backlogs[:first], device)
                for first, device in zip(firsts, workers, strict=True)
            }
            while busy:
                ended, busy = wait(busy, timeout=0.2, return_when=FIRST_EXCEPTION)
                for worker in ended:
                    worker.result()
                show(progress.share, str(progress))
        finally:
            crew.stopping.set()  # after Ctrl-C or an error, the others save what they have
