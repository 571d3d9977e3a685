"""One robot in float64, straight from the description in docs/maze.md: the oracle for the maze."""

import math

import numpy as np


def distance_to_wall(x, y, x1, y1, x2, y2):
    length = (x2 - x1) ** 2 + (y2 - y1) ** 2
    along = min(1, max(0, ((x - x1) * (x2 - x1) + (y - y1) * (y2 - y1)) / length)) if length else 0
    return math.dist((x, y), (x1 + along * (x2 - x1), y1 + along * (y2 - y1)))


def laser(walls, x, y, angle, reach):
    hits = [reach]
    for x1, y1, x2, y2 in walls:
        system = np.array([[math.cos(angle), x1 - x2], [math.sin(angle), y1 - y2]])
        if abs(np.linalg.det(system)) > 1e-12:
            distance, along = np.linalg.solve(system, [x1 - x, y1 - y])
            hits += [distance] * bool(distance >= 0 and 0 <= along <= 1)
    return min(hits) / reach


def path(maze, network):
    walls, (x, y), (goal_x, goal_y) = maze.walls.tolist(), maze.start.tolist(), maze.goal.tolist()
    radius, speed, heading = float(maze.radius), float(maze.speed), math.radians(maze.heading)
    links, biases = network.link_list(), network.bias.tolist()[: int(network.neurons)]
    neurons, positions = [0.0] * len(biases), [(x, y)]
    for _ in range(maze.steps):
        bearing = math.degrees(math.atan2(goal_y - y, goal_x - x) - heading) % 360
        nodes = [laser(walls, x, y, heading + math.radians(a), float(maze.laser_range)) for a in maze.laser_angles]
        nodes += [float(bearing // 90 == quarter) for quarter in range(4)] + neurons
        drives = [sum(w * nodes[s] for s, t, w in links if t == maze.inputs + i) for i in range(len(biases))]
        neurons = [1 / (1 + math.exp(bias - 7 * drive)) for bias, drive in zip(biases, drives, strict=True)]
        left, right = (speed * (2 * output - 1) for output in neurons[:2])
        half = (right - left) / (4 * radius)
        chord = (left + right) / 2 * np.sinc(half / math.pi)
        new = x + chord * math.cos(heading + half), y + chord * math.sin(heading + half)
        heading += 2 * half
        if all(distance_to_wall(*new, *wall) > radius for wall in walls):
            x, y = new
        positions.append((x, y))
    return np.array(positions)
