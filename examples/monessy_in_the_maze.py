"""The two papers' parts combine: Monessy drives the maze robot, by fitness and novelty, with a fixed network."""

import jax

import jaxevo as je

maze = je.Maze.hard()
network = je.FixedNetwork(maze.inputs, maze.outputs, hidden=4)
experiment = je.Experiment(
    task=maze,
    genome=je.Reals(network.size, low=-2, high=2, decoder=network),
    objectives=[je.Maximize("fitness"), je.Novelty("behaviour")],
    algorithm=je.Nessy(population=200),
)
best = je.run(experiment, jax.random.key(0), generations=100).best
print(f"came within {-best.outcomes['fitness']:.1f} units of the goal, in generation {best.generation}")
