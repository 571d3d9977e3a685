"""`jaxevo bench`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from jaxevo import files
from jaxevo.bench import presentation, suite
from jaxevo.bench.scaling import scaling
from jaxevo.bench.suite import Measurement
from jaxevo.cli.output import conclude
from jaxevo.errors import InputError
from jaxevo.experiment import time_experiment
from jaxevo.experiment.sweeps.plan import Plan
from jaxevo.papers.sweep_file import read_sweep_file
from jaxevo.progress import stage
from jaxevo.settings import check_whole

_MOST_GENERATIONS_TIMED = 100


def bench(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE.toml]", help="Time this sweep's variants instead, stage by stage.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only JSON.")] = False,
    plot: Annotated[
        Path | None,
        typer.Option("--scaling", metavar="FILE.png", help="Instead, plot the rates over sizes in this new file."),
    ] = None,
    repeats: Annotated[int, typer.Option(metavar="N", help="Of each piece of work; more for short ones.")] = 3,
) -> None:
    """Time rollouts, whole runs, ranking, novelty, Monessy and Lucifer on this machine."""
    repeats = check_whole("repeats", repeats, 1, 1000)
    if file and plot:
        raise InputError("--scaling times the maze, so it takes no sweep file")
    measurements = _of_file(file, repeats) if file else _of_scaling(plot, repeats) if plot else _of_suite(repeats)
    if as_json:
        print(json.dumps(presentation.as_json(measurements)))
    else:
        conclude([presentation.as_table("Timings", measurements)], [plot] if plot else [])


def _of_suite(repeats: int) -> list[Measurement]:
    measurements = []
    with stage("timing", shown=True) as advance:
        for measurement in suite.suite(repeats):
            measurements.append(measurement)
            advance(1 / suite.PIECES)
    return measurements


def _of_scaling(plot: Path, repeats: int) -> list[Measurement]:
    files.check_new_picture(plot)
    with stage("timing", shown=True) as advance:
        points = list(scaling(repeats, advance))
    presentation.save_scaling(plot, points)
    return [one._replace(work=f"{varied}: {value:,}") for varied, value, one in points]


def _of_file(file: Path, repeats: int) -> list[Measurement]:
    arguments = read_sweep_file(file)
    del arguments["out"]
    plan, measurements = Plan(arguments.pop("experiment"), **arguments), []
    seeds, generations = min(plan.seeds, plan.batch or suite.batch(4)), min(plan.generations, _MOST_GENERATIONS_TIMED)
    with stage("timing", shown=True) as advance:
        for name, experiment in plan.first_points.items():
            for part, timing in time_experiment(experiment, seeds, generations, repeats).items():
                amount = seeds * generations if part == "runs" else seeds
                measurements.append(Measurement(f"{name}: {part}", amount, "generations", timing))
            advance(1 / len(plan.variants))
    return measurements
