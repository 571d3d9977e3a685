import math

import jax
import numpy as np
import pytest

import jaxevo as je
from tests.helpers import assert_same_bits, counting_ones

pytestmark = pytest.mark.usefixtures("quick_compiling")

KEY = jax.random.key(0)


@pytest.mark.parametrize("algorithm", [je.NSGA2(10), je.Nessy(10)], ids=["NSGA2", "Nessy"])
def test_a_python_loop_gives_what_run_gives(algorithm):
    experiment = counting_ones().replace(algorithm=algorithm)
    search = je.AskTell(experiment.genome, experiment.objectives, algorithm, KEY)
    for _ in range(15):
        search.tell([bits.tolist().count(0) for bits in search.ask()])
    run = je.run(experiment, KEY, 15)
    assert_same_bits(
        (search.result.history, search.result.population.individuals), (run.history, run.population.individuals)
    )


def test_constraints_failures_and_mistakes_in_a_python_loop():
    search = je.AskTell(je.Reals(1, -2, 2), [je.Minimize()], je.NSGA2(10), KEY)
    with pytest.raises(je.InputError, match="needs an ask"):
        search.tell(np.zeros(10))
    np.testing.assert_array_equal(search.ask(), search.ask())
    with pytest.raises(je.InputError, match="population, 10"):
        search.tell(np.zeros(9))
    for _ in range(20):
        xs = search.ask()[:, 0]
        search.tell([(math.sqrt(x), -x) if x > 0 else (None, None) for x in xs], constraints=xs - 1)
    search.ask()
    with pytest.raises(je.InputError, match="must keep the shapes"):
        search.tell(np.zeros((10, 2)))
    genes = search.result.front.compact().individuals
    assert 0 < genes.min() < 0.1 and 0.9 < genes.max() <= 1
    assert search.result.history["failed_evaluations"][-1] > 0
