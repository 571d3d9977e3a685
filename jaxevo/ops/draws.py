"""Random numbers, drawn flat: XLA unrolls the generator along a short last axis, and takes seconds to compile it."""

import math

import jax
import jax.numpy as jnp
from jax import Array


def random_words(key: Array, *shape: int) -> Array:
    """uint32[*shape], with every bit random."""
    return jax.random.bits(key, (math.prod(shape),), jnp.uint32).reshape(shape)


def random_shares(key: Array, *shape: int) -> Array:
    """float32[*shape], uniform in [0, 1)."""
    return jax.random.uniform(key, (math.prod(shape),), jnp.float32).reshape(shape)


def random_normals(key: Array, *shape: int) -> Array:
    """float32[*shape], with mean 0 and variance 1."""
    return jax.random.normal(key, (math.prod(shape),), jnp.float32).reshape(shape)
