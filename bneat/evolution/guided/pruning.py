"""A genome is born larger than it may stay: it trains, and sheds the links that its posterior doubts."""

from typing import NamedTuple

import numpy as np

from bneat.evolution.guided.elbo import ElboTrainer, annealed, steady
from bneat.genome.genes import Genome
from bneat.support.workers import Workers

_PRUNING_SHARE = 0.7  # of the steps; the rest let the rate fall to zero
_STEPS_PER_ROUND, _MOST_ROUNDS = 400, 30


class PruningSchedule(NamedTuple):
    size: int  # the most elements at its end
    n_steps: int
    rate: float = 0.01
    min_snr: float = 0.3  # links with a lower |μ|/σ go even if there is room for them
    by_posterior: bool = True  # False prunes as many links, but at random


def train_and_prune(
    genome: Genome, trainer: ElboTrainer, course: PruningSchedule, rng: np.random.Generator, workers: Workers
) -> Genome:
    """Prune on a cubic schedule. The size holds even when time runs out."""
    n_rounds = min(max(course.n_steps // _STEPS_PER_ROUND, 2), _MOST_ROUNDS)
    per_round = max(1, int(_PRUNING_SHARE * course.n_steps / n_rounds))
    excess = max(genome.n_elements() - course.size, 0)
    for done in range(1, n_rounds + 1):
        if workers.should_stop() and done < n_rounds:
            continue
        genome = trainer.train(genome, steady(course.rate, per_round), rng, workers)
        ratios, progress = signal_to_noise(genome), done / n_rounds
        scheduled = course.size + int(excess * (1 - progress) ** 3)
        undoubted = genome.n_elements() - int(np.sum(ratios < course.min_snr * progress))
        genome = thinned(
            genome, ratios if course.by_posterior else rng.permutation(ratios), min(scheduled, undoubted)
        )
    return trainer.train(
        genome, annealed(course.rate, max(1, course.n_steps - n_rounds * per_round)), rng, workers
    )


def signal_to_noise(genome: Genome) -> np.ndarray:
    return np.abs(genome.mu / genome.sigma)[len(genome.nodes) :]


def thinned(genome: Genome, worth: np.ndarray, size: int) -> Genome:
    """Drop the links of least `worth`, and what dangles from them, until `size` elements remain."""
    links, ranking = np.ones(len(worth), bool), np.argsort(worth, kind="stable")
    nodes, links = connected(genome, links)
    while (excess := nodes.sum() + links.sum() - size) > 0 and links.any():
        # In small bites, since one link can take a whole node with it.
        links[ranking[links[ranking]][: -(-excess // 3)]] = False
        nodes, links = connected(genome, links)
    return genome.keeping(nodes, links)


def connected(genome: Genome, links: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the outputs, and of the nodes and `links` on a path from an input to one."""
    n_nodes = len(genome.nodes)
    sources, targets = np.where(genome.links < 0, n_nodes, np.searchsorted(genome.nodes, genome.links)).T
    nodes, hidden = np.ones(n_nodes + 1, bool), slice(genome.n_outputs, n_nodes)  # the extra one: all inputs
    while True:
        fed, used = (np.bincount(ends[links], minlength=n_nodes + 1) > 0 for ends in (targets, sources))
        nodes[hidden] = (fed & used)[hidden]
        whole = links & nodes[sources] & nodes[targets]
        if whole.sum() == links.sum():
            return nodes[:-1], whole
        links = whole
