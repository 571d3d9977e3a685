import json
from pathlib import Path

import moocore
import numpy as np
import pytest
from PIL import Image

import jaxevo as je
from tests.helpers import REFERENCE, contents

pytestmark = pytest.mark.usefixtures("quick_compiling")

CASE = REFERENCE["cases"][1]


def read(path):
    return json.loads(Path(path).read_text())


def test_maze_writes_everything_and_goes_on_with_more_seeds(jaxevo):
    Path("near.json").write_text(json.dumps(REFERENCE["world"] | {"goal": [60, 380], "steps": 200}))
    line = "maze --variant novelty --variant Fitness --generations 6 --population 15 --maze near.json --out out --seeds"
    jaxevo(f"{line} 3")
    first = read("out/summary.json")["variants"]
    printed = jaxevo(f"{line} 4")
    assert "t-tests" in printed and "wrote out/summary.json" in printed

    best = je.load("out")["best_so_far"]
    for name, entry in read("out/summary.json")["variants"].items():
        for key, threshold in (("solved_at", -10), ("optimum_at", -3)):
            passed = (best.sel(variant=name) > threshold).to_numpy()
            assert entry[key] == [int(run.argmax()) if run.any() else None for run in passed]
            assert entry[key][:3] == first[name][key]
        assert (entry["runs"], entry["solved"]) == (4, sum(at is not None for at in entry["solved_at"]))
        assert entry["solved"] > 0
        replays = [
            jaxevo(f"replay {path} --maze near.json --json") for path in Path("out/controllers").glob(f"{name}-*")
        ]
        assert max(json.loads(replay)["fitness"] for replay in replays) == best.sel(variant=name).max()
    figures = sorted(Path("out/figures").iterdir())
    assert [path.name[:3] for path in figures] == [f"1.{number}" for number in range(1, 8)] + ["win"] * 2
    assert all(np.asarray(Image.open(path)).std() > 5 for path in figures)

    before = contents("out")
    assert "different experiment" in jaxevo(f"{line} 4 --population 16", fails=True)
    assert contents("out") == before


def test_replay_prints_only_json_or_draws_and_never_overwrites(jaxevo):
    printed = json.loads(jaxevo("replay robot.json --json"))
    assert printed == {"end": pytest.approx(CASE["end"], abs=0.1), "fitness": pytest.approx(CASE["fitness"], abs=0.1)}
    assert list(contents(".")) == [Path("robot.json")]
    assert "runs/replays/robot.png" in jaxevo("replay robot.json")
    assert "runs/replays/robot-2.png" in jaxevo("replay robot.json")
    jaxevo("replay robot.json --out path.gif")
    assert Image.open("path.gif").n_frames > 1
    assert "already exists" in jaxevo("replay robot.json --out path.gif", fails=True)


def test_a_drawn_maze_with_other_lasers_is_drawn_run_and_replayed(jaxevo):
    Image.fromarray(np.arange(90)[None].repeat(60, 0) != 70).save("room.png")
    maze = "room.png --start 20,30 --goal 50,20 --set laser_angles=-90,90 --set steps=40 --set samples=2"
    assert "deceptiveness" in jaxevo(f"draw {maze} --save room.json") and Path("runs/mazes/room.png").exists()
    jaxevo(f"maze --maze {maze} --variant novelty --seeds 2 --generations 3 --population 8 --out out")
    assert read("out/maze.json") == read("room.json")
    (controller,) = Path("out/controllers").iterdir()
    replayed = json.loads(jaxevo(f"replay {controller} --maze room.json --json"))
    assert read(controller)["inputs"] == 6 and len(replayed["end"]) == 2
    assert replayed["fitness"] == je.load("out")["final_best_so_far"].max()


def test_monessy_writes_hits_and_figures(jaxevo):
    assert "1657" in jaxevo("monessy --seeds 3 --out out")
    algorithms = read("out/summary.json")["algorithms"]
    assert list(algorithms) == ["monessy", "random"]
    assert len(algorithms["monessy"]["hits"]) == 3 and all(40 < hits < 130 for hits in algorithms["random"]["hits"])
    assert [path.name[0] for path in sorted(Path("out/figures").iterdir())] == list("2345hw")


