"""The scikit-learn face of Bayesian-NEAT."""

import os
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin

from bneat.estimators.base import BayesianNEAT
from bneat.estimators.inputs import classes_of, numbers_of
from bneat.model.storage import load_model
from bneat.model.table_model import central_interval

__all__ = ["BayesianNEATClassifier", "BayesianNEATRegressor", "load"]


class BayesianNEATClassifier(ClassifierMixin, BayesianNEAT):
    __doc__ = f"""A tiny Bayesian network, evolved to tell classes apart.\n{BayesianNEAT.__doc__}"""

    @staticmethod
    def _learnable(y: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        return classes_of(y)

    @property
    def classes_(self) -> np.ndarray:
        classes = self._fitted().classes
        assert classes is not None
        return classes

    def predict_proba(self, X: Any) -> np.ndarray:
        """(rows, classes), in the order of `classes_`."""
        return self._fitted().predictor.probabilities(self._encode(X).x)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.model_.decide(self.predict_proba(X))]


class BayesianNEATRegressor(RegressorMixin, BayesianNEAT):
    __doc__ = f"""A tiny Bayesian network, evolved to predict a number.\n{BayesianNEAT.__doc__}"""

    @staticmethod
    def _learnable(y: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        return numbers_of(y), None

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The predictive mean and, on request, its standard deviation, the target's noise included."""
        mean, std = self._fitted().predictor.moments(self._encode(X).x)
        return (mean, std) if return_std else mean

    def predict_interval(self, X: Any, coverage: float = 0.9) -> np.ndarray:
        """(rows, 2): the lower and upper ends of the central interval that should hold `coverage`."""
        mean, std = self.predict(X, return_std=True)
        return central_interval(mean, std, coverage)


def load(path: str | os.PathLike[str]) -> BayesianNEATClassifier | BayesianNEATRegressor:
    """The fitted estimator that `save` or `bneat fit` wrote. A damaged or newer file is a ValueError."""
    model = load_model(path)
    estimator = (BayesianNEATRegressor if model.classes is None else BayesianNEATClassifier)()
    estimator.set_params(**model.parameters)
    estimator.model_ = model
    return estimator
