"""Pictures of fronts."""

from pathlib import Path
from typing import Any

import numpy as np

from jaxevo.analysis.canvas import COLOURS, picture


def save_fronts(file: Path, fronts: dict[str, np.ndarray], true_front: np.ndarray, title: str) -> Path:
    """One panel for each named front [N, M] of two or three objectives, over the true front in grey."""
    objectives = true_front.shape[1]
    with picture(file, 4 * len(fronts), 4.2) as figure:
        figure.suptitle(title)
        for number, (name, points) in enumerate(fronts.items(), start=1):
            axes: Any = figure.add_subplot(1, len(fronts), number, projection="3d" if objectives == 3 else None)
            axes.plot(*true_front.T, ".", color="#bbbbbb", markersize=2, label="true front")
            axes.plot(*points.T, "o", color=COLOURS[1], markersize=3, label="found")
            axes.set(title=name, **{f"{axis}label": f"f{i + 1}" for i, axis in enumerate("xyz"[:objectives])})
            if objectives == 3:
                axes.view_init(25, 40)
                axes.set_box_aspect(None, zoom=0.85)
        axes.legend()
    return file
