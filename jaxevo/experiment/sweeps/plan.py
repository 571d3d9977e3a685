"""A checked request for a sweep: its cells, their families, and its manifest."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import jax
import numpy as np

from jaxevo.errors import InputError
from jaxevo.experiment.definition import Experiment
from jaxevo.experiment.loop import MOST_GENERATIONS, as_names
from jaxevo.experiment.storage.manifest import VERSION, Manifest
from jaxevo.experiment.sweeps.describe import code_digest, describe, digest, software
from jaxevo.experiment.sweeps.family import Family, Recording
from jaxevo.experiment.sweeps.grid import Grid, grid_axes, with_settings
from jaxevo.experiment.sweeps.variables import variables_of
from jaxevo.settings import check_number, check_whole

MOST_RUNS = 10_000_000
MOST_CELLS = 20_000

Experiments = Experiment | Mapping[str, Experiment]


@dataclass
class Plan:
    """The arguments of `sweep`. A *cell* is one variant at one point of the grid; a run is a cell and a seed."""

    experiments: Experiments
    seeds: int
    generations: int
    grid: Grid = field(default_factory=dict)
    until: float | None = None
    history: Sequence[str] | None = None
    record: Sequence[str] = ()
    record_seeds: int | None = None
    every: int = 1
    extendable: bool = True
    batch: int | None = None

    def __post_init__(self) -> None:
        self.variants = _as_variants(self.experiments)
        self.axes = grid_axes(self.grid)
        self.seeds = check_whole("seeds", self.seeds, 1, MOST_RUNS)
        self.generations = check_whole("generations", self.generations, 1, MOST_GENERATIONS)
        self.every = check_whole("every", self.every)
        if self.record_seeds is not None:
            self.record_seeds = check_whole("record_seeds", self.record_seeds)
        if self.batch is not None:
            self.batch = check_whole("batch", self.batch)
        if self.until is not None:
            self.until = check_number("until", self.until, "a finite number", lambda _: True)
        if not isinstance(self.extendable, bool):
            raise InputError(f"extendable must be true or false, not {self.extendable!r:.60}")
        self.recording = Recording(as_names(self.record), None if self.history is None else as_names(self.history))
        self.cells = len(self.variants) * math.prod(map(len, self.axes.values()))
        self.runs = self.cells * self.seeds
        if self.cells > MOST_CELLS or self.runs > MOST_RUNS:
            raise InputError(
                f"{self.runs:,} runs of {self.cells:,} different settings are too many;"
                f" the limits are {MOST_RUNS:,} and {MOST_CELLS:,}"
            )

    @cached_property
    def families(self) -> list[Family]:
        members: dict[Any, dict[int, Experiment]] = {}
        points = itertools.product(self.variants.values(), *(axis.values() for axis in self.axes.values()))
        for cell, (variant, *values) in enumerate(points):
            experiment = with_settings(variant, dict(zip(self.axes, values, strict=True)))
            leaves, structure = jax.tree.flatten(experiment)
            forms = tuple((np.shape(leaf), getattr(leaf, "dtype", type(leaf))) for leaf in leaves)
            members.setdefault((structure, forms, digest(describe(experiment.task))), {})[cell] = experiment
        return [Family(str(min(cells)), cells, self.recording, len(members) > 1) for cells in members.values()]

    @property
    def first_points(self) -> dict[str, Experiment]:
        """Each variant at the grid's first point."""
        first = {path: next(iter(axis.values())) for path, axis in self.axes.items()}
        return {name: with_settings(variant, first) for name, variant in self.variants.items()}

    def with_variants_first(self, names: list[str]) -> "Plan":
        """The same plan with the variants `names` in front, in that order."""
        variants = {name: self.variants[name] for name in names} | self.variants
        return self if list(variants) == list(self.variants) else replace(self, experiments=variants)

    @cached_property
    def request(self) -> Manifest:
        """The part of the manifest that says what was asked for."""
        options = {name: describe(getattr(self, name)) for name in ("until", "record_seeds", "every")}
        digests = {name: code_digest(experiment) for name, experiment in self._with_code().items()}
        return {
            "version": VERSION,
            "seeds": self.seeds,
            "generations": self.generations,
            "options": options | describe(self.recording._asdict()),
            "variants": describe(self.variants),
            "grid": {
                path: {"labels": list(axis), "values": describe(list(axis.values()))}
                for path, axis in self.axes.items()
            },
            "code": {
                "traced_by": f"{software()}, {jax.default_backend()}",
                "digests": {name: value for name, value in digests.items() if value},
            },
        }

    def contents(self) -> Manifest:
        """The part of the manifest that says what the results hold."""
        if self.until is not None and not all(family.forms[0].best for family in self.families):
            raise InputError("until needs a criterion that is one number; give the Experiment one")
        judges = {name: experiment.judge for name, experiment in self.variants.items()}
        return {
            "criteria": {name: j and {"outcome": j.outcome, "sign": j.sign} for name, j in judges.items()},
            "variables": variables_of(self.families),
        }

    def _with_code(self) -> dict[str, Experiment]:
        """The experiments between which code can differ: the variants, and whole parts on the grid."""
        found = dict(self.variants)
        for (name, variant), (path, axis) in itertools.product(self.variants.items(), self.axes.items()):
            for label, value in axis.items():
                if callable(value) or hasattr(value, "__dict__"):
                    found[f"{name} with {path} {label}"] = with_settings(variant, {path: value})
        return found


def _as_variants(experiments: Any) -> dict[str, Experiment]:
    variants = {"default": experiments} if isinstance(experiments, Experiment) else experiments
    named = isinstance(variants, Mapping) and all(isinstance(name, str) and name for name in variants)
    if not (named and variants and all(isinstance(value, Experiment) for value in variants.values())):
        raise InputError("a sweep needs an Experiment, or a dict from names to Experiments")
    return dict(variants)
