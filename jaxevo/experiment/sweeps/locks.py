"""One sweep at a time in a folder, whether it has one process or many."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import jax
import numpy as np
from filelock import FileLock, Timeout
from jax.experimental import multihost_utils

from jaxevo.errors import InputError


def own_lock(folder: Path) -> FileLock:
    """This process's lock, held. The system frees it if the process dies."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = _lock(folder, jax.process_index())
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"another process is running a sweep in {folder}; wait for it or stop it") from None
    return lock


@contextmanager
def all_or_none() -> Iterator[None]:
    """A block that every process leaves together, and with an error if any of them had one."""
    succeeded = False
    try:
        yield
        succeeded = True
    finally:
        everywhere = jax.process_count() == 1 or multihost_utils.process_allgather(np.array(succeeded)).all()
    if not everywhere:
        raise InputError("another process of this sweep could not start; see its message")


def wait_for_others(folder: Path) -> None:
    """Return once no process works in `folder`. Unlike a collective, a lock can wait for days."""
    for process in range(jax.process_count()):
        if process != jax.process_index():
            with _lock(folder, process):
                pass


def _lock(folder: Path, process: int) -> FileLock:
    return FileLock(folder / f".lock-{process}")
