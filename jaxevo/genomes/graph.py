"""The genome of networks whose structure evolves."""

from typing import Annotated, Any

import jax
import jax.numpy as jnp
from jax import Array, lax

from jaxevo.errors import InputError
from jaxevo.genomes import mutations
from jaxevo.genomes.network import MOST_INPUTS, MOST_NEURONS, Network
from jaxevo.ops.draws import random_shares
from jaxevo.protocols import Report
from jaxevo.settings import Probability, Rule, Settings, check_whole, optional, whole


def _check_range(name: str, bounds: tuple[int, int]) -> tuple[int, int]:
    if not isinstance(bounds, tuple | list) or len(bounds) != 2:
        raise InputError(f"{name} must be a pair (least, most), not {bounds!r:.60}")
    least = check_whole(f"the least of {name}", bounds[0], least=0)
    return least, check_whole(f"the most of {name}", bounds[1], least=least)


Range = Annotated[tuple[int, int], Rule(_check_range, static=True)]


class Graph(Settings):
    """Mouret's direct encoding of a recurrent network; the defaults are the paper's.

    Individuals are `Network`s with weights and biases in {−2, −1.5, … 2}. A child is a mutated copy of
    one parent. `nudge` is a rate for each weight and bias, and `rewire` one for each link, though at most
    one link moves; the other rates are for each child. A mutation that would exceed a capacity is
    skipped, and counted in the report as `skipped_mutations`. In an experiment, `inputs` and `outputs` default
    to the task's.
    """

    inputs: Annotated[Any, optional(whole(1, MOST_INPUTS))] = None
    outputs: Annotated[Any, optional(whole(1, MOST_NEURONS))] = None
    initial_hidden: Range = (10, 20)
    initial_links: Range = (20, 45)
    nudge: Probability = 0.1
    rewire: Probability = 0.1
    add_link: Probability = 0.15
    remove_link: Probability = 0.25
    add_neuron: Probability = 0.025
    remove_neuron: Probability = 0.025
    neuron_capacity: Annotated[int, whole(1, MOST_NEURONS)] = 64
    link_capacity: Annotated[int, whole(1, 8192)] = 96

    def __post_init__(self) -> None:
        super().__post_init__()
        for capacity, needed in (
            ("neuron_capacity", (self.outputs or 1) + self.initial_hidden[1]),
            ("link_capacity", self.initial_links[1]),
        ):
            if getattr(self, capacity) < needed:
                raise InputError(f"Graph.{capacity} must be at least {needed} to hold a new network")

    def sized_for(self, task: Any) -> "Graph":
        """This genome, with the task's numbers of inputs and outputs where it has none."""
        sizes = {name: getattr(task, name, None) for name in ("inputs", "outputs") if getattr(self, name) is None}
        return self.replace(**sizes) if sizes else self

    def sample(self, key: Array, count: int) -> Network:
        """`count` random networks."""
        if None in (self.inputs, self.outputs):
            raise InputError("Graph needs its numbers of inputs and outputs, unless the task has them")
        return jax.vmap(self._sample_one)(
            random_shares(key, count, 2 + self.neuron_capacity + 2 * self.initial_links[1])
        )

    def decode(self, individuals: Network) -> Network:
        return individuals

    def vary(self, key: Array, parents: Network) -> tuple[Network, Report]:
        """A mutated copy of each of the networks `parents`."""
        # One call for all the numbers: each call of the generator is slow to compile.
        draws = random_shares(key, len(parents.links), self.link_capacity + self.neuron_capacity + 5 * 4)
        children, skipped = jax.vmap(self._mutate_one)(parents, draws)
        return children, {"skipped_mutations": skipped.sum(dtype=jnp.int32)}

    def _sample_one(self, draws: Array) -> Network:
        sizes, biases, link_draws = jnp.split(draws, [2, 2 + self.neuron_capacity])
        hidden, links = (
            least + mutations.below(most - least + 1, draw)
            for (least, most), draw in zip((self.initial_hidden, self.initial_links), sizes, strict=True)
        )
        nodes, weights = jnp.zeros(self.link_capacity, jnp.int32), jnp.zeros(self.link_capacity, jnp.float32)
        bias = mutations.random_level(biases)
        empty = Network(self.inputs, self.outputs, self.outputs + hidden, jnp.int32(0), bias, nodes, nodes, weights)

        def grow(network: Network, draws: Array) -> tuple[Network, Array]:
            return mutations.add_link(network, network.links < links, draws)

        empty = empty.replace(bias=jnp.where(empty.used_neurons, bias, 0))
        return lax.scan(grow, empty, link_draws.reshape(-1, 2))[0]

    def _mutate_one(self, network: Network, draws: Array) -> tuple[Network, Array]:
        weights, biases, rest = jnp.split(draws, [self.link_capacity, self.link_capacity + self.neuron_capacity])
        chances, choices = rest[:5], rest[5:].reshape(5, 3)
        network = network.replace(
            weight=mutations.nudge(network.weight, network.used_links, self.nudge, weights),
            bias=mutations.nudge(network.bias, network.used_neurons, self.nudge, biases),
        )
        no_link_moves = (1 - self.rewire) ** network.links.astype(jnp.float32)
        network = mutations.rewire_link(network, chances[0] >= no_link_moves, choices[0])
        network, link_skipped = mutations.add_link(network, chances[1] < self.add_link, choices[1])
        network = mutations.remove_link(network, chances[2] < self.remove_link, choices[2])
        network, neuron_skipped = mutations.add_neuron(network, chances[3] < self.add_neuron, choices[3])
        network = mutations.remove_neuron(network, chances[4] < self.remove_neuron, choices[4])
        return network, jnp.stack([link_skipped, neuron_skipped])
