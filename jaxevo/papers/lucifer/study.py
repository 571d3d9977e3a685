"""Section 5 of the Monessy paper: Nessy on the weighted sum, Monessy on both vectors, and figures 6 to 8."""

from pathlib import Path

import jax
import numpy as np

from jaxevo import files
from jaxevo.algorithms import Nessy
from jaxevo.analysis.canvas import COLOURS, picture
from jaxevo.analysis.filter_plots import draw_image, save_workings
from jaxevo.analysis.tables import Table
from jaxevo.experiment import Experiment, Run, run
from jaxevo.objectives import Maximize, Minimize
from jaxevo.papers.lucifer.jobs import score_table, typical_example
from jaxevo.settings import check_whole
from jaxevo.tasks.lucifer import Lucifer, save_filter
from jaxevo.tasks.lucifer.examples import Examples, Images
from jaxevo.tasks.lucifer.lookup import judge

CYCLES = 300
OBJECTIVES = {
    "weighted_sum": Maximize("weighted_sum"),
    "version1": Minimize("version1"),
    "version2": Minimize("version2"),
}


def evolve(task: Lucifer, name: str, seed: int) -> Run:
    """One run on one of the `OBJECTIVES`, with its values in every cycle."""
    return run(Experiment(task, task.genome, [OBJECTIVES[name]], Nessy()), jax.random.key(seed), CYCLES, record=name)


def choice(evolved: Run, name: str) -> np.ndarray:
    """The best individual; on a front, the one with the least first objective."""
    if evolved.state.front is None:
        return np.asarray(evolved.best.individual)
    return np.asarray(evolved.front.individuals)[np.nanargmin(evolved.front.outcomes[name][:, 0])]


def study(images: Images, goals: Images, fault: str | None, seed: int, folder: Path) -> tuple[list[Table], list[Path]]:
    """Evolve a filter in each of the three ways, into a new folder."""
    check_whole("seed", seed, 0, 2**31 - 1)
    files.refuse_used(folder)
    examples, task = Examples(images, goals, fault), Lucifer.of(images, goals, fault=fault)
    runs = {name: evolve(task, name, seed) for name in OBJECTIVES}
    filters = {name: task.filter(choice(runs[name], name), images, goals, fault=fault) for name in runs}
    for name, found in filters.items():
        save_filter(found, folder / f"{name}.json")

    grey, faults, title = typical_example(examples)
    with picture(folder / "figures/6-image-and-goal.png", 8, 4.2) as figure:
        left, right = figure.subplots(1, 2)
        draw_image(left, grey, title)
        draw_image(right, ~faults, "its goal")
    _save_trade_off_sets(folder / "figures/7-trade-off-sets.png", runs)
    save_workings(folder / "figures/8-operators-and-result.png", filters["version2"], grey, faults, title)
    scores = {name: judge(found.counts, found.matrix) for name, found in filters.items()}
    table = score_table(f"After {CYCLES} cycles, on the training images", "objective", scores, examples)
    return [table], [*(folder / f"{name}.json" for name in filters), folder / "figures"]


def _save_trade_off_sets(file: Path, runs: dict[str, Run]) -> None:
    with picture(file, 9, 4.2) as figure:
        for axes, number, measure in zip(figure.subplots(1, 2), (1, 2), ("precision", "recall"), strict=True):
            evolved = runs[name := f"version{number}"]
            axes.plot(*np.reshape(evolved.history[name], (-1, 2)).T, ".", color=COLOURS[2], markersize=2, label="seen")
            axes.plot(*np.asarray(evolved.front.outcomes[name]).T, "o", color=COLOURS[3], markersize=4, label="front")
            axes.set(
                xlabel=f"2 − {measure} − specificity", ylabel=f"|{measure} − specificity|", title=f"version {number}"
            )
            axes.set(xlim=(-0.05, 2), ylim=(-0.03, 1.03))
        axes.legend()
