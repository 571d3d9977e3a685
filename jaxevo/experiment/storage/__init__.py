"""A sweep on disk. docs/formats.md specifies it."""
