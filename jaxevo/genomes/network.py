"""A recurrent neural network as arrays of a fixed shape."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from jaxevo.settings import Settings

GAIN = 7
"""A neuron's value is 1 / (1 + exp(bias − GAIN · Σ weight · source))."""

MOST_NEURONS = 256
MOST_INPUTS = 2048


class Network(Settings):
    """One network, or many along leading axes.

    Nodes are numbered inputs first, then outputs, then hidden neurons. Outputs and hidden neurons are
    the *neurons*: `bias[i]` belongs to node `inputs + i`. The first `neurons` biases and the first
    `links` links are in use, and the rest is zero. Outputs are never sources, and no link is there twice.
    """

    inputs: int
    outputs: int
    neurons: Array  # int32[]
    links: Array  # int32[]
    bias: Array  # float32[neuron capacity]
    source: Array  # int32[link capacity]
    target: Array  # int32[link capacity]
    weight: Array  # float32[link capacity]

    def __getitem__(self, index: Any) -> "Network":
        """Index the leading axes: `networks[3]` is one network, and `network[None]` a batch of one."""
        return jax.tree.map(lambda array: array[index], self)

    def link_list(self) -> list[tuple[int, int, float]]:
        """The source, target and weight of each link of one network."""
        columns = (column.tolist()[: int(self.links)] for column in (self.source, self.target, self.weight))
        return list(zip(*columns, strict=True))

    @property
    def first_hidden(self) -> int:
        return self.inputs + self.outputs

    @property
    def used_neurons(self) -> Array:
        """bool[neuron capacity], for one network."""
        return jnp.arange(len(self.bias), dtype=jnp.int32) < self.neurons

    @property
    def used_links(self) -> Array:
        """bool[link capacity], for one network."""
        return jnp.arange(len(self.weight), dtype=jnp.int32) < self.links
