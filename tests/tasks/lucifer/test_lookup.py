import itertools

import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxevo.tasks.lucifer import lookup

pytestmark = pytest.mark.usefixtures("quick_compiling")

MATRICES = np.array(list(itertools.product([False, True], repeat=9)))


@given(st.integers(0, 10**6), st.sampled_from([3, 30, 10**5]))
def test_the_derived_matrix_has_the_f1_of_brute_force(seed, most):
    rng = np.random.default_rng(seed)
    clear, faults = counts = rng.integers(0, [[most], [9]], (2, 9)) * (rng.random((2, 9)) < 0.7)
    best = (2 * MATRICES @ faults / np.maximum(MATRICES @ (clear + faults) + faults.sum(), 1)).max()
    counts = jnp.asarray(counts.reshape(2, 3, 3), jnp.float32)
    assert float(lookup.judge(counts, lookup.best_matrix(counts)).f1) == pytest.approx(best, rel=1e-6)


def test_the_measures_of_a_case_worked_by_hand():
    score = lookup.judge(np.array([[[1, 9]], [[3, 2]]]), np.array([[True, False]]))
    assert (score.precision, score.recall, score.specificity, score.f1) == (3 / 4, 3 / 5, 9 / 10, 6 / 9)
    nothing = lookup.judge(np.zeros((2, 1, 1)), np.zeros((1, 1), bool))
    assert (nothing.precision, nothing.recall, nothing.specificity, nothing.f1) == (0, 0, 0, 0)


def test_joint_histograms_agree_with_numpy():
    rng = np.random.default_rng(0)
    levels, group = rng.integers(16, size=(3, 999), dtype=np.uint8), rng.integers(4, size=999, dtype=np.int32)
    expected = np.histogramdd((group, levels[2], levels[0]), [range(5), range(17), range(17)])[0]
    np.testing.assert_array_equal(lookup.joint_histograms(levels, group, np.array([[1, 1], [2, 0]]), 4)[1], expected)


def test_levels_are_even_steps_and_the_ends_take_the_rest():
    assert lookup.quantise(np.array([-9, 2, 2.49, 2.5, 9.9, 10, 99], np.float32), 2, 10).tolist() == [
        0,
        0,
        0,
        1,
        15,
        15,
        15,
    ]
