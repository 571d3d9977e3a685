"""`jaxevo maze`, `jaxevo replay` and `jaxevo draw`."""

__lazy_modules__ = ["jaxevo.analysis.maze_plots", "jaxevo.papers.mouret.study"]

import json
import math
import re
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from jaxevo import files
from jaxevo.analysis.maze_plots import save_path, save_plan
from jaxevo.analysis.tables import Table
from jaxevo.cli.output import Out, conclude, default_folder
from jaxevo.errors import InputError
from jaxevo.genomes import load_controller
from jaxevo.papers.mouret import variants
from jaxevo.papers.mouret.study import study
from jaxevo.tasks import Maze, load_maze, save_maze, survey_maze
from jaxevo.tasks.maze.maze_file import NAMES

_QUICK_SEEDS, _QUICK_GENERATIONS = 8, 100
_PICTURES = (".png", ".gif", ".svg", ".pdf")

_MAZE_HELP = f"Lehman's text, fastsim's XML, a picture, our JSON, or one of: {', '.join(NAMES)}."

MazeFile = Annotated[str, typer.Option("--maze", metavar="FILE", help=_MAZE_HELP)]
Start = Annotated[str | None, typer.Option(metavar="X,Y", help="In place of the maze's; a picture needs it.")]
Goal = Annotated[str | None, typer.Option(metavar="X,Y", help="In place of the maze's; a picture needs it.")]
Changes = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="NAME=VALUE", help="A setting of the maze, such as radius=8 or laser_angles=-90,0,90."
    ),
]
PictureFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help=f"A new file: {', '.join(_PICTURES)}. By default a PNG in runs/.")
]


def maze(
    variant: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help=f"{', '.join(variants.NAMES)}. Repeat it for several. By default the paper's six."
        ),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(metavar="N", help=f"Runs of each variant; {_QUICK_SEEDS} by default.")
    ] = None,
    generations: Annotated[int | None, typer.Option(metavar="N", help=f"{_QUICK_GENERATIONS} by default.")] = None,
    population: Annotated[int, typer.Option(metavar="N")] = variants.POPULATION,
    maze_file: MazeFile = "hard",
    start: Start = None,
    goal: Goal = None,
    changes: Changes = None,
    paper: Annotated[
        bool,
        typer.Option(
            "--paper", help=f"The paper's protocol: {variants.SEEDS} seeds and {variants.GENERATIONS} generations."
        ),
    ] = False,
    out: Out = None,
) -> None:
    """Run Mouret's maze experiment, with its figures and tables."""
    world = _world(maze_file, start, goal, changes)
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
    maze_file: MazeFile = "hard",
    start: Start = None,
    goal: Goal = None,
    changes: Changes = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only the end position and the fitness.")] = False,
    out: PictureFile = None,
) -> None:
    """Drive one saved controller through the maze, and draw its path."""
    world = _world(maze_file, start, goal, changes)
    robot = load_controller(controller)[None]
    if out:
        files.check_new_picture(out, _PICTURES)
    outcomes = world.evaluate(robot)
    (x, y), fitness = outcomes["behaviour"].reshape(-1, 2)[-1].tolist(), outcomes["fitness"][0].item()

    if out or not as_json:
        out = out or files.first_free(Path("runs/replays") / f"{controller.stem}.png")
        save_path(out, world, np.asarray(world.paths(robot)[0]), f"{controller.name}: fitness {fitness:z.3g}")
    if as_json:
        print(json.dumps({"end": [x, y], "fitness": fitness}))
    else:
        row = [controller.name, f"{x:.2f}, {y:.2f}", f"{fitness:.2f}"]
        conclude([Table("Replay", ["controller", "end", "fitness"], [row])], [out] if out else [])


def draw(
    maze_file: Annotated[str, typer.Argument(metavar="MAZE", help=_MAZE_HELP)],
    start: Start = None,
    goal: Goal = None,
    changes: Changes = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file: .png, .svg or .pdf. By default a PNG in runs/.")
    ] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE.json", help="Also write the maze in our format.")] = None,
) -> None:
    """Draw a maze as it was read, and measure it."""
    world = _world(maze_file, start, goal, changes)
    if out:
        files.check_new_picture(out)
    if save:
        save_maze(world, save)
    out = out or files.first_free(Path("runs/mazes") / f"{Path(maze_file).stem}.png")
    save_plan(out, world, Path(maze_file).name)
    route, deceptiveness = survey_maze(world)
    rows = [
        ["robot", f"radius {world.radius:g}, speed {world.speed:g}, {world.steps:,} steps"],
        ["lasers", str(len(world.laser_angles))],
        ["solved within", f"{world.goal_radius:g}"],
        [
            "shortest route",
            "none" if math.isinf(route) else "too large to measure" if math.isnan(route) else f"{route:.0f}",
        ],
        *[["deceptiveness", f"{deceptiveness:.2f}"]] * math.isfinite(deceptiveness),
    ]
    conclude([Table(Path(maze_file).name, ["", "value"], rows)], [out, save] if save else [out])


def _world(source: str, start: str | None, goal: str | None, changes: list[str] | None) -> Maze:
    texts = {name.strip().lower(): text for name, _, text in (change.partition("=") for change in changes or ())}
    texts |= {name: text for name, text in (("start", start), ("goal", goal)) if text is not None}
    return load_maze(source, **{name: _numbers(name, text) for name, text in texts.items()})


def _numbers(name: str, text: str) -> Any:
    try:
        numbers = [float(word) for word in re.findall(r"[^\s,;()\[\]]+", text)]
    except ValueError:
        raise InputError(f"{name} must be a number, or numbers between commas, not {text!r:.60}") from None
    return numbers[0] if len(numbers) == 1 and name != "laser_angles" else numbers
