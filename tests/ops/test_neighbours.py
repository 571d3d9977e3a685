import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

import jaxevo as je
from jaxevo import InputError, novelty
from jaxevo.ops import mean_distance, neighbours

pytestmark = pytest.mark.usefixtures("quick_compiling")


def test_a_twin_is_a_neighbour_but_oneself_is_not():
    population, archive = [(10, 0), (10, 0), (0, 3)], [(0, 0)]
    assert novelty(population, archive, k=1).tolist() == [0, 0, 3]
    assert novelty(population, archive, k=1, include_population=False).tolist() == [10, 10, 3]


def test_the_mean_is_over_the_neighbours_that_there_are():
    padded = np.array([(0, 4), (0, 0), (np.nan, 0)])
    scores = novelty(np.array([(0, 0), (3, 0), (1, 1)]), padded, 15, np.array([1, 1, 0]), np.array([1, 0, 1]))
    np.testing.assert_array_equal(scores, [3.5, 4, np.nan])


@pytest.mark.parametrize("archive", [None, [], np.zeros((0, 2))])
def test_without_neighbours_novelty_is_large_and_finite(archive):
    assert novelty(np.eye(2), archive, include_population=False).tolist() == [np.float32(1e30)] * 2
    assert novelty(np.ones((1, 2)), archive).tolist() == [np.float32(1e30)]


def test_small_distances_far_from_the_origin_survive():
    np.testing.assert_allclose(novelty(np.array([(200, 200), (200.01, 200)])), 0.01, rtol=2e-3)


def check_against_scipy(dimensions, k, levels, queries=101):
    rng = np.random.default_rng(k)
    behaviours, archive = (rng.integers(levels, size=(3, n, dimensions)).astype(np.float32) for n in (queries, 2500))
    used = np.arange(2500) < np.array([[130], [2500], [777]])
    scores = jax.vmap(lambda b, a, m: novelty(b, a, k, archive_mask=m))(behaviours, archive, used)
    for own, stored, mask, found in zip(behaviours, archive, used, scores, strict=True):
        distances = cKDTree(np.vstack([own, stored[mask]])).query(own, k + 1)[0]
        np.testing.assert_allclose(found, distances[:, 1:].mean(axis=1), rtol=1e-5)


@pytest.mark.parametrize(("dimensions", "k", "levels"), [(2, 15, 12), (2, 15, 10**5), (1, 1, 500), (7, 100, 3)])
def test_novelty_agrees_with_scipy(dimensions, k, levels):
    check_against_scipy(dimensions, k, levels)


@pytest.mark.parametrize(("dimensions", "k", "levels"), [(2, 15, 12), (2, 15, 10**5), (1, 1, 500), (3, 40, 1)])
def test_the_novelty_of_a_large_population_agrees_with_scipy(dimensions, k, levels):
    check_against_scipy(dimensions, k, levels, queries=901)


@pytest.mark.parametrize(("archived", "include_population"), [(3, False), (128, False), (0, True), (200, True)])
def test_searching_in_slabs_gives_the_bits_of_searching_everything(archived, include_population, monkeypatch):
    rng = np.random.default_rng(archived)
    behaviours, archive = (rng.standard_cauchy((count, 2)).astype(np.float32) for count in (704, archived))
    behaviours[::50] = np.nan
    arguments = behaviours, archive, 15, rng.random(704) < 0.8
    in_slabs = novelty(*arguments, include_population=include_population)
    jax.clear_caches()
    monkeypatch.setattr(neighbours, "_LEAST_FOR_SLABS", np.inf)
    np.testing.assert_array_equal(in_slabs, novelty(*arguments, include_population=include_population))
    jax.clear_caches()


def test_novelty_agrees_with_scipy_when_shaped_for_an_accelerator(accelerator_shapes):
    check_against_scipy(2, 15, 12)


def test_mean_distance_agrees_with_scipy():
    points = np.random.default_rng(0).normal(size=(50, 3))
    mask = np.arange(50) % 7 > 0
    np.testing.assert_allclose(
        mean_distance(points, mask)[mask], cdist(points[mask], points[mask]).mean(axis=1), rtol=1e-5
    )


def test_bad_arguments_are_named():
    with pytest.raises(InputError, match="2 columns, but the archive has 3"):
        novelty(np.zeros((4, 2)), np.zeros((4, 3)))
    with pytest.raises(InputError, match="k must be"):
        novelty(np.zeros((4, 2)), k=0)


@pytest.mark.parametrize("k", [3, 70])
def test_a_users_distance_sees_behaviours_in_their_own_shape(k):
    def furthest_apart(first, second):
        return jnp.linalg.norm(first - second, axis=1).max()

    paths, archive = np.split(np.random.default_rng(0).random((120, 5, 2), np.float32), [30])
    table = np.linalg.norm(paths[:, None] - np.concatenate([paths, archive]), axis=-1).max(axis=-1)
    expected = np.sort(table)[:, 1 : k + 1].mean(axis=1)
    np.testing.assert_allclose(je.novelty(paths, archive, k, distance=furthest_apart), expected, rtol=1e-5)

    values, everyone = jnp.asarray(paths), jnp.ones(30, bool)
    diverse = je.Diversity(distance=furthest_apart).score(None, values, everyone, everyone)[0]
    np.testing.assert_allclose(-diverse, table[:, :30].mean(axis=1), rtol=1e-5)
    novel = je.Novelty(k=3, capacity=4, distance=furthest_apart)
    scores = novel.score(novel.init(jax.ShapeDtypeStruct((5, 2), np.float32)), values, everyone, everyone)[0]
    np.testing.assert_allclose(-scores, np.sort(table[:, :30])[:, 1:4].mean(axis=1), rtol=1e-5)
