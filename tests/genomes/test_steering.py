import jax
import numpy as np
import pytest

import jaxevo as je

pytestmark = pytest.mark.usefixtures("quick_compiling")

KEY = jax.random.key(0)


def drives(networks, readings):
    """Each neuron's 7·Σ weight·source − bias, [N, neurons], with the compass off and hidden neurons at a half."""
    values = np.r_[readings, np.zeros(4 + 2), np.full(networks.bias.shape[1] - 2, 0.5)]
    total = -np.array(networks.bias, float)
    for link, (source, target) in enumerate(zip(networks.source[0], networks.target[0], strict=True)):
        total[:, int(target) - networks.inputs] += 7 * values[source] * np.asarray(networks.weight)[:, link]
    return total


@pytest.mark.parametrize(("lasers", "hidden"), [(3, 3), (0, 0), (20, 1)])
def test_with_nothing_in_sight_a_new_robot_drives_nearly_straight_on(lasers, hidden):
    networks = je.Steering(lasers + 4, hidden, nearest=1).sample(KEY, 2000)
    left, right = drives(networks, np.ones(lasers)).T[:2]
    for term, middle, bound in (((left + right) / 2, 3.5, 0.15 * 1.2), ((right - left) / 2, 0, 0.15 * 7)):
        np.testing.assert_allclose([term.min(), term.max()], [middle - bound, middle + bound], atol=0.02)


def test_no_weight_leans_either_way_and_mutation_keeps_their_spread():
    genome = je.Steering(7)
    first = genome.sample(KEY, 2000)
    last = jax.lax.scan(lambda parents, key: genome.vary(key, parents), first, jax.random.split(KEY, 50))[0]
    spread = np.std(first.weight, axis=0)
    assert (np.abs(np.mean(first.weight, axis=0)) < 0.1 * spread).all()
    np.testing.assert_allclose(np.std(last.weight, axis=0), spread, rtol=0.1)


def test_steps_are_log_uniform():
    genome = je.Steering(7, least_step=0.01)
    parents = genome.sample(KEY, 2000)
    moved = np.linalg.norm(genome.vary(jax.random.key(1), parents)[0].weight - parents.weight, axis=1)
    steps = moved / np.linalg.norm(parents.weight, axis=1).mean()
    np.testing.assert_allclose(np.quantile(steps, [0.25, 0.5]), [0.01**0.75, 0.1], rtol=0.2)


def test_it_takes_its_inputs_from_the_maze_and_is_saved_whole(tmp_path):
    network = je.Steering().sized_for(je.Maze.hard(laser_angles=(-90, 90))).sample(KEY, 1)[0]
    je.save_controller(network, tmp_path / "robot.json")
    assert network.inputs == 6
    loaded = je.load_controller(tmp_path / "robot.json")
    assert (loaded.link_list(), loaded.bias.tolist()) == (network.link_list(), network.bias.tolist())
    with pytest.raises(je.InputError, match="number of inputs"):
        je.Steering().sample(KEY, 1)
