"""`jaxevo report`, `jaxevo export` and `jaxevo best`: commands that read a sweep."""

__lazy_modules__ = ["jaxevo.analysis.export", "jaxevo.analysis.report"]

from pathlib import Path
from typing import Annotated

import jax
import typer

from jaxevo import files
from jaxevo.analysis.export import export_csv
from jaxevo.analysis.report import write_report
from jaxevo.cli.output import conclude
from jaxevo.experiment import load
from jaxevo.experiment.storage.winners import best_and_task
from jaxevo.genomes import Network, save_controller
from jaxevo.papers.catalogue import default_target
from jaxevo.settings import check_number

Folder = Annotated[Path, typer.Argument(metavar="DIR")]
NewFile = Annotated[Path | None, typer.Option(metavar="FILE", help="A new file. By default one in DIR.")]


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...")],
    target: Annotated[
        float | None,
        typer.Option(
            metavar="X", help="Solved means better than this. By default the sweep's until, or a maze's goal radius."
        ),
    ] = None,
    out: NewFile = None,
) -> None:
    """Compare variants, settings or sweeps on one HTML page."""
    short = len({folder.resolve().name for folder in folders}) == len(folders)
    sweeps = {folder.resolve().name if short else str(folder): load(folder) for folder in folders}
    if target is None:
        target = default_target(list(sweeps.values()))
    else:
        check_number("--target", target, "a finite number", lambda _: True)
    table, written = write_report(sweeps, out or files.first_free(folders[0] / "report.html"), target)
    conclude([table], written)


def export(
    folder: Folder,
    history: Annotated[bool, typer.Option("--history", help="A row for each kept generation of each run.")] = False,
    out: NewFile = None,
) -> None:
    """Write a sweep's runs as CSV."""
    results, out = load(folder), out or files.first_free(folder / ("history.csv" if history else "runs.csv"))
    export_csv(results, out, history)
    conclude([], [out])


def best(
    folder: Folder,
    seed: Annotated[int, typer.Option(metavar="N")],
    variant: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    setting: Annotated[
        list[str] | None, typer.Option(metavar="PATH=VALUE", help="Repeat it for each setting of the grid.")
    ] = None,
    out: NewFile = None,
) -> None:
    """Save one run's best individual: a controller with its maze, or genes."""
    labels = {path: value for path, _, value in (text.partition("=") for text in setting or ())}
    individual, task = best_and_task(folder, seed, {"variant": variant, **labels})
    out = out or files.first_free(folder / f"best-seed{seed}.json")
    maze_file = out.with_suffix(".maze.json")
    for path in (out, maze_file):
        files.refuse_existing(path)
    if isinstance(individual, Network):
        save_controller(individual, out)
    else:
        files.write_json(out, {"version": 1, "genes": jax.tree.map(lambda genes: genes.tolist(), individual)})
    # A maze with very many walls or pixels is described only by a digest, and its user has the file.
    is_maze = isinstance(individual, Network) and task.pop("type", None) == "Maze" and isinstance(task["walls"], list)
    conclude([], [out, files.write_json(maze_file, {"version": 1, **task})] if is_maze else [out])
