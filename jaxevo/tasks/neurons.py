"""Networks made ready to run: pruned to the neurons that matter, as dense weights, robots last."""

from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxevo import hardware
from jaxevo.genomes.network import GAIN, Network

_WORD = 32
_BYTE_UNIT = 0.25
_MOST_INPUTS_UNROLLED = 32


class Entries(NamedTuple):
    """Where each bias (in row 0) and each link goes in a dense table. Dead ones get a column out of range."""

    row: Array
    column: Array
    value: Array


class Wiring(NamedTuple):
    """A block of networks with W neurons each, outputs first, scaled for `update`, as float32 or int8."""

    weights: Array  # [inputs + W − outputs, W, robots]; the sources are inputs, then hidden neurons
    bias: Array  # [W, robots]


def live_neurons(network: Network) -> Array:
    """Which neurons of one network can affect an output, as a bit set uint32[words]."""
    carries = network.used_links & (network.weight != 0) & (network.source >= network.inputs)
    words = -(-len(network.bias) // _WORD)
    sources, targets = (_bit(nodes - network.inputs, words) for nodes in (network.source, network.target))

    def spread(before_and_now: tuple[Array, Array]) -> tuple[Array, Array]:
        live = before_and_now[1]
        reaches = carries & ((targets & live[:, None]) != 0).any(axis=0)
        return live, live | lax.reduce(jnp.where(reaches[None], sources, 0), np.uint32(0), lax.bitwise_or, (1,))

    outputs = _bits_below(jnp.array([network.outputs], jnp.int32), words)[:, 0]
    return hardware.repeat(
        spread, (~outputs, outputs), len(network.bias) - network.outputs, lambda sets: sets[0] == sets[1]
    )[1]


def count(live: Array) -> Array:
    """The sizes int32[...] of bit sets [words, ...]."""
    return lax.population_count(live).astype(jnp.int32).sum(axis=0, dtype=jnp.int32)


def contains(live: Array, neurons: Array) -> Array:
    """Whether each of `neurons` (int32[N]) is in the bit set."""
    return ((_bit(neurons, len(live)) & live[:, None]) != 0).any(axis=0)


def fit_bytes(entries: Entries) -> Array:
    """Whether a byte holds each of the entries exactly, as it does for all of a `Graph`'s."""
    return (_as_bytes(entries.value).astype(jnp.float32) * _BYTE_UNIT == entries.value).all()


def wire(entries: Entries, inputs: int, outputs: int, width: int, in_bytes: bool) -> Wiring:
    """The dense form of a block of networks, none of which has more than `width` live neurons."""
    values = _as_bytes(entries.value) if in_bytes else entries.value
    table = jnp.zeros((1 + inputs + width - outputs, width, len(values)), values.dtype)
    lanes = jnp.arange(len(values), dtype=jnp.int32)[:, None]
    table = table.at[entries.row, entries.column, lanes].set(values, mode="drop", wrap_negative_indices=False)
    return Wiring(weights=table[1:], bias=table[0])


def update(wiring: Wiring, inputs: Sequence[Array] | Array, hidden: Array) -> Array:
    """All neurons' next values [W, robots] from `inputs`, each [robots], and `hidden` [W − outputs, robots].

    Terms are added one by one, in an order that padding does not change: the bits are the same at any width.
    """

    def add(drive: Array, source: tuple[Array, Array]) -> tuple[Array, None]:
        return drive + _as_floats(source[0]) * source[1][None], None

    drive, looped = _as_floats(wiring.bias), len(inputs) if len(inputs) > _MOST_INPUTS_UNROLLED else 0
    if looped:
        drive = lax.scan(add, drive, (wiring.weights[:looped], jnp.asarray(inputs)), unroll=8)[0]
    for source in zip(wiring.weights[looped:], [*inputs[looped:], *hidden], strict=True):
        drive = add(drive, source)[0]
    # The logistic function, through the tanh that XLA computes faster.
    return 0.5 + 0.5 * jnp.tanh(drive)


def entries(network: Network, live: Array) -> Entries:
    """One network's entries, given its live neurons."""

    def slot(neurons: Array) -> Array:
        return count(live[:, None] & _bits_below(neurons, len(live)))

    hidden_row = network.inputs - network.outputs + slot(network.source - network.inputs)
    link_rows = 1 + jnp.where(network.source < network.inputs, network.source, hidden_row)
    every_neuron = jnp.arange(len(network.bias), dtype=jnp.int32)
    rows = jnp.concatenate([jnp.zeros_like(every_neuron), link_rows])
    neurons = jnp.concatenate([every_neuron, network.target - network.inputs])
    used = jnp.concatenate([network.used_neurons, network.used_links & (network.weight != 0)])
    columns = jnp.where(used & contains(live, neurons), slot(neurons), len(network.bias))
    return Entries(rows, columns, jnp.concatenate([-network.bias / 2, GAIN / 2 * network.weight]))


def _as_bytes(values: Array) -> Array:
    return (values / _BYTE_UNIT).astype(jnp.int8)


def _as_floats(stored: Array) -> Array:
    return stored.astype(jnp.float32) * _BYTE_UNIT if stored.dtype == jnp.int8 else stored


def _bits_below(neurons: Array, words: int) -> Array:
    """For each of N neurons, the set of all neurons before it: uint32[words, N]."""
    starts = _WORD * jnp.arange(words, dtype=jnp.int32)
    # Shifting by a whole word gives 0, so the subtraction then sets every bit.
    return (jnp.uint32(1) << jnp.clip(neurons[None] - starts[:, None], 0, _WORD).astype(jnp.uint32)) - 1


def _bit(neurons: Array, words: int) -> Array:
    """For each of N neurons, the set of it alone: uint32[words, N]."""
    return _bits_below(neurons + 1, words) ^ _bits_below(neurons, words)
