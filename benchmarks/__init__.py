"""jaxevo beside its peers. `python -m benchmarks [NAME…]` runs them, and docs/speed.md has the figures."""
