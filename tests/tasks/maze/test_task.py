import json

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import jaxevo as je
from jaxevo.tasks.maze import rules
from tests.helpers import REFERENCE, networks_of
from tests.tasks import plain_maze

CASES = REFERENCE["cases"]


@pytest.fixture(scope="module")
def controllers():
    return networks_of([case["controller"] for case in CASES])


def test_the_built_in_maze_is_the_reference_world(tmp_path):
    (tmp_path / "maze.json").write_text(json.dumps(REFERENCE["world"]))
    jax.tree.map(np.testing.assert_array_equal, je.load_maze(tmp_path / "maze.json"), je.Maze.hard())


def test_all_60_reference_controllers_end_where_they_should(controllers):
    outcomes = je.Maze.hard().evaluate(controllers)
    assert len(CASES) == 60
    assert np.linalg.norm(np.asarray(outcomes["behaviour"]) - [case["end"] for case in CASES], axis=1).max() < 0.1
    # The references measure fitness from the first step on; ours includes the start, 410.19 from the goal.
    expected = np.maximum([case["fitness"] for case in CASES], -np.hypot(12.5, 410))
    np.testing.assert_allclose(outcomes["fitness"], expected, atol=0.1)


@pytest.mark.parametrize(
    "changes",
    [
        {"radius": 2, "speed": 3.9, "heading": 200},
        {"walls": [(60, 430, 130, 445), (100, 470, 100, 470)], "laser_angles": (-90, 10, 180), "laser_range": 40},
        {"walls": [], "laser_angles": (), "goal": (95, 455)},
        {"laser_angles": range(0, 360, 9)},
    ],
    ids=["sharp turns", "an open map with a post", "no walls or lasers", "forty lasers"],
)
def test_other_worlds_agree_with_a_plain_simulation(changes):
    maze = je.Maze.hard(steps=12, **changes)
    networks = je.Graph(maze.inputs, 2, (0, 4), neuron_capacity=6).sample(jax.random.key(0), 24)
    paths = np.asarray(maze.paths(networks))
    errors = [np.abs(paths[i] - plain_maze.path(maze, networks[i])).max() for i in range(24)]
    assert np.sort(errors)[-2] < 0.01  # one robot may be chaotic
    outcomes = maze.evaluate(networks)
    np.testing.assert_array_equal(outcomes["behaviour"], paths[:, -1])
    np.testing.assert_allclose(outcomes["fitness"], -np.linalg.norm(paths - maze.goal, axis=-1).min(axis=1), rtol=1e-5)


def side(a, b, point):
    return np.sign((b - a)[..., 0] * (point - a)[..., 1] - (b - a)[..., 1] * (point - a)[..., 0])


@pytest.fixture(scope="module")
def random_robots():
    return je.Graph(7, 2, (0, 2), (8, 14), neuron_capacity=4).sample(jax.random.key(1), 64)


@given(seed=st.integers(0, 10**6), radius=st.floats(0.5, 10), haste=st.sampled_from([0.3, 1, 1.999]))
def test_no_robot_ever_crosses_or_touches_a_wall(random_robots, seed, radius, haste):
    walls = np.random.default_rng(seed).uniform(-15, 15, (11, 4)).astype(np.float32) * np.float32(radius)
    assume(min(plain_maze.distance_to_wall(0, 0, *wall) for wall in walls) > 1.01 * radius)
    maze = je.Maze(walls, (0, 0), (50, 50), radius=radius, speed=haste * radius, laser_range=9 * radius, steps=300)
    paths = np.asarray(maze.paths(random_robots), float)
    assert np.ptp(paths) > radius / 10
    here, there = paths[:, :-1], paths[:, 1:]
    for a, b in walls.reshape(-1, 2, 2).astype(float):
        assert not (
            (side(a, b, here) * side(a, b, there) < 0) & (side(here, there, a) * side(here, there, b) <= 0)
        ).any()
        along = np.clip((paths - a) @ (b - a) / ((b - a) @ (b - a)), 0, 1)
        assert np.linalg.norm(paths - a - along[..., None] * (b - a), axis=-1).min() > 0.9999 * radius


def test_a_bearing_on_a_border_belongs_to_the_next_quarter():
    pose = rules.Pose(jnp.array([-1.0, 0, 1, 0]), jnp.array([0.0, -1, 0, 1]), jnp.ones(4), jnp.zeros(4))
    np.testing.assert_array_equal(rules.compass(jnp.zeros(2), pose), np.eye(4))


def test_a_long_circle_keeps_its_radius():
    circling = networks_of([{"inputs": 4, "outputs": 2, "bias": [-2, -1], "links": []}], 2, 1)
    path = np.asarray(je.Maze([], (0, 0), (1, 1), laser_angles=(), steps=200_000).paths(circling))[0]
    assert np.ptp(path[-2000:, 0]) == pytest.approx(np.ptp(path[:2000, 0]), rel=1e-4)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"speed": 20}, "could jump a wall"),
        ({"start": (15, 300)}, "within the robot's radius of a wall"),
        ({"walls": [(1, 2, 3)]}, "rows of x1 y1 x2 y2"),
        ({"walls": [(1, 2, 3, 4), (1, 2)]}, "rows of x1 y1 x2 y2"),
        ({"walls": np.zeros((10_001, 4))}, "limit is 10,000"),
        ({"goal": (np.nan, 0)}, "goal must be a point"),
        ({"goal": "here"}, "goal must be a point"),
        ({"radius": 0}, "above 0"),
    ],
)
def test_impossible_worlds_are_refused(changes, message):
    with pytest.raises(je.InputError, match=message):
        je.Maze.hard(**changes)


def test_an_impossible_traced_speed_gives_nan(random_robots):
    fitness = jax.vmap(lambda speed: je.Maze.hard(speed=speed, steps=5).evaluate(random_robots)["fitness"])(
        jnp.array([3.0, 30])
    )
    assert np.isnan(fitness).all(axis=1).tolist() == [False, True]


def test_the_wrong_kind_of_individual_is_named():
    with pytest.raises(je.InputError, match="7 inputs and 2 outputs, not 3 and 2"):
        je.Maze.hard().evaluate(je.Graph(3, 2).sample(jax.random.key(0), 2))
    with pytest.raises(je.InputError, match="needs networks"):
        je.Maze.hard().evaluate(np.zeros((2, 5)))


def test_samples_lie_on_the_path_at_even_times(random_robots):
    maze = je.Maze.hard(steps=50, samples=4)
    expected = np.asarray(maze.paths(random_robots))[:, [12, 25, 37, 50]]
    np.testing.assert_array_equal(maze.evaluate(random_robots)["behaviour"], expected)


def test_many_lasers_with_their_own_ranges_agree_with_a_plain_reference():
    angles, ranges = np.linspace(-180, 170, 36), np.resize([60, 150], 36)
    maze = je.Maze.hard(laser_angles=angles, laser_range=ranges, heading=7)
    walls = maze.walls.tolist()
    expected = [plain_maze.laser(walls, 90, 460, np.radians(a + 7), r) for a, r in zip(angles, ranges, strict=True)]
    np.testing.assert_allclose(np.ravel(maze.sense(maze.reset(1))[:-4]), expected, atol=1e-5)
