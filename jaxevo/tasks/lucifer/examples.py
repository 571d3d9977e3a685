"""Images, and the goals that mark their faults, from files or arrays."""

import os
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from jaxevo import pictures
from jaxevo.errors import InputError, unknown

Images = Any
"""A folder, a file, an array, or a list of files or arrays."""

_COLOURS = ("white", "black")
_HIGHEST_LABEL = 16


class Source(NamedTuple):
    """One picture, read only when it is needed."""

    name: str
    content: Any  # a path, an array or a Pillow image

    def open(self) -> Image.Image:
        if isinstance(self.content, Path):
            return pictures.open_picture(self.content)
        if isinstance(self.content, Image.Image):
            return self.content
        array = np.asarray(self.content)
        array = array[..., 0] if array.shape[2:] == (1,) else array
        if (
            array.dtype.kind not in "biuf"
            or array.ndim < 2
            or array.shape[2:] not in ((), (3,), (4,))
            or not array.size
        ):
            raise InputError(
                f"{self.name} must be numbers [height, width] or [height, width, 3], not {list(array.shape)}"
            )
        if array.dtype == np.uint8 or array.dtype == bool:
            return Image.fromarray(array.astype(np.uint8) * np.uint8(255 if array.dtype == bool else 1))
        white = 1 if array.dtype.kind == "f" else 65535 if array.dtype.itemsize == 2 else 255
        grey = array[..., :3] @ [0.299, 0.587, 0.114] if array.ndim == 3 else array
        return Image.fromarray((grey / white).astype(np.float32))

    def grey(self) -> np.ndarray:
        """float32[height, width], from 0 to 1."""
        grey = pictures.brightness(self.open())
        if not 0 <= grey.min() <= grey.max() <= 1.001:
            raise InputError(f"{self.name} has values outside black and white; floats must be from 0 to 1")
        return grey

    def light(self) -> np.ndarray:
        """bool[height, width]: the lighter of a goal's two colours."""
        picture = self.open()
        values, opaque = pictures.brightness(picture), pictures.opaque(picture)
        if not opaque.any():
            return opaque
        low, high = values[opaque].min(), values[opaque].max()
        if high - low < 0.5 and not opaque.all():  # strokes on an empty layer
            return opaque == (high > 0)
        if high <= _HIGHEST_LABEL / 255:  # 0 for no fault, and a number for each kind
            return values > (low if low < high else 0)
        if not (np.abs(values - (low + high) / 2) >= (high - low) / 4).mean() > 0.8:
            raise InputError(f"{self.name} is no goal: it should have two colours, one for the faults")
        light = values > ((low + high) / 2 if low < high else 0.5)
        return np.where(opaque, light, light[opaque].mean() > 0.5)


def sources(images: Images, kind: str = "image") -> list[Source]:
    """The pictures that `images` stands for; those of a folder in the order of their names."""
    if _is_folder(images):
        found = [path for path in Path(images).glob("[!.]*") if path.suffix.lower() in pictures.SUFFIXES]
        if not found:
            raise InputError(f"{images} holds no {kind}: no file ends in {', '.join(pictures.SUFFIXES)}")
        found.sort(key=lambda path: path.stem.casefold())
        return [Source(str(path), path) for path in found]
    is_stack = len(shape := getattr(images, "shape", ())) > 2 and shape[2:] not in ((1,), (3,), (4,))
    several = is_stack or (isinstance(images, Sequence) and not isinstance(images, str))
    if several and not len(images):
        raise InputError(f"there must be at least one {kind}")
    return [
        Source(str(item), Path(item)) if isinstance(item, str | os.PathLike) else Source(f"{kind} {number}", item)
        for number, item in enumerate(images if several else [images])
    ]


def by_stem(found: list[Source]) -> dict[str, Source]:
    """Files by their names, without extension or letter case."""
    named: dict[str, Source] = {}
    for source in found:
        if (other := named.setdefault(Path(source.name).stem.casefold(), source)) is not source:
            raise InputError(f"{other.name} and {source.name} have the same name; rename one")
    return named


class Examples:
    """Images paired with their goals, checked. Iterating reads one pair at a time: grey values, and bool faults.

    A folder of goals pairs with the images by name, and anything else in order. `fault` is the colour of the faults,
    "white" or "black"; by default the rarer one. A goal of one colour marks nothing.
    """

    def __init__(self, images: Images, goals: Images, fault: str | None = None) -> None:
        fault = fault.lower() if isinstance(fault, str) else fault
        if fault not in (None, *_COLOURS):
            raise unknown("colour of faults", fault, _COLOURS)
        self.pairs = _paired(images, goals)
        light, sizes = np.array([_checked_counts(*pair) for pair in self.pairs]).T
        self.fault = fault or ("white" if light.sum() <= sizes.sum() / 2 else "black")
        marked = (light if self.fault == "white" else sizes - light) * (light % sizes > 0)
        self.faults_in_each = marked
        self.pixels, self.fault_pixels = int(sizes.sum()), int(marked.sum())
        if not fault and (inverted := np.flatnonzero(marked > 0.8 * sizes)).size:
            raise InputError(
                f"{self.pairs[inverted[0]][1].name} is mostly {self.fault}, the colour of the other goals' faults;"
                " invert it, or if that is right, say which colour the faults have"
            )

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return map(self.__getitem__, range(len(self.pairs)))

    def __getitem__(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        image, goal = self.pairs[number]
        light = goal.light()
        return image.grey(), (light == (self.fault == "white")) & (light.any() and not light.all())


def _is_folder(given: Images) -> bool:
    """A path that does not exist is an error."""
    return isinstance(given, str | os.PathLike) and stat.S_ISDIR(Path(given).stat().st_mode)


def _paired(images: Images, goals: Images) -> list[tuple[Source, Source]]:
    found, marks = sources(images), sources(goals, "goal")
    folders = _is_folder(images), _is_folder(goals)
    if not any(folders):
        if len(found) != len(marks):
            raise InputError(f"there are {len(found)} images, but {len(marks)} goals")
        return list(zip(found, marks, strict=True))
    named_images, named_goals = by_stem(found), by_stem(marks)
    # One file may be picked out of a folder; otherwise all need a partner.
    for stem, source in named_images.items() if folders[1] else ():
        if stem not in named_goals:
            raise InputError(f"{source.name} has no goal of the same name in {goals}")
    for stem, source in named_goals.items() if folders[0] else ():
        if stem not in named_images:
            raise InputError(f"{source.name} has no image of the same name in {images}")
    return [(source, named_goals[stem]) for stem, source in named_images.items() if stem in named_goals]


def _checked_counts(image: Source, goal: Source) -> tuple[int, int]:
    """How many of the goal's pixels are light, and how many it has."""
    shape, light = image.grey().shape, goal.light()
    if shape != light.shape:
        sizes = [f"{width} × {height}" for height, width in (shape, light.shape)]
        raise InputError(f"{image.name} is {sizes[0]} pixels, but its goal {goal.name} is {sizes[1]}")
    return int(light.sum()), light.size
