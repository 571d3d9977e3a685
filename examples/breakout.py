"""An environment from an existing JAX suite: MinAtar's Breakout in Pgx. It needs `pip install ".[examples]"`."""

import jax
import jax.numpy as jnp
import pgx

import jaxevo as je

game = pgx.make("minatar-breakout")


def observe(state):
    """From planes of 10 × 10 cells: where the ball is, where it was, and its height, seen from the paddle."""
    paddle, ball, trail = (jnp.argmax(state.observation[..., plane]) for plane in range(3))
    return (ball % 10 - paddle % 10) / 3, (trail % 10 - paddle % 10) / 3, ball // 10 / 9


def reset(key):
    state = game.init(key)
    return state, observe(state)


def step(state, action, key):
    state = game.step(state, jnp.argmax(action), key)
    return state, observe(state), state.rewards, state.terminated


task = je.Simulator(reset, step, outputs=game.num_actions, steps=300, episodes=4)

if __name__ == "__main__":
    network = je.FixedNetwork(task.inputs, task.outputs)
    genome = je.Reals(network.size, low=-2, high=2, decoder=network)
    run = je.run(je.Experiment(task, genome, [je.Maximize("fitness")], je.NSGA2(64)), jax.random.key(0), 20, "fitness")
    print("mean bricks broken, first and last generation:", run.history["fitness"].mean(axis=1)[::19])
