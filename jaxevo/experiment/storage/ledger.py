"""Which generations, results and states of which runs a folder holds."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from jaxevo.experiment.storage.parts import open_part

PARTS = "parts"
CHECKPOINTS = "checkpoints"


class Entries(NamedTuple):
    """A table of all files' rows, each field int64[R]: row `row` of file `file` is about `cell`, `seed`."""

    cell: np.ndarray
    seed: np.ndarray
    first: np.ndarray  # a piece's first generation; for a result, 1 if the run ended by being solved
    stop: np.ndarray  # the generation after its last
    file: np.ndarray
    row: np.ndarray

    def take(self, rows: np.ndarray) -> "Entries":
        return Entries(*(column[rows] for column in self))

    @property
    def run(self) -> np.ndarray:
        """One number for each run."""
        return (self.cell << 32) + self.seed


class Ledger:
    """The index of a folder: `pieces` of history, and each run's newest `results` and `states`.

    A result or a state counts only if the run's history up to it is whole. So a lost file is made again.
    """

    def __init__(self, folder: Path, for_resuming: bool = False) -> None:
        kinds = (PARTS, CHECKPOINTS) if for_resuming else (PARTS,)
        self.files = [path for kind in kinds for path in sorted((folder / kind).glob("[!.]*.npz"))]
        self.notes: list[dict[str, Any]] = []
        tables: dict[str, list[np.ndarray]] = {"pieces": [], "results": [], "states": []}
        for number, path in enumerate(self.files):
            with open_part(path) as part:
                if for_resuming:
                    part.verify()
                self.notes.append(part.note())
                for name in tables.keys() & part.names:
                    table = part[name]
                    rows = np.arange(len(table))
                    tables[name].append(np.column_stack([table, np.full_like(rows, number), rows]))

        def entries(name: str) -> Entries:
            return Entries(*np.concatenate([np.empty((0, 6), np.int64), *tables[name]]).T)

        self.pieces = entries("pieces")
        self.whole = _unbroken(self.pieces)
        self.results = self._newest(entries("results"))
        self.states = self._newest(entries("states"))

    def finished(self, generations: int) -> Entries:
        """The results of the runs that have reached `generations`, or the sweep's target."""
        return self.results.take((self.results.stop >= generations) | (self.results.first == 1))

    def _newest(self, entries: Entries) -> Entries:
        runs, lengths = np.append(self.whole.run, -1), np.append(self.whole.stop, 0)
        place = np.searchsorted(self.whole.run, entries.run)
        return _last_of_each_run(entries.take((runs[place] == entries.run) & (entries.stop <= lengths[place])))


def _unbroken(pieces: Entries) -> Entries:
    """For each run with any history, the piece that ends its unbroken stretch from generation 0."""
    pieces = pieces.take(np.lexsort((pieces.first, pieces.run)))
    # Giving each run a range of its own lets one running maximum serve them all.
    base = np.unique(pieces.run, return_inverse=True)[1].astype(np.int64) << 32
    reached = np.maximum(base, np.append(0, np.maximum.accumulate(base + pieces.stop)[:-1]))
    after_gap = np.maximum.accumulate(base + (base + pieces.first > reached)) > base
    return _last_of_each_run(pieces.take(~after_gap))


def _last_of_each_run(entries: Entries) -> Entries:
    entries = entries.take(np.lexsort((entries.stop, entries.run)))
    return entries.take(np.diff(entries.run, append=-1) != 0)
