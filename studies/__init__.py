"""The studies behind docs/claims.md. `make claims` runs their sweeps, and then this package."""
