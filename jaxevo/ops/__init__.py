"""Array operations: arrays in, arrays out."""

from jaxevo.ops.crowding import crowding_distance
from jaxevo.ops.indicators import hypervolume, igd_plus
from jaxevo.ops.neighbours import mean_distance, novelty
from jaxevo.ops.pareto import pareto_rank

__all__ = ["crowding_distance", "hypervolume", "igd_plus", "mean_distance", "novelty", "pareto_rank"]
