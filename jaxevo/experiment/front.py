"""A bounded archive of the non-dominated individuals that a run has seen."""

import jax.numpy as jnp
from jax import Array

from jaxevo.ops import crowding_distance
from jaxevo.ops.pareto import non_dominated
from jaxevo.ops.sorting import sort_order
from jaxevo.protocols import Population


def admit(candidates: Population, costs: Array, capacity: int) -> tuple[Population, Array]:
    """The non-dominated of `candidates`, in `capacity` rows, and how many more of them did not fit.

    `costs` is [rows, M]. Only rows that are `present` count, and of equal points the earliest stays.
    When there is no room the most crowded leave, so the ends of the front stay.
    """
    alive = non_dominated(costs, candidates.present)
    room = crowding_distance(costs, jnp.zeros(len(costs), jnp.int32), alive)
    stays = sort_order(jnp.where(alive, -room, 1))[:capacity]
    front = candidates._replace(present=alive).take(stays)
    return front.blanked(), jnp.maximum(alive.sum(dtype=jnp.int32) - capacity, 0)
