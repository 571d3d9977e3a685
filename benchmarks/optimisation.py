"""NSGA-II on ZDT1, beside pygmo, pymoo, QDax and EvoX."""

from functools import partial

import moocore
import numpy as np

import jaxevo as je
from benchmarks.measuring import on_cores, sweep_seconds
from benchmarks.peers import run_peer
from benchmarks.quality import pymoo_population
from jaxevo.analysis.tables import Table
from jaxevo.experiment.timing import time_calls, time_runs

POPULATION, GENERATIONS, SEEDS = 100, 250, 32


def summary(seconds_a_run, populations):
    return seconds_a_run, np.median([moocore.hypervolume(np.asarray(values), ref=(1.1, 1.1)) for values in populations])


def in_a_loop(last_population, seeds):
    timing, populations = time_calls(lambda: list(map(last_population, range(seeds))), 1)
    return summary(timing.seconds / seeds, populations)


def ours(experiment):
    timing, runs = time_runs(experiment, SEEDS, GENERATIONS, repeats=3)
    return summary(timing.seconds / SEEDS, runs.population.outcomes["value"])


def all_results():
    zdt1 = je.problem("zdt1")
    plain = je.Experiment(zdt1.task, zdt1.genome, [je.Minimize()], je.NSGA2(POPULATION))
    return {
        "pygmo": summary(*run_peer("pygmo_zdt1", POPULATION, GENERATIONS, SEEDS)),
        "jit and vmap, keeping no front (as the peers)": ours(plain.replace(front_capacity=0)),
        "jit and vmap": ours(plain),
        "sweep": (sweep_seconds(plain, 4 * SEEDS, GENERATIONS) / (4 * SEEDS), None),
        "pymoo": in_a_loop(partial(pymoo_population, "zdt1"), 3),
        "QDax": summary(*run_peer("qdax_zdt1", POPULATION, GENERATIONS, 8)),
        "EvoX": summary(*run_peer("evox_zdt1", POPULATION, GENERATIONS, 3)),
    }


def tables():
    results = on_cores(1, all_results)
    rows = [
        [name, f"{time * 1e3:.0f}", f"{results['pygmo'][0] / time:.2f}", f"{volume:.4f}" if volume else ""]
        for name, (time, volume) in results.items()
    ]
    note = f"One core, {POPULATION} individuals, {GENERATIONS} generations."
    yield Table("NSGA-II on ZDT1", ["through", "ms a run", "times pygmo", "median hypervolume"], rows, note)
