"""A filter: two operators, and the matrix in which each pixel's two levels are looked up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import jax.numpy as jnp
import numpy as np

from jaxevo import hardware
from jaxevo.errors import InputError, unknown
from jaxevo.settings import check_number
from jaxevo.tasks.lucifer import bank
from jaxevo.tasks.lucifer.examples import Examples, Images, sources
from jaxevo.tasks.lucifer.lookup import LEVELS, Score, fault_shares, judge, quantise, smoothed
from jaxevo.tasks.lucifer.tiles import Tile, Tones, regions

_MOST_THREADS = 16


@dataclass(frozen=True, eq=False)
class Filter:
    """A pixel is a fault where `matrix[first operator's level, second operator's level]` is set."""

    operators: tuple[str, str]
    scales: np.ndarray  # float[2, 2]: for each operator, the values at which its levels begin and end
    matrix: np.ndarray  # bool[16, 16]
    counts: np.ndarray  # int[2, 16, 16]: the fault-free and the fault pixels of the training images in each cell

    def apply(self, image: Any) -> np.ndarray:
        """bool[height, width]: the faults in one image, which is a file or an array."""
        return self.matrix.ravel()[self.cells(_one_image(image))]

    def score(self, images: Images, goals: Images, fault: str | None = None) -> Score:
        """How well it finds the faults that `goals` mark, pooled over the pixels of all `images`."""
        return judge(self.count(Examples(images, goals, fault)), self.matrix)

    def front(self) -> Score:
        """The scores on the training images, each [points], as ever less likely cells are marked."""
        return judge(self.counts, self._nested_matrices())

    def at(self, *, recall: float | None = None, precision: float | None = None) -> "Filter":
        """The filter on the `front` that has at least this recall, or this precision, and the most of the other."""
        name, least = check_point(recall, precision)
        other = "precision" if name == "recall" else "recall"
        reached, gained = (getattr(self.front(), measure).astype(np.float32) for measure in (name, other))
        if reached.max() < least:
            raise InputError(f"no point on the front has a {name} of {least:g}; the most is {reached.max():.3f}")
        return replace(self, matrix=self._nested_matrices()[np.where(reached >= least, gained, -1).argmax()])

    def cells(self, grey: np.ndarray) -> np.ndarray:
        """uint8[height, width]: each pixel's place in the flattened matrix."""

        cells = np.empty(grey.shape, np.uint8)

        def look_up(tile: Tile) -> None:
            first, second = bank.outputs(tile, self.operators)
            cells[tile.region] = quantise(first, *self.scales[0]) * np.uint8(LEVELS) + quantise(second, *self.scales[1])

        _for_each_tile(grey, look_up)
        return cells

    def count(self, examples: Any) -> np.ndarray:
        """What `counts` would be for `examples`: pairs of grey values and faults."""
        counts = np.zeros((2, LEVELS**2), np.int64)
        for grey, faults in examples:
            cells = self.cells(grey)
            counts += [np.bincount(cells[chosen], minlength=LEVELS**2) for chosen in (~faults, faults)]
        return counts.reshape(2, LEVELS, LEVELS)

    def _nested_matrices(self) -> np.ndarray:
        shares = np.asarray(fault_shares(smoothed(jnp.asarray(self.counts.astype(np.float32)))))
        return shares >= np.unique(shares)[::-1, None, None]


def operator_images(image: Any, names: Sequence[str] = bank.NAMES) -> np.ndarray:
    """float32[operators, height, width]: what the named operators make of one image, a file or an array."""
    for name in set(names) - bank.OPERATORS.keys():
        raise unknown_operator(name)
    grey = _one_image(image)
    images = np.empty((len(names), *grey.shape), np.float32)

    def fill(tile: Tile) -> None:
        for whole, part in zip(images, bank.outputs(tile, names), strict=True):
            whole[tile.region] = part

    _for_each_tile(grey, fill)
    return images


def check_point(recall: float | None, precision: float | None) -> tuple[str, float]:
    """Which of the two is given, and its value."""
    if (recall is None) == (precision is None):
        raise InputError("pick a point on the front by its recall or by its precision, one of the two")
    name, value = ("recall", recall) if precision is None else ("precision", precision)
    return name, check_number(name, value, "above 0 and at most 1", lambda share: 0 < share <= 1)


def unknown_operator(name: Any) -> InputError:
    return unknown("operator", name, bank.NAMES, listed="jaxevo.lucifer.NAMES")


def _one_image(image: Any) -> np.ndarray:
    if len(found := sources(image)) != 1:
        raise InputError(f"expected one image, not {len(found)}")
    return found[0].grey()


def _for_each_tile(grey: np.ndarray, work: Callable[[Tile], None]) -> None:
    tones = Tones.of(grey)
    list(hardware.in_threads(lambda place: work(Tile(grey, tones, *place)), regions(grey.shape), _MOST_THREADS))
