import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from scipy import stats

import jaxevo as je
from jaxevo.ops.sorting import mean_ranks

pytestmark = pytest.mark.usefixtures("quick_compiling")

KEY = jax.random.key(0)
START = np.array([0.5, -1, 0.2, 1.5], np.float32)


def rosenbrock(x):
    return (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum()


def run(function, algorithm, generations, objectives=None, genome=None, record=()):
    task, genome = je.Function(function), genome or je.Reals(4, -3, 3)
    return je.run(je.Experiment(task, genome, objectives or [je.Minimize()], algorithm), KEY, generations, record)


def test_the_estimate_agrees_with_jax_grad_in_size_and_with_shaping_in_direction():
    exact, algorithm = np.asarray(jax.grad(rosenbrock)(START)), je.ES(20_000, sigma=0.01, start=START)
    plain, shaped = (
        np.asarray(run(rosenbrock, algorithm.replace(shaping=shaping), 1).state.algorithm.gradient)
        for shaping in (False, True)
    )
    assert np.linalg.norm(plain - exact) < 0.05 * np.linalg.norm(exact)
    assert shaped @ exact > 0.998 * np.linalg.norm(shaped) * np.linalg.norm(exact)


def test_adam_solves_rosenbrock():
    adam = optax.adam(optax.cosine_decay_schedule(0.05, 3000))
    centre = run(rosenbrock, je.ES(60, adam, sigma=0.003, start=START), 3000).state.algorithm.centre
    np.testing.assert_allclose(centre, 1, atol=0.02)


def test_samples_are_mirrored_and_the_step_is_the_optimisers():
    state = run(rosenbrock, je.ES(7, optax.sgd, learning_rate=0.01, start=START), 1).state.algorithm
    offsets = np.asarray(state.kept.individuals) - START
    np.testing.assert_allclose(offsets, [*-offsets[3:6], *-offsets[:3], [0] * 4], atol=1e-6)
    np.testing.assert_allclose(state.centre, START - 0.01 * state.gradient, atol=1e-6)


def test_ranks_share_ties_as_scipy_does():
    values = np.random.default_rng(0).integers(6, size=40).astype(np.float32)
    np.testing.assert_array_equal(mean_ranks(jnp.asarray(values)), stats.rankdata(values) - 1)


def test_novelty_leads_out_of_a_trap_and_weights_blend_it():
    def trap(x):
        return {"cost": jnp.minimum((x**2).sum(), 5 - jnp.abs(x).max() * 2), "behaviour": 10 * x}

    def least(weights):
        objectives = [je.Minimize("cost"), je.Novelty(threshold=0.1, capacity=500)]
        return run(trap, je.ES(20, weights=weights, start=[0] * 4), 200, objectives).best.outcomes["cost"]

    assert least((1, 0)) >= 0 and least((1, 3)) == -1


def test_a_pytree_of_parameters_is_a_genome():
    example = {"w": np.zeros((2, 3)), "b": (0.0, jnp.zeros(1))}
    genome = je.Reals.like(example, low=-2, high={"w": 2, "b": (0.5, np.array([2]))})

    def cost(tree):
        return sum(((leaf - 1) ** 2).sum() for leaf in jax.tree.leaves(tree))

    centre = run(cost, je.ES(40, learning_rate=0.02, start=example), 200, genome=genome).state.algorithm.centre
    found = genome.decoder(centre)
    np.testing.assert_allclose(found["w"], np.ones((2, 3)), atol=0.1)
    assert found["b"][0] == pytest.approx(0.5, abs=0.02) and found["b"][1].shape == (1,)


def test_a_sweep_over_learning_rates_compiles_once_and_knows_another_optimiser(tmp_path, compilations):
    experiment = je.Experiment(je.Function(rosenbrock), je.Reals(4, -3, 3), [je.Minimize()], je.ES(10))
    grid = {"algorithm.learning_rate": [1e-6, 0.1]}
    slow, fast = je.sweep(experiment, 3, 40, tmp_path / "a", grid=grid, progress=False)["final_best"].median("seed")[0]
    assert fast < slow / 10 and sum("_advance" in name for name in compilations) == 1
    je.sweep(experiment.replace(algorithm=je.ES(10, optax.sgd(0.1))), 1, 2, tmp_path / "b", progress=False)
    with pytest.raises(je.InputError, match="different experiment"):
        je.sweep(experiment.replace(algorithm=je.ES(10, optax.sgd(0.2))), 1, 2, tmp_path / "b", progress=False)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"optimizer": "adam"}, "must be from optax"),
        ({"optimizer": optax.adam(0.1), "learning_rate": 0.2}, "its own learning rate"),
        ({"start": [0, 0]}, "2 numbers, but the genome has 4"),
        ({"start": "zero"}, "finite numbers"),
        ({"weights": [1, 1]}, "2 weights, but there are 1 objectives"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(je.InputError, match=message):
        run(rosenbrock, je.ES(**settings), 1)
