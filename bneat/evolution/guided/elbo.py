"""The evidence bound that `guided` trains on and selects by."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bneat.genome.genes import Genome
from bneat.network.cpu import kernel
from bneat.network.cpu.descent import Adam, Descent
from bneat.network.cpu.simd import LANES
from bneat.network.objective import CROSS_ENTROPY, GAUSSIAN, LEARNED, NOISY_LABELS, Objective, Rows
from bneat.settings.guided import GuidedSettings
from bneat.support.workers import Workers

_WARM_UP_STEPS = 20  # while Adam's moments settle
_SCORED_DRAWS = 16_000  # rows × samples behind a fitness, unless there are more rows
_GENE_BLOCKS_PER_CHECK = 1_000_000  # a few milliseconds of training between looks at the clock
_JITTERED_ROWS, _FEWEST_COPIES, _MOST_COPIES, _MOST_CELLS = 24_000, 4, 64, 16_000_000


class Regularisation(NamedTuple):
    kl_weight: float = 1.0  # times 1/rows; 1 is the true bound
    jitter: float = 0.0  # noise on the inputs, in standard deviations of each column


@dataclass(frozen=True)
class ElboTrainer:
    rows: Rows  # the training rows, or several jittered copies of them
    n_rows: int  # before any copying
    objective: Objective
    passes: list[float]  # the work of each pass; appending is safe across threads

    @classmethod
    def of(
        cls,
        x: np.ndarray,
        y: np.ndarray,
        n_classes: int,
        settings: GuidedSettings,
        regularisation: Regularisation,
        rng: np.random.Generator,
        passes: list[float],
    ) -> "ElboTrainer":
        likelihood = (
            GAUSSIAN if not n_classes else NOISY_LABELS if settings.uses("label_noise") else CROSS_ENTROPY
        )
        # A standardised target fixes the scale of a regressor's weights, and learning it predicted worse.
        prior_std = LEARNED if n_classes and settings.uses("learned_prior") else 1.0
        objective = Objective(likelihood, regularisation.kl_weight / len(y), prior_std=prior_std)
        if not regularisation.jitter:
            return cls(Rows.of(x, y), len(y), objective, passes)
        wanted = min(max(_JITTERED_ROWS // len(y), _FEWEST_COPIES), _MOST_COPIES)
        copies = max(1, min(wanted, _MOST_CELLS // x.size))
        noisy = rng.standard_normal((copies, *x.shape), np.float32)
        noisy *= (regularisation.jitter * x.std(axis=0)).astype(np.float32)
        noisy += x
        return cls(Rows.of(noisy.reshape(-1, x.shape[1]), np.tile(y, copies)), len(y), objective, passes)

    @property
    def initial_noise(self) -> float:
        """5% of labels drawn at random, or residuals of 0.6 standard deviations."""
        return -3.0 if self.objective.likelihood == NOISY_LABELS else -0.5

    @property
    def work(self) -> float:
        """Genes × rows of all passes so far; one without a gradient counts a third."""
        return math.fsum(self.passes)

    def scaled_steps(self, n_steps: int) -> int:
        """More rows take more steps, though far from in proportion."""
        return math.ceil(n_steps * max(1, self.n_rows / 4000) ** 0.35)

    def train(self, genome: Genome, rates: np.ndarray, rng: np.random.Generator, workers: Workers) -> Genome:
        """A minibatch Adam step per rate. Out of time, it stops early."""
        n_blocks = min(len(self.rows.y), max(2, round(math.sqrt(self.n_rows) / 56)))
        adam = Adam(n_blocks, weight_decay=0.0, second_decay=0.99, max_sigma=10.0)
        descent = Descent(genome, self.rows, self.objective, adam, int(rng.integers(2**62)))
        stride = _GENE_BLOCKS_PER_CHECK // (len(genome.mu) * n_blocks) + 1
        for start in range(0, len(rates), stride):
            if workers.should_stop():
                break
            descent.step(rates[start : start + stride])
        self.passes.append(len(genome.mu) * n_blocks * LANES * len(rates))
        return descent.genome()

    def fitness(self, genome: Genome, seed: int) -> float:
        """The bound, per row."""
        rows = self.rows.blocks(0, max(self.n_rows, _SCORED_DRAWS) // LANES + 1)
        objective = self.objective._replace(n_samples=min(max(_SCORED_DRAWS // rows.n_rows, 1), 32))
        self.passes.append(len(genome.mu) * rows.n_rows * objective.n_samples / 3)
        return -kernel.loss(genome, rows, objective, seed)


def steady(rate: float, n_steps: int) -> np.ndarray:
    return rate * np.minimum(np.arange(1, n_steps + 1) / min(_WARM_UP_STEPS, n_steps), 1)


def annealed(rate: float, n_steps: int) -> np.ndarray:
    return steady(rate, n_steps) * np.linspace(1, 0, n_steps, endpoint=False)
