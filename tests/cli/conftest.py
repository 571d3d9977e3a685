import json
from pathlib import Path

import pytest

from jaxevo.cli import main
from tests.helpers import REFERENCE


@pytest.fixture
def jaxevo(capsys, tmp_path, monkeypatch):
    """Runs a command line in a folder that holds only robot.json, and returns what it printed."""
    monkeypatch.chdir(tmp_path)
    Path("robot.json").write_text(json.dumps(REFERENCE["cases"][1]["controller"]))

    def run(line, fails=False):
        status = main(line.split())
        output = capsys.readouterr()
        assert (status != 0) == fails, output.err
        if fails:
            assert output.out == "" and len(output.err.splitlines()) == 1
        return output.err if fails else output.out

    return run
