"""Objectives turn outcomes into one score for each individual."""

from jaxevo.objectives.direct import Maximize, Minimize
from jaxevo.objectives.diversity import Diversity
from jaxevo.objectives.novelty import Novelty

__all__ = ["Diversity", "Maximize", "Minimize", "Novelty"]