@pytest.mark.parametrize("problem", ["tnk", "DTLZ2 --algorithm nessy", "onemax --algorithm random"])
def test_optimize_reports_the_last_populations_hypervolume(jaxevo, problem):
    jaxevo(f"optimize {problem} --seeds 2 --generations 4 --population 30 --out out")
    summary, runs = read("out/summary.json"), je.load("out").isel(variant=0)
    reference = je.problem(summary["problem"]).reference
    for seed in range(2):
        values = runs["population_value"][seed].to_numpy().reshape(30, -1)
        if "population_constraints" in runs:
            values = values[(runs["population_constraints"][seed] <= 0).to_numpy().all(axis=1)]
        assert summary["hypervolume"][seed] == pytest.approx(moocore.hypervolume(values, ref=reference), rel=1e-5)
    if problem == "tnk":
        table = np.loadtxt("out/fronts.csv", delimiter=",", skiprows=1)
        np.testing.assert_array_equal(table[:, 1:3], table[:, 3:])
        assert len(table) == runs["final_front_size"].sum()


def test_from_a_sweep_file_to_a_report_and_a_replay(jaxevo):
    Path("s.toml").write_text(
        'variants = ["novelty"]\nseeds = 2\ngenerations = 3\n'
        "[settings]\ntask.steps = 90\nalgorithm.population = 8\ngenome.initial_hidden = [1, 2]\n"
        "genome.neuron_capacity = 4\n[grid]\ntask.speed = [1, 2.5]"
    )
    assert "Dry run" in jaxevo("sweep s.toml --dry-run") and not Path("runs").exists()
    assert "novelty, task.speed = 2.5" in jaxevo("sweep s.toml")
    assert "runs/s/report.html" in jaxevo("report runs/s")
    assert "runs/s/report-2.tex" in jaxevo("report runs/s --target -400")
    assert "runs/s/history.csv" in jaxevo("export runs/s --history")
    assert "say which task.speed" in jaxevo("best runs/s --seed 1", fails=True)
    jaxevo("best runs/s --seed 1 --setting task.speed=2.5 --out b.json")
    stored = je.load("runs/s").sel({"variant": "novelty", "task.speed": 2.5, "seed": 1})
    replayed = json.loads(jaxevo("replay b.json --maze b.maze.json --json"))
    assert replayed == {
        "end": stored["winner_behaviour"].to_numpy().tolist(),
        "fitness": stored["winner_fitness"].item(),
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("maze --variant novelyt", "unknown variant 'novelyt' (did you mean 'novelty'?)"),
        ("maze --population 0", "population must be a whole number from 2"),
        ("maze --seeds 0", "seeds must be"),
        ("maze --generations -1", "generations must be"),
        ("maze --seeds many", "Invalid value for '--seeds'"),
        ("maze --sedes 3", "--seeds"),
        ("maze --out .", "holds other files"),
        ("maze --maze robot.json", "robot.json: line 1: unknown setting of Maze"),
        ("maze --maze zigzak", "did you mean 'zigzag'"),
        ("maze --maze missing.txt", "missing.txt: No such file"),
        ("maze --set speed=25", "could jump a wall"),
        ("maze --set raduis=5", "did you mean 'radius'"),
        ("draw hard --start 140,300", "the start (140, 300) is inside a wall"),
        ("draw hard --goal here", "goal must be a number"),
        ("draw hard --save robot.json", "already exists"),
        ("replay missing.json", "missing.json: No such file"),
        ("replay .", "Is a directory"),
        ("replay broken.json", "node 99, which is missing"),
        ("replay robot.json --out path.txt", "must end in"),
        ("optimize zdt5", "unknown problem"),
        ("optimize zdt1 --algorithm nsga3", "did you mean 'nsga2'"),
        ("monessy --seeds 0", "seeds must be"),
        ("sweep robot.json", "not a sweep file"),
        ("sweep s.toml --processes 2", "needs --coordinator"),
        ("sweep s.toml --slurm", "srun"),
        ("report .", "holds no sweep"),
        ("mase", "No such command"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(jaxevo, line, message):
    Path("broken.json").write_text(json.dumps(CASE["controller"] | {"links": [[0, 99, 1]]}))
    before = contents(".")
    assert message in jaxevo(line, fails=True)
    assert contents(".") == before and not Path("runs").exists()
