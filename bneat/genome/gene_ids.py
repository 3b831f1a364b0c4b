"""Numbers that name a gene in any genome, so that two genomes can be lined up."""

import numpy as np

from bneat.genome.genes import KEY_LIMIT
from bneat.support.compilation import compiled_inner


@compiled_inner
def link_id(source: int, target: int) -> int:
    return (target + 1) * 2 * KEY_LIMIT + source


@compiled_inner
def gene_id(nodes: np.ndarray, links: np.ndarray, gene: int | np.int64) -> int:
    """A number that names a gene in any genome. A genome's genes ascend by it, nodes before links."""
    if gene < len(nodes):
        return nodes[gene]
    return link_id(links[gene - len(nodes), 0], links[gene - len(nodes), 1])
