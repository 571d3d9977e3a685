"""The bank: 256 operators, by the names that saved filters use."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from jax import Array

from jaxevo.tasks.lucifer import operators as op
from jaxevo.tasks.lucifer.tiles import Tile


class Operator(NamedTuple):
    function: Callable[..., Array]
    arguments: tuple[Any, ...]


def _each(function: Callable[..., Array], **choices: Iterable[Any]) -> dict[str, Operator]:
    """`function` with every combination of its arguments."""

    def name(values: tuple[Any, ...]) -> str:
        return f"{function.__name__}({', '.join(map('{}={}'.format, choices, values))})"

    return {name(values): Operator(function, values) for values in itertools.product(*choices.values())}


_TONES = ("dark", "bright")
_ANGLES = (0, 45, 90, 135)

FAMILIES = {
    "convolutions": {
        **_each(op.gaussian, sigma=(0.7, 1, 1.5, 2, 3, 4, 6, 10)),
        **_each(op.derivative, sigma=(1, 3), angle=_ANGLES),
        **_each(op.gradient, sigma=(0.7, 1, 2, 4)),
        **_each(op.ridge, tone=_TONES, sigma=(1, 1.5, 2, 3, 4, 6)),
        **_each(op.oriented_line, sigma=(1,), length=(17,), angle=_ANGLES),
        **_each(op.best_line, tone=_TONES, sigma=(1, 2), length=(9, 17, 33)),
        **_each(op.line_contrast, sigma=(1, 2), length=(17, 33)),
        **_each(op.gabor, wavelength=(4, 8, 12), angle=_ANGLES),
    },
    "morphology": {
        **_each(op.erosion, size=(3, 7, 15)),
        **_each(op.dilation, size=(3, 7, 15)),
        **_each(op.opening, size=(3, 7, 15)),
        **_each(op.closing, size=(3, 7, 15)),
        **_each(op.tophat, tone=_TONES, sigma=(1, 2), size=(7, 13, 25, 49)),
        **_each(op.share_of_peak, tone=_TONES, sigma=(1, 2), size=(9, 17)),
        **_each(op.line_opening, tone=_TONES, length=(9, 17)),
        **_each(op.path_mean, tone=_TONES, sigma=(1, 2), length=(9, 17, 33)),
        **_each(op.path_erosion, tone=_TONES, length=(9, 17)),
        **_each(op.path_nearby, tone=_TONES, sigma=(1, 2), size=(5, 11)),
    },
    "rescalings": {
        **_each(op.gamma, exponent=(0.25, 0.5, 1, 2, 4)),
        **_each(op.logarithm, sigma=(0, 1, 2)),
        **_each(op.by_median, sigma=(0, 1, 2, 4)),
        **_each(op.standardised, sigma=(0, 1, 2, 4)),
        **_each(op.stretched, sigma=(0, 1, 2, 4)),
        **_each(op.flattened, sigma=(1, 2), size=(33, 65)),
    },
    "differences of Gaussians": {
        **_each(op.dog, inner=(0.7, 1, 2, 3), outer=(4, 6, 10, 20)),
        **_each(op.log_dog, inner=(0.7, 1, 1.5, 2), outer=(3, 4, 8, 16)),
    },
    "texture numbers": {
        **_each(op.binary_pattern, radius=(1, 2, 3, 5)),
        **_each(op.brighter_neighbours, radius=(2, 4, 8, 12)),
        **_each(op.dissimilarity, distance=(1, 3), angle=_ANGLES),
        **_each(op.coherence, sigma=(1, 2), size=(9, 17)),
        **_each(op.roughness, sigma=(1, 2), size=(9, 25)),
    },
    "local statistics": {
        **_each(op.mean, size=(3, 5, 9, 17, 33)),
        **_each(op.deviation, size=(3, 5, 9, 17, 33)),
        **_each(op.variation, size=(5, 9, 17)),
        **_each(op.skewness, size=(9, 17, 33)),
        **_each(op.extent, size=(3, 7, 15)),
        **_each(op.rank, sigma=(1, 2), spacing=(2, 4, 8)),
        **_each(op.z_score, sigma=(1, 2), size=(17, 33, 65)),
        **_each(op.position, size=(5, 9, 17, 33, 65)),
        **_each(op.line_score, tone=_TONES, sigma=(1, 2)),
        **_each(op.path_score, tone=_TONES, sigma=(1, 2)),
        **_each(op.path_evidence, tone=_TONES, length=(29, 57)),
    },
}
OPERATORS = {name: operator for family in FAMILIES.values() for name, operator in family.items()}
NAMES = tuple(OPERATORS)


def outputs(tile: Tile, names: Iterable[str]) -> Iterator[np.ndarray]:
    """Each named operator's image of the tile's region, float32[height, width]. Nothing else is computed."""
    for name in names:
        function, arguments = OPERATORS[name]
        yield tile.core(function(tile, *arguments))
