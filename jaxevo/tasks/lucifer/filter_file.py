"""A filter as a JSON file. docs/formats.md specifies it."""

from pathlib import Path
from typing import Any

import numpy as np

from jaxevo import files
from jaxevo.errors import InputError
from jaxevo.settings import check_number
from jaxevo.tasks.lucifer import bank
from jaxevo.tasks.lucifer.filter import Filter, unknown_operator
from jaxevo.tasks.lucifer.lookup import LEVELS

VERSION = 1


def save_filter(found: Filter, path: str | Path) -> None:
    """Write a new filter file."""
    files.refuse_existing(Path(path))
    files.write_json(Path(path), filter_to_json(found))


def load_filter(path: str | Path) -> Filter:
    """Read a filter file."""
    document = files.read_json(Path(path), "filter", VERSION)
    with files.naming(Path(path)):
        if missing := [key for key in ("operators", "matrix", "fault_free", "faults") if key not in document]:
            raise InputError(
                f"a filter needs the keys operators, matrix, fault_free and faults; this lacks {missing[0]}"
            )
        if not isinstance(document["operators"], list) or len(document["operators"]) != 2:
            raise InputError("operators must list two operators")
        (first, second), scales = zip(*map(_operator, document["operators"]), strict=True)
        counts = np.stack([_counts(key, document[key]) for key in ("fault_free", "faults")])
        return Filter((first, second), np.array(scales), _matrix(document["matrix"]), counts)


def filter_to_json(found: Filter) -> dict[str, Any]:
    """The content of a filter file."""
    scaled = zip(found.operators, found.scales.tolist(), strict=True)
    return {
        "version": VERSION,
        "operators": [{"name": name, "low": low, "high": high} for name, (low, high) in scaled],
        "matrix": files.drawn(found.matrix),
        "fault_free": found.counts[0].tolist(),
        "faults": found.counts[1].tolist(),
    }


def _operator(entry: Any) -> tuple[str, tuple[float, float]]:
    if not isinstance(entry, dict) or not entry.keys() >= {"name", "low", "high"}:
        raise InputError("each operator needs a name, a low and a high")
    if entry["name"] not in bank.NAMES:
        raise unknown_operator(entry["name"])
    low = check_number("an operator's low", entry["low"], "a finite number", lambda _: True)
    check_number("an operator's high", entry["high"], "a number above its low", lambda high: high > float(low) + 1e-30)
    return entry["name"], (entry["low"], entry["high"])


def _matrix(rows: Any) -> np.ndarray:
    if (matrix := files.undrawn("the matrix", rows)).shape != (LEVELS, LEVELS):
        raise InputError(f"the matrix must be {LEVELS} rows of {LEVELS} characters")
    return matrix


def _counts(key: str, rows: Any) -> np.ndarray:
    table = np.array(rows, object)
    if table.shape != (LEVELS, LEVELS) or not all(type(n) in (int, float) and 0 <= n < 2**53 for n in table.flat):
        raise InputError(f"{key} must be {LEVELS} rows of {LEVELS} counts")
    return table.astype(np.int64)
