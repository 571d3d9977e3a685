import errno
import json
import shutil
import zipfile
from types import SimpleNamespace
from unittest import mock

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import jaxevo as je
from jaxevo import hardware
from jaxevo.experiment.sweeps import locks, recorder, worker
from jaxevo.experiment.sweeps.family import Family
from jaxevo.papers.mouret import variants
from tests.helpers import ROOT, assert_same_bits, assert_same_results, contents, counting_ones, small_graph

pytestmark = pytest.mark.usefixtures("quick_compiling")

ONES = counting_ones()


def sweep(out, experiment=ONES, seeds=7, generations=20, **options):
    return je.sweep(experiment, seeds, generations, out, **{"batch": 3, "progress": False, **options})


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return sweep(tmp_path_factory.mktemp("whole"))


@pytest.fixture
def small_steps(monkeypatch):
    """Save after every generation."""
    monkeypatch.setattr(worker, "_CHUNK_SECONDS", 0)
    monkeypatch.setattr(recorder, "SAVE_EVERY_SECONDS", 0)


@pytest.fixture
def computed(monkeypatch):
    """The generations, summed over the batch, of each call to the device."""
    calls, advance = [], Family.advance

    def counting(*arguments):
        result = advance(*arguments)
        calls.append(result[1]["failed_evaluations"].size)
        return result

    monkeypatch.setattr(Family, "advance", counting)
    return calls


def fail_on_call(monkeypatch, owner, name, number, error):
    calls, original = iter(range(10**9)), getattr(owner, name)

    def failing(*arguments):
        if next(calls) == number:
            raise error
        return original(*arguments)

    monkeypatch.setattr(owner, name, failing)


def test_each_seed_is_what_run_gives(whole):
    assert whole["best"].sizes == {"variant": 1, "seed": 7, "generation": 20}
    for seed in range(7):
        run, stored = je.run(ONES, jax.random.key(seed), 20), whole.sel(variant="default", seed=seed)
        for name, values in jax.device_get(run.history).items():
            np.testing.assert_array_equal(stored[name], values)
            assert stored[f"final_{name}"] == values[-1]
        np.testing.assert_array_equal(stored["population_value"], run.population.outcomes["value"])
        assert_same_bits(je.load_best(whole.attrs["folder"], seed), run.best.individual)
    assert whole.attrs["devices"] and f"jax {jax.__version__}" in whole.attrs["software"]
    assert whole.attrs["run_seconds"] > 0


@pytest.mark.parametrize("batch", [1, None])
def test_the_batch_size_changes_nothing(whole, tmp_path, batch):
    assert_same_results(sweep(tmp_path, batch=batch), whole)


def test_a_finished_sweep_is_not_run_again(whole, computed):
    before = contents(whole.attrs["folder"])
    assert_same_results(sweep(whole.attrs["folder"]), whole)
    assert not computed and contents(whole.attrs["folder"]) == before


@pytest.mark.parametrize("extendable", [True, False])
def test_more_seeds_and_generations_extend_a_sweep(whole, tmp_path, computed, extendable):
    sweep(tmp_path, seeds=4, generations=15, extendable=extendable, batch=1)
    computed.clear()
    assert_same_results(sweep(tmp_path, batch=1), whole)
    assert sum(computed) == 7 * 20 - 4 * 15 * extendable


def test_variants_can_be_added_in_any_order(whole, tmp_path):
    sweep(tmp_path, {"old": ONES})
    results = sweep(tmp_path, {"new": counting_ones(6), "old": ONES})
    assert_same_results(results.sel(variant=["old"]).assign_coords(variant=["default"]), whole)
    assert results["population_value"].sel(variant="new").count("individual").to_numpy().tolist() == [6] * 7


