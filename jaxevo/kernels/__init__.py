"""Means to write a whole loop as one GPU kernel, in which each thread has a robot or a point to itself."""
