"""Sweeps in real processes: on several devices, joined together, and killed."""

import random
import signal
import socket
import time

import pytest

import jaxevo as je
from tests.helpers import assert_same_results, output_of, python

pytestmark = pytest.mark.usefixtures("quick_compiling")

# Seven seeds do not divide among two or four devices.
FILE = """
variants = ["fitness+novelty"]
seeds = 7
generations = 150
[settings]
task.steps = 100
algorithm.population = 20
genome = { type = "Graph", initial_hidden = [2, 4], neuron_capacity = 6 }
"""

# The command, saving after every generation, and slowed so that a signal finds it at work.
DAWDLING = """
import signal, sys, time
from jaxevo.cli import main
from jaxevo.experiment.sweeps import recorder, worker
recorder.SAVE_EVERY_SECONDS = worker._CHUNK_SECONDS = 0
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
write = recorder.write_part
recorder.write_part = lambda *arguments: (write(*arguments), time.sleep(0.01))
sys.exit(main())
"""


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("processes") / "sweep.toml"
    path.write_text(FILE)
    return path


def start(file, out, *options, program=("-m", "jaxevo"), devices=1):
    # The processes share what they compile, which keeps these tests short.
    env = {"JAX_NUM_CPU_DEVICES": str(devices), "JAX_COMPILATION_CACHE_DIR": str(file.parent / "cache")}
    return python(*program, "sweep", file, "--out", out, *options, env=env)


@pytest.fixture(scope="module")
def undisturbed(file):
    output_of(start(file, file.parent / "undisturbed"))
    return je.load(file.parent / "undisturbed")


@pytest.mark.parametrize("devices", [2, pytest.param(4, marks=pytest.mark.thorough)])
def test_the_number_of_devices_changes_nothing(file, undisturbed, tmp_path, devices):
    output_of(start(file, tmp_path, devices=devices))
    assert_same_results(je.load(tmp_path), undisturbed)
    assert len({path.name.partition("-")[0] for path in (tmp_path / "parts").iterdir()}) > 1


def test_two_processes_joined_over_loopback_change_nothing(file, undisturbed, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    processes = [start(file, tmp_path, "--coordinator", address, "--processes", 2, "--process", i) for i in range(2)]
    try:
        assert ["wrote" in output_of(process) for process in processes] == [True, False]
    finally:
        processes[1].kill()
    assert_same_results(je.load(tmp_path), undisturbed)


def test_kills_at_random_moments_change_nothing(file, undisturbed, tmp_path):
    moments, reached = random.Random(0), 0
    for kill in (signal.SIGKILL, signal.SIGTERM, signal.SIGKILL, signal.SIGINT):
        parts = len(list(tmp_path.glob("parts/*.npz")))
        process = start(file, tmp_path, program=("-c", DAWDLING))
        while len(list(tmp_path.glob("parts/*.npz"))) < parts + 6 and process.poll() is None:
            time.sleep(0.005)
        time.sleep(moments.uniform(0, 0.2))
        process.send_signal(kill)
        errors = output_of(process, -kill if kill == signal.SIGKILL else 130)
        assert "Traceback" not in errors
        before, reached = reached, je.load(tmp_path)["generations_run"].sum()
        assert before < reached < 7 * 150
    output_of(start(file, tmp_path))
    assert_same_results(je.load(tmp_path), undisturbed)
    assert not [*tmp_path.glob("checkpoints/*"), *tmp_path.rglob("*.partial")]
