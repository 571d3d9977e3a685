"""How large a batch should be, and whether a sweep fits the machine."""

import math
import shutil
from pathlib import Path

import jax
import psutil

from jaxevo import hardware
from jaxevo.errors import InputError
from jaxevo.experiment.sweeps.family import Family, size_in_bytes
from jaxevo.experiment.sweeps.plan import Plan
from jaxevo.experiment.sweeps.variables import history_of, results_of

_CPU_BATCH_BYTES = 2**20  # a batch's state stays in a core's cache
_LARGEST_CPU_BATCH = 64
_ACCELERATOR_INDIVIDUALS = 2**18  # about one for each thread of a large GPU
_COPIES_OF_STATE = 8  # parents, children, candidates, survivors, and the copies that the host stores


def batch_size(plan: Plan, family: Family, workers: list[jax.Device]) -> int:
    """The smallest batch that keeps a worker busy, within its memory, and that leaves no worker idle."""
    runs = len(family.cells) * plan.seeds
    if plan.batch:
        return min(plan.batch, runs)
    if hardware.on_cpu():
        ideal = min(_CPU_BATCH_BYTES / size_in_bytes(family.forms[0]), _LARGEST_CPU_BATCH)
    else:
        ideal = _ACCELERATOR_INDIVIDUALS / family.example.algorithm.population
    largest = max(1, min(math.ceil(ideal), _memory_of_one(workers) // (2 * memory_needed(family, 1))))
    share = math.ceil(runs / (len(workers) * jax.process_count()))
    return math.ceil(share / math.ceil(share / largest))


def memory_needed(family: Family, batch: int) -> int:
    """About how many bytes a worker needs for a batch."""
    return batch * _COPIES_OF_STATE * size_in_bytes(family.forms)


def fits_memory(family: Family, batch: int, workers: list[jax.Device]) -> bool:
    return memory_needed(family, batch) <= _memory_of_one(workers)


def check_memory(family: Family, batch: int, workers: list[jax.Device]) -> None:
    if not fits_memory(family, batch, workers):
        needed, there = memory_needed(family, batch), _memory_of_one(workers)
        raise InputError(
            f"a batch of {batch:,} needs about {in_units(needed)} of memory, but each worker has {in_units(there)};"
            " use a smaller population, capacity or batch"
        )


def disk_needed(plan: Plan) -> int:
    """At most how many bytes the finished sweep takes."""
    total = 0
    for family in plan.families:
        state, report = family.forms
        end = size_in_bytes((results_of(state, report, plan.recording), state.best, state if plan.extendable else None))
        total += len(family.cells) * plan.seeds * end
        for name, form in history_of(report, plan.recording).items():
            limit = plan.record_seeds if name in plan.recording.record else None
            rows = min(plan.seeds, limit or plan.seeds) * math.ceil(plan.generations / plan.every)
            total += len(family.cells) * rows * size_in_bytes(form)
    return total


def check_disk(folder: Path, needed: float) -> None:
    free = shutil.disk_usage(next(path for path in (folder, *folder.resolve().parents) if path.exists())).free
    if needed > free:
        raise InputError(
            f"the sweep needs up to {in_units(needed)} of disk, but {folder} has {in_units(free)} free;"
            " record less or less often, or turn off extendable"
        )


def in_units(size: float) -> str:
    """A number of bytes for people."""
    power = min(int(math.log(max(size, 1), 1024)), 5)
    return f"{size / 1024**power:,.1f} {('bytes', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB')[power]}"


def _memory_of_one(workers: list[jax.Device]) -> int:
    if workers[0].platform == "cpu":
        return psutil.virtual_memory().total // len(workers)
    return workers[0].memory_stats()["bytes_limit"]
