"""Rollouts beside Kheperax's, and whole maze runs beside the same experiment in scalar C++."""

import json
import subprocess
import tempfile
from pathlib import Path

import jax
import numpy as np

import jaxevo as je
from benchmarks.measuring import CORES, on_cores, sweep_seconds
from benchmarks.peers import run_peer
from jaxevo.analysis.tables import Table
from jaxevo.bench.suite import maze_runs, rollouts
from jaxevo.papers.mouret import variants
from tests.helpers import REFERENCE, networks_of

VARIANT, GENERATIONS = "fitness+novelty", 300
STEPS_OF_A_RUN = GENERATIONS * variants.POPULATION * je.Maze.hard().steps


def evolved_robots(count):
    """Networks drawn from the 60 evolved reference controllers."""
    controllers = networks_of([case["controller"] for case in REFERENCE["cases"]])
    return jax.device_put(controllers[np.random.default_rng(0).integers(60, size=count)])


def rollout_rate(cores):
    return rollouts(evolved_robots(6000), 6000, repeats=5, workers=cores).rate


def scalar_rate():
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(__file__).with_name("maze_scalar.cpp"), f"{folder}/maze"
        subprocess.run(["g++", "-O3", "-march=native", "-ffast-math", source, "-o", program], check=True)
        printed = subprocess.check_output([program, VARIANT, "2", str(GENERATIONS)])
    return json.loads(printed)["robot_steps_per_second"]


def bare_runs():
    return maze_runs(6, GENERATIONS, repeats=1)[0]


def sweep_rate(seeds):
    return seeds * STEPS_OF_A_RUN / sweep_seconds(variants.experiment(VARIANT), seeds, GENERATIONS)


def rollout_table():
    rates = {
        "Kheperax, 1 core": on_cores(1, run_peer, "kheperax_rollouts", 1),
        f"Kheperax as it comes, {CORES} cores": run_peer("kheperax_rollouts", 1),
        f"Kheperax under pmap, {CORES} cores": run_peer("kheperax_rollouts", CORES),
    }
    ours = [on_cores(cores, rollout_rate, cores) for cores in (1, CORES, CORES)]
    rows = [
        [name, f"{rate / 1e6:.2f}", f"{own / 1e6:.1f}", f"{own / rate:.0f}"]
        for (name, rate), own in zip(rates.items(), ours, strict=True)
    ]
    note = "M robot-steps/s. Each runs its own maze and networks; ours are 60 evolved controllers."
    return Table("Rollouts", ["peer", "its rate", "ours", "times the peer"], rows, note)


def tables():
    yield rollout_table()
    scalar, bare = on_cores(1, scalar_rate), on_cores(1, bare_runs)
    rates = {
        "scalar C++, 1 core": scalar,
        "jit and vmap, 1 core": bare.rate,
        "sweep, 1 core": on_cores(1, sweep_rate, 6),
        f"sweep, {CORES} cores": on_cores(CORES, sweep_rate, 6 * CORES),
    }
    rows = [[name, f"{rate / 1e6:.1f}", f"{rate / scalar:.1f}"] for name, rate in rates.items()]
    note = f"`{VARIANT}`, {GENERATIONS} generations. Compiling it took {bare.timing.compile_seconds:.1f} s on one core."
    yield Table("Whole maze runs", ["through", "M robot-steps/s", "times C++"], rows, note)
