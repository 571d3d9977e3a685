"""Summaries of the maze's sweeps. A run's cost is the generations evaluated, all of them if it stays unsolved."""

import itertools
import json
from functools import partial

import numpy as np

import jaxevo as je
from jaxevo.analysis.statistics import SolveTimes, bootstrap, mean_ratio, solved_at, success_rate
from jaxevo.analysis.tables import Table
from studies.intervals import said, save_intervals

DEAD_END_FITNESS = -87.3
BASELINES = ("novelty", "fitness+novelty")


def load(name):
    return je.load(f"runs/studies/{name}")


def times_by_setting(name, target):
    """For each point of the grid, each variant's `SolveTimes`."""
    at = solved_at(load(name), target)
    axes = [axis for axis in at.dims if axis not in ("variant", "seed")]
    return {
        ", ".join(map(str, point)): {
            variant: SolveTimes.of(at.sel({"variant": variant, **dict(zip(axes, point, strict=True))}))
            for variant in at["variant"].to_numpy().tolist()
        }
        for point in itertools.product(*(at[axis].to_numpy().tolist() for axis in axes))
    }


def costs_table(title, settings, file=None, reference=None):
    """Each cost is compared with that of the setting's first variant, or else with `reference`."""
    rows, drawn = [], {}
    for setting, variants in settings.items():
        first = reference or next(iter(variants.values()))
        for variant, times in variants.items():
            drawn.setdefault(setting, {})[variant] = cost = bootstrap(np.mean, times.spent)
            ratio = "" if times is first else said(mean_ratio(times.spent, first.spent))
            rows.append([setting, variant, str(len(times.at)), said(success_rate(times), ".1%"), said(cost), ratio])
    if file:
        drawn = {name: {"": cost} for name, cost in drawn[""].items()} if list(drawn) == [""] else drawn
        save_intervals(file, drawn, "mean generations")
    return Table(title, ["setting", "variant", "runs", "solved", "mean generations", "times the first"], rows)


def plain(name, targets, file):
    for target in targets:
        yield costs_table(f"Within {target:g}", times_by_setting(name, -target), file if target == targets[0] else None)


def variants(file):
    yield from plain("variants", (10, 3), file)
    times = times_by_setting("variants", -10)[""]
    yield costs_table("Within 10, against fitness+novelty", {"": times}, reference=times["fitness+novelty"])

    results, rows = load("variants"), []
    for name in BASELINES:
        runs = results.sel(variant=name)
        trapped = (np.abs(runs["population_fitness"] - DEAD_END_FITNESS) < 2).mean("individual").to_numpy()
        for outcome, chosen in (("solved", times[name].solved), ("unsolved", ~times[name].solved)):
            if chosen.sum() > 1:
                rows.append([name, outcome, str(chosen.sum()), said(bootstrap(np.mean, trapped[chosen]), ".1%")])
    header = ["variant", "runs", "count", "share of the last population"]
    yield Table("Robots that come nearest to the goal at the top of the dead end", header, rows)


def archives(file):
    unbounded = times_by_setting("variants", -10)[""]["novelty-archive"]
    budget = load("archives").attrs["generations"]
    unbounded = SolveTimes(np.where(unbounded.at < budget, unbounded.at, np.nan), unbounded.budget.clip(max=budget))
    settings = {"unbounded": {"novelty-archive": unbounded}} | times_by_setting("archives", -10)
    yield costs_table("Capacity, and who leaves", settings, file, unbounded)


def dead_end(file):
    settings = times_by_setting("dead-end", -10)
    settings = {f"links removed at {rate}": times for rate, times in settings.items()}
    yield costs_table("Within 10", settings, file, next(iter(settings.values()))["fitness+novelty"])


def keeping(file):
    results = load("keeping")
    found = results["best_so_far"] > -3
    shares = ((results["best"] > -3).sum("generation") / found.sum("generation")).compute()
    kept = {row["variant"].item(): bootstrap(np.mean, row.dropna("seed").to_numpy()) for row in shares}
    words = "share of later generations that hold a robot within 3"
    save_intervals(file, {name: {"": share} for name, share in kept.items()}, words, "linear")
    yield Table("After the optimum is found", ["variant", words], [[name, said(s, ".0%")] for name, s in kept.items()])


def recommended(file):
    mazes, optima = {}, {}
    for name in ("unseen-mazes", "public-mazes"):
        axis = json.loads(load(name).attrs["settings"])["grid"]["task"]
        for maze, settings in zip(axis["labels"], axis["values"], strict=True):
            mazes[maze] = times_by_setting(name, -settings["goal_radius"])[maze]
        optima |= times_by_setting(name, -3)
    yield costs_table("Within the maze's own radius", mazes, file)
    yield costs_table("Within 3", optima)

    rows = []
    for name in dict.fromkeys(name for times in mazes.values() for name in times if name not in BASELINES):
        tried = [times for times in mazes.values() if name in times]
        samples = [times[variant].spent for times in tried for variant in (name, *BASELINES)]
        rows.append([name, str(len(tried)), said(bootstrap(against_the_better_baseline, *samples))])
    yield Table("Evaluations, as a share of the better baseline's", ["variant", "mazes", "geometric mean"], rows)


def against_the_better_baseline(*samples, axis):
    means = np.array([sample.mean(axis) for sample in samples])
    return np.exp(np.log(means[::3] / np.minimum(means[1::3], means[2::3])).mean(axis=0))


STUDIES = {
    "variants": variants,
    "constants": partial(plain, "constants", (10,)),
    "readings": partial(plain, "readings", (10,)),
    "harder-worlds": partial(plain, "harder-worlds", (10, 3)),
    "slow-robot": partial(plain, "slow-robot", (10, 3)),
    "fine-tuning": partial(plain, "fine-tuning", (0.03, 0.3, 3)),
    "good-guides": partial(plain, "good-guides", (10,)),
    "archives": archives,
    "dead-end": dead_end,
    "keeping": keeping,
    "recommended": recommended,
}
