"""The maze as a task, and as a simulator for the episode engine."""

from functools import partial
from typing import Annotated, Any, ClassVar, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxevo.errors import InputError
from jaxevo.genomes import Network
from jaxevo.objectives import Maximize
from jaxevo.protocols import Outcomes
from jaxevo.settings import Number, Positive, Rule, Settings, is_traced, whole
from jaxevo.tasks.episodes import run_episodes
from jaxevo.tasks.maze import rules

MOST_WALLS = 10_000
_LARGEST_COORDINATE = 1e6

# Lehman and Stanley's hard maze, scaled by 2.5 to fill the 512 × 512 units of Mouret's map.
_HARD_WALLS = (
    (12.5, 12.5, 12.5, 500),
    (12.5, 500, 500, 500),
    (500, 500, 500, 12.5),
    (500, 12.5, 12.5, 12.5),
    (12.5, 122.5, 142.5, 132.5),
    (140, 135, 140, 392.5),
    (142.5, 265, 395, 405),
    (192.5, 500, 270, 410),
    (12.5, 200, 82.5, 302.5),
    (500, 365, 217.5, 227.5),
    (140, 137.5, 332.5, 75),
)


def _check_numbers(name: str, value: Any, wanted: str, shape: tuple[int, ...], most: int) -> Any:
    """`value` as a float32 array of `shape`, in which −1 stands for any length up to `most`."""
    if is_traced(value):
        return jnp.asarray(value, jnp.float32)
    try:
        array = np.asarray(value)
        array = array.reshape(shape) if array.size == 0 else array
        fits = array.dtype.kind in "iuf" and array.shape == array.reshape(shape).shape
    except ValueError:
        fits = False
    if not fits or not (np.abs(array) <= _LARGEST_COORDINATE).all():
        raise InputError(f"{name} must be {wanted}, with every number within ±{_LARGEST_COORDINATE:,.0f}")
    if len(array) > most:
        raise InputError(f"{name} has {len(array):,} entries; the limit is {most:,}")
    return array.astype(np.float32)


def _check_angles(name: str, value: Any) -> tuple[float, ...]:
    return tuple(_check_numbers(name, value, "a list of angles in degrees", (-1,), most=64).tolist())


Walls = Annotated[Any, Rule(partial(_check_numbers, wanted="rows of x1 y1 x2 y2", shape=(-1, 4), most=MOST_WALLS))]
Point = Annotated[Any, Rule(partial(_check_numbers, wanted="a point x y", shape=(2,), most=2))]


class Robots(NamedTuple):
    """The state of a block of robots."""

    pose: rules.Pose
    closest: Array  # float32[robots]: the least squared distance to the goal so far


class Maze(Settings):
    """A disc on two wheels, with lasers and a compass, that should reach a goal. y points down.

    The outcomes are `fitness` float32[N], minus the least distance to the goal over the episode, and
    `behaviour` float32[N, 2], the last position. Angles are in degrees, and `speed` is in units a step.
    """

    walls: Walls
    start: Point
    goal: Point
    heading: Number = 0.0
    radius: Positive = 10.0
    speed: Positive = 3.0
    laser_range: Positive = 100.0
    laser_angles: Annotated[tuple[float, ...], Rule(_check_angles, static=True)] = (-45.0, 0.0, 45.0)
    steps: Annotated[int, whole(1, 1_000_000)] = 1000

    outputs: ClassVar[int] = 2
    costly: ClassVar[bool] = True
    criterion: ClassVar[Maximize] = Maximize("fitness")

    def __post_init__(self) -> None:
        super().__post_init__()
        if is_traced(self):
            return
        if not self._cannot_jump():
            raise InputError(
                f"at speed {self.speed:g} a robot of radius {self.radius:g} could jump a wall;"
                " keep the speed below twice the radius"
            )
        with jax.ensure_compile_time_eval():
            if not self._starts_clear():
                raise InputError(f"the start {self.start.tolist()} is within the robot's radius of a wall")

    @classmethod
    def hard(cls, **changes: Any) -> "Maze":
        """The deceptive maze of the paper, with any settings changed."""
        return cls(**{"walls": _HARD_WALLS, "start": (90, 460), "goal": (77.5, 50), **changes})

    @property
    def inputs(self) -> int:
        """How many inputs a network needs: the lasers, then four for the compass."""
        return len(self.laser_angles) + 4

    def evaluate(self, individuals: Network, key: Array | None = None) -> Outcomes:
        """Run one episode for each of N networks. The maze has no noise, so `key` is not used."""
        self._check_networks(individuals)
        return run_episodes(self, individuals)

    def paths(self, networks: Network) -> Array:
        """Every position in the episode of each of N networks: float32[N, steps + 1, 2]."""
        self._check_networks(networks)
        return run_episodes(self, networks, every_step=True)["behaviour"]

    def reset(self, robots: int) -> Robots:
        angle = jnp.radians(self.heading)
        start = (self.start[0], self.start[1], jnp.cos(angle), jnp.sin(angle))
        pose = rules.Pose(*(jnp.full(robots, value, jnp.float32) for value in start))
        return Robots(pose, self._squared_distance_to_goal(pose))

    def sense(self, state: Robots) -> list[Array]:
        lasers = rules.lasers(self.walls, state.pose, self.laser_angles, self.laser_range)
        return [*lasers, *rules.compass(self.goal, state.pose)]

    def act(self, state: Robots, outputs: Array) -> Robots:
        left, right = self.speed * (2 * outputs - 1)
        pose = rules.move(self.walls, state.pose, left, right, self.radius)
        return Robots(pose, jnp.minimum(state.closest, self._squared_distance_to_goal(pose)))

    def measure(self, state: Robots) -> Outcomes:
        outcomes = {"fitness": -jnp.sqrt(state.closest), "behaviour": jnp.stack(state.pose[:2])}
        # Traced settings escape the constructor's checks; an impossible world must not give numbers.
        possible = self._cannot_jump() & self._starts_clear()
        return {name: jnp.where(possible, values, jnp.nan) for name, values in outcomes.items()}

    def _squared_distance_to_goal(self, pose: rules.Pose) -> Array:
        return (pose.x - self.goal[0]) ** 2 + (pose.y - self.goal[1]) ** 2

    def _cannot_jump(self) -> bool:
        return self.speed < 2 * self.radius

    @jax.jit
    def _starts_clear(self) -> Array:
        return rules.clear_of_walls(self.walls, self.start[:1], self.start[1:], self.radius)[0]

    def _check_networks(self, networks: Any) -> None:
        if not isinstance(networks, Network):
            raise InputError(f"Maze needs networks, such as Graph makes, not {type(networks).__name__}")
        if (networks.inputs, networks.outputs) != (self.inputs, self.outputs):
            raise InputError(
                f"Maze needs networks with {self.inputs} inputs and {self.outputs} outputs,"
                f" not {networks.inputs} and {networks.outputs}"
            )
        if networks.links.ndim != 1 or not len(networks.links):
            raise InputError("Maze needs a batch of networks along one axis; for one alone, pass network[None]")
