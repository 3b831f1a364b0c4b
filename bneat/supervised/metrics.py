"""Scores of predictions. Plain NumPy spares most jobs the second that importing scikit-learn takes.

This module is part of every run's code digest: a real edit here reruns the whole study.
"""

import numpy as np

CALIBRATION_BINS = 15
Z_90 = 1.6448536269514722  # a central 90% interval reaches this many deviations each way


def label_scores(target: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """Accuracy, and precision, recall and F1 averaged over the classes by their share of the rows."""
    n_classes = max(target.max(), predicted.max()) + 1
    actual = np.bincount(target, minlength=n_classes)
    claimed = np.bincount(predicted, minlength=n_classes)
    hits = np.bincount(target[target == predicted], minlength=n_classes)
    weights = actual / len(target)
    return {
        "accuracy": float(hits.sum() / len(target)),
        "precision": float((weights * hits / np.maximum(claimed, 1)).sum()),
        "recall": float((weights * hits / np.maximum(actual, 1)).sum()),
        "f1": float((weights * 2 * hits / np.maximum(actual + claimed, 1)).sum()),
    }


def probability_scores(target: np.ndarray, probabilities: np.ndarray) -> dict[str, float]:
    """Negative log-likelihood per row, and the top class's calibration error over equal-width bins."""
    of_target = np.maximum(probabilities[np.arange(len(target)), target], np.finfo(float).eps)
    confidence = probabilities.max(axis=1)
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    gaps = np.bincount(bins, weights=(probabilities.argmax(axis=1) == target) - confidence)
    return {"nll": float(-np.log(of_target).mean()), "ece": float(np.abs(gaps).sum() / len(target))}


def regression_scores(target: np.ndarray, mean: np.ndarray, spread: np.ndarray | None) -> dict[str, float]:
    """RMSE and, given a Gaussian's deviation per row, its NLL and how often its 90% interval holds."""
    scores = {"rmse": float(np.sqrt(np.mean((target - mean) ** 2)))}
    if spread is not None:
        z = (target - mean) / spread
        scores["nll"] = float(np.mean(0.5 * z**2 + np.log(spread) + 0.5 * np.log(2 * np.pi)))
        scores["coverage"] = float(np.mean(np.abs(z) <= Z_90))
    return scores
