"""Figures 2 to 5, the weights over time, and the spread of hits."""

from pathlib import Path

import numpy as np

from jaxevo.analysis.canvas import COLOURS, legend, line_style, picture
from jaxevo.papers.monessy.case_study import HIT, PUBLISHED_HITS
from jaxevo.tasks.problems import fonseca_front

_EXPONENTS = (1, 2, 3, 5, 9, 15)
_SNAPSHOTS = 6


def save_trade_off_sets(file: Path) -> None:
    """Figure 2."""
    with picture(file, 5.6, 4.4) as figure:
        axes = figure.subplots()
        lines = [axes.plot(*fonseca_front(power).T, **line_style(i))[0] for i, power in enumerate(_EXPONENTS)]
        legend(axes, lines, [f"exponent {power}" for power in _EXPONENTS])
        axes.set(xlabel="f1", ylabel="f2", title="Trade-off sets", aspect="equal")


def save_visited_points(file: Path, values: np.ndarray, title: str) -> None:
    """Figure 3 or 4, from one run's objectives [cycles, N, 2]."""
    with picture(file, 5, 5) as figure:
        axes = figure.subplots()
        axes.plot(*values.reshape(-1, 2).T, ".", color=COLOURS[1], markersize=2, markeredgewidth=0)
        axes.plot(*fonseca_front().T, color=COLOURS[3], linewidth=0.8)
        axes.plot([0, HIT, HIT], [HIT, HIT, 0], color="grey", linestyle=":", linewidth=1)
        axes.set(xlabel="f1 (hits are inside the dotted square)", ylabel="f2", title=title, aspect="equal")


def save_hits_by_cycle(file: Path, running_totals: np.ndarray, title: str) -> None:
    """Figure 5."""
    with picture(file, 7.5, 3.2) as figure:
        axes = figure.subplots()
        axes.stairs(np.diff(running_totals, prepend=0), fill=True, color=COLOURS[1])
        axes.set(xlabel="cycle", ylabel="solutions that are hits", title=title, xlim=(0, len(running_totals)))


def save_weights(file: Path, weights: np.ndarray, title: str) -> None:
    """The weight matrix [cycles, solutions, neurons] at some cycles, and each neuron's mean weight throughout."""
    cycles = np.unique(np.geomspace(1, len(weights), _SNAPSHOTS).round().astype(int))
    with picture(file, 11, 4.8) as figure:
        figure.suptitle(title)
        panels = figure.subplot_mosaic([list(map(str, cycles)), ["all"] * len(cycles)], height_ratios=(1, 1.6))
        for cycle in cycles:
            panels[str(cycle)].imshow(weights[cycle - 1], vmin=0, vmax=1)
            panels[str(cycle)].set(title=f"after cycle {cycle}", xlabel="neuron")
        panels[str(cycles[0])].set_ylabel("solution")
        image = panels["all"].imshow(weights.mean(axis=1).T, vmin=0, vmax=1, aspect="auto", interpolation="nearest")
        panels["all"].set(xlabel="cycle", ylabel="neuron", title="each neuron's mean weight")
        figure.colorbar(image, ax=list(panels.values()), label="weight")


def save_spread_of_hits(file: Path, hits: dict[str, np.ndarray]) -> None:
    """A histogram over the seeds for each algorithm, beside the paper's single run."""
    with picture(file, 3.8 * len(hits), 3.4) as figure:
        for axes, (name, counts) in zip(figure.subplots(1, len(hits)), hits.items(), strict=True):
            width = max(1, np.ptp(counts) // 25)
            axes.hist(counts, np.arange(counts.min(), counts.max() + width + 1, width) - 0.5, color=COLOURS[2])
            axes.axvline(counts.mean(), color="black", label=f"mean of {len(counts):,} seeds: {counts.mean():.0f}")
            if published := PUBLISHED_HITS.get(name):
                axes.axvline(published, color=COLOURS[3], linestyle="--", label=f"the paper: {published}")
            axes.set(title=name, xlabel="hits in a run", ylabel="runs")
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.18))
