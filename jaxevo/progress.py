"""Progress on standard error: a bar on a terminal, and plain lines anywhere else."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

_LINE_EVERY_SECONDS = 10

Advance = Callable[[float], None]
"""Is told each further share of the work that is done."""


@contextmanager
def display(shown: bool) -> Iterator[Callable[[float, str], None]]:
    """Gives a function to call now and then with the share that is done, and some words."""
    console, last_line = Console(stderr=True, quiet=not shown), time.monotonic()

    def print_line(share: float, words: str) -> None:
        nonlocal last_line
        if time.monotonic() - last_line >= _LINE_EVERY_SECONDS:
            console.out(f"{share:.0%}: {words}", highlight=False)
            last_line = time.monotonic()

    if not shown or not (console.is_terminal or console.is_jupyter):
        yield print_line
        return
    columns = BarColumn(24), TaskProgressColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda share, words: bar.update(task, completed=share, description=words)


@contextmanager
def stage(words: str, shown: bool) -> Iterator[Advance]:
    """A `display` for work that any thread may report in shares."""
    done, lock = 0.0, threading.Lock()

    def advance(share: float) -> None:
        nonlocal done
        with lock:
            done += share
            show(done, words)

    with display(shown) as show:
        advance(0)
        yield advance
