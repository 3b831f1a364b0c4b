"""Prediction: a genome's sampled outputs in float64, as in `cpu.sampling`."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numba import cuda

from bneat.genome.genes import Genome
from bneat.network.cpu.sampling import check_shapes
from bneat.network.cuda.compilation import configured, exact_kernel
from bneat.network.cuda.passes import activate

CHUNK_VALUES = 2**24  # float64 numbers on the card at a time: 128 MB
_THREADS = 128


class DeviceGenome(NamedTuple):
    """A genome's `graph.Wiring` and its values."""

    order: Any
    first: Any
    inner: Any
    slots: Any
    activations: Any
    mu: Any
    sigma: Any


@exact_kernel
def sample(
    genome: DeviceGenome, x: Any, table: Any, softmax: bool, shared_noise: bool, values: Any, outputs: Any
) -> None:
    """A thread per row and sample. `values` is (nodes, threads), and `outputs` (rows, outputs, samples)."""
    thread = cuda.grid(1)
    n_nodes, n_samples = table.shape
    row, draw = thread // n_samples, thread % n_samples
    if row >= len(x):
        return
    for node in genome.order:
        mean, variance = genome.mu[node], 0.0
        for link in range(genome.first[node], genome.first[node + 1]):
            slot = genome.slots[link]
            value = x[row, slot] if link < genome.inner[node] else values[slot, thread]
            spread = value * genome.sigma[n_nodes + link]
            mean += value * genome.mu[n_nodes + link]
            variance += spread if shared_noise else spread * spread
        if shared_noise:
            variance *= variance
        z = mean + math.sqrt(variance + genome.sigma[node] * genome.sigma[node]) * table[node, draw]
        values[node, thread] = activate(genome.activations[node], z)
    n_outputs, norm = outputs.shape[1], 1.0
    if softmax:
        largest, norm = values[0, thread], 0.0
        for output in range(1, n_outputs):
            largest = max(largest, values[output, thread])
        for output in range(n_outputs):
            values[output, thread] = math.exp(values[output, thread] - largest)
            norm += values[output, thread]
    for output in range(n_outputs):
        outputs[row, output, draw] = values[output, thread] / norm


def sample_in_chunks(
    genome: Genome, x: np.ndarray, table: np.ndarray, softmax: bool, shared_noise: bool = False
) -> Iterator[np.ndarray]:
    """Arrays of (rows, outputs, samples) that together cover the rows of `x` in order."""
    check_shapes(genome, x, table)
    n_nodes, n_samples = table.shape
    if not len(x):
        yield np.zeros((0, genome.n_outputs, n_samples))
        return
    step = max(1, CHUNK_VALUES // (genome.n_inputs + (n_nodes + genome.n_outputs) * n_samples))
    arrays = (*genome.wiring(), genome.activations, genome.mu, genome.sigma)
    network = DeviceGenome._make(cuda.to_device(np.ascontiguousarray(each)) for each in arrays)
    normals = cuda.to_device(np.ascontiguousarray(table, np.float64))
    values = cuda.device_array((n_nodes, min(step, len(x)) * n_samples), np.float64)
    for start in range(0, len(x), step):
        chunk = cuda.to_device(np.array(x[start : start + step], np.float64, order="C"))
        outputs = cuda.device_array((len(chunk), genome.n_outputs, n_samples), np.float64)
        launch = configured(sample, -(-len(chunk) * n_samples // _THREADS), _THREADS)
        launch(network, chunk, normals, bool(softmax), bool(shared_noise), values, outputs)
        yield outputs.copy_to_host()
