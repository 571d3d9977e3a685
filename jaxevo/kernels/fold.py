"""A loop over the rows of a table, as one kernel with a thread for each column of its state."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import Array, lax

from jaxevo.kernels import mosaic
from jaxevo.kernels.mosaic import Ref
from jaxevo.kernels.spelling import spelled_out

_ROWS_A_TURN = 4


def fold(step: Callable[[Array, Array, Array], Array], state: Array, own: Array, rows: Array, count: Array) -> Array:
    """`state` [S, N] after `step(state, own, row)` for at least the first `count` of `rows` [P, E], in order.

    `own` is [D, N], and `step` sees one column of it and of `state`. All is float32, and a row of infinities must
    change nothing.
    """
    sizes = len(state), len(own), rows.shape[1]

    def fold_rows(block: Array, state: Ref, own: Ref, rows: Ref, turns: Ref, result: Ref) -> None:
        steps = spelled_out(lambda _, state, own, row: step(state[:, None], own[:, None], row), [], *sizes)
        first, mine = ([table[block, place] for place in range(table.shape[1])] for table in (state, own))

        def some_rows(turn: Array, state: list[Array]) -> list[Array]:
            for row in [[rows[turn, row, place] for place in range(sizes[2])] for row in range(_ROWS_A_TURN)]:
                state = steps(state, mine, row)
            return state

        for place, number in enumerate(lax.fori_loop(0, turns[0], some_rows, first)):
            result[block, place] = number

    rows = jnp.pad(rows, ((0, -len(rows) % _ROWS_A_TURN), (0, 0)), constant_values=jnp.inf)
    first, turns = mosaic.in_blocks(state), (count[None] + _ROWS_A_TURN - 1) // _ROWS_A_TURN
    inputs = first, mosaic.in_blocks(own), rows.reshape(-1, _ROWS_A_TURN, sizes[2]), turns
    result = mosaic.launch(fold_rows, len(first), inputs, jax.ShapeDtypeStruct(first.shape, jnp.float32))
    return mosaic.from_blocks(result, state.shape[1])
