from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import jaxevo as je
from examples import cart_pole
from tests.helpers import assert_same_bits, many_runs, row

KEY = jax.random.key(0)


class Walker(NamedTuple):
    place: jax.Array  # [2]
    marks: jax.Array  # [2, 3], to show that a state's own axes survive


def reset(key):
    state = Walker(jax.random.uniform(key, (2,)), jnp.zeros((2, 3), jnp.int32))
    return state, {"place": state.place, "one": 1}


def step(state, action, key):
    place = state.place + 0.2 * action[:2] + 0.05 * jax.random.normal(key, (2,))
    state = Walker(place, state.marks.at[1, 2].add(1))
    return state, {"place": place, "one": 1}, action[2] + state.marks[1, 2].astype(float), jnp.abs(place).max() > 2


TASK = je.Simulator(reset, step, outputs=3, steps=14, episodes=2, behaviour=lambda state: state.place, samples=3)
GENOME = je.Graph(3, 3, (0, 2), (2, 8), neuron_capacity=5, link_capacity=12)


def plain_episode(network, key):
    """The fitness, the length, and the place after each step, one step at a time."""
    stepped, links = jax.jit(step), network.link_list()
    (state, _), neurons, rewards, places = reset(jax.random.fold_in(key, 0)), np.zeros(5), [], []
    for time in range(1, TASK.steps + 1):
        nodes = [1, *np.asarray(state.place), *neurons]
        drives = [sum(w * nodes[s] for s, t, w in links if t == 3 + i) for i in range(5)]
        neurons = 1 / (1 + np.exp(network.bias - 7 * np.array(drives)))
        state, _, reward, done = stepped(state, jnp.asarray(2 * neurons[:3] - 1), jax.random.fold_in(key, time))
        rewards.append(float(reward)), places.append(state.place)
        if done:
            break
    return sum(rewards), len(rewards), np.array(places)[np.minimum([3, 8, 13], len(places) - 1)]


def test_outcomes_agree_with_one_robot_at_a_time():
    networks = jax.device_get(GENOME.sample(KEY, 12))
    outcomes = jax.device_get(TASK.evaluate(networks, KEY))
    assert outcomes["length"].min() < 8 and outcomes["length"].max() == 14
    for number in range(12):
        episodes = zip(*(plain_episode(networks[number], key) for key in jax.random.split(KEY, 2)), strict=True)
        for name, values in zip(("fitness", "length", "behaviour"), episodes, strict=True):
            np.testing.assert_allclose(outcomes[name][number], np.mean(values, axis=0), atol=1e-3)


def test_stopping_early_changes_nothing(request):
    task, networks = TASK.replace(steps=200), GENOME.sample(KEY, 12)
    expected = task.evaluate(networks, KEY)
    request.getfixturevalue("accelerator_shapes")
    assert_same_bits(task.evaluate(networks, KEY), expected)


def test_a_seed_has_the_same_bits_alone_and_in_a_batch():
    genome = GENOME.replace(inputs=None, outputs=None)
    experiment = je.Experiment(TASK, genome, [je.Maximize("fitness"), je.Novelty(capacity=50)], je.NSGA2(10))
    assert_same_bits(je.run(experiment, jax.random.key(2), 5), row(many_runs(experiment, [0, 1, 2], 5), 2))


def test_an_evolution_strategy_balances_the_pole():
    network = je.FixedNetwork(4, 1)
    genome = je.Reals(network.size, -3, 3, decoder=network)
    experiment = je.Experiment(cart_pole.task, genome, [je.Maximize("fitness")], je.ES(40, sigma=0.3, start=[0] * 5))
    centre = je.run(experiment, KEY, 40).state.algorithm.centre
    assert cart_pole.task.replace(episodes=50).evaluate(genome.decode(centre[None]), jax.random.key(1))["fitness"] > 490


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"reset": lambda key: jnp.zeros(2)}, r"reset must return \(state, observation\)"),
        ({"step": lambda *given: step(*given)[:3]}, r"step must return \(state, observation, reward, done\)"),
        ({"step": lambda state, action, key: (state, action[:2], 0, False)}, "must keep their form"),
        ({"step": lambda state, action, key: (state, action, action, False)}, "one number as the reward"),
        ({"step": lambda state, action, key: (state, action, 1 if action[0] > 0 else 0, False)}, "cannot trace"),
        ({"outputs": 4}, "3 inputs and 4 outputs, not 3 and 3"),
        ({"behaviour": None}, "needs a behaviour"),
    ],
)
def test_a_simulator_that_does_not_fit_is_named(changes, message):
    with pytest.raises(je.InputError, match=message):
        je.run(je.Experiment(TASK.replace(**changes), GENOME, [je.Maximize("fitness")], je.NSGA2(4)), KEY, 2)
