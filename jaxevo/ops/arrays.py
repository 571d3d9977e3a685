"""Argument checks and sums that the operations share."""

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from jaxevo.errors import InputError


def as_rows(name: str, points: ArrayLike) -> Array:
    """`points` [N, M] or [N] as an array [N, M]."""
    rows = jnp.asarray(points)
    if rows.ndim not in (1, 2) or rows.shape[1:] == (0,):
        raise InputError(f"{name} must have shape [rows, columns] or [rows], not {list(rows.shape)}")
    return rows[:, None] if rows.ndim == 1 else rows


def as_floats(values: Array) -> Array:
    """`values` in single precision, unless they are already in double."""
    return values if values.dtype == jnp.float64 else values.astype(jnp.float32)


def as_column(name: str, values: ArrayLike, rows: int) -> Array:
    """`values` as an array [rows]."""
    column = jnp.asarray(values)
    if column.shape != (rows,):
        raise InputError(f"{name} must have shape [{rows}], one entry for each row, not {list(column.shape)}")
    return column


def as_mask(name: str, mask: ArrayLike | None, rows: int) -> Array:
    """`mask` as bool[rows]; all true if there is none."""
    return jnp.ones(rows, bool) if mask is None else as_column(name, mask, rows).astype(bool)


def ordered_sum(values: Array) -> Array:
    """The sum over the first axis, in a fixed order. XLA reorders `jnp.sum` with the batch size."""
    half = len(values) // 2
    if half == 0:
        return values[0]
    total = ordered_sum(values[:half] + values[half : 2 * half])
    return total + values[-1] if len(values) % 2 else total


def ordered_mean(values: Array) -> Array:
    """The mean over the first axis, in a fixed order."""
    return divided(ordered_sum(values), len(values))


def product(first: Array, second: Array) -> Array:
    """A float32 product that is rounded before it joins a sum. Which product XLA fuses in varies with the batch."""
    return lax.reduce_precision(first * second, exponent_bits=8, mantissa_bits=22)


def divided(values: Array, by: Array | int) -> Array:
    """`values / by` for a scalar. XLA turns that into this product, but not in every batch size."""
    return values * (1 / jnp.asarray(by).astype(values.dtype))
