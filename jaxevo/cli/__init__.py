"""The `jaxevo` command: argument parsing and printing, nothing else."""

import signal
import sys

import jax
import platformdirs
import typer

from jaxevo.cli import lucifer
from jaxevo.cli.bench import bench
from jaxevo.cli.maze import draw, maze, replay
from jaxevo.cli.optimize import monessy, optimize
from jaxevo.cli.results import best, export, report
from jaxevo.cli.sweep import sweep
from jaxevo.errors import InputError

_INTERRUPTED = 130
_CACHE_BYTES = 2**29

app = typer.Typer(help="Evolution with several objectives, in JAX.", add_completion=False, rich_markup_mode=None)
for function in (maze, replay, draw, monessy, optimize, sweep, report, export, best, bench):
    app.command()(function)
app.add_typer(lucifer.app, name="lucifer")


def command() -> int:
    """`main` in a process of its own, which keeps what it compiles for the next command."""
    if sys.argv[1:2] == ["bench"]:  # it measures compiling
        jax.config.update("jax_enable_compilation_cache", False)
    elif not jax.config.values["jax_compilation_cache_dir"]:
        jax.config.update("jax_compilation_cache_dir", platformdirs.user_cache_dir("jaxevo"))
        jax.config.update("jax_compilation_cache_max_size", _CACHE_BYTES)
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.02)
    return main()


def main(arguments: list[str] | None = None) -> int:
    """Run a command and return its exit status. Bad input gets one line, and no traceback."""
    arguments = sys.argv[1:] if arguments is None else arguments
    # A scheduler's SIGTERM then saves the work in hand, as Ctrl-C does.
    usual_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status = app(arguments or ["--help"], prog_name="jaxevo", standalone_mode=False) or 0
    except typer.TyperException as error:
        return _complain(error.format_message(), 2)
    except InputError as error:
        return _complain(str(error), 2)
    except OSError as error:
        return _complain(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    finally:
        signal.signal(signal.SIGTERM, usual_handler)
    return _complain("stopped; the same command goes on from here", status) if status == _INTERRUPTED else status


def _complain(message: str, status: int) -> int:
    print("jaxevo:", *message.splitlines()[:1], file=sys.stderr)
    return status
