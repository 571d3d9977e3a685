"""sweep.json: what a folder's sweep is, and whether a new request may go on with it."""

import json
from pathlib import Path
from typing import Any

from jaxevo import files
from jaxevo.errors import InputError

VERSION = 1
NAME = "sweep.json"

Manifest = dict[str, Any]

_KEYS = ("seeds", "generations", "options", "variants", "grid", "criteria", "variables", "code", "batches")


def read_manifest(folder: Path) -> Manifest:
    """The manifest of the sweep in `folder`."""
    if not (folder / NAME).is_file():
        raise InputError(f"{folder} holds no sweep: it has no {NAME}")
    manifest = files.read_json(folder / NAME, "sweep manifest", VERSION)
    if missing := [key for key in _KEYS if key not in manifest]:
        raise InputError(f"{folder / NAME} is damaged: it lacks {', '.join(missing)}")
    return manifest


def stored_manifest(folder: Path) -> Manifest | None:
    """The manifest in an output folder, or None if the folder is free to use."""
    if (folder / NAME).exists():
        return read_manifest(folder)
    files.refuse_used(folder)
    return None


def cell_labels(manifest: Manifest) -> dict[str, Any]:
    """The labels along each axis of the cells, which are numbered with the last axis changing fastest."""
    return {"variant": list(manifest["variants"])} | {path: axis["labels"] for path, axis in manifest["grid"].items()}


def write_manifest(folder: Path, manifest: Manifest) -> None:
    files.write_json(folder / NAME, manifest)


def check_same_experiment(folder: Path, stored: Manifest, wanted: Manifest) -> None:
    """Refuse `wanted` unless it differs from `stored` only in its length, its seeds or added variants."""
    if dropped := [name for name in stored["variants"] if name not in wanted["variants"]]:
        raise conflict(folder, f"it has the variant {dropped[0]!r}, which is not asked for now")
    if list(stored["grid"]) != list(wanted["grid"]):
        raise conflict(folder, f"its grid is over {list(stored['grid'])}, not {list(wanted['grid'])}")
    pairs = [(f"{name}: ", stored["variants"][name], wanted["variants"][name]) for name in stored["variants"]]
    pairs += [("", stored["options"], wanted["options"]), ("the grid's ", stored["grid"], wanted["grid"])]
    for prefix, old, new in pairs:
        if difference := _first_difference(old, new, ()):
            raise conflict(folder, prefix + difference)
    # Traced programs can only be compared when the same software traced them.
    if stored["code"]["traced_by"] == wanted["code"]["traced_by"]:
        for name, digest in stored["code"]["digests"].items():
            if digest != wanted["code"]["digests"].get(name):
                raise conflict(folder, f"the code of {name}, or a value that it uses, has changed")


def conflict(folder: Path, cause: str) -> InputError:
    return InputError(f"{folder} holds a different experiment ({cause}); choose another folder")


def _first_difference(old: Any, new: Any, path: tuple[str, ...]) -> str | None:
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, dict) and isinstance(new, dict):
        differences = (_first_difference(old.get(key), new.get(key), (*path, str(key))) for key in old | new)
        return next(filter(None, differences), None)
    old, new = json.dumps(old), json.dumps(new)
    return None if old == new else f"{'.'.join(path)} is {old:.60} there, not {new:.60}"
