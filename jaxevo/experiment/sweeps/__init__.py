"""Many runs, in batches, on every device."""
