"""How every benchmark takes its times."""

import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor

import jaxevo as je
from jaxevo.experiment.timing import time_calls

CORES = len(os.sched_getaffinity(0))


def once(function, *arguments):
    """The seconds that one call takes until its result is there."""
    return time_calls(lambda: function(*arguments), 1)[0].seconds


def seconds(function, *arguments, repeats=5):
    """The median seconds of a call, after a first one that compiles."""
    once(function, *arguments)
    return time_calls(lambda: function(*arguments), repeats)[0].seconds


def on_cores(count, function, *arguments):
    """`function(*arguments)` in a new process that has only `count` cores."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(function, *arguments).result()
    finally:
        os.sched_setaffinity(0, allowed)


def sweep_seconds(experiment, seeds, generations, **options):
    """The seconds of a whole `sweep`, with its writing and loading, after a first one that compiles."""

    def sweep(generations):
        with tempfile.TemporaryDirectory() as folder:
            je.sweep(experiment, seeds, generations, folder, progress=False, **options)

    sweep(1)
    return once(sweep, generations)
