"""Statistics over seeds. A run that never solves is counted as such in every one of them."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike
from scipy import stats

from jaxevo.errors import InputError

_VALUES_AT_ONCE = 2**23


class Interval(NamedTuple):
    """An estimate, with the ends of its 95% confidence interval."""

    estimate: float
    low: float
    high: float


class SolveTimes(NamedTuple):
    """When each of N runs was solved. `at` is NaN for those that were not in the `budget` that they had."""

    at: np.ndarray  # float[N]
    budget: np.ndarray  # int[N]: generations run

    @classmethod
    def of(cls, solved_at: xr.DataArray) -> "SolveTimes":
        """From a selection of what `solved_at` returns. Runs that have not started are left out."""
        budget = solved_at["generations_run"].to_numpy().ravel()
        return cls(solved_at.to_numpy().ravel()[budget > 0], budget[budget > 0])

    @property
    def solved(self) -> np.ndarray:
        return ~np.isnan(self.at)

    @property
    def capped(self) -> np.ndarray:
        """The times with unsolved runs at their budget, which is the least that they could have taken."""
        return np.where(self.solved, self.at, self.budget)

    @property
    def spent(self) -> np.ndarray:
        """The generations evaluated until solved, generation 0 included; all of the budget for the unsolved."""
        return np.where(self.solved, self.at + 1, self.budget)

    @property
    def censored(self) -> stats.CensoredData:
        return stats.CensoredData(uncensored=self.at[self.solved], right=self.budget[~self.solved] - 1)


def solved_at(results: xr.Dataset, target: float) -> xr.DataArray:
    """The first generation in which each run's best was better than `target`; NaN if there is none.

    With a sparse history this is the first *kept* generation that shows it.
    """
    if "final_best_so_far" not in results:
        raise InputError("these runs have no criterion, so they cannot be solved")
    sign = xr.where(results["maximised"], np.float32(-1), np.float32(1))
    bar = sign * np.float32(target)
    at = (results["generations_run"] - 1).where(sign * results["final_best_so_far"] < bar)
    if "best_so_far" in results:
        blocks = (sign * block < bar for block in in_blocks(results["best_so_far"], "seed"))
        firsts = [block["generation"][block.argmax("generation")].where(block.any("generation")) for block in blocks]
        at = at.copy(data=np.fmin(at, xr.concat(firsts, "seed", coords="minimal").transpose(*at.dims)))
    return at.assign_coords(generations_run=results["generations_run"]).rename("solved_at")


def in_blocks(array: xr.DataArray, dimension: str) -> Iterator[xr.DataArray]:
    """Slices of `array` along `dimension`, each small enough to hold in memory."""
    step = max(1, _VALUES_AT_ONCE * array.sizes[dimension] // array.size)
    for first in range(0, array.sizes[dimension], step):
        yield array.isel({dimension: slice(first, first + step)}).compute()


def over_fronts(indicator: Callable[[Any, Any], Any], fronts: xr.DataArray, reference: Any) -> np.ndarray:
    """`indicator(front, reference)` for each seed of `fronts` [seed, point, M]."""
    return np.array([indicator(front, reference) for block in in_blocks(fronts, "seed") for front in block.to_numpy()])


def success_rate(times: SolveTimes) -> Interval:
    """The share of runs that were solved, with Wilson's interval."""
    test = stats.binomtest(int(times.solved.sum()), len(times.at))
    return Interval(test.statistic, *test.proportion_ci(method="wilson"))


def bootstrap(statistic: Callable[..., Any], *samples: ArrayLike, paired: bool = False) -> Interval:
    """`statistic(*samples, axis=-1)`, with its percentile interval over seeded resamples of the runs."""
    resampled = stats.bootstrap(samples, statistic, paired=paired, batch=100, method="percentile", rng=0)
    return Interval(float(statistic(*samples, axis=-1)), *map(float, resampled.confidence_interval))


def mean_ratio(first: np.ndarray, second: np.ndarray) -> Interval:
    """The mean of `first` over that of `second`."""
    return bootstrap(lambda above, below, axis: above.mean(axis) / below.mean(axis), first, second)


def share_solved(times: SolveTimes, generations: ArrayLike) -> np.ndarray:
    """Kaplan and Meier's estimate of the share of runs solved by each of `generations`."""
    return stats.ecdf(times.censored).cdf.evaluate(generations)


def median_time(times: SolveTimes) -> float:
    """The median of Kaplan and Meier's estimate; infinite unless over half of the runs are solved."""
    curve = stats.ecdf(times.censored).cdf
    # Where the curve rests at exactly one half, the median is the middle of that stretch.
    ends = (curve.quantiles[curve.probabilities > 0.5 + margin].min(initial=np.inf) for margin in (-1e-9, 1e-9))
    return float(sum(ends) / 2)


def t_test(first: SolveTimes, second: SolveTimes) -> float:
    """The p-value of the paper's unpaired Student's t-test, with unsolved runs at their budget."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # no spread gives NaN
        return float(stats.ttest_ind(first.capped, second.capped).pvalue)


def log_rank(first: SolveTimes, second: SolveTimes) -> float:
    """The p-value of the log-rank test, which treats unsolved runs as censored."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # nobody solved gives NaN
        return float(stats.logrank(first.censored, second.censored).pvalue)


def mann_whitney(first: ArrayLike, second: ArrayLike) -> tuple[float, float]:
    """The p-value, and Vargha and Delaney's A: the chance that `first` is the greater, ties counting half."""
    test = stats.mannwhitneyu(first, second)
    return float(test.pvalue), float(test.statistic / (np.size(first) * np.size(second)))


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's correction of a family of p-values. A NaN stays, and is not counted as a test."""
    values = np.asarray(p_values, float)
    order, tests = np.argsort(values), np.count_nonzero(~np.isnan(values))
    corrected = np.empty_like(values)
    corrected[order] = np.maximum.accumulate(values[order] * (tests - np.arange(len(values)))).clip(max=1)
    return corrected
