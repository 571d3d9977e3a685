"""One self-contained HTML page that compares the groups of one or more sweeps."""

import base64
import io
import json
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import xarray as xr

from jaxevo import files
from jaxevo.analysis import comparison, curves
from jaxevo.analysis.canvas import canvas
from jaxevo.analysis.groups import Group, groups_of
from jaxevo.analysis.tables import Table
from jaxevo.errors import InputError

_MOST_LINES = 24

_PAGES = jinja2.Environment(loader=jinja2.PackageLoader("jaxevo.analysis", "."), autoescape=True)


class Section(NamedTuple):
    title: str
    figure: str | None  # a PNG in base 64
    tests: Table


def write_report(sweeps: Mapping[str, xr.Dataset], page: Path, target: float | None = None) -> tuple[Table, list[Path]]:
    """Write the page, and its main table beside it as CSV and LaTeX. Returns that table and the paths."""
    paths = [page, page.with_suffix(".csv"), page.with_suffix(".tex")]
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{page} must end in .html")
    for path in paths:
        files.refuse_existing(path)
    if not (groups := groups_of(sweeps, target)):
        raise InputError(f"no run in {', '.join(sweeps)} has started yet")

    table = comparison.overview(groups, target)
    html = _PAGES.get_template("report.html").render(
        title=", ".join(sweeps),
        table=table,
        sections=_sections(groups),
        most_lines=_MOST_LINES if len(groups) > _MOST_LINES else None,
        sweeps={
            name: results.attrs | {"settings": _readable(results.attrs["settings"])} for name, results in sweeps.items()
        },
    )
    for path, text in zip(paths, (html, table.csv(), table.latex()), strict=True):
        files.write_text(path, text)
    return table, paths


def _sections(groups: list[Group]) -> list[Section]:
    shown, sections = groups[:_MOST_LINES], []
    style = curves.styles_by_order([group.name for group in shown])
    if timed := {group.name: group.times for group in shown if group.times}:
        figure = _png(lambda axes: curves.draw_share_solved(axes, timed, style), "share of runs solved", len(timed))
        sections.append(Section("Time to solve", figure, comparison.time_tests(groups)))
    for name in comparison.measure_names(groups):
        measures = {g.name: g.measures[name] for g in shown if name in g.measures and len(g.measures[name].generations)}
        draw = partial(curves.draw_medians, groups=measures, style=style)
        picture = _png(draw, f"{name}: median and quartiles", len(measures)) if measures else None
        sections.append(Section(name, picture, comparison.measure_tests(groups, name)))
    return sections


def _png(draw: Callable[[Any], None], label: str, lines: int) -> str:
    with canvas(9, max(4, 0.22 * lines)) as figure:
        axes, content = figure.subplots(), io.BytesIO()
        draw(axes)
        axes.set_ylabel(label)
        figure.savefig(content, format="png")
    return base64.b64encode(content.getvalue()).decode()


def _readable(settings: str) -> str:
    return files.json_text(json.loads(settings))
