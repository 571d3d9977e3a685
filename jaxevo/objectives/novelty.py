"""Novelty against an archive with an adaptive threshold."""

from typing import Annotated, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxevo.ops.neighbours import Distance, novelty
from jaxevo.ops.sorting import sort_order
from jaxevo.protocols import Report
from jaxevo.settings import Flag, Name, NotNegative, Positive, Settings, Size, one_of, optional, traceable, whole


class Archive(NamedTuple):
    """The state of `Novelty`."""

    behaviours: Array  # float32[capacity, D]; once it is full, entries are overwritten
    added: Array  # int32[]: entries so far, with those that have left
    threshold: Array  # float32[]
    idle: Array  # int32[]: evaluations since the last entry or the last lowering

    @property
    def used(self) -> Array:
        """bool[capacity]: the rows that hold an entry."""
        return jnp.arange(len(self.behaviours), dtype=jnp.int32) < self.added


class Novelty(Settings):
    """Prefer a high mean distance to the `k` nearest behaviours in the archive and the population.

    A new individual enters the archive if its novelty exceeds a threshold, which starts at `threshold`.
    More than `crowded` entries in one generation multiply it by `raise_by`; more than `patience`
    evaluations without an entry multiply it by `lower_by`. The report has `archive_size`,
    `archive_threshold`, and `archive_evictions`: how many entries have made room so far, in an archive of
    `capacity` rows. Who `leaves` is the `"oldest"`, or the `"least novel"` among the entries, which costs capacity².
    Behaviours may have any shape. `distance(a, b)` measures between two; it is Euclidean by default.
    """

    outcome: Name = "behaviour"
    k: Size = 15
    include_population: Flag = True
    threshold: NotNegative = 10.0
    crowded: NotNegative = 4
    raise_by: Positive = 1.05
    patience: NotNegative = 2500
    lower_by: Positive = 0.95
    capacity: Annotated[int, whole(1, 10_000_000)] = 8192
    leaves: Annotated[str, one_of("oldest", "least novel")] = "oldest"
    distance: Annotated[Distance | None, optional(traceable())] = None

    def init(self, value: jax.ShapeDtypeStruct) -> Archive:
        behaviours = jnp.zeros((self.capacity, value.size), jnp.float32)
        return Archive(behaviours, jnp.int32(0), jnp.float32(self.threshold), jnp.int32(0))

    def score(self, state: Archive, values: Array, present: Array, new: Array) -> tuple[Array, Archive, Report]:
        behaviours = values.reshape(len(values), -1).astype(jnp.float32)
        scores = novelty(
            values.astype(jnp.float32),
            state.behaviours,
            self.k,
            present,
            state.used,
            include_population=self.include_population,
            distance=self.distance,
        )
        rows = self._rows_to_overwrite(state, values.shape[1:])
        archive = self._admit(state, rows, behaviours, new & (scores > state.threshold), new.sum(dtype=jnp.int32))
        report = {
            "archive_size": jnp.minimum(archive.added, self.capacity),
            "archive_threshold": archive.threshold,
            "archive_evictions": jnp.maximum(archive.added - self.capacity, 0),
        }
        return -scores, archive, report

    def _rows_to_overwrite(self, archive: Archive, shape: tuple[int, ...]) -> Array:
        """All rows in the order in which new entries take them, the empty ones first."""
        if self.leaves == "oldest":
            return (archive.added + jnp.arange(self.capacity, dtype=jnp.int32)) % self.capacity
        among_entries = novelty(
            archive.behaviours.reshape(-1, *shape), None, self.k, archive.used, distance=self.distance
        )
        return sort_order(jnp.where(archive.used, among_entries, -1))

    def _admit(self, archive: Archive, order: Array, behaviours: Array, enters: Array, evaluations: Array) -> Archive:
        entries = enters.sum(dtype=jnp.int32)
        turn = jnp.cumsum(enters, dtype=jnp.int32) - 1
        # With more entries than rows only the last stay; two writes to one row would have no fixed winner.
        stays = enters & (turn >= entries - self.capacity)
        rows = jnp.where(stays, order[turn % self.capacity], self.capacity)

        idle = jnp.where(entries > 0, 0, archive.idle + evaluations)
        stalled = idle.astype(jnp.float32) > self.patience
        threshold = jnp.where(stalled, archive.threshold * self.lower_by, archive.threshold)
        threshold = jnp.where(entries.astype(jnp.float32) > self.crowded, threshold * self.raise_by, threshold)
        stored = archive.behaviours.at[rows].set(behaviours, mode="drop")
        return Archive(stored, archive.added + entries, threshold, jnp.where(stalled, 0, idle))
