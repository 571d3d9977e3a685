"""The lockstep engine: many robots, each driven by its own network, step through one world together."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Protocol

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.custom_batching import custom_vmap

from jaxevo import hardware
from jaxevo.errors import InputError
from jaxevo.genomes import Network
from jaxevo.protocols import Outcomes
from jaxevo.tasks import neurons

_WIDTHS = (4, 6, 8, 10, 12, 16, 24)
_MOST_WEIGHTS = 2**29  # in one block
_LANES = 16  # blocks are whole vectors: a scalar remainder could round differently


class World(Protocol):
    """An episode's rules, as a pytree. In every array that they take or return, robots are the last axis."""

    @property
    def steps(self) -> int:
        """The longest that an episode lasts."""

    def reset(self, robots: int, keys: Array | None) -> Any:
        """The first state. `keys` [robots] are those given to `run_episodes`."""

    def sense(self, state: Any) -> Sequence[Array] | Array:
        """The networks' inputs, each float32[robots]."""

    def act(self, state: Any, outputs: Array) -> Any:
        """The next state, given the networks' outputs float32[outputs, robots], each from 0 to 1."""

    def ended(self, state: Any) -> Array | None:
        """bool[robots]: whose episode is over, so that `act` changes nothing. None if all run to the end."""

    def measure(self, state: Any) -> Outcomes:
        """The outcomes [..., robots] of episodes that end in `state`."""


def check_networks(task: Any, networks: Any) -> None:
    """Refuse individuals that cannot drive the robots of `task`, which has `inputs` and `outputs`."""
    name = type(task).__name__
    if not isinstance(networks, Network):
        raise InputError(f"{name} needs networks, such as Graph makes, not {type(networks).__name__}")
    if (networks.inputs, networks.outputs) != (task.inputs, task.outputs):
        raise InputError(
            f"{name} needs networks with {task.inputs} inputs and {task.outputs} outputs,"
            f" not {networks.inputs} and {networks.outputs}"
        )
    if networks.links.ndim != 1 or not len(networks.links):
        raise InputError(f"{name} needs a batch of networks along one axis; for one alone, pass network[None]")


@hardware.jit("samples")
def run_episodes(world: World, networks: Network, keys: Array | None = None, samples: int = 1) -> Outcomes:
    """The outcomes [N, ...] of one episode for each of N networks, with `keys` [N] if the world has noise.

    With several `samples`, the `behaviour` is [N, samples, ...], at even times up to the end.
    Under `vmap`, robots in the same world are pooled. A robot's result does not depend on its company.
    """

    @custom_vmap
    def pooled(world: World, robots: tuple[Network, Array | None]) -> Outcomes:
        return _run_in_blocks(world, *robots, samples)

    # A plain vmap would run every branch of the switch over widths, and put the robots on the wrong axis.
    @pooled.def_vmap
    def _(size: int, batched: list[Any], world: World, robots: Any) -> tuple[Outcomes, Any]:
        def stacked(is_batched: bool, leaf: Array) -> Array:
            return leaf if is_batched else jnp.broadcast_to(leaf, (size, *leaf.shape))

        robots = jax.tree.map(stacked, batched[1], robots)
        if any(jax.tree.leaves(batched[0])):
            outcomes = lax.map(lambda pair: pooled(*pair), (jax.tree.map(stacked, batched[0], world), robots))
        else:
            outcomes = pooled(world, jax.tree.map(lambda leaf: lax.collapse(leaf, 0, 2), robots))
            outcomes = jax.tree.map(lambda leaf: leaf.reshape(size, -1, *leaf.shape[1:]), outcomes)
        return outcomes, jax.tree.map(lambda _: True, outcomes)

    # The barrier hides constant settings from XLA, which would fold them and so round differently.
    return pooled(lax.optimization_barrier(world), (networks, keys))


