"""The genome of bit strings."""

from typing import Annotated, Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.scipy.special import ndtr

from jaxevo.errors import InputError
from jaxevo.genomes.reals import MOST_GENES, Reals
from jaxevo.ops.draws import random_shares, random_words
from jaxevo.protocols import Report
from jaxevo.settings import Flag, NotNegative, Probability, Settings, whole

_MOST_BITS_FOR_A_REAL = 32


class Bits(Settings):
    """Individuals are bool[size]. The task gets them as int32 zeros and ones, or as `reals`.

    With `reals`, the bits are cut into equal words, highest bit first, in plain binary or `gray` code; each
    spans its gene's bounds. Children come from uniform crossover, for a share `crossover` of pairs, and then
    `mutations` flips on average.
    """

    size: Annotated[int, whole(1, MOST_GENES)]
    reals: Reals | None = None
    gray: Flag = False
    crossover: Probability = 0.9
    mutations: NotNegative = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.reals, Reals | None):
            raise InputError(f"Bits.reals must be a Reals, such as Reals(2, -4, 4), not {self.reals!r:.60}")
        if self.reals is None and self.gray:
            raise InputError("Bits.gray needs reals to decode to")
        if self.reals and (self.size % self.reals.size or self.size > _MOST_BITS_FOR_A_REAL * self.reals.size):
            raise InputError(
                f"{self.size} bits cannot be cut into {self.reals.size} equal words of at most {_MOST_BITS_FOR_A_REAL}"
            )

    def sample(self, key: Array, count: int) -> Array:
        """`count` uniform individuals."""
        words = random_words(key, count, -(-self.size // 32), 1)
        return ((words >> jnp.arange(32, dtype=jnp.uint32)[None, None]) & 1 == 1).reshape(count, -1)[:, : self.size]

    def decode(self, individuals: Array) -> Any:
        if self.reals is None:
            return individuals.astype(jnp.int32)
        length = self.size // self.reals.size
        bits = individuals.reshape(len(individuals), self.reals.size, length).astype(jnp.uint32)
        words = (bits << jnp.arange(length, dtype=jnp.uint32)[None, None, ::-1]).sum(axis=-1, dtype=jnp.uint32)
        for shift in (1, 2, 4, 8, 16) if self.gray else ():
            words ^= words >> shift
        return self.reals.decode(self.reals.between_bounds(words.astype(jnp.float32) / float(2**length - 1)))

    def vary(self, key: Array, parents: Array) -> tuple[Array, Report]:
        """Children [N, size]. The first half of `parents` mates with the second."""
        pair_key, swap_key, flip_key = jax.random.split(key, 3)
        pairs = (len(parents) + 1) // 2
        first, second = parents[:pairs], parents[-pairs:]
        crosses = random_shares(pair_key, pairs, 1) < self.crossover
        changes = (first ^ second) & crosses & self.sample(swap_key, pairs)
        children = jnp.concatenate([first ^ changes, second ^ changes])[: len(parents)]
        return _flip(flip_key, children, jnp.minimum(self.mutations / self.size, 0.5)), {}

    def perturb(self, key: Array, genes: Array, rate: float, sigma: float) -> Array:
        """Add N(0, sigma²) to each bit with probability `rate` and round: a flip if the noise passes a half."""
        return _flip(key, genes, rate * ndtr(-0.5 / sigma))


def _flip(key: Array, bits: Array, probability: Array) -> Array:
    """Random numbers are most of a cheap generation's cost, so each 32-bit word serves two bits."""
    words = random_words(key, (bits.size + 1) // 2 + 1)
    # Rounding the threshold at random keeps the probability exact, however small it is.
    threshold = ((probability * 2.0**31).astype(jnp.uint32) + (words[0] >> 17)) >> 15
    halves = (words[None, 1:] >> jnp.array([[0], [16]], jnp.uint32)) & 0xFFFF
    return bits ^ lax.optimization_barrier(halves < threshold).reshape(-1)[: bits.size].reshape(bits.shape)
