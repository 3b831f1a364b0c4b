"""The CPU back end: numba kernels on explicit vectors."""
