import jax
import numpy as np
import pytest

from jaxevo import Diversity, Novelty

pytestmark = pytest.mark.usefixtures("quick_compiling")

POINT = jax.ShapeDtypeStruct((2,), np.float32)
score = jax.jit(Novelty.score)


def after(objective, *generations):
    """The archive and the reports after generations of behaviours that are all new."""
    state, reports = objective.init(POINT), []
    for behaviours in generations:
        everyone = np.ones(len(behaviours), bool)
        _, state, report = score(objective, state, np.array(behaviours, np.float32), everyone, everyone)
        reports.append(report)
    return state, reports


def spread(count, start=0):
    return [(100 * i, 0) for i in range(start, start + count)]


def test_the_threshold_falls_after_2500_idle_evaluations():
    _, reports = after(Novelty(), *[np.zeros((200, 2))] * 26)
    thresholds = [float(report["archive_threshold"]) for report in reports]
    assert thresholds == pytest.approx([10] * 12 + [9.5] * 13 + [9.025])


@pytest.mark.parametrize(("entries", "threshold"), [(4, 10), (5, 10.5)])
def test_the_threshold_rises_after_more_than_four_entries(entries, threshold):
    state, _ = after(Novelty(), spread(entries))
    assert (state.added, float(state.threshold)) == (entries, pytest.approx(threshold))


def test_only_sound_children_above_the_threshold_enter():
    objective = Novelty(k=1)
    behaviours = np.array([(0, 0), (100, 0), (110, 0), (200, 0), (np.nan, 0), (np.inf, 0), (400, 0)], np.float32)
    scores, state, _ = score(objective, objective.init(POINT), behaviours, np.arange(7) < 6, np.arange(7) > 0)
    np.testing.assert_array_equal(-scores, [100, 10, 10, 90, np.nan, np.nan, np.nan])
    assert state.behaviours[state.used].tolist() == [[200, 0]]


def test_against_an_empty_archive_alone_all_are_equally_novel():
    objective, everyone = Novelty(include_population=False), np.ones(3, bool)
    scores, state, _ = score(objective, objective.init(POINT), np.zeros((3, 2), np.float32), everyone, everyone)
    assert scores.tolist() == [np.float32(-1e30)] * 3
    assert state.added == 3


@pytest.mark.parametrize("generations", [[spread(3), spread(3, 3)], [spread(6)]])
def test_when_the_archive_is_full_the_oldest_leave_and_are_counted(generations):
    state, reports = after(Novelty(capacity=4), *generations)
    assert sorted(state.behaviours[:, 0].tolist()) == [200, 300, 400, 500]
    assert (reports[-1]["archive_size"], reports[-1]["archive_evictions"]) == (4, 2)


def test_or_else_the_least_novel_leave_once_the_empty_rows_are_taken():
    objective = Novelty(k=1, capacity=4, leaves="least novel")
    state, reports = after(objective, [(0, 0), (300, 0), (320, 0)], [(600, 0), (900, 0)])
    assert sorted(state.behaviours[:, 0].tolist()) == [0, 320, 600, 900]
    assert (reports[-1]["archive_size"], reports[-1]["archive_evictions"]) == (4, 1)


def test_diversity_is_the_mean_distance_to_those_present():
    present = np.array([True, True, True, False])
    scores = Diversity().score(None, np.array([0.0, 3, 9, 50]), present, present)[0]
    np.testing.assert_allclose(-scores[:3], [4, 3, 5])
