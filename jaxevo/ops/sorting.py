"""Sorting, made fast for the short arrays of a population."""

import jax.numpy as jnp
from jax import Array, lax

from jaxevo import hardware

_MOST_BY_COUNTING = 768
_LANES = 16
_ROWS_A_TURN = 4


def sort_order(*keys: Array) -> Array:
    """The rows, int32[N], in stable lexicographic order of `keys`, each [N]. −0.0 equals 0.0."""
    rows = jnp.arange(len(keys[0]), dtype=jnp.int32)
    keys = tuple(map(_as_integers, keys))
    if len(rows) > _MOST_BY_COUNTING or not hardware.on_cpu():
        return lax.sort((*keys, rows), num_keys=len(keys))[-1]
    return unsort(rows, _places_by_counting(keys))


def _places_by_counting(keys: tuple[Array, ...]) -> Array:
    """XLA's sort makes a call for each comparison; comparing all pairs in vectors is several times faster."""
    count = len(keys[0])
    # Padding sorts last, so it changes nobody's place.
    keys = tuple(
        jnp.pad(key, (0, -count % _LANES), constant_values=key.dtype.type(jnp.iinfo(key.dtype).max)) for key in keys
    )
    rows = jnp.arange(len(keys[0]), dtype=jnp.int32)

    # A few rows a turn, added one by one: with a reduction in it XLA would not compile the loop whole.
    def count_rows(places: Array, chunk: tuple[Array, ...]) -> tuple[Array, None]:
        for *others, row in zip(*chunk, strict=True):
            before = row < rows
            for other, own in zip(reversed(others), reversed(keys), strict=True):
                before = (other < own) | ((other == own) & before)
            places += before.astype(jnp.int32)
        return places, None

    chunks = tuple(key.reshape(-1, _ROWS_A_TURN) for key in (*keys, rows))
    return lax.scan(count_rows, jnp.zeros_like(rows), chunks)[0][:count]


def mean_ranks(values: Array) -> Array:
    """Each value's place among `values` [N], float32 from 0. Equal values share the mean of their places."""
    order = sort_order(values)
    first, last = ends_of_runs(values[order])
    return unsort((first + last).astype(jnp.float32) / 2, order)


def ends_of_runs(ordered: Array) -> tuple[Array, Array]:
    """For each of some sorted values, the first and the last place that has the same."""
    places = jnp.arange(len(ordered), dtype=jnp.int32)
    first = lax.cummax(jnp.where(ordered != jnp.roll(ordered, 1), places, 0))
    return first, jnp.zeros_like(places).at[first].max(places)[first]


def unsort(values: Array, order: Array) -> Array:
    """Put `values`, which are in `order`, back into their rows."""
    return jnp.zeros_like(values).at[order].set(values, unique_indices=True, mode="promise_in_bounds")


def _as_integers(key: Array) -> Array:
    """Integers in the same order as `key`. A NaN goes to one end."""
    if not jnp.issubdtype(key.dtype, jnp.floating):
        return key.astype(jnp.int32) if key.dtype.itemsize < 4 else key
    bits = key.view(f"int{8 * key.dtype.itemsize}")
    return jnp.where(key == 0, 0, jnp.where(bits < 0, -(bits & jnp.iinfo(bits.dtype).max), bits))
