"""Tables that compare groups of runs."""

import itertools

import numpy as np

from jaxevo.analysis import statistics
from jaxevo.analysis.groups import Group, quartiles
from jaxevo.analysis.tables import Table, median_generation, p_value

_MOST_GROUPS_IN_ALL_PAIRS = 8


def measure_names(groups: list[Group]) -> list[str]:
    return list(dict.fromkeys(name for group in groups for name in group.measures))


def overview(groups: list[Group], target: float | None) -> Table:
    """One row for each group."""
    names, timed = measure_names(groups), any(group.times for group in groups)
    rows = []
    for group in groups:
        row = [group.name, f"{group.finished:,}" + (f" of {group.planned:,}" if group.finished < group.planned else "")]
        if group.times:
            rate, median = statistics.success_rate(group.times), statistics.median_time(group.times)
            row += ["{:.1%} ({:.1%} to {:.1%})".format(*rate), median_generation(median)]
        elif timed:
            row += ["", ""]
        for name in names:
            spread = quartiles(group.measures[name].finals) if name in group.measures else None
            row.append("" if spread is None else "{1:.5g} ({0:.5g} to {2:.5g})".format(*spread))
        rows.append(row)
    notes = [
        *[f"Solved means better than {target or 0:g}; its interval is Wilson's, at 95%."] * timed,
        *["The other columns give the median and the quartiles of the finished runs."] * bool(names),
    ]
    if timed and any(group.finished < group.planned for group in groups):
        notes.append("Runs that are under way count as unsolved so far.")
    return Table("Results", ["group", "runs", *["solved", "median generation"] * timed, *names], rows, " ".join(notes))


def time_tests(groups: list[Group]) -> Table:
    """Tests of the time to solve, between pairs of groups."""
    pairs = _pairs({group.name: group.times for group in groups if group.times})
    ranked = statistics.holm([statistics.log_rank(first, second) for first, second in pairs.values()])
    means = statistics.holm([statistics.t_test(first, second) for first, second in pairs.values()])
    rows = [[*names, p_value(rank), p_value(mean)] for names, rank, mean in zip(pairs, ranked, means, strict=True)]
    note = (
        "The log-rank test treats unsolved runs as censored, and the t-test counts them at their budget."
        " The p-values have Holm's correction."
    )
    return Table("Tests of the time to solve", ["first", "second", "log-rank p", "t-test p"], rows, note)


def measure_tests(groups: list[Group], name: str) -> Table:
    """Tests of one measure, between pairs of groups."""
    pairs = _pairs({group.name: group.measures[name].finals for group in groups if name in group.measures})
    p_values, effects = np.reshape([statistics.mann_whitney(*pair) for pair in pairs.values()], (-1, 2)).T
    rows = [
        [*names, f"{effect:.2f}", p_value(p)]
        for names, effect, p in zip(pairs, effects, statistics.holm(p_values), strict=True)
    ]
    note = "A is the chance that a run of the first has the higher value. The p-values have Holm's correction."
    return Table(f"Tests of {name}", ["first", "second", "A", "Mann-Whitney p"], rows, note)


def _pairs(samples: dict) -> dict[tuple[str, str], tuple]:
    """All pairs of a few groups; of many, the first against each other one."""
    pairs = itertools.combinations(samples, 2)
    limit = None if len(samples) <= _MOST_GROUPS_IN_ALL_PAIRS else len(samples) - 1
    return {(first, second): (samples[first], samples[second]) for first, second in itertools.islice(pairs, limit)}
