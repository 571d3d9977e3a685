"""An evolution strategy (Salimans and others, 2017) whose update is any optax optimiser."""

from typing import Annotated, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from jax.flatten_util import ravel_pytree

from jaxevo.algorithms.constraints import newest_with_costs
from jaxevo.errors import InputError
from jaxevo.ops.arrays import ordered_mean, ordered_sum
from jaxevo.ops.draws import random_normals
from jaxevo.ops.sorting import mean_ranks
from jaxevo.protocols import Bounded, Genome, OutcomeForms, Population, Report
from jaxevo.settings import Flag, PopulationSize, Positive, Rule, Settings, is_traced, number, optional

_LEARNING_RATE = 0.05


def _check_optimizer(name: str, value: Any) -> Any:
    if not isinstance(value, optax.GradientTransformation) and not callable(value):
        raise InputError(f"{name} must be from optax, such as optax.adam(0.01) or optax.adam, not {value!r:.60}")
    return value


def _check_vector(name: str, tree: Any) -> Any:
    try:
        vector = ravel_pytree(jax.tree.map(lambda leaf: jnp.asarray(leaf, jnp.float32), tree))[0]
    except (TypeError, ValueError):
        vector = jnp.array([jnp.nan])
    if not is_traced(vector) and not np.isfinite(np.asarray(vector)).all():
        raise InputError(f"{name} must be finite numbers, not {tree!r:.60}")
    return vector


class ESState(NamedTuple):
    """L genes."""

    kept: Population
    centre: Array  # float32[L]
    gradient: Array  # float32[L]: the last estimate, of the cost
    optimizer: Any
    bounds: tuple[Array, Array]


class ES(Settings):
    """Samples mirrored pairs around a centre, with spread `sigma`, and moves the centre down the estimated gradient.

    `optimizer` is an optax optimiser; or a function such as `optax.adam` that makes one from `learning_rate` (0.05 by
    default), and then a grid over that rate is one compilation. With `shaping`, each objective's scores become ranks
    from −0.5 to 0.5. The objectives are then blended by `weights`, equally by default. The centre begins at `start`,
    a vector or a pytree, or else at random. In an odd population the last individual is the centre.
    """

    population: PopulationSize = 100
    optimizer: Annotated[Any, Rule(_check_optimizer, static=True)] = optax.adam
    learning_rate: Annotated[float | None, optional(number("a number above 0", lambda rate: rate > 0))] = None
    sigma: Positive = 0.1
    shaping: Flag = True
    weights: Annotated[Any, optional(Rule(_check_vector))] = None
    start: Annotated[Any, optional(Rule(_check_vector))] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.learning_rate is not None and not callable(self.optimizer):
            raise InputError("this optimizer has its own learning rate; for ES.learning_rate, pass optax.adam uncalled")

    def init(self, key: Array, genome: Genome, outcomes: OutcomeForms) -> ESState:
        if not isinstance(genome, Bounded):
            raise InputError(f"ES needs a genome of real numbers, Reals, not {type(genome).__name__}")
        centre = genome.sample(key, 1)[0]
        if self.start is not None:
            if self.start.shape != centre.shape:
                raise InputError(f"ES.start has {self.start.size} numbers, but the genome has {centre.size}")
            centre = jnp.clip(self.start[None], *genome.bounds)[0]
        kept = Population.unevaluated(jnp.zeros((self.population, *centre.shape), jnp.float32), outcomes)
        return ESState(kept, centre, jnp.zeros_like(centre), self._optimizer.init(centre), genome.bounds)

    def ask(self, state: ESState, key: Array, genome: Genome) -> tuple[Array, Report]:
        noise = self.sigma * random_normals(key, self.population // 2, len(state.centre))
        offsets = jnp.concatenate([noise, -noise, jnp.zeros_like(noise[: self.population % 2])])
        return jnp.clip(state.centre[None] + offsets, *state.bounds), {}

    def tell(self, state: ESState, key: Array, candidates: Population, scores: Array) -> ESState:
        new, costs = newest_with_costs(candidates, scores, self.population)
        weights = jnp.ones(costs.shape[1], jnp.float32) if self.weights is None else self.weights
        if weights.shape != costs.shape[1:]:
            raise InputError(f"ES has {weights.size} weights, but there are {costs.shape[1]} objectives")
        costs = ordered_sum((weights / ordered_sum(jnp.abs(weights)))[:, None] * jax.vmap(self._shaped)(costs.T))

        pairs = self.population // 2
        ahead, behind = slice(pairs), slice(pairs, 2 * pairs)
        spans, rises = new.individuals[ahead] - new.individuals[behind], costs[ahead] - costs[behind]
        gradient = ordered_mean(rises[:, None] * spans) * (0.25 / self.sigma**2)
        with jax.numpy_dtype_promotion("standard"):  # optax raises floats to the power of its step count
            updates, optimizer = self._optimizer.update(gradient, state.optimizer, state.centre)
        centre = jnp.clip((state.centre + updates)[None], *state.bounds)[0]
        return ESState(new, centre, gradient, optimizer, state.bounds)

    @property
    def _optimizer(self) -> optax.GradientTransformation:
        rate = _LEARNING_RATE if self.learning_rate is None else self.learning_rate
        return self.optimizer(rate) if callable(self.optimizer) else self.optimizer

    def _shaped(self, costs: Array) -> Array:
        if self.shaping:
            return mean_ranks(costs) * (1 / (len(costs) - 1)) - 0.5
        # One infinite cost would spoil the centre for good, so it counts as the nearest finite one.
        finite = jnp.isfinite(costs)
        least, most = costs.min(where=finite, initial=jnp.inf), costs.max(where=finite, initial=-jnp.inf)
        return jnp.where(finite.any(), jnp.clip(costs, least, most), 0)
