"""How every benchmark takes its times."""

import multiprocessing
import os
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor

import jax

import jaxevo as je

CORES = len(os.sched_getaffinity(0))


def once(function, *arguments):
    """The seconds that one call takes until its result is there."""
    started = time.perf_counter()
    jax.block_until_ready(function(*arguments))
    return time.perf_counter() - started


def seconds(function, *arguments, repeats=5):
    """The median seconds of a call, after a first one that compiles."""
    once(function, *arguments)
    return statistics.median(once(function, *arguments) for _ in range(repeats))


def on_cores(count, function, *arguments):
    """`function(*arguments)` in a new process that has only `count` cores."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(function, *arguments).result()
    finally:
        os.sched_setaffinity(0, allowed)


def many_runs(experiment, seeds, generations):
    """The bare computation, as users write it: the seconds to compile it, and a function that runs it."""
    keys, started = jax.vmap(jax.random.key)(jax.numpy.arange(seeds)), time.perf_counter()
    runs = jax.jit(jax.vmap(lambda key: je.run(experiment, key, generations)), compiler_options=je.compiler_options())
    compiled = runs.lower(keys).compile()
    return time.perf_counter() - started, lambda: compiled(keys)


def sweep_seconds(experiment, seeds, generations, **options):
    """The seconds of a whole `sweep`, with its writing and loading, after a first one that compiles."""

    def sweep():
        with tempfile.TemporaryDirectory() as folder:
            je.sweep(experiment, seeds, generations, folder, progress=False, **options)

    return seconds(sweep, repeats=1)
