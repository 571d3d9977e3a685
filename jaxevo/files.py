"""Reading JSON and writing files so that nothing is lost."""

import itertools
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from jaxevo.errors import InputError

MOST_BYTES = 16 * 2**20


def read_small(path: Path, kind: str) -> bytes:
    """The content of a file of settings, which should be a `kind`."""
    with path.open("rb") as file:
        content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise InputError(f"{path} is over {MOST_BYTES >> 20} MiB, too large for a {kind}")
    return content


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put a file's name in front of the errors about its content."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_json(path: Path, kind: str, newest_version: int) -> dict[str, Any]:
    """The JSON object in a file that should be a `kind`. One without a version is version 1."""
    content = read_small(path, kind)
    try:
        document = json.loads(content, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a {kind} in JSON: {error}") from None
    if not isinstance(document, dict):
        raise InputError(f"{path} is not a {kind}: it must hold one JSON object")
    version = document.setdefault("version", 1)
    if version not in range(1, newest_version + 1):
        raise InputError(f"{path} has format version {version!r:.20}; this jaxevo reads up to {newest_version}")
    return document


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    document = {}
    for key, value in pairs:
        if key in document:
            raise ValueError(f"the key {key!r:.40} is there twice")
        document[key] = value
    return document


@contextmanager
def atomic(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that appears at `path` whole, or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> Path:
    """Write `text` atomically, and return `path`."""
    with atomic(path) as file:
        file.write(text.encode())
    return path


def write_json(path: Path, document: dict[str, Any]) -> Path:
    """Write `document` atomically, and return `path`."""
    return write_text(path, json_text(document))


def json_text(document: dict[str, Any]) -> str:
    """Indented JSON with each list of numbers on one line."""
    # Text in JSON never holds a raw line break, so only the layout can match.
    lists = r'\[\n[^][{}"]*\]'
    return re.sub(lists, lambda match: json.dumps(json.loads(match[0])), json.dumps(document, indent=1)) + "\n"


def plain_numbers(values: Any) -> Any:
    """An array for JSON. Going through text gives 0.1, not the float64 nearest to the float32 nearest to 0.1."""
    array = np.asarray(values)
    return (array.astype(str).astype(float) if array.dtype.kind == "f" else array).tolist()


def drawn(grid: np.ndarray) -> list[str]:
    """bool[rows, columns] for JSON: a string for each row, with # for true and . for false."""
    return [row.tobytes().decode() for row in np.where(grid, np.uint8(ord("#")), np.uint8(ord(".")))]


def undrawn(name: str, rows: Any) -> np.ndarray:
    """The inverse of `drawn`."""
    is_text = isinstance(rows, list) and all(isinstance(row, str) and row and not row.strip(".#") for row in rows)
    if not is_text or len(set(map(len, rows))) != 1:
        raise InputError(f"{name} must be rows of equal length, made of . and #")
    return np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), -1) == ord("#")


def refuse_existing(path: Path) -> None:
    """Guard a file that the user may want to keep."""
    if path.exists():
        raise InputError(f"{path} already exists; choose another name or remove it")


def check_new_picture(path: Path, suffixes: tuple[str, ...] = (".png", ".svg", ".pdf")) -> None:
    refuse_existing(path)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path} must end in one of {', '.join(suffixes)}")


def refuse_used(folder: Path) -> None:
    """Guard a folder that is about to be filled."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder")
    if others := sorted(path.name for path in folder.glob("[!.]*")):
        raise InputError(f"{folder} holds other files, such as {others[0]!r}; choose a new or empty folder")


def first_free(path: Path) -> Path:
    """`path`, or if that is taken the first of name-2, name-3, … that is not."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(free for free in itertools.chain([path], numbered) if not free.exists())
