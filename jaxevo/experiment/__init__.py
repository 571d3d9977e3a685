"""The drivers: `run` for one pure run, `sweep` for many on disk, and `load` to read them."""

from jaxevo.experiment.ask_tell import AskTell
from jaxevo.experiment.definition import Experiment
from jaxevo.experiment.loop import Run, run
from jaxevo.experiment.storage.dataset import load
from jaxevo.experiment.storage.winners import load_best
from jaxevo.experiment.sweeps.driver import Estimate, dry_run, sweep
from jaxevo.experiment.timing import Timing, time_experiment

__all__ = [
    "AskTell",
    "Estimate",
    "Experiment",
    "Run",
    "Timing",
    "dry_run",
    "load",
    "load_best",
    "run",
    "sweep",
    "time_experiment",
]
