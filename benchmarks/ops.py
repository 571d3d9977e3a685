"""Ranking beside moocore, and novelty beside SciPy's kd-tree."""

import jax
import moocore
import numpy as np
from scipy.spatial import cKDTree

import jaxevo as je
from benchmarks.measuring import on_cores, seconds
from jaxevo.analysis.tables import Table


def ranking(count, objectives, batch):
    points = np.random.default_rng(0).random((batch, count, objectives), np.float32)
    ours = jax.jit(jax.vmap(je.pareto_rank), compiler_options=je.compiler_options())
    assert (ours(points)[0] == (ranks := moocore.pareto_rank(points[0])) - ranks.min()).all()
    peer = seconds(lambda: [moocore.pareto_rank(population) for population in points])
    return seconds(ours, jax.device_put(points)) / batch, peer / batch


def novelty(queries, archived):
    rng = np.random.default_rng(0)
    behaviours, archive = (500 * rng.random((count, 2), np.float32) for count in (queries, archived))

    def by_tree():
        return cKDTree(np.concatenate([behaviours, archive])).query(behaviours, 16)[0][:, 1:].mean(axis=1)

    np.testing.assert_allclose(je.novelty(behaviours, archive), by_tree(), rtol=1e-4)
    return seconds(je.novelty, *jax.device_put((behaviours, archive))), seconds(by_tree)


def all_times():
    shapes = [(400, 2, 64), (400, 3, 64), (400, 5, 64), (100_000, 2, 1), (20_000, 3, 1)]
    times = {f"ranking {shape[0]:,} × {shape[1]} (moocore)": ranking(*shape) for shape in shapes}
    sizes = [(400, 2048), (400, 100_000), (4000, 20_000)]
    return times | {"novelty of {:,} among {:,} (cKDTree)".format(*size): novelty(*size) for size in sizes}


def tables():
    rows = [
        [name, f"{ours * 1e3:.3g}", f"{peer * 1e3:.3g}", f"{peer / ours:.2f}"]
        for name, (ours, peer) in on_cores(1, all_times).items()
    ]
    note = "One core, uniform points. Populations of 400 are ranked 64 at a time. The tree's time includes building it."
    yield Table("Array functions", ["work (peer)", "ours, ms", "peer, ms", "times the peer"], rows, note)
