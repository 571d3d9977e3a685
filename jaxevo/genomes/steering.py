"""A genome of small, dense networks for a robot on two wheels."""

from typing import Annotated, Any

import jax
import jax.numpy as jnp
from jax import Array

from jaxevo.errors import InputError
from jaxevo.genomes.fixed_network import FixedNetwork
from jaxevo.genomes.network import GAIN, MOST_INPUTS, Network
from jaxevo.ops.arrays import ordered_sum, product
from jaxevo.ops.draws import random_shares
from jaxevo.protocols import Report
from jaxevo.settings import NotNegative, Number, Settings, number, optional, whole

_COMPASS = 4
_BIAS_SHARE = 0.15

Share = Annotated[float, number("a number above 0 and at most 1", lambda share: 0 < share <= 1)]


class Steering(Settings):
    """Networks for a `Maze`, drawn as a speed and a turn rather than wheel by wheel, so that most drive somewhere.

    Individuals are `Network`s in which every input and every one of `hidden` neurons feeds every neuron. The wheels
    get the speed minus and plus the turn. A new network drives `forward` while its lasers read some share of their
    range, from `nearest` to 1. All else is uniform about 0, so it is as likely to seek walls, or the goal, as to shun
    them. The lasers' weights have the scales `speed`, `turn` and `memory` (for hidden neurons), and the compass's
    `compass` times those. A child moves from its parent towards a new network, by a step from `least_step` to 1.
    In an experiment, `inputs` defaults to the task's.
    """

    inputs: Annotated[Any, optional(whole(_COMPASS, MOST_INPUTS))] = None
    hidden: Annotated[int, whole(0, 64)] = 3
    forward: Number = 3.5
    nearest: Share = 0.3
    speed: NotNegative = 1.2
    turn: NotNegative = 7.0
    memory: NotNegative = 20.0
    compass: NotNegative = 0.12
    least_step: Share = 0.1

    def sized_for(self, task: Any) -> "Steering":
        """This genome, with the task's number of inputs if it has none."""
        return self.replace(inputs=getattr(task, "inputs", None)) if self.inputs is None else self

    def sample(self, key: Array, count: int) -> Network:
        """`count` random networks."""
        return jax.vmap(self._network)(random_shares(key, count, self._draws))

    def decode(self, individuals: Network) -> Network:
        return individuals

    def vary(self, key: Array, parents: Network) -> tuple[Network, Report]:
        """A mutated copy of each of the networks `parents`."""
        usual = self._network(jnp.full(self._draws, 0.5, jnp.float32))

        def mutate(parent: Network, draws: Array) -> Network:
            step, new = _log_uniform(self.least_step, draws[0]), self._network(draws[1:])
            # Keeping this much of the parent keeps the weights' spread, however many generations pass.
            kept = jnp.sqrt(jnp.maximum(1 - step**2, 0))
            bias = usual.bias + product(kept, parent.bias - usual.bias) + product(step, new.bias - usual.bias)
            return parent.replace(bias=bias, weight=product(kept, parent.weight) + product(step, new.weight))

        return jax.vmap(mutate)(parents, random_shares(key, len(parents.links), 1 + self._draws)), {}

    @property
    def _draws(self) -> int:
        """How many random numbers make a network."""
        if self.inputs is None:
            raise InputError("Steering needs its number of inputs, unless the task has one")
        return 1 + (1 + self.inputs + self.hidden) * (2 + self.hidden)

    def _network(self, draws: Array) -> Network:
        lasers, usual_reading = self.inputs - _COMPASS, _log_uniform(self.nearest, draws[0])
        # For the bias and each kind of source: how many there are, the share of each, and its value at rest.
        kinds: list[tuple[int, Any, Any]] = [
            (1, _BIAS_SHARE, 0),
            (lasers, jnp.sqrt(3 / max(lasers, 1) / usual_reading), usual_reading),
            (_COMPASS, self.compass, 0),
            (self.hidden, max(self.hidden, 1) ** -0.5, 0.5),
        ]
        shares, at_rest = (
            jnp.concatenate([jnp.full((kind[0], 1), kind[column], jnp.float32) for kind in kinds]) for column in (1, 2)
        )
        scales = jnp.array([[self.speed, self.turn, *[self.memory] * self.hidden]], jnp.float32)
        terms = product((2 * draws[1:].reshape(len(shares), -1) - 1) * shares, scales)
        offsets = (terms[0] - ordered_sum(product(terms, at_rest))).at[0].add(self.forward)
        speed, turn, hidden = jnp.split(terms.at[0].set(offsets), [1, 2], axis=1)
        table = jnp.concatenate([speed - turn, speed + turn, hidden], axis=1)
        return FixedNetwork(self.inputs, 2, self.hidden, recurrent=True).from_table(-table[0], table[1:] / GAIN)


def _log_uniform(least: float, draw: Array) -> Array:
    """From `least` to 1."""
    return jnp.exp(draw * jnp.log(least))
