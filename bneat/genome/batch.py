"""Many genomes end to end, so that one compiled call can serve a whole generation."""

from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from bneat.genome.genes import Genome
from bneat.genome.graph import count_elements, wire
from bneat.support.compilation import compiled, compiled_inner


class Batch(NamedTuple):
    n_inputs: int
    n_outputs: int
    nodes: np.ndarray
    activations: np.ndarray
    links: np.ndarray
    mu: np.ndarray
    sigma: np.ndarray
    noises: np.ndarray
    starts: np.ndarray  # per genome, and once more for the end: its first node and its first link

    @classmethod
    def of(cls, genomes: list[Genome]) -> "Batch":
        n_inputs, n_outputs, nodes, activations, links, mu, sigma, noises = zip(*genomes, strict=True)
        starts = np.zeros((len(genomes) + 1, 2), np.int64)
        starts[1:, 0] = list(accumulate(map(len, nodes)))
        starts[1:, 1] = list(accumulate(map(len, links)))
        arrays = [np.concatenate(each) for each in (nodes, activations, links, mu, sigma)]
        return cls._make([n_inputs[0], n_outputs[0], *arrays, np.array(noises), starts])

    def genomes(self) -> list[Genome]:
        """Views of the batch's arrays. Numba would take several times as long to return such a list."""
        n_inputs, n_outputs, nodes, activations, links, mu, sigma, noises, starts = self
        spans = zip(pairwise(starts.tolist()), noises.tolist(), strict=True)
        return [
            Genome(
                n_inputs,
                n_outputs,
                nodes[node:last_node],
                activations[node:last_node],
                links[link:last_link],
                mu[node + link : last_node + last_link],
                sigma[node + link : last_node + last_link],
                noise,
            )
            for ((node, link), (last_node, last_link)), noise in spans
        ]


@compiled
def genome_at(batch: Batch, index: int) -> Genome:
    node, last_node = batch.starts[index, 0], batch.starts[index + 1, 0]
    link, last_link = batch.starts[index, 1], batch.starts[index + 1, 1]
    return Genome(
        batch.n_inputs,
        batch.n_outputs,
        batch.nodes[node:last_node],
        batch.activations[node:last_node],
        batch.links[link:last_link],
        batch.mu[node + link : last_node + last_link],
        batch.sigma[node + link : last_node + last_link],
        batch.noises[index],
    )


@compiled
def element_counts(batch: Batch) -> np.ndarray:
    """Each genome's `n_elements`."""
    counts = np.zeros(len(batch.noises), np.int64)
    for index in range(len(counts)):
        genome = genome_at(batch, index)
        counts[index] = count_elements(wire(genome.nodes, genome.links, genome.n_outputs))
    return counts


@compiled
def joined(genomes: list[Genome]) -> Batch:
    """`Batch.of` for compiled code."""
    starts, noises = np.zeros((len(genomes) + 1, 2), np.int64), np.zeros(len(genomes))
    for index, genome in enumerate(genomes):
        starts[index + 1, 0] = starts[index, 0] + len(genome.nodes)
        starts[index + 1, 1] = starts[index, 1] + len(genome.links)
        noises[index] = genome.noise
    n_nodes, n_links = starts[-1, 0], starts[-1, 1]
    nodes, activations = np.empty(n_nodes, np.int64), np.empty(n_nodes, np.int64)
    links = np.empty((n_links, 2), np.int64)
    mu, sigma = np.empty(n_nodes + n_links), np.empty(n_nodes + n_links)
    for index, genome in enumerate(genomes):
        node, link = starts[index, 0], starts[index, 1]
        _copy(genome.nodes, nodes, node)
        _copy(genome.activations, activations, node)
        _copy(genome.links.ravel(), links.ravel(), 2 * link)
        _copy(genome.mu, mu, node + link)
        _copy(genome.sigma, sigma, node + link)
    return Batch(
        genomes[0].n_inputs, genomes[0].n_outputs, nodes, activations, links, mu, sigma, noises, starts
    )


@compiled_inner
def _copy(source: np.ndarray, target: np.ndarray, start: int) -> None:
    # Assigning to a slice takes seconds to compile.
    for index in range(len(source)):
        target[np.uint64(start + index)] = source[index]
