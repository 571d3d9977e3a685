"""The maze as a task, and as a world for the episode engine."""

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
from jaxevo.settings import Number, Positive, Rule, Settings, Size, check_number, is_traced, whole
from jaxevo.tasks.episodes import check_networks, run_episodes
from jaxevo.tasks.maze import bitmap, rules
from jaxevo.tasks.maze.bitmap import Bitmap
from jaxevo.tasks.maze.layouts import LAYOUTS

MOST_WALLS = 10_000
MOST_LASERS = 720
_LARGEST_COORDINATE = 1e6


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
    return tuple(_check_numbers(name, value, "a list of angles in degrees", (-1,), most=MOST_LASERS).tolist())


def _check_walls(name: str, value: Any) -> Any:
    return (
        value if isinstance(value, Bitmap) else _check_numbers(name, value, "rows of x1 y1 x2 y2", (-1, 4), MOST_WALLS)
    )


def _check_ranges(name: str, value: Any) -> Any:
    check = partial(check_number, name, wanted="a number above 0, or one for each laser", holds=lambda reach: reach > 0)
    is_list = isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1
    return np.array([check(reach) for reach in value]) if is_list and not is_traced(value) else check(value)


Point = Annotated[Any, Rule(partial(_check_numbers, wanted="a point x y", shape=(2,), most=2))]


class Robots(NamedTuple):
    """The state of a block of robots."""

    pose: rules.Pose
    closest: Array  # float32[robots]: the least squared distance to the goal so far


class Maze(Settings):
    """A disc on two wheels, with lasers and a compass, that should reach a goal. y points down.

    `walls` is rows of x1 y1 x2 y2, or a `Bitmap`. Angles are in degrees, and `speed` is in units a step. The outcomes
    are `fitness` float32[N], minus the least distance to the goal over the episode, and `behaviour` float32[N, 2], the
    last position; with several `samples` it is [N, samples, 2], at even times. The maze counts as solved within
    `goal_radius` of the goal.
    """

    walls: Annotated[Any, Rule(_check_walls)]
    start: Point
    goal: Point
    heading: Number = 0.0
    radius: Positive = 10.0
    speed: Positive = 3.0
    laser_range: Annotated[Any, Rule(_check_ranges)] = 100.0
    laser_angles: Annotated[tuple[float, ...], Rule(_check_angles, static=True)] = (-45.0, 0.0, 45.0)
    steps: Annotated[int, whole(1, 1_000_000)] = 1000
    samples: Size = 1
    goal_radius: Positive = 10.0

    outputs: ClassVar[int] = 2
    costly: ClassVar[bool] = True
    criterion: ClassVar[Maximize] = Maximize("fitness")

    def __post_init__(self) -> None:
        super().__post_init__()
        if np.shape(self.laser_range) not in ((), (len(self.laser_angles),)):
            raise InputError(f"laser_range must be one number, or {len(self.laser_angles)}: one for each laser")
        if self.samples > self.steps:
            raise InputError(f"there cannot be more samples than the {self.steps} steps")
        if is_traced(self):
            return
        if self.speed >= self._jumping_speed:
            raise InputError(
                f"at speed {self.speed:g} a robot of radius {self.radius:g} could jump a wall;"
                f" keep the speed below {self._jumping_speed:g}"
            )
        with jax.ensure_compile_time_eval():
            if not self._starts_clear():
                x, y = self.start
                raise InputError(f"the start ({x:g}, {y:g}) is inside a wall, or within the robot's radius of a wall")

    @classmethod
    def hard(cls, **changes: Any) -> "Maze":
        """The deceptive maze of the paper, with any settings changed."""
        return cls(**LAYOUTS["hard"] | changes)

    @property
    def inputs(self) -> int:
        """How many inputs a network needs: the lasers, then four for the compass."""
        return len(self.laser_angles) + 4

    def evaluate(self, individuals: Network, key: Array | None = None) -> Outcomes:
        """Run one episode for each of N networks. The maze has no noise, so `key` is not used."""
        check_networks(self, individuals)
        return run_episodes(self, individuals, samples=self.samples)

    def paths(self, networks: Network) -> Array:
        """Every position in the episode of each of N networks: float32[N, steps + 1, 2]."""
        check_networks(self, networks)
        later = run_episodes(self, networks, samples=self.steps)["behaviour"].reshape(-1, self.steps, 2)
        return jnp.concatenate([jnp.broadcast_to(self.start, (len(later), 1, 2)), later], axis=1)

    def is_clear(self, x: Array, y: Array) -> Array:
        """bool[N]: whether a robot fits at each position."""
        return self._geometry.clear_of_walls(self.walls, x, y, self.radius)

    def reset(self, robots: int, keys: Array | None = None) -> Robots:
        angle = jnp.radians(self.heading)
        start = (self.start[0], self.start[1], jnp.cos(angle), jnp.sin(angle))
        pose = rules.Pose(*(jnp.full(robots, value, jnp.float32) for value in start))
        return Robots(pose, self._squared_distance_to_goal(pose))

    def sense(self, state: Robots) -> list[Array]:
        differ = np.ndim(self.laser_range) > 0
        reach = jnp.max(self.laser_range, initial=1e-30) if differ else self.laser_range
        lasers = self._geometry.lasers(self.walls, state.pose, self.laser_angles, reach)
        if differ:
            lasers = [jnp.minimum(seen * (reach / own), 1) for seen, own in zip(lasers, self.laser_range, strict=True)]
        return [*lasers, *rules.compass(self.goal, state.pose)]

    def act(self, state: Robots, outputs: Array) -> Robots:
        left, right = self.speed * (2 * outputs - 1)
        pose = rules.move(self.is_clear, state.pose, left, right, self.radius)
        return Robots(pose, jnp.minimum(state.closest, self._squared_distance_to_goal(pose)))

    def ended(self, state: Robots) -> None:
        return None

    def measure(self, state: Robots) -> Outcomes:
        outcomes = {"fitness": -jnp.sqrt(state.closest), "behaviour": jnp.stack(state.pose[:2])}
        # Traced settings escape the constructor's checks; an impossible world must not give numbers.
        possible = (self.speed < self._jumping_speed) & self._starts_clear()
        return {name: jnp.where(possible, values, jnp.nan) for name, values in outcomes.items()}

    @property
    def _geometry(self) -> Any:
        return bitmap if isinstance(self.walls, Bitmap) else rules

    @property
    def _jumping_speed(self) -> Any:
        return 2 * (self.radius - (self.walls.slack if isinstance(self.walls, Bitmap) else 0))

    def _squared_distance_to_goal(self, pose: rules.Pose) -> Array:
        return (pose.x - self.goal[0]) ** 2 + (pose.y - self.goal[1]) ** 2

    @jax.jit
    def _starts_clear(self) -> Array:
        return self.is_clear(self.start[:1], self.start[1:])[0]
