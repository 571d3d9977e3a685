import math

import numpy as np
import pytest

import jaxevo as je
from jaxevo.analysis import statistics
from jaxevo.analysis.statistics import SolveTimes
from tests.helpers import counting_ones

pytestmark = pytest.mark.usefixtures("quick_compiling")

NAN = np.nan


def times(at, budget=100):
    return SolveTimes(np.array(at, float), np.broadcast_to(budget, len(at)))


def test_wilsons_interval():
    assert statistics.success_rate(times([1] * 8 + [NAN] * 2)) == pytest.approx((0.8, 0.4902, 0.9433), abs=1e-4)


def test_kaplan_meier_with_a_run_that_stopped_early():
    runs = times([1, NAN, 5, NAN], [100, 3, 100, 100])
    assert statistics.share_solved(runs, [0, 1, 4, 5, 99]).tolist() == [0, 0.25, 0.25, 0.625, 0.625]


@pytest.mark.parametrize(
    ("at", "median"),
    [([1, 2, 9], 2), ([1, 2, 4, 9], 3), ([1, 2, NAN], 2), ([1, 2, NAN, NAN], math.inf), ([NAN], math.inf), ([0], 0)],
)
def test_the_median_counts_unsolved_runs(at, median):
    assert statistics.median_time(times(at)) == median


def test_the_t_test_counts_unsolved_runs_at_their_budget():
    # Means 2 and 8, pooled variance 4: t = 3 with 2 degrees of freedom.
    assert statistics.t_test(times([2, 2]), times([6, NAN], 10)) == pytest.approx(1 - 3 / math.sqrt(11))


def test_the_log_rank_test():
    # The first group has 2 events where 1/2 + 1/3 are expected, with variance 1/4 + 2/9.
    z = (2 - 5 / 6) / math.sqrt(17 / 36)
    assert statistics.log_rank(times([1, 2]), times([NAN, NAN])) == pytest.approx(math.erfc(z / math.sqrt(2)))
    assert math.isnan(statistics.log_rank(times([NAN]), times([NAN])))


def test_mann_whitney_and_its_effect_size():
    assert statistics.mann_whitney([4, 5, 6], [1, 2, 3]) == pytest.approx((2 / 20, 1))
    assert statistics.mann_whitney([1, 2], [2, np.inf])[1] == 0.125


def test_holms_correction():
    np.testing.assert_allclose(statistics.holm([0.04, NAN, 0.01, 0.03, 0.9]), [0.09, NAN, 0.04, 0.09, 0.9])


@pytest.mark.parametrize("every", [1, 4])
def test_solve_times_from_a_sweep_in_either_direction(tmp_path, every, monkeypatch):
    monkeypatch.setattr(statistics, "_VALUES_AT_ONCE", 50)
    variants = {"down": counting_ones(), "up": counting_ones().replace(objectives=[je.Maximize()])}
    dense = je.sweep(variants, 5, 14, tmp_path / "dense", progress=False)["best_so_far"].to_numpy()
    results = je.sweep(variants, 5, 14, tmp_path / "sparse", every=every, progress=False)
    kept = [*range(0, 14, every), 13]
    for variant, target, better in ((0, 3, np.less), (1, 21, np.greater)):
        expected = [next((g for g in kept if better(run[g], target)), NAN) for run in dense[variant]]
        np.testing.assert_array_equal(statistics.solved_at(results, target)[variant], expected)


def test_a_ratio_of_means_has_the_interval_of_the_delta_method():
    first, second = np.random.default_rng(0).exponential([[30], [10]], (2, 2000))
    ratio = first.mean() / second.mean()
    margin = 1.96 * ratio * np.hypot(*(sample.std() / sample.mean() for sample in (first, second))) / 2000**0.5
    np.testing.assert_allclose(statistics.mean_ratio(first, second), [ratio, ratio - margin, ratio + margin], rtol=0.01)


def test_a_run_spends_its_first_generation_too():
    assert statistics.SolveTimes(np.array([0, 4, np.nan]), np.array([1, 9, 9])).spent.tolist() == [1, 5, 9]
