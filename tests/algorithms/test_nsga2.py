import jax
import jax.numpy as jnp
import numpy as np
import pytest
from pymoo.core.population import Population as PymooPopulation
from pymoo.core.problem import Problem
from pymoo.operators.survival.rank_and_crowding import RankAndCrowding

import jaxevo as je
from jaxevo.algorithms.nsga2 import NSGA2State
from jaxevo.protocols import Population
from tests.helpers import many_runs

KEYS = jax.random.split(jax.random.key(0), 2000)


def survivors(scores, count, key=KEYS[0], **outcomes):
    rows = Population(jnp.arange(len(scores)), outcomes, jnp.ones(len(scores), bool))
    return jax.jit(je.NSGA2(count).tell)(None, key, rows, jnp.asarray(scores, float)).kept.individuals


def test_the_least_crowded_survive():
    assert sorted(survivors([(0, 10), (1, 9), (2, 8), (6, 4), (10, 0)], 3).tolist()) == [0, 3, 4]


@pytest.mark.parametrize("objectives", [2, 3])
@pytest.mark.parametrize("constrained", [False, True])
def test_survivors_agree_with_pymoo(objectives, constrained):
    rng, compared = np.random.default_rng(objectives), 0
    problem = Problem(n_var=1, n_obj=objectives, n_ieq_constr=2 * constrained)
    tell = jax.jit(lambda scores, limits: survivors(scores, 101, **({"constraints": limits} if constrained else {})))
    for shift in np.linspace(-1.5, 0, 12):
        scores, limits = (
            rng.random((202, objectives), np.float32),
            rng.normal(shift, size=(202, 2)).astype(np.float32),
        )
        theirs = []
        for seed in range(20):
            rows = PymooPopulation.new(X=np.arange(202), F=scores.astype(float), G=limits[:, : 2 * constrained])
            theirs.append(
                set(
                    RankAndCrowding()
                    .do(problem, rows, n_survive=101, random_state=np.random.default_rng(seed))
                    .get("X")
                )
            )
        if all(other == theirs[0] for other in theirs):  # or else the cut falls among tied ends of a front
            compared += 1
            assert set(tell(scores, limits).tolist()) == theirs[0]
    assert compared >= 6


def test_failures_rank_below_the_infeasible():
    limits = jnp.array([0.0, 5, 1, -1, -1])
    assert survivors([[np.nan], [0], [0], [9], [8]], 5, constraints=limits).tolist() == [4, 3, 2, 1, 0]


def test_ties_break_at_random():
    kept = jax.vmap(lambda key: survivors(np.zeros((8, 2)), 4, key))(KEYS)
    np.testing.assert_allclose(np.bincount(np.ravel(kept)) / len(KEYS), 0.5, atol=0.05)


@pytest.mark.parametrize(("size", "wins"), [(1, [1, 1, 1, 1]), (2, [2, 5, 7, 2]), (3, [4, 19, 37, 4])])
def test_tournaments_go_by_rank_then_crowding(size, wins):
    genes = jnp.arange(4.0)[:, None]
    state = NSGA2State(Population(genes, {}, jnp.ones(4, bool)), jnp.array([1, 0, 0, 1]), jnp.array([9.0, 1, 2, 9]))
    cloning = je.Reals(1, 0, 3, crossover=0, mutations=0)
    parents = jax.vmap(lambda key: je.NSGA2(4, size).ask(state, key, cloning)[0])(KEYS)
    np.testing.assert_allclose(np.bincount(np.ravel(parents).astype(int)) / 8000, np.array(wins) / 4**size, atol=0.02)


def test_the_median_hypervolume_on_zdt1():
    problem = je.problem("zdt1")
    runs = many_runs(je.Experiment(problem.task, problem.genome, [je.Minimize()], je.NSGA2(100)), range(30), 250)
    assert np.median([je.hypervolume(values, (1.1, 1.1)) for values in runs.population.outcomes["value"]]) >= 0.8685
