"""Lining up two genomes' genes, and crossing them."""

import numpy as np

from bneat.compilation import compiled, compiled_inner
from bneat.genome import KEY_LIMIT, Genome


@compiled_inner
def link_id(source: int, target: int) -> int:
    return (target + 1) * 2 * KEY_LIMIT + source


@compiled_inner
def gene_id(nodes: np.ndarray, links: np.ndarray, gene: int | np.int64) -> int:
    """A number that names a gene in any genome. A genome's genes ascend by it, nodes before links."""
    if gene < len(nodes):
        return nodes[gene]
    return link_id(links[gene - len(nodes), 0], links[gene - len(nodes), 1])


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
