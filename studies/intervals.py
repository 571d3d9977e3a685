"""Estimates with their intervals, in words and in a figure."""

import numpy as np
from matplotlib.ticker import LogLocator, NullLocator

from jaxevo.analysis.canvas import COLOURS, legend, picture


def said(interval, form=".3g"):
    return "{} ({} to {})".format(*(format(value, form) for value in interval))


def save_intervals(file, rows, label, scale="log"):
    """`rows` maps each row's name to a mapping from a series to its `Interval`."""
    series = list(dict.fromkeys(name for row in rows.values() for name in row))
    with picture(file, 7.5, 1 + len(rows) * (0.2 + 0.08 * len(series))) as figure:
        axes, marks = figure.subplots(), {}
        for height, row in enumerate(rows.values()):
            for name, (estimate, low, high) in row.items():
                place = height + 0.7 * (series.index(name) - (len(series) - 1) / 2) / len(series)
                axes.plot([low, high], [place] * 2, color=COLOURS[series.index(name)], linewidth=1)
                (marks[name],) = axes.plot(estimate, place, "o", color=COLOURS[series.index(name)], markersize=4)
        axes.set_yticks(np.arange(len(rows)), list(rows))
        axes.set(xscale=scale, xlabel=f"{label}, with 95% intervals", ylim=(len(rows) - 0.5, -0.5))
        if scale == "log":
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 3, 5, 7)))
            axes.xaxis.set(major_formatter="{x:g}", minor_locator=NullLocator())
        if len(series) > 1:
            legend(axes, list(marks.values()), list(marks))