def test_a_grid_over_rates_is_one_compilation_and_equals_run(tmp_path, compilations):
    grid = {"genome.mutations": np.array([0.5, 2]), "genome.crossover": [0, 0.4, 1]}
    results = sweep(tmp_path, counting_ones(9), 2, grid=grid, batch=5)
    assert sum("_advance" in name for name in compilations) == 1
    run = je.run(counting_ones(9).replace(genome=je.Bits(24, mutations=2, crossover=0.4)), jax.random.key(1), 20)
    setting = {"genome.mutations": 2, "genome.crossover": 0.4}
    np.testing.assert_array_equal(results["best"].sel(variant="default", seed=1, **setting), run.history["best"])
    assert_same_bits(je.load_best(tmp_path, 1, setting=setting), run.best.individual)


def test_a_grid_over_mazes_and_novelty_is_one_compilation_and_equals_run(tmp_path, compilations):
    def maze(speed=3, threshold=10, nudge=0.1):
        objectives = [je.Maximize("fitness"), je.Novelty(threshold=threshold)]
        return je.Experiment(je.Maze.hard(steps=300, speed=speed), small_graph(nudge=nudge), objectives, je.NSGA2(30))

    grid = {"task.speed": [2, 4], "objectives.novelty.threshold": [3, 30], "genome.nudge": [0.3]}
    results = sweep(tmp_path, maze(), 2, 10, grid=grid, record="behaviour")
    assert sum("_advance" in name for name in compilations) == 1
    run, setting = (
        je.run(maze(4, 3, 0.3), jax.random.key(1), 10, "behaviour"),
        dict(zip(grid, (4, 3, 0.3), strict=True)),
    )
    for name, values in run.history.items():
        np.testing.assert_array_equal(results[name].sel(variant="default", seed=1, **setting), values)
    assert_same_bits(je.load_best(tmp_path, 1, setting=setting), run.best.individual)


def test_until_ends_each_run_when_it_is_solved(whole, tmp_path, computed):
    results, expected = sweep(tmp_path, until=1.5, batch=1), whole["best_so_far"].to_numpy()[0]
    lengths = np.where((expected < 1.5).any(axis=1), (expected < 1.5).argmax(axis=1) + 1, 20)
    assert lengths.min() < 15 and sum(computed) == lengths.sum()
    assert results["generations_run"].to_numpy()[0].tolist() == lengths.tolist()
    np.testing.assert_array_equal(
        results["best_so_far"][0], np.where(np.arange(20) < lengths[:, None], expected, np.nan)
    )
    sweep(tmp_path / "in steps", until=1.5, generations=9)
    assert_same_results(sweep(tmp_path / "in steps", until=1.5), results)


def test_users_choose_what_is_recorded_and_how_often(whole, tmp_path, small_steps):
    results = sweep(tmp_path, history="best", record="value", record_seeds=2, every=6)
    assert "best_so_far" not in results and results["final_best_so_far"].equals(whole["final_best_so_far"])
    assert results["best"].equals(whole["best"].sel(generation=[0, 6, 12, 18]))
    assert results["value"][:, :2].min("individual").equals(results["best"][:, :2].astype(float))
    assert results["value"][:, 2:].isnull().all()


@pytest.mark.parametrize(
    "selection",
    [
        {"seed": 3},
        {"seed": [5, 0, 5], "generation": slice(None, None, -3)},
        {"variant": 0, "seed": slice(2, 4), "generation": -1},
        {"seed": slice(0)},
    ],
)
def test_lazy_selections_equal_those_in_memory(whole, selection):
    lazy = je.load(whole.attrs["folder"])
    assert_same_results(lazy.isel(selection), je.load(whole.attrs["folder"]).compute().isel(selection))


@pytest.mark.parametrize(
    ("owner", "name", "error"),
    [
        (recorder, "write_part", OSError(errno.ENOSPC, "No space left on device")),
        (Family, "advance", KeyboardInterrupt()),
    ],
    ids=["a full disk", "Ctrl-C"],
)
def test_a_stopped_sweep_loads_and_goes_on_within_its_runs(
    whole, tmp_path, small_steps, computed, monkeypatch, owner, name, error
):
    fail_on_call(monkeypatch, owner, name, 70, error)
    with pytest.raises(type(error)):
        sweep(tmp_path, batch=1)
    partial = je.load(tmp_path)
    done = partial["generation"] < partial["generations_run"]
    assert 0 < done.sum() < 7 * 20 and not partial["finished"].all()
    assert partial["best"].equals(whole["best"].where(done))
    assert_same_results(sweep(tmp_path, batch=1), whole)
    assert sum(computed) <= 7 * 20 + 3 * len(hardware.workers())


