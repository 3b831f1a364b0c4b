"""From run records to each target's compact tables."""
