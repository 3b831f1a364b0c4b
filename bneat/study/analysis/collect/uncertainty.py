"""Scores and curves that judge a model's uncertainty on its test rows."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

FEWEST_KEPT = 10
CURVE_POINTS = 50
RELIABILITY_BINS = 10


def most_certain_first(uncertainty: np.ndarray) -> np.ndarray:
    # Ties are broken by a fixed shuffle, since test rows may be sorted by class.
    shuffle = np.random.default_rng(0).permutation(len(uncertainty))
    return np.lexsort((shuffle, uncertainty))


def risk_coverage_area(wrong: np.ndarray, uncertainty: np.ndarray) -> float:
    """The error rate among the k most certain rows, averaged over k and over the orders of tied rows."""
    _, group, sizes = np.unique(uncertainty, return_inverse=True, return_counts=True)
    errors = np.repeat(np.bincount(group, weights=wrong) / sizes, sizes)
    return float(np.mean(np.cumsum(errors) / np.arange(1, len(errors) + 1)))


def kept_counts(n_rows: int) -> np.ndarray:
    """How many rows each point of a refusal curve keeps, from all of them down."""
    counts = np.linspace(min(FEWEST_KEPT, n_rows), n_rows, CURVE_POINTS)
    return np.unique(counts.round().astype(int))[::-1]


def auroc(negatives: np.ndarray, positives: np.ndarray) -> float:
    """The chance that a positive scores above a negative, with ties counting half."""
    ranks = pd.Series(np.concatenate([positives, negatives])).rank().to_numpy()
    n = len(positives)
    return float((ranks[:n].sum() - n * (n + 1) / 2) / (n * len(negatives)))


def reliability(confidence: np.ndarray, right: np.ndarray) -> list[tuple[float, float, int]]:
    """For each occupied bin of confidence: its centre of mass, its accuracy and its number of rows."""
    bins = reliability_bin(confidence)
    members = (bins == index for index in np.unique(bins))
    return [(float(confidence[m].mean()), float(right[m].mean()), int(m.sum())) for m in members]


def reliability_bin(confidence: np.ndarray) -> np.ndarray:
    return np.minimum((confidence * RELIABILITY_BINS).astype(int), RELIABILITY_BINS - 1)


def interval_coverage(errors: np.ndarray, spread: np.ndarray) -> list[tuple[float, float]]:
    """The share of rows inside central Gaussian intervals, for each nominal share."""
    levels = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99]
    return [(level, float(np.mean(np.abs(errors) <= ndtri(0.5 + level / 2) * spread))) for level in levels]
