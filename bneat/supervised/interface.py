"""What a learning method is given, and what it hands back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np


@dataclass(frozen=True)
class TrainingData:
    """The rows that a method may learn from. Test rows are never here.

    Inputs are scaled float64. Targets are class indices, or standardised values if `n_classes` is 0.
    """

    x_fit: np.ndarray
    y_fit: np.ndarray
    x_validation: np.ndarray
    y_validation: np.ndarray
    n_classes: int
    # The fit and validation labels before label noise, given to the `clean_finetune` variant alone.
    clean_labels: tuple[np.ndarray, np.ndarray] | None = None

    @property
    def n_outputs(self) -> int:
        return max(self.n_classes, 1)

    def all_rows(self) -> tuple[np.ndarray, np.ndarray]:
        return np.vstack([self.x_fit, self.x_validation]), np.concatenate([self.y_fit, self.y_validation])


class Prediction(NamedTuple):
    """A method's answer for some rows.

    `mean` holds class probabilities (rows, classes), or a regressor's means (rows,). `spread` is the
    standard deviation of the predicted class's probability over samples (None without samples), or
    a regressor's predictive standard deviation, noise included.
    """

    mean: np.ndarray
    spread: np.ndarray | None = None
    is_probability: bool = True  # False for scores that only rank the classes


class Size(NamedTuple):
    n_elements: int
    n_parameters: int
    n_layers: int


@dataclass(frozen=True)
class Fitted:
    """A trained model, with what its run record keeps. All but the functions is plain JSON."""

    predict: Callable[[np.ndarray], Prediction]
    size: Size | None = None
    validation_loss: float | None = None
    history: list[dict[str, float]] = field(default_factory=list)
    genomes: list[dict[str, Any]] = field(default_factory=list)  # the chosen one first
    details: dict[str, Any] = field(default_factory=dict)
    # Sampled class probabilities (rows, classes, samples), for Bayesian classifiers.
    sample: Callable[[np.ndarray], np.ndarray] | None = None
    # Further measurements on held-out rows and their targets, made after scoring.
    examine: Callable[[np.ndarray, np.ndarray], dict[str, Any]] | None = None
