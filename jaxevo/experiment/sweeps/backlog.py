"""The runs of one family that are still to do, which workers take in turn."""

import threading
from pathlib import Path

import jax
import numpy as np

from jaxevo.errors import InputError
from jaxevo.experiment.storage.ledger import Entries, Ledger
from jaxevo.experiment.storage.parts import named_leaves, open_part
from jaxevo.experiment.sweeps.family import Family, Runs


class Backlog:
    """Runs with a stored state come first, then new ones. `batch` shrinks if memory runs out."""

    def __init__(self, family: Family, batch: int, to_do: np.ndarray, ledger: Ledger, states: Entries) -> None:
        """`to_do` is bool[cells, seeds] for the whole sweep, and `states` are the usable stored ones."""
        self.family, self.batch = family, batch
        self._lock = threading.Lock()
        self._files = ledger.files
        self._read: Runs | None = None  # read from a file, and not yet taken

        stored = states.take(np.isin(states.cell, family.cells) & to_do[states.cell, states.seed])
        self._stored = stored.take(np.lexsort((stored.row, stored.file)))
        new = to_do[family.cells]
        self.runs, self.generations_done = int(new.sum()), int(stored.stop.sum())
        new[np.searchsorted(family.cells, stored.cell), stored.seed] = False
        # Seeds go in order across the cells, so that an unfinished sweep can already compare them.
        self._new_seeds, rows = np.nonzero(new.T)
        self._new_cells = family.cells[rows]

    def take(self, device: jax.Device) -> Runs | None:
        """Up to a batch of runs, or None if there are no more."""
        with self._lock:
            batch = self.batch
            if self._read is None and len(self._stored.seed):
                self._read = self._read_next_file()
            if (runs := self._read) is not None:
                self._read = runs.take(slice(batch, None)) if runs.size > batch else None
                return runs.take(slice(batch))
            cells, self._new_cells = np.split(self._new_cells, [batch])
            seeds, self._new_seeds = np.split(self._new_seeds, [batch])
        if not len(seeds):
            return None
        try:
            return self.family.start(cells, seeds, batch, device)
        except BaseException:
            with self._lock:
                self._new_cells, self._new_seeds = (
                    np.append(cells, self._new_cells),
                    np.append(seeds, self._new_seeds),
                )
            raise

    def _read_next_file(self) -> Runs:
        in_file = self._stored.file == self._stored.file[0]
        entries, self._stored = self._stored.take(in_file), self._stored.take(~in_file)
        path: Path = self._files[entries.file[0]]
        with open_part(path) as part:
            arrays = part.group("state/")
        forms = named_leaves("", self.family.forms[0])
        if {name: array.shape[1:] for name, array in arrays.items()} != {name: f.shape for name, f in forms.items()}:
            raise InputError(f"{path} holds states of another form; its results can be loaded, but not continued")
        leaves = [arrays[name][entries.row] for name in forms]
        return Runs(entries.cell, entries.seed, jax.tree.unflatten(jax.tree.structure(self.family.forms[0]), leaves))
