"""Prediction: a genome's sampled outputs in float64.

All rows share one table of normals, and vectors run across samples rather than rows, so a row's
result does not depend on the rows beside it.
"""

from collections.abc import Iterator

import numpy as np

from bneat.genome.genes import Genome
from bneat.genome.graph import wire
from bneat.network.cpu import simd
from bneat.network.cpu.passes import activate
from bneat.network.cpu.simd import LANES, load, store
from bneat.network.objective import normal_quantiles
from bneat.support.compilation import compiled

_CHUNK_VALUES = 2**17  # a chunk of samples stays in cache until it has been summarised


def noise_table(genome: Genome, n_samples: int, rng: np.random.Generator) -> np.ndarray:
    """(nodes, samples): the same normal quantiles for each node, shuffled. One zero for a plain network."""
    quantiles = normal_quantiles(n_samples if genome.is_bayesian else 1)
    return rng.permuted(np.tile(quantiles, (len(genome.nodes), 1)), axis=1)


def check_shapes(genome: Genome, x: np.ndarray, table: np.ndarray) -> None:
    """Kernels do not check their indices."""
    if x.ndim != 2 or x.shape[1] != genome.n_inputs:
        raise ValueError(f"expected rows of {genome.n_inputs} inputs, got an array of shape {x.shape}")
    if table.ndim != 2 or len(table) != len(genome.nodes):
        raise ValueError(f"expected noise for {len(genome.nodes)} nodes, got a table of shape {table.shape}")


def sample_in_chunks(
    genome: Genome, x: np.ndarray, table: np.ndarray, softmax: bool, shared_noise: bool = False
) -> Iterator[np.ndarray]:
    """Arrays of (rows, outputs, samples) that together cover the rows of `x` in order."""
    check_shapes(genome, x, table)
    padded = np.zeros((len(table), -(-table.shape[1] // LANES) * LANES))
    padded[:, : table.shape[1]] = table
    step = max(1, _CHUNK_VALUES // (genome.n_outputs * padded.shape[1]))
    for start in range(0, max(len(x), 1), step):
        chunk = np.array(x[start : start + step], np.float64, order="C")
        yield _sample(genome, chunk, padded, softmax, shared_noise)[:, :, : table.shape[1]]


@compiled
def _sample(
    genome: Genome, x: np.ndarray, table: np.ndarray, softmax: bool, shared_noise: bool
) -> np.ndarray:
    order, first, inner, slots = wire(genome.nodes, genome.links, genome.n_outputs)
    (n_nodes, n_samples), n_outputs = table.shape, genome.n_outputs
    mu, sigma = genome.mu[n_nodes:], genome.sigma[n_nodes:]
    outputs = np.zeros((len(x), n_outputs, n_samples))
    values, from_inputs = np.zeros((n_nodes, LANES)), np.zeros((n_nodes, 2))
    zero = load(values, 0)
    for row in range(len(x)):
        for node in order:
            row_mean, row_variance = genome.mu[node], 0.0
            for link in range(first[node], inner[node]):
                row_mean += mu[link] * x[row, slots[link]]
                row_spread = sigma[link] * x[row, slots[link]]
                row_variance += row_spread if shared_noise else row_spread * row_spread
            from_inputs[node, 0], from_inputs[node, 1] = row_mean, row_variance
        for sample in range(0, n_samples, LANES):
            for node in order:
                mean, variance = zero + from_inputs[node, 0], zero + from_inputs[node, 1]
                for link in range(inner[node], first[node + 1]):
                    value = load(values, slots[link] * LANES)
                    spread = value * sigma[link]
                    mean += value * mu[link]
                    variance += spread if shared_noise else spread * spread
                if shared_noise:
                    variance *= variance
                z = mean + simd.sqrt(variance + genome.sigma[node] ** 2) * load(
                    table, node * n_samples + sample
                )
                store(values, node * LANES, activate(genome.activations[node], z))
            norm = zero + 1.0
            if softmax:
                largest, norm = load(values, 0), zero
                for output in range(1, n_outputs):
                    largest = simd.maximum(largest, load(values, output * LANES))
                for output in range(n_outputs):
                    weight = simd.exp(load(values, output * LANES) - largest)
                    store(values, output * LANES, weight)
                    norm += weight
            for output in range(n_outputs):
                store(
                    outputs,
                    (row * n_outputs + output) * n_samples + sample,
                    load(values, output * LANES) / norm,
                )
    return outputs
