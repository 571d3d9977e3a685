"""Every example in the README, the docs and examples/ works."""

import json
import re
import runpy
import shlex
from pathlib import Path

import jax
import pytest
import typer

import jaxevo as je
from jaxevo.cli import app
from jaxevo.experiment.sweeps.plan import Plan
from jaxevo.papers.sweep_file import read_sweep_file
from tests.helpers import ROOT, unoptimised

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def blocks(language, pages=PAGES):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [block for page in pages for block in pattern.findall(PAGES[page].read_text())]


@pytest.fixture(autouse=True)
def as_a_user(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with jax.numpy_dtype_promotion("standard"), jax.numpy_rank_promotion("allow"):
        yield


@pytest.mark.parametrize("page", [page for page in PAGES if blocks("python", [page])])
def test_a_pages_python_runs_from_top_to_bottom(page, capsys):
    Path("page.py").write_text("\n".join(blocks("python", [page])))
    with unoptimised(page not in ("README.md", "lucifer.md")):
        runpy.run_path("page.py")
    assert "nan" not in (printed := capsys.readouterr().out) and printed


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_an_example_runs(script, capsys):
    runpy.run_path(str(script), run_name="__main__")
    assert "nan" not in (printed := capsys.readouterr().out) and printed


def test_every_command_line_parses():
    lines = re.findall(r"^(?:srun |\.venv/bin/)?jaxevo (.*)", "".join(blocks("sh")), re.MULTILINE)
    assert len(lines) > 10
    for line in lines:
        command, words = typer.main.get_command(app), shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context("jaxevo", words)


def test_every_sweep_file_gives_a_plan():
    for text in [*blocks("toml"), *(path.read_text() for path in ROOT.glob("*/*.toml") if "public" not in path.name)]:
        Path("sweep.toml").write_text(text)
        arguments = read_sweep_file(Path("sweep.toml"))
        del arguments["out"]
        assert Plan(arguments.pop("experiment"), **arguments).families


def test_the_formats_examples_load():
    controller, maze = blocks("json", ["formats.md"])[:2]
    Path("controller.json").write_text(controller)
    Path("maze.json").write_text(maze)
    assert je.load_controller("controller.json").link_list() == list(map(tuple, json.loads(controller)["links"]))
    assert je.load_maze("maze.json").steps == 400


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\](?:\(|: (?=\.\./))(?!https:)([^)#\s]*)#?([^)\s]*)", PAGES[page].read_text()):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_reference_is_what_the_docstrings_give():
    assert PAGES["reference.md"].read_text() == runpy.run_path(str(ROOT / "docs/write_reference.py"))["page"]()
