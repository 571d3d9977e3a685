"""Edits of one network. Each takes its random choices as numbers, uniform in [0, 1).

A structural edit returns the network untouched unless it is `wanted` and possible.
"""

import jax.numpy as jnp
from jax import Array, lax

from jaxevo.genomes.network import MOST_INPUTS, MOST_NEURONS, Network

LEVEL_STEP = 0.5
LEVEL_LIMIT = 2.0
_LEVELS = round(2 * LEVEL_LIMIT / LEVEL_STEP) + 1
_PAIR_BITS = ((MOST_INPUTS + MOST_NEURONS) * MOST_NEURONS - 1).bit_length()


def below(count: Array | int, draw: Array) -> Array:
    """A uniform int32 in [0, count)."""
    return (draw * jnp.asarray(count, jnp.float32)).astype(jnp.int32)


def random_level(draw: Array) -> Array:
    """A weight or a bias."""
    return below(_LEVELS, draw).astype(jnp.float32) * LEVEL_STEP - LEVEL_LIMIT


def nudge(values: Array, used: Array, rate: float, draws: Array) -> Array:
    """Move each used value one level up or down with probability `rate`."""
    moved = jnp.where(draws < rate / 2, values - LEVEL_STEP, values + LEVEL_STEP)
    return jnp.where(used & (draws < rate), jnp.clip(moved, -LEVEL_LIMIT, LEVEL_LIMIT), values)


def rewire_link(network: Network, wanted: Array, draws: Array) -> Network:
    """Give one link a new source or a new target, among those that make no duplicate."""
    link = below(network.links, draws[0])
    source, target = network.source[link], network.target[link]
    moves_source = draws[1] < 0.5
    ends = jnp.where(moves_source, _source_number(network), network.target - network.inputs)
    rivals = jnp.where(moves_source, network.target == target, network.source == source)
    choices = jnp.where(moves_source, _source_count(network), network.neurons)
    end, exists = _pick_free(choices, ends, rivals & network.used_links, draws[2])
    source = jnp.where(moves_source, _source_node(network, end), source)
    target = jnp.where(moves_source, target, end + network.inputs)
    return _set_link(network, wanted & exists & (network.links > 0), link, source, target, network.weight[link])


def add_link(network: Network, wanted: Array, draws: Array) -> tuple[Network, Array]:
    """Link two nodes that are not yet linked. Also returns whether only capacity prevented it."""
    pairs = _source_number(network) * network.neurons + network.target - network.inputs
    pair, exists = _pick_free(_source_count(network) * network.neurons, pairs, network.used_links, draws[0])
    source, target = _source_node(network, pair // network.neurons), pair % network.neurons + network.inputs
    wanted, fits = wanted & exists, network.links < len(network.weight)
    return _append_link(network, wanted & fits, source, target, random_level(draws[1])), wanted & ~fits


def remove_link(network: Network, wanted: Array, draws: Array) -> Network:
    """Remove one link; the last takes its place."""
    done, last = wanted & (network.links > 0), network.links - 1
    link = below(network.links, draws[0])
    network = _set_link(network, done, link, network.source[last], network.target[last], network.weight[last])
    return _set_link(network, done, last, 0, 0, 0).replace(links=network.links - done.astype(jnp.int32))


def add_neuron(network: Network, wanted: Array, draws: Array) -> tuple[Network, Array]:
    """Split a link with a new neuron. Also returns whether only capacity prevented it."""
    wanted = wanted & (network.links > 0)
    fits = (network.neurons < len(network.bias)) & (network.links < len(network.weight))
    done, link, node = wanted & fits, below(network.links, draws[0]), network.inputs + network.neurons
    source, target, weight = network.source[link], network.target[link], network.weight[link]
    network = _append_link(_set_link(network, done, link, source, node, weight), done, node, target, weight)
    bias = _set(network.bias, done, network.neurons, random_level(draws[1]))
    return network.replace(bias=bias, neurons=network.neurons + done.astype(jnp.int32)), wanted & ~fits


def remove_neuron(network: Network, wanted: Array, draws: Array) -> Network:
    """Remove a hidden neuron and its links; the last neuron takes its number."""
    done = wanted & (network.neurons > network.outputs)
    neuron, last = network.outputs + below(network.neurons - network.outputs, draws[0]), network.neurons - 1
    node, last_node = network.inputs + neuron, network.inputs + last

    stays = network.used_links & ~(done & ((network.source == node) | (network.target == node)))
    place = jnp.where(stays, jnp.cumsum(stays, dtype=jnp.int32) - 1, len(stays))

    def packed(values: Array) -> Array:
        return jnp.zeros_like(values).at[place].set(values, mode="drop")

    def renumbered(nodes: Array) -> Array:
        return jnp.where(done & (nodes == last_node), node, nodes)

    return network.replace(
        neurons=network.neurons - done.astype(jnp.int32),
        links=stays.sum(dtype=jnp.int32),
        bias=_set(_set(network.bias, done, neuron, network.bias[last]), done, last, 0),
        source=packed(renumbered(network.source)),
        target=packed(renumbered(network.target)),
        weight=packed(network.weight),
    )


def _pick_free(choices: Array, taken: Array, counts: Array, draw: Array) -> tuple[Array, Array]:
    """A uniform number below `choices` that is not among `taken[counts]`, and whether there is one.

    Choosing among the free ones, with no rejection, makes each mutation happen at exactly its rate.
    """
    taken = jnp.where(counts, taken, jnp.iinfo(jnp.int32).max)
    free = choices - counts.sum(dtype=jnp.int32)
    nth = below(free, draw)

    def try_bit(found: Array, bit: Array) -> tuple[Array, None]:
        trial = found + bit
        return jnp.where(trial - (taken < trial).sum(dtype=jnp.int32) <= nth, trial, found), None

    # Bisect for the greatest number with no more than `nth` free numbers below it.
    return lax.scan(try_bit, jnp.int32(0), 1 << jnp.arange(_PAIR_BITS, dtype=jnp.int32), reverse=True)[0], free > 0


def _source_count(network: Network) -> Array:
    return network.inputs + network.neurons - network.outputs


def _source_number(network: Network) -> Array:
    """The links' sources, numbered without the gap that the outputs leave."""
    return jnp.where(network.source < network.inputs, network.source, network.source - network.outputs)


def _source_node(network: Network, number: Array) -> Array:
    return jnp.where(number < network.inputs, number, number + network.outputs)


def _set(values: Array, done: Array, index: Array, value: Array | int) -> Array:
    return jnp.where(done & (jnp.arange(len(values), dtype=jnp.int32) == index), value, values)


def _set_link(
    network: Network, done: Array, link: Array, source: Array | int, target: Array | int, weight: Array | int
) -> Network:
    return network.replace(
        source=_set(network.source, done, link, source),
        target=_set(network.target, done, link, target),
        weight=_set(network.weight, done, link, weight),
    )


def _append_link(network: Network, done: Array, source: Array, target: Array, weight: Array) -> Network:
    network = _set_link(network, done, network.links, source, target, weight)
    return network.replace(links=network.links + done.astype(jnp.int32))
