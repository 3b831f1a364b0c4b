"""The CUDA back end: numba-cuda kernels that compute what the CPU's do, from the same normals."""
