"""Every operator's level at a bounded sample of the training pixels."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxevo import hardware
from jaxevo.errors import InputError
from jaxevo.progress import Advance
from jaxevo.tasks.lucifer import bank
from jaxevo.tasks.lucifer.examples import Examples
from jaxevo.tasks.lucifer.lookup import LEVELS, joint_histograms, quantise
from jaxevo.tasks.lucifer.tiles import Tile, Tones, regions

FOLDS = 10
_MOST_PIXELS = np.array([190_000, 60_000])  # fault-free, and faults
_MOST_THREADS = 6  # each holds a tile's intermediate images, about 250 MiB

PAIRS = np.column_stack(np.triu_indices(len(bank.NAMES))).astype(np.int32)
"""All 32,896 pairs of operators, with each operator paired with itself too."""


class Sample(NamedTuple):
    """N of the training pixels."""

    levels: np.ndarray  # uint8[operators, N]
    scales: np.ndarray  # float[operators, 2]: the values at which the levels begin and end
    is_fault: np.ndarray  # bool[N]
    fold: np.ndarray  # int[N]: the part of the examples, which is left out as a whole
    weights: np.ndarray  # float[2]: how many pixels a fault-free one and a fault stand for

    def over_pairs(self, summarise: Callable[[Array], Array], folds: int, advance: Advance) -> np.ndarray:
        """`summarise(counts)` for all `PAIRS`, given float32[pairs, `folds`, 2, levels, levels] for some at a time."""
        levels, group = jnp.asarray(self.levels), jnp.asarray(self.fold % folds * 2 + self.is_fault, jnp.int32)
        weights = np.tile(self.weights, folds).astype(np.float32)[None, :, None, None]

        def of_some(pairs: np.ndarray) -> np.ndarray:
            counts = joint_histograms(levels, group, pairs, 2 * folds).astype(jnp.float32) * weights
            summary = np.asarray(summarise(counts.reshape(len(pairs), folds, 2, LEVELS, LEVELS)))
            advance(len(pairs) / len(PAIRS))
            return summary

        return np.concatenate(list(hardware.in_threads(of_some, np.split(PAIRS, 128))))


def take_sample(examples: Examples, advance: Advance) -> Sample:
    """Run the whole bank over the examples."""
    if not examples.fault_pixels:
        raise InputError(f"no goal marks a fault: {examples.pairs[0][1].name}, like any others, has only one colour")
    totals = np.array([examples.pixels - examples.fault_pixels, examples.fault_pixels])
    rates = np.minimum(1, _MOST_PIXELS / totals)

    def sample_tile(job: tuple[Tile, np.ndarray, np.ndarray, np.ndarray]) -> tuple[np.ndarray, ...]:
        tile, faults, folds, draws = job
        chosen = np.nonzero(draws < rates[faults.astype(int)])
        values = np.stack([output[chosen] for output in bank.outputs(tile, bank.NAMES)])
        tile.computed.clear()
        advance(faults.size / examples.pixels)
        return values, faults[chosen], folds[chosen], draws[chosen]

    parts = list(hardware.in_threads(sample_tile, _jobs(examples), _MOST_THREADS))
    values, is_fault, fold, draws = (np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True))
    del parts
    typical = draws < rates.min()
    scales = np.array([_scale(row[typical], row[is_fault]) for row in values])
    levels = np.stack([quantise(row, *scale) for row, scale in zip(values, scales, strict=True)])
    return Sample(levels, scales, is_fault, fold, 1 / rates)


def _jobs(examples: Examples) -> Iterator[Any]:
    # With few images, each is cut into squares, so that there is something to leave out.
    cuts = 3 if len(examples.pairs) == 1 else 2 if len(examples.pairs) < 4 else 1
    rng = np.random.default_rng(0)
    for number, (image, faults) in enumerate(examples):
        tones = Tones.of(image)
        for region, size in regions(image.shape):
            down, across = (
                np.arange(length)[part] * cuts // length for part, length in zip(region, image.shape, strict=True)
            )
            folds = ((number * cuts + down[:, None]) * cuts + across) % FOLDS
            yield Tile(image, tones, region, size), faults[region], folds, rng.random(folds.shape)


def _scale(typical: np.ndarray, at_faults: np.ndarray) -> tuple[float, float]:
    """From the 0.1th to the 99.9th percentile; or further, if faults so rare would else be lost in the last level."""
    low, high = np.percentile(typical, [0.1, 99.9])
    usual = np.median(at_faults)
    low, high = float(min(low, usual)), float(max(high, usual))
    return low, max(high, low + 1e-5 * (1 + abs(low)))
