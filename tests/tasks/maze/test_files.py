import io
import json

import numpy as np
import pytest
from PIL import Image

import jaxevo as je
from jaxevo.tasks.maze.maze_file import maze_to_json
from tests.helpers import public

pytestmark = pytest.mark.usefixtures("quick_compiling")

WALLS = "0 0 200 0\n200 0 200 100\n100 0 100 60.5\n"
TEXT = "3\n30 40\n90\n170 30\n" + WALLS
EXPECTED = je.Maze(
    [(0, 0, 200, 0), (200, 0, 200, 100), (100, 0, 100, 60.5)], (30, 40), (170, 30), 90, 8, steps=400, goal_radius=5
)
XML = """<?xml version="1.0"?>
<fastsim>
  <map name="room.pbm" size="300"/>
  <robot x="60" y="50" theta="45" diameter="12"/>
  <goal x="250" y="40" color="0" diameter="7"/>
  <laser range="80" angle="45"/> <laser range="80" angle="-30"/>
</fastsim>"""
ROOM = np.arange(150)[None].repeat(100, 0) == 75


@pytest.fixture
def load(tmp_path):
    Image.fromarray(~ROOM).save(tmp_path / "room.pbm")

    def write_and_load(content, name="maze.txt", **changes):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return je.load_maze(tmp_path / name, **changes)

    return write_and_load


def picture(pixels, kind="PNG"):
    Image.fromarray(pixels).save(content := io.BytesIO(), kind)
    return content.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace(" ", "\t").replace("\n", " \n\n"),
        TEXT.replace(" ", ","),
        TEXT.replace(" ", ", ").replace("3\n", "3.0,,,\n,,,\n"),
        TEXT.replace(" ", ";").replace(".", ","),
        TEXT.replace(".", ",").replace("30 40", "30,0 40,0"),
        "My maze, version 2\n# walls\n" + TEXT.replace("90\n", "90 // down\n"),
        ("# café\n" + TEXT).encode("latin-1"),
        TEXT.replace("\n", " "),
        "3 30 40 90 170 30\n" + WALLS,
        "3\n30 40\n90\n170 30\n5 5\n" + WALLS,
        "400\n3\n30 40\n90\n170 30\n5 5\n" + WALLS,
        "0\n400\n3\n30 40\n90\n170 30 5 5\n" + WALLS,
        TEXT + "2\n1 2\n3 4\n",
        TEXT + "\n1\n1 2 3 4\n",
        TEXT + "0\n",
        (TEXT + "2 1 2 3 4").replace("\n", " "),
    ],
)
def test_every_form_of_lehmans_text_gives_the_same_maze(load, text):
    assert maze_to_json(load(text)) == maze_to_json(EXPECTED)


def test_the_files_step_limit_and_the_callers_changes_hold(load):
    maze = load("1\n650\n3\n30 40\n90\n170 30\n5 5\n" + WALLS, radius=6)
    assert (maze.steps, maze.radius) == (650, 6)


@pytest.mark.parametrize(
    "name", ["room.pbm", "/home/someone/worlds/room.pbm", r"C:\mazes\ROOM.PBM", "../modules/fastsim/room.pbm"]
)
def test_fastsim_finds_its_bitmap_and_reads_diameters_as_radii(load, name):
    maze = load("\ufeff\n" + XML.replace("room.pbm", name).replace("\n", "\r\n"), "maze.xml")
    expected = je.Maze(je.Bitmap(ROOM, 2), (60, 50), (250, 40), 45, 12, 3, 80, (45, -30), goal_radius=7)
    assert maze_to_json(maze) == maze_to_json(expected)


def test_a_scanner_is_many_lasers(load):
    scanner = '<laser_scanner angle_min="-20" angle_max="20" angle_inc="10" range="200"/></fastsim>'
    maze = load(XML.replace("</fastsim>", scanner), "maze.xml")
    assert (maze.laser_angles, maze.laser_range.tolist()) == ((45, -30, -20, -10, 0, 10), [80, 80, 200, 200, 200, 200])


