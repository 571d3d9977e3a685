import json

import jax
import numpy as np
import pytest

import jaxevo as je
from jaxevo import lucifer
from jaxevo.papers.lucifer import study
from jaxevo.tasks.lucifer import bank
from tests.helpers import ROOT, public

TRAIN, TEST = lucifer.scratched_cloth(4, seed=0, size=96), lucifer.scratched_cloth(4, seed=1, size=96)
STORED = ROOT / "tests/data/filter-v1.json"


@pytest.fixture(scope="module")
def stored():
    return lucifer.load_filter(STORED)


@pytest.fixture(scope="module")
def task():
    return lucifer.Lucifer.of(TRAIN[0][0], TRAIN[1][0], progress=False)


def f1_by_pixels(found, images, goals):
    marked, faults = np.array([found.apply(image) for image in images]), goals > 0
    return 2 * (marked & faults).sum() / (marked.sum() + faults.sum())


def test_a_trained_filter_finds_new_scratches_and_counts_every_training_pixel():
    found = lucifer.train(*TRAIN, progress=False)
    assert found.score(*TEST).f1 == f1_by_pixels(found, *TEST) > 0.85
    assert found.counts.sum(axis=(1, 2)).tolist() == [(TRAIN[1] == 0).sum(), (TRAIN[1] > 0).sum()]


def test_one_tiny_bright_spot_among_faultless_images_is_learnt():
    images, goals = np.random.default_rng(0).integers(90, 130, (5, 96, 96), np.uint8), np.zeros((5, 96, 96), bool)
    images[2, 40:43, 50:53], goals[2, 40:43, 50:53] = 170, True
    assert lucifer.train(images, goals, progress=False).score(images, goals).f1 > 0.9


def test_training_needs_a_fault():
    with pytest.raises(je.InputError, match="no goal marks a fault: goal 0"):
        lucifer.train(TRAIN[0], 0 * TRAIN[1])


@pytest.mark.parametrize(
    ("surface", "least"), [pytest.param("masonry", 0.68, marks=pytest.mark.thorough), ("road", 0.53)]
)
def test_public_cracks_are_found(surface, least):
    folder = public("textures") / surface
    found = lucifer.train(folder / "train/images", folder / "train/goals", progress=False)
    assert found.score(folder / "test/images", folder / "test/goals").f1 >= least


def test_a_stored_filter_of_version_1_works_and_saves_unchanged(stored, tmp_path):
    assert f1_by_pixels(stored, *lucifer.scratched_cloth(4, seed=1)) > 0.85
    lucifer.save_filter(stored, tmp_path / "copy.json")
    assert (tmp_path / "copy.json").read_text() == STORED.read_text()
    with pytest.raises(je.InputError, match="already exists"):
        lucifer.save_filter(stored, tmp_path / "copy.json")


def test_applying_computes_only_the_two_operators(stored, monkeypatch):
    expected = stored.apply(TEST[0][0])
    monkeypatch.setattr(bank, "OPERATORS", {name: bank.OPERATORS[name] for name in stored.operators})
    np.testing.assert_array_equal(stored.apply(TEST[0][0]), expected)


def test_a_point_on_the_front_keeps_its_promise(stored):
    examples, front = lucifer.scratched_cloth(6), stored.front()  # what it was trained on
    assert (np.diff(front.recall) >= 0).all() and front.recall[-1] == 1
    wary, eager = stored.at(precision=0.99).score(*examples), stored.at(recall=0.99).score(*examples)
    assert wary.precision >= 0.99 > eager.precision and eager.recall >= 0.99 > wary.recall > 0.3
    for point in ({}, {"recall": 0.5, "precision": 0.5}, {"recall": 90}):
        with pytest.raises(je.InputError, match="recall"):
            stored.at(**point)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2}, "format version 2"),
        ({"operators": []}, "two operators"),
        ({"operators": [{"name": "gausian(sigma=1)", "low": 0, "high": 1}] * 2}, r"mean 'gaussian\(sigma=1\)'"),
        ({"operators": [{"name": "gaussian(sigma=1)", "low": 1, "high": 1}] * 2}, "above its low"),
        ({"matrix": ["#"] * 16}, "16 rows of 16 characters"),
        ({"faults": [[-1] * 16] * 16}, "16 rows of 16 counts"),
        ({"faults": [[1], 2]}, "16 rows of 16 counts"),
    ],
)
def test_a_bad_filter_file_names_its_fault(tmp_path, changes, message):
    (tmp_path / "bad.json").write_text(json.dumps(json.loads(STORED.read_text()) | changes))
    with pytest.raises(je.InputError, match=rf"bad\.json.*{message}"):
        lucifer.load_filter(tmp_path / "bad.json")


def test_the_papers_task_measures_what_its_filters_do_to_the_pixels(task):
    individuals, example = task.genome.sample(jax.random.key(0), 8), (TRAIN[0][0], TRAIN[1][0])
    outcomes, faults = jax.device_get(task.evaluate(task.genome.decode(individuals))), example[1] > 0
    for number, individual in enumerate(individuals):
        marked = task.filter(individual, *example).apply(example[0])
        p, r, s = faults[marked].mean(), marked[faults].mean(), 1 - marked[~faults].mean()
        found = [outcomes["weighted_sum"][number], *outcomes["version1"][number], *outcomes["version2"][number]]
        np.testing.assert_allclose(found, [(p + r + s) / 3, 2 - p - s, abs(p - s), 2 - r - s, abs(r - s)], atol=1e-6)


def test_the_papers_warning_one_right_pixel_is_perfect_in_version_1(task):
    clear, faults = np.asarray(task.counts).swapaxes(0, 1).reshape(2, -1, 256)
    pair, cell = np.argwhere((clear == 0) & (faults == 1))[0]
    operators = np.unpackbits(np.transpose(np.triu_indices(256))[pair].astype(np.uint8))
    outcomes = jax.device_get(task.evaluate(np.append(operators, np.arange(256) == cell)[None].astype(np.int32)))
    assert outcomes["version1"].tolist() == [[0, 0]]
    assert outcomes["f1"] < 0.02 and (outcomes["version2"] > 0.99).all()


def test_nessy_improves_the_weighted_sum(task):
    best = np.asarray(study.evolve(task, "weighted_sum", seed=0).history["best_so_far"])
    assert len(best) == 300 and best[-1] > best[0] + 0.05
