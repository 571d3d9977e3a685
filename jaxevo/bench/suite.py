"""The pieces of work that are timed. Each counts only what was computed."""

from collections.abc import Iterator
from typing import NamedTuple

import jax
import numpy as np

from jaxevo import hardware
from jaxevo.experiment.timing import Timing, time_calls, time_program, time_runs
from jaxevo.genomes import Network
from jaxevo.ops import novelty, pareto_rank
from jaxevo.papers import catalogue
from jaxevo.papers.monessy import case_study
from jaxevo.papers.mouret import variants
from jaxevo.papers.standard import settings as standard
from jaxevo.tasks import Maze, lucifer

ROLLOUTS = "maze rollouts"
PIECES = 9

_ACCELERATOR_FACTOR = 128  # batches that fill a core are too small for a GPU
_QUERIES = 400


class Measurement(NamedTuple):
    """A `timing` of so many `workers`, each of which did `amount` of `unit`."""

    work: str
    amount: float
    unit: str
    timing: Timing
    workers: int = 1

    @property
    def rate(self) -> float:
        """Units a second, of all workers together."""
        return self.amount * self.workers / self.timing.seconds


def batch(on_a_core: int) -> int:
    """A batch for the device at hand."""
    return on_a_core if hardware.on_cpu() else on_a_core * _ACCELERATOR_FACTOR


def suite(repeats: int) -> Iterator[Measurement]:
    """All `PIECES`, one by one."""
    workers = len(hardware.workers())
    whole, evolved = maze_runs(batch(4), 100, repeats, workers)
    yield rollouts(evolved, batch(3200), 3 * repeats, workers)
    yield whole
    yield ranking(400, 2, 3 * repeats)
    yield ranking(400, 3, 3 * repeats)
    yield novelty_among(2048, 3 * repeats)
    yield novelty_among(100_000, 3 * repeats)
    for work, name, seeds, generations in (
        ("NSGA-II on ZDT1", "zdt1", batch(16), standard.GENERATIONS),
        ("Monessy's case study", "monessy", batch(64), case_study.CYCLES),
    ):
        timing, _ = time_runs(catalogue.experiment(name), seeds, generations, repeats, workers)
        yield Measurement(work, seeds, "runs", timing, workers)
    yield operator_bank(repeats)


def maze_runs(
    seeds: int, generations: int, repeats: int, workers: int = 1, population: int = variants.POPULATION
) -> tuple[Measurement, Network]:
    """Whole runs of `fitness+novelty`, and the networks [seeds × population] that they end with."""
    experiment = variants.experiment("fitness+novelty", population=population)
    timing, runs = time_runs(experiment, seeds, generations, repeats, workers)
    steps = seeds * generations * population * Maze.hard().steps
    evolved = jax.tree.map(lambda leaf: jax.lax.collapse(leaf, 0, 2), runs.population.individuals)
    return Measurement("whole maze runs", steps, "robot-steps", timing, workers), evolved


def rollouts(networks: Network, robots: int, repeats: int, workers: int = 1) -> Measurement:
    """Episodes of so many `robots`, which take the `networks` in turn."""
    maze, chosen = Maze.hard(), networks[np.arange(robots) % len(networks.links)]
    timing, _ = time_program(Maze.evaluate, maze, chosen, repeats=repeats, workers=workers)
    return Measurement(ROLLOUTS, robots * maze.steps, "robot-steps", timing, workers)


def ranking(count: int, objectives: int, repeats: int) -> Measurement:
    points = np.random.default_rng(0).random((batch(64), count, objectives), np.float32)
    timing, _ = time_program(jax.vmap(pareto_rank), points, repeats=repeats)
    return Measurement(f"ranking {count:,} × {objectives}", len(points), "populations", timing)


def novelty_among(archived: int, repeats: int) -> Measurement:
    points = 500 * np.random.default_rng(0).random((_QUERIES + archived, 2), np.float32)
    timing, _ = time_program(novelty, points[:_QUERIES], points[_QUERIES:], repeats=repeats)
    return Measurement(f"novelty of {_QUERIES} among {archived:,}", 1, "populations", timing)


def operator_bank(repeats: int) -> Measurement:
    """The bank is many small programs, so its compiling is what a first call takes longer."""
    image = lucifer.scratched_cloth(1, size=400)[0][0]
    first, timing = (time_calls(lambda: lucifer.operator_images(image), count)[0] for count in (1, repeats))
    timing = timing._replace(compile_seconds=max(first.seconds - timing.seconds, 0))
    return Measurement("Lucifer's 256 operators", image.size, "pixels", timing)
