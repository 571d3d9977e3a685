"""Rollouts in other worlds: a bitmap, hundreds of walls, and a user's simulator beside a plain vmap."""

import jax
import jax.numpy as jnp
import numpy as np
from PIL import Image, ImageDraw

import jaxevo as je
from benchmarks.maze import evolved_robots
from benchmarks.measuring import on_cores, once, seconds
from examples import cart_pole
from jaxevo.analysis.tables import Table


def maze_times():
    hard, picture = je.Maze.hard(), Image.new("1", (512, 512))
    for wall in hard.walls.tolist():
        ImageDraw.Draw(picture).line(wall, 1, 2)
    pieces = np.linspace(hard.walls[:, :2], hard.walls[:, 2:], 29)
    mazes = {
        "the hard maze, 11 walls": hard,
        "as a bitmap of 512 × 512": hard.replace(walls=je.Bitmap(np.asarray(picture))),
        "cut into 308 walls": hard.replace(walls=np.concatenate([pieces[:-1], pieces[1:]], axis=2).reshape(-1, 4)),
    }
    robots = evolved_robots(2000)
    return {name: (once(maze.evaluate, robots), seconds(maze.evaluate, robots)) for name, maze in mazes.items()}


def plain_episode(network, key):
    """The same episode as people write it for vmap: one robot, and a dense matrix."""
    neurons = len(network.bias)
    weights = jnp.zeros((neurons, 4 + neurons)).at[network.target - 4, network.source].add(network.weight)

    def one_step(carry, time):
        state, values, total, over = carry
        values = jax.nn.sigmoid(7 * weights @ jnp.concatenate([jnp.stack(state), values]) - network.bias)
        state, _, reward, done = cart_pole.step(state, 2 * values[:1] - 1, jax.random.fold_in(key, time))
        return (state, values, total + reward * ~over, over | done), None

    start = cart_pole.reset(jax.random.fold_in(key, 0))[0], jnp.zeros(neurons), 0.0, False
    return jax.lax.scan(one_step, start, jnp.arange(1, cart_pole.task.steps + 1))[0][2]


def simulator_times():
    """An evolved population, in which nearly all episodes last to the end, so that none is cut short."""
    task, key = cart_pole.task, jax.random.key(0)
    evolved = je.run(je.Experiment(task, je.Graph(), [je.Maximize("fitness")], je.NSGA2(500)), key, 40).population
    # The plain version gets matrices no larger than these networks need.
    networks = evolved.individuals.replace(bias=evolved.individuals.bias[:, : int(evolved.individuals.neurons.max())])

    def plain(networks):
        episodes = jax.vmap(jax.vmap(plain_episode, (None, 0)), (0, None))
        return episodes(networks, jax.random.split(key, task.episodes)).mean(axis=1)

    functions = plain, lambda networks: task.evaluate(networks, key)["fitness"]
    plain, ours = (jax.jit(function, compiler_options=je.compiler_options()) for function in functions)
    assert abs(plain(networks).mean() - ours(networks).mean()) < 5 and ours(networks).mean() > 450
    return seconds(ours, networks), seconds(plain, networks)


def tables():
    times = on_cores(1, maze_times)
    rows = [[name, f"{2 / run:.1f}", f"{first - run:.1f}"] for name, (first, run) in times.items()]
    yield Table("Other worlds", ["maze", "M robot-steps/s", "compiling, s"], rows, "Rollouts on one core.")
    ours, plain = on_cores(1, simulator_times)
    row = [f"{ours * 1e3:.0f}", f"{plain * 1e3:.0f}", f"{plain / ours:.1f}"]
    note = "The cart-pole example: 500 evolved networks, 4 episodes of 500 steps, one core."
    yield Table("A user's simulator", ["ours, ms", "plain vmap, ms", "times as fast"], [row], note)
