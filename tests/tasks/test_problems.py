import jax
import jax.numpy as jnp
import moocore
import numpy as np
import pytest
from pymoo.problems import get_problem

import jaxevo as je

pytestmark = pytest.mark.usefixtures("quick_compiling")

KEY = jax.random.key(0)
IN_PYMOO = {
    "zdt1": {},
    "zdt2": {},
    "zdt3": {},
    "zdt4": {},
    "zdt6": {},
    "dtlz1": {"n_var": 7},
    "dtlz2": {"n_var": 12},
    "tnk": {},
}


@pytest.mark.parametrize("name", IN_PYMOO)
def test_problems_agree_with_pymoo(name):
    ours, theirs = je.problem(name), get_problem(name, **IN_PYMOO[name])
    genes = ours.genome.sample(KEY, 200)
    outcomes, expected = (
        ours.task.evaluate(genes, KEY),
        theirs.evaluate(np.asarray(genes, float), return_as_dictionary=True),
    )
    np.testing.assert_allclose(outcomes["value"], expected["F"], rtol=2e-5, atol=2e-5)
    if theirs.n_ieq_constr:
        np.testing.assert_allclose(outcomes["constraints"], expected["G"], atol=2e-5)
    for bound, their_bound in ((ours.genome.low, theirs.xl), (ours.genome.high, theirs.xu)):
        np.testing.assert_allclose(np.broadcast_to(bound, theirs.n_var), their_bound, atol=1e-6)


@pytest.mark.parametrize("name", ["zdt1", "zdt2", "zdt3", "zdt4", "zdt6"])
def test_zdt_fronts_agree_with_pymoo(name):
    ours, theirs = je.problem(name).true_front(), get_problem(name).pareto_front()
    assert moocore.igd_plus(ours, ref=theirs) < 1e-3
    assert moocore.igd_plus(theirs, ref=ours) < 5e-3


def test_dtlz_fronts_are_a_plane_and_a_sphere():
    np.testing.assert_allclose(je.problem("dtlz1").true_front().sum(axis=1), 0.5)
    np.testing.assert_allclose(np.linalg.norm(je.problem("dtlz2").true_front(), axis=1), 1)
    assert je.problem("dtlz2").task.evaluate(jnp.ones((1, 12)), KEY)["value"].min() == 0


def test_the_tnk_front_is_the_best_of_a_fine_grid():
    grid = np.stack(np.meshgrid(*[np.linspace(1e-9, 1.2, 600)] * 2), axis=-1).reshape(-1, 2)
    feasible = moocore.filter_dominated(grid[(get_problem("tnk").evaluate(grid)[1] <= 0).all(axis=1)])
    ours = je.problem("tnk").true_front()
    assert max(moocore.igd_plus(ours, ref=feasible), moocore.igd_plus(feasible, ref=ours)) < 2e-3


def test_the_papers_function_and_its_front():
    problem = je.problem("fonseca")
    values = problem.task.evaluate(jnp.array([[1.0, -1], [0, 0]]), KEY)["value"]
    np.testing.assert_allclose(values, [[0, (1 - np.exp(-8)) ** 9], [(1 - np.exp(-2)) ** 9] * 2], rtol=1e-5)
    # The whole curve has 0.8222, and a staircase of points on it a little less.
    assert 0.821 < moocore.hypervolume(problem.true_front(), ref=problem.reference) < 0.8222


def test_onemax_counts_zeros():
    assert je.problem("onemax").task.evaluate(jnp.array([[1, 0, 0], [1, 1, 1]]), KEY)["value"].tolist() == [2, 0]
