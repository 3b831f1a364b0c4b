"""Summarising a Bayesian classifier's samples as Experiment IV asks."""

from collections.abc import Iterable

import numpy as np

from bneat.learning import Prediction

N_SAMPLES = 1000


def class_prediction(chunks: Iterable[np.ndarray]) -> Prediction:
    """Mean probabilities and the predicted class's spread, from (rows, classes, samples) arrays."""
    means, spreads = [], []
    for samples in chunks:
        means.append(samples.mean(axis=2))
        spreads.append(samples[np.arange(len(samples)), means[-1].argmax(axis=1)].std(axis=1))
    return Prediction(np.concatenate(means), np.concatenate(spreads) if samples.shape[2] > 1 else None)
