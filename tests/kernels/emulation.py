"""Stand-ins for Mosaic GPU, in plain JAX."""

import jax
import jax.numpy as jnp
import numpy as np

from jaxevo import hardware
from jaxevo.kernels import mosaic

THREADS = np.arange(mosaic.THREADS)


def install(monkeypatch):
    monkeypatch.setattr(hardware, "has_kernels", lambda: True)
    monkeypatch.setattr(mosaic, "_start", start)
    monkeypatch.setattr(mosaic, "take", lambda table, rows: table[rows, THREADS])
    monkeypatch.setattr(mosaic, "put", lambda table, rows, values: jax.ref.set(table, (rows, THREADS), values))


def poisoned(form):
    """A GPU's fresh memory holds anything."""
    return jax.new_ref(jnp.full(form.shape, np.nan if form.dtype == np.float32 else 10**9, form.dtype))


def start(body, blocks, inputs, output, scratch, threads_share):
    refs = [*map(jax.new_ref, inputs), poisoned(output)]
    jax.lax.fori_loop(0, blocks, lambda block, _: body(block, *refs, *map(poisoned, scratch)), None)
    return refs[-1][...]
