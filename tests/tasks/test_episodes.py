import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import jaxevo as je
from jaxevo.tasks import neurons
from tests.helpers import assert_same_bits, networks_of, row
from tests.tasks import plain_maze

MAZE = je.Maze.hard(steps=200)


def chain(length):
    """The compass reaches the left wheel only through `length` hidden neurons."""
    nodes = [6, *range(9, 9 + length), 7]
    links = [[source, target, 1.5] for source, target in itertools.pairwise(nodes)]
    return {"inputs": 7, "outputs": 2, "bias": [2, -1, *[2] * length], "links": links}


@pytest.fixture(scope="module")
def robots():
    return je.Graph(7, 2, (0, 30), (0, 96)).sample(jax.random.key(0), 300)


def live_by_search(network):
    live, links = {7, 8}, [link for link in network.link_list() if link[2]]
    for _ in range(64):
        live |= {source for source, target, _ in links if target in live and source > 8}
    return sorted(node - 7 for node in live)


def test_live_neurons_are_those_that_reach_an_output(robots):
    live = jax.vmap(lambda n: neurons.contains(neurons.live_neurons(n), jnp.arange(64)))(robots)
    on_host = jax.device_get(robots)
    assert [np.flatnonzero(found).tolist() for found in np.asarray(live)] == [
        live_by_search(on_host[i]) for i in range(300)
    ]


def test_a_robot_ends_alike_at_every_width_and_in_any_company(robots):
    together = MAZE.evaluate(robots)
    sizes = np.asarray(neurons.count(jax.vmap(neurons.live_neurons)(robots).T))
    assert sizes.min() == 2 and sizes.max() > 24
    for index in np.unique(sizes, return_index=True)[1]:
        assert_same_bits(row(together, index), row(MAZE.evaluate(robots[index][None]), 0))
    mixed = jax.tree.map(lambda *parts: np.concatenate(parts), networks_of([chain(62)]), robots[:15])
    assert_same_bits(row(together, slice(15)), row(MAZE.evaluate(mixed), slice(1, None)))


def test_a_network_as_wide_as_the_capacity_runs_whole():
    networks = networks_of([chain(62)])
    np.testing.assert_allclose(
        MAZE.evaluate(networks)["behaviour"][0], plain_maze.path(MAZE, networks[0])[-1], atol=0.01
    )


def test_nested_vmaps_over_worlds_and_networks(robots):
    speeds, groups = (jnp.array([1.0, 3.0]), jax.tree.map(lambda leaf: leaf.reshape(3, 100, *leaf.shape[1:]), robots))
    found = jax.vmap(lambda speed: jax.vmap(MAZE.replace(speed=speed).evaluate)(groups))(speeds)
    for place, speed in enumerate(speeds):
        flat = jax.tree.map(lambda leaf: jax.lax.collapse(leaf, 0, 2), row(found, place))
        assert_same_bits(flat, MAZE.replace(speed=speed).evaluate(robots))


def test_the_accelerators_shapes_give_the_same_ends(robots, request):
    # A Graph's weights are stored as bytes there, and these others cannot be.
    batches = [robots, robots.replace(weight=robots.weight * 1.01), robots.replace(weight=robots.weight * 64)]
    expected = list(map(MAZE.evaluate, batches))
    request.getfixturevalue("accelerator_shapes")
    assert_same_bits(list(map(MAZE.evaluate, batches)), expected)


def test_a_graphs_weights_fit_bytes(robots):
    assert neurons.fit_bytes(jax.vmap(lambda one: neurons.entries(one, neurons.live_neurons(one)))(robots))
