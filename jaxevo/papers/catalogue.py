"""Every ready-made experiment, by name."""

import json
from collections.abc import Callable
from functools import partial

import xarray as xr

from jaxevo.errors import unknown
from jaxevo.experiment import Experiment
from jaxevo.papers.monessy import case_study
from jaxevo.papers.mouret import variants
from jaxevo.papers.standard import settings as standard
from jaxevo.tasks.problems import PROBLEMS

_MAKERS: dict[str, Callable[[], Experiment]] = {
    **{name: partial(variants.experiment, name) for name in variants.VARIANTS},
    **{name: partial(standard.experiment, name) for name in PROBLEMS},
    "monessy": case_study.experiment,
}


def experiment(name: str) -> Experiment:
    """A variant of the maze experiment, NSGA-II on a standard problem, or `"monessy"`."""
    if not isinstance(name, str) or name.lower() not in _MAKERS:
        raise unknown("experiment", name, _MAKERS)
    return _MAKERS[name.lower()]()


def default_target(sweeps: list[xr.Dataset]) -> float | None:
    """What "solved" means, if all of `sweeps` agree: their `until`, or in a maze the paper's threshold."""
    targets = set()
    for results in sweeps:
        settings = json.loads(results.attrs["settings"])
        tasks = [variant["task"] for variant in settings["variants"].values()]
        in_maze = all(isinstance(task, dict) and task.get("type") == "Maze" for task in tasks)
        by_fitness = set(results["criterion"].to_numpy().tolist()) == {"fitness"}
        until = settings["options"]["until"]
        targets.add(variants.SOLVED if until is None and in_maze and by_fitness else until)
    return targets.pop() if len(targets) == 1 else None
