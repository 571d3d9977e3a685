"""Images cut into tiles of a few fixed sizes, so that an image of a new size needs no compilation."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

HALO = 64
"""How far any operator looks. Beyond its border an image is mirrored, the edge pixels repeating."""

WIDEST_ROW = 512 + 2 * HALO
_SIZES = (73_728, 147_456, 294_912)
_PIXELS_FOR_TONES = 2**20


class Tones(NamedTuple):
    """What operators know of the whole image."""

    darkest: float  # the 0.5th percentile
    median: float
    mean: float
    deviation: float

    @classmethod
    def of(cls, image: np.ndarray) -> "Tones":
        step = int(np.ceil(np.sqrt(image.size / _PIXELS_FOR_TONES)))
        pixels = image[::step, ::step].astype(float)
        return cls(*map(float, (*np.percentile(pixels, [0.5, 50]), pixels.mean(), pixels.std())))


class Tile:
    """A region of an image with its halo, row after row in one flat array.

    The length of a row is data, so a neighbour is an offset and every shape of tile runs the same programs.
    What wraps around a row's end only spoils the halo.
    """

    def __init__(self, image: np.ndarray, tones: Tones, region: tuple[slice, slice], size: int) -> None:
        self.tones, self.region = tones, region
        rows, columns = (_mirrored(part, length) for part, length in zip(region, image.shape, strict=True))
        self._height, self.row = len(rows), len(columns)
        self.grey: Array = jnp.asarray(
            np.pad(image[rows[:, None], columns].ravel(), (0, size - self._height * self.row))
        )
        self.computed: dict[Any, Any] = {}

    def core(self, values: Array) -> np.ndarray:
        """The region's part of flat `values`, [height, width]."""
        return np.asarray(values)[: self._height * self.row].reshape(-1, self.row)[HALO:-HALO, HALO:-HALO]


def regions(shape: tuple[int, ...]) -> Iterator[tuple[tuple[slice, slice], int]]:
    """Regions that cover an image, each with the size of its tile."""
    columns = _even_parts(shape[1], WIDEST_ROW - 2 * HALO)
    row = columns[0].stop + 2 * HALO
    rows = _even_parts(shape[0], _SIZES[-1] // row - 2 * HALO)
    size = next(size for size in _SIZES if size >= row * (rows[0].stop + 2 * HALO))
    return (((down, across), size) for down in rows for across in columns)


def _even_parts(length: int, most: int) -> list[slice]:
    step = -(-length // -(-length // most))
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def _mirrored(part: slice, length: int) -> np.ndarray:
    places = np.arange(part.start - HALO, part.stop + HALO) % (2 * length)
    return np.minimum(places, 2 * length - 1 - places)
