"""How far a sweep is: a bar on a terminal, and plain lines anywhere else."""

import datetime
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn
from rich.progress import Progress as Bar

_LINE_EVERY_SECONDS = 10


class Progress:
    """Counts generations, summed over runs. Workers add to it from their threads."""

    def __init__(self, runs: int, generations: int) -> None:
        self._runs, self._generations = runs, generations
        self._ended = self._computed = self._spared = 0
        self._lock = threading.Lock()
        self._first: tuple[float, int] | None = None  # the clock starts after the first compilation

    def computed(self, generations: int) -> None:
        with self._lock:
            self._computed += generations
            self._first = self._first or (time.monotonic(), self._computed)

    def ended(self, runs: int, spared: int) -> None:
        """`runs` have ended, with `spared` generations of their budget unused."""
        with self._lock:
            self._ended += runs
            self._spared += spared

    @property
    def share(self) -> float:
        return min(1, (self._computed + self._spared) / max(1, self._generations))

    def __str__(self) -> str:
        if not self._first or self._computed == self._first[1]:
            return f"{self._ended:,} of {self._runs:,} runs, compiling"
        seconds = time.monotonic() - self._first[0]
        rate = (self._computed - self._first[1]) / seconds
        left = datetime.timedelta(seconds=round(seconds * (1 - self.share) / self.share))
        return f"{self._ended:,} of {self._runs:,} runs, {rate:,.0f} generations/s, {left} left"


@contextmanager
def display(progress: Progress, shown: bool) -> Iterator[Any]:
    """Gives a function to call now and then, which shows `progress` on standard error."""
    console, last_line = Console(stderr=True, quiet=not shown), time.monotonic()

    def print_line() -> None:
        nonlocal last_line
        if time.monotonic() - last_line >= _LINE_EVERY_SECONDS:
            console.out(f"{progress.share:.0%}: {progress}", highlight=False)
            last_line = time.monotonic()

    if not shown or not (console.is_terminal or console.is_jupyter):
        yield print_line
        return
    with Bar(
        BarColumn(24), TaskProgressColumn(), TextColumn("{task.description}"), console=console, transient=True
    ) as bar:
        task = bar.add_task(str(progress), total=1)
        yield lambda: bar.update(task, completed=progress.share, description=str(progress))
