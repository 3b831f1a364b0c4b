"""The predictive NLL on rows that a genome did not train on, and the correction that it suggests."""

import math

import numpy as np
from scipy.special import expit, softmax

from bneat.genome.genes import Genome
from bneat.network.cpu.sampling import noise_table, sample_in_chunks
from bneat.network.objective import GAUSSIAN, NOISY_LABELS

_N_SAMPLES = 16
SHARPNESSES = 1.09 ** np.arange(-7, 8)
SHARPNESS_PRIOR = np.log(SHARPNESSES) ** 2 / (2 * 0.3**2)  # in nats, so that few rows move it little


def sharpened(genome: Genome, sharpness: float) -> Genome:
    """A classifier with its logits multiplied by `sharpness`, or a regressor with its noise divided."""
    if genome.n_outputs == 1:
        return genome._replace(noise=genome.noise - math.log(sharpness))
    scale = np.where(np.concatenate([genome.nodes, genome.links[:, 1]]) < genome.n_outputs, sharpness, 1.0)
    return genome._replace(mu=genome.mu * scale, sigma=genome.sigma * scale)


def summed_nll(
    genome: Genome, likelihood: int, x: np.ndarray, y: np.ndarray, sharpnesses: np.ndarray
) -> np.ndarray:
    """Per sharpness, the NLL of `sharpened(genome, sharpness)` summed over the rows."""
    table = noise_table(genome, _N_SAMPLES, np.random.default_rng(0))
    outputs = np.concatenate(list(sample_in_chunks(genome, x, table, False)))
    if likelihood == GAUSSIAN:
        variance = outputs[:, 0].var(axis=1) + math.exp(2 * genome.noise) / sharpnesses[:, None] ** 2
        return (
            np.sum((outputs[:, 0].mean(axis=1) - y) ** 2 / variance + np.log(2 * math.pi * variance), axis=1)
            / 2
        )
    share, logits = expit(genome.noise) if likelihood == NOISY_LABELS else 1e-9, outputs.astype(np.float32)
    right = [softmax(logits * float(each), axis=1)[np.arange(len(y)), y].mean(axis=1) for each in sharpnesses]
    return -np.log((1 - share) * np.array(right, float) + share / genome.n_outputs).sum(axis=1)


def extended_front(front: list[dict[str, float]], points: list[tuple[int, float]]) -> list[dict[str, float]]:
    """The (size, NLL) points that no smaller network matches, old and new, by size."""
    kept: list[dict[str, float]] = []
    for size, nll in sorted([*points, *((each["n_elements"], each["validation_nll"]) for each in front)]):
        if nll < (kept[-1]["validation_nll"] if kept else math.inf):
            kept.append({"n_elements": size, "validation_nll": nll})
    return kept
