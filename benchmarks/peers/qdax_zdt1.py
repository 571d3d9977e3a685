"""QDax's NSGA-II on ZDT1: the seconds for a run, and the last populations' objectives."""

import json
import sys
import timeit
from functools import partial

import jax
import jax.numpy as jnp
from qdax.baselines.nsga2 import NSGA2
from qdax.core.emitters.mutation_operators import polynomial_crossover, polynomial_mutation
from qdax.core.emitters.standard_emitters import MixingEmitter

POPULATION, GENERATIONS, SEEDS = map(int, sys.argv[1:])


def minus_zdt1(x, _key):
    g = 1 + 9 * x[:, 1:].mean(axis=1)
    return -jnp.stack([x[:, 0], g - jnp.sqrt(x[:, 0] * g)], axis=1), {}


def last_population(key):
    mutation = partial(polynomial_mutation, proportion_to_mutate=0.1, eta=20.0, minval=0.0, maxval=1.0)
    crossover = partial(polynomial_crossover, proportion_var_to_change=0.5)
    search = NSGA2(minus_zdt1, MixingEmitter(mutation, crossover, 0.3, POPULATION), lambda _: {})
    keys = jax.random.split(key, 3)
    first = jax.random.uniform(keys[0], (POPULATION, 30))
    repertoire, state, _ = search.init(first, POPULATION, keys[1])
    # Its init leaves a placeholder of infinite cost, which spoils all crowding distances from then on.
    repertoire = repertoire.replace(genotypes=first, fitnesses=minus_zdt1(first, None)[0])
    return -jax.lax.scan(search.scan_update, (repertoire, state, keys[2]), length=GENERATIONS - 1)[0][0].fitnesses


if __name__ == "__main__":
    keys = jax.random.split(jax.random.key(0), SEEDS)
    ways = [jax.jit(jax.vmap(last_population)), jax.jit(partial(jax.lax.map, last_population))]
    seconds = min(min(timeit.repeat(lambda way=way: way(keys).block_until_ready(), number=1, repeat=2)) for way in ways)
    print(json.dumps([seconds / SEEDS, ways[1](keys).tolist()]))
