"""One variable of a stored sweep, read from disk only where it is indexed."""

from typing import Any

import numpy as np
from xarray.backends import BackendArray
from xarray.core import indexing

from jaxevo.experiment.storage.ledger import Entries, Ledger
from jaxevo.experiment.storage.manifest import Manifest
from jaxevo.experiment.storage.parts import open_part


class StoredArray(BackendArray):
    """One variable, [*cells, seeds, *rest], read from the parts that hold the runs asked for."""

    def __init__(
        self, manifest: Manifest, ledger: Ledger, name: str, runs: tuple[int, ...], rest: tuple[int, ...]
    ) -> None:
        variable = manifest["variables"][name]
        self.shape, self._runs = (*runs, *rest), runs
        # Whole numbers become floats that hold them exactly, to make room for NaN.
        self.dtype = np.promote_types(variable["dtype"], np.float32)
        self._files, self._member = ledger.files, f"{variable['kind']}/{name}"
        self._every = manifest["options"]["every"] if variable["kind"] == "history" else None
        self._entries = ledger.pieces if self._every else ledger.finished(manifest["generations"])
        limit = manifest["options"]["record_seeds"]
        if self._every and name in manifest["options"]["record"] and limit is not None:
            self._entries = self._entries.take(self._entries.seed < limit)

    def __getitem__(self, key: indexing.ExplicitIndexer) -> np.ndarray:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.OUTER, self._read)

    def _read(self, key: tuple[Any, ...]) -> np.ndarray:
        picks = [np.arange(size)[index] for size, index in zip(self.shape, key, strict=True)]
        # Read each wanted position once and in order; any repeats are made at the end.
        wanted = [np.unique(pick) for pick in picks]
        values = np.full([len(axis) for axis in wanted], np.nan, self.dtype)
        if values.size:
            self._fill(values, wanted)
        for axis, (pick, read) in enumerate(zip(picks, wanted, strict=True)):
            if not np.array_equal(pick.reshape(-1), read):
                values = values.take(np.searchsorted(read, pick), axis)
        return values.reshape([len(pick) for pick in picks if pick.ndim])

    def _fill(self, values: np.ndarray, wanted: list[np.ndarray]) -> None:
        entries, axes = self._entries, len(self._runs)
        runs = np.ravel_multi_index(np.ix_(*wanted[:axes]), self._runs).ravel()
        numbers = entries.cell * self._runs[-1] + entries.seed
        places = np.searchsorted(runs, numbers).clip(max=len(runs) - 1)
        is_wanted = runs[places] == numbers
        values = values.reshape(len(runs), *values.shape[axes:])

        for file in np.unique(entries.file[is_wanted]):
            with open_part(self._files[file]) as part:
                if self._member not in part.names:
                    continue
                stored = part[self._member]
            in_file = entries.file == file
            index: tuple[Any, ...]
            if self._every:
                rows, index = self._history_rows(entries.take(in_file), is_wanted[in_file], wanted[axes])
                index = (places[in_file][index[0]], index[1])
            else:
                rows, index = entries.row[in_file & is_wanted], (places[in_file & is_wanted],)
            stored = stored[rows]
            # A variant with a smaller population fills only the start of its axis.
            for axis, positions in enumerate(wanted[len(wanted) - stored.ndim + 1 :], start=1):
                stored = stored.take(positions[positions < stored.shape[axis]], axis)
            values[index + tuple(slice(size) for size in stored.shape[1:])] = stored

    def _history_rows(
        self, pieces: Entries, is_wanted: np.ndarray, times: np.ndarray
    ) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]:
        """The wanted rows of a part's array; and for each, its piece and its place among `times`."""
        first, stop = (-(-generation // self._every) for generation in (pieces.first, pieces.stop))
        low, high = np.searchsorted(times, first), np.searchsorted(times, stop)
        counts = np.where(is_wanted, high - low, 0)
        piece = np.repeat(np.arange(len(counts)), counts)
        time = np.arange(len(piece)) - (np.cumsum(counts) - counts - low)[piece]
        return times[time] + (np.cumsum(stop - first) - stop)[piece], (piece, time)
