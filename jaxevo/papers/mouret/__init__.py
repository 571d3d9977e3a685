"""Mouret, "Novelty-based Multiobjectivization"."""
