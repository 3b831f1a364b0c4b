"""Gradient descent on a fixed topology."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bneat.genome.genes import MIN_SIGMA, Genome
from bneat.network.cpu import kernel
from bneat.network.objective import Objective, Rows
from bneat.support.compilation import compiled

FINE_TUNING_RATE = 0.01


class Adam(NamedTuple):
    """The optimiser's constants. The defaults are the thesis's fine-tuning."""

    batch_blocks: int = 2**31  # 64-row blocks per step; by default all there are
    weight_decay: float = 5e-4  # on μ only
    second_decay: float = 0.999
    min_sigma: float = MIN_SIGMA
    max_sigma: float = 2.0


class Descent:
    """A genome in training. Steps taken in several calls equal the same steps taken in one."""

    def __init__(self, genome: Genome, rows: Rows, objective: Objective, adam: Adam, seed: int) -> None:
        if rows.x.shape[1] != genome.n_inputs:
            raise ValueError("the rows and the genome differ in their number of inputs")
        self._genome, self._task = genome, (rows, objective, adam, seed)
        self.theta = kernel.pack(genome)
        self._moments = np.zeros((2, self.theta.size), np.float32)
        self._steps = 0

    def step(self, rates: np.ndarray) -> None:
        """One Adam step per learning rate."""
        _adam_steps(self._genome, self.theta, self._moments, self._steps, rates, *self._task)
        self._steps += len(rates)

    def genome(self) -> Genome:
        return kernel.unpack(self._genome, self.theta)


@compiled
def _adam_steps(
    genome: Genome,
    theta: np.ndarray,
    moments: np.ndarray,
    steps_taken: int,
    rates: np.ndarray,
    rows: Rows,
    objective: Objective,
    adam: Adam,
    seed: int,
) -> None:
    net, gradient = kernel.prepare(genome, theta, objective), np.zeros(theta.shape, np.float32)
    values, slopes, first, second = theta.ravel(), gradient.ravel(), moments[0], moments[1]
    n_blocks, n_genes = len(rows.y), len(genome.mu)
    count = min(adam.batch_blocks, n_blocks)
    low, high = np.float32(math.log(adam.min_sigma)), np.float32(math.log(adam.max_sigma))
    decay, forget = np.float32(adam.weight_decay), np.float32(1 - adam.second_decay)
    tiny = np.float32(1e-16)  # keeps the moments of a dead weight out of the slow denormal range
    for index in range(len(rates)):
        step = steps_taken + index + 1
        start = (seed + step * count) % n_blocks
        noise_seed = seed + step * 0x1D8E4E27C47D124F
        kernel.loss_on_blocks(net, theta, rows, objective, noise_seed, start, count, gradient, np.bool_(True))
        for gene in range(n_genes):
            slopes[gene] += decay * values[gene]
        rate = np.float32(rates[index] / (1 - 0.9**step))
        unbias = np.float32(1 / (1 - adam.second_decay**step))
        for at in range(len(values)):
            slope = slopes[at] + tiny
            first[at] += np.float32(0.1) * (slope - first[at])
            second[at] += forget * (slope * slope - second[at])
            values[at] -= rate * first[at] / (np.sqrt(second[at] * unbias) + np.float32(1e-8))
        log_sigma = theta[1]
        for gene in range(n_genes):
            log_sigma[gene] = min(max(log_sigma[gene], low), high)


def fine_tune(
    genome: Genome,
    fit: Rows,
    validation: Rows,
    objective: Objective,
    seed: int,
    *,
    epochs: int,
    patience: int,
    adam: Adam = Adam(),  # noqa: B008
    should_stop: Callable[[], bool] = lambda: False,
) -> Genome:
    """Thesis §3.2.4: full-batch Adam, keeping the epoch with the lowest validation loss.

    The validation noise is the same in every epoch, so that a lucky draw cannot pass for progress.
    """
    descent, rate = Descent(genome, fit, objective, adam, seed), np.array([FINE_TUNING_RATE])
    best_loss, best_epoch, best_theta = math.inf, 0, descent.theta.copy()
    for epoch in range(epochs + 1):
        loss = kernel.loss_and_gradient(genome, descent.theta, validation, objective, seed, False)[0]
        if loss < best_loss:
            best_loss, best_epoch, best_theta = loss, epoch, descent.theta.copy()
        if epoch in (epochs, best_epoch + patience) or should_stop():
            break
        descent.step(rate)
    return kernel.unpack(genome, best_theta)
