import json

import jax
import pytest

from jaxevo import Graph, InputError, load_controller, save_controller

pytestmark = pytest.mark.usefixtures("quick_compiling")

GOOD = {"inputs": 7, "outputs": 2, "bias": [0.5, -1, 2], "links": [[0, 9, 1.5], [9, 7, -0.3]]}


def loaded(tmp_path, content):
    (tmp_path / "c.json").write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return load_controller(tmp_path / "c.json")


def test_a_saved_network_comes_back_and_is_never_overwritten(tmp_path):
    first, second = (Graph(7, 2).sample(jax.random.key(0), 2)[i] for i in range(2))
    save_controller(first, tmp_path / "c.json")
    with pytest.raises(InputError, match="already exists"):
        save_controller(second, tmp_path / "c.json")
    back = load_controller(tmp_path / "c.json")
    assert back.link_list() == first.link_list()
    assert back.bias.tolist() == first.bias[: first.neurons].tolist()
    assert json.loads((tmp_path / "c.json").read_text())["version"] == 1


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(GOOD, indent=2).replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps(GOOD).encode("utf-16"),
        {**GOOD, "version": 1, "comment": "mine"},
        {**GOOD, "links": [[0.0, 9.0, 1.5], [9.0, 7.0, -0.3]]},
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert loaded(tmp_path, content).link_list() == loaded(tmp_path, GOOD).link_list()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a controller in JSON"),
        (b"\x89PNG\xff", "not a controller in JSON"),
        (b"[" * 100_000, "not a controller in JSON"),
        (b" " * 2**25, "too large"),
        (b'{"links": [], "links": []}', "there twice"),
        ([GOOD], "one JSON object"),
        ({"controller": GOOD}, "lacks inputs"),
        ({**GOOD, "version": 2}, "version 2"),
        ({**GOOD, "bias": [0]}, "bias must list 2 to"),
        ({**GOOD, "bias": [0, float("nan"), 0]}, "bias of node 8"),
        ({**GOOD, "links": [[0, 10, 1]]}, "node 10, which is missing"),
        ({**GOOD, "links": [[-1, 7, 1]]}, "at least 0"),
        ({**GOOD, "links": [[0.5, 7, 1]]}, "whole number"),
        ({**GOOD, "links": [[0, 3, 1]]}, "an input"),
        ({**GOOD, "links": [[7, 9, 1]]}, "an output"),
        ({**GOOD, "links": [[0, 7, 1], [0, 7, 2]]}, "there twice"),
        ({**GOOD, "links": [[0, 7]]}, r"\[source, target, weight\]"),
        ({**GOOD, "links": [[0, 7, "1"]]}, "weight"),
        ({**GOOD, "links": [[0, 7, 10**400]]}, "weight"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_controller_names_the_file_and_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"c\.json.*{message}"):
        loaded(tmp_path, content)
