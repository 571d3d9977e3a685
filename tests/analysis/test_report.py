import csv
import html
import re

import numpy as np
import pytest

import jaxevo as je
from jaxevo.analysis.export import export_csv
from jaxevo.analysis.groups import groups_of, quartiles
from jaxevo.analysis.report import write_report
from tests.helpers import counting_ones

pytestmark = pytest.mark.usefixtures("quick_compiling")

NAMES = ["<script>alert(1)</script>", "=SUM(A1) $\\frac{$ 5% & _x", '_quiet, "one"']


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    variants = dict.fromkeys(NAMES, counting_ones())
    return je.sweep(
        variants, 6, 15, tmp_path_factory.mktemp("sweep"), grid={"genome.mutations": [1, 9]}, until=2.5, progress=False
    )


def test_a_report_is_self_contained_and_names_stay_text(results, tmp_path):
    table, (page, spreadsheet, latex) = write_report({"<b>": results}, tmp_path / "report.html", 2.5)
    text = page.read_text()
    assert "<script" not in text and "<b>" not in text and all(name in html.unescape(text) for name in NAMES)
    assert re.findall(r'(?:src|href)="(.{10})', text) == ["data:image"] * 2
    rows = list(csv.reader(spreadsheet.read_text().splitlines()))
    assert [row[0] for row in rows[1::2]] == [
        f"{name}, genome.mutations = 1" for name in (NAMES[0], f"'{NAMES[1]}", NAMES[2])
    ]
    assert r"=SUM(A1) \$\textbackslash{}frac\{\$ 5\% \& \_x" in latex.read_text()
    solved = (results["final_best_so_far"] < 2.5).mean("seed").to_numpy().ravel()
    assert [row[2].partition(" ")[0] for row in table.rows] == [f"{share:.1%}" for share in solved]
    with pytest.raises(je.InputError, match="already exists"):
        write_report({"again": results}, page)


def test_a_run_that_ended_early_keeps_its_value_in_the_bands(results):
    measure = groups_of({"one": results})[0].measures["best value"]
    assert results["generations_run"][0, 0].min() < 15
    assert measure.quartiles[1, -1] == np.median(results["final_best_so_far"][0, 0])


def test_runs_that_found_nothing_count_as_the_worst():
    assert quartiles(np.array([1, 2, 3, np.inf, np.inf])).tolist() == [2, 3, np.inf]


@pytest.mark.parametrize("history", [False, True])
def test_csv_has_a_row_for_each_run_or_generation(results, tmp_path, history, monkeypatch):
    monkeypatch.setattr("jaxevo.analysis.export._ROWS_AT_ONCE", 20)
    export_csv(results, tmp_path / "out.csv", history)
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert len(rows) == (results["generations_run"].sum() if history else 3 * 2 * 6)
    assert {row["variant"] for row in rows} == {NAMES[0], f"'{NAMES[1]}", NAMES[2]}
    name, last = ("best" if history else "final_best"), rows[-1]
    labels = {key: int(last[key]) for key in results[name].dims[1:]}
    assert float(last[name]) == results[name].sel(variant=last["variant"], **labels)