@pytest.mark.parametrize(
    "content",
    [
        picture(~ROOM, "BMP"),
        picture(np.where(ROOM, 150, 230).astype(np.uint8), "JPEG"),
        picture(np.where(ROOM[..., None], (0, 0, 200), 255).astype(np.uint8)),
        picture(np.where(ROOM[..., None], (0, 0, 0, 255), 0).astype(np.uint8)),
    ],
    ids=["black on white", "pencil", "blue", "transparent"],
)
def test_what_is_dark_in_a_picture_is_wall(load, content):
    walls = load(content, "maze.PNG", start=(60, 50), goal=(250, 40), scale=2).walls
    np.testing.assert_array_equal(walls.pixels, ROOM)
    assert walls.scale == 2


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (TEXT.replace("3\n", "4\n"), "m.txt", "line 1: the file says 4 walls, but it has 3"),
        ("# one\n" + TEXT.replace("3\n", "2\n"), "m.txt", "line 2: the file says 2 walls, but it has 3"),
        (TEXT.replace("3\n", "4\n") + "1\n1 2 3 4", "m.txt", "says 4 walls, but it has 3"),
        (TEXT.replace("200 0 200 100", "200 0 200"), "m.txt", "line 6: a wall is four numbers"),
        (TEXT.replace("60.5", "6o"), "m.txt", "line 7: '6o' is not a number"),
        (TEXT.replace("30 40", "97 40"), "m.txt", r"line 2: the start \(97, 40\) is inside a wall"),
        (TEXT.replace("170", "1e99"), "m.txt", "line 4: Maze.goal must be"),
        ("10001\n0 0\n0\n1 1\n" + "90 90 99 99\n" * 10_001, "m.txt", "line 1: .* the limit is 10,000"),
        ("1 " * 1_000_000, "m.txt", "too many numbers"),
        ("Dear reader,\nthis is a letter.", "m.txt", "it is no maze"),
        ("", "m.txt", "it is no maze"),
        (bytes(range(256)), "m.bin", "no maze"),
        (XML.replace("room", "gone"), "m.xml", r"line 3: the bitmap 'gone\.pbm' is missing"),
        (XML.replace('x="60"', 'x="151"'), "m.xml", "line 4: the start .* inside a wall"),
        (XML.replace('"12"', '"1"'), "m.xml", "line 4: at speed 3 .* could jump a wall"),
        (XML.replace('y="40"', 'y="top"'), "m.xml", "line 5: <goal> needs a number for y"),
        (XML.replace("<goal", "<other"), "m.xml", "needs goal"),
        (XML[:-5], "m.xml", "line 7: broken XML"),
        ("<html/>", "m.xml", "no maze for fastsim"),
        ('{"walls": [], "start": [0, 0], "goal": [1, 1],\n"speed": 30}', "m.json", "line 2: at speed 30"),
        ('{"walls": {"pixels": ["#", ".."]}}', "m.json", "rows of equal length"),
        (picture(~ROOM), "m.png", "needs a start and a goal"),
        (picture(np.ones((3001, 3000), bool)), "m.png", "limit of 9,000,000 pixels"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_names_the_cause_and_the_line(load, content, name, message):
    with pytest.raises(je.InputError, match=f"{name}.*{message}"):
        load(content, name)


@pytest.mark.parametrize("walls", [EXPECTED.walls, je.Bitmap(ROOM, 1.1)], ids=["lines", "pixels"])
def test_our_own_format_keeps_every_setting(tmp_path, walls):
    maze = EXPECTED.replace(walls=walls, laser_range=(10, 20.1, 30), samples=3)
    je.save_maze(maze, tmp_path / "maze.json")
    assert maze_to_json(je.load_maze(tmp_path / "maze.json")) == json.loads((tmp_path / "maze.json").read_text())
    assert json.loads((tmp_path / "maze.json").read_text())["laser_range"] == [10, 20.1, 30]


def test_the_public_mazes_load():
    mazes = {path.stem: je.load_maze(path) for path in public("mazes").glob("*/*") if path.suffix != ".pbm"}
    assert len(mazes) == 9 and mazes["mazerobot-medium"].steps == 600
    np.testing.assert_array_equal(mazes["goneat-hard"].walls * 2.5, je.Maze.hard().walls)
    np.testing.assert_array_equal(mazes["mazerobot-hard"].walls, mazes["original-hard"].walls)
