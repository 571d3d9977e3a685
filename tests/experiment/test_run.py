import jax
import jax.numpy as jnp
import moocore
import numpy as np
import pytest

import jaxevo as je
from jaxevo.papers import catalogue
from jaxevo.papers.mouret import variants
from tests.helpers import assert_same_bits, assert_same_results, counting_ones, row, small_graph

KEY = jax.random.key(0)


def on_reals(function, objectives=None, algorithm=None, **options):
    task = function if hasattr(function, "evaluate") else je.Function(function)
    return je.Experiment(task, je.Reals(2, -1, 1), objectives or [je.Minimize()], algorithm or je.NSGA2(21), **options)


def two_bowls(x):
    return x[0] ** 2 + x[1] ** 2, (x[0] - 1) ** 2 + x[1] ** 2


@pytest.mark.parametrize(
    ("names", "batches"),
    [
        pytest.param(["fitness+diversity+novelty", "novelty"], (1, 16), id="every objective"),
        pytest.param(variants.NAMES, (1, 2, 16, 50), id="every variant", marks=pytest.mark.thorough),
    ],
)
def test_a_seed_has_the_same_bits_alone_and_in_any_batch(names, batches, tmp_path):
    experiments = {name: variants.experiment(name, je.Maze.hard(steps=400), population=40) for name in names}
    experiments |= {name: experiments[name].replace(genome=small_graph()) for name in variants.VARIANTS.keys() & names}
    alone = je.run(experiments["fitness+diversity+novelty"], jax.random.key(0), 12, record="behaviour")
    options = {"record": "behaviour", "progress": False}
    first, *others = (
        je.sweep(experiments, size, 12, tmp_path / str(size), batch=size, **options).sel(seed=0) for size in batches
    )
    for other in others:
        assert_same_results(other, first)
    np.testing.assert_array_equal(
        first["behaviour"].sel(variant="fitness+diversity+novelty"), alone.history["behaviour"]
    )
    assert_same_bits(je.load_best(tmp_path / "16", 0, "fitness+diversity+novelty"), alone.best.individual)


@pytest.mark.parametrize("name", ["fitness+diversity+novelty", "recommended", "monessy", "tnk"])
def test_a_run_lowers_for_cuda_with_no_loop_on_data_and_no_host_call(name, accelerator_shapes):
    experiment = catalogue.experiment(name)
    traced = jax.jit(jax.vmap(lambda key: je.run(experiment, key, 5))).trace(jax.random.split(KEY, 4))
    assert "while[" not in str(traced.jaxpr)  # loops of a fixed length are scans
    assert "callback" not in traced.lower(lowering_platforms=("cuda",)).as_text()


def test_a_longer_run_starts_as_a_shorter_one_and_old_style_keys_work():
    short, long = je.run(counting_ones(), KEY, 4), je.run(counting_ones(), jax.random.PRNGKey(0), 9)
    assert_same_bits(short.history, row(long.history, slice(4)))


def test_a_grid_over_a_rate_is_one_vmap():
    def final(mutations):
        experiment = counting_ones().replace(genome=je.Bits(24, crossover=0, mutations=mutations))
        return je.run(experiment, KEY, 40).history["best"]

    frozen, mutating = jax.vmap(final)(jnp.array([0.0, 1.0]))
    assert frozen[-1] == frozen[0] == mutating[0] > mutating[-1]


@pytest.mark.parametrize("population", [2, 21])
def test_maximised_values_keep_their_sign(population):
    run = je.run(on_reals(lambda x: 5 - x[0] ** 2, [je.Maximize()], je.NSGA2(population)), KEY, 100)
    assert 4.99 < run.history["best"][-1] == run.history["best_so_far"][-1] == run.best.outcomes["value"] <= 5
    assert run.best.generation == np.argmax(run.history["best_so_far"])
    assert run.best.outcomes["value"] == pytest.approx(5 - run.best.individual[0] ** 2)


def test_the_best_of_the_population_can_fall_but_the_best_so_far_cannot():
    run = je.run(on_reals(lambda x: x[0], algorithm=je.RandomSearch(3)), KEY, 30, record="value")
    np.testing.assert_array_equal(run.history["best"], run.history["value"].min(axis=1))
    np.testing.assert_array_equal(run.history["best_so_far"], np.minimum.accumulate(run.history["best"]))


def test_failures_lose_are_counted_and_never_enter_an_archive():
    def failing(x):
        return {"fitness": jnp.where(x[0] > 0, jnp.nan, x[0]), "behaviour": 100 * x}

    counts = {"right": lambda snapshot: snapshot.new.individuals[:, 0] > 0}
    run = je.run(on_reals(failing, [je.Novelty()], criterion=je.Maximize("fitness"), counts=counts), KEY, 20)
    archive = run.state.objectives[0]
    assert run.history["failed_evaluations"][-1] == run.history["right"][-1] > 0
    assert (run.population.individuals[:, 0] <= 0).all() and run.best.individual[0] <= 0
    assert archive.added > 0 and (archive.behaviours[:, 0] <= 0).all()


