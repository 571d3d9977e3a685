"""`jaxevo sweep`."""

__lazy_modules__ = ["jaxevo.analysis.comparison", "jaxevo.analysis.groups"]

import datetime
import os
from pathlib import Path
from typing import Annotated

import jax
import typer

from jaxevo import experiment
from jaxevo.analysis.comparison import overview
from jaxevo.analysis.groups import groups_of
from jaxevo.analysis.tables import Table
from jaxevo.cli.output import conclude
from jaxevo.errors import InputError
from jaxevo.experiment.sweeps.sizing import in_units
from jaxevo.papers.catalogue import default_target
from jaxevo.papers.sweep_file import read_sweep_file


def sweep(
    file: Annotated[Path, typer.Argument(metavar="FILE.toml")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="In place of the file's folder.")] = None,
    seeds: Annotated[int | None, typer.Option(metavar="N", help="In place of the file's.")] = None,
    generations: Annotated[int | None, typer.Option(metavar="N", help="In place of the file's.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only estimate the memory, disk and time.")] = False,
    slurm: Annotated[bool, typer.Option("--slurm", help="Join the other tasks of a SLURM job.")] = False,
    coordinator: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Join other processes; this is the address of process 0.")
    ] = None,
    processes: Annotated[int | None, typer.Option(metavar="N", help="How many join.")] = None,
    process: Annotated[int | None, typer.Option(metavar="I", help="This one's number, from 0.")] = None,
) -> None:
    """Run the variants, settings and seeds that a file describes."""
    _join(slurm, coordinator, processes, process)
    overrides = {"out": out, "seeds": seeds, "generations": generations}
    arguments = read_sweep_file(file)
    arguments.update({name: value for name, value in overrides.items() if value is not None})
    folder = arguments.pop("out")
    if dry_run:
        conclude([_estimate_table(experiment.dry_run(**arguments))], [])
        return
    results = experiment.sweep(**arguments, out=folder)
    if jax.process_index() == 0:
        target = default_target([results])
        conclude([overview(groups_of({"": results}, target), target)], [folder])


def _join(slurm: bool, coordinator: str | None, processes: int | None, process: int | None) -> None:
    if slurm:
        if "SLURM_STEP_NODELIST" not in os.environ:
            raise InputError("--slurm needs a task that srun has started")
        jax.distributed.initialize(cluster_detection_method="slurm")
    elif (coordinator, processes, process) != (None, None, None):
        has_port = coordinator and coordinator.rpartition(":")[2].isdigit()
        if not has_port or processes is None or process is None or not 0 <= process < processes:
            raise InputError("joining by hand needs --coordinator HOST:PORT, --processes N and --process 0 to N − 1")
        # Listen on the given address alone, not on every network of the machine.
        jax.distributed.initialize(
            coordinator, processes, process, cluster_detection_method="deactivate", coordinator_bind_address=coordinator
        )


def _estimate_table(estimate: experiment.Estimate) -> Table:
    def duration(seconds: float) -> str:
        return str(datetime.timedelta(seconds=round(seconds)))

    row = [
        f"{estimate.runs:,}",
        in_units(estimate.memory_bytes),
        in_units(estimate.disk_bytes),
        duration(estimate.compile_seconds),
        duration(estimate.run_seconds),
    ]
    note = "The memory is on top of JAX's own. The time is from the first generations, and ignores `until`."
    return Table("Dry run", ["runs", "memory", "disk, at most", "compiling", "running"], [row], note)
