"""What a sweep's batching, writing and loading cost, and what it gains from more cores."""

from benchmarks.measuring import CORES, on_cores, sweep_seconds
from jaxevo.analysis.tables import Table
from jaxevo.experiment.timing import time_runs
from jaxevo.papers import catalogue

# The experiment, its generations, the seeds of the sweep, and the batches at which to try the bare computation.
STUDIES = [("novelty", 50, 40, (10, 40)), ("zdt1", 250, 256, (16, 64)), ("monessy", 1000, 2048, (16, 64, 512))]


def bare_rate(name, generations, batches):
    return max(batch / time_runs(catalogue.experiment(name), batch, generations, 1)[0].seconds for batch in batches)


def sweep_rate(name, generations, seeds):
    return seeds / sweep_seconds(catalogue.experiment(name), seeds, generations)


def tables():
    rows = []
    for name, generations, seeds, batches in STUDIES:
        bare = on_cores(1, bare_rate, name, generations, batches)
        one, every = (on_cores(cores, sweep_rate, name, generations, seeds) for cores in (1, CORES))
        rows.append([f"{name}, {generations} generations", f"{bare:.3g}", f"{one / bare:.0%}", f"{every / one:.2f}"])
    header = ["experiment", "bare runs/s, 1 core", "the sweep keeps", f"gain from {CORES} cores"]
    note = "The bare computation is `run` under jit and vmap at its best batch. The sweep is called from a script."
    yield Table("Sweeps", header, rows, note)
