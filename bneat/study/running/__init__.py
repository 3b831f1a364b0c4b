"""From prepared arrays to run records."""
