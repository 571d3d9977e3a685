"""Pictures of a maze, its robot, and a robot's path."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle, Rectangle, Wedge
from PIL import Image

from jaxevo import files
from jaxevo.analysis.canvas import canvas, picture
from jaxevo.tasks import Bitmap, Maze

_FRAMES = 100
_RED, _BLUE = "#d55e00", "#0072b2"


def draw_maze(axes: Axes, maze: Maze) -> None:
    """The walls, a circle for the robot at the start, and a cross for the goal."""
    if isinstance(maze.walls, Bitmap):
        height, width = np.multiply(maze.walls.pixels.shape, maze.walls.scale)
        axes.imshow(maze.walls.pixels, cmap="gray_r", vmin=0, vmax=1, extent=(0, width, height, 0))
    else:
        axes.add_collection(LineCollection(list(maze.walls.reshape(-1, 2, 2)), colors="black", linewidths=1.5))
    axes.add_patch(Circle(tuple(maze.start), maze.radius, fill=False, color=_RED, linewidth=1.5, zorder=3))
    axes.plot(*maze.goal, "x", color=_RED, markersize=8, markeredgewidth=2, zorder=3)
    axes.set_aspect("equal")
    axes.yaxis.set_inverted(True)


def save_plan(file: Path, maze: Maze, title: str) -> None:
    """The maze, with the robot's lasers as they end at the start, and the circle within which it is solved."""
    seen = np.array([reading[0] for reading in maze.sense(maze.reset(1))[:-4]]) * maze.laser_range
    angles = np.radians(np.add(maze.laser_angles, maze.heading))
    with picture(file, 6, 6) as figure:
        axes = figure.subplots()
        draw_maze(axes, maze)
        ends = maze.start + seen[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
        axes.add_collection(LineCollection([np.array([maze.start, end]) for end in ends], colors=_BLUE, linewidths=1))
        axes.add_patch(Circle(tuple(maze.goal), maze.goal_radius, color=_RED, alpha=0.25))
        axes.set_title(title)


def draw_robot(axes: Axes, maze: Maze) -> None:
    """The robot from above, heading right, with each sensor's input number."""
    for quarter in range(4):
        axes.add_patch(Wedge((0, 0), 1, 90 * quarter, 90 * (quarter + 1), facecolor="#eeeeee", edgecolor="black"))
        middle = 0.55 * np.exp(1j * np.radians(90 * quarter + 45))
        axes.text(
            middle.real,
            middle.imag,
            f"compass\n{len(maze.laser_angles) + quarter}",
            ha="center",
            va="center",
            fontsize=7,
        )
    for number, angle in enumerate(maze.laser_angles):
        ray = np.exp(1j * np.radians(angle))
        axes.arrow(ray.real, ray.imag, ray.real, ray.imag, color=_RED, head_width=0.08)
        if number % -(-len(maze.laser_angles) // 12) == 0:
            axes.text(2.45 * ray.real, 2.35 * ray.imag, f"laser {number}", ha="center", va="center", color=_RED)
    # A faster right wheel raises the heading, which with y pointing down turns away from the top.
    for side, name in ((1, "left"), (-1, "right")):
        axes.add_patch(Rectangle((-0.35, 1.1 * side - 0.1), 0.7, 0.2, color="black"))
        axes.text(-0.1, 1.42 * side, f"{name} wheel", ha="center", va="center")
    axes.set(xlim=(-2.9, 2.9), ylim=(2.6, -2.6), aspect="equal")
    axes.set_axis_off()


def draw_path(axes: Axes, maze: Maze, path: np.ndarray) -> LineCollection:
    """The maze and `path` [steps + 1, 2], coloured by step, with the robot where it ends."""
    draw_maze(axes, maze)
    line = LineCollection(list(np.stack([path[:-1], path[1:]], axis=1)), array=np.arange(len(path) - 1), linewidths=2)
    axes.add_collection(line)
    axes.add_patch(Circle(tuple(path[-1]), maze.radius, color=_BLUE, alpha=0.5))
    axes.autoscale_view()
    return line


def save_path(file: Path, maze: Maze, path: np.ndarray, title: str) -> None:
    """A picture of `path` [steps + 1, 2]; an animation if `file` ends in .gif."""
    if file.suffix.lower() == ".gif":
        _save_animation(file, maze, path, title)
        return
    with picture(file, 5.6, 4.8) as figure:
        axes = figure.subplots()
        figure.colorbar(draw_path(axes, maze, path), label="step")
        axes.set_title(title)


def _save_animation(file: Path, maze: Maze, path: np.ndarray, title: str) -> None:
    with canvas(4.8, 4.8) as figure:
        axes, screen = figure.subplots(), FigureCanvasAgg(figure)
        draw_maze(axes, maze)
        axes.set_title(title)
        (trail,) = axes.plot(*path.T, color=_BLUE, animated=True)
        robot = Circle((0, 0), maze.radius, color=_BLUE, alpha=0.5, animated=True)
        axes.add_artist(robot)
        screen.draw()
        background, frames = screen.copy_from_bbox(figure.bbox), []
        for step in np.unique(np.linspace(0, len(path) - 1, _FRAMES).astype(int)):
            screen.restore_region(background)
            trail.set_data(path[: step + 1].T)
            robot.set_center(tuple(path[step]))
            axes.draw_artist(trail)
            axes.draw_artist(robot)
            frames.append(Image.fromarray(np.asarray(screen.buffer_rgba())).convert("RGB"))
    with files.atomic(file) as output:
        frames[0].save(output, "GIF", save_all=True, append_images=frames[1:], duration=60, loop=0)
