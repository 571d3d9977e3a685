"""Pictures of a filter, and of what it does to an image."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, to_rgb
from matplotlib.patches import Patch

from jaxevo.analysis.canvas import picture
from jaxevo.tasks.lucifer import Filter
from jaxevo.tasks.lucifer.lookup import LEVELS, judge

_MARKS = {"hit": "#009e73", "miss": "#56b4e9", "false alarm": "#d55e00"}
_LONGEST_SIDE = 1200


def draw_image(axes: Axes, values: np.ndarray, title: str, white: float = 1) -> None:
    """Grey `values` [height, width], or colours [height, width, 3]."""
    axes.imshow(_thinned(values), cmap="gray", vmin=0, vmax=white)
    axes.set_title(title)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(True)


def draw_result(axes: Axes, grey: np.ndarray, marked: np.ndarray, faults: np.ndarray, title: str) -> None:
    """The hits, misses and false alarms over the image."""
    grey, marked, faults = map(_thinned, (grey, marked, faults))
    colours = np.repeat(grey[..., None], 3, axis=2).clip(max=1)
    for colour, pixels in zip(_MARKS.values(), (marked & faults, faults & ~marked, marked & ~faults), strict=True):
        colours[pixels] = to_rgb(colour)
    draw_image(axes, colours, title)
    keys = [Patch(color=colour, label=name) for name, colour in _MARKS.items()]
    axes.legend(handles=keys, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, handlelength=1, columnspacing=1)


def save_result(file: Path, grey: np.ndarray, marked: np.ndarray, faults: np.ndarray, title: str) -> Path:
    with picture(file, 8, min(10, 0.8 + 8 * grey.shape[0] / grey.shape[1])) as figure:
        draw_result(figure.subplots(), grey, marked, faults, title)
    return file


def save_workings(file: Path, found: Filter, grey: np.ndarray, faults: np.ndarray, title: str) -> Path:
    """One image, its two operator images, the matrix, and the result."""
    cells = found.cells(grey)
    with picture(file, 11, 7) as figure:
        panels: Any = figure.subplot_mosaic("iab;mrr", height_ratios=(1, 1.25))
        draw_image(panels["i"], grey, title)
        for panel, name, levels in zip("ab", found.operators, divmod(cells, LEVELS), strict=True):
            draw_image(panels[panel], levels, name.replace("(", "\n("), white=LEVELS - 1)
        _draw_matrix(panels["m"], found)
        draw_result(panels["r"], grey, found.matrix.ravel()[cells], faults, "the result")
    return file


def save_front(file: Path, found: Filter) -> Path:
    """Precision against recall on the training images, with the filter's own point."""
    front, own = found.front(), judge(found.counts, found.matrix)
    with picture(file, 5, 4.6) as figure:
        axes, some = figure.subplots(), front.hits > 0
        axes.plot(front.recall[some], front.precision[some], ".-", color="#0072b2", markersize=4, linewidth=1)
        axes.plot(own.recall, own.precision, "o", color="#d55e00", label=f"this filter: F1 {own.f1:.3f}")
        axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1.02), ylim=(0, 1.02), title="On the training images")
        axes.grid(alpha=0.3)
        axes.legend(loc="lower left")
    return file


def _draw_matrix(axes: Axes, found: Filter) -> None:
    shading = axes.imshow(np.ma.masked_equal(found.counts.sum(axis=0), 0), cmap="Blues", norm=LogNorm(vmin=0.3))
    axes.figure.colorbar(shading, label="training pixels", shrink=0.6, format="{x:,.0f}")
    axes.plot(*np.nonzero(found.matrix)[::-1], "s", color="#d55e00", markersize=5)
    ticks = range(0, LEVELS, 5)
    axes.set(xlabel="second operator's level", ylabel="first operator's level", xticks=ticks, yticks=ticks)
    axes.set_title("the matrix: a square marks a fault")


def _thinned(values: np.ndarray) -> np.ndarray:
    """No more pixels than a figure can show; matplotlib would take gigabytes for a photograph."""
    step = -(-max(values.shape) // _LONGEST_SIDE)
    return values[::step, ::step]
