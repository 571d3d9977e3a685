"""Genomes sample and vary individuals."""

from jaxevo.genomes.bits import Bits
from jaxevo.genomes.controller_file import load_controller, save_controller
from jaxevo.genomes.fixed_network import FixedNetwork
from jaxevo.genomes.graph import Graph
from jaxevo.genomes.network import Network
from jaxevo.genomes.reals import Reals
from jaxevo.genomes.steering import Steering

__all__ = ["Bits", "FixedNetwork", "Graph", "Network", "Reals", "Steering", "load_controller", "save_controller"]
