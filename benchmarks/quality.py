"""The hypervolume that NSGA-II reaches, beside pymoo's, on seeds that nothing was tuned on."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import moocore
import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.optimize import minimize
from pymoo.problems import get_problem

import jaxevo as je
from benchmarks.measuring import CORES
from jaxevo.analysis.statistics import mann_whitney
from jaxevo.analysis.tables import Table, p_value
from jaxevo.experiment.timing import time_runs
from jaxevo.papers.standard.settings import GENERATIONS, POPULATION, experiment

PROBLEMS = ["zdt1", "zdt2", "zdt3", "zdt4", "zdt6", "dtlz1", "dtlz2", "tnk"]
SEEDS = 30


def pymoo_population(name, seed):
    """The objectives of the feasible in pymoo's last population."""
    size = {"n_var": je.problem(name).genome.size} if name.startswith("dtlz") else {}
    last = minimize(get_problem(name, **size), NSGA2(POPULATION), ("n_gen", GENERATIONS), seed=seed).pop
    return last.get("F")[last.get("feas").ravel()]


def tables():
    rows = []
    with ProcessPoolExecutor(CORES, get_context("spawn")) as pool:
        for name in PROBLEMS:
            populations = pool.map(partial(pymoo_population, name), range(SEEDS))
            peer = [moocore.hypervolume(values, ref=je.problem(name).reference) for values in populations]
            ours = np.asarray(
                time_runs(experiment(name), SEEDS, GENERATIONS, repeats=1)[1].history["hypervolume"][:, -1]
            )
            rows.append(
                [name, f"{np.median(ours):.4f}", f"{np.median(peer):.4f}", p_value(mann_whitney(ours, peer)[0])]
            )
    note = f"Median hypervolume of the last population of {POPULATION} after {GENERATIONS} generations, {SEEDS} seeds."
    yield Table("Quality of NSGA-II", ["problem", "ours", "pymoo", "Mann-Whitney p"], rows, note)
