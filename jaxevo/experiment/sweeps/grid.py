"""Settings named by paths, such as "genome.nudge", and grids over them."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from jaxevo.errors import InputError, unknown

Grid = Mapping[str, Iterable[Any] | Mapping[str, Any]]
"""For each path, its values; or a mapping from labels to values, for values such as whole tasks."""


def grid_axes(grid: Grid) -> dict[str, dict[Any, Any]]:
    """For each path, a mapping from labels to values."""
    if not isinstance(grid, Mapping):
        raise InputError("the grid must map paths, such as 'genome.nudge', to lists of values")
    return {path: _axis(path, values) for path, values in grid.items()}


def _axis(path: str, values: Any) -> dict[Any, Any]:
    if isinstance(values, Mapping) and values:
        return {str(label): value for label, value in values.items()}
    if isinstance(values, str) or not isinstance(values, Iterable) or not (values := list(values)):
        raise InputError(f"the grid needs a list of one or more values for {path}")
    values = [value.item() if getattr(value, "shape", None) == () else value for value in values]
    plain = all(isinstance(value, int | float) for value in values)
    labels = values if plain else [value if isinstance(value, str) else _label(path, value) for value in values]
    if len(set(labels)) < len(labels):
        raise InputError(f"the grid has a value twice for {path}")
    return dict(zip(labels, values, strict=True))


def _label(path: str, value: Any) -> str:
    if dataclasses.is_dataclass(value):
        raise InputError(f"the grid's values for {path} need labels: give a dict from label to value")
    return str(np.asarray(value).tolist())


def with_settings(parts: Any, changes: Mapping[str, Any]) -> Any:
    """A copy of `parts` with the setting at each path changed.

    A member of a list, such as the objectives, is named by its place or by its class in lower case.
    Each part is rebuilt once, so its checks see all of its changes together.
    """
    if not changes:
        return parts
    members = _members(parts)
    below: dict[Any, dict[str, Any]] = {}
    for path, value in changes.items():
        name, _, rest = path.partition(".")
        if name not in members:
            raise unknown(
                f"setting of {'the list' if isinstance(parts, tuple) else type(parts).__name__}", name, members
            )
        for member in members[name]:
            below.setdefault(member, {})[rest] = value

    def changed(old: Any, edits: dict[str, Any]) -> Any:
        return with_settings(edits.pop("", old), edits)

    if isinstance(parts, tuple):
        return tuple(changed(part, below.get(place, {})) for place, part in enumerate(parts))
    return dataclasses.replace(parts, **{name: changed(getattr(parts, name), edits) for name, edits in below.items()})


def _members(parts: Any) -> dict[str, list[Any]]:
    """For each name that a path may use next, the fields or places that it means."""
    if dataclasses.is_dataclass(parts):
        return {field.name: [field.name] for field in dataclasses.fields(parts) if field.init}
    if not isinstance(parts, tuple):
        raise InputError(f"a path goes on past the value {parts!r:.40}, which has no settings")
    members: dict[str, list[Any]] = {}
    for place, part in enumerate(parts):
        members[str(place)] = [place]
        members.setdefault(type(part).__name__.lower(), []).append(place)
    return members
