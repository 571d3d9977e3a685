"""The standard test problems, with any algorithm."""
