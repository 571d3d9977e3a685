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
    **{name: partial(variants.experiment, name) for name in variants.NAMES},
    **{name: partial(standard.experiment, name) for name in PROBLEMS},
    "monessy": case_study.experiment,
}


def experiment(name: str) -> Experiment:
    """A variant of the maze experiment, NSGA-II on a standard problem, or `"monessy"`."""
    if not isinstance(name, str) or name.lower() not in _MAKERS:
        raise unknown("experiment", name, _MAKERS)
    return _MAKERS[name.lower()]()


def default_target(sweeps: list[xr.Dataset]) -> float | None:
    """What "solved" means, if all of `sweeps` agree: their `until`, or in mazes their goal's radius."""
    targets = {target for results in sweeps for target in _targets(results)}
    return targets.pop() if len(targets) == 1 else None


def _targets(results: xr.Dataset) -> list[float | None]:
    settings = json.loads(results.attrs["settings"])
    if (until := settings["options"]["until"]) is not None or set(results["criterion"].to_numpy()) != {"fitness"}:
        return [until]
    grid = {path: axis["values"] for path, axis in settings["grid"].items()}
    tasks = grid.get("task") or [variant["task"] for variant in settings["variants"].values()]
    if not all(isinstance(task, dict) and task.get("type") == "Maze" for task in tasks):
        return [None]
    return [-radius for radius in grid.get("task.goal_radius") or [task["goal_radius"] for task in tasks]]
