"""The image operators. Each takes a tile whose grey values are from 0 to 1, and gives a flat array like it.

Lengths are in pixels, angles in degrees from +x to +y, and a `tone` is "dark" or "bright": what gives a high value.
Those built on `logarithm` ignore the strength of the lighting. Saved filters depend on what these compute: to change
one, add another with a new name.
"""

from collections.abc import Callable
from functools import reduce, wraps
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxevo.tasks.lucifer.primitives import COMPASS, extend_paths, fold, line, separable
from jaxevo.tasks.lucifer.tiles import Tile

_BLACK = 0.04  # added to grey before a logarithm or a ratio, so that noise in the dark stays small
_FLAT = 0.01  # added to a measure of spread before dividing by it
_SIGNS = {"dark": -1, "bright": 1}


def _shared(operator: Callable[..., Any]) -> Callable[..., Any]:
    """Compute it once for each tile, however many operators build on it."""

    @wraps(operator)
    def recall(tile: Tile, *arguments: Any) -> Any:
        if (key := (operator, arguments)) not in tile.computed:
            tile.computed[key] = operator(tile, *arguments)
        return tile.computed[key]

    return recall


def _bell(sigma: float) -> np.ndarray:
    radius = int(3 * sigma + 0.5)
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    return weights / weights.sum()


def _blur(tile: Tile, values: Array, sigma: float) -> Array:
    return separable(tile, "sum", values, _bell(sigma)) if sigma else values


def _box(tile: Tile, values: Array, size: int) -> Array:
    return separable(tile, "sum", values, np.full(size, 1 / size))


def _most(tile: Tile, values: Array, size: int) -> Array:
    return separable(tile, "most", values, np.ones(size))


def _least(tile: Tile, values: Array, size: int) -> Array:
    return separable(tile, "least", values, np.ones(size))


def _slope(tile: Tile, values: Array, angle: int) -> Array:
    return fold(tile, "sum", values, line(3, angle), [-0.5, 0, 0.5])


@_shared
def _relief(tile: Tile, tone: str, sigma: float) -> Array:
    """How much darker, or brighter, a spot is than what surrounds it."""
    return _SIGNS[tone] * log_dog(tile, sigma, 4 * sigma)


# Convolutions


@_shared
def gaussian(tile: Tile, sigma: float) -> Array:
    return _blur(tile, tile.grey, sigma)


def derivative(tile: Tile, sigma: float, angle: int) -> Array:
    return _slope(tile, gaussian(tile, sigma), angle)


def gradient(tile: Tile, sigma: float) -> Array:
    return jnp.hypot(*(_slope(tile, logarithm(tile, sigma), angle) for angle in (0, 90)))


@_shared
def _curvatures(tile: Tile, sigma: float) -> tuple[Array, Array]:
    """The middle of the Hessian's eigenvalues, and their distance from it."""
    smooth, cross = logarithm(tile, sigma), COMPASS[::2]
    middle = fold(tile, "sum", smooth, [*cross, (0, 0)], [0.5, 0.5, 0.5, 0.5, -2])
    stretch = fold(tile, "sum", smooth, cross, [0.5, -0.5, 0.5, -0.5])
    return middle, jnp.hypot(stretch, fold(tile, "sum", smooth, COMPASS[1::2], [0.25, -0.25, 0.25, -0.25]))


def ridge(tile: Tile, tone: str, sigma: float) -> Array:
    """The strongest curvature across a line."""
    middle, distance = _curvatures(tile, sigma)
    return distance - _SIGNS[tone] * middle


def oriented_line(tile: Tile, sigma: float, length: int, angle: float) -> Array:
    return fold(tile, "sum", _relief(tile, "bright", sigma), line(length, angle), 1 / length)


@_shared
def _best_lines(tile: Tile, sigma: float, length: int) -> dict[str, Array]:
    lines = [oriented_line(tile, sigma, length, 22.5 * turn) for turn in range(8)]
    return {"dark": -reduce(jnp.minimum, lines), "bright": reduce(jnp.maximum, lines)}


def best_line(tile: Tile, tone: str, sigma: float, length: int) -> Array:
    """The strongest straight line through a pixel, of eight."""
    return _best_lines(tile, sigma, length)[tone]


def line_contrast(tile: Tile, sigma: float, length: int) -> Array:
    return best_line(tile, "dark", sigma, length) + best_line(tile, "bright", sigma, length)


