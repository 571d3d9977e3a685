"""Each public function at a small, a usual and ten times the usual size, through each way of calling it."""

import os
import subprocess
import sys
import tempfile

import jax
import numpy as np

import jaxevo as je
from benchmarks.measuring import on_cores, once, seconds, sweep_seconds
from jaxevo.analysis.tables import Table
from jaxevo.experiment.timing import time_program, time_runs
from jaxevo.papers import catalogue

BATCH = 8
FUNCTIONS = {
    "pareto_rank": lambda points, _: je.pareto_rank(points),
    "crowding_distance": lambda points, _: je.crowding_distance(points, np.zeros(len(points), int)),
    "novelty, among five times as many": je.novelty,
    "hypervolume": lambda points, _: je.hypervolume(points, (1, 1)),
    "igd_plus": je.igd_plus,
}
# The usual population, and generations enough to hide what a call costs.
EXPERIMENTS = {"fitness+novelty": (200, 20), "zdt1": (100, 250), "monessy": (30, 1000)}


def function_rows():
    for name, function in FUNCTIONS.items():
        for size in (40, 400, 4000):
            batch = [np.random.default_rng(n).random((BATCH, n * size, 2), np.float32) for n in (1, 5)]
            one = [array[0] for array in batch]
            times = (
                seconds(function, *one),
                time_program(function, *one, repeats=5)[0].seconds,
                time_program(jax.vmap(function), *batch, repeats=5)[0].seconds / BATCH,
            )
            yield [name, f"{size:,}", *(f"{1e3 * time:.3g}" for time in times)]


def experiment_rows():
    for name, (usual, usual_generations) in EXPERIMENTS.items():
        for size in (usual // 10 * 2, usual, 10 * usual):
            experiment, generations = catalogue.experiment(name), usual_generations * usual // max(size, usual)
            experiment = experiment.replace(algorithm=experiment.algorithm.replace(population=size))
            times = (
                seconds(je.run, experiment, jax.random.key(0), generations, repeats=1),
                time_runs(experiment, BATCH, generations, repeats=1)[0].seconds / BATCH,
                sweep_seconds(experiment, BATCH, generations) / BATCH,
            )
            yield [name, f"{size:,}", *(f"{1e6 * time / generations / size:.3g}" for time in times)]


def listed(rows):
    return list(rows())


def command_rows():
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"XDG_CACHE_HOME": folder}

        def run(line):
            words = [sys.executable, "-m", "jaxevo", *line.split(), "--out", tempfile.mkdtemp(dir=folder)]
            subprocess.run(words, env=environment, check=True, capture_output=True)

        for line in ("maze", "maze --variant recommended", "optimize zdt1", "monessy", "lucifer demo"):
            yield [line, f"{once(run, line):.0f}", f"{once(run, line):.0f}"]


def tables():
    header = ["function", "points × 2", "eagerly, from NumPy", "under jit", "under vmap"]
    yield Table("Functions by size", header, on_cores(1, listed, function_rows), "Milliseconds a population, one core.")
    header = ["experiment", "population", "run", "run under vmap", "sweep"]
    note = f"Microseconds an evaluation, one core, {BATCH} seeds in a batch."
    yield Table("Runs by size", header, on_cores(1, listed, experiment_rows), note)
    note = "Seconds on all cores, with start-up and figures. The second run finds its programs in the cache."
    yield Table("Commands", ["jaxevo …", "first", "second"], list(command_rows()), note)
