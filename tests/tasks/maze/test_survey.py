import math

import pytest

import jaxevo as je
from jaxevo.tasks.maze.layouts import LAYOUTS
from jaxevo.tasks.maze.maze_file import maze_to_json

BORDER = LAYOUTS["hard"]["walls"][:4]


def test_an_empty_room_is_honest_a_detour_is_not_and_a_closed_one_has_no_route():
    def survey(*walls):
        return je.survey_maze(je.Maze([*BORDER, *walls], (100, 200), (100, 100)))

    assert survey() == pytest.approx((100, 0), abs=0.02)
    detour = survey((12.5, 150, 400, 150))
    # Eight directions make a slanting line up to 8% longer.
    assert 1 <= detour.route / (2 * math.hypot(300, 40) + 10 * math.pi) < 1.1 and detour.deceptiveness > 0.3
    assert survey((12.5, 150, 500, 150)).route == math.inf


@pytest.mark.parametrize("name", LAYOUTS)
def test_built_in_mazes_can_be_driven_in_time(name):
    maze = je.load_maze(name)
    assert je.survey_maze(maze).route < 0.6 * maze.steps * maze.speed


@pytest.mark.parametrize(("seed", "rooms", "wanted"), [(0, 4, (0, 0.2)), (1, 4, (0.8, 2)), (2, 6, (0.4, 0.6))])
def test_a_generated_maze_follows_its_seed_and_has_the_deceptiveness_asked_for(seed, rooms, wanted):
    maze = je.generate_maze(seed, rooms, wanted)
    route, deceptiveness = je.survey_maze(maze)
    assert 600 <= route <= 1500 and wanted[0] <= deceptiveness <= wanted[1] and len(maze.walls) == 4 + (rooms - 1) ** 2
    again, other = (maze_to_json(je.generate_maze(number, rooms, wanted)) for number in (seed, seed + 1))
    assert again == maze_to_json(maze) != other
