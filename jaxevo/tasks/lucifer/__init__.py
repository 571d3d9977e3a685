"""Lucifer: a filter that finds faults in a texture, designed from example images."""

from jaxevo.tasks.lucifer.bank import NAMES
from jaxevo.tasks.lucifer.filter import Filter, operator_images
from jaxevo.tasks.lucifer.filter_file import load_filter, save_filter
from jaxevo.tasks.lucifer.lookup import Score
from jaxevo.tasks.lucifer.task import Lucifer
from jaxevo.tasks.lucifer.textures import scratched_cloth
from jaxevo.tasks.lucifer.training import train

__all__ = [
    "NAMES",
    "Filter",
    "Lucifer",
    "Score",
    "load_filter",
    "operator_images",
    "save_filter",
    "scratched_cloth",
    "train",
]
