"""A simulator from nothing: balance a pole on a cart (Barto, Sutton and Anderson, 1983)."""

import jax
import jax.numpy as jnp

import jaxevo as je


def reset(key):
    state = tuple(jax.random.uniform(key, (4,), minval=-0.05, maxval=0.05))
    return state, state


def step(state, action, key):
    x, speed, angle, spin = state
    push = (10 * action[0] + 0.05 * spin**2 * jnp.sin(angle)) / 1.1
    turning = (9.8 * jnp.sin(angle) - push * jnp.cos(angle)) / (2 / 3 - 0.05 * jnp.cos(angle) ** 2 / 1.1)
    acceleration = push - 0.05 * turning * jnp.cos(angle) / 1.1
    state = x + 0.02 * speed, speed + 0.02 * acceleration, angle + 0.02 * spin, spin + 0.02 * turning
    return state, state, 1.0, (jnp.abs(state[0]) > 2.4) | (jnp.abs(state[2]) > 0.21)


task = je.Simulator(reset, step, outputs=1, steps=500, episodes=4)

if __name__ == "__main__":
    experiment = je.Experiment(task, je.Graph(), [je.Maximize("fitness")], je.NSGA2(100))
    best = je.run(experiment, jax.random.key(0), generations=30).best.individual
    unseen = task.replace(episodes=100).evaluate(best[None], jax.random.key(1))
    print(f"on 100 new episodes the pole stays up for {unseen['fitness'][0]:.0f} of 500 steps")
