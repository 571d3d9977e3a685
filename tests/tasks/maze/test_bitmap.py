import jax
import jax.numpy as jnp
import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy.spatial import cKDTree

import jaxevo as je
from jaxevo.tasks.maze import bitmap, rules
from tests.helpers import assert_same_bits, public

pytestmark = pytest.mark.usefixtures("quick_compiling")

SCALE = 1.5


def scribble(seed):
    """Lines of one pixel and thicker, at all angles, and a disc."""
    rng, picture = np.random.default_rng(seed), Image.new("1", (310, 240))
    for width in (1, 1, 1, 1, 4, 9):
        ImageDraw.Draw(picture).line(rng.uniform(0, 300, 4).tolist(), 1, width)
    ImageDraw.Draw(picture).circle((80, 170), 20, 1)
    return je.Bitmap(np.asarray(picture), SCALE)


@pytest.fixture(scope="module", params=["scribble", "coarse", "LS_maze_hard.xml", "maze_8x8.xml", "example.xml"])
def walls(request):
    if request.param == "coarse":
        return je.Bitmap(np.random.default_rng(0).random((9, 14)) < 0.2, 40)
    return scribble(0) if request.param == "scribble" else je.load_maze(public("mazes/fastsim") / request.param).walls


def places(walls, count):
    """Random positions, with each one's distance to the nearest wall pixel's square."""
    points = np.random.default_rng(1).uniform(0, walls.pixels.shape[::-1], (count, 2)).astype(np.float32)
    centres = np.argwhere(np.pad(walls.pixels, 1, constant_values=True))[:, ::-1] - 0.5
    offsets = np.abs(centres[cKDTree(centres).query(points, 12)[1]] - points[:, None])
    return points * walls.scale, np.linalg.norm((offsets - 0.5).clip(0), axis=2).min(axis=1) * walls.scale


def test_lasers_agree_with_tiny_steps_along_the_ray(walls):
    points, room = places(walls, 2500)
    points, angles = points[room > 10], np.random.default_rng(2).uniform(0, 2 * np.pi, np.sum(room > 10))
    angles[:8] = np.arange(8) * np.pi / 4
    pose = rules.Pose(*jnp.asarray([*points.T, np.cos(angles), np.sin(angles)], jnp.float32))
    found = 100 * np.asarray(jax.jit(bitmap.lasers, static_argnums=2)(walls, pose, (0.0,), np.float32(100)))[0]

    along, padded = np.arange(0, 100.01, 0.02), np.pad(walls.pixels, 1, constant_values=True)
    x, y = (start[:, None] + step[:, None] * along for start, step in zip(points.T, np.array(pose[2:]), strict=True))
    cells = [
        (np.asarray(part) / walls.scale + 1).astype(int).clip(0, n - 1)
        for part, n in zip((y, x), padded.shape, strict=True)
    ]
    hit = padded[*cells]
    expected = np.where(hit.any(axis=1), along[hit.argmax(axis=1)], 100)
    assert np.mean(np.abs(found - expected) < 0.1) > 0.99 and np.mean(expected < 100) > 0.2


def test_collisions_agree_with_the_distance_to_every_pixel(walls):
    points, room = places(walls, 20_000)
    clear = np.asarray(bitmap.clear_of_walls(walls, *jnp.asarray(points.T), np.float32(10)))
    assert clear[room > 10 + walls.cell / 2].all() and not clear[room < 10 - walls.cell / 10].any()


@pytest.fixture(scope="module")
def robots():
    return je.Graph(7, 2, (0, 2), (8, 14), neuron_capacity=4).sample(jax.random.key(1), 200)


@pytest.mark.parametrize("radius", [1.5, 4, 15])
def test_no_robot_passes_a_diagonal_wall_of_one_pixel(robots, radius):
    walls = je.Bitmap(np.eye(140, dtype=bool), SCALE)
    maze = je.Maze(walls, (130, 70), (20, 190), radius=radius, speed=1.999 * (radius - walls.slack), steps=400)
    x, y = np.asarray(maze.paths(robots)).T
    assert 0 < (x - y).min() < 1.5 * radius + 2 * SCALE and y.min() > 0 and x.max() < 140 * SCALE


def test_the_accelerators_shapes_give_the_same_ends(robots, request):
    maze = je.Maze(scribble(0), (30, 30), (400, 300), steps=100)
    expected = maze.evaluate(robots)
    request.getfixturevalue("accelerator_shapes")
    assert "while[" not in str(jax.make_jaxpr(maze.evaluate)(robots))
    assert_same_bits(maze.evaluate(robots), expected)
