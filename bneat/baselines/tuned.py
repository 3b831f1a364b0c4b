"""Baselines with the three advantages that `guided` has: its transform, calibration and all training rows."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from bneat.model.scaling import Scaling
from bneat.supervised.interface import Fitted, GivenScaling, Prediction, TrainingData
from bneat.supervised.stratification import stratified_folds
from bneat.supervised.summaries import class_prediction, regression_prediction, residual_variance

if TYPE_CHECKING:
    from bneat.baselines.mlp.grid import Candidate, Grid

_LOG_TEMPERATURE_PRIOR = 0.3  # its standard deviation, so that few rows move the temperature little


def on_transformed_inputs(data: TrainingData, fit: Callable[[TrainingData], Fitted]) -> Fitted:
    """`fit` on rows in their own units, with `guided`'s input transform and a standardised target."""
    x, y = data.all_rows()
    transform = Scaling.robust(x)
    z = transform.for_training(x)
    mean, scale = (0.0, 1.0) if data.n_classes else (float(y.mean()), float(y.std()) or 1.0)
    inputs = replace(
        data,
        x_fit=z[: len(data.x_fit)],
        x_validation=z[len(data.x_fit) :],
        scaling=GivenScaling(np.zeros(x.shape[1]), np.ones(x.shape[1]), mean, scale),
    )
    fitted = fit(inputs.scaled())

    def predict(x: np.ndarray) -> Prediction:
        answer = fitted.predict(transform.apply(x))
        return answer if data.n_classes else answer.in_units(mean, scale)

    assert fitted.size is not None
    stored = fitted.size.n_parameters + transform.n_numbers(np.ones(x.shape[1], bool))
    return replace(fitted, predict=predict, details=fitted.details | {"stored_numbers": stored})


def inverse_temperature(logits: np.ndarray, y: np.ndarray) -> float:
    """The factor on held-out logits (rows, classes, members) that fits their mean probabilities best."""

    def loss(log_factor: float) -> float:
        right = softmax(np.exp(log_factor) * logits, axis=1)[np.arange(len(y)), y].mean(axis=1)
        return -np.log(right + 1e-12).sum() + (log_factor / _LOG_TEMPERATURE_PRIOR) ** 2 / 2

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 3), method="bounded").x))


def fit_calibrated_linear(data: TrainingData, rng: np.random.Generator) -> Fitted:
    """`linear`, with a temperature from out-of-fold logits. A regressor is calibrated already."""
    from sklearn.linear_model import LogisticRegression

    from bneat.baselines.peers import all_classes, fit_linear

    fitted, (x, y) = fit_linear(data, rng), data.all_rows()
    if not data.n_classes:
        return fitted
    folds, probabilities = stratified_folds(y, data.n_classes, 5, rng), []
    for kept, held in folds:
        model = LogisticRegression(C=fitted.details["C"], max_iter=3000).fit(x[kept], y[kept])
        probabilities.append(all_classes(model, model.predict_proba(x[held]), data.n_classes))
    labels = y[np.concatenate([held for _, held in folds])]
    factor = inverse_temperature(np.log(np.vstack(probabilities))[:, :, None], labels)
    return replace(
        fitted,
        predict=lambda x: Prediction(softmax(factor * np.log(fitted.predict(x).mean), axis=1)),
        details=fitted.details | {"inverse_temperature": factor},
    )


def fit_calibrated_mlps(
    data: TrainingData, grid: "Grid", weight_decays: Sequence[float], n_members: int, rng: np.random.Generator
) -> Fitted:
    """The validation rows choose a shape, a weight decay, the epochs and the calibration.

    Then `n_members` networks of that kind train on all rows, each from its own start.
    """
    from bneat.baselines.mlp.grid import search
    from bneat.baselines.mlp.model import DenseModel

    def choose() -> tuple["Grid", np.random.Generator]:
        tried = [(search(data, replace(grid, weight_decay=decay), rng)[0], decay) for decay in weight_decays]
        best, decay = min(tried, key=lambda each: each[0].trained.best.validation_loss)
        shape = best.summary()
        return replace(grid, layers=[shape["layers"]], units=[shape["units"]], weight_decay=decay), rng

    def outputs(networks: list[DenseModel], x: np.ndarray) -> np.ndarray:
        return np.dstack([np.concatenate(list(each.samples(x, softmax=False))) for each in networks])

    chosen, rng = copy.deepcopy(data.once("tuned grid", choose))
    chosen = replace(chosen, restarts=n_members)
    # The final networks repeat these ones' starts, so that the epochs and the calibration suit them.
    trials: list[Candidate] = search(data, chosen, copy.deepcopy(rng))
    held_out = outputs([DenseModel(each.trained.best.weights, rng) for each in trials], data.x_validation)
    epochs = max(1, round(np.median([each.trained.best.epoch for each in trials])))
    x, y = data.all_rows()
    finals = search(replace(data, x_fit=x, y_fit=y), replace(chosen, epochs=epochs, patience=epochs), rng)
    networks = [DenseModel(each.trained.last.weights, rng) for each in finals]

    details: dict[str, Any] = trials[0].summary() | {"weight_decay": chosen.weight_decay, "epochs": epochs}
    if data.n_classes:
        details["inverse_temperature"] = inverse_temperature(held_out, data.y_validation)
    else:
        details["noise_variance"] = residual_variance([held_out], data.y_validation)

    def predict(x: np.ndarray) -> Prediction:
        if data.n_classes:
            return class_prediction([softmax(details["inverse_temperature"] * outputs(networks, x), axis=1)])
        return regression_prediction([outputs(networks, x)], details["noise_variance"])

    one = networks[0].size()
    size = one._replace(n_elements=n_members * one.n_elements, n_parameters=n_members * one.n_parameters)
    return Fitted(predict, size, details=details)
