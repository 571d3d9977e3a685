"""Rollouts and whole maze runs, beside the same experiment in scalar C++."""

import json
import subprocess
import tempfile
from pathlib import Path

import jax
import numpy as np

import jaxevo as je
from benchmarks.measuring import CORES, many_runs, on_cores, once, seconds, sweep_seconds
from jaxevo.analysis.tables import Table
from jaxevo.papers.mouret import variants
from tests.helpers import REFERENCE, networks_of

VARIANT, GENERATIONS = "fitness+novelty", 300
STEPS_OF_A_RUN = GENERATIONS * variants.POPULATION * je.Maze.hard().steps


def evolved_robots(count):
    """Networks drawn from the 60 evolved reference controllers."""
    controllers = networks_of([case["controller"] for case in REFERENCE["cases"]])
    return jax.device_put(controllers[np.random.default_rng(0).integers(60, size=count)])


def rollout_rate():
    return 6000 * je.Maze.hard().steps / seconds(je.Maze.hard().evaluate, evolved_robots(6000))


def scalar_rate():
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(__file__).with_name("maze_scalar.cpp"), f"{folder}/maze"
        subprocess.run(["g++", "-O3", "-march=native", "-ffast-math", source, "-o", program], check=True)
        printed = subprocess.check_output([program, VARIANT, "2", str(GENERATIONS)])
    return json.loads(printed)["robot_steps_per_second"]


def run_rate():
    compiling, runs = many_runs(variants.experiment(VARIANT), 6, GENERATIONS)
    return 6 * STEPS_OF_A_RUN / once(runs), compiling


def sweep_rate(seeds):
    return seeds * STEPS_OF_A_RUN / sweep_seconds(variants.experiment(VARIANT), seeds, GENERATIONS)


def tables():
    scalar, (bare, compiling) = on_cores(1, scalar_rate), on_cores(1, run_rate)
    rates = {
        "whole runs in scalar C++, 1 core": scalar,
        "rollouts alone, 1 core": on_cores(1, rollout_rate),
        "whole runs under jit and vmap, 1 core": bare,
        "whole runs in a sweep, 1 core": on_cores(1, sweep_rate, 6),
        f"whole runs in a sweep, {CORES} cores": on_cores(CORES, sweep_rate, 6 * CORES),
    }
    rows = [[name, f"{rate / 1e6:.1f}", f"{rate / scalar:.1f}"] for name, rate in rates.items()]
    note = f"`{VARIANT}`, {GENERATIONS} generations. Compiling it took {compiling:.1f} s on one core."
    yield Table("The maze", ["work", "M robot-steps/s", "times C++"], rows, note)
