import jax
import jax.numpy as jnp
import numpy as np
import pytest

import jaxevo as je
from jaxevo.algorithms.map_elites import MapElitesState
from jaxevo.protocols import Population

pytestmark = pytest.mark.usefixtures("quick_compiling")

KEY = jax.random.key(0)
GRID = je.MapElites(20, cells=(3, 4), low=(-1, 0), high=(2, 1))


def elites(behaviours, scores, **outcomes):
    """Which of the candidates holds each cell of GRID, or -1. Twelve empty rows go first, as in a run."""
    padded = jax.tree.map(
        lambda values: jnp.concatenate([jnp.zeros((12, *values.shape[1:]), values.dtype), values]),
        Population(jnp.arange(len(scores)), {"behaviour": behaviours, **outcomes}, jnp.ones(len(scores), bool)),
    )
    kept = jax.jit(GRID.tell)(None, KEY, padded, jnp.pad(scores, (12, 0))[:, None]).kept
    assert np.isnan(kept.outcomes["behaviour"][~kept.present]).all()
    return np.where(kept.present, kept.individuals, -1).reshape(3, 4)


@pytest.mark.parametrize("seed", range(3))
def test_elites_are_those_of_a_plain_loop(seed):
    rng = np.random.default_rng(seed)
    behaviours = rng.uniform((-2, -0.5), (3, 1.5), (30, 2)).astype(np.float32)
    scores = rng.integers(4, size=30).astype(np.float32)
    scores[:3], behaviours[3], behaviours[4] = np.nan, np.nan, np.inf
    expected = np.full((3, 4), -1)
    for number in range(4, 30):
        cell = np.digitize(behaviours[number, 0], [0, 1]), np.digitize(behaviours[number, 1], [0.25, 0.5, 0.75])
        if expected[cell] < 0 or scores[number] < scores[expected[cell]]:
            expected[cell] = number
    np.testing.assert_array_equal(elites(behaviours, scores), expected)


def test_the_feasible_take_a_cell_first():
    assert elites(jnp.zeros((3, 2)), jnp.array([0.0, 9, 1]), constraints=jnp.array([1.0, 0, 2]))[1, 0] == 1


def test_parents_are_drawn_uniformly_from_the_elites():
    present = jnp.array([0, 1, 0, 1, 1, 0] * 2, bool)
    state = MapElitesState(Population(jnp.arange(12.0)[:, None], {}, present))
    parents = GRID.replace(population=6000).ask(state, KEY, je.Reals(1, 0, 12, crossover=0, mutations=0))[0]
    shares = np.bincount(np.ravel(parents).astype(int), minlength=12) / 6000
    np.testing.assert_allclose(shares, np.where(present, 1 / 6, 0), atol=0.02)


def test_a_run_fills_the_grid_with_each_cells_optimum():
    task = je.Function(lambda x: {"value": jnp.sum(x[2:] ** 2), "behaviour": x[:2]})
    run = je.run(je.Experiment(task, je.Reals(4, -1, 2), [je.Minimize()], GRID), KEY, 300)
    assert run.population.present.all() and run.population.outcomes["value"].max() < 0.01


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cells": 5}, "a count for each number"),
        ({"cells": (2000, 2000)}, "product"),
        ({"cells": (4,)}, "cells for 1 numbers, but 'behaviour' has 2"),
        ({"low": 3}, "wrong order"),
        ({"outcome": "behavior"}, "behaviour"),
    ],
)
def test_bad_settings_name_their_cause(settings, message):
    task = je.Function(lambda x: {"value": x[0], "behaviour": x})
    with pytest.raises(je.InputError, match=message):
        je.run(je.Experiment(task, je.Reals(2), [je.Minimize()], je.MapElites(**settings)), KEY, 2)
