"""Kheperax's robot-steps a second in its own maze, with its own networks, at its best batch.

The argument is the number of CPU devices over which to spread the robots.
"""

import sys
import timeit

import jax

DEVICES = int(sys.argv[1])
jax.config.update("jax_num_cpu_devices", DEVICES)


def rate(robots):
    from kheperax.tasks.config import KheperaxConfig  # it starts JAX, which must know its devices by then
    from kheperax.tasks.main import KheperaxTask

    settings, key = KheperaxConfig.get_default(), jax.random.PRNGKey(0)
    world, network, scoring = KheperaxTask.create_default_task(settings, random_key=key)
    blank = jax.numpy.zeros(world.observation_size)
    weights = jax.pmap(jax.vmap(lambda key: network.init(key, blank)))(jax.random.split(key, (DEVICES, robots)))
    rollouts = jax.pmap(lambda weights: scoring(weights, key)[:2])
    seconds = min(timeit.repeat(lambda: jax.block_until_ready(rollouts(weights)), number=1, repeat=4))
    return DEVICES * robots * settings.episode_length / seconds


if __name__ == "__main__":
    print(max(map(rate, (200, 1600))))
