"""Peers that need other versions of JAX, or PyTorch. Each script here runs in an environment of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

REQUIREMENTS = {
    "kheperax_rollouts": ["kheperax==0.2.0", "qdax==0.5.0", "jax==0.5.3"],
    "qdax_zdt1": ["qdax==0.5.0"],
    "evox_zdt1": ["evox==1.4.1", "torch==2.13.0"],
}
_HERE = Path(__file__).parent


def install(name):
    """The Python of a peer's environment, which is made on first use. PEER_PYTHON chooses another base."""
    folder = _HERE.parents[1] / ".venv-peers" / name
    if not (folder / ".ready").exists():
        subprocess.run([os.environ.get("PEER_PYTHON", sys.executable), "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *REQUIREMENTS[name]], check=True)
        (folder / ".ready").touch()
    return folder / "bin/python"


def run_peer(name, *arguments):
    """The JSON on the last line that the peer's script prints."""
    printed = subprocess.check_output([install(name), _HERE / f"{name}.py", *map(str, arguments)])
    return json.loads(printed.splitlines()[-1])
