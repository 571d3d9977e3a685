"""The runs of one or more sweeps, in groups that can be compared."""

import json
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import xarray as xr

from jaxevo.analysis.statistics import SolveTimes, solved_at

_MOST_CURVE_POINTS = 200
_CURVE_VALUES = 10_000_000


class Measure(NamedTuple):
    """One number for each run, and its course."""

    finals: np.ndarray  # float[finished runs]
    generations: np.ndarray  # int[G]; empty if the history was not kept
    quartiles: np.ndarray  # float[3, G]


class Group(NamedTuple):
    """All seeds of one variant at one setting."""

    name: str
    planned: int
    finished: int
    measures: dict[str, Measure]
    times: SolveTimes | None


def groups_of(sweeps: Mapping[str, xr.Dataset], target: float | None = None) -> list[Group]:
    """The groups that have started. Times to solve are against `target`, if there is one."""
    return [
        group._replace(name=f"{name}: {group.name}") if len(sweeps) > 1 else group
        for name, results in sweeps.items()
        for group in _groups_of_one(results, target)
    ]


def quartiles(values: np.ndarray) -> np.ndarray:
    """The lower quartile, median and upper quartile over the first axis. Infinite values are allowed."""
    low, high = (np.quantile(values, [0.25, 0.5, 0.75], axis=0, method=method) for method in ("lower", "higher"))
    with np.errstate(invalid="ignore"):
        return (low + high) / 2


def _groups_of_one(results: xr.Dataset, target: float | None) -> list[Group]:
    variants = json.loads(results.attrs["settings"])["variants"]
    judged = {name: bool(results["criterion"].sel(variant=name).item()) for name in variants}
    own = {name: [*parts["metrics"], *parts["counts"]] for name, parts in variants.items()}
    has_best = "final_best_so_far" in results
    names = dict.fromkeys(["best_so_far"] * has_best + [name for names in own.values() for name in names])
    runs = results["finished"]
    arrays = {name: _arrays(results, name) for name in names if results[f"final_{name}"].dims == runs.dims}
    at = solved_at(results, target) if target is not None and has_best else None

    groups = []
    for cell in np.ndindex(runs.shape[:-1]):
        variant, *values = (runs[dim].to_numpy()[place].item() for dim, place in zip(runs.dims, cell, strict=False))
        if not results["generations_run"].to_numpy()[cell].any():
            continue
        done = runs.to_numpy()[cell]
        measures = {}
        for name, (finals, generations, curves) in arrays.items():
            is_best = name == "best_so_far" and judged[variant]
            if done.any() and (is_best or name in own[variant]):
                # A run with nothing feasible has no best; it counts as the worst, and is never dropped.
                worst = (-np.inf if results["maximised"][cell[0]] else np.inf) if is_best else np.nan
                ends, courses = (np.where(np.isnan(a[cell][done]), worst, a[cell][done]) for a in (finals, curves))
                label = f"best {results['criterion'][cell[0]].item()}" if is_best else name
                measures[label] = Measure(ends, generations, quartiles(courses))
        label = ", ".join([variant, *(f"{path} = {v}" for path, v in zip(runs.dims[1:], values, strict=False))])
        times = SolveTimes.of(at[cell]) if at is not None and judged[variant] else None
        groups.append(Group(label, len(done), int(done.sum()), measures, times))
    return groups


def _arrays(results: xr.Dataset, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A variable's last values [..., seed], some generations [G], and its values then [..., seed, G]."""
    finals = results[f"final_{name}"].to_numpy()
    if name not in results:
        return finals, np.zeros(0, int), np.zeros((*finals.shape, 0))
    points = max(2, min(_MOST_CURVE_POINTS, _CURVE_VALUES // finals.size))
    chosen = np.unique(np.linspace(0, results.sizes["generation"] - 1, points).astype(int))
    generations, curves = (results["generation"].to_numpy()[chosen], results[name].isel(generation=chosen).to_numpy())
    # A run that ended early keeps its last value.
    over = generations >= results["generations_run"].to_numpy()[..., None]
    return finals, generations, np.where(over, finals[..., None], curves)
