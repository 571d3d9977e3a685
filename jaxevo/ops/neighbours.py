"""Distances between behaviours."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from jaxevo import hardware
from jaxevo.errors import InputError
from jaxevo.ops.arrays import as_floats, as_mask, as_rows, divided, ordered_sum
from jaxevo.ops.sorting import sort_order, unsort
from jaxevo.settings import Rule, Settings, check_whole, optional, traceable

NO_NEIGHBOUR = 1e30
"""The novelty of a behaviour that has nothing to be compared with."""

_MOST_BY_INSERTION = 64
_INSERTION_CHUNK = 64
_TOP_K_CHUNK = 2048
_LEAST_FOR_SLABS = 640  # with fewer queries, sorting the points costs more than it saves
_SLAB_QUERIES = 64


Distance = Callable[[Array, Array], Array]
"""How far apart two behaviours are: a number of at least 0."""


class _Gaps(Settings):
    """Measures between flattened behaviours of some `shape`. A gap is a `distance`, or the Euclidean squared."""

    distance: Annotated[Distance | None, optional(traceable())]
    shape: Annotated[tuple[int, ...], Rule(static=True)]

    def between(self, queries: Array, points: Array) -> Array:
        """[P, N], from `queries` [D, N] to `points` [P, D]."""
        if (distance := self.distance) is None:
            # Subtracting first keeps small distances exact.
            return ordered_sum(jnp.square(queries[:, None] - points.T[:, :, None]))

        def gap(query: Array, point: Array) -> Array:
            value = jnp.asarray(distance(query.reshape(self.shape), point.reshape(self.shape)), query.dtype)
            if value.size != 1:
                raise InputError(f"a distance must be one number, not the shape {list(value.shape)}")
            return jnp.where(value > 0, value, 0).reshape(())

        return jax.vmap(jax.vmap(gap, (1, None)), (None, 0))(queries, points)

    def distances(self, gaps: Array) -> Array:
        return jnp.sqrt(gaps) if self.distance is None else gaps


def novelty(
    behaviours: ArrayLike,
    archive: ArrayLike | None = None,
    k: int = 15,
    mask: ArrayLike | None = None,
    archive_mask: ArrayLike | None = None,
    *,
    include_population: bool = True,
    distance: Distance | None = None,
) -> Array:
    """The mean distance from each behaviour to its `k` nearest neighbours, float[N].

    The neighbours are the rows of `archive` [A, ...] and, with `include_population`, the other rows of
    `behaviours` [N, ...]. With fewer than `k` the mean is over those there are, and with none it is 1e30.
    Rows that are not finite, or false in `mask` (bool[N]) or `archive_mask` (bool[A]), are nobody's
    neighbour; such behaviours get NaN. `distance(a, b)` is Euclidean by default; a NaN from yours counts as 0.
    """
    behaviours = jnp.asarray(behaviours)
    gaps = _Gaps(distance, behaviours.shape[1:])
    return _novelty(gaps, behaviours, archive, mask, archive_mask, check_whole("k", k), include_population)


@hardware.jit("k", "include_population")
def _novelty(
    gaps: _Gaps, behaviours: Any, archive: Any, mask: Any, archive_mask: Any, k: int, include_population: bool
) -> Array:
    behaviours, usable = _usable_rows("behaviours", behaviours, mask)
    if archive is None or jnp.shape(jnp.asarray(archive)) == (0,):
        archive = behaviours[:0]
    archive, archived = _usable_rows("archive", archive, archive_mask)
    if archive.shape[1] != behaviours.shape[1]:
        raise InputError(f"behaviours have {behaviours.shape[1]} columns, but the archive has {archive.shape[1]}")

    own = len(behaviours) if include_population else 0
    points = jnp.concatenate([behaviours[:own], archive.astype(behaviours.dtype)])
    counts = jnp.concatenate([usable[:own], archived])
    k = min(k, len(points))
    if k == 0 or len(behaviours) == 0:
        return jnp.where(usable, jnp.full_like(behaviours[:, 0], NO_NEIGHBOUR), jnp.nan)

    if not hardware.on_cpu() or k > _MOST_BY_INSERTION:
        select = _by_top_k
    else:
        select = _by_slabs if gaps.distance is None and len(behaviours) >= _LEAST_FOR_SLABS else _by_insertion
    itself = jnp.arange(len(behaviours), dtype=jnp.int32) if own else jnp.full(len(behaviours), -1, jnp.int32)
    nearest = hardware.in_turn_on_cpu(partial(select, k))(gaps, behaviours.T, itself, points, counts)

    found = jnp.minimum(counts.sum(dtype=jnp.int32) - int(include_population), k)
    total = ordered_sum(jnp.where(jnp.arange(k, dtype=jnp.int32)[:, None] < found, gaps.distances(nearest), 0))
    return jnp.where(usable, jnp.where(found > 0, divided(total, found), NO_NEIGHBOUR), jnp.nan)


def mean_distance(behaviours: Array, mask: ArrayLike | None = None, distance: Distance | None = None) -> Array:
    """The mean distance from each row of `behaviours` [N, ...] to all rows, itself too; float[N].

    Rows that are not finite, or false in `mask` (bool[N]), do not count and get NaN.
    """
    gaps = _Gaps(distance, behaviours.shape[1:])
    behaviours, usable = _usable_rows("behaviours", behaviours, mask)
    total = hardware.in_turn_on_cpu(_total_distance)(gaps, behaviours, usable)
    return jnp.where(usable, divided(total, usable.sum()), jnp.nan)


def _usable_rows(name: str, points: ArrayLike, mask: ArrayLike | None) -> tuple[Array, Array]:
    points = jnp.asarray(points)
    points = as_floats(as_rows(name, lax.collapse(points, 1) if points.ndim > 2 else points))
    usable = as_mask(f"the mask of the {name}", mask, len(points)) & jnp.isfinite(points).all(axis=1)
    return jnp.where(usable[:, None], points, 0), usable


def _total_distance(gaps: _Gaps, points: Array, counts: Array) -> Array:
    def add(total: Array, row: tuple[Array, Array]) -> tuple[Array, None]:
        point, counted = row
        return total + jnp.where(counted, gaps.distances(gaps.between(queries, point[None])[0]), 0), None

    queries = points.T
    return lax.scan(add, jnp.zeros_like(queries[0]), (points, counts), unroll=1 if hardware.on_cpu() else 16)[0]


def _to_chunk(
    gaps: _Gaps, queries: Array, itself: Array, points: Array, counts: Array, chunk: Array, size: int
) -> Array:
    """Gaps [size, N] to one chunk of the points; infinite where there is no neighbour."""
    rows = chunk * size + jnp.arange(size, dtype=jnp.int32)
    is_neighbour = (counts[rows] & (rows < len(points)))[:, None] & (rows[:, None] != itself[None])
    return jnp.where(is_neighbour, gaps.between(queries, points[rows]), jnp.inf)


def _inserted(nearest: Array, gaps: Array) -> Array:
    """The least [k, N], ascending, of `nearest` [k, N] and `gaps` [P, N]."""
    # Floats that are not negative order as their bits do, and integer min and max need no care for NaN.
    bits = jnp.dtype(f"int{8 * gaps.dtype.itemsize}")

    def insert(nearest: Array, gap: Array) -> tuple[Array, None]:
        shifted = jnp.concatenate([jnp.zeros_like(nearest[:1]), nearest[:-1]])
        return lax.optimization_barrier(jnp.minimum(nearest, jnp.maximum(shifted, gap[None]))), None

    # Two insertions a turn alternate between two buffers, which saves a copy.
    return lax.scan(insert, nearest.view(bits), gaps.view(bits), unroll=2)[0].view(gaps.dtype)


def _by_insertion(k: int, gaps: _Gaps, queries: Array, itself: Array, points: Array, counts: Array) -> Array:
    """The least gaps [k, N], ascending. Padding after the last point costs nothing."""

    def merge(chunk: Array, nearest: Array) -> Array:
        return _inserted(nearest, _to_chunk(gaps, queries, itself, points, counts, chunk, _INSERTION_CHUNK))

    last = jnp.max(jnp.arange(len(points), dtype=jnp.int32), where=counts, initial=-1)
    nothing = jnp.full((k, len(itself)), jnp.inf, queries.dtype)
    return lax.fori_loop(jnp.int32(0), last // _INSERTION_CHUNK + 1, merge, nothing)


def _by_slabs(k: int, gaps: _Gaps, queries: Array, itself: Array, points: Array, counts: Array) -> Array:
    """As `_by_insertion`, for many queries and Euclidean gaps.

    With all sorted along one axis, a block of queries searches outwards until that axis alone rules out the rest.
    """
    axis, size = jnp.argmax(jnp.ptp(queries, axis=1)), _INSERTION_CHUNK
    along = jnp.where(counts, points[:, axis], jnp.inf)
    order = sort_order(along)
    points, counts, along = points[order], counts[order], along[order]
    itself = jnp.where(itself < 0, -1, unsort(jnp.arange(len(order), dtype=jnp.int32), order)[itself])

    def search(members: Array) -> Array:
        block, own = queries[:, members], itself[members]

        def outwards(way: int, chunk: Array, nearest: Array) -> Array:
            def matters(state: tuple[Array, Array]) -> Array:
                first = state[0] * size
                apart = way * (along[first if way > 0 else first + size - 1] - block[axis])
                return (first >= 0) & (first < len(along)) & (jnp.maximum(apart, 0) ** 2 < state[1][-1]).any()

            def merge(state: tuple[Array, Array]) -> tuple[Array, Array]:
                return state[0] + way, _inserted(state[1], _to_chunk(gaps, block, own, points, counts, state[0], size))

            return lax.while_loop(matters, merge, (chunk, nearest))[1]

        middle = jnp.searchsorted(along, block[axis, _SLAB_QUERIES // 2]).astype(jnp.int32) // size
        return outwards(-1, middle - 1, outwards(1, middle, jnp.full((k, _SLAB_QUERIES), jnp.inf, block.dtype))).T

    turns = sort_order(queries[axis])
    blocks = jnp.pad(turns, (0, -len(turns) % _SLAB_QUERIES), mode="edge").reshape(-1, _SLAB_QUERIES)
    return unsort(lax.map(search, blocks).reshape(-1, k)[: len(turns)], turns).T


def _by_top_k(k: int, gaps: _Gaps, queries: Array, itself: Array, points: Array, counts: Array) -> Array:
    """As `_by_insertion`, in a fixed number of large steps, which suits an accelerator and a large k."""
    size = min(_TOP_K_CHUNK, len(points))

    def merge(nearest: Array, chunk: Array) -> tuple[Array, None]:
        distances = _to_chunk(gaps, queries, itself, points, counts, chunk, size)
        return -lax.top_k(-jnp.concatenate([nearest, distances.T], axis=1), k)[0], None

    chunks = jnp.arange(-(-len(points) // size), dtype=jnp.int32)
    return lax.scan(merge, jnp.full((len(itself), k), jnp.inf, queries.dtype), chunks)[0].T
