"""The whole case study: run it, then write the summary and the figures."""

from pathlib import Path

import jax
import numpy as np

from jaxevo import files
from jaxevo.analysis.statistics import over_fronts
from jaxevo.analysis.tables import Table
from jaxevo.experiment import run, sweep
from jaxevo.ops import hypervolume
from jaxevo.papers.monessy import figures
from jaxevo.papers.monessy.case_study import CYCLES, PROBLEM, PUBLISHED_HITS, experiment
from jaxevo.protocols import VALUE

_COMPARED_FRONT = 300


def study(seeds: int, folder: Path, compare: bool = False) -> tuple[list[Table], list[Path]]:
    """Run Monessy and random search into `folder`. `compare` adds NSGA-II, and everyone's hypervolume."""
    names = ["monessy", "random", *["nsga2"] * compare]
    experiments = {name: experiment(name, _COMPARED_FRONT * compare) for name in names}
    results = sweep(experiments, seeds, CYCLES, folder, history="hits", every=10)
    hits = {name: results["final_hits"].sel(variant=name).to_numpy().astype(int) for name in names}

    summary: dict[str, dict[str, list]] = {name: {"hits": hits[name].tolist()} for name in names}
    rows = [
        [name, f"{hits[name].mean():.0f} ({hits[name].std():.0f})", str(PUBLISHED_HITS.get(name, ""))] for name in names
    ]
    for name, row in zip(names, rows, strict=True) if compare else ():
        volumes = over_fronts(hypervolume, results["front_value"].sel(variant=name), PROBLEM.reference)
        summary[name]["hypervolume"] = volumes.astype(float).round(5).tolist()
        row.append(f"{volumes.mean():.4f}")
    header = ["algorithm", "mean hits (sd)", "the paper", *["mean hypervolume"] * compare]

    _save_figures(hits, folder / "figures")
    written = files.write_json(folder / "summary.json", {"version": 1, "algorithms": summary})
    return [Table(f"Hits in {CYCLES:,} cycles, over {seeds:,} seeds", header, rows)], [written, folder / "figures"]


def _save_figures(hits: dict[str, np.ndarray], folder: Path) -> None:
    figures.save_trade_off_sets(folder / "2-trade-off-sets.png")
    figures.save_spread_of_hits(folder / "hits-over-seeds.png", hits)
    history, title = _typical_run("random", hits, VALUE)
    figures.save_visited_points(folder / "4-random-points.png", history[VALUE], title)
    history, title = _typical_run("monessy", hits, VALUE, "weights")
    figures.save_visited_points(folder / "3-monessy-points.png", history[VALUE], title)
    figures.save_hits_by_cycle(folder / "5-hits-by-cycle.png", history["hits"], title)
    figures.save_weights(folder / "weights.png", history["weights"], title)


def _typical_run(name: str, hits: dict[str, np.ndarray], *record: str) -> tuple[dict[str, np.ndarray], str]:
    """The history of the seed with the median hits, run again with more recorded; and a title for it."""
    seed = int(np.abs(hits[name] - np.median(hits[name])).argmin())
    history = jax.device_get(run(experiment(name), jax.random.key(seed), CYCLES, record).history)
    return history, f"{name}, seed {seed}: {history['hits'][-1]:,} hits"
