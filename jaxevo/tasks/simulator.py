"""A user's simulator, written for one robot, as a task on the lockstep engine."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, ClassVar, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxevo.errors import InputError
from jaxevo.genomes import Network
from jaxevo.genomes.network import MOST_NEURONS
from jaxevo.objectives import Maximize
from jaxevo.ops.arrays import ordered_mean
from jaxevo.protocols import Outcomes
from jaxevo.settings import Settings, Size, optional, traceable, whole
from jaxevo.tasks.episodes import check_networks, run_episodes
from jaxevo.tasks.function import traced_or_explained


class Simulator(Settings):
    """Drives each network through episodes of your own world, given as JAX functions for one robot:

    - `reset(key)` returns `(state, observation)`, each any pytree of arrays.
    - `step(state, action, key)` returns `(state, observation, reward, done)`. `action` is [outputs], from −1 to 1.
    - `behaviour(state)`, if given, returns numbers that describe where an episode has got to.

    An episode ends when it is `done`, or after `steps`. The outcomes are means over the `episodes`: `fitness`, the sum
    of the rewards; `length`, in steps; and `behaviour`, at the end or at `samples` even times. In one generation all
    individuals meet the same random episodes, so that luck does not tell them apart.
    """

    reset: Annotated[Callable[[Array], tuple[Any, Any]], traceable()]
    step: Annotated[Callable[[Any, Array, Array], tuple[Any, Any, Any, Any]], traceable()]
    outputs: Annotated[int, whole(1, MOST_NEURONS)]
    steps: Annotated[int, whole(1, 1_000_000)]
    episodes: Annotated[int, whole(1, 10_000)] = 1
    behaviour: Annotated[Callable[[Any], Any] | None, optional(traceable())] = None
    samples: Size = 1

    costly: ClassVar[bool] = True
    criterion: ClassVar[Maximize] = Maximize("fitness")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.samples > (self.steps if self.behaviour else 1):
            raise InputError("Simulator.samples needs a behaviour to sample, and at least as many steps")

    @property
    def inputs(self) -> int:
        """How many inputs a network needs: the numbers in an observation."""
        with traced_or_explained("reset"):
            return jax.eval_shape(lambda task: _reset_one(task, jax.random.key(0)).observation, self).size

    def evaluate(self, individuals: Network, key: Array) -> Outcomes:
        """Run the episodes of each of N networks."""
        check_networks(self, individuals)
        count = len(individuals.links)
        keys = jnp.broadcast_to(jax.random.split(_typed(key), self.episodes)[:, None], (self.episodes, count))
        with traced_or_explained("the simulator"):
            episode = partial(run_episodes, _Lockstep(self), individuals, samples=self.samples)
            return jax.tree.map(ordered_mean, jax.vmap(episode)(keys))


class _Episode(NamedTuple):
    state: Any
    observation: Array  # float32[inputs]
    key: Array
    length: Array
    rewards: Array
    done: Array


class _Lockstep(Settings):
    """A simulator's functions, mapped so that the robots are the last axis."""

    task: Simulator

    @property
    def steps(self) -> int:
        return self.task.steps

    def reset(self, robots: int, keys: Any) -> _Episode:
        return jax.vmap(partial(_reset_one, self.task), out_axes=-1)(keys)

    def sense(self, state: _Episode) -> Array:
        return state.observation

    def act(self, state: _Episode, outputs: Array) -> _Episode:
        return jax.vmap(partial(_step_one, self.task), in_axes=-1, out_axes=-1)(state, 2 * outputs - 1)

    def ended(self, state: _Episode) -> Array:
        return state.done

    def measure(self, state: _Episode) -> Outcomes:
        outcomes = {"fitness": state.rewards, "length": state.length.astype(jnp.float32)}
        if describe := self.task.behaviour:
            outcomes["behaviour"] = jax.vmap(lambda one: _numbers(describe(one)), in_axes=-1, out_axes=-1)(state.state)
        return outcomes


def _reset_one(task: Simulator, key: Array) -> _Episode:
    state, observation = _parts("reset", task.reset(jax.random.fold_in(key, 0)), "state", "observation")
    return _Episode(
        jax.tree.map(jnp.asarray, state), _numbers(observation), key, jnp.int32(0), jnp.float32(0), jnp.bool(False)
    )


def _step_one(task: Simulator, episode: _Episode, action: Array) -> _Episode:
    result = task.step(episode.state, action, jax.random.fold_in(episode.key, episode.length + 1))
    state, observation, reward, done = _parts("step", result, "state", "observation", "reward", "done")
    if jnp.size(reward) != 1 or jnp.size(done) != 1:
        raise InputError("step must return one number as the reward, and one truth value for done")
    before, after = (episode.state, episode.observation), (jax.tree.map(jnp.asarray, state), _numbers(observation))
    _check_same_form(before, after)
    rewards = episode.rewards + _numbers(reward)[0]

    def unless_over(old: Array, new: Array) -> Array:
        return jnp.where(episode.done, old, new if new.dtype == old.dtype else new.astype(old.dtype))

    state, observation = jax.tree.map(unless_over, before, after)
    return _Episode(
        state,
        observation,
        episode.key,
        unless_over(episode.length, episode.length + 1),
        unless_over(episode.rewards, rewards),
        episode.done | jnp.asarray(done, bool).reshape(()),
    )


def _parts(function: str, result: Any, *names: str) -> tuple[Any, ...]:
    if type(result) not in (tuple, list) or len(result) != len(names):
        raise InputError(f"{function} must return ({', '.join(names)})")
    return tuple(result)


def _check_same_form(before: Any, after: Any) -> None:
    def form(leaf: Array) -> str:
        return f"{'float' if jnp.issubdtype(leaf.dtype, jnp.floating) else 'int'}{list(leaf.shape)}"

    first, second = (jax.tree.map(form, tree) for tree in (before, after))
    if jax.tree.flatten(first) != jax.tree.flatten(second):
        raise InputError(f"the state and the observation must keep their form: reset gives {first}, and step {second}")


def _numbers(tree: Any) -> Array:
    """Every number in a pytree, float32[count]."""
    if not (leaves := jax.tree.leaves(tree)):
        raise InputError("an observation, a reward or a behaviour must hold at least one number")
    return jnp.concatenate([jnp.asarray(leaf, jnp.float32).reshape(-1) for leaf in leaves])


def _typed(key: Array) -> Array:
    return key if jnp.issubdtype(key.dtype, jax.dtypes.prng_key) else jax.random.wrap_key_data(key)
