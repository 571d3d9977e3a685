"""What a sweep keeps of each run, under the names and dimensions that `load` gives."""

from typing import Any

import numpy as np

from jaxevo.errors import InputError
from jaxevo.experiment.generation import State
from jaxevo.experiment.sweeps.family import Family, Recording

_LEADING = {"population": ["individual"], "front": ["point"], "winner": []}


def history_of(report: dict[str, Any], recording: Recording) -> dict[str, Any]:
    """The entries of a report that are kept over time."""
    chosen = report if recording.history is None else (*recording.history, *recording.record)
    return {name: report[name] for name in chosen}


def results_of(state: State, report: dict[str, Any], recording: Recording) -> dict[str, Any]:
    """What is kept of a run's end."""
    results = {f"final_{name}": value for name, value in report.items() if name not in recording.record}
    results |= {f"population_{name}": value for name, value in state.algorithm.kept.outcomes.items()}
    if state.front:
        results |= {f"front_{name}": value for name, value in state.front.outcomes.items()}
        results["front_present"] = state.front.present
        if hasattr(state.front.individuals, "shape"):
            results["front_genes"] = state.front.individuals
    if state.best:
        results |= {f"winner_{name}": value for name, value in state.best.outcomes.items()}
        results["found_at"] = state.best.generation
    return results


def variables_of(families: list[Family]) -> dict[str, dict[str, Any]]:
    """Each variable's kind, dtype, and own dimensions with their largest sizes."""
    variables: dict[str, dict[str, Any]] = {}
    for family in families:
        state, report = family.forms
        kinds = {"history": history_of(report, family.recording), "result": results_of(state, report, family.recording)}
        for kind, forms in kinds.items():
            for name, form in forms.items():
                dims = _dimensions(name, len(form.shape), state.algorithm.kept.outcomes)
                known = variables.setdefault(name, {"kind": kind, "dims": dims, "dtype": form.dtype.name})
                if known["dims"] != dims:
                    raise InputError(f"{name!r} has different numbers of axes in different variants")
                known["shape"] = list(map(max, zip(form.shape, known.get("shape", form.shape), strict=True)))
                known["dtype"] = np.promote_types(known["dtype"], form.dtype).name
    return variables


def _dimensions(name: str, count: int, outcomes: dict[str, Any]) -> list[str]:
    """One outcome's own axes have the same names in every variable that holds it."""
    prefix, _, rest = name.partition("_")
    if name in outcomes:
        prefix, rest = "population", name
    if prefix not in _LEADING or rest not in (*outcomes, "present", "genes"):
        return [f"{name}_axis{axis}" for axis in range(count)]
    return [*_LEADING[prefix], *(f"{rest}_axis{axis}" for axis in range(count))][:count]