@pytest.mark.parametrize(("name", "call"), [("advance", 9), ("start", 0)])
def test_the_batch_shrinks_when_memory_runs_out(whole, tmp_path, monkeypatch, name, call):
    monkeypatch.setattr(worker, "_CHUNK_SECONDS", 0)
    fail_on_call(monkeypatch, Family, name, call, jax.errors.JaxRuntimeError("RESOURCE_EXHAUSTED: Out of memory"))
    results = sweep(tmp_path)
    assert_same_results(results, whole)
    assert "1" in results.attrs["batch_sizes"]


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-40], lambda data: b"", lambda data: data.replace(b"NUMPY", b"NUMPZ")]
)
def test_a_damaged_file_is_named_and_only_its_runs_are_lost(whole, tmp_path, computed, damage):
    sweep(tmp_path, generations=10, batch=1)
    victim = max((tmp_path / "parts").iterdir(), key=lambda path: path.stat().st_size)
    held = len(np.load(victim)["pieces"])
    sweep(tmp_path, batch=1)
    victim.write_bytes(damage(victim.read_bytes()))
    before = contents(tmp_path)
    with pytest.raises(je.InputError, match=f"{victim.name} is damaged"):
        sweep(tmp_path, batch=1)
    assert contents(tmp_path) == before
    victim.unlink()
    computed.clear()
    assert_same_results(sweep(tmp_path, batch=1), whole)
    assert sum(computed) == held * 20


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"experiment": counting_ones(12)}, "algorithm.population is 10 there, not 12"),
        ({"experiment": {"other": ONES}}, "variant 'default', which is not asked for"),
        ({"seeds": 3}, "has 7 seeds"),
        ({"generations": 5}, "has 20 generations"),
        ({"until": 3}, "until is null there, not 3.0"),
        ({"grid": {"genome.mutations": [1]}}, "grid"),
    ],
)
def test_a_different_experiment_is_refused_and_nothing_changes(whole, changes, message):
    before = contents(whole.attrs["folder"])
    with pytest.raises(je.InputError, match=f"different experiment.*{message}"):
        sweep(whole.attrs["folder"], **changes)
    assert contents(whole.attrs["folder"]) == before


@pytest.mark.parametrize("edited", [{"power": 4}, {"centre": np.array([1.0, 3], np.float32)}])
def test_an_edited_function_is_a_different_experiment(tmp_path, edited):
    def experiment(power=2, centre=(1, 2)):
        task = je.Function(lambda x: jnp.sum((x - np.asarray(centre, np.float32)) ** power))
        return je.Experiment(task, je.Reals(2), [je.Minimize()], je.RandomSearch(4))

    sweep(tmp_path, experiment(), 1, 2)
    assert sweep(tmp_path, experiment(), 1, 2)["finished"].all()
    with pytest.raises(je.InputError, match="the code of default, or a value that it uses, has changed"):
        sweep(tmp_path, experiment(**edited), 1, 2)


