"""Many genomes end to end, so that one compiled call can serve a whole generation."""

from typing import NamedTuple

import numpy as np

from bneat.genome.genes import Genome
from bneat.support.compilation import compiled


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
        starts = np.column_stack([np.cumsum([0, *map(len, each)]) for each in (nodes, links)])
        arrays = [np.concatenate(each) for each in (nodes, activations, links, mu, sigma)]
        return cls._make([n_inputs[0], n_outputs[0], *arrays, np.array(noises), starts])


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
