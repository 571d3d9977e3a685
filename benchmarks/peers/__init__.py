"""Peers that need an older Python or JAX, or PyTorch. Each script here runs in an environment of its own."""

import json
import os
import subprocess
from pathlib import Path

REQUIREMENTS = {
    "kheperax_rollouts": ["kheperax==0.2.0", "qdax==0.5.0", "jax==0.5.3"],
    "pygmo_zdt1": ["pygmo==2.20.0"],
    "qdax_zdt1": ["qdax==0.5.0"],
    "evox_zdt1": ["evox==1.4.1", "torch==2.13.0"],
}
_PYTHON = os.environ.get("PEER_PYTHON", "python3.13")  # the newest that all of them have builds for
_HERE = Path(__file__).parent


def install(name):
    """The Python of a peer's environment, which is made on first use."""
    folder = _HERE.parents[1] / ".venv-peers" / name
    if not (folder / ".ready").exists():
        subprocess.run([_PYTHON, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *REQUIREMENTS[name]], check=True)
        (folder / ".ready").touch()
    return folder / "bin/python"


def run_peer(name, *arguments):
    """The JSON on the last line that the peer's script prints."""
    printed = subprocess.check_output([install(name), _HERE / f"{name}.py", *map(str, arguments)])
    return json.loads(printed.splitlines()[-1])
