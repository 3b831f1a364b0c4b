"""The control for `guided`: dense Bayesian networks, trained and gradually pruned, with no evolution.

It shares the method's scaling, loss, pilot, optimiser, pruning rule and last training on all rows.
What it lacks is generations: growth, inheritance and selection. That work goes to longer training
and to more shapes and restarts instead.
"""

import numpy as np

from bneat.evolution.guided.operators import FOUNDER_STEPS, GuidedOperators
from bneat.evolution.guided.pruning import PruningSchedule, train_and_prune
from bneat.genome.genes import Genome
from bneat.support.workers import Workers

_LONGER = 2  # than a founder trains; much longer training made pruned networks overfit


def fit_dense_pruned(
    operators: GuidedOperators, size: int, work: float, seed: int, workers: Workers
) -> list[Genome]:
    """The networks of at most `size` elements that `work` buys, fittest first."""
    trainer, rng = operators.search, np.random.default_rng([seed, 0, 3])
    course, spent_at = PruningSchedule(size, _LONGER * FOUNDER_STEPS * operators.n_steps), trainer.work + work
    networks: list[Genome] = []
    while trainer.work < spent_at:
        networks.append(train_and_prune(operators.founder(len(networks), rng), trainer, course, rng, workers))
    return sorted(networks, key=lambda genome: -trainer.fitness(genome, seed))
