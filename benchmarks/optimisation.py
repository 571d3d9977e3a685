"""NSGA-II on ZDT1, beside pygmo and pymoo."""

import moocore
import numpy as np
import pygmo

import jaxevo as je
from benchmarks.measuring import many_runs, on_cores, seconds, sweep_seconds
from benchmarks.quality import pymoo_population
from jaxevo.analysis.tables import Table

POPULATION, GENERATIONS, SEEDS = 100, 250, 32


def pygmo_population(seed):
    # The fastest settings that reach the same hypervolume; its default mutation rate is lower than 1/30.
    search = pygmo.algorithm(pygmo.nsga2(GENERATIONS - 1, cr=0.9, eta_c=15, m=1 / 30, eta_m=20, seed=seed))
    return search.evolve(pygmo.population(pygmo.zdt(1, 30), POPULATION, seed=seed)).get_f()


def measured(populations):
    """The seconds for each run, and the median hypervolume, of a function that gives the last populations."""
    volumes = [moocore.hypervolume(values, ref=(1.1, 1.1)) for values in np.asarray(populations())]
    return seconds(populations, repeats=1) / len(volumes), np.median(volumes)


def all_results():
    zdt1 = je.problem("zdt1")
    plain = je.Experiment(zdt1.task, zdt1.genome, [je.Minimize()], je.NSGA2(POPULATION))

    def ours(experiment):
        runs = many_runs(experiment, SEEDS, GENERATIONS)[1]
        return measured(lambda: runs().population.outcomes["value"])

    results = {
        "pygmo": measured(lambda: [pygmo_population(seed) for seed in range(SEEDS)]),
        "pymoo": measured(lambda: [pymoo_population("zdt1", seed) for seed in range(3)]),
        "jit and vmap": ours(plain),
        "jit and vmap, keeping no front (as the peers)": ours(plain.replace(front_capacity=0)),
    }
    return results | {"sweep": (sweep_seconds(plain, 4 * SEEDS, GENERATIONS) / (4 * SEEDS), None)}


def tables():
    results = on_cores(1, all_results)
    rows = [
        [name, f"{time * 1e3:.0f}", f"{results['pygmo'][0] / time:.2f}", f"{volume:.4f}" if volume else ""]
        for name, (time, volume) in results.items()
    ]
    note = f"One core, {POPULATION} individuals, {GENERATIONS} generations."
    yield Table("NSGA-II on ZDT1", ["through", "ms a run", "times pygmo", "median hypervolume"], rows, note)
