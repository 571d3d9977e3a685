"""Genomes sample and vary individuals."""

from jaxevo.genomes.controller_file import load_controller, save_controller
from jaxevo.genomes.graph import Graph
from jaxevo.genomes.network import Network

__all__ = ["Graph", "Network", "load_controller", "save_controller"]
