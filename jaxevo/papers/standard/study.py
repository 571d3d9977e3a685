"""Optimise a standard problem on many seeds, then write the summary, the fronts and their plots."""

from pathlib import Path

import numpy as np
import xarray as xr

from jaxevo import files
from jaxevo.analysis import curves
from jaxevo.analysis.canvas import picture
from jaxevo.analysis.front_plots import save_fronts
from jaxevo.analysis.groups import groups_of, quartiles
from jaxevo.analysis.statistics import in_blocks, over_fronts
from jaxevo.analysis.tables import Table
from jaxevo.experiment import Experiment, sweep
from jaxevo.ops import hypervolume, igd_plus
from jaxevo.tasks import problem


def study(
    name: str, variant: str, experiment: Experiment, seeds: int, generations: int, folder: Path
) -> tuple[list[Table], list[Path]]:
    """Run `experiment`, which is on the problem `name`, into `folder`."""
    results = sweep({variant: experiment}, seeds, generations, folder)
    runs, written = results.sel(variant=variant), [_save_course(results, name, folder)]
    measures = {"hypervolume": runs["final_hypervolume"].to_numpy()}
    note = f"The hypervolume is of the last population, up to {problem(name).reference}."
    if "front_value" in runs:
        true_front, fronts = problem(name).true_front(), runs["front_value"]
        measures["front_hypervolume"] = over_fronts(hypervolume, fronts, problem(name).reference)
        measures["front_igd_plus"] = over_fronts(igd_plus, fronts, true_front)
        order = np.argsort(measures["front_hypervolume"])
        chosen = {order[0]: "worst", order[-1]: "best", order[len(order) // 2]: "median"}
        shown = {f"{chosen[seed]} run, seed {seed}": fronts[seed].to_numpy() for seed in order if seed in chosen}
        written.append(save_fronts(folder / "figures/fronts.png", shown, true_front, f"{variant} on {name}"))
        written.append(_save_front_table(runs, folder / "fronts.csv"))
        note += " The front is the best of all that a run saw."
    else:
        measures["best"] = runs["final_best_so_far"].to_numpy()

    # JSON has no infinity, which is the IGD+ of a run that found nothing feasible.
    lists = {key: [v if np.isfinite(v) else None for v in values.tolist()] for key, values in measures.items()}
    written.insert(
        0, files.write_json(folder / "summary.json", {"version": 1, "problem": name, "algorithm": variant, **lists})
    )
    rows = [[key.replace("_", " "), *(f"{q:.5g}" for q in quartiles(values))] for key, values in measures.items()]
    header = ["measure", "lower quartile", "median", "upper quartile"]
    return [Table(f"{variant} on {name}, over {seeds:,} seeds", header, rows, note)], written


def _save_course(results: xr.Dataset, name: str, folder: Path) -> Path:
    (group,), file = groups_of({name: results}), folder / "figures/hypervolume.png"
    with picture(file) as figure:
        axes = figure.subplots()
        curves.draw_medians(axes, {group.name: group.measures["hypervolume"]}, curves.styles_by_order([group.name]))
        axes.set(title=name, ylabel="hypervolume: median and quartiles")
    return file


def _save_front_table(runs: xr.Dataset, path: Path) -> Path:
    """A row for each point on each seed's front: its objectives, then its genes."""
    objectives, genes = runs["front_value"].shape[-1], runs["front_genes"].shape[-1]
    header = ["seed", *(f"f{i + 1}" for i in range(objectives)), *(f"x{i + 1}" for i in range(genes))]
    with files.atomic(path) as file:
        file.write(",".join(header).encode() + b"\n")
        for block in in_blocks(runs["front_genes"], "seed"):
            values = runs["front_value"].sel(seed=block["seed"]).to_numpy()
            run, point = np.nonzero(~np.isnan(values[..., 0]))
            columns = [block["seed"].to_numpy()[run], values[run, point], block.to_numpy()[run, point]]
            np.savetxt(file, np.column_stack(columns), "%.9g", ",")
    return path
