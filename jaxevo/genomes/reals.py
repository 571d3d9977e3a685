"""The genome of real numbers within bounds."""

from collections.abc import Callable
from typing import Annotated, Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxevo.genomes.tree import Tree
from jaxevo.ops.draws import random_shares, random_words
from jaxevo.protocols import Report
from jaxevo.settings import Bound, NotNegative, Probability, Settings, check_bounds, optional, traceable, whole

MOST_GENES = 10_000_000


class Reals(Settings):
    """Individuals are float32[size], between `low` and `high`: two numbers, or one of each for each gene.

    Children come from Deb's simulated binary crossover, for a share `crossover` of pairs, and then polynomial
    mutation of `mutations` genes on average, and of one in a child that would be its parent's copy.
    A higher index keeps them nearer to their parents.
    `decoder`, if given, turns one individual's genes into what the task takes, such as a network.
    """

    size: Annotated[int, whole(1, MOST_GENES)]
    low: Bound = 0.0
    high: Bound = 1.0
    crossover: Probability = 1.0
    crossover_index: NotNegative = 15.0
    mutations: NotNegative = 1.0
    mutation_index: NotNegative = 20.0
    decoder: Annotated[Callable[[Array], Any] | None, optional(traceable())] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_bounds("Reals", self.low, self.high, self.size, "gene")

    @classmethod
    def like(cls, example: Any, low: Any, high: Any, **settings: Any) -> "Reals":
        """A genome whose task gets float32 pytrees of the same form as `example`. The bounds may be such pytrees."""
        tree = Tree.like(example)
        return cls(tree.size, tree.spread(low), tree.spread(high), decoder=tree, **settings)

    def sample(self, key: Array, count: int) -> Array:
        """`count` uniform individuals."""
        return self.between_bounds(random_shares(key, count, self.size))

    def between_bounds(self, shares: Array) -> Array:
        """The genes [N, size] that lie `shares` of the way from `low` to `high`."""
        low, high = self.bounds
        return jnp.clip(low + shares * (high - low), low, high)

    def decode(self, individuals: Array) -> Any:
        return individuals if self.decoder is None else jax.vmap(self.decoder)(individuals)

    def vary(self, key: Array, parents: Array) -> tuple[Array, Report]:
        """Children [N, size]. The first half of `parents` mates with the second."""
        count, pairs = len(parents), (len(parents) + 1) // 2
        sizes = pairs, pairs * self.size, count, count * self.size
        draws = random_words(key, sum(sizes))
        pair_draws, cross_draws, child_draws, mutation_draws = jnp.split(draws, np.cumsum(sizes[:-1]))

        # A draw's two lowest bits say whether the gene crosses, and whether the child gets the upper value.
        cross_draws = jnp.where(_unit(pair_draws)[:, None] < self.crossover, cross_draws.reshape(pairs, -1), 0)
        first, second = parents[:pairs], parents[-pairs:]
        halves = (first, second), (second, first), (cross_draws, cross_draws ^ 2)
        genes, mates, cross_draws = (jnp.concatenate(half)[:count] for half in halves)
        children = self._elementwise(self._cross, genes, mates, cross_draws)

        # At most half of the genes, or a short genome would never pass on what crossover found.
        rate = jnp.minimum(self.mutations / self.size, 0.5)
        chosen, shares = _choose(mutation_draws.reshape(count, -1), rate)
        # A copy of its parent would waste an evaluation, and a place on the front.
        is_copy = ((children == genes) & ~chosen).all(axis=1) & (rate > 0)
        forced = is_copy[:, None] & (
            (child_draws % self.size)[:, None] == jnp.arange(self.size, dtype=jnp.uint32)[None]
        )
        shares = jnp.where(forced, _unit(child_draws)[:, None], jnp.where(chosen, shares, -1))
        return self._elementwise(self._mutate, children, shares), {}

    def perturb(self, key: Array, genes: Array, rate: float, sigma: float) -> Array:
        """Add N(0, sigma²) to each of `genes` [N, size] with probability `rate`, within the bounds."""
        chosen, shares = _choose(random_words(key, *genes.shape), rate)
        noise = sigma * 2**0.5 * lax.erf_inv(jnp.clip(2 * shares - 1, -1 + 2**-24, 1 - 2**-24))
        return jnp.where(chosen, jnp.clip(genes + noise, *self.bounds), genes)

    @property
    def bounds(self) -> tuple[Array, Array]:
        """`low` and `high`, each [1, size] or [1, 1]."""
        return jnp.reshape(self.low, (1, -1)), jnp.reshape(self.high, (1, -1))

    def _cross(self, genes: Array, mates: Array, draws: Array, low: Array, high: Array) -> Array:
        """One child's value of each gene. The spread about the parents' middle is cut off at the bounds."""
        lesser, greater = jnp.minimum(genes, mates), jnp.maximum(genes, mates)
        gap, upper, exponent = greater - lesser, draws & 2 == 2, self.crossover_index + 1
        room = jnp.where(upper, high - greater, lesser - low)
        mass = _unit(draws) * (2 - _power(gap / (gap + 2 * room), exponent))
        spread = _power(jnp.where(mass <= 1, mass, 1 / (2 - mass)), 1 / exponent)
        child = lesser + gap / 2 * jnp.where(upper, 1 + spread, 1 - spread)
        return jnp.where((draws & 1 == 1) & (gap > 0), jnp.clip(child, low, high), genes)

    def _mutate(self, genes: Array, shares: Array, low: Array, high: Array) -> Array:
        """Move each gene by its uniform number in `shares`, unless that is negative."""
        down = shares < 0.5
        room, tail = jnp.where(down, genes - low, high - genes), 2 * jnp.where(down, shares, 1 - shares)
        span, exponent = high - low, self.mutation_index + 1
        step = span * (1 - _power(tail + (1 - tail) * _power(1 - room / span, exponent), 1 / exponent))
        # Close to a bound that rounds to 0 in single precision, and the search would stall; this is its limit.
        step = jnp.where(exponent * room < 2e-3 * span, (1 - tail) * room, step)
        return jnp.where(
            (shares >= 0) & (span > 0), jnp.clip(jnp.where(down, genes - step, genes + step), low, high), genes
        )

    def _elementwise(self, operator: Callable[..., Array], *arrays: Array) -> Array:
        """`operator(*arrays, low, high)` on flat arrays, which fill a CPU's vectors however short a genome is."""
        shape = arrays[0].shape
        flat = [jnp.broadcast_to(array, shape).reshape(-1) for array in (*arrays, *self.bounds)]
        return lax.optimization_barrier(operator(*lax.optimization_barrier(flat))).reshape(shape)


def _unit(draws: Array) -> Array:
    """Uniform in [0, 1), from the upper 24 of 32 random bits."""
    return (draws >> 8).astype(jnp.int32).astype(jnp.float32) * 2**-24


def _choose(draws: Array, rate: Array | float) -> tuple[Array, Array]:
    """Which draws fall below `rate`; and where they do, a second uniform number, which saves drawing one."""
    shares = (draws >> 1).astype(jnp.int32).astype(jnp.float32) * (2**-31 / rate)
    return (shares < 1) | (rate >= 1), jnp.minimum(shares, 1)


def _power(base: Array, exponent: Array | float) -> Array:
    """On a CPU, XLA vectorises exp and log but not pow."""
    return jnp.exp(exponent * jnp.log(jnp.maximum(base, 0)))
