"""A sweep as CSV."""

from pathlib import Path

import xarray as xr

from jaxevo import files
from jaxevo.analysis.tables import spreadsheet_text
from jaxevo.errors import InputError

_ROWS_AT_ONCE = 500_000


def export_csv(results: xr.Dataset, path: str | Path, history: bool = False) -> None:
    """Write a new CSV file with a row for each run, or with `history` for each kept generation of each run.

    It has every variable that is one number in such a row. Runs that have not started are left out.
    """
    files.refuse_existing(Path(path))
    dims = (*results["finished"].dims, *["generation"] * history)
    table = results[[name for name, values in results.data_vars.items() if values.dims == dims]].reset_coords(drop=True)
    if not table.data_vars:
        raise InputError("this sweep has kept no history")
    step = max(1, _ROWS_AT_ONCE * table.sizes["seed"] // next(iter(table.data_vars.values())).size)
    with files.atomic(Path(path)) as file:
        for first in range(0, table.sizes["seed"], step):
            block = table.isel(seed=slice(first, first + step))
            reached = results["generations_run"].sel(seed=block["seed"]) > (block["generation"] if history else 0)
            labels = {dim: _as_text(block[dim]) for dim in dims if block[dim].dtype.kind == "U"}
            rows = block.assign_coords(labels).to_dataframe(dims)[reached.transpose(*dims).to_numpy().ravel()]
            rows = rows.reset_index().rename(columns=spreadsheet_text)
            rows.to_csv(file, header=first == 0, index=False)


def _as_text(labels: xr.DataArray) -> list[str]:
    return [spreadsheet_text(label) for label in labels.to_numpy().tolist()]
