import importlib
import platform
import sys

import jax

from benchmarks.measuring import CORES

NAMES = ["maze", "worlds", "ops", "optimisation", "monessy", "lucifer", "sweeps", "interfaces", "quality"]

if __name__ == "__main__":
    print(f"jax {jax.__version__}, Python {platform.python_version()}, {platform.machine()}, {CORES} cores\n")
    for name in sys.argv[1:] or NAMES:
        for table in importlib.import_module(f"benchmarks.{name}").tables():
            print(table.markdown(), flush=True)
