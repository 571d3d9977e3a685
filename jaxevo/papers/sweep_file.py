"""A sweep described in TOML. docs/sweeps.md gives the format."""

import dataclasses
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jaxevo import algorithms, files, genomes, objectives
from jaxevo.errors import InputError, unknown
from jaxevo.experiment import Experiment
from jaxevo.experiment.sweeps.grid import with_settings
from jaxevo.experiment.sweeps.plan import Plan
from jaxevo.papers import catalogue
from jaxevo.settings import from_fields
from jaxevo.tasks import load_maze

_PARTS = {
    name.lower(): getattr(package, name)
    for package in (algorithms, genomes, objectives)
    for name in package.__all__
    if name[0].isupper() and name != "Network"
}
_ARGUMENTS = [field.name for field in dataclasses.fields(Plan) if field.name != "experiments"]


def read_sweep_file(path: Path) -> dict[str, Any]:
    """The arguments of `sweep` that a file gives."""
    try:
        document = tomllib.loads(files.read_small(path, "sweep file").decode("utf-8-sig"))
    except (UnicodeDecodeError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not a sweep file in UTF-8 TOML: {error}") from None
    with files.naming(path):
        return _arguments(document, path)


def _arguments(document: dict[str, Any], path: Path) -> dict[str, Any]:
    for key in document:
        if key not in (known := [*_ARGUMENTS, "variants", "settings", "out"]):
            raise unknown("key", key, known)
    if missing := [key for key in ("variants", "seeds", "generations") if key not in document]:
        raise InputError(f"the key {missing[0]!r} is missing")
    variants, out = document.pop("variants"), document.pop("out", f"runs/{path.stem}")
    if isinstance(variants, list) and all(isinstance(name, str) for name in variants):
        variants = {name: {} for name in variants}
    if not isinstance(out, str):
        raise InputError("out must be the name of a folder, in quotes")

    shared = dict(_by_path(_table("settings", document.pop("settings", {})), path.parent))
    experiments = {
        name: _variant(name, _table(f"variants.{name}", table), shared, path.parent)
        for name, table in _table("variants", variants).items()
    }
    grid = dict(_by_path(_table("grid", document.pop("grid", {})), path.parent, labelled=True))
    if isinstance(mazes := grid.get("task"), list) and all(isinstance(name, str) for name in mazes):
        grid["task"] = {name: _built({"maze": name}, path.parent) for name in mazes}
    for part in grid:
        for setting in [*shared, *(key for table in variants.values() for key, _ in _by_path(table, path.parent))]:
            if f"{setting}.".startswith(f"{part}."):
                raise InputError(
                    f"{setting} would be lost, since the grid replaces {part}; give it in the grid instead"
                )
    return {"experiment": experiments, "grid": grid, "out": Path(out), **document}


def _variant(name: str, table: dict[str, Any], shared: dict[str, Any], folder: Path) -> Experiment:
    for key in table:
        if key.partition(".")[0] not in (
            known := ["experiment", *(field.name for field in dataclasses.fields(Experiment))]
        ):
            raise unknown(f"key of the variant {name!r}:", key, known)
    base = catalogue.experiment(table.pop("experiment", name))
    return with_settings(base, shared | dict(_by_path(table, folder)))


def _table(name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{name} must be a table, such as [{name}], not {value!r:.60}")
    return value


def _by_path(table: dict[str, Any], folder: Path, labelled: bool = False) -> Iterator[tuple[str, Any]]:
    """Nested tables as dotted paths. With `labelled`, a table of whole parts is one axis of a grid."""
    for key, value in table.items():
        if not isinstance(value, dict) or _is_part(value):
            yield key, _built(value, folder)
        elif labelled and all(map(_is_part, value.values())):
            yield key, {label: _built(part, folder) for label, part in value.items()}
        else:
            yield from ((f"{key}.{path}", setting) for path, setting in _by_path(value, folder, labelled))


def _is_part(value: Any) -> bool:
    return isinstance(value, dict) and ("type" in value or "maze" in value)


def _built(value: Any, folder: Path) -> Any:
    """`value`, with each table that names a `type` or a `maze` made into that part."""
    if isinstance(value, list):
        return [_built(item, folder) for item in value]
    if not _is_part(value):
        return value
    fields = {key: _built(item, folder) for key, item in value.items()}
    if "maze" in fields:
        source = str(fields.pop("maze"))
        return load_maze(folder / source if Path(source).suffix or (folder / source).is_file() else source, **fields)
    kind = fields.pop("type")
    if str(kind).lower() not in _PARTS:
        raise unknown("type", kind, _PARTS)
    return from_fields(_PARTS[kind.lower()], fields)
