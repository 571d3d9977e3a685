"""What holds for every algorithm with every genome that it takes."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import jaxevo as je
from tests.helpers import assert_same_bits, row, unoptimised

KEY = jax.random.key(0)
GENOMES = {
    "Reals": (je.Reals(5, -1, 1), "crossover"),
    "Bits": (je.Bits(35, je.Reals(5, -1, 1), gray=True), "crossover"),
    "Graph": (je.Graph(2, 1, (3, 4), (5, 6), neuron_capacity=8, link_capacity=12), "nudge"),
    "Steering": (je.Steering(4, 1, speed=4, compass=1), "least_step"),
}
ALGORITHMS = {
    "NSGA2": je.NSGA2(15),
    "Nessy": je.Nessy(15),
    "MapElites": je.MapElites(15, (3, 3), -1, 2, "value"),
    "RandomSearch": je.RandomSearch(15),
    "ES": je.ES(15, sigma=0.3, start=[-0.4, 0, 0, 0, 0]),
}
REFUSED = [("Nessy", "Graph"), ("ES", "Graph"), ("ES", "Bits"), ("Nessy", "Steering"), ("ES", "Steering")]
PAIRS = [(a, g) for a in ALGORITHMS for g in GENOMES if (a, g) not in REFUSED]


def treacherous(individual):
    """Two objectives. Wherever the first would be best, the second fails."""
    x = individual.weight / 2 if isinstance(individual, je.Network) else individual
    return x[0] + x[1] ** 2, jnp.where(x[0] < -0.4, jnp.nan, x[2] ** 2 - x[0])


def test_every_public_algorithm_and_genome_is_covered():
    public = {name: getattr(je, name) for name in je.__all__}
    assert {name for name, kind in public.items() if hasattr(kind, "init") and hasattr(kind, "ask")} == set(ALGORITHMS)
    assert {name for name, kind in public.items() if hasattr(kind, "vary")} == set(GENOMES)


@pytest.fixture
def rounding_once_for_each_part(algorithm, genome):
    with unoptimised(algorithm != "NSGA2" and genome != "Reals"):
        yield


@pytest.mark.usefixtures("rounding_once_for_each_part")
@pytest.mark.parametrize(("algorithm", "genome"), PAIRS)
def test_contract(algorithm, genome, compilations):
    settings, rate = GENOMES[genome]
    experiment = je.Experiment(je.Function(treacherous), settings, [je.Minimize()], ALGORITHMS[algorithm])
    keys = jax.random.split(KEY, 3)
    first, second = keys[0], keys[1]

    compilations.clear()
    alone = je.run(experiment, second, 30)
    assert_same_bits(alone, je.run(experiment, second, 30))
    other = je.run(experiment.replace(genome=settings.replace(**{rate: 0.3})), first, 30)
    assert sum("_run" in name for name in compilations) == 1
    assert not np.array_equal(alone.population.outcomes["value"], other.population.outcomes["value"], equal_nan=True)

    runs = jax.jit(jax.vmap(lambda key: je.run(experiment, key, 30)))(keys)
    assert_same_bits(alone, row(runs, 1))

    assert (runs.history["failed_evaluations"][:, -1] > 0).all()
    on_front = np.asarray(runs.front.outcomes["value"])[np.asarray(runs.front.present)]
    assert len(on_front) >= 3 and not np.isnan(on_front).any()
    failed = np.isnan(runs.population.outcomes["value"]).any(axis=-1).mean(where=np.asarray(runs.population.present))
    assert failed <= {"NSGA2": 0, "MapElites": 0, "Nessy": 0.2, "RandomSearch": 0.6, "ES": 0.3}[algorithm]


@pytest.mark.parametrize(("algorithm", "genome"), REFUSED)
def test_the_other_pairs_are_refused_by_name(algorithm, genome, compilations):
    experiment = je.Experiment(je.Function(treacherous), GENOMES[genome][0], [je.Minimize()], ALGORITHMS[algorithm])
    with pytest.raises(je.InputError, match=f"{algorithm} needs .* not {genome}"):
        je.run(experiment, KEY, 3)
    assert not compilations
