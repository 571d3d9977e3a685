"""Lucifer's operator bank beside SciPy.

`python -m benchmarks.lucifer FOLDER…` also measures the filters' F1, for folders that hold train/ and test/, each
with images/ and goals/.
"""

import sys
from pathlib import Path

import numpy as np

import jaxevo as je
from benchmarks.measuring import on_cores, once
from benchmarks.scipy_bank import Bank
from jaxevo.analysis.tables import Table
from jaxevo.papers.lucifer import study
from jaxevo.tasks.lucifer.examples import Examples
from jaxevo.tasks.lucifer.sample import take_sample
from jaxevo.tasks.lucifer.training import counted_filter


def bank_seconds():
    image = je.lucifer.scratched_cloth(1, size=1000)[0][0] / np.float32(255)

    def by_scipy():
        bank = Bank(image, border=0)  # it is not charged for the border
        return [bank(name) for name in je.lucifer.NAMES]

    # In turns, so that both meet the same load on the machine. The first turn compiles.
    return np.median([(once(je.lucifer.operator_images, image), once(by_scipy)) for _ in range(6)][1:], axis=0)


def tables():
    ours, peer = on_cores(1, bank_seconds)
    row = [f"{ours:.2f}", f"{peer:.2f}", f"{peer / ours:.1f}"]
    yield Table(
        "Lucifer's operators", ["ours, s", "SciPy, s", "times SciPy"], [row], "All 256 on a megapixel, one core."
    )


def otsu_f1(test):
    """Each image's own threshold, with the faults on its dark side."""
    hits = marks = 0
    for grey, faults in test:
        levels, counts = np.unique(grey, return_counts=True)
        below, total = np.cumsum(counts)[:-1] / grey.size, np.cumsum(counts * levels)[:-1] / grey.size
        marked = grey <= levels[np.argmax((grey.mean() * below - total) ** 2 / (below * (1 - below)))]
        hits, marks = hits + (marked & faults).sum(), marks + marked.sum()
    return 2 * hits / (marks + test.fault_pixels)


def single_operator(train):
    """The operator and the threshold, between two of its levels, with the best F1 in training."""
    sample = take_sample(train, lambda _: None)
    sides = np.concatenate([np.tri(16, dtype=bool), ~np.tri(16, dtype=bool)])
    clear, faults = (
        weight * np.array([np.bincount(row[chosen], minlength=16) for row in sample.levels]) @ sides.T
        for weight, chosen in zip(sample.weights, (~sample.is_fault, sample.is_fault), strict=True)
    )
    operator, side = np.unravel_index(np.argmax(faults / (clear + faults + train.fault_pixels)), faults.shape)
    return counted_filter((operator, operator), sample.scales, np.diag(sides[side]), train)


def quality_row(folder):
    train, test = ((folder / part / "images", folder / part / "goals") for part in ("train", "test"))
    task = je.lucifer.Lucifer.of(*train)
    evolved = [
        [task.filter(study.choice(study.evolve(task, name, seed), name), *train) for seed in range(5)]
        for name in study.OBJECTIVES
    ]
    methods = [[single_operator(Examples(*train))], *evolved, [je.lucifer.train(*train)]]
    scores = [otsu_f1(Examples(*test)), *(np.median([f.score(*test).f1 for f in filters]) for filters in methods)]
    return [folder.name, *(f"{score:.3f}" for score in scores)]


if __name__ == "__main__":
    header = ["images", "Otsu", "best single operator", *study.OBJECTIVES, "default"]
    print(Table("F1 on the test images", header, [quality_row(Path(name)) for name in sys.argv[1:]]).markdown())
