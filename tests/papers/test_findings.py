"""The papers' experiments give the statistics of independent implementations."""

import numpy as np
import pytest
from scipy import stats

import jaxevo as je
from jaxevo.papers.monessy import case_study
from jaxevo.papers.mouret import summary, variants
from jaxevo.papers.mouret.figures import last_generations


@pytest.mark.thorough
def test_solve_rates_agree_with_the_scalar_implementation(tmp_path):
    solved_of_100 = {"fitness": 19, "novelty": 92}
    experiments = {name: variants.experiment(name) for name in solved_of_100}
    results = je.sweep(experiments, 20, 50, tmp_path, until=-10, progress=False)
    for name, times in summary.solve_times(results, -10).items():
        counts = [[solved, runs - solved] for solved, runs in ((times.solved.sum(), 20), (solved_of_100[name], 100))]
        assert stats.fisher_exact(counts).pvalue > 0.002


def test_recommended_reaches_the_optimum_in_half_the_generations_that_novelty_needs_to_solve(tmp_path):
    results = je.sweep(variants.experiment("recommended"), 10, 30, tmp_path, until=-3, progress=False)
    assert (results["final_best_so_far"] > -3).all() and results["generations_run"].mean() < 12 / 2
    assert (
        je.Maze.hard().evaluate(je.load_best(tmp_path, 0)[None])["fitness"] == results["final_best_so_far"][0, 0].item()
    )


def test_monessy_hits_the_front_far_more_often_than_chance(tmp_path):
    experiments = {name: case_study.experiment(name) for name in ("monessy", "random")}
    hits = je.sweep(experiments, 400, case_study.CYCLES, tmp_path, history=(), progress=False)["final_hits"].mean(
        "seed"
    )
    assert 1100 < hits.sel(variant="monessy") < 1500
    assert 79 < hits.sel(variant="random") < 87


def test_each_place_gets_the_last_generation_that_held_it():
    places, last = last_generations(np.array([[(0, 0), (1, 1)], [(0, 0), (2, 2)], [(3, 3), (2, 2)]]))
    assert dict(zip(places[:, 0].tolist(), last.tolist(), strict=True)) == {1: 0, 0: 1, 2: 2, 3: 2}
    assert last.tolist() == sorted(last)
