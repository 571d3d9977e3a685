"""Measurements as a table, as JSON and as a figure."""

__lazy_modules__ = ["jaxevo.analysis.canvas"]

import itertools
from pathlib import Path
from typing import Any

import jax

from jaxevo import hardware
from jaxevo.analysis.canvas import COLOURS, picture
from jaxevo.analysis.tables import Table
from jaxevo.bench.suite import ROLLOUTS, Measurement
from jaxevo.experiment.sweeps.describe import software
from jaxevo.experiment.sweeps.sizing import in_units

Points = list[tuple[str, int, Measurement]]


def as_table(title: str, measurements: list[Measurement]) -> Table:
    rows = [
        [
            one.work,
            str(one.workers),
            f"{_short(one.rate)} {one.unit}/s",
            f"{_short(1e3 * one.timing.seconds)}",
            f"{_short(1e3 * one.timing.least_seconds)} to {_short(1e3 * one.timing.most_seconds)}",
            f"{one.timing.compile_seconds:.1f}",
            in_units(one.timing.peak_bytes) if one.timing.peak_bytes else "",
        ]
        for one in measurements
    ]
    header = ["work", "workers", "rate", "median, ms", "range, ms", "compiling, s", "peak memory"]
    note = f"{software()}; {jax.devices()[0].device_kind}. A worker is a core or a device; the memory is one worker's."
    return Table(title, header, rows, note)


def as_json(measurements: list[Measurement]) -> dict[str, Any]:
    entries = [{**one._asdict(), "timing": one.timing._asdict(), "rate": one.rate} for one in measurements]
    return {
        "version": 1,
        "software": software(),
        "device": jax.devices()[0].device_kind,
        "workers": len(hardware.workers()),
        "rollout_steps_per_second": next((one.rate for one in measurements if one.work == ROLLOUTS), None),
        "measurements": entries,
    }


def save_scaling(file: Path, points: Points) -> None:
    curves = {varied: list(group) for varied, group in itertools.groupby(points, lambda point: point[0])}
    with picture(file, 3 * len(curves), 3) as figure:
        for axes, (varied, curve) in zip(figure.subplots(1, len(curves)), curves.items(), strict=True):
            _, values, measured = zip(*curve, strict=True)
            is_maze = measured[0].unit == "robot-steps"
            heights = [one.rate / 1e6 if is_maze else 1e3 * one.timing.seconds for one in measured]
            axes.plot(values, heights, "o-", color=COLOURS[1])
            axes.set(xscale="log", xlabel=varied)
            axes.set_xticks(values, map(_short, values))
            axes.minorticks_off()
            axes.set(ylim=(0, 1.1 * max(heights)), ylabel="M robot-steps/s" if is_maze else "ms for 400 novelties")
        figure.suptitle(f"Whole maze runs, and novelty alone, on {jax.devices()[0].device_kind}")


def _short(number: float) -> str:
    """About three digits."""
    for size, prefix in ((1e9, " G"), (1e6, " M")):
        if number >= size:
            return _short(number / size) + prefix
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"
