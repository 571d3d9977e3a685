import jax
import moocore
import numpy as np
import pytest
from pymoo.indicators.igd_plus import IGDPlus

from jaxevo import InputError, hypervolume, igd_plus

pytestmark = pytest.mark.usefixtures("quick_compiling")


@pytest.mark.parametrize(
    ("points", "reference", "volume"),
    [
        ([(-1, -2, -1), (-2, -1, -1)], (0, 0, 0), 3),
        ([(1, 2), (1, 2), (2, 1), (2.5, 2.5), (0, 3), (9, 0), (np.nan, 0), (0, np.inf)], (3, 3), 3),
        ([(4, 4)], (3, 3), 0),
        ([(-np.inf, 1), (0, 0)], (3, 3), np.inf),
        ([(-np.inf, 3), (0, 0)], (3, 3), 9),
        ([4, 2, 7], 5, 3),
        (np.zeros((0, 2)), (1, 1), 0),
    ],
)
def test_hypervolumes_worked_by_hand(points, reference, volume):
    assert hypervolume(np.array(points), reference) == volume


def on_a_sphere(count, objectives):
    points = np.abs(np.random.default_rng(count).normal(size=(count, objectives)))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


@pytest.mark.parametrize(("count", "objectives"), [(300, 2), (300, 3), (60, 4), (30, 5), (8, 7)])
@pytest.mark.parametrize("decimals", [1, 6])
def test_exact_hypervolume_agrees_with_moocore(count, objectives, decimals):
    points, reference = on_a_sphere(count, objectives).round(decimals), np.linspace(0.9, 1.2, objectives)
    masks = np.array([np.ones(count, bool), np.arange(count) % 3 > 0])
    volumes = jax.vmap(hypervolume, (None, None, 0))(points, reference, masks)
    np.testing.assert_allclose(volumes, [moocore.hypervolume(points[mask], ref=reference) for mask in masks], rtol=1e-5)


@pytest.mark.parametrize(("count", "objectives"), [(300, 5), (40, 8)])
def test_estimated_hypervolume_is_within_its_stated_error(count, objectives):
    points, reference = on_a_sphere(count, objectives), np.full(objectives, 1.1)
    error = float(hypervolume(points, reference)) - moocore.hypervolume(points, ref=reference)
    assert abs(error) < 3 * 0.002 * np.prod(reference - points.min(axis=0))


@pytest.mark.parametrize("objectives", [2, 3])
def test_igd_plus_agrees_with_moocore_and_pymoo(objectives):
    front, points = on_a_sphere(200, objectives), 1.1 * on_a_sphere(30, objectives) - 0.03
    found = igd_plus(np.vstack([points, [[np.nan] * objectives, [0] * objectives]]), front, np.arange(32) < 31)
    np.testing.assert_allclose([moocore.igd_plus(points, ref=front), IGDPlus(front)(points)], float(found), rtol=1e-5)
    assert igd_plus(points, front, np.zeros(30, bool)) == np.inf


def test_a_reference_of_the_wrong_length_is_named():
    with pytest.raises(InputError, match=r"2 objectives, but the reference has shape \[3\]"):
        hypervolume(np.zeros((4, 2)), (1, 1, 1))
