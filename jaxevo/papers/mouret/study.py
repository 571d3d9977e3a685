"""The whole study: run the variants, then write the summary, tables, figures and best controllers."""

from collections.abc import Mapping
from pathlib import Path

import xarray as xr

from jaxevo import files
from jaxevo.analysis.tables import Table
from jaxevo.experiment import Experiment, load_best, sweep
from jaxevo.genomes import Network, save_controller
from jaxevo.papers.mouret import figures, summary
from jaxevo.papers.mouret.variants import Targets
from jaxevo.tasks import Maze
from jaxevo.tasks.maze.maze_file import maze_to_json


def study(
    experiments: Mapping[str, Experiment], maze: Maze, seeds: int, generations: int, folder: Path
) -> tuple[list[Table], list[Path]]:
    """Run variants of the maze experiment into `folder`. Returns table 1.1 and what was written."""
    results = sweep(experiments, seeds, generations, folder, record="behaviour", record_seeds=figures.RECORDED_SEEDS)
    targets = Targets.of(maze)
    tables = [summary.convergence_table(results, targets)]
    if len(experiments) > 1 and seeds > 1:
        tables.append(summary.t_test_table(results, targets))
    written = [
        files.write_json(folder / "summary.json", summary.summary(results, targets)),
        files.write_json(folder / "maze.json", maze_to_json(maze)),
        files.write_text(folder / "table-1.1.md", "\n".join(table.markdown() for table in tables)),
    ]
    figures.save_paper_figures(results, maze, folder / "figures")
    figures.save_winner_figures(*_save_controllers(results, folder), maze, folder / "figures")
    return tables, [*written, folder / "figures", folder / "controllers"]


def _save_controllers(results: xr.Dataset, folder: Path) -> tuple[Network, str]:
    """Save each variant's best controller. Returns the best of them all, and a title for it."""
    candidates = []
    for fitness in results["final_best_so_far"].compute():
        variant, seed = fitness["variant"].item(), int(fitness.idxmax())
        network = load_best(folder, seed, variant)
        # The name says which individual it is, so a longer sweep never puts another in its place.
        generation = int(results["found_at"].sel(variant=variant, seed=seed))
        file = folder / "controllers" / f"{variant}-seed{seed}-generation{generation}.json"
        if not file.exists():
            save_controller(network, file)
        title = f"{variant}, seed {seed}, generation {generation}: fitness {float(fitness.max()):z.3g}"
        candidates.append((float(fitness.max()), network, title))
    return max(candidates, key=lambda candidate: candidate[0])[1:]
