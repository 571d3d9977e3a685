"""Monessy's case study, beside vectorised NumPy."""

from benchmarks.measuring import CORES, on_cores, once, sweep_seconds
from benchmarks.numpy_monessy import monessy_hits
from jaxevo.analysis.tables import Table
from jaxevo.papers.monessy import case_study

SEEDS = 1000


def numpy_seconds():
    return once(monessy_hits, SEEDS)


def our_seconds():
    return sweep_seconds(case_study.experiment(), SEEDS, case_study.CYCLES, history=())


def tables():
    peer = on_cores(1, numpy_seconds)
    times = {
        "NumPy in float32, 1 core": peer,
        "sweep, 1 core": on_cores(1, our_seconds),
        f"sweep, {CORES} cores": on_cores(CORES, our_seconds),
    }
    rows = [[name, f"{time:.2f}", f"{peer / time:.1f}"] for name, time in times.items()]
    yield Table("Monessy's case study", ["through", f"seconds for {SEEDS:,} seeds", "times NumPy"], rows)
