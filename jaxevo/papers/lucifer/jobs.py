"""Training, applying and scoring from files to files. None of them writes over anything."""

__lazy_modules__ = ["jaxevo.analysis"]

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from jaxevo import files, pictures
from jaxevo.analysis import filter_plots
from jaxevo.analysis.tables import Table
from jaxevo.errors import InputError
from jaxevo.progress import stage
from jaxevo.tasks.lucifer import Filter, Score, save_filter, scratched_cloth
from jaxevo.tasks.lucifer.examples import Examples, by_stem, sources
from jaxevo.tasks.lucifer.filter_file import filter_to_json
from jaxevo.tasks.lucifer.lookup import judge
from jaxevo.tasks.lucifer.training import train_on

Outputs = tuple[list[Table], list[Path]]

_MADE_FROM = "jaxevo-made-from"
_LISTED_RECALLS = (0.3, 0.5, 0.7, 0.8, 0.9, 0.95)
_MOST_ROWS = 20


def train(examples: Examples, out: Path, point: Mapping[str, float]) -> Outputs:
    """Design a filter, at a `point` of its front if one is given, and save it with its figures."""
    found = train_on(examples, progress=True)
    found = found.at(**point) if point else found
    save_filter(found, out)
    front, workings = (files.first_free(out.with_name(f"{out.stem}-{name}.png")) for name in ("front", "example"))
    filter_plots.save_front(front, found)
    filter_plots.save_workings(workings, found, *typical_example(examples))
    filters = {"this filter": found} | {f"--recall {recall}": found.at(recall=recall) for recall in _LISTED_RECALLS}
    scores = {name: judge(other.counts, other.matrix) for name, other in filters.items()}
    return [score_table(" and ".join(found.operators) + ", on the training images", "point", scores, examples)], [
        out,
        front,
        workings,
    ]


def apply(found: Filter, images: Path, folder: Path) -> Outputs:
    """Write each image's faults. A result that this filter already made from the same image is kept."""
    paths = [source.content for source in by_stem(sources(images)).values()]
    targets = {path: (folder / f"{path.stem}.png", _fingerprint(found, path)) for path in paths}
    for target, fingerprint in targets.values():
        if target.exists() and pictures.open_picture(target).info.get(_MADE_FROM) != fingerprint:
            raise InputError(f"{target} already exists, and is not this filter's result; choose another folder")
    shares = {}
    with stage("filtering", shown=True) as advance:
        for path, (target, fingerprint) in targets.items():
            marked = np.asarray(pictures.open_picture(target)) > 0 if target.exists() else found.apply(path)
            if not target.exists():
                _save_marks(target, marked, fingerprint)
            shares[path.name] = marked.mean()
            advance(1 / len(paths))
    rows = [[name, f"{shares[name]:.2%}"] for name in sorted(shares, key=lambda name: -shares[name])[:_MOST_ROWS]]
    title = f"The {len(rows)} most marked of {len(paths):,} images" if len(rows) < len(paths) else "Faults found"
    return [Table(title, ["image", "pixels marked"], rows)], [folder]


def score(found: Filter, examples: Examples, folder: Path | None = None) -> dict[str, Score]:
    """Each image's score, and that of "all". Draws each result into `folder`, if one is given."""
    counts = {}
    with stage("scoring", shown=True) as advance:
        for (image, _), (grey, faults) in zip(examples.pairs, examples, strict=True):
            counts[name := Path(image.name).name] = found.count([(grey, faults)])
            if folder:
                file = files.first_free(folder / f"{Path(name).stem}-result.png")
                filter_plots.save_result(file, grey, found.apply(grey), faults, name)
            advance(1 / len(examples.pairs))
    return {name: judge(table, found.matrix) for name, table in (counts | {"all": sum(counts.values())}).items()}


def write_cloth(folder: Path) -> None:
    """Generated examples, in `folder`/train and `folder`/test."""
    for seed, part in enumerate(("train", "test")):
        for kind, arrays in zip(("images", "goals"), scratched_cloth(6, seed), strict=True):
            for number, array in enumerate(arrays):
                with files.atomic(folder / part / kind / f"cloth-{number}.png") as file:
                    Image.fromarray(array).save(file, "PNG")


def score_table(title: str, kind: str, scores: Mapping[str, Score], examples: Examples) -> Table:
    """A row for each score; of very many, the last ones."""
    rows = [
        [name, *(f"{value:.3f}" for value in (s.f1, s.precision, s.recall)), f"{s.false_alarms:,}"]
        for name, s in list(scores.items())[-_MOST_ROWS - 1 :]
    ]
    share = examples.fault_pixels / examples.pixels
    note = f"The faults are {examples.fault} in the goals, and {share:.2%} of the pixels."
    return Table(title, [kind, "F1", "precision", "recall", "false alarms"], rows, note)


def typical_example(examples: Examples) -> tuple[np.ndarray, np.ndarray, str]:
    """The grey values, the faults and the name of the image with the median number of faults, of those with any."""
    order = np.argsort(examples.faults_in_each)[np.count_nonzero(examples.faults_in_each == 0) :]
    number = int(order[len(order) // 2])
    return *examples[number], Path(examples.pairs[number][0].name).name


def _fingerprint(found: Filter, image: Path) -> str:
    with image.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(json.dumps(filter_to_json(found)).encode())
    return digest.hexdigest()


def _save_marks(target: Path, marked: np.ndarray, fingerprint: str) -> None:
    notes = PngInfo()
    notes.add_text(_MADE_FROM, fingerprint)
    with files.atomic(target) as file:
        Image.fromarray(marked.view(np.uint8) * np.uint8(255)).save(file, "PNG", pnginfo=notes)
