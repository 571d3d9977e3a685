"""All that kernels need from Mosaic GPU. It is imported on use, since only a GPU needs it and it loads slowly."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.custom_batching import custom_vmap

THREADS = 128
"""A block of a kernel has so many, and element i of a vector [THREADS] belongs to thread i."""

Ref = Any


def launch(
    body: Callable[..., None],
    blocks: int,
    inputs: Sequence[Array],
    output: jax.ShapeDtypeStruct,
    scratch: Sequence[jax.ShapeDtypeStruct] = (),
    threads_share: bool = False,
) -> Array:
    """Call `body(block, *inputs, output, *scratch)`, with references to the arrays, for all blocks at once.

    Each block has its own `scratch`. If a thread reads what another wrote, say that `threads_share`.
    """

    @custom_vmap
    def start(*inputs: Array) -> Array:
        return _start(body, blocks, inputs, output, scratch, threads_share)

    # Pallas would give the batch an axis of the grid that ends at 65,535.
    @start.def_vmap
    def _(size: int, batched: list[bool], *inputs: Array) -> tuple[Array, bool]:
        @wraps(body)
        def member(block: Array, *refs: Ref) -> None:
            number, block = lax.div(block, blocks), lax.rem(block, blocks)
            stacked = [*batched, True, *[False] * len(scratch)]
            body(block, *(ref.at[number] if many else ref for ref, many in zip(refs, stacked, strict=True)))

        outputs = jax.ShapeDtypeStruct((size, *output.shape), output.dtype)
        return launch(member, size * blocks, inputs, outputs, scratch, threads_share), True

    return start(*inputs)


def _start(
    body: Callable[..., None], blocks: int, inputs: Sequence[Array], output: Any, scratch: Any, threads_share: bool
) -> Array:
    from jax.experimental.pallas import mosaic_gpu

    def kernel(*refs: Ref) -> None:
        body(lax.axis_index("block"), *refs)

    kernel.__name__ = body.__name__
    return mosaic_gpu.kernel(
        kernel,
        out_type=output,
        scratch_types=[mosaic_gpu.SMEM(form.shape, form.dtype) for form in scratch],
        grid=(blocks,),
        grid_names=("block",),
        compiler_params=mosaic_gpu.CompilerParams(
            lowering_semantics=mosaic_gpu.LoweringSemantics.Lane, unsafe_no_auto_barriers=not threads_share
        ),
    )(*inputs)


def take(table: Ref, rows: Array) -> Array:
    """`table[rows[i], i]` for each thread i. `table` is float32[R, THREADS], and `rows` must be in range."""
    from jax.experimental.pallas import mosaic_gpu
    from jax.extend.mlir.dialects import memref

    layout = mosaic_gpu.Layout.WG_STRIDED((THREADS,), vec_size=1)
    result = mosaic_gpu.ShapeDtypeStruct((THREADS,), table.dtype, layout=layout)

    @mosaic_gpu.inline_mgpu(arg_types=(mosaic_gpu.RefType(), layout), return_type=result)
    def load(_: Any, table: Ref, rows: Any) -> Any:
        return rows.foreach(lambda row, thread: memref.load(table, [_as_index(row), *thread]), create_array=True)

    return load(table, rows)


def put(table: Ref, rows: Array, values: Array) -> None:
    """Set what `take` reads."""
    from jax.experimental.pallas import mosaic_gpu
    from jax.extend.mlir.dialects import memref, vector

    layout = mosaic_gpu.Layout.WG_STRIDED((THREADS,), vec_size=1)

    @mosaic_gpu.inline_mgpu(arg_types=(mosaic_gpu.RefType(), layout, layout))
    def store(_: Any, table: Ref, rows: Any, values: Any) -> None:
        value = vector.extract(values.registers.item(), [], [0])
        rows.foreach(lambda row, thread: memref.store(value, table, [_as_index(row), *thread]))

    store(table, rows, values)


def _as_index(number: Any) -> Any:
    from jax.extend.mlir import ir
    from jax.extend.mlir.dialects import arith

    return arith.index_cast(ir.IndexType.get(), number)


def in_blocks(array: Array) -> Array:
    """[rows, N] as [blocks, rows, THREADS], filled up with copies of the last column."""
    padded = jnp.pad(array, ((0, 0), (0, -array.shape[1] % THREADS)), mode="edge")
    return padded.reshape(len(array), -1, THREADS).swapaxes(0, 1)


def from_blocks(array: Array, count: int) -> Array:
    """[blocks, ..., THREADS] as [..., count]."""
    return lax.collapse(jnp.moveaxis(array, 0, -2), -2)[..., :count]
