"""What several test files share."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import jaxevo as je
from jaxevo.genomes.controller_file import network_from_json

ROOT = Path(__file__).parent.parent
REFERENCE = json.loads((ROOT / "tests/data/controllers.json").read_text())


@contextmanager
def unoptimised(wanted=True):
    """Compile in half the time, here and in child processes, to programs that are slow and round otherwise."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAX_DISABLE_MOST_OPTIMIZATIONS", str(wanted))
        jax.config.update("jax_disable_most_optimizations", wanted)
        try:
            yield
        finally:
            jax.config.update("jax_disable_most_optimizations", False)


def public(name):
    """A folder of public data. The test is skipped where that is not beside the checkout."""
    if not (folder := ROOT.parent / "shared/data" / name).exists():
        pytest.skip("the public data is not beside the checkout")
    return folder


def networks_of(controllers, neurons=64, links=96):
    """Controllers, as in their files, padded into one batch."""

    def padded(network):
        sizes = {"bias": neurons, "source": links, "target": links, "weight": links}
        arrays = {name: np.asarray(getattr(network, name)) for name in sizes}
        return network.replace(**{name: np.pad(a, (0, sizes[name] - len(a))) for name, a in arrays.items()})

    return jax.tree.map(lambda *rows: np.stack(rows), *(padded(network_from_json(c)) for c in controllers))


def assert_same_bits(first, second):
    def as_bytes(leaf):
        is_key = isinstance(leaf, jax.Array) and jnp.issubdtype(leaf.dtype, jax.dtypes.prng_key)
        return np.asarray(jax.random.key_data(leaf) if is_key else leaf).tobytes()

    assert jax.tree.structure(first) == jax.tree.structure(second)
    pairs = zip(jax.tree.leaves_with_path(first), jax.tree.leaves(second), strict=True)
    assert [jax.tree_util.keystr(path) for (path, a), b in pairs if as_bytes(a) != as_bytes(b)] == []


def assert_same_results(first, second):
    assert set(first.data_vars) == set(second.data_vars)
    assert [name for name in first.data_vars if not first[name].equals(second[name])] == []


def row(tree, index):
    return jax.tree.map(lambda leaf: leaf[index], tree)


def many_runs(experiment, seeds, generations):
    keys = jax.vmap(jax.random.key)(np.asarray(seeds))
    return jax.jit(jax.vmap(lambda key: je.run(experiment, key, generations)))(keys)


def small_graph(**changes):
    """The engine compiles a program for each width of network, so few widths make a test much shorter."""
    return je.Graph(initial_hidden=(2, 4), initial_links=(12, 20), neuron_capacity=6, link_capacity=24, **changes)


def counting_ones(population=10, **options):
    """A cheap experiment that is solved after a few generations."""
    task = je.problem("onemax").task
    return je.Experiment(task, je.Bits(24), [je.Minimize()], je.NSGA2(population), **options)


def contents(folder):
    return {path: path.read_bytes() for path in sorted(Path(folder).rglob("*")) if path.is_file()}


def python(*arguments, env=(), **options):
    """Start another Python, which can import these helpers."""
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "JAX_PLATFORMS": "cpu", **dict(env)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, *map(str, arguments)], env=environment, **pipes, **options)


def output_of(process, status=0):
    try:
        output, errors = process.communicate(timeout=300)
    finally:
        process.kill()
    assert process.returncode == status, errors
    return output if status == 0 else errors
