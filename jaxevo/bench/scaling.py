"""How the rates change with the population, the seeds, the archive and the workers."""

from collections.abc import Callable, Iterator

from jaxevo import hardware
from jaxevo.bench.suite import Measurement, batch, maze_runs, novelty_among
from jaxevo.progress import Advance

_GENERATIONS = 20


def scaling(repeats: int, advance: Advance) -> Iterator[tuple[str, int, Measurement]]:
    """What is varied, its value, and the measurement."""

    def runs(seeds: int, **options: int) -> Measurement:
        return maze_runs(seeds, _GENERATIONS, repeats, **options)[0]

    most = len(hardware.workers())
    curves: dict[str, tuple[list[int], Callable[[int], Measurement]]] = {
        "population": ([50, 200, 2000], lambda population: runs(1, population=population)),
        "seeds in a batch": ([1, batch(2), batch(16)], runs),
        "archive size": ([1000, 10_000, 100_000, 1_000_000], lambda size: novelty_among(size, repeats)),
        "cores or devices": (sorted({1, (most + 1) // 2, most}), lambda workers: runs(batch(4), workers=workers)),
    }
    for varied, (values, measure) in curves.items():
        for value in values:
            yield varied, value, measure(value)
            advance(1 / len(curves) / len(values))
