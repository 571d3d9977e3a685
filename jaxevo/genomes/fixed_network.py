"""A network of a fixed structure, whose weights are a vector of genes."""

from typing import Annotated

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxevo.errors import InputError
from jaxevo.genomes.network import MOST_INPUTS, MOST_NEURONS, Network
from jaxevo.settings import Flag, Settings, whole


class FixedNetwork(Settings):
    """A decoder for `Reals`, from `size` genes to a `Network`.

    The inputs feed the hidden neurons and the outputs, and the hidden neurons feed the outputs; with
    `recurrent` they also feed each other. The genes are the biases, then the weights.
    """

    inputs: Annotated[int, whole(1, MOST_INPUTS)]
    outputs: Annotated[int, whole(1, MOST_NEURONS // 2)]
    hidden: Annotated[int, whole(0, MOST_NEURONS // 2)] = 0
    recurrent: Flag = False

    @property
    def size(self) -> int:
        """How many genes it takes."""
        return self.outputs + self.hidden + len(self._links())

    def __call__(self, genes: Array) -> Network:
        """The network for `genes` float32[size]."""
        if genes.shape != (self.size,):
            raise InputError(f"this FixedNetwork takes {self.size} genes, not shape {list(genes.shape)}")
        neurons, (source, target) = self.outputs + self.hidden, jnp.asarray(self._links().T)
        counts = jnp.int32(neurons), jnp.int32(len(source))
        return Network(self.inputs, self.outputs, *counts, genes[:neurons], source, target, genes[neurons:])

    def from_table(self, bias: Array, weights: Array) -> Network:
        """The network with `bias` [neurons] and `weights` [inputs + hidden, neurons]; the outputs come first."""
        source, target = self._links().T
        rows = np.where(source < self.inputs, source, source - self.outputs)
        return self(jnp.concatenate([bias, weights[rows, target - self.inputs]]))

    def _links(self) -> np.ndarray:
        inputs, outputs, hidden = np.split(
            np.arange(self.inputs + self.outputs + self.hidden), [self.inputs, self.inputs + self.outputs]
        )
        layers = [(inputs, outputs), (inputs, hidden), (hidden, outputs), *[(hidden, hidden)] * self.recurrent]
        return np.array([(s, t) for sources, targets in layers for s in sources for t in targets], np.int32)
