import jax
import moocore
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from jaxevo import InputError, crowding_distance, pareto_rank
from jaxevo.ops.sorting import sort_order

INF, NAN = np.inf, np.nan
AWKWARD = st.sampled_from([0.0, -0.0, 1.0, 2.0, -1.0, INF, -INF, NAN, 3e38, -3e38])


def peeled(points):
    """Ranks by the definition."""
    ranks, left = np.zeros(len(points), int), set(np.flatnonzero(~np.isnan(points).any(axis=1)))
    fronts = 0
    while left:
        best = {
            i for i in left if not any((points[j] <= points[i]).all() and (points[j] < points[i]).any() for j in left)
        }
        ranks[list(best)], left, fronts = fronts, left - best, fronts + 1
    return np.where(np.isnan(points).any(axis=1), fronts, ranks)


@pytest.mark.parametrize(
    ("points", "ranks"),
    [
        ([(0, 1), (1, 0), (2, 2), (-1, 5), (-1, 6)], [0, 0, 1, 0, 1]),
        ([(0, 1), (0, 1), (0, 2), (1, 1), (1, 0)], [0, 0, 1, 1, 0]),
        ([(NAN, -9), (INF, INF), (-INF, 0), (0, 1)], [3, 2, 0, 1]),
        ([(0.0, 1), (-0.0, 1), (-0.0, 2), (0.0, 0)], [1, 1, 2, 0]),
        ([3, 1, 2, 1], [2, 0, 1, 0]),
        ([(4, 4)], [0]),
        ([(1, 1, 1)] * 3, [0, 0, 0]),
        ([(i, i, i) for i in range(33)], list(range(33))),
        (np.zeros((0, 2)), []),
    ],
)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_ranks_worked_by_hand(points, ranks, dtype):
    assert pareto_rank(np.array(points, dtype)).tolist() == ranks


@pytest.mark.parametrize("objectives", [2, 3, 5])
@pytest.mark.parametrize("count", [400, 1500])
@pytest.mark.parametrize("levels", [4, 10**6])
def test_ranks_agree_with_moocore(objectives, count, levels):
    points = np.random.default_rng(levels).integers(-levels, levels, (3, count, objectives)).astype(np.float32)
    expected = np.array([moocore.pareto_rank(one) for one in points])
    np.testing.assert_array_equal(jax.jit(jax.vmap(pareto_rank))(points), expected - expected.min())


@given(
    st.sampled_from([1, 2, 3]).flatmap(lambda m: arrays(np.float32, (9, m), elements=AWKWARD.map(np.float32))),
    arrays(bool, 9),
)
def test_awkward_values_and_masked_rows(points, mask):
    ranks = np.asarray(pareto_rank(points, mask))
    np.testing.assert_array_equal(ranks[mask], peeled(points[mask]))
    assert (ranks[~mask] == 9).all()
    crowding = np.asarray(crowding_distance(points, ranks, mask))
    assert (crowding >= 0).all()
    np.testing.assert_array_equal(crowding, crowding_distance(np.where(mask[:, None], points, 7), ranks * mask, mask))


def test_differences_below_single_precision_still_rank():
    assert pareto_rank(np.array([[1 + 1e-12, 0], [1, 0], [1e300, 0], [1e301, 0]])).tolist() == [1, 0, 2, 3]
    assert pareto_rank(np.array([2**40 + 1, 2**40, 5])).tolist() == [2, 1, 0]


@pytest.mark.parametrize("objectives", [2, 3])
def test_50000_points_need_no_square_array(objectives):
    points = np.random.default_rng(0).random((50_000, objectives), np.float32)
    program = jax.jit(lambda p: (ranks := pareto_rank(p), crowding_distance(p, ranks))).lower(points).compile()
    assert program.memory_analysis().temp_size_in_bytes < 20e6
    expected = moocore.pareto_rank(points)
    np.testing.assert_array_equal(program(points)[0], expected - expected.min())


@pytest.mark.parametrize(
    ("points", "ranks", "crowding"),
    [
        ([(0, 10), (1, 9), (2, 8), (6, 4), (10, 0)], [0] * 5, [INF, 0.4, 1.0, 1.6, INF]),
        ([(0, 3, 5), (1, 2, 5), (2, 1, 5), (3, 0, 5)], [0] * 4, [INF, 4 / 3, 4 / 3, INF]),
        (
            [(0, 2), (10, 50), (1, 1), (20, 40), (2, 0), (40, 20), (50, 10)],
            [0, 7, 0, 7, 0, 7, 7],
            [INF, INF, 2, 1.5, INF, 1.5, INF],
        ),
        ([(1, 1)] * 3, [0] * 3, [0, 0, 0]),
        ([(1, 1)], [0], [INF]),
        ([(0, 2), (NAN, 0), (1, 1), (2, 0)], [0] * 4, [INF, 0, 2, INF]),
    ],
)
def test_crowding_worked_by_hand(points, ranks, crowding):
    np.testing.assert_allclose(crowding_distance(np.array(points), np.array(ranks)), crowding, rtol=1e-6)


@pytest.mark.parametrize("count", [1, 17, 200, 1000])
def test_sorting_is_stable_and_agrees_with_numpy(count):
    rng = np.random.default_rng(count)
    first = rng.choice([0, 1, 2**31 - 1], count).astype(np.int32)
    second = rng.choice([-INF, -1.5, -0.0, 0.0, 2, INF], count).astype(np.float32)
    np.testing.assert_array_equal(jax.jit(sort_order)(first, second), np.lexsort((second, first)))


def test_wrong_shapes_are_named():
    with pytest.raises(InputError, match=r"points must have shape .* \[2, 2, 2\]"):
        pareto_rank(np.zeros((2, 2, 2)))
    with pytest.raises(InputError, match=r"mask must have shape \[3\]"):
        pareto_rank(np.zeros((3, 2)), np.ones(2, bool))
