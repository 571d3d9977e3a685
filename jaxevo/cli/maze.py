"""`jaxevo maze` and `jaxevo replay`."""

import json
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from jaxevo import files
from jaxevo.analysis.tables import Table
from jaxevo.cli.output import Out, conclude, default_folder
from jaxevo.errors import InputError
from jaxevo.genomes import load_controller
from jaxevo.papers.mouret import variants
from jaxevo.tasks import Maze, load_maze

_QUICK_SEEDS, _QUICK_GENERATIONS = 8, 100
_PICTURES = (".png", ".gif", ".svg", ".pdf")

MazeFile = Annotated[
    Path | None, typer.Option("--maze", metavar="FILE", help="A maze in JSON. By default the paper's.")
]


def maze(
    variant: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"Repeat it for several. By default all: {', '.join(variants.VARIANTS)}."),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(metavar="N", help=f"Runs of each variant; {_QUICK_SEEDS} by default.")
    ] = None,
    generations: Annotated[int | None, typer.Option(metavar="N", help=f"{_QUICK_GENERATIONS} by default.")] = None,
    population: Annotated[int, typer.Option(metavar="N")] = variants.POPULATION,
    maze_file: MazeFile = None,
    paper: Annotated[
        bool,
        typer.Option(
            "--paper", help=f"The paper's protocol: {variants.SEEDS} seeds and {variants.GENERATIONS} generations."
        ),
    ] = False,
    out: Out = None,
) -> None:
    """Run Mouret's maze experiment, with its figures and tables."""
    from jaxevo.papers.mouret.study import study  # matplotlib and SciPy take a second to import

    world = load_maze(maze_file) if maze_file else Maze.hard()
    names = [name.strip().lower() for name in variant or variants.VARIANTS]
    experiments = {name: variants.experiment(name, world, population) for name in names}
    if seeds is None:
        seeds = variants.SEEDS if paper else _QUICK_SEEDS
    if generations is None:
        generations = variants.GENERATIONS if paper else _QUICK_GENERATIONS
    folder = out or default_folder("maze", (experiments, seeds, generations))
    conclude(*study(experiments, world, seeds, generations, folder))


def replay(
    controller: Annotated[Path, typer.Argument(metavar="CONTROLLER.json")],
    maze_file: MazeFile = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only the end position and the fitness.")] = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help=f"A new file: {', '.join(_PICTURES)}. By default a PNG in runs/replays/."),
    ] = None,
) -> None:
    """Drive one saved controller through the maze, and draw its path."""
    world = load_maze(maze_file) if maze_file else Maze.hard()
    robot = load_controller(controller)[None]
    if out:
        files.refuse_existing(out)
        if out.suffix.lower() not in _PICTURES:
            raise InputError(f"{out} must end in one of {', '.join(_PICTURES)}")
    outcomes = world.evaluate(robot)
    (x, y), fitness = outcomes["behaviour"][0].tolist(), outcomes["fitness"][0].item()

    if out or not as_json:
        from jaxevo.analysis.maze_plots import save_path  # matplotlib takes a second to import

        out = out or files.first_free(Path("runs/replays") / f"{controller.stem}.png")
        save_path(out, world, np.asarray(world.paths(robot)[0]), f"{controller.name}: fitness {fitness:z.3g}")
    if as_json:
        print(json.dumps({"end": [x, y], "fitness": fitness}))
    else:
        row = [controller.name, f"{x:.2f}, {y:.2f}", f"{fitness:.2f}"]
        conclude([Table("Replay", ["controller", "end", "fitness"], [row])], [out] if out else [])
