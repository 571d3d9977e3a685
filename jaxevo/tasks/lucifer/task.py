"""The paper's mode: operators and matrix as one string of bits, for any algorithm to evolve."""

from typing import Any, ClassVar

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxevo.errors import InputError
from jaxevo.genomes import Bits
from jaxevo.objectives import Maximize
from jaxevo.progress import stage
from jaxevo.protocols import Outcomes
from jaxevo.settings import Settings
from jaxevo.tasks.lucifer import bank
from jaxevo.tasks.lucifer.examples import Examples, Images
from jaxevo.tasks.lucifer.filter import Filter
from jaxevo.tasks.lucifer.lookup import LEVELS, judge
from jaxevo.tasks.lucifer.sample import PAIRS, take_sample
from jaxevo.tasks.lucifer.training import counted_filter


class Lucifer(Settings):
    """Individuals are those of `Lucifer.genome`: 8 bits for each operator, then the matrix row by row.

    The outcomes are `precision`, `recall`, `specificity`, `f1`, their `weighted_sum` (of the first three), and the
    paper's two vectors to minimise, `version1` and `version2`. Every pair's histograms are made beforehand, so an
    evaluation touches no pixel.
    """

    counts: Array  # float32[pairs, 2, 16, 16]
    scales: Any  # float[operators, 2]

    genome: ClassVar[Bits] = Bits(16 + LEVELS**2)
    criterion: ClassVar[Maximize] = Maximize("f1")

    @classmethod
    def of(cls, images: Images, goals: Images, *, fault: str | None = None, progress: bool = True) -> "Lucifer":
        """The task for some examples, which are given as for `train`."""
        with stage("applying 256 operators", progress) as advance:
            sample = take_sample(Examples(images, goals, fault), advance)
        with stage(f"counting for {len(PAIRS):,} pairs", progress) as advance:
            return cls(jnp.asarray(sample.over_pairs(lambda counts: counts[:, 0], 1, advance)), sample.scales)

    def evaluate(self, individuals: Array, key: Array | None = None) -> Outcomes:
        first, second, matrices = self._decoded(individuals)
        # Only one order of each pair is held.
        low, high = jnp.minimum(first, second), jnp.maximum(first, second)
        counts = self.counts[low * len(bank.NAMES) - low * (low + 1) // 2 + high]
        score = judge(counts, jnp.where((first > second)[:, None, None], matrices.mT, matrices))
        precision, recall, specificity = score.precision, score.recall, score.specificity

        def with_specificity(measure: Array) -> Array:
            return jnp.stack([2 - measure - specificity, jnp.abs(measure - specificity)], axis=1)

        return {
            "precision": precision,
            "recall": recall,
            "specificity": specificity,
            "f1": score.f1,
            "weighted_sum": (precision + recall + specificity) / 3,
            "version1": with_specificity(precision),
            "version2": with_specificity(recall),
        }

    def filter(self, individual: Any, images: Images, goals: Images, *, fault: str | None = None) -> Filter:
        """The filter that one individual stands for, given the task's examples again."""
        first, second, matrix = (np.asarray(part)[0] for part in self._decoded(jnp.asarray(individual)[None]))
        return counted_filter((first, second), np.asarray(self.scales), matrix, Examples(images, goals, fault))

    def _decoded(self, individuals: Any) -> tuple[Array, Array, Array]:
        if getattr(individuals, "shape", ())[1:] != (self.genome.size,) or individuals.dtype.kind not in "bi":
            raise InputError(f"Lucifer needs individuals of {self.genome.size} bits, as Lucifer.genome makes")
        bits = jnp.asarray(individuals, jnp.int32)
        numbers = (bits[:, :16].reshape(-1, 2, 8) << jnp.arange(7, -1, -1, dtype=jnp.int32)[None, None]).sum(axis=2)
        return numbers[:, 0], numbers[:, 1], bits[:, 16:].reshape(-1, LEVELS, LEVELS) == 1
