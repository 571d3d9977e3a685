"""The paper's figures, and the winner's path and network."""

from pathlib import Path

import numpy as np
import xarray as xr
from matplotlib.ticker import MaxNLocator

from jaxevo.analysis import statistics
from jaxevo.analysis.canvas import legend, picture
from jaxevo.analysis.curves import draw_share_solved, scale_generations, styles_by_order
from jaxevo.analysis.maze_plots import draw_maze, draw_robot, save_path
from jaxevo.analysis.network_plot import draw_network
from jaxevo.analysis.statistics import SolveTimes
from jaxevo.genomes import Network
from jaxevo.papers.mouret.summary import solve_times
from jaxevo.papers.mouret.variants import NAMES, Targets
from jaxevo.tasks import Maze

RECORDED_SEEDS = 10
"""Figure 1.7 picks its typical run from this many seeds, whose populations are kept."""

_SHOWN_IF_UNSOLVED = 200
_style = styles_by_order(list(NAMES))


def save_paper_figures(results: xr.Dataset, maze: Maze, folder: Path) -> None:
    """Figures 1.1 to 1.7."""
    targets = Targets.of(maze)
    solved = solve_times(results, targets.solved)
    blocks = statistics.in_blocks(results["best"], "seed")
    totals = xr.concat([block.sum("seed", skipna=False, dtype=float) for block in blocks], "block")
    mean_best = totals.sum("block", skipna=False) / results.sizes["seed"]
    _robot_and_map(folder / "1.1-robot-and-map.png", maze)
    _mean_best(folder / "1.2-best-fitness.png", mean_best, results.sizes["seed"], zoom=None)
    _mean_best(folder / "1.3-best-fitness-zoom.png", mean_best, results.sizes["seed"], zoom=targets)
    _converged(folder / "1.4-converged.png", solved, targets.solved)
    _converged(folder / "1.5-converged-to-the-optimum.png", solve_times(results, targets.optimum), targets.optimum)
    _generations_to_converge(folder / "1.6-generations-to-converge.png", solved)
    _exploration(folder / "1.7-exploration.png", results, solved, maze)


def save_winner_figures(network: Network, title: str, maze: Maze, folder: Path) -> None:
    """The path and the network of one robot."""
    save_path(folder / "winner-path.png", maze, np.asarray(maze.paths(network[None])[0]), title)
    inputs = [f"laser {angle:g}°" for angle in maze.laser_angles]
    inputs += [f"goal {90 * quarter}–{90 * quarter + 90}°" for quarter in range(4)]
    with picture(folder / "winner-network.png", 7.5, 5) as figure:
        draw_network(figure.subplots(), network, inputs, ["left wheel", "right wheel"])
        figure.suptitle(title)


def _robot_and_map(file: Path, maze: Maze) -> None:
    with picture(file, 8, 4) as figure:
        robot, plan = figure.subplots(1, 2)
        draw_robot(robot, maze)
        draw_maze(plan, maze)
        robot.set_title("(a) the robot and its inputs")
        plan.set_title("(b) the map: start (circle) and goal (cross)")


def _mean_best(file: Path, mean_best: xr.DataArray, runs: int, zoom: Targets | None) -> None:
    with picture(file, 7.5, 4) as figure:
        axes, names = figure.subplots(), mean_best["variant"].to_numpy().tolist()
        curves = [mean_best.sel(variant=name) for name in names]
        lines = [
            axes.plot(c["generation"], c, linewidth=1.1, **_style(n))[0] for n, c in zip(names, curves, strict=True)
        ]
        legend(axes, lines, names)
        axes.set(xlabel="generation", ylabel="fitness", title=f"Best fitness in the population, mean of {runs} runs")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        if zoom:
            # Far enough down to show the better half of the variants.
            axes.set_ylim(min(1.5 * zoom.solved, 1.5 * float(mean_best.max("generation").median())), 0)
            axes.axhline(zoom.optimum, color="grey", linestyle=":", linewidth=1)


def _converged(file: Path, solved: dict[str, SolveTimes], target: float) -> None:
    with picture(file, 7.5, 4) as figure:
        axes = figure.subplots()
        draw_share_solved(axes, solved, _style)
        axes.set_title(f"Runs that came within {-target:g} units of the goal")


def _generations_to_converge(file: Path, solved: dict[str, SolveTimes]) -> None:
    with picture(file, 7.5, 4) as figure:
        axes = figure.subplots()
        for row, (name, times) in enumerate(solved.items()):
            colour = _style(name)["color"]
            axes.barh(row, times.capped.mean(), height=0.7, color=colour, alpha=0.25)
            heights = row + np.linspace(-0.28, 0.28, len(times.at) + 2)[1:-1]
            for chosen, marker in ((times.solved, "."), (~times.solved, ">")):
                axes.plot(times.capped[chosen], heights[chosen], marker, color=colour, markersize=4, clip_on=False)
        scale_generations(axes, int(times.budget.max()))
        axes.set_yticks(range(len(solved)), list(solved))
        axes.yaxis.set_inverted(True)
        axes.set(
            xlabel="generation (▶ unsolved, counted at the budget)",
            title="Generations to converge: each run, and the mean",
        )


def _exploration(file: Path, results: xr.Dataset, solved: dict[str, SolveTimes], maze: Maze) -> None:
    columns = min(3, len(solved))
    rows = -(-len(solved) // columns)
    with picture(file, 4 * columns, 4.7 * rows) as figure:
        panels = figure.subfigures(rows, columns, squeeze=False).ravel()
        for panel, (name, times) in zip(panels, solved.items(), strict=False):
            seed = int(np.abs(times.capped[:RECORDED_SEEDS] - np.median(times.capped)).argmin())
            run = results.sel(variant=name, seed=seed)
            last = int(times.at[seed]) if times.solved[seed] else min(_SHOWN_IF_UNSOLVED, times.budget[seed]) - 1
            sampled = run["behaviour"][: last + 1].to_numpy().reshape(last + 1, -1, maze.samples, 2)
            places, last_seen = last_generations(sampled[:, :, -1])

            above, below = panel.subplots(2, height_ratios=(3, 1))
            draw_maze(above, maze)
            dots = above.scatter(*places.T, c=last_seen, s=5, vmin=0, vmax=max(last, 1), linewidths=0)
            panel.colorbar(
                dots, label="last generation in the population", shrink=0.85, ticks=MaxNLocator(integer=True)
            )
            above.set_title(f"{name}, seed {seed}" + ("" if times.solved[seed] else ", unsolved"))
            above.set_axis_off()
            below.plot(run["generation"], run["best"], linewidth=1, **_style(name))
            below.axvspan(0, last, color="#dddddd")
            scale_generations(below, run.sizes["generation"])
            below.set(xlabel="generation", ylabel="best fitness")


def last_generations(behaviours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct places [P, 2] in `behaviours` [generations, N, 2], oldest first, and when each was last held."""
    newest_first = behaviours[::-1].reshape(-1, 2)
    rows = np.sort(np.unique(newest_first, axis=0, return_index=True)[1])[::-1]
    return newest_first[rows], len(behaviours) - 1 - rows // behaviours.shape[1]
