"""Two things that the evidence bound cannot judge, settled by cross-validating a quick pilot network.

The bound always prefers inputs without jitter, and it cannot see whether the mean-field
approximation leaves predictions too sure or too unsure.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from bneat.evolution.guided.development import develop
from bneat.evolution.guided.evidence import Evidence
from bneat.evolution.guided.start import layered_founder
from bneat.genome import RELU, Genome
from bneat.network.objective import NOISY_LABELS
from bneat.network.sampling import noise_table, sample_in_chunks
from bneat.settings.guided import GuidedSettings
from bneat.workers import OutOfTimeError, Workers

JITTERS = (0.0, 0.15, 0.3, 0.5)
_SHARPNESSES = 1.07 ** np.arange(-6, 11)
_FOLDS, _ENOUGH_HELD_ROWS, _MOST_HELD_ROWS = 5, 1500, 3000


class Pilot(NamedTuple):
    jitter: float = 0.0
    sharpness: float = 1.0  # a factor on the logits


def fly_pilot(x, y, n_classes, settings, rng, workers, passes) -> Pilot:
    n_rows = len(y)
    if n_rows < 4 * _FOLDS:
        return Pilot()
    n_folds = min(_FOLDS, math.ceil(_ENOUGH_HELD_ROWS * _FOLDS / n_rows))
    folds = [np.arange(fold, n_rows, _FOLDS)[:_MOST_HELD_ROWS] for fold in range(n_folds)]
    seeds = rng.integers(2**62, size=n_folds)
    cap = settings.max_elements or 2000
    width = max(2, round(min(1.2 * math.sqrt(min(cap, n_rows / 4)), 48)))
    n_steps = math.ceil(settings.training_steps * 4 * max(1, n_rows / 1000) ** 0.5)

    def held_out_losses(jitter, held, seed):
        stream = np.random.default_rng(seed)
        evidence = Evidence.of(np.delete(x, held, axis=0), np.delete(y, held), n_classes, settings, jitter, stream.spawn(1)[0], passes)
        genome = layered_founder(evidence, max(n_classes, 1), [width], RELU, stream)
        genome = develop(genome, evidence, cap, n_steps, 0.01, 0.4, stream, workers)
        workers.check()
        outputs = np.concatenate(list(sample_in_chunks(genome, x[held], noise_table(genome, 16, stream), False)))
        if not n_classes:
            variance = outputs[:, 0].var(axis=1) + math.exp(2 * genome.noise)
            return np.full(len(_SHARPNESSES), np.sum((outputs[:, 0].mean(axis=1) - y[held]) ** 2 / variance + np.log(variance)) / 2)
        share = expit(genome.noise) if evidence.objective.likelihood == NOISY_LABELS else 1e-9
        outputs = outputs.astype(np.float32)
        right = [softmax(outputs * np.float32(each), axis=1)[np.arange(len(held)), y[held]].mean(axis=1) for each in _SHARPNESSES]
        return -np.log((1 - share) * np.array(right) + share / n_classes).sum(axis=1)

    prior = np.log(_SHARPNESSES) ** 2 / (2 * 0.3**2)
    best, lowest = Pilot(), math.inf
    try:
        for jitter in JITTERS if settings.uses("jitter") else JITTERS[:1]:
            losses = sum(workers.map(held_out_losses, [jitter] * n_folds, folds, seeds)) + prior
            if losses.min() < lowest:
                best, lowest = Pilot(jitter, float(_SHARPNESSES[losses.argmin()])), losses.min()
            elif losses.min() > lowest + 10:
                break
    except OutOfTimeError:
        pass
    return best if settings.uses("calibration") else best._replace(sharpness=1.0)


def sharpened(genome: Genome, factor: float) -> Genome:
    """The same network with its outputs multiplied by `factor`."""
    scale = np.where(np.concatenate([genome.nodes, genome.links[:, 1]]) < genome.n_outputs, factor, 1.0)
    return genome._replace(mu=genome.mu * scale, sigma=genome.sigma * scale)
