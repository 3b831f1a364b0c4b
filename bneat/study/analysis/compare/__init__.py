"""The one page of the target `compare`."""
