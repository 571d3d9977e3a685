"""Algorithms choose whom to vary and whom to keep."""

from jaxevo.algorithms.nsga2 import NSGA2

__all__ = ["NSGA2"]
