"""A genome is born larger than it may stay: it trains, and sheds the links that its posterior doubts."""

import numpy as np

from bneat.evolution.guided.evidence import Evidence, annealed
from bneat.genome import Genome
from bneat.workers import Workers

D = dict(share=0.7, rounds=400, bmr=1)


def develop(
    genome: Genome, evidence: Evidence, size: int, n_steps: int, rate: float, doubt: float, rng: np.random.Generator, workers: Workers, by_posterior: bool = True
) -> Genome:
    """Train while pruning to `size` elements on a cubic schedule, then let the rate fall to zero."""
    n_rounds, excess = min(max(n_steps // D["rounds"], 2), 30), max(genome.n_elements() - size, 0)
    per_round = max(1, int(D["share"] * n_steps / n_rounds))
    rates = rate * np.minimum(np.arange(1, per_round + 1) / 20, 1)
    for done in range(1, n_rounds + 1):
        if workers.should_stop() and done < n_rounds:
            continue
        genome = evidence.train(genome, rates, int(rng.integers(2**62)), workers)
        ratio = np.abs(genome.mu / genome.sigma)[len(genome.nodes) :]
        worth = ratio if by_posterior else rng.permutation(ratio)
        progress = done / n_rounds
        doubted = int(np.sum(ratio < doubt * progress))
        genome = thinned(genome, worth, min(size + int(excess * (1 - progress) ** 3), genome.n_elements() - doubted))
    return evidence.train(genome, annealed(rate, max(1, n_steps - n_rounds * per_round)), int(rng.integers(2**62)), workers)


def thinned(genome: Genome, worth: np.ndarray, size: int) -> Genome:
    """Drop the links of least `worth`, and what dangles from them, until `size` elements remain."""
    n_nodes, n_outputs = len(genome.nodes), genome.n_outputs
    targets = np.searchsorted(genome.nodes, genome.links[:, 1])
    sources = np.where(genome.links[:, 0] < 0, n_nodes, np.searchsorted(genome.nodes, genome.links[:, 0]))
    nodes, links = np.ones(n_nodes + 1, bool), np.ones(len(worth), bool)  # the extra node stands for all inputs
    ranking = np.argsort(worth, kind="stable")
    while (excess := nodes.sum() - 1 + links.sum() - size) > 0 and links.any():
        # In small bites, since one link can take a whole node with it.
        links[ranking[links[ranking]][: -(-excess // 3)]] = False
        while True:
            fed, used = (np.bincount(ends[links], minlength=n_nodes + 1) > 0 for ends in (targets, sources))
            nodes[n_outputs:n_nodes] = (fed & used)[n_outputs:n_nodes]
            dangling = links & ~(nodes[sources] & nodes[targets])
            if not dangling.any():
                break
            links &= ~dangling
    return genome.keeping(nodes[:-1], links)
