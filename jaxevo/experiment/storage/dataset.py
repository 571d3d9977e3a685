"""A stored sweep as an xarray Dataset that reads its arrays only when they are used."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from xarray.core import indexing

from jaxevo.experiment.storage.ledger import Entries, Ledger
from jaxevo.experiment.storage.manifest import Manifest, cell_labels, read_manifest
from jaxevo.experiment.storage.stored_array import StoredArray


def load(folder: str | Path) -> xr.Dataset:
    """The results of a sweep, finished or not. What has not been computed is NaN.

    The dimensions are `variant`, one for each setting of the grid, `seed`, and `generation` for the history.
    """
    folder = Path(folder).resolve()
    manifest, ledger = read_manifest(folder), Ledger(folder)
    labels = {**cell_labels(manifest), "seed": np.arange(manifest["seeds"])}
    shape = tuple(map(len, labels.values()))
    generations = np.arange(0, manifest["generations"], manifest["options"]["every"])

    variables: dict[str, Any] = {}
    for name, variable in manifest["variables"].items():
        time = {"generation": len(generations)} if variable["kind"] == "history" else {}
        array = StoredArray(manifest, ledger, name, shape, (*time.values(), *variable["shape"]))
        variables[name] = xr.Variable((*labels, *time, *variable["dims"]), indexing.LazilyIndexedArray(array))

    def by_run(entries: Entries, values: np.ndarray) -> tuple[tuple[str, ...], np.ndarray]:
        table = np.zeros((math.prod(shape[:-1]), shape[-1]), values.dtype)
        table[entries.cell, entries.seed] = values
        return tuple(labels), table.reshape(shape)

    variables["generations_run"] = by_run(ledger.whole, ledger.whole.stop)
    done = ledger.finished(manifest["generations"])
    variables["finished"] = by_run(done, np.ones(len(done.seed), bool))
    criteria = [manifest["criteria"][name] or {"outcome": "", "sign": 0} for name in labels["variant"]]
    coordinates = {
        **labels,
        "generation": generations,
        "criterion": ("variant", [criterion["outcome"] for criterion in criteria]),
        "maximised": ("variant", [criterion["sign"] < 0 for criterion in criteria]),
    }
    return xr.Dataset(variables, coordinates, _attributes(folder, manifest, ledger))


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
