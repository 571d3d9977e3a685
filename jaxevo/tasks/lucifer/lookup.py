"""The 2D-Lookup, judged by histograms alone.

`counts` is always [..., 2, levels, levels]: how many fault-free pixels, then how many fault pixels, have each pair of
levels. A `matrix` is bool[..., levels, levels].
"""

from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike

from jaxevo import hardware

LEVELS = 16
_SMOOTHING = 0.5  # in levels


class Score(NamedTuple):
    """Counts of pixels, and the measures that follow from them, in which 0/0 is 0."""

    hits: Any
    false_alarms: Any
    misses: Any
    rejections: Any

    @property
    def precision(self) -> Array:
        """The paper's blackrefok."""
        return _share(self.hits, self.false_alarms)

    @property
    def recall(self) -> Array:
        """The paper's blackok."""
        return _share(self.hits, self.misses)

    @property
    def specificity(self) -> Array:
        """The paper's whiteok."""
        return _share(self.rejections, self.false_alarms)

    @property
    def f1(self) -> Array:
        return _share(2 * self.hits, self.false_alarms + self.misses)


def _share(part: Array, rest: Array) -> Array:
    return part / (part + rest + (part + rest == 0).astype(part.dtype))


def quantise(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """The level, uint8, of each of an operator's values."""
    steps = (values - np.float32(low)) * np.float32(LEVELS / (high - low))
    return steps.clip(0, LEVELS - 1).astype(np.uint8)


def judge(counts: Any, matrix: Any) -> Score:
    """What `matrix` does to the pixels that were counted. It takes NumPy arrays too."""
    marked, left = (
        (counts * cells[..., None, :, :].astype(counts.dtype)).sum(axis=(-2, -1)) for cells in (matrix, ~matrix)
    )
    return Score(marked[..., 1], marked[..., 0], left[..., 1], left[..., 0])


def best_matrix(counts: Array) -> Array:
    """The matrix with the highest F1.

    It holds the cells whose share of faults is above half of that F1. Dinkelbach's iteration finds it with no sort.
    """
    shares = fault_shares(counts)

    def marked(f1: Array) -> Array:
        return shares > f1[..., None, None] / 2

    def improve(before_and_now: tuple[Array, Array]) -> tuple[Array, Array]:
        f1 = before_and_now[1]
        return f1, jnp.maximum(f1, judge(counts, marked(f1)).f1)

    zero = jnp.zeros_like(shares[..., 0, 0])
    return marked(lax.while_loop(lambda f1s: (f1s[1] > f1s[0]).any(), improve, (zero - 1, zero))[1])


def fault_shares(counts: Array) -> Array:
    """[..., levels, levels]: the share of each cell's pixels that are faults."""
    return _share(counts[..., 1, :, :], counts[..., 0, :, :])


def smoothed(counts: Array) -> Array:
    """`counts` spread over nearby cells, so that a cell with few pixels or none is judged by its neighbours."""
    spread = np.exp(-np.abs(np.subtract.outer(*[np.arange(LEVELS)] * 2)) / _SMOOTHING)
    spread = (spread / spread.sum(axis=0)).astype(np.float32)
    return jnp.einsum("ai,...ij,bj->...ab", spread, counts.astype(jnp.float32), spread, precision="highest")


@hardware.jit("groups")
def joint_histograms(levels: Array, group: ArrayLike, pairs: ArrayLike, groups: int) -> Array:
    """int32[P, groups, levels, levels] for `pairs` int[P, 2] of the rows of `levels` uint8[operators, N].

    `group` int32[N] says where each pixel counts.
    """
    start = jnp.multiply(group, LEVELS**2)

    def count(pair: Array) -> Array:
        cells = start + (levels[pair[0]] * LEVELS + levels[pair[1]]).astype(jnp.int32)
        table = jnp.zeros(groups * LEVELS**2, jnp.int32)
        return table.at[cells].add(1, mode="promise_in_bounds", wrap_negative_indices=False).reshape(-1, LEVELS, LEVELS)

    return lax.map(count, pairs, batch_size=None if hardware.on_cpu() else 64)
