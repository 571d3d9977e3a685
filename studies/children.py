"""How often a child ends near its parent, region by region."""

import jax
import numpy as np

import jaxevo as je
from jaxevo.analysis.canvas import picture
from jaxevo.analysis.maze_plots import draw_maze
from jaxevo.analysis.statistics import bootstrap
from jaxevo.analysis.tables import Table
from jaxevo.papers.mouret import variants
from studies.intervals import said

SEEDS, GENERATIONS, NEAR = 200, 10, 40
REGIONS = {
    "the start's corner": lambda x, y: (x < 200) & (y >= 350),
    "the dead end": lambda x, y: (x < 140) & (y >= 130) & (y < 350),
    "the bottom right": lambda x, y: (x >= 200) & (y >= 350),
    "beyond": lambda x, y: (y < 130) | ((x >= 140) & (y < 350)),
}


def ends(key):
    """Where the members of a population under `novelty` end, and one child of each."""
    experiment, (run_key, child_key) = variants.experiment("novelty"), jax.random.split(key)
    parents = je.run(experiment, run_key, GENERATIONS).population
    children, _ = experiment.genome.vary(child_key, parents.individuals)
    return parents.outcomes["behaviour"], experiment.task.evaluate(children)["behaviour"]


def pooled_share(hits, counts, axis):
    return hits.sum(axis) / counts.sum(axis)


def study(file):
    all_ends = jax.jit(lambda keys: jax.lax.map(ends, keys), compiler_options=je.compiler_options())
    parents, children = map(np.asarray, all_ends(jax.random.split(jax.random.key(0), SEEDS)))
    near, (x, y) = np.linalg.norm(parents - children, axis=-1) < NEAR, np.moveaxis(parents, -1, 0)
    with picture(file, 5.4, 4.4) as figure:
        axes = figure.subplots()
        draw_maze(axes, je.Maze.hard())
        cells = axes.hexbin(x.ravel(), y.ravel(), near.ravel(), gridsize=16, mincnt=20, vmin=0, vmax=1, zorder=0)
        figure.colorbar(cells, label=f"share of children that end within {NEAR} of their parent")
        axes.set_title("By where the parent ends")

    rows = []
    for name, contains in REGIONS.items():
        inside = contains(x, y)
        share = bootstrap(pooled_share, (near & inside).sum(axis=1), inside.sum(axis=1), paired=True)
        rows.append([name, said(bootstrap(np.mean, inside.mean(axis=1)), ".0%"), said(share, ".0%")])
    note = f"{SEEDS} populations after {GENERATIONS} generations of `novelty`."
    yield Table("Children", ["the parent ends in", "share of parents", f"children within {NEAR}"], rows, note)
