"""The lockstep engine: many robots, each driven by its own network, step through one world together."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Protocol

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.custom_batching import custom_vmap

from jaxevo import hardware
from jaxevo.genomes import Network
from jaxevo.protocols import Outcomes
from jaxevo.tasks import neurons

_WIDTHS = (4, 6, 8, 10, 12, 16, 24)
_LANES = 16  # blocks are whole vectors: a scalar remainder could round differently


class Simulator(Protocol):
    """A world's rules, as a pytree. In every array that they take or return, robots are the last axis."""

    @property
    def steps(self) -> int:
        """The length of an episode."""

    def reset(self, robots: int) -> Any:
        """The first state."""

    def sense(self, state: Any) -> Sequence[Array]:
        """The networks' inputs, each float32[robots]."""

    def act(self, state: Any, outputs: Array) -> Any:
        """The next state, given the networks' outputs float32[outputs, robots], each from 0 to 1."""

    def measure(self, state: Any) -> Outcomes:
        """The outcomes [..., robots] of episodes that end in `state`."""


@hardware.jit("every_step")
def run_episodes(simulator: Simulator, networks: Network, every_step: bool = False) -> Outcomes:
    """The outcomes [N, ...] of one episode for each of N networks.

    With `every_step` they are [N, steps + 1, ...]: what each would have been had the episode ended there.
    Under `vmap`, robots in the same world are pooled. A robot's result does not depend on its company.
    """

    @custom_vmap
    def pooled(simulator: Simulator, networks: Network) -> Outcomes:
        return _run_in_blocks(simulator, networks, every_step)

    # A plain vmap would run every branch of the switch over widths, and put the robots on the wrong axis.
    @pooled.def_vmap
    def _(size: int, batched: list[Any], simulator: Simulator, networks: Network) -> tuple[Outcomes, Any]:
        def stacked(is_batched: bool, leaf: Array) -> Array:
            return leaf if is_batched else jnp.broadcast_to(leaf, (size, *leaf.shape))

        networks = jax.tree.map(stacked, batched[1], networks)
        if any(jax.tree.leaves(batched[0])):
            worlds = jax.tree.map(stacked, batched[0], simulator)
            outcomes = lax.map(lambda pair: pooled(*pair), (worlds, networks))
        else:
            outcomes = pooled(simulator, jax.tree.map(lambda leaf: lax.collapse(leaf, 0, 2), networks))
            outcomes = jax.tree.map(lambda leaf: leaf.reshape(size, -1, *leaf.shape[1:]), outcomes)
        return outcomes, jax.tree.map(lambda _: True, outcomes)

    # The barrier hides constant settings from XLA, which would fold them and so round differently.
    return pooled(lax.optimization_barrier(simulator), networks)


def _run_in_blocks(simulator: Simulator, networks: Network, every_step: bool) -> Outcomes:
    """Sort the robots by live neurons, and run each block at the narrowest width that holds it."""
    robots, capacity = networks.bias.shape
    live = jax.vmap(neurons.live_neurons)(networks)
    sizes = neurons.count(live.T)
    widths = [*(width for width in _WIDTHS if networks.outputs <= width < capacity), capacity]
    branches = [
        partial(_run_block, ends=(networks.inputs, networks.outputs), width=width, every_step=every_step)
        for width in widths
    ]

    def run_block(members: Array) -> Outcomes:
        narrowest = (sizes[members[-1]] > jnp.array(widths, jnp.int32)).sum()
        return lax.switch(narrowest, branches, simulator, jax.vmap(neurons.entries)(networks[members], live[members]))

    # Padding goes first, where it joins the cheapest block.
    order, block = jnp.argsort(sizes).astype(jnp.int32), _block_size(robots)
    padding = -robots % block
    outcomes = lax.map(run_block, jnp.pad(order, (padding, 0), mode="edge").reshape(-1, block))
    place = jnp.zeros_like(order).at[order].set(jnp.arange(robots, dtype=jnp.int32) + padding)
    return jax.tree.map(lambda leaf: lax.collapse(leaf, 0, 2)[place], outcomes)


def _block_size(robots: int) -> int:
    # On a CPU an episode should stay in cache, yet be large enough to pay for each step's dispatches.
    largest = 64 if hardware.compiles_loops_whole() else 256 if hardware.on_cpu() else 65_536
    blocks = -(-robots // largest)
    return -(-robots // (blocks * _LANES)) * _LANES


@partial(jax.jit, static_argnames=("ends", "width", "every_step"))
def _run_block(
    simulator: Simulator, entries: neurons.Entries, ends: tuple[int, int], width: int, every_step: bool
) -> Outcomes:
    robots, outputs = len(entries.value), ends[1]
    wiring = neurons.wire(entries, *ends, width)

    def step(carry: tuple[Any, Array], _: None) -> tuple[tuple[Any, Array], Outcomes | None]:
        state, values = carry
        # Without the barrier XLA computes the senses again for each neuron.
        inputs = lax.optimization_barrier(simulator.sense(state))
        values = neurons.update(wiring, inputs, values[outputs:])
        return (simulator.act(state, values[:outputs]), values), simulator.measure(state) if every_step else None

    start = simulator.reset(robots), jnp.zeros((width, robots), jnp.float32)
    (end, _), earlier = lax.scan(step, start, length=simulator.steps)
    outcomes = simulator.measure(end)
    if every_step:
        outcomes = jax.tree.map(lambda before, last: jnp.concatenate([before, last[None]]), earlier, outcomes)
    return jax.tree.map(lambda leaf: jnp.moveaxis(leaf, -1, 0), outcomes)
