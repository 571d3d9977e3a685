"""A stored sweep as an xarray Dataset that reads its arrays only when they are used."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jax.numpy as jnp
import numpy as np
import xarray as xr
from xarray.backends import BackendArray
from xarray.core import indexing

from jaxevo.errors import InputError, unknown
from jaxevo.experiment.storage.ledger import Entries, Ledger
from jaxevo.experiment.storage.manifest import Manifest, read_manifest
from jaxevo.experiment.storage.parts import open_part
from jaxevo.genomes import Network


def load(folder: str | Path) -> xr.Dataset:
    """The results of a sweep, finished or not. What has not been computed is NaN.

    The dimensions are `variant`, one for each setting of the grid, `seed`, and `generation` for the history.
    """
    folder = Path(folder).resolve()
    manifest, ledger = read_manifest(folder), Ledger(folder)
    labels = {**_cell_labels(manifest), "seed": np.arange(manifest["seeds"])}
    shape = tuple(map(len, labels.values()))
    generations = np.arange(0, manifest["generations"], manifest["options"]["every"])

    variables: dict[str, Any] = {}
    for name, variable in manifest["variables"].items():
        time = {"generation": len(generations)} if variable["kind"] == "history" else {}
        array = _StoredArray(manifest, ledger, name, shape, (*time.values(), *variable["shape"]))
        variables[name] = xr.Variable((*labels, *time, *variable["dims"]), indexing.LazilyIndexedArray(array))

    def by_run(entries: Entries, values: np.ndarray) -> tuple[tuple[str, ...], np.ndarray]:
        table = np.zeros((math.prod(shape[:-1]), shape[-1]), values.dtype)
        table[entries.cell, entries.seed] = values
        return tuple(labels), table.reshape(shape)

    variables["generations_run"] = by_run(ledger.whole, ledger.whole.stop)
    done = finished(manifest, ledger)
    variables["finished"] = by_run(done, np.ones(len(done.seed), bool))
    criteria = [manifest["criteria"][name] or {"outcome": "", "sign": 0} for name in labels["variant"]]
    coordinates = {
        **labels,
        "generation": generations,
        "criterion": ("variant", [criterion["outcome"] for criterion in criteria]),
        "maximised": ("variant", [criterion["sign"] < 0 for criterion in criteria]),
    }
    return xr.Dataset(variables, coordinates, _attributes(folder, manifest, ledger))


def load_best(
    folder: str | Path, seed: int, variant: str | None = None, setting: Mapping[str, Any] | None = None
) -> Any:
    """The best individual of one finished run: a `Network`, an array, or a dict of arrays by their paths.

    `variant`, and each of the grid's settings in `setting`, may be left out where there is only one.
    """
    folder = Path(folder)
    manifest, ledger = read_manifest(folder), Ledger(folder)
    cell = _cell_number(_cell_labels(manifest), {"variant": variant, **(setting or {})})
    results = ledger.results
    found = results.take((results.cell == cell) & (results.seed == seed))
    if not len(found.seed):
        raise InputError(f"{folder} has no finished run with seed {seed!r}")
    with open_part(ledger.files[found.file[0]]) as part:
        leaves = {name: jnp.asarray(array[found.row[0]]) for name, array in part.group("individual/").items()}
    if not leaves:
        raise InputError(f"the runs in {folder} have no criterion, so nobody is best")
    if network := ledger.notes[found.file[0]]["network"]:
        return Network(**network, **leaves)
    return leaves.get("", leaves)


def finished(manifest: Manifest, ledger: Ledger) -> Entries:
    """The runs that have reached the sweep's length, or its target."""
    results = ledger.results
    # A result's `first` is 1 if the run ended because it was solved.
    return results.take((results.stop >= manifest["generations"]) | (results.first == 1))


def _cell_labels(manifest: Manifest) -> dict[str, Any]:
    return {"variant": list(manifest["variants"])} | {
        path: axis["labels"] for path, axis in manifest["grid"].items()
    }


def _cell_number(labels: dict[str, list[Any]], chosen: dict[str, Any]) -> int:
    for name in chosen.keys() - labels.keys():
        raise unknown("setting", name, labels)
    cell = 0
    for name, choices in labels.items():
        choice = choices[0] if chosen.get(name) is None and len(choices) == 1 else chosen.get(name)
        if choice not in choices:
            raise unknown(name, choice, map(str, choices))
        cell = cell * len(choices) + choices.index(choice)
    return cell


def _attributes(folder: Path, manifest: Manifest, ledger: Ledger) -> dict[str, Any]:
    def distinct(key: str) -> str:
        return "; ".join(sorted({str(note[key]) for note in ledger.notes}))

    return {
        "folder": str(folder),
        "generations": manifest["generations"],
        "settings": json.dumps({key: manifest[key] for key in ("variants", "grid", "options")}),
        "devices": distinct("device"),
        "software": distinct("software"),
        "batch_sizes": distinct("batch"),
        "compile_seconds": sum(note["compile_seconds"] for note in ledger.notes),
        "run_seconds": sum(note["run_seconds"] for note in ledger.notes),
    }


class _StoredArray(BackendArray):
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
        self._entries = ledger.pieces if self._every else finished(manifest, ledger)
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
            if self._every:
                rows, index = self._history_rows(entries.take(in_file), is_wanted[in_file], wanted[axes])
                index = (places[in_file][index[0]], index[1])
            else:
                rows, index = entries.row[in_file & is_wanted], (places[in_file & is_wanted],)
            stored = stored[rows]
            # A variant with a smaller population fills only the start of its axis.
            for axis, positions in enumerate(wanted[len(wanted) - stored.ndim + 1 :], start=1):
                stored = stored.take(positions[positions < stored.shape[axis]], axis)
            values[(*index, *(slice(size) for size in stored.shape[1:]))] = stored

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
