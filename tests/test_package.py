import dataclasses

import jax
import numpy as np
import pytest

import jaxevo as je
from jaxevo import files
from tests.helpers import output_of, python

pytestmark = pytest.mark.usefixtures("quick_compiling")


def test_importing_starts_nothing_and_changes_no_setting():
    script = """
import os, sys, jax
before = dict(jax.config.values), dict(os.environ)
import jaxevo, jaxevo.cli
assert before == ({name: jax.config.values[name] for name in before[0]}, dict(os.environ))
jax.config.update("jax_num_cpu_devices", 3)
print("matplotlib" in sys.modules, jax.device_count())
"""
    assert output_of(python("-c", script)) == "False 3\n"


def test_runs_keep_their_bits_in_double_precision_mode():
    script = """
import jax, jaxevo as je
problem, graph = je.problem("tnk"), je.Graph(initial_hidden=(1, 2), neuron_capacity=4)
maze = je.Experiment(je.Maze.hard(steps=20), graph, [je.Novelty(), je.Diversity()], je.NSGA2(8))
nessy = je.Experiment(problem.task, problem.genome, [je.Minimize()], je.Nessy(8))
def ends():
    runs = je.run(maze, jax.random.key(0), 3), je.run(nessy, jax.random.key(0), 3)
    return runs[0].population.individuals.weight.tolist(), runs[1].population.individuals.tolist()
single = ends()
jax.config.update("jax_enable_x64", True)
print(single == ends())
"""
    assert output_of(python("-c", script)) == "True\n"


def test_sizes_are_static_and_rates_are_leaves():
    graph = je.Graph(7, 2)
    assert jax.tree.structure(graph) == jax.tree.structure(graph.replace(nudge=0.3))
    assert jax.tree.structure(graph) != jax.tree.structure(graph.replace(link_capacity=50))
    with pytest.raises(dataclasses.FrozenInstanceError):
        graph.nudge = 0.3


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: je.NSGA2(0), "NSGA2.population must be a whole number from 2"),
        (lambda: je.NSGA2(20.5), "whole number"),
        (lambda: je.Novelty(leaves="olderst"), "oldest"),
        (lambda: je.NSGA2(10**9), "1,000,000"),
        (lambda: je.Graph(7, 2, nudge=1.5), "probability"),
        (lambda: je.Graph(7, 2, nudge=float("nan")), "probability"),
        (lambda: je.Graph(7, 2, nudge="0.1"), "probability"),
        (lambda: je.Graph(7, 2, initial_links=(9, 3)), "initial_links"),
        (lambda: je.Graph(7, 2, link_capacity=30), "link_capacity must be at least 45"),
        (lambda: je.Novelty(k=0), "Novelty.k"),
        (lambda: je.Novelty(include_population="no"), "true or false"),
        (lambda: je.Minimize(3), "a name"),
        (lambda: je.Nessy(sigma=0), "above 0"),
    ],
)
def test_bad_settings_name_their_cause(make, message):
    with pytest.raises(je.InputError, match=message):
        make()


def test_numpy_numbers_are_good_settings():
    assert je.Novelty(k=np.int64(3), threshold=np.array(2.5)).threshold == 2.5
    assert repr(je.NSGA2(1e3).population) == "1000"


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = files.write_text(tmp_path / "file", "old")
    with pytest.raises(OSError, match="full"), files.atomic(path) as file:
        file.write(b"half")
        raise OSError("full")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
