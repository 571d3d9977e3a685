import jax
import jax.numpy as jnp
import numpy as np
import pytest

import jaxevo as je
from jaxevo.algorithms.nessy import cycle, roulette
from tests.helpers import many_runs

GENES = np.array([[10, 11], [20, 21], [30, 31]], np.float32)
COSTS = np.array([[1, 8], [2, 6], [4, 2]], np.float32)
WEIGHTS = np.array([[0.9, 0.5], [0.5, 0.5], [0.1, 0.5]], np.float32)
CHOICES, OBJECTIVES = jnp.array([1, 0]), jnp.array([0, 1])


def one_cycle(costs):
    return cycle(jnp.asarray(GENES), jnp.asarray(costs), jnp.asarray(WEIGHTS), CHOICES, OBJECTIVES, 0.3)


def test_a_cycle_worked_by_hand():
    # Neuron 0 chose solution 1 and objective 0: g = 2, O = (2 + 1)/2, so its weights move by −0.2·(−1, 0, 2).
    # Neuron 1 chose solution 0 and objective 1: g = 8, O = (6 + 8)/2, so its weights move by −(0.3/7)·(0, −2, −6).
    weights, prototype, genes = one_cycle(COSTS)
    np.testing.assert_allclose(weights, [[1, 0.5], [0.5, 0.5 + 0.6 / 7], [0, 0.5 + 1.8 / 7]], rtol=1e-6)
    assert prototype.tolist() == [20, 11]
    assert genes.tolist() == [[10, 11], [20, 21], [20, 31]]


def test_negative_costs_keep_the_direction_of_the_update():
    weights, _, genes = one_cycle(COSTS - 100)
    np.testing.assert_array_equal(np.sign(weights - WEIGHTS), [[1, 0], [0, 1], [-1, 1]])
    np.testing.assert_array_equal(genes, one_cycle(COSTS)[2])


def test_weights_stay_where_the_normaliser_is_zero():
    np.testing.assert_array_equal(one_cycle(np.array([[0, 0], [0, 0], [4, 2]], np.float32))[0], WEIGHTS)


def test_a_failed_solution_loses_its_weights_and_passes_on_nothing():
    weights, _, genes = one_cycle(np.array([[np.inf, np.inf], [2, 6], [4, 2]], np.float32))
    np.testing.assert_allclose(weights, [[0, 0.5], [0.5, 1], [0, 1]])
    assert genes.tolist() == [[20, 11], [20, 21], [20, 31]]


def test_neurons_choose_by_weight_or_else_uniformly():
    draws = (np.arange(600, dtype=np.float32) / 600).repeat(2).reshape(-1, 2) + 1e-4
    choices = np.asarray(jax.vmap(roulette, (None, 0))(jnp.array([[0.0, 0], [0.1, 0], [0.5, 0]]), draws))
    assert [np.bincount(column).tolist() for column in choices.T] == [[0, 100, 500], [200, 200, 200]]


def test_the_weights_help_on_onemax():
    problem = je.problem("onemax")

    def errors(learning_rate):
        experiment = je.Experiment(problem.task, problem.genome, [je.Minimize()], je.Nessy(learning_rate=learning_rate))
        return float(many_runs(experiment, range(40), 100).history["best"][:, -1].mean())

    assert errors(3) < 0.7 * errors(0)


def test_weights_and_prototype_can_be_recorded():
    experiment = je.Experiment(je.problem("onemax").task, je.Bits(5), [je.Minimize()], je.Nessy(4))
    history = je.run(experiment, jax.random.key(0), 3, record=["weights", "prototype"]).history
    assert (history["weights"].shape, history["prototype"].shape) == ((3, 4, 5), (3, 5))


def test_a_graph_is_refused_by_name_before_compiling(compilations):
    experiment, key = (je.Experiment(je.Maze.hard(), je.Graph(7, 2), [je.Novelty()], je.Nessy()), jax.random.key(0))
    compilations.clear()
    with pytest.raises(je.InputError, match=r"Nessy needs .* Bits or Reals, not Graph"):
        je.run(experiment, key, 3)
    assert not compilations
