"""Whole episodes as one GPU kernel: a thread keeps its robot in registers, and follows its network link by link."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.flatten_util import ravel_pytree

from jaxevo.genomes import Network
from jaxevo.kernels import mosaic
from jaxevo.kernels.mosaic import THREADS, Ref
from jaxevo.kernels.spelling import spelled_out
from jaxevo.ops.sorting import unsort
from jaxevo.protocols import Outcomes
from jaxevo.tasks import neurons

MOST_NEURONS = 192  # two numbers for each neuron and thread fill a block's shared memory

_LINKS_A_TURN = 8
_NEURONS_A_TURN = 4
_ROW_BITS = 16


def run_in_kernel(world: Any, networks: Network, samples: int) -> Outcomes:
    """As `run_episodes`, for a world that `fits_registers`."""
    robots, inputs, outputs = len(networks.links), networks.inputs, networks.outputs
    settings, as_world = ravel_pytree(jax.tree.map(lambda leaf: leaf.astype(jnp.float32), world))
    first, as_state = ravel_pytree(world.reset(1, None))

    def sense(settings: Array, state: Array) -> Array:
        return jnp.concatenate(as_world(settings).sense(as_state(state)))

    def act(settings: Array, state: Array, outputs: Array) -> Array:
        return ravel_pytree(as_world(settings).act(as_state(state), outputs[:, None]))[0]

    def episodes(block: Array, *refs: Ref) -> None:
        settings_ref, first_ref, times, sizes, biases, ends, weights, trail, values, drives = refs
        constants = [settings_ref[place] for place in range(len(settings))]
        senses, acts = spelled_out(sense, constants, len(first)), spelled_out(act, constants, len(first), outputs)
        network = _Networks(
            inputs,
            sizes[0, block],
            sizes[1, block],
            biases.at[block],
            ends.at[block],
            weights.at[block],
            values,
            drives,
        )

        def step(_: Array, state: list[Array]) -> list[Array]:
            network.update(senses(state))
            return acts(state, [values[inputs + output] for output in range(outputs)])

        def until_sample(sample: Array, state: list[Array]) -> list[Array]:
            state = lax.fori_loop(times[sample], times[sample + 1], step, state)
            for place, number in enumerate(state):
                trail[block, sample, place] = number
            return state

        lax.fori_loop(0, samples, until_sample, [first_ref[place] for place in range(len(first))])

    # A block takes as long as its largest network, so like goes with like, and the slowest start first.
    order = jnp.argsort(-(networks.links + 3 * networks.neurons))
    tables = _tables(networks[order])
    blocks, width, _ = tables[1].shape
    times = (np.arange(samples + 1) * world.steps // samples).astype(np.int32)
    trail = mosaic.launch(
        episodes,
        blocks,
        (settings, jnp.repeat(first[:, None], THREADS, axis=1), jnp.asarray(times), *tables),
        jax.ShapeDtypeStruct((blocks, samples, len(first), THREADS), jnp.float32),
        [jax.ShapeDtypeStruct((rows, THREADS), jnp.float32) for rows in (inputs + width, width)],
    )
    states = jax.vmap(as_state, in_axes=1, out_axes=-1)
    outcomes = jax.vmap(lambda numbers: world.measure(jax.tree.map(lambda leaf: leaf[0], states(numbers))))(
        mosaic.from_blocks(trail, robots)
    )
    outcomes = {name: found if name == "behaviour" and samples > 1 else found[-1] for name, found in outcomes.items()}
    return jax.tree.map(lambda leaf: unsort(jnp.moveaxis(leaf, -1, 0), order), outcomes)


def _tables(networks: Network) -> list[Array]:
    """The turns [2, blocks] over links and neurons that each block needs; and its biases, links' ends and weights."""

    def table(values: Array, rows_a_turn: int) -> Array:
        return mosaic.in_blocks(jnp.pad(values.T, ((0, -values.shape[1] % rows_a_turn), (0, 0))))

    def turns(counts: Array, capacity: int, rows_a_turn: int) -> Array:
        return (mosaic.in_blocks(counts[None]).max(axis=(1, 2)).clip(0, capacity) + rows_a_turn - 1) // rows_a_turn

    # A kernel does not check its indices, so even a malformed network must stay in range.
    inputs, capacity = networks.inputs, networks.bias.shape[1]
    source, target = networks.source.clip(0, inputs + capacity - 1), (networks.target - inputs).clip(0, capacity - 1)
    bias, weight = jax.vmap(neurons.scaled)(networks)
    return [
        jnp.stack(
            [turns(networks.links, weight.shape[1], _LINKS_A_TURN), turns(networks.neurons, capacity, _NEURONS_A_TURN)]
        ),
        table(bias, _NEURONS_A_TURN),
        table(source << _ROW_BITS | target, _LINKS_A_TURN),
        table(weight, _LINKS_A_TURN),
    ]


class _Networks:
    """A block's networks inside the kernel. In each table a thread uses its own column, and no other."""

    def __init__(self, inputs: int, link_turns: Array, neuron_turns: Array, *tables: Ref) -> None:
        self._inputs, self._link_turns, self._neuron_turns = inputs, link_turns, neuron_turns
        self._biases, self._ends, self._weights, self._values, self._drives = tables
        self._set_values(jnp.zeros_like)

    def update(self, inputs: list[Array]) -> None:
        """Give every neuron its next value."""
        for row, value in enumerate(inputs):
            self._values[row] = value
        lax.fori_loop(0, self._link_turns, self._follow_links, None)
        self._set_values(neurons.activation)

    def _follow_links(self, turn: Array, _: None) -> None:
        links = [turn * _LINKS_A_TURN + link for link in range(_LINKS_A_TURN)]
        # All loads come first, so that they wait for memory together.
        ends, weights = ([table[link] for link in links] for table in (self._ends, self._weights))
        sources = [mosaic.take(self._values, both >> _ROW_BITS) for both in ends]
        for both, weight, source in zip(ends, weights, sources, strict=True):
            target = both & (2**_ROW_BITS - 1)
            mosaic.put(self._drives, target, mosaic.take(self._drives, target) + weight * source)

    def _set_values(self, of_drive: Callable[[Array], Array]) -> None:
        """Turn the drives into values, and start the next drives from the biases."""

        def some_neurons(turn: Array, _: None) -> None:
            rows = [turn * _NEURONS_A_TURN + row for row in range(_NEURONS_A_TURN)]
            drives, biases = ([table[row] for row in rows] for table in (self._drives, self._biases))
            for row, drive, bias in zip(rows, drives, biases, strict=True):
                self._values[self._inputs + row], self._drives[row] = of_drive(drive), bias

        lax.fori_loop(0, self._neuron_turns, some_neurons, None)
