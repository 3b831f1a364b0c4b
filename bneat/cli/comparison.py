"""The model's held-out score beside a linear model's and boosting's, and what follows from it."""

import numpy as np
from threadpoolctl import threadpool_limits

from bneat.baselines.peers import fit_boosting, fit_linear
from bneat.cli.common import print_scores
from bneat.model.scaling import Scaling
from bneat.model.table_model import TableModel, central_interval
from bneat.supervised.interface import Prediction, TrainingData


def compare(
    model: TableModel, x: np.ndarray, y: np.ndarray, held: np.ndarray, seed: int
) -> dict[str, dict[str, float]]:
    """Print the comparison, and return each method's scores. All methods learn from the same rows."""
    n_classes, predictor = model.predictor.n_classes, model.predictor
    target = Scaling.standard(y[~held, None]) if model.classes is None else None
    if target:
        # Scores are worked out on the scaled target, where no square overflows.
        scale, y = float(target.unit[0] * target.scale[0]), target.apply(y[:, None])[:, 0]
        mean, std = predictor.moments(x[held])
        ours, guess = Prediction(target.apply(mean[:, None])[:, 0], std / scale), np.zeros(held.sum())
    else:
        scale, y = 1.0, np.searchsorted(np.asarray(model.classes), y)
        ours = Prediction(predictor.probabilities(x[held]))
        guess = np.tile(np.bincount(y[~held], minlength=n_classes) / (~held).sum(), (held.sum(), 1))

    z = Scaling.standard(x[~held]).apply(x)
    rows = np.flatnonzero(~held)
    fit, validation = rows[1:], rows[:1]  # the peers pool these two, and hold out rows of their own
    data = TrainingData(z[fit], y[fit], z[validation], y[validation], n_classes)
    answers = {"bneat": ours}
    with threadpool_limits(1):  # boosting's threads crawl when another program wants a core
        for name, method in (("linear", fit_linear), ("boosting", fit_boosting)):
            answers[name] = method(data, np.random.default_rng(seed)).predict(z[held])
    answers["guessing"] = Prediction(guess, np.ones(held.sum()))

    scores = {name: _scores(answer, y[held], scale) for name, answer in answers.items()}
    print(f"\nOn the {held.sum():,} held-out rows:")
    print_scores(scores)
    print(
        verdict(
            {name: _losses(answer, y[held]) for name, answer in answers.items()},
            "NLL" if n_classes else "RMSE",
        )
    )
    return scores


def _losses(answer: Prediction, y: np.ndarray) -> np.ndarray:
    if answer.mean.ndim == 1:
        return (answer.mean - y) ** 2
    return -np.log(np.maximum(answer.mean[np.arange(len(y)), y], 1e-12))


def _scores(answer: Prediction, y: np.ndarray, scale: float) -> dict[str, float]:
    loss = float(_losses(answer, y).mean())
    if answer.mean.ndim == 2:
        return {"accuracy": float(np.mean(answer.mean.argmax(axis=1) == y)), "nll": loss}
    assert answer.spread is not None
    lower, upper = central_interval(answer.mean, answer.spread, 0.9).T
    return {"rmse": scale * loss**0.5, "coverage": float(np.mean((lower <= y) & (y <= upper)))}


def verdict(losses: dict[str, np.ndarray], metric: str) -> str:
    """A difference is clear if it is over two standard errors of the rows' paired losses."""

    def beats(one: str, other: str) -> bool:
        gains = losses[other] - losses[one]
        return bool(gains.mean() > 2 * gains.std(ddof=1) / np.sqrt(len(gains)) + 1e-9)

    peer = min(("linear", "boosting"), key=lambda name: losses[name].mean())
    title = {"linear": "the linear model", "boosting": "boosting"}[peer]
    if beats(peer, "bneat"):
        return f"By {metric}, {title} is clearly better here. Prefer it, unless you need a tiny model."
    if not beats("bneat", "guessing"):
        return (
            f"By {metric}, bneat is not clearly better than guessing without the columns. Do not rely on it."
        )
    if beats("bneat", peer):
        return f"By {metric}, bneat is clearly better than {title}, the better of the other two."
    return f"By {metric}, these rows cannot tell bneat from {title}, the better of the other two."
