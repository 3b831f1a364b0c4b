"""The control for `guided`: dense Bayesian networks, trained and gradually pruned, with no evolution.

It shares the method's scaling, loss, pilot, optimiser, pruning rule and last training on all rows.
What it lacks is generations: growth, inheritance and selection. That work goes to longer training
and to more shapes and restarts instead.
"""

from dataclasses import dataclass

import numpy as np

from bneat.evolution.guided.operators import FOUNDER_STEPS, GuidedOperators
from bneat.evolution.guided.pruning import PruningSchedule, train_and_prune
from bneat.genome.genes import Genome
from bneat.support.workers import Workers

_LONGER = 2  # than a founder trains; much longer training made pruned networks overfit


@dataclass(frozen=True, kw_only=True)
class DensePruned(GuidedOperators):
    """For a search of one generation."""

    size: int
    work: float  # of the whole fit that this is a control for

    def start(self, rng: np.random.Generator, workers: Workers) -> list[Genome]:
        """As many networks of at most `size` elements as the work buys, and at least one per species."""
        schedule = PruningSchedule(self.size, _LONGER * FOUNDER_STEPS * self.n_steps)
        networks: list[Genome] = []
        while self.search.work < self.work or len(networks) < self.settings.n_species:
            networks.append(
                train_and_prune(self.founder(len(networks), rng), self.search, schedule, rng, workers)
            )
        return networks

    def assess(
        self, elites: list[Genome], children: list[Genome], rng: np.random.Generator, workers: Workers
    ) -> tuple[list[Genome], np.ndarray]:
        seed = int(rng.integers(2**62))
        return children, np.array([self.search.fitness(genome, seed) for genome in children])
