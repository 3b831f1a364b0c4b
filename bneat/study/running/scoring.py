"""The one use of the test rows: scoring a model that is already chosen.

This module is part of every run's code digest: a real edit here reruns the whole study.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from bneat.study.data.splits import Split
from bneat.supervised.interface import Fitted, Prediction
from bneat.supervised.metrics import label_scores, probability_scores, regression_scores


def _predict(fitted: Fitted, x: np.ndarray, n_classes: int) -> Prediction:
    answer = fitted.predict(x)
    mean = np.asarray(answer.mean, dtype=float)
    spread = None if answer.spread is None else np.asarray(answer.spread, dtype=float)
    shapes = {"mean": (mean, (len(x), n_classes) if n_classes else (len(x),)), "spread": (spread, (len(x),))}
    for name, (values, expected) in shapes.items():
        if values is not None and values.shape != expected:
            raise ValueError(f"the predicted {name} has shape {values.shape}, not {expected}")
        if values is not None and not np.isfinite(values).all():
            raise ValueError(f"the predicted {name} is not finite")
    return Prediction(mean, spread, bool(n_classes and answer.is_probability))


def _examples(sample: Callable[[np.ndarray], np.ndarray], x: np.ndarray, spread: np.ndarray) -> dict:
    """The least and the most certain test row, with the plane of the first two principal components."""
    centred = x - x.mean(axis=0)
    axes = np.linalg.svd(centred, full_matrices=False).Vh[:2]
    rows = {"uncertain": int(spread.argmax()), "certain": int(spread.argmin())}
    return {"pca": centred @ axes.T} | {
        name: {"row": row, "samples": sample(x[[row]])[0]} for name, row in rows.items()
    }


def score(fitted: Fitted, split: Split, with_examples: bool = False) -> dict[str, Any]:
    """The parts of a run record that come from held-out rows."""
    n_classes, target = split.training.n_classes, split.y_test
    mean, spread, is_probability = _predict(fitted, split.x_test, n_classes)
    if n_classes:
        metrics = label_scores(target, mean.argmax(axis=1))
        metrics |= probability_scores(target, mean) if is_probability else {}
    else:
        mean = mean * split.target_scale + split.target_mean
        spread = None if spread is None else spread * split.target_scale
        metrics = regression_scores(target, mean, spread)
    parts: dict[str, Any] = {
        "predictions": {"target": target, "mean": mean, "spread": spread, "is_probability": is_probability},
        "metrics": metrics,
    }
    if split.x_unseen is not None:
        unseen = _predict(fitted, split.x_unseen, n_classes)
        parts["unseen"] = {"confidence": unseen.mean.max(axis=1), "spread": unseen.spread}
    if with_examples and fitted.sample is not None and spread is not None:
        parts["examples"] = _examples(fitted.sample, split.x_test, spread)
    if fitted.examine is not None:
        scaled = target if n_classes else (target - split.target_mean) / split.target_scale
        parts["examined"] = fitted.examine(split.x_test, scaled)
    return parts
