"""Training while pruning the links with a low signal-to-noise ratio, |μ|/σ."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bneat.evolution.guided.elbo import ElboTrainer, annealed, steady
from bneat.genome.genes import Genome
from bneat.support.workers import Workers

_PRUNING_SHARE = 0.7  # of the steps; the rest let the rate fall to zero
_STEPS_PER_ROUND, _MOST_ROUNDS = 400, 30

Saliency = Callable[[Genome, np.random.Generator], np.ndarray]  # per link; the lowest go first


def signal_to_noise(genome: Genome) -> np.ndarray:
    return np.abs(genome.mu / genome.sigma)[len(genome.nodes) :]


def snr_saliency(genome: Genome, _: np.random.Generator) -> np.ndarray:
    return signal_to_noise(genome)


def shuffled_saliency(genome: Genome, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(signal_to_noise(genome))


class PruningSchedule(NamedTuple):
    size: int  # the most elements at its end
    n_steps: int
    rate: float = 0.015
    min_snr: float = 0.8  # links with a lower |μ|/σ go even if there is room for them
    saliency: Saliency = snr_saliency


def train_and_prune(
    genome: Genome,
    trainer: ElboTrainer,
    schedule: PruningSchedule,
    rng: np.random.Generator,
    workers: Workers,
) -> Genome:
    """Prune on a cubic schedule. The size holds even when time runs out."""
    n_rounds = min(max(schedule.n_steps // _STEPS_PER_ROUND, 2), _MOST_ROUNDS)
    per_round = max(1, int(_PRUNING_SHARE * schedule.n_steps / n_rounds))
    excess = max(genome.n_elements() - schedule.size, 0)
    for done in range(1, n_rounds + 1):
        if workers.should_stop() and done < n_rounds:
            continue
        genome = trainer.train(genome, steady(schedule.rate, per_round), rng, workers)
        ratios, progress = schedule.saliency(genome, rng), done / n_rounds
        scheduled = schedule.size + int(excess * (1 - progress) ** 3)
        n_certain = genome.n_elements() - int(np.sum(ratios < schedule.min_snr * progress))
        genome = thinned(genome, ratios, min(scheduled, n_certain))
    return trainer.train(
        genome, annealed(schedule.rate, max(1, schedule.n_steps - n_rounds * per_round)), rng, workers
    )


def without_weakest_node(genome: Genome, rng: np.random.Generator) -> Genome:
    """Drop a hidden node whose outgoing links carry little signal for its size, if there is any."""
    hidden = genome.nodes[genome.n_outputs :, None]
    if not len(hidden):
        return genome
    signal = (genome.links[:, 0] == hidden) @ signal_to_noise(genome) ** 2
    sizes = 2 + (genome.links[:, 1] == hidden).sum(axis=1)
    weakest = hidden[(signal / sizes * rng.lognormal(0, 1, len(hidden))).argmin(), 0]
    return genome.keeping(*connected(genome, genome.links[:, 0] != weakest))


def thinned(genome: Genome, worth: np.ndarray, size: int) -> Genome:
    """Drop the links of least `worth`, and what dangles from them, until `size` elements remain."""
    links, ranking = np.ones(len(worth), bool), np.argsort(worth, kind="stable")
    nodes, links = connected(genome, links)
    while (excess := nodes.sum() + links.sum() - size) > 0 and links.any():
        # A few at a time, since one link can take a whole node with it.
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
