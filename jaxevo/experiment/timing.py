"""How long things take, with compiling, running and memory apart."""

import statistics
from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxevo import hardware
from jaxevo.experiment import generation
from jaxevo.experiment.definition import Experiment
from jaxevo.experiment.generation import Proposal, State
from jaxevo.experiment.loop import Run, run
from jaxevo.protocols import Population
from jaxevo.settings import check_whole


class Timing(NamedTuple):
    """`seconds` is the median of some repeats. `peak_bytes` is XLA's count of a program's buffers."""

    seconds: float
    least_seconds: float
    most_seconds: float
    compile_seconds: float = 0.0
    peak_bytes: int | None = None


def time_calls(call: Callable[[], Any], repeats: int) -> tuple[Timing, Any]:
    """How long `call()` takes until its result is there, and that result."""
    times = []
    for _ in range(repeats):
        started = perf_counter()
        result = jax.block_until_ready(call())
        times.append(perf_counter() - started)
    return Timing(statistics.median(times), min(times), max(times)), result


def time_program(function: Callable[..., Any], *arguments: Any, repeats: int, workers: int = 1) -> tuple[Timing, Any]:
    """Compile `function`, and time it with a copy on each of so many `workers` at once. Also gives one's result."""
    devices = hardware.workers()[:workers]
    placed = {device: jax.device_put(arguments, device) for device in devices}
    jitted = jax.jit(function, compiler_options=hardware.compiler_options())
    compiling, programs = time_calls(lambda: {d: jitted.lower(*placed[d]).compile() for d in placed}, 1)

    def call(device: jax.Device) -> Any:
        return jax.block_until_ready(programs[device](*placed[device]))

    on_each = hardware.in_threads if len(devices) > 1 else map
    timing, results = time_calls(lambda: list(on_each(call, devices)), repeats)
    memory = programs[devices[0]].memory_analysis()
    peak = memory.argument_size_in_bytes + memory.temp_size_in_bytes + memory.output_size_in_bytes
    return timing._replace(compile_seconds=compiling.seconds, peak_bytes=peak), results[0]


def time_runs(
    experiment: Experiment, seeds: int, generations: int, repeats: int, workers: int = 1
) -> tuple[Timing, Run]:
    """`time_program` for `run` under `vmap`, on seeds 0 … `seeds` − 1."""
    runs = jax.vmap(lambda seed: run(experiment, jax.random.key(seed), generations))
    return time_program(runs, jnp.arange(seeds, dtype=jnp.uint32), repeats=repeats, workers=workers)


def time_experiment(experiment: Experiment, seeds: int, generations: int, repeats: int = 3) -> dict[str, Timing]:
    """Time a batch of runs on one core or device, and see where a generation's time goes.

    The entry `"runs"` is for all generations. The others are the stages of one more, each compiled alone:
    `"vary"`, `"evaluate"`, `"score"`, `"select"`, and `"report"`, which keeps the best, the front and the metrics.
    """
    seeds, repeats = check_whole("seeds", seeds, 1, 1_000_000), check_whole("repeats", repeats)
    whole, runs = time_runs(experiment, seeds, generations, repeats)
    timings, genome = {"runs": whole}, experiment.search.sized_genome

    def stage(name: str, function: Callable[..., Any], *arguments: Any) -> Any:
        timings[name], result = time_program(jax.vmap(function), runs.state, *arguments, repeats=5 * repeats)
        return result

    def vary(state: State) -> Any:
        return experiment.algorithm.ask(state.algorithm, state.keys.ask, genome)

    def evaluate(state: State, individuals: Any) -> Any:
        return experiment.task.evaluate(genome.decode(individuals), state.keys.task)

    def score(state: State, new: Population) -> Any:
        return generation.score(experiment, state.objectives, state.algorithm.kept.joined(new))

    def select(state: State, new: Population, scores: Array) -> Any:
        return experiment.algorithm.tell(state.algorithm, state.keys.tell, state.algorithm.kept.joined(new), scores)

    def report(state: State, proposal: Proposal) -> Any:
        after, entries = generation.take_stock(experiment, state, proposal, [])
        return after.best, after.front, entries

    individuals, counts = stage("vary", vary)
    outcomes = stage("evaluate", evaluate, individuals)
    proposal = Proposal(individuals, outcomes, counts)
    new = jax.vmap(lambda one: one.population)(proposal)
    stage("select", select, new, stage("score", score, new)[0])
    stage("report", report, proposal)
    return timings
