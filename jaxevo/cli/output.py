"""What the commands share: how they end, and where their results go."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import rich.box
import rich.table
import typer
from rich.console import Console

from jaxevo.analysis.tables import Table
from jaxevo.experiment.sweeps.describe import describe, digest

Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The folder for the results. By default one in runs/, named after the settings."),
]


def default_folder(name: str, settings: Any) -> Path:
    """A folder that the same command finds again, and that no other command uses."""
    return Path("runs") / f"{name}-{digest(describe(settings))[:8]}"


def conclude(tables: Iterable[Table], written: Iterable[Path]) -> None:
    """Print the tables, and the paths that were written."""
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 1000  # a log keeps each row on one line
    for table in tables:
        shown = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for number, name in enumerate(table.header):
            shown.add_column(name, justify="right" if number else "left", overflow="fold")
        for row in table.rows:
            shown.add_row(*row)
        console.print(table.title, style="bold")
        console.print(shown)
        console.print(f"{table.note}\n" if table.note else "")
    for path in written:
        console.out(f"wrote {path}")
