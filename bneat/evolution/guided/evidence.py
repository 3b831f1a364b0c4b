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

T = dict(kl=1.0, link=0.0, batch=2, score=16000, share=-3.0, lo=0.003, hi=0.02)
_GENE_BLOCKS_PER_CHECK = 200_000  # a few milliseconds of training between looks at the clock


_JITTERED_ROWS, _FEWEST_COPIES, _MOST_CELLS = 24_000, 4, 16_000_000


@dataclass(frozen=True)
class Evidence:
    rows: Rows  # the training rows, or several jittered copies of them
    n_rows: int  # before any copying
    objective: Objective
    passes: list[float]  # the work of each pass; appending is safe across threads

    @classmethod
    def of(
        cls, x: np.ndarray, y: np.ndarray, n_classes: int, settings: GuidedSettings, jitter: float, rng: np.random.Generator, passes: list[float]
    ) -> "Evidence":
        """`jitter` is the noise added to inputs, in standard deviations of each column."""
        likelihood = GAUSSIAN if not n_classes else NOISY_LABELS if settings.uses("label_noise") else CROSS_ENTROPY
        objective = Objective(likelihood, T["kl"] / len(y), 1, 0.0, LEARNED if settings.uses("learned_prior") else 1.0)
        if not jitter:
            return cls(Rows.of(x, y), len(y), objective, passes)
        copies = max(1, min(max(min(_JITTERED_ROWS // len(y), 64), _FEWEST_COPIES), _MOST_CELLS // x.size))
        noisy = rng.standard_normal((copies, *x.shape), np.float32)
        noisy *= jitter * x.std(axis=0)
        noisy += x
        return cls(Rows.of(noisy.reshape(-1, x.shape[1]), np.tile(y, copies)), len(y), objective, passes)

    @property
    def initial_noise(self) -> float:
        return T["share"] if self.objective.likelihood == NOISY_LABELS else -0.5

    @property
    def work(self) -> float:
        """Genes × rows of all training passes so far; a pass without a gradient counts a third."""
        return math.fsum(self.passes)

    @property
    def batch_blocks(self) -> int:
        return min(len(self.rows.y), max(T["batch"], round(math.sqrt(self.n_rows) / T.get('bs',56))))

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
        rows = self.rows.blocks(0, max(self.n_rows, T["score"]) // 64 + 1)
        objective = self.objective._replace(n_samples=min(max(T["score"] // rows.n_rows, 1), 32), beta=self.objective.beta * T.get('fk', 1.0))
        self.passes.append(len(genome.mu) * rows.n_rows * objective.n_samples / 3)
        return -kernel.loss(genome, rows, objective, seed) - T["link"] * topology_cost(genome) / self.n_rows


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
