"""Designing a filter: try every pair of operators with its best matrix, on images that the matrix has not seen."""

from collections.abc import Sequence
from dataclasses import replace

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxevo import hardware
from jaxevo.progress import stage
from jaxevo.tasks.lucifer import bank
from jaxevo.tasks.lucifer.examples import Examples, Images
from jaxevo.tasks.lucifer.filter import Filter
from jaxevo.tasks.lucifer.lookup import LEVELS, best_matrix, judge, smoothed
from jaxevo.tasks.lucifer.sample import FOLDS, PAIRS, take_sample


def train(images: Images, goals: Images, *, fault: str | None = None, progress: bool = True) -> Filter:
    """The filter that best finds, in `images`, the faults that `goals` mark.

    Each is a folder, a file, an array, or a list of files or arrays. Folders pair by name. `fault` is the faults'
    colour in the goals, "white" or "black"; by default the rarer one.
    """
    return train_on(Examples(images, goals, fault), progress)


def train_on(examples: Examples, progress: bool) -> Filter:
    """`train`, for examples that are already paired."""
    with stage("applying 256 operators", progress) as advance:
        sample = take_sample(examples, advance)
    # With all faults in one part of the examples, leaving it out would leave nothing to learn from.
    can_leave_out = len(np.unique(sample.fold[sample.is_fault])) > 1
    with stage(f"trying {len(PAIRS):,} pairs", progress) as advance:
        merits = sample.over_pairs(_unseen_f1 if can_leave_out else _seen_f1, FOLDS, advance)
    pair = PAIRS[merits.argmax()].tolist()
    found = counted_filter(pair, sample.scales, np.zeros((LEVELS, LEVELS), bool), examples)
    return replace(found, matrix=np.asarray(_fitted(jnp.asarray(found.counts.astype(np.float32)))))


def counted_filter(pair: Sequence[int], scales: np.ndarray, matrix: np.ndarray, examples: Examples) -> Filter:
    """The filter of two operators, by number, with its counts over every pixel of the examples."""
    found = Filter((bank.NAMES[pair[0]], bank.NAMES[pair[1]]), scales[list(pair)], matrix, np.zeros(0))
    return replace(found, counts=found.count(examples))


@hardware.jit()
def _fitted(counts: Array) -> Array:
    return best_matrix(smoothed(counts))


@hardware.jit()
def _unseen_f1(counts: Array) -> Array:
    """For `counts` [pairs, folds, ...], the mean F1 of the folds with faults, each under the others' matrix.

    In a mean over folds one large, easy fault cannot outvote the rest, as it does when pixels are pooled.
    """
    score = judge(counts, _fitted(jnp.maximum(counts.sum(axis=1, keepdims=True) - counts, 0)))
    has_faults = score.hits + score.misses > 0
    # False alarms in the folds without faults are shared out among the others.
    shared = score.false_alarms.sum(axis=1, where=~has_faults) / has_faults.sum(axis=1).astype(jnp.float32)
    return score._replace(false_alarms=score.false_alarms + shared[:, None]).f1.mean(axis=1, where=has_faults)


@hardware.jit()
def _seen_f1(counts: Array) -> Array:
    return judge(counts.sum(axis=1), _fitted(counts.sum(axis=1))).f1