def gabor(tile: Tile, wavelength: int, angle: int) -> Array:
    """The amplitude of waves that travel at `angle`."""
    bell, detail = _bell(wavelength / 2), tile.grey - gaussian(tile, wavelength / 2)
    phases = 2j * np.pi / wavelength * (np.arange(len(bell)) - len(bell) // 2)
    along, down = (bell * np.exp(phases * part(np.radians(angle))) for part in (np.cos, np.sin))
    even, odd = (fold(tile, "sum", detail, line(len(bell), 0), part) for part in (along.real, along.imag))

    def downwards(values: Array, weights: np.ndarray) -> Array:
        return fold(tile, "sum", values, line(len(bell), 90), weights)

    real = downwards(even, down.real) - downwards(odd, down.imag)
    return jnp.hypot(real, downwards(even, down.imag) + downwards(odd, down.real))


# Morphology


@_shared
def erosion(tile: Tile, size: int) -> Array:
    return _least(tile, tile.grey, size)


@_shared
def dilation(tile: Tile, size: int) -> Array:
    return _most(tile, tile.grey, size)


def opening(tile: Tile, size: int) -> Array:
    return _most(tile, erosion(tile, size), size)


def closing(tile: Tile, size: int) -> Array:
    return _least(tile, dilation(tile, size), size)


@_shared
def tophat(tile: Tile, tone: str, sigma: float, size: int) -> Array:
    """The height of whatever is too narrow for a square."""
    heights = _SIGNS[tone] * logarithm(tile, sigma)
    return heights - _most(tile, _least(tile, heights, size), size)


def share_of_peak(tile: Tile, tone: str, sigma: float, size: int) -> Array:
    """A top-hat against the highest one nearby, which finds a fault's edge at any contrast."""
    heights = tophat(tile, tone, sigma, 25)
    return heights / (_most(tile, heights, size) + _FLAT)


def line_opening(tile: Tile, tone: str, length: int) -> Array:
    lines, relief = (line(length, angle) for angle in (0, 45, 90, 135)), _relief(tile, tone, 1)
    return reduce(jnp.maximum, (fold(tile, "most", fold(tile, "least", relief, steps), steps) for steps in lines))


def _arms(tile: Tile, kind: str, steps: int, source: Callable[..., Array], *arguments: Any) -> list[Array]:
    """For each heading, the best path of `steps` from each pixel of an image.

    Longer ones go on from the last that were computed. Keeping all would double a tile's memory.
    """
    values, paths = source(tile, *arguments), (kind, source, arguments)
    last_paths, done, arms = tile.computed.pop(_arms, (None, 0, []))
    if last_paths != paths or done > steps:
        done, arms = 0, [values] * 8
    arms = [extend_paths(tile, kind, values, arm, heading, steps - done) for heading, arm in enumerate(arms)]
    tile.computed[_arms] = paths, steps, arms
    return arms


def _along_path(tile: Tile, length: int, source: Callable[..., Array], *arguments: Any) -> Array:
    """The mean of an image along the strongest winding path that has the pixel in its middle."""
    arms = _arms(tile, "sum", length // 2, source, *arguments)
    return (reduce(jnp.maximum, map(jnp.add, arms[:4], arms[4:])) - source(tile, *arguments)) / length


@_shared
def path_mean(tile: Tile, tone: str, sigma: float, length: int) -> Array:
    return _along_path(tile, length, _relief, tone, sigma)


def path_erosion(tile: Tile, tone: str, length: int) -> Array:
    """The weakest pixel of the winding path on which that is strongest."""
    arms = _arms(tile, "least", length // 2, _relief, tone, 1)
    return reduce(jnp.maximum, map(jnp.minimum, arms[:4], arms[4:]))


def path_nearby(tile: Tile, tone: str, sigma: float, size: int) -> Array:
    return _most(tile, path_mean(tile, tone, sigma, 33), size)


# Rescalings


def gamma(tile: Tile, exponent: float) -> Array:
    return jnp.exp(exponent * jnp.log(tile.grey))  # XLA vectorises these, but not pow


@_shared
def logarithm(tile: Tile, sigma: float) -> Array:
    return _blur(tile, logarithm(tile, 0), sigma) if sigma else jnp.log(tile.grey + _BLACK)


def by_median(tile: Tile, sigma: float) -> Array:
    return (gaussian(tile, sigma) + _BLACK) / (tile.tones.median + _BLACK)


def standardised(tile: Tile, sigma: float) -> Array:
    return (gaussian(tile, sigma) - tile.tones.mean) / (tile.tones.deviation + _FLAT)


def stretched(tile: Tile, sigma: float) -> Array:
    """0 at the image's darkest, and 1 from its median on."""
    tones = tile.tones
    return jnp.minimum((gaussian(tile, sigma) - tones.darkest) / (tones.median - tones.darkest + _FLAT), 1)


def flattened(tile: Tile, sigma: float, size: int) -> Array:
    return (gaussian(tile, sigma) + _BLACK) / (mean(tile, size) + _BLACK)


# Differences of Gaussians


def dog(tile: Tile, inner: float, outer: float) -> Array:
    return gaussian(tile, inner) - gaussian(tile, outer)


def log_dog(tile: Tile, inner: float, outer: float) -> Array:
    return logarithm(tile, inner) - logarithm(tile, outer)


# Texture numbers


def _ring(radius: int) -> list[tuple[int, int]]:
    return [(radius * down, radius * right) for down, right in COMPASS]


def binary_pattern(tile: Tile, radius: int) -> Array:
    """A bit for each of eight neighbours on a square that is brighter."""
    return fold(tile, "brighter", tile.grey, _ring(radius), 2.0 ** np.arange(8))


def brighter_neighbours(tile: Tile, radius: int) -> Array:
    return fold(tile, "brighter", gaussian(tile, 1), _ring(radius))


def dissimilarity(tile: Tile, distance: int, angle: int) -> Array:
    """Haralick's: the mean difference between pixels at one offset, in a square of 15."""
    pair = [(0, 0), _ring(distance)[angle // 45]]
    return _box(tile, jnp.abs(fold(tile, "sum", tile.grey, pair, [1, -1])), 15)


def coherence(tile: Tile, sigma: float, size: int) -> Array:
    """How far the gradients nearby share one orientation."""
    across, down = (_slope(tile, gaussian(tile, sigma), angle) for angle in (0, 90))
    xx, yy, xy = (_box(tile, product, size) for product in (across * across, down * down, across * down))
    return jnp.hypot(xx - yy, 2 * xy) / (xx + yy + (_FLAT / 10) ** 2)


@_shared
def roughness(tile: Tile, sigma: float, size: int) -> Array:
    return _box(tile, jnp.abs(_relief(tile, "bright", sigma)), size)


# Local statistics


@_shared
def _moment(tile: Tile, power: int, size: int) -> Array:
    """About the image's mean, which keeps the differences of moments from cancelling."""
    return _box(tile, (tile.grey - tile.tones.mean) ** power, size)


def mean(tile: Tile, size: int) -> Array:
    return _moment(tile, 1, size) + tile.tones.mean


def deviation(tile: Tile, size: int) -> Array:
    return jnp.sqrt(jnp.maximum(_moment(tile, 2, size) - _moment(tile, 1, size) ** 2, 0))


def variation(tile: Tile, size: int) -> Array:
    return deviation(tile, size) / (mean(tile, size) + _BLACK)


def skewness(tile: Tile, size: int) -> Array:
    first, second, third = (_moment(tile, power, size) for power in (1, 2, 3))
    return (third - 3 * first * second + 2 * first**3) / (deviation(tile, size) + _FLAT) ** 3


def extent(tile: Tile, size: int) -> Array:
    return dilation(tile, size) - erosion(tile, size)


def rank(tile: Tile, sigma: float, spacing: int) -> Array:
    """How many of 7 × 7 pixels are brighter."""
    grid = [(spacing * down, spacing * right) for down in range(-3, 4) for right in range(-3, 4)]
    return fold(tile, "brighter", gaussian(tile, sigma), grid)


def z_score(tile: Tile, sigma: float, size: int) -> Array:
    return (gaussian(tile, sigma) - mean(tile, size)) / (deviation(tile, size) + _FLAT)


def position(tile: Tile, size: int) -> Array:
    """0 at the darkest nearby, and 1 at the mean."""
    darkest = _least(tile, gaussian(tile, 1), size)
    return (gaussian(tile, 1) - darkest) / (jnp.abs(mean(tile, size) - darkest) + _FLAT)


def line_score(tile: Tile, tone: str, sigma: float) -> Array:
    """`best_line` against the roughness around it."""
    return best_line(tile, tone, sigma, 17) / (roughness(tile, sigma, 65) + _FLAT)


def path_score(tile: Tile, tone: str, sigma: float) -> Array:
    """`path_mean` against the roughness around it."""
    return path_mean(tile, tone, sigma, 33) / (roughness(tile, sigma, 65) + _FLAT)


@_shared
def _evidence(tile: Tile, tone: str) -> Array:
    return jnp.tanh(_relief(tile, tone, 1.5) / (3 * roughness(tile, 1.5, 33) + _FLAT))


def path_evidence(tile: Tile, tone: str, length: int) -> Array:
    """As `path_score`, but no pixel can add much, so that a long faint crack beats a dark stone."""
    return _along_path(tile, length, _evidence, tone)
