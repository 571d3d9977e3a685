"""Lucifer's operators in SciPy: the oracle for the tests, and the peer for speed. It too shares what it can."""

import re
from functools import cache, reduce

import numpy as np
from scipy import ndimage

ARROWS = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]
SIGN = {"dark": -1, "bright": 1}


def parsed(name):
    """The function and the arguments that an operator's name spells."""
    arguments = {key: text if text.isalpha() else float(text) for key, text in re.findall(r"(\w+)=([\w.]+)", name)}
    return name.partition("(")[0], {key: int(v) if str(v).endswith(".0") else v for key, v in arguments.items()}


def footprint(length, angle):
    mask, half = np.zeros((length, length), bool), length // 2
    slope = np.tan(np.radians(angle))
    for step in range(-half, half + 1):
        down, right = (round(step * slope), step) if abs(slope) <= 1 else (step, round(step / slope))
        mask[half + down, half + right] = True
    return mask


def neighbour(values, down, right):
    return np.roll(values, (-down, -right), (0, 1))


class Bank:
    """Calling it with a name gives that operator's image. `border` must be wider than any operator looks."""

    def __init__(self, image, border):
        self.image, self.border, self.grey = image, border, np.pad(image, border, "symmetric")
        self.darkest, self.median = map(float, np.percentile(image, [0.5, 50]))
        shared = "gaussian logarithm relief curvatures oriented_line erosion dilation tophat arm path_mean moment"
        for name in [*shared.split(), "roughness", "evidence", "deviation", "mean"]:
            setattr(self, name, cache(getattr(self, name)))

    def __call__(self, name):
        function, arguments = parsed(name)
        inner = slice(self.border, -self.border or None)
        return getattr(self, function)(*arguments.values())[inner, inner]

    def relief(self, tone, sigma):
        return SIGN[tone] * self.log_dog(sigma, 4 * sigma)

    def slope(self, values, angle):
        down, right = ARROWS[angle // 45]
        return (neighbour(values, down, right) - neighbour(values, -down, -right)) / 2

    def gaussian(self, sigma):
        return ndimage.gaussian_filter(self.grey, sigma, truncate=3)

    def derivative(self, sigma, angle):
        return self.slope(self.gaussian(sigma), angle)

    def gradient(self, sigma):
        return np.hypot(*np.gradient(self.logarithm(sigma)))

    def curvatures(self, sigma):
        smooth = self.logarithm(sigma)
        yy, xx = (ndimage.correlate1d(smooth, [1, -2, 1], axis) for axis in (0, 1))
        root = np.sqrt((xx - yy) ** 2 + 4 * np.gradient(np.gradient(smooth, axis=0), axis=1) ** 2)
        return (xx + yy - root) / 2, (xx + yy + root) / 2

    def ridge(self, tone, sigma):
        lesser, greater = self.curvatures(sigma)
        return greater if tone == "dark" else -lesser

    def oriented_line(self, sigma, length, angle):
        return ndimage.correlate(self.relief("bright", sigma), footprint(length, angle) / length)

    def best_line(self, tone, sigma, length):
        return reduce(np.maximum, (SIGN[tone] * self.oriented_line(sigma, length, a) for a in np.arange(0, 180, 22.5)))

    def line_contrast(self, sigma, length):
        return np.ptp([self.oriented_line(sigma, length, angle) for angle in np.arange(0, 180, 22.5)], axis=0)

    def gabor(self, wavelength, angle):
        waves, along = self.grey - self.gaussian(wavelength / 2), np.arange(-1.5 * wavelength, 1.5 * wavelength + 1)
        bell = np.exp(-2 * (along / wavelength) ** 2)
        for axis, part in enumerate((np.sin(np.radians(angle)), np.cos(np.radians(angle)))):
            waves = ndimage.convolve1d(waves, bell / bell.sum() * np.exp(2j * np.pi * part * along / wavelength), axis)
        return np.abs(waves)

    def erosion(self, size):
        return ndimage.grey_erosion(self.grey, size)

    def dilation(self, size):
        return ndimage.grey_dilation(self.grey, size)

    def opening(self, size):
        return ndimage.grey_dilation(self.erosion(size), size)

    def closing(self, size):
        return ndimage.grey_erosion(self.dilation(size), size)

    def tophat(self, tone, sigma, size):
        return (ndimage.black_tophat if tone == "dark" else ndimage.white_tophat)(self.logarithm(sigma), size)

    def share_of_peak(self, tone, sigma, size):
        return self.tophat(tone, sigma, 25) / (ndimage.maximum_filter(self.tophat(tone, sigma, 25), size) + 0.01)

    def line_opening(self, tone, length):
        shapes = (footprint(length, angle) for angle in range(0, 180, 45))
        return reduce(np.maximum, (ndimage.grey_opening(self.relief(tone, 1), footprint=shape) for shape in shapes))

    def arm(self, join, tone, sigma, heading, steps):
        own, done = self.relief(tone, sigma) if sigma else self.evidence(tone), {28: 14, 16: 8, 8: 4}.get(steps, 0)
        arm = self.arm(join, tone, sigma, heading, done) if done else own
        for _ in range(steps - done):
            arm = join(own, reduce(np.maximum, (neighbour(arm, *ARROWS[(heading + t) % 8]) for t in (-1, 0, 1))))
        return arm

    def best_path(self, join, tone, sigma, length):
        arms = [self.arm(join, tone, sigma, heading, length // 2) for heading in range(8)]
        return reduce(np.maximum, (join(arms[heading], arms[heading + 4]) for heading in range(4)))

    def path_mean(self, tone, sigma, length):
        return (self.best_path(np.add, tone, sigma, length) - self.relief(tone, sigma)) / length

    def path_erosion(self, tone, length):
        return self.best_path(np.minimum, tone, 1, length)

    def path_nearby(self, tone, sigma, size):
        return ndimage.maximum_filter(self.path_mean(tone, sigma, 33), size)

    def gamma(self, exponent):
        return self.grey**exponent

    def logarithm(self, sigma):
        return ndimage.gaussian_filter(np.log(self.grey + 0.04), sigma, truncate=3)

    def by_median(self, sigma):
        return (self.gaussian(sigma) + 0.04) / (self.median + 0.04)

    def standardised(self, sigma):
        return (self.gaussian(sigma) - self.image.mean()) / (self.image.std() + 0.01)

    def stretched(self, sigma):
        return ((self.gaussian(sigma) - self.darkest) / (self.median - self.darkest + 0.01)).clip(max=1)

    def flattened(self, sigma, size):
        return (self.gaussian(sigma) + 0.04) / (self.mean(size) + 0.04)

    def dog(self, inner, outer):
        return self.gaussian(inner) - self.gaussian(outer)

    def log_dog(self, inner, outer):
        return self.logarithm(inner) - self.logarithm(outer)

    def brighter(self, values, steps, spacing):
        return (neighbour(values, spacing * down, spacing * right) > values for down, right in steps)

    def binary_pattern(self, radius):
        return sum(bits.view(np.uint8) << place for place, bits in enumerate(self.brighter(self.grey, ARROWS, radius)))

    def brighter_neighbours(self, radius):
        return sum(bits.view(np.uint8) for bits in self.brighter(self.gaussian(1), ARROWS, radius))

    def dissimilarity(self, distance, angle):
        other = neighbour(self.grey, *(distance * part for part in ARROWS[angle // 45]))
        return ndimage.uniform_filter(np.abs(self.grey - other), 15)

    def coherence(self, sigma, size):
        y, x = np.gradient(self.gaussian(sigma))
        xx, yy, xy = (ndimage.uniform_filter(product, size) for product in (x * x, y * y, x * y))
        return np.sqrt((xx - yy) ** 2 + 4 * xy**2) / (xx + yy + 1e-6)

    def roughness(self, sigma, size):
        return ndimage.uniform_filter(np.abs(self.relief("dark", sigma)), size)

    def moment(self, power, size):
        return ndimage.uniform_filter(reduce(np.multiply, [self.grey] * power), size)

    def mean(self, size):
        return self.moment(1, size)

    def deviation(self, size):
        return np.sqrt((self.moment(2, size) - self.mean(size) ** 2).clip(0))

    def variation(self, size):
        return self.deviation(size) / (self.mean(size) + 0.04)

    def skewness(self, size):
        mean, spread = self.mean(size), self.deviation(size)
        return (self.moment(3, size) - mean * (3 * spread**2 + mean**2)) / ((spread + 0.01) * (spread + 0.01) ** 2)

    def extent(self, size):
        return self.dilation(size) - self.erosion(size)

    def rank(self, sigma, spacing):
        square = np.argwhere(np.ones((7, 7))) - 3
        return sum(bits.view(np.uint8) for bits in self.brighter(self.gaussian(sigma), square, spacing))

    def z_score(self, sigma, size):
        return (self.gaussian(sigma) - self.mean(size)) / (self.deviation(size) + 0.01)

    def position(self, size):
        darkest = ndimage.minimum_filter(self.gaussian(1), size)
        return (self.gaussian(1) - darkest) / (np.abs(self.mean(size) - darkest) + 0.01)

    def line_score(self, tone, sigma):
        return self.best_line(tone, sigma, 17) / (self.roughness(sigma, 65) + 0.01)

    def path_score(self, tone, sigma):
        return self.path_mean(tone, sigma, 33) / (self.roughness(sigma, 65) + 0.01)

    def evidence(self, tone):
        return np.tanh(self.relief(tone, 1.5) / (3 * self.roughness(1.5, 33) + 0.01))

    def path_evidence(self, tone, length):
        return (self.best_path(np.add, tone, None, length) - self.evidence(tone)) / length
