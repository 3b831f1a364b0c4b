"""The one use of the test rows: scoring a model that is already chosen."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bneat.study.data.splits import Split
from bneat.supervised.interface import Fitted, Prediction
from bneat.supervised.metrics import Z_90, label_scores, probability_scores, regression_scores


def _predict(fitted: Fitted, x: np.ndarray, n_classes: int) -> Prediction:
    answer, per_row = fitted.predict(x), (len(x),)
    shapes = {"mean": (len(x), n_classes) if n_classes else per_row, "interval": (len(x), 2)}
    arrays: dict[str, Any] = {}
    for name in ("mean", "spread", "mutual_information", "interval"):
        if name == "mean" or getattr(answer, name) is not None:
            values = arrays[name] = np.asarray(getattr(answer, name), dtype=float)
            if values.shape != shapes.get(name, per_row):
                raise ValueError(
                    f"the predicted {name} has shape {values.shape}, not {shapes.get(name, per_row)}"
                )
            if not np.isfinite(values).all():
                raise ValueError(f"the predicted {name} is not finite")
    return answer._replace(is_probability=bool(n_classes and answer.is_probability), **arrays)


def _examples(sample: Callable[[np.ndarray], np.ndarray], split: Split, spread: np.ndarray) -> dict:
    """The least and the most certain test row, with the plane of the first two principal components."""
    x, scaling = split.x_test, split.training.scaling
    scaled = scaling.apply(x) if scaling else x
    centred = scaled - scaled.mean(axis=0)
    axes = np.linalg.svd(centred, full_matrices=False).Vh[:2]
    rows = {"uncertain": int(spread.argmax()), "certain": int(spread.argmin())}
    return {"pca": centred @ axes.T} | {
        name: {"row": row, "samples": sample(x[[row]])[0]} for name, row in rows.items()
    }


def score(fitted: Fitted, split: Split, with_examples: bool = False) -> dict[str, Any]:
    """The parts of a run record that come from held-out rows."""
    n_classes, target = split.training.n_classes, split.y_test
    answer = _predict(fitted, split.x_test, n_classes)
    if n_classes:
        metrics = label_scores(target, answer.mean.argmax(axis=1))
        metrics |= probability_scores(target, answer.mean) if answer.is_probability else {}
    else:
        if answer.interval is None and answer.spread is not None:
            answer = answer._replace(interval=answer.mean[:, None] + Z_90 * answer.spread[:, None] * [-1, 1])
        answer = answer.in_units(split.target_mean, split.target_scale)
        log_density = answer.log_density(target) if answer.log_density else None
        metrics = regression_scores(target, answer.mean, answer.spread, answer.interval, log_density)
    lower, upper = (None, None) if answer.interval is None else answer.interval.T
    kept = {
        name: getattr(answer, name) for name in ("mean", "spread", "is_probability", "mutual_information")
    }
    parts: dict[str, Any] = {
        "predictions": {"target": target, **kept, "lower": lower, "upper": upper},
        "metrics": metrics,
    }
    if split.x_unseen is not None:
        unseen = _predict(fitted, split.x_unseen, n_classes)
        parts["unseen"] = {
            "confidence": unseen.mean.max(axis=1),
            "spread": unseen.spread,
            "mutual_information": unseen.mutual_information,
        }
    if with_examples and fitted.sample is not None and answer.spread is not None:
        parts["examples"] = _examples(fitted.sample, split, answer.spread)
    if fitted.examine is not None:
        scaled = target if n_classes else (target - split.target_mean) / split.target_scale
        parts["examined"] = fitted.examine(split.x_test, scaled)
    return parts
