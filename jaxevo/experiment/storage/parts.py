"""A part of a sweep: one .npz file of plain arrays, with a JSON note, written once."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jax
import numpy as np

from jaxevo import files
from jaxevo.errors import InputError

_NOTE = "note.json"


class Part:
    """An open part. Arrays are read when asked for, and checked against their CRC."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.names = [name.removesuffix(".npy") for name in archive.namelist() if name != _NOTE]

    def __getitem__(self, name: str) -> np.ndarray:
        with self._archive.open(f"{name}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    def group(self, prefix: str) -> dict[str, np.ndarray]:
        """The arrays whose names start with `prefix`, by the rest of their names."""
        return {name.removeprefix(prefix): self[name] for name in self.names if name.startswith(prefix)}

    def note(self) -> dict[str, Any]:
        return json.loads(self._archive.read(_NOTE))

    def verify(self) -> None:
        if member := self._archive.testzip():
            raise zipfile.BadZipFile(f"bad checksum in {member}")


@contextmanager
def open_part(path: Path) -> Iterator[Part]:
    """Open a part, turning every sign of damage into one message."""
    with path.open("rb") as file:
        try:
            yield Part(zipfile.ZipFile(file))
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, OSError, RuntimeError) as error:
            raise InputError(
                f"{path} is damaged ({error!s:.80}); move it out of the folder and run the sweep again,"
                " which computes only the runs that it held"
            ) from None


def write_part(path: Path, arrays: Mapping[str, np.ndarray], note: Mapping[str, Any]) -> None:
    """Write a part atomically."""
    with files.atomic(path) as file, zipfile.ZipFile(file, "w", compresslevel=1) as archive:
        archive.writestr(_NOTE, json.dumps(note))
        for name, array in arrays.items():
            # Compression would take longer than a cheap run, so it is kept for padding, where it pays.
            content = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
            is_padding = np.count_nonzero(content) < content.size / 2
            archive.compression = zipfile.ZIP_DEFLATED if is_padding else zipfile.ZIP_STORED
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def named_leaves(prefix: str, tree: Any) -> dict[str, Any]:
    """The arrays of a pytree, named by `prefix` and their path."""
    leaves = jax.tree.leaves_with_path(tree)
    return {prefix + jax.tree_util.keystr(path, simple=True, separator="."): leaf for path, leaf in leaves}
