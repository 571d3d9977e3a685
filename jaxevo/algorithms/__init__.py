"""Algorithms choose whom to vary and whom to keep."""

from jaxevo.algorithms.es import ES
from jaxevo.algorithms.map_elites import MapElites
from jaxevo.algorithms.nessy import Nessy
from jaxevo.algorithms.nsga2 import NSGA2
from jaxevo.algorithms.random_search import RandomSearch

__all__ = ["ES", "NSGA2", "MapElites", "Nessy", "RandomSearch"]
