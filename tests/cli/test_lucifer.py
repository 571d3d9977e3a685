import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from jaxevo import lucifer
from jaxevo.papers.lucifer.jobs import write_cloth
from tests.helpers import ROOT, contents


@pytest.fixture
def cloth(jaxevo):
    write_cloth(Path())
    shutil.copy(ROOT / "tests/data/filter-v1.json", "filter.json")


def test_the_demo_trains_scores_and_draws(jaxevo):
    assert "faults are white" in jaxevo("lucifer demo --out out")
    assert json.loads(jaxevo("lucifer score out/filter.json out/test/images out/test/goals --json"))["f1"] > 0.85
    drawn = [*Path("out").glob("filter-*.png"), *Path("out/results").iterdir()]
    assert len(drawn) == 8 and all(np.asarray(Image.open(path)).std() > 5 for path in drawn)


def test_the_papers_mode_writes_its_figures_and_filters(jaxevo):
    jaxevo("lucifer paper --out out")
    assert [path.name[0] for path in sorted(Path("out/figures").iterdir())] == list("678")
    assert lucifer.load_filter("out/version2.json").matrix.any()


def test_apply_writes_white_faults_and_goes_on_where_it_stopped(jaxevo, cloth):
    jaxevo("lucifer apply filter.json test/images --out found")
    expected = lucifer.load_filter("filter.json").apply("test/images/cloth-3.png")
    np.testing.assert_array_equal(Image.open("found/cloth-3.png"), 255 * expected)
    whole = contents("found")
    Path("found/cloth-3.png").unlink()
    jaxevo("lucifer apply filter.json test/images --out found")
    assert "not this filter's result" in jaxevo("lucifer apply filter.json test/images --out found --recall 0.5", True)
    assert "not this filter's result" in jaxevo("lucifer apply filter.json train/images --out found", True)
    assert contents("found") == whole and len(whole) == 6


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("apply filter.json test/images --out test/images", "cloth-0.png already exists"),
        ("apply filter.json test/images --out test/goals", "cloth-0.png already exists"),
        ("apply filter.json missing --out found", "missing: No such file"),
        ("apply filter.json test --out found", "test holds no image"),
        ("apply robot.json test/images --out found", "a filter needs the keys"),
        ("train train/images train/goals --out filter.json", "filter.json already exists"),
        ("train train/goals train/images --out new.json", "cloth-0.png is no goal"),
        ("train train/images missing --out new.json", "missing: No such file"),
        ("train train/images train/goals --out new.json --fault red", "unknown colour"),
        ("train train/images train/goals --out new.json --recall 2", "at most 1"),
        ("demo --out train", "holds other files"),
        ("paper train/images", "need their goals"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(jaxevo, cloth, line, message):
    before = contents(".")
    assert message in jaxevo(f"lucifer {line}", fails=True)
    assert contents(".") == before
