"""What `jaxevo bench` counts and prints. How long anything takes is not tested."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from jaxevo import hardware
from jaxevo.bench import scaling, suite
from jaxevo.experiment import Timing, timing
from tests.helpers import output_of, python

SWEEP = 'variants = ["onemax"]\nseeds = 2\ngenerations = 3\ngrid.algorithm.population = [6, 8]\n'


@pytest.fixture
def each_call_takes_two_seconds(monkeypatch):
    monkeypatch.setattr(timing, "perf_counter", itertools.count(step=2).__next__)


@pytest.mark.thorough
def test_the_json_counts_the_steps_of_all_workers(jaxevo, monkeypatch, each_call_takes_two_seconds):
    monkeypatch.setattr(suite, "batch", lambda _: 1)
    printed = json.loads(jaxevo("bench --json --repeats 1"))
    rollouts, whole, *others = printed["measurements"]
    assert printed["rollout_steps_per_second"] == rollouts["rate"] == len(hardware.workers()) * 1000 / 2
    assert whole["amount"] == 100 * 200 * 1000 and whole["timing"]["peak_bytes"] > 200 * 96 * 12
    assert len(others) == suite.PIECES - 2


def test_a_users_sweep_is_timed_stage_by_stage(jaxevo, each_call_takes_two_seconds):
    Path("mine.toml").write_text(SWEEP)
    rows = [line.split()[:4] for line in jaxevo("bench mine.toml").splitlines() if line.startswith("onemax")]
    stages = [["onemax:", stage, "1", "1"] for stage in ("vary", "evaluate", "score", "select", "report")]
    assert rows == [["onemax:", "runs", "1", "3"], *stages]


def test_scaling_draws_a_new_file(jaxevo, monkeypatch):
    def maze_runs(seeds, *_, **__):
        return suite.Measurement("", seeds, "robot-steps", Timing(1, 1, 1)), None

    monkeypatch.setattr(scaling, "maze_runs", maze_runs)
    monkeypatch.setattr(scaling, "novelty_among", lambda size, _: suite.Measurement("", 1, "", Timing(size, 1, 1)))
    assert "archive size: 1,000,000" in jaxevo("bench --scaling rates.png")
    assert np.asarray(Image.open("rates.png")).std() > 5
    assert "already exists" in jaxevo("bench --scaling rates.png", fails=True)


def test_a_second_command_compiles_nothing_that_the_first_did(tmp_path):
    (tmp_path / "mine.toml").write_text(SWEEP.partition("grid")[0])
    home, stored = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}, []
    for out in ("first", "second"):
        output_of(python("-m", "jaxevo", "sweep", "mine.toml", "--out", out, cwd=tmp_path, env=home))
        stored.append({path: path.stat().st_mtime_ns for path in tmp_path.rglob("jaxevo/*_advance-*-cache")})
    assert stored[0] == stored[1] != {}
