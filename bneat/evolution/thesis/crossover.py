"""Crossover (thesis §3.2.3)."""

import numpy as np

from bneat.genome.gene_ids import gene_id
from bneat.genome.genes import Genome
from bneat.support.compilation import compiled


@compiled
def crossover(fitter: Genome, other: Genome, rng: np.random.Generator) -> Genome:
    """The fitter parent's topology. In genes that both have, μ and σ each come from either."""
    n_inputs, n_outputs, nodes, activations, links, mu, sigma, noise = fitter
    mu, sigma, match = mu.copy(), sigma.copy(), np.int64(0)
    for gene in range(len(mu)):
        wanted = gene_id(nodes, links, gene)
        while match < len(other.mu) - 1 and gene_id(other.nodes, other.links, match) < wanted:
            match += 1
        if gene_id(other.nodes, other.links, match) == wanted:
            if rng.random() < 0.5:
                mu[gene] = other.mu[match]
            if rng.random() < 0.5:
                sigma[gene] = other.sigma[match]
    return Genome(n_inputs, n_outputs, nodes, activations, links, mu, sigma, noise)
