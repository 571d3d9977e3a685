"""Monessy's case study in vectorised NumPy, all seeds at once: a peer for speed, and a second opinion."""

import numpy as np
from scipy.special import ndtr

SOLUTIONS, GENES, LEARNING_RATE = 30, 44, 3
FLIP = 0.1 * ndtr(-1)


def monessy_hits(seeds, cycles=1000, dtype=np.float32):
    """Each seed's hits."""
    rng, each = np.random.default_rng(0), np.arange(seeds)[:, None]
    genes = rng.random((seeds, GENES, SOLUTIONS)) < 0.5
    weights = 1 - rng.random(genes.shape, dtype)
    place_values = (8 * 2.0 ** np.arange(21, -1, -1) / (2**22 - 1)).astype(dtype)
    hits = np.zeros(seeds, int)
    for _ in range(cycles):
        x, y = (place_values @ genes.reshape(seeds, 2, 22, SOLUTIONS).astype(dtype) - 4).swapaxes(0, 1)
        costs = (1 - np.exp(-np.stack([(x - 1) ** 2 + (y + 1) ** 2, (x + 1) ** 2 + (y - 1) ** 2], axis=1))) ** 9
        hits += (costs < 0.4).all(axis=1).sum(axis=1)

        running, draws = weights.cumsum(axis=2), rng.random((seeds, GENES, 1), dtype)
        by_weight = (running[..., :-1] <= draws * running[..., -1:]).sum(axis=2)
        choices = np.where(running[..., -1] > 0, by_weight, (draws[..., 0] * SOLUTIONS).astype(int))
        objectives = rng.integers(2, size=(seeds, GENES))
        normaliser = np.take_along_axis(costs, choices[:, None], axis=2).mean(axis=2)
        rates = np.divide(LEARNING_RATE, normaliser, out=np.zeros_like(normaliser), where=normaliser > 1e-30)
        excess = costs[each, objectives] - costs[each, objectives, choices][..., None]
        weights = np.clip(weights - rates[each, objectives][..., None] * excess, 0, 1)
        prototype = np.take_along_axis(genes, choices[..., None], axis=2)
        genes ^= (genes ^ prototype) & (excess > 0)
        genes ^= rng.random(genes.shape, np.float32) < FLIP
    return hits
