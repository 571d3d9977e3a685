"""How every figure is made and saved."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from jaxevo import files

# Okabe and Ito's colours, which most colour-blind readers can tell apart.
COLOURS = ("#000000", "#0072b2", "#56b4e9", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#999999")

_STYLE: Any = {
    "text.parse_math": False,  # names come from users, and a $ in one is only a $
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "savefig.dpi": 130,
}


@contextmanager
def canvas(width: float, height: float) -> Iterator[Figure]:
    """A figure in our style, with its size in inches. It leaves pyplot and its settings alone."""
    with mpl.rc_context(_STYLE):
        yield Figure((width, height), layout="constrained")


@contextmanager
def picture(path: Path, width: float = 6.4, height: float = 4.0) -> Iterator[Figure]:
    """A `canvas` that is saved at `path` when the block ends."""
    with canvas(width, height) as figure:
        yield figure
        with files.atomic(path) as file:
            figure.savefig(file, format=path.suffix[1:].lower())


def line_style(number: int) -> dict[str, Any]:
    """A colour and a dash pattern for the `number`th line."""
    return {"color": COLOURS[number % len(COLOURS)], "linestyle": ("-", "--", ":")[number // len(COLOURS) % 3]}


def legend(axes: Axes, handles: Sequence[Any], names: Sequence[str]) -> None:
    """A legend to the right of the axes, where it hides no data."""
    box = axes.legend(handles, ["name"] * len(names), loc="center left", bbox_to_anchor=(1, 0.5))
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set_text(name)  # given directly, a name that starts with _ would be dropped
