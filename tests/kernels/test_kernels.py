"""The kernels against the oracles: on a Hopper GPU as they are, and elsewhere in emulation."""

import jax
import jax.numpy as jnp
import moocore
import numpy as np
import pytest
from scipy.spatial.distance import cdist

import jaxevo as je
from jaxevo import hardware
from jaxevo.kernels.spelling import spelled_out
from jaxevo.ops import mean_distance
from jaxevo.papers import catalogue
from tests.helpers import REFERENCE, assert_same_bits, networks_of, row
from tests.tasks import plain_maze


def test_a_function_spelled_out_gives_each_thread_its_own_result():
    def function(constants, point):
        first, second = constants.reshape(2, 3).T[1:]
        table = jnp.stack([first, second]) * point[None, :2]
        return jnp.concatenate([jnp.where(table > 0, table, -1).max(axis=0), jnp.sqrt(point[2:])])

    rng = np.random.default_rng(0)
    constants, points = rng.normal(size=6).astype(np.float32), rng.random((3, 5), np.float32)
    found = spelled_out(function, list(constants), 3)(list(points))
    np.testing.assert_array_equal(found, jax.vmap(function, (None, 1), 1)(constants, points))


def test_the_reference_controllers_end_where_they_should(kernels):
    cases = REFERENCE["cases"]
    ends = je.Maze.hard().evaluate(networks_of([case["controller"] for case in cases]))["behaviour"]
    assert np.linalg.norm(np.asarray(ends) - [case["end"] for case in cases], axis=1).max() < 0.1


def test_paths_agree_with_a_plain_simulation_in_any_company(kernels):
    walls = [(60, 430, 130, 445), (100, 480, 100, 480)]
    maze = je.Maze.hard(walls=walls, laser_angles=(-90, 10), laser_range=(40, 70), heading=200, steps=14, samples=3)
    networks = je.Graph(6, 2, (0, 17), (0, 43), neuron_capacity=19, link_capacity=43).sample(jax.random.key(0), 300)
    outcomes = jax.device_get(maze.evaluate(networks))
    networks = jax.device_get(networks)
    paths = np.array([plain_maze.path(maze, networks[robot]) for robot in range(300)])
    errors = np.abs(outcomes["behaviour"] - paths[:, [4, 9, 14]]).max(axis=(1, 2))
    errors += np.abs(outcomes["fitness"] + np.linalg.norm(paths - maze.goal, axis=-1).min(axis=1))
    assert np.sort(errors)[-4] < 0.01  # a few robots may be chaotic
    assert_same_bits(maze.evaluate(networks[:7]), row(outcomes, slice(7)))


@pytest.mark.parametrize(
    ("count", "objectives", "levels", "dtype"),
    [(3, 2, 2, np.float16), (400, 2, 10**6, np.float32), (400, 5, 2**32, np.uint32), (2100, 3, 6, np.float32)],
)
def test_ranks_agree_with_moocore(count, objectives, levels, dtype, kernels):
    points = np.random.default_rng(count).integers(levels, size=(2, 3, count, objectives)).astype(dtype)
    expected = np.array([[moocore.pareto_rank(one.astype(float)) for one in row] for row in points])
    np.testing.assert_array_equal(jax.vmap(jax.vmap(je.pareto_rank))(points), expected - expected.min())


@pytest.mark.parametrize(("dimensions", "k", "levels"), [(2, 15, 12), (5, 2, 10**4)])
def test_distances_agree_with_scipy(dimensions, k, levels, kernels):
    rng = np.random.default_rng(k)
    behaviours, archive = (rng.integers(levels, size=(3, n, dimensions)).astype(np.float32) for n in (131, 302))
    mask, used = rng.random(131) < 0.9, np.arange(302) < np.array([[0], [302], [77]])
    novel = jax.vmap(lambda own, stored, rows: je.novelty(own, stored, k, mask, rows))(behaviours, archive, used)
    diverse = jax.jit(jax.vmap(lambda own: mean_distance(own, mask)))(behaviours)
    for run in range(3):
        own = behaviours[run][mask]
        table = cdist(own, np.vstack([own, archive[run][used[run]]]))
        np.testing.assert_allclose(np.asarray(novel)[run, mask], np.sort(table)[:, 1 : k + 1].mean(axis=1), rtol=1e-5)
        np.testing.assert_allclose(np.asarray(diverse)[run, mask], table[:, : len(own)].mean(axis=1), rtol=1e-5)


@pytest.mark.skipif(jax.__version_info__ < (0, 11), reason="the kernels need JAX 0.11")
def test_the_kernels_lower_for_cuda(accelerator_shapes, monkeypatch):
    monkeypatch.setattr(hardware, "has_kernels", lambda: True)
    experiment = catalogue.experiment("fitness+diversity+novelty")
    runs = jax.jit(jax.vmap(lambda key: je.run(experiment, key, 5)))
    program = runs.trace(jax.random.split(jax.random.key(0), 4)).lower(lowering_platforms=("cuda",)).as_text()
    assert program.count("custom_call @mosaic_gpu") == 4  # episodes, diversity, novelty and ranks
