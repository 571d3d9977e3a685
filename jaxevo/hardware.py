"""What differs between a CPU and an accelerator."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, wraps
from typing import Any

import jax
from jax.custom_batching import sequential_vmap
from jax.extend.core import find_top_trace

with jax.core.eval_context():
    _NOT_TRACING = find_top_trace(())


def on_cpu() -> bool:
    """Whether programs should be shaped for a CPU. Either shape gives right answers on any device."""
    return jax.default_backend() == "cpu"


def compiler_options() -> dict[str, Any]:
    """The `compiler_options` for your own outermost `jax.jit`: on a CPU they allow 512-bit vectors."""
    return {"xla_cpu_prefer_vector_width": 512} if on_cpu() else {}


def jit[**P, R](*static_argnames: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """`jax.jit`, with `compiler_options` whenever the call is outermost, the only place that takes them."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @cache
        def jitted(outermost: bool) -> Callable[P, R]:
            options = compiler_options() if outermost else None
            return jax.jit(function, static_argnames=static_argnames, compiler_options=options)

        @wraps(function)
        def call(*arguments: P.args, **keywords: P.kwargs) -> R:
            return jitted(find_top_trace(()) is _NOT_TRACING)(*arguments, **keywords)

        return call

    return decorate


def workers() -> list[jax.Device]:
    """A device for each thread that should dispatch work: one CPU device takes a thread for each core."""
    devices = jax.local_devices()
    if len(devices) > 1 or not on_cpu():
        return devices
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return devices * (cores or 1)


def in_threads[T, R](function: Callable[[T], R], items: Iterable[T], most: int | None = None) -> Iterator[R]:
    """`map` with a thread for each worker, or `most`. Unlike a pool's, it takes few items ahead of its results."""
    threads = len(workers()[:most])
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def repeat[T](step: Callable[[T], T], state: T, times: int, settled: Callable[[T], Any] | None = None) -> T:
    """Apply `step` so many `times`. A CPU stops once all of `settled(state)` is true, which must change no result.

    On an accelerator such a test would wait for the host at every turn.
    """
    if settled is None or not on_cpu():
        return jax.lax.scan(lambda state, _: (step(state), None), state, length=times)[0]
    return jax.lax.while_loop(
        lambda pair: (pair[0] < times) & ~settled(pair[1]).all(), lambda pair: (pair[0] + 1, step(pair[1])), (0, state)
    )[1]


def in_turn_on_cpu(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make `vmap` of `function` a loop on a CPU, so that each member stays in cache and ends when done."""

    @wraps(function)
    def choose(*arguments: Any) -> Any:
        return (sequential_vmap(function) if on_cpu() else function)(*arguments)

    return choose