def _run_in_blocks(world: World, networks: Network, keys: Array | None, samples: int) -> Outcomes:
    """Sort the robots by live neurons, and run each block at the narrowest width that holds it."""
    robots, capacity = networks.bias.shape
    live = jax.vmap(neurons.live_neurons)(networks)
    sizes = neurons.count(live.T)
    widths = [*(width for width in _WIDTHS if networks.outputs <= width < capacity), capacity]
    kinds = [(width, not hardware.on_cpu()) for width in widths] + [(capacity, False)] * (not hardware.on_cpu())
    run = partial(_run_block, ends=(networks.inputs, networks.outputs), samples=samples)
    branches = [partial(run, width=width, in_bytes=in_bytes) for width, in_bytes in kinds]

    def run_block(members: Array) -> Outcomes:
        branch = (sizes[members[-1]] > jnp.array(widths, jnp.int32)).sum()
        entries = jax.vmap(neurons.entries)(networks[members], live[members])
        if not hardware.on_cpu():
            # An accelerator reads every weight from memory at each step, so their size bounds its rate.
            branch = jnp.where(neurons.fit_bytes(entries), branch, len(widths))
        return lax.switch(branch, branches, world, entries, None if keys is None else keys[members])

    # Padding goes first, where it joins the cheapest block.
    order, block = jnp.argsort(sizes).astype(jnp.int32), _block_size(robots, (networks.inputs + capacity) * capacity)
    padding = -robots % block
    outcomes = lax.map(run_block, jnp.pad(order, (padding, 0), mode="edge").reshape(-1, block))
    place = jnp.zeros_like(order).at[order].set(jnp.arange(robots, dtype=jnp.int32) + padding)
    return jax.tree.map(lambda leaf: lax.collapse(leaf, 0, 2)[place], outcomes)


def _block_size(robots: int, weights: int) -> int:
    # On a CPU an episode should stay in cache.
    largest = 64 if hardware.on_cpu() else 65_536
    blocks = -(-robots // min(largest, _MOST_WEIGHTS // weights))
    return -(-robots // (blocks * _LANES)) * _LANES


@partial(jax.jit, static_argnames=("ends", "width", "in_bytes", "samples"))
def _run_block(
    world: World,
    entries: neurons.Entries,
    keys: Array | None,
    ends: tuple[int, int],
    width: int,
    in_bytes: bool,
    samples: int,
) -> Outcomes:
    robots, outputs = len(entries.value), ends[1]
    wiring = neurons.wire(entries, *ends, width, in_bytes)
    # Each step writes to the next sample that is due, so the last write to a sample is the right one.
    due = jnp.asarray((np.arange(1, world.steps + 1) * samples - 1) // world.steps, jnp.int32)

    def step(carry: tuple[Array, Any, Array, Array | None]) -> tuple[Array, Any, Array, Array | None]:
        time, state, values, trail = carry
        # Without the barrier XLA computes the senses again for each neuron.
        values = neurons.update(wiring, lax.optimization_barrier(world.sense(state)), values[outputs:])
        state = world.act(state, values[:outputs])
        if trail is not None:
            trail = lax.dynamic_update_index_in_dim(trail, world.measure(state)["behaviour"], due[time], 0)
        return time + 1, state, values, trail

    first = world.reset(robots, keys)
    blank = lax.broadcast(world.measure(first)["behaviour"], (samples,)) if samples > 1 else None
    start = jnp.int32(0), first, jnp.zeros((width, robots), jnp.float32), blank
    can_end = world.ended(first) is not None
    time, end, _, trail = hardware.repeat(
        step, start, world.steps, (lambda carry: world.ended(carry[1])) if can_end else None
    )
    outcomes = world.measure(end)
    if trail is not None:
        later = jnp.arange(samples, dtype=jnp.int32).reshape(-1, *[1] * (trail.ndim - 1)) > due[time - 1]
        outcomes["behaviour"] = jnp.where(later, outcomes["behaviour"][None], trail)
    return jax.tree.map(lambda leaf: jnp.moveaxis(leaf, -1, 0), outcomes)
