"""The best individual of one stored run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jax.numpy as jnp

from jaxevo.errors import InputError, unknown
from jaxevo.experiment.storage.ledger import Ledger
from jaxevo.experiment.storage.manifest import cell_labels, read_manifest
from jaxevo.experiment.storage.parts import open_part
from jaxevo.genomes import Network


def load_best(
    folder: str | Path, seed: int, variant: str | None = None, setting: Mapping[str, Any] | None = None
) -> Any:
    """The best individual of one finished run: a `Network`, an array, or a dict of arrays by their paths.

    `variant`, and each of the grid's settings in `setting`, may be left out where there is only one.
    """
    return best_and_task(Path(folder), seed, {"variant": variant, **(setting or {})})[0]


def best_and_task(folder: Path, seed: int, labels: Mapping[str, Any]) -> tuple[Any, Any]:
    """The best individual of the run with these `labels`, and the description of its task."""
    manifest, ledger = read_manifest(folder), Ledger(folder)
    results, cell = ledger.finished(manifest["generations"]), _cell_number(cell_labels(manifest), labels)
    found = results.take((results.cell == cell) & (results.seed == seed))
    if not len(found.seed):
        raise InputError(f"{folder} has no finished run with seed {seed!r}")
    with open_part(ledger.files[found.file[0]]) as part:
        stored, found_at = part.group("individual/"), part.group("result/found_at")
    if not stored or found_at[""][found.row[0]] < 0:
        raise InputError(f"that run in {folder} has no best: it has no criterion, or found nothing feasible")
    leaves: dict[str, Any] = {name: jnp.asarray(array[found.row[0]]) for name, array in stored.items()}
    note = ledger.notes[found.file[0]]
    return Network(**note["network"], **leaves) if note["network"] else leaves.get("", leaves), note["task"]


def _cell_number(labels: dict[str, list[Any]], chosen: Mapping[str, Any]) -> int:
    for name in chosen.keys() - labels.keys():
        raise unknown("setting", name, labels)
    cell = 0
    for name, choices in labels.items():
        # Labels match as text too, which is how a command line gives them.
        places = [place for place, label in enumerate(choices) if chosen.get(name) in (None, label, str(label))]
        if len(places) != 1:
            listed = [str(label) for label in choices]
            raise (
                InputError(f"say which {name}: {', '.join(listed)}") if places else unknown(name, chosen[name], listed)
            )
        cell = cell * len(choices) + places[0]
    return cell