def test_other_peoples_files_and_a_second_process_are_refused(tmp_path):
    (tmp_path / "summary.json").write_text("mine")
    with pytest.raises(je.InputError, match=r"holds other files, such as 'summary\.json'"):
        sweep(tmp_path)
    with pytest.raises(je.InputError, match="is a file"):
        sweep(tmp_path / "summary.json")
    assert list(contents(tmp_path).values()) == [b"mine"]
    with locks.own_lock(tmp_path / "busy"), pytest.raises(je.InputError, match="another process"):
        sweep(tmp_path / "busy")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seeds": 0}, "seeds must be"),
        ({"seeds": 10**7, "grid": {"genome.mutations": [1, 2]}}, "too many"),
        ({"grid": {"genome.mutatoins": [1]}}, "did you mean 'mutations'"),
        ({"grid": {"genome.crossover": [0.5, 2]}}, "probability"),
        ({"grid": {"genome.crossover": [1, 1.0]}}, "twice"),
        ({"grid": {"genome.crossover": 0.5}}, "list of one or more"),
        ({"grid": {"algorithm": [je.NSGA2(), je.Nessy()]}}, "need labels"),
        ({"history": "bets"}, "did you mean 'best'"),
        ({"experiment": counting_ones(10**6).replace(genome=je.Bits(10**7))}, "needs about .* TiB of memory"),
        ({"seeds": 10**6, "generations": 10**7}, "needs up to .* TiB of disk"),
    ],
)
def test_a_sweep_that_cannot_run_is_refused_before_anything_is_written(tmp_path, changes, message):
    with pytest.raises(je.InputError, match=message):
        sweep(tmp_path / "out", **changes)
    assert not (tmp_path / "out").exists()


def test_a_dry_run_counts_the_runs_and_bounds_the_disk(tmp_path):
    estimate = je.dry_run(ONES, 3000, 20, grid={"genome.mutations": [1, 2]}, batch=50)
    sweep(tmp_path, ONES, 3000, grid={"genome.mutations": [1, 2]}, batch=50)
    assert estimate.runs == 6000 and estimate.run_seconds > 0
    assert estimate.disk_bytes / 5 < sum(map(len, contents(tmp_path).values())) < estimate.disk_bytes


def test_progress_is_plain_lines_when_not_on_a_terminal(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("jaxevo.progress._LINE_EVERY_SECONDS", 0)
    sweep(tmp_path, progress=True)
    output = capsys.readouterr()
    assert output.out == "" and "\x1b" not in output.err
    assert output.err.splitlines()[-1].startswith("100%: 7 of 7 runs") and "generations/s, 0:00:00 left" in output.err


def test_a_stored_sweep_of_version_1_opens_whole(tmp_path):
    folder = shutil.copytree(ROOT / "tests/data/sweep-v1", tmp_path / "sweep")
    expected, results = json.loads((ROOT / "tests/data/sweep-v1.json").read_text()), je.load(folder)
    assert set(results.data_vars) == set(expected["variables"])
    for name, values in expected["variables"].items():
        np.testing.assert_array_equal(results[name], np.array(values, float))
    network = je.load_best(folder, 1, "novelty", {"genome.nudge": 0.2})
    assert [list(link) for link in network.link_list()] == expected["links"]

    manifest = json.loads((folder / "sweep.json").read_text())
    (folder / "sweep.json").write_text(json.dumps(manifest | {"version": 2}))
    with pytest.raises(je.InputError, match="version 2"):
        je.load(folder)


def test_a_pickle_in_a_part_is_never_loaded(whole, tmp_path):
    folder = shutil.copytree(whole.attrs["folder"], tmp_path / "sweep")
    part = next((folder / "parts").iterdir())
    with zipfile.ZipFile(part, "w") as archive, archive.open("pieces.npy", "w") as member:
        np.save(member, np.array([SimpleNamespace()]), allow_pickle=True)
    with zipfile.ZipFile(part, "a") as archive:
        archive.writestr("note.json", "{}")
    with pytest.raises(je.InputError, match=r"damaged \(Object arrays cannot be loaded"):
        je.load(folder)


def test_variants_in_a_maze_share_the_compiled_episodes_and_keep_their_bits(tmp_path, compilations):
    maze = je.Maze.hard(steps=150)
    experiments = {
        name: variants.experiment(name, maze, 12).replace(genome=small_graph()) for name in ("fitness", "novelty")
    }
    with mock.patch.object(hardware, "workers", jax.local_devices):  # two threads might both compile it
        results = je.sweep(experiments, 3, 8, tmp_path, progress=False)
    assert sum("_propose" in name for name in compilations) == 1
    alone = je.run(experiments["novelty"], jax.random.key(2), 8).population.outcomes["behaviour"]
    np.testing.assert_array_equal(results["population_behaviour"].sel(variant="novelty", seed=2), alone)
