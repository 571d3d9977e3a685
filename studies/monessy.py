"""How Monessy depends on its settings, and where it spends its trials."""

import jax
import numpy as np

import jaxevo as je
from jaxevo.analysis.statistics import bootstrap, over_fronts
from jaxevo.analysis.tables import Table
from jaxevo.papers.monessy import case_study
from studies.intervals import said, save_intervals

SEEDS, QUIET_CYCLES, NEAR_AN_OPTIMUM = 200, 20, 0.01


def study(file):
    results, rows, drawn = je.load("runs/studies/monessy").sel(variant="monessy"), [], {}
    for mutation in results["algorithm.mutation_rate"].to_numpy():
        for learning in results["algorithm.learning_rate"].to_numpy():
            runs = results.sel({"algorithm.mutation_rate": mutation, "algorithm.learning_rate": learning})
            hits = bootstrap(np.mean, runs["final_hits"].to_numpy())
            volume = bootstrap(np.mean, over_fronts(je.hypervolume, runs["front_value"], case_study.PROBLEM.reference))
            drawn.setdefault(f"mutation rate {mutation:g}", {})[f"learning rate {learning:g}"] = hits
            rows.append([f"{mutation:g}", f"{learning:g}", said(hits, ".0f"), said(volume, ".3f")])
    save_intervals(file, drawn, "mean hits", "linear")
    yield Table("Settings", ["mutation rate", "learning rate", "hits", "hypervolume of 100 points"], rows)
    yield Table("Trials", ["algorithm", "hits", "bursts", "near one optimum"], list(map(trials, ("monessy", "random"))))


def trials(algorithm):
    """A burst is ten or more hits, with fewer than `QUIET_CYCLES` between any two."""

    def values(key):
        return je.run(case_study.experiment(algorithm), key, case_study.CYCLES, record="value").history["value"]

    seen = np.asarray(jax.jit(jax.vmap(values))(jax.random.split(jax.random.key(0), SEEDS)))
    hits, bursts = (seen < case_study.HIT).all(axis=-1), []
    for cycles in (np.nonzero(run)[0] for run in hits):
        spells = np.split(cycles, np.flatnonzero(np.diff(cycles) >= QUIET_CYCLES) + 1)
        bursts.append(sum(len(spell) >= 10 for spell in spells))
    at_an_end = (seen < NEAR_AN_OPTIMUM).any(axis=-1).mean(axis=(1, 2))
    measures = (hits.sum(axis=(1, 2)), ".0f"), (np.array(bursts), ".1f"), (at_an_end, ".0%")
    return [algorithm, *(said(bootstrap(np.mean, sample), form) for sample, form in measures)]
