import json

import pytest

import jaxevo as je
from jaxevo.experiment.sweeps.describe import describe
from jaxevo.papers.sweep_file import read_sweep_file

pytestmark = pytest.mark.usefixtures("quick_compiling")

HEAD = "seeds = 2\ngenerations = 3\n"
FULL = (
    HEAD
    + """
[settings]
algorithm.population = 12

[variants.novelty]

[variants."my own"]
experiment = "Fitness+Novelty"
objectives.novelty.k = 5
"genome.nudge" = 0.3
algorithm = { type = "RandomSearch" }

[grid]
task.speed = [1, 2]
"""
)


def read(tmp_path, content):
    (tmp_path / "study.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_sweep_file(tmp_path / "study.toml")


def test_a_file_gives_the_arguments_of_sweep(tmp_path):
    arguments = read(tmp_path, FULL)
    plain, own = arguments.pop("experiment").values()
    assert describe(arguments) == {"seeds": 2, "generations": 3, "grid": {"task.speed": [1, 2]}, "out": "PosixPath"}
    assert str(arguments["out"]) == "runs/study"
    assert (plain.algorithm.population, plain.objectives[0].k) == (12, 15)
    assert describe([own.algorithm, own.objectives[1].k, own.genome.nudge]) == [describe(je.RandomSearch(12)), 5, 0.3]


def test_a_file_from_windows_reads_alike(tmp_path):
    assert describe(read(tmp_path, FULL.replace("\n", "\r\n").encode("utf-8-sig"))) == describe(read(tmp_path, FULL))


def test_a_grid_over_maze_files_and_whole_parts(tmp_path):
    (tmp_path / "open.json").write_text(json.dumps({"walls": [], "start": [0, 0], "goal": [9, 9]}))
    grid = read(
        tmp_path,
        HEAD
        + 'variants = ["novelty"]\n[grid]\n'
        + 'task.slow = { maze = "open.json", speed = 1 }\nalgorithm.a = { type = "nsga2" }',
    )["grid"]
    assert (grid["task"]["slow"].speed, grid["task"]["slow"].goal.tolist()) == (1, [9, 9])
    assert isinstance(grid["algorithm"]["a"], je.NSGA2)


def test_a_list_of_mazes_is_a_grid_and_no_setting_is_silently_lost(tmp_path):
    text = HEAD + 'variants = ["novelty"]\n[grid]\ntask = ["cup", "generated-1"]\n'
    assert describe(read(tmp_path, text)["grid"]["task"]["generated-1"]) == describe(je.generate_maze(1))
    with pytest.raises(je.InputError, match=r"task\.steps would be lost"):
        read(tmp_path, text + "[settings]\ntask.steps = 5")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FULL.replace("seeds", "seed"), "did you mean 'seeds'"),
        (FULL.replace("generations", "Generations"), "did you mean 'generations'"),
        (FULL.replace("population", "popluation"), "did you mean 'population'"),
        (FULL.replace("experiment =", "experimnet ="), "did you mean 'experiment'"),
        (FULL.replace("objectives.novelty", "objectives.novlty"), "did you mean 'novelty'"),
        (FULL.replace("variants.novelty", "variants.novelyt"), "did you mean 'novelty'"),
        (FULL.replace('"RandomSearch"', '"RandomSerch"'), "did you mean 'randomsearch'"),
        (FULL.replace('"RandomSearch"', '"Nessy", sigam = 1'), "did you mean 'sigma'"),
        (FULL.replace("= 0.3", "= 0,3"), "line 12"),
        (FULL.replace("= 0.3", '= "often"'), "must be a probability"),
        (FULL.encode("utf-16"), "UTF-8"),
        (HEAD, "'variants' is missing"),
        (HEAD + "variants = 3", "variants must be a table"),
    ],
    ids=lambda value: value if len(value) < 40 and "\n" not in str(value) else "",
)
def test_mistakes_are_named_with_the_right_key_suggested(tmp_path, content, message):
    with pytest.raises(je.InputError, match=rf"study\.toml.*{message}"):
        read(tmp_path, content)
