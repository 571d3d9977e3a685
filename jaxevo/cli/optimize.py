"""`jaxevo monessy` and `jaxevo optimize`."""

__lazy_modules__ = ["jaxevo.papers.monessy.study", "jaxevo.papers.standard.study"]

from typing import Annotated

import typer

from jaxevo.cli.output import Out, conclude, default_folder
from jaxevo.papers.monessy.study import study as monessy_study
from jaxevo.papers.standard import settings
from jaxevo.papers.standard.study import study as standard_study
from jaxevo.tasks.problems import PROBLEMS

Count = typer.Option(metavar="N")


def monessy(
    seeds: Annotated[int, Count] = 400,
    compare: Annotated[bool, typer.Option("--compare", help="Add NSGA-II, and the hypervolumes. Slower.")] = False,
    out: Out = None,
) -> None:
    """Run Köppen and Rudlof's case study, with its figures."""
    conclude(*monessy_study(seeds, out or default_folder("monessy", (seeds, compare)), compare))


def optimize(
    problem: Annotated[str, typer.Argument(metavar="PROBLEM", help=", ".join(PROBLEMS))],
    algorithm: Annotated[str, typer.Option(metavar="NAME", help=", ".join(settings.ALGORITHMS))] = "nsga2",
    seeds: Annotated[int, Count] = 10,
    generations: Annotated[int, Count] = settings.GENERATIONS,
    population: Annotated[int, Count] = settings.POPULATION,
    out: Out = None,
) -> None:
    """Optimise a standard test problem, and plot the fronts."""
    problem, algorithm = problem.strip().lower(), algorithm.strip().lower()
    experiment = settings.experiment(problem, algorithm, population)
    folder = out or default_folder(problem, (experiment, algorithm, seeds, generations))
    conclude(*standard_study(problem, algorithm, experiment, seeds, generations, folder))