def test_when_everyone_fails_nobody_is_best():
    run = je.run(on_reals(lambda x: x[0] * jnp.nan), KEY, 3)
    assert run.best.generation == -1 and np.isnan(run.history["best_so_far"]).all()
    assert run.history["failed_evaluations"].tolist() == [21, 42, 63]


def test_the_front_is_the_non_dominated_set_of_all_that_was_seen():
    experiment = on_reals(lambda x: jnp.round(jnp.stack(two_bowls(x)), 2), algorithm=je.Nessy(20), front_capacity=200)
    run = je.run(experiment, KEY, 40, record="value")
    front, expected = (run.front.compact(), moocore.filter_dominated(np.asarray(run.history["value"]).reshape(-1, 2)))
    assert sorted(front.outcomes["value"].tolist()) == sorted(expected.tolist())
    np.testing.assert_allclose(
        experiment.task.evaluate(front.individuals, KEY)["value"], front.outcomes["value"], rtol=1e-6
    )
    assert (run.history["front_size"][-1], run.history["front_evictions"][-1]) == (len(expected), 0)
    assert np.isnan(run.front.outcomes["value"][len(expected) :]).all()


def test_a_full_front_keeps_its_ends_and_counts_who_left():
    run = je.run(on_reals(two_bowls, algorithm=je.RandomSearch(20), front_capacity=5), KEY, 40, record="value")
    np.testing.assert_array_equal(run.front.outcomes["value"].min(axis=0), run.history["value"].min(axis=(0, 1)))
    assert run.history["front_size"][-1] == 5 and run.history["front_evictions"][-1] > 0


@pytest.mark.parametrize("algorithm", [je.NSGA2(20), je.Nessy(20, sigma=0.1)], ids=["NSGA2", "Nessy"])
def test_constraints_lead_into_a_small_feasible_region(algorithm):
    task = je.Function(lambda x: x[0] + x[1], constraints=lambda x: jnp.abs(x - 0.8) - 0.01)
    run = je.run(on_reals(task, algorithm=algorithm), KEY, 300)
    assert np.isnan(run.history["best_so_far"][0])
    np.testing.assert_allclose(run.best.individual, 0.795, atol=0.00501)


def test_each_evaluation_of_a_noisy_function_gets_its_own_key():
    task = je.Function(lambda x, key: jax.random.uniform(key), noisy=True)
    assert len(np.unique(je.run(on_reals(task, algorithm=je.RandomSearch(8)), KEY, 5, "value").history["value"])) == 40


def test_indicators_work_as_metrics_and_two_archives_report_apart():
    metrics = {"volume": lambda snapshot: je.hypervolume(snapshot.front.outcomes["value"], (2, 2))}
    objectives = [je.Minimize(), je.Novelty("value", threshold=0), je.Novelty("value", threshold=1e9)]
    run = je.run(on_reals(two_bowls, objectives, metrics=metrics), KEY, 5)
    front = np.asarray(run.front.compact().outcomes["value"])
    assert run.history["volume"][-1] == pytest.approx(moocore.hypervolume(front, ref=(2, 2)))
    assert run.history["archive_size"][-1] > run.history["archive_size_2"][-1] == 0


class Short(je.Settings):
    def evaluate(self, individuals, key):
        return {"value": individuals[1:, 0]}


@pytest.mark.parametrize(
    ("experiment", "message"),
    [
        (lambda: on_reals(Short()), r"Short returns 'value' with shape \[20\].* population, 21"),
        (
            lambda: on_reals(two_bowls, [je.Novelty()]),
            "Novelty needs the outcome 'behaviour', but Function returns only 'value'",
        ),
        (lambda: on_reals(lambda x: jnp.outer(x, x)), r"Minimize\('value'\) needs a number or a vector.* \[2, 2\]"),
        (lambda: on_reals(lambda x: (x[0], x)), "numbers of one shape"),
        (lambda: on_reals(lambda x: None), "not None"),
        (lambda: on_reals(lambda x: float(x[0])), "cannot trace.*AskTell"),
        (lambda: on_reals(lambda x: np.linalg.norm(x)), "cannot trace.*AskTell"),
        (lambda: on_reals(je.Function(two_bowls, constraints=lambda x: x > 0)), "not truth values"),
        (lambda: on_reals(two_bowls, criterion=je.Minimize()), "criterion needs one number"),
        (lambda: on_reals(two_bowls, metrics={"front_size": lambda _: 0}), "already has an entry 'front_size'"),
        (lambda: on_reals(two_bowls, algorithm=je.NSGA2), "Algorithm protocol"),
        (lambda: on_reals(two_bowls, je.Minimize()), "list of one or more"),
    ],
)
def test_parts_that_do_not_fit_are_named_before_compiling(experiment, message, compilations):
    with pytest.raises(je.InputError, match=message):
        je.run(experiment(), KEY, 3)
    assert not compilations


def test_bad_arguments_of_run_are_named():
    with pytest.raises(je.InputError, match=r"jax\.random\.key"):
        je.run(counting_ones(), 0, 3)
    with pytest.raises(je.InputError, match="did you mean 'value'"):
        je.run(counting_ones(), KEY, 3, record="valeu")
