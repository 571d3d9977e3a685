"""The numbers of a maze study: summary.json, and the paper's table 1.1."""

from typing import Any

import numpy as np
import xarray as xr

from jaxevo.analysis import statistics, tables
from jaxevo.analysis.statistics import SolveTimes
from jaxevo.analysis.tables import Table
from jaxevo.papers.mouret.variants import Targets

_COUNTS = ("skipped_mutations", "archive_evictions", "failed_evaluations")


def solve_times(results: xr.Dataset, target: float) -> dict[str, SolveTimes]:
    """For each variant, when its runs passed `target`."""
    at = statistics.solved_at(results, target)
    return {name: SolveTimes.of(at.sel(variant=name)) for name in results["variant"].to_numpy().tolist()}


def summary(results: xr.Dataset, targets: Targets) -> dict[str, Any]:
    """The content of summary.json."""
    solved, optimal = solve_times(results, targets.solved), solve_times(results, targets.optimum)

    def whole_numbers(values: Any) -> list[int | None]:
        return [None if np.isnan(value) else int(value) for value in np.asarray(values)]

    def of_variant(name: str) -> dict[str, Any]:
        runs = results.sel(variant=name)
        sizes = runs.get("final_archive_size", np.full(runs.sizes["seed"], np.nan))
        return {
            "runs": runs.sizes["seed"],
            "solved": int(solved[name].solved.sum()),
            "solved_at": whole_numbers(solved[name].at),
            "optimum_at": whole_numbers(optimal[name].at),
            "best_fitness": [round(value, 3) for value in runs["final_best_so_far"].to_numpy().tolist()],
            "archive_size": whole_numbers(sizes),
            **{count: int(np.nansum(runs.get(f"final_{count}", 0))) for count in _COUNTS},
        }

    return {
        "version": 1,
        "generations": results.attrs["generations"],
        "population": results.sizes["individual"],
        "software": results.attrs["software"],
        "variants": {name: of_variant(name) for name in solved},
    }


def convergence_table(results: xr.Dataset, targets: Targets) -> Table:
    """The upper half of table 1.1, with the shares of figures 1.4 and 1.5."""
    solved, optimal = solve_times(results, targets.solved), solve_times(results, targets.optimum)
    rows = []
    for number, (name, times) in enumerate(solved.items(), start=1):
        spread = f" ({times.capped.std(ddof=1):.0f})" if len(times.at) > 1 else ""
        rows.append(
            [
                f"{number} {name}",
                f"{times.solved.sum()}/{len(times.at)}",
                f"{optimal[name].solved.sum()}/{len(times.at)}",
                tables.median_generation(statistics.median_time(times)),
                f"{'' if times.solved.all() else '≥ '}{times.capped.mean():.1f}{spread}",
            ]
        )
    note = f"Solved is within {-targets.solved:g} units of the goal, and the optimum within {-targets.optimum:g}."
    if not all(times.solved.all() for times in solved.values()):
        note += f" Unsolved runs count as {results.attrs['generations']:,} generations in the means and the t-tests."
    lost = {count: int(np.nansum(results.get(f"final_{count}", 0))) for count in _COUNTS}
    note += "".join(f" There were {total:,} {count.replace('_', ' ')}." for count, total in lost.items() if total)
    return Table("Generations to converge", ["variant", "solved", "optimum", "median", "mean (sd)"], rows, note)


def t_test_table(results: xr.Dataset, targets: Targets) -> Table:
    """The lower half of table 1.1."""
    solved = solve_times(results, targets.solved)
    rows = [
        [f"{number} {name}", *(tables.p_value(statistics.t_test(times, other)) for other in solved.values())]
        for number, (name, times) in enumerate(solved.items(), start=1)
    ]
    return Table("Student's t-tests, p-values", ["variant", *map(str, range(1, len(solved) + 1))], rows)
