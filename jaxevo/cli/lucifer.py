"""`jaxevo lucifer …`."""

__lazy_modules__ = ["jaxevo.papers.lucifer.study"]

import json
from pathlib import Path
from typing import Annotated

import typer

from jaxevo import files
from jaxevo.cli.output import conclude
from jaxevo.errors import InputError
from jaxevo.papers.lucifer import jobs
from jaxevo.papers.lucifer.study import study
from jaxevo.tasks.lucifer import Filter, load_filter, scratched_cloth
from jaxevo.tasks.lucifer.examples import Examples
from jaxevo.tasks.lucifer.filter import check_point

app = typer.Typer(help="Design a filter that finds faults, from example images.", rich_markup_mode=None)

FilterFile = Annotated[Path, typer.Argument(metavar="FILTER.json")]
ImageFiles = Annotated[Path, typer.Argument(metavar="IMAGES", help="A file or a folder.")]
GoalFiles = Annotated[Path, typer.Argument(metavar="GOALS", help="Pictures that mark the faults, named as the images.")]
Fault = Annotated[
    str | None, typer.Option(metavar="white|black", help="The faults' colour in the goals. By default the rarer.")
]
Recall = Annotated[float | None, typer.Option(metavar="X", help="Find at least this share of the training faults.")]
Precision = Annotated[float | None, typer.Option(metavar="X", help="Be right in at least this share of the marks.")]
NewFolder = Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder. By default one in runs/.")]


@app.command()
def train(
    images: ImageFiles,
    goals: GoalFiles,
    out: Annotated[Path, typer.Option(metavar="FILTER.json", help="A new file. The figures go beside it.")],
    fault: Fault = None,
    recall: Recall = None,
    precision: Precision = None,
) -> None:
    """Design a filter. By default it has the best F1."""
    files.refuse_existing(out)
    point = _point(recall, precision)
    conclude(*jobs.train(Examples(images, goals, fault), out, point))


@app.command()
def apply(
    filter_file: FilterFile,
    images: ImageFiles,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets a PNG for each image, white where there is a fault.")],
    recall: Recall = None,
    precision: Precision = None,
) -> None:
    """Find the faults in images."""
    conclude(*jobs.apply(_filter(filter_file, recall, precision), images, out))


@app.command()
def score(
    filter_file: FilterFile,
    images: ImageFiles,
    goals: GoalFiles,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Draw hits, misses and false alarms here.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only the scores, pooled over all pixels.")] = False,
    fault: Fault = None,
    recall: Recall = None,
    precision: Precision = None,
) -> None:
    """Measure a filter on images whose faults are known."""
    found, examples = _filter(filter_file, recall, precision), Examples(images, goals, fault)
    scores = jobs.score(found, examples, out)
    if as_json:
        names = ("f1", "precision", "recall", "specificity", *scores["all"]._fields)
        print(json.dumps({name: getattr(scores["all"], name).item() for name in names}))
    else:
        conclude([jobs.score_table("Scores", "image", scores, examples)], [out] if out else [])


@app.command()
def demo(out: NewFolder = None) -> None:
    """Generate images of scratched cloth, train on some, and score on the others."""
    folder = out or files.first_free(Path("runs/lucifer-demo"))
    files.refuse_used(folder)
    jobs.write_cloth(folder)
    train(folder / "train/images", folder / "train/goals", folder / "filter.json")
    score(folder / "filter.json", folder / "test/images", folder / "test/goals", folder / "results")


@app.command()
def paper(
    images: Annotated[Path | None, typer.Argument(metavar="[IMAGES]", help="By default one generated image.")] = None,
    goals: Annotated[Path | None, typer.Argument(metavar="[GOALS]")] = None,
    seed: Annotated[int, typer.Option(metavar="N")] = 0,
    fault: Fault = None,
    out: NewFolder = None,
) -> None:
    """Evolve filters with Nessy and Monessy, as the paper does, with its figures 6 to 8."""
    if images and not goals:
        raise InputError("the images need their goals")
    pictures, marks = (images, goals) if images else scratched_cloth(1)
    conclude(*study(pictures, marks, fault, seed, out or files.first_free(Path("runs/lucifer-paper"))))


def _point(recall: float | None, precision: float | None) -> dict[str, float]:
    return {} if recall is None and precision is None else dict([check_point(recall, precision)])


def _filter(file: Path, recall: float | None, precision: float | None) -> Filter:
    found, point = load_filter(file), _point(recall, precision)
    return found.at(**point) if point else found
