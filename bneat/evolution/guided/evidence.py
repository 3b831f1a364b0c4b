"""The evidence bound that `guided` trains on and selects by."""

import math
from dataclasses import dataclass, field

import numpy as np

from bneat.genome import Genome
from bneat.network import kernel
from bneat.network.objective import CROSS_ENTROPY, GAUSSIAN, LEARNED, NOISY_LABELS, Objective, Rows
from bneat.settings.guided import GuidedSettings
from bneat.training import Adam, Descent
from bneat.workers import Workers

T = dict(kl=1.0, link=1.0, batch=2, score=16000, share=-3.0, lo=0.004, hi=0.04)
_GENE_BLOCKS_PER_CHECK = 200_000  # a few milliseconds of training between looks at the clock


@dataclass(frozen=True)
class Evidence:
    rows: Rows
    objective: Objective
    passes: list[float] = field(default_factory=list)  # appending is safe across threads

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray, n_classes: int, settings: GuidedSettings) -> "Evidence":
        likelihood = GAUSSIAN if not n_classes else NOISY_LABELS if settings.uses("label_noise") else CROSS_ENTROPY
        prior_std = LEARNED if settings.uses("learned_prior") else 1.0
        return cls(Rows.of(x, y), Objective(likelihood, T["kl"] / len(y), 1, 0.0, prior_std))

    @property
    def initial_noise(self) -> float:
        return T["share"] if self.objective.likelihood == NOISY_LABELS else -0.5

    @property
    def work(self) -> float:
        """Genes × rows of all training passes so far; a pass without a gradient counts a third."""
        return math.fsum(self.passes)

    @property
    def batch_blocks(self) -> int:
        return min(len(self.rows.y), max(T["batch"], round(math.sqrt(len(self.rows.y)) / 7)))

    def train(self, genome: Genome, rates: np.ndarray, seed: int, workers: Workers) -> Genome:
        """A minibatch Adam step per rate. Out of time, it stops early."""
        adam = Adam(self.batch_blocks, weight_decay=0.0, second_decay=0.99, max_sigma=10.0)
        descent, per_step = Descent(genome, self.rows, self.objective, adam, seed), len(genome.mu) * self.batch_blocks
        stride = _GENE_BLOCKS_PER_CHECK // per_step + 1
        for start in range(0, len(rates), stride):
            if workers.should_stop():
                break
            descent.step(rates[start : start + stride])
        self.passes.append(64.0 * per_step * len(rates))
        return descent.genome()

    def fitness(self, genome: Genome, seed: int) -> float:
        """A lower bound on log p(targets, topology | inputs), per row."""
        n_rows = self.rows.n_rows
        objective = self.objective._replace(n_samples=min(T["score"] // n_rows + 1, 32))
        self.passes.append(len(genome.mu) * n_rows * objective.n_samples / 3)
        return -kernel.loss(genome, self.rows, objective, seed) - T["link"] * topology_cost(genome) / n_rows


def topology_cost(genome: Genome) -> float:
    """−log p(topology), when each count of links is as likely as another, and each choice of that many."""
    n_hidden, n_links = len(genome.nodes) - genome.n_outputs, len(genome.links)
    possible = len(genome.nodes) * genome.n_inputs + n_hidden * (genome.n_outputs + (n_hidden - 1) / 2)
    choices = math.lgamma(possible + 2) - math.lgamma(n_links + 1) - math.lgamma(possible - n_links + 1)
    return choices + (n_hidden + 1) * math.log(2)


def annealed(peak: float, n_steps: int) -> np.ndarray:
    """Learning rates that rise briefly, while Adam's moments settle, and fall to zero."""
    steps = np.arange(1, n_steps + 1)
    return peak * np.minimum(steps / min(20, n_steps), 1) * (1 - (steps - 1) / n_steps)
