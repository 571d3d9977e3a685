"""Plots of groups of runs over the generations."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from jaxevo.analysis.canvas import legend, line_style
from jaxevo.analysis.groups import Measure
from jaxevo.analysis.statistics import SolveTimes, share_solved

Style = Callable[[str], dict[str, Any]]


def styles_by_order(names: list[str]) -> Style:
    """A line style for each name that is the same in every figure."""
    return lambda name: line_style(names.index(name))


def draw_share_solved(axes: Axes, groups: Mapping[str, SolveTimes], style: Style) -> None:
    """Kaplan and Meier's curve for each group."""
    lines = []
    for name, times in groups.items():
        last = _longest(groups) if times.solved.all() else times.budget.max()
        generations = np.unique([0, *times.at[times.solved], last - 1])
        lines += axes.step(generations, share_solved(times, generations), where="post", **style(name))
    legend(axes, lines, list(groups))
    scale_generations(axes, _longest(groups))
    axes.set(xlabel="generation", ylabel="share of runs", ylim=(-0.02, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def draw_medians(axes: Axes, groups: Mapping[str, Measure], style: Style) -> None:
    """Each group's median, in a band between its quartiles."""
    lines = []
    for name, measure in groups.items():
        low, median, high = measure.quartiles
        axes.fill_between(measure.generations, low, high, color=style(name)["color"], alpha=0.12, linewidth=0)
        lines += axes.plot(measure.generations, median, **style(name))
    legend(axes, lines, list(groups))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_xlabel("generation")


def scale_generations(axes: Axes, generations: int) -> None:
    """Most runs are solved early, so a long study gets a logarithmic axis."""
    if generations > 200:
        axes.set_xscale("symlog", linthresh=10, linscale=0.7)
        axes.xaxis.set_major_formatter("{x:.0f}")
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_xlim(0, generations)


def _longest(groups: Mapping[str, SolveTimes]) -> int:
    return max(int(times.budget.max()) for times in groups.values())
