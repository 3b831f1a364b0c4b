"""What the classifier and the regressor share: parameters, fitting, uncertainty and saving."""

import numbers
import os
import time
import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from bneat.estimators.inputs import frame_of, generator_of, target_of
from bneat.estimators.progress import Progress
from bneat.evolution.custom import CustomOperators
from bneat.fitting.fit import fit_network
from bneat.model.encoding import Encoded, Encoder
from bneat.model.export import export_python
from bneat.model.storage import save_model
from bneat.model.table_model import TableModel
from bneat.network.devices import backend_for
from bneat.settings import GuidedSettings, Settings, settings_for
from bneat.support.files import write_atomically
from bneat.tables.limits import MAX_ELEMENTS, check_limit

_STUDY_ONLY = ("without",)  # the ablations' switch
_NOT_SAVED = ("checkpoint", "device", "n_jobs", "verbose")  # these belong to a machine, not a model


class InterruptedFitWarning(UserWarning):
    """Ctrl-C ended a fit, which kept the best model so far."""


class BayesianNEAT(BaseEstimator):
    """
    X may be an array or a data frame, with text categories, dates, gaps and any scales.

    Parameters
    ----------
    preset : "guided" or "thesis"
        The gradient-guided search, or the algorithm as the thesis has it.
    n_generations : int, optional
        By default, the preset's.
    fine_tune : bool
        Whether the best genomes are trained further after the search.
    max_elements : int, optional
        A hard cap on nodes plus links.
    time_limit : float, optional
        Seconds for the whole of `fit`. A fit that it cuts short is not repeatable.
    n_jobs : int, optional
        Threads; -1 for all cores. The result does not depend on it.
    device : "cpu" or "cuda"
        Where `thesis` trains and any model predicts. `guided` trains on the CPU.
    operators : function or list of functions, optional
        Your own mutation or speciation rule, marked as `bneat.evolution.custom` says. They are not saved.
    checkpoint : folder, optional
        Where the search is saved as it goes, and resumed from.
    random_state : int or generator, optional
    verbose : bool
        Show progress on standard error.
    **settings
        Any other setting of the preset, such as `pop_size` or Table B.1's `mutate_rate`.

    Attributes
    ----------
    n_elements_ : nodes plus links on a path to an output.
    inputs_used_ : a data frame of the inputs that the network reads.
    history_, front_ : a dict per generation, and per size of the size-NLL front. They are not saved.
    """

    model_: TableModel

    def __init__(
        self,
        preset: str = "guided",
        *,
        n_generations: int | None = None,
        fine_tune: bool = True,
        max_elements: int | None = None,
        time_limit: float | None = None,
        n_jobs: int | None = None,
        device: str = "cpu",
        operators: Any = None,
        checkpoint: str | os.PathLike[str] | None = None,
        random_state: Any = None,
        verbose: bool = False,
        **settings: Any,
    ) -> None:
        self.preset = preset
        self.n_generations = n_generations
        self.fine_tune = fine_tune
        self.max_elements = max_elements
        self.time_limit = time_limit
        self.n_jobs = n_jobs
        self.device = device
        self.operators = operators
        self.checkpoint = checkpoint
        self.random_state = random_state
        self.verbose = verbose
        self._settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {**super().get_params(deep), **self._settings}

    def set_params(self, **params: Any) -> Self:
        """As in the constructor, a setting's name and value are checked by `fit`."""
        own = {name: params.pop(name) for name in self._get_param_names() if name in params}
        self._settings = {**self._settings, **params}
        return super().set_params(**own)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @staticmethod
    def _learnable(y: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """Class indices and the classes, or numbers and None."""
        raise NotImplementedError

    def _checked_settings(self) -> Settings | GuidedSettings:
        limit = self.time_limit
        if limit is not None and (
            isinstance(limit, bool) or not isinstance(limit, numbers.Real) or not limit > 0
        ):
            raise ValueError(f"time_limit must be a number of seconds above 0, got {limit!r}")
        if self.n_jobs is not None and not isinstance(self.n_jobs, numbers.Integral):
            raise ValueError(f"n_jobs must be a whole number, got {self.n_jobs!r}")
        if not isinstance(self.fine_tune, bool | np.bool_):
            raise ValueError(f"fine_tune must be True or False, got {self.fine_tune!r}")
        for name in set(_STUDY_ONLY) & set(self._settings):
            raise ValueError(f"{name!r} is not a setting of the estimators")
        overrides = {"max_elements": self.max_elements, "device": self.device, **self._settings}
        if self.n_generations is not None:
            overrides["n_generations"] = self.n_generations
        if not self.fine_tune:
            overrides["is_fine_tuning"] = False
        settings = settings_for(self.preset, **overrides)
        check_limit(settings.max_elements or 0, MAX_ELEMENTS, "elements", "max_elements")
        backend_for(settings.device)  # refuses a missing GPU before any work
        return settings

    def fit(self, X: Any, y: Any) -> Self:
        """Ctrl-C ends the search with a warning, and keeps the best model so far."""
        started = time.monotonic()
        settings, rng = self._checked_settings(), generator_of(self.random_state)
        custom = CustomOperators(self.operators or [])
        frame, named = frame_of(X)
        targets, classes = self._learnable(target_of(y, len(frame)))
        encoder = Encoder.fit(frame)
        x = encoder.encode(frame).x
        progress = Progress(settings.n_generations) if self.verbose else None
        try:
            fit = fit_network(
                x,
                targets,
                0 if classes is None else len(classes),
                settings,
                rng,
                time_limit=self.time_limit and max(self.time_limit - (time.monotonic() - started), 0.0),
                n_jobs=self.n_jobs,
                checkpoint=self.checkpoint,
                report=progress,
                **custom.options(),
            )
        finally:
            if progress:
                progress.close()
        columns, name = [str(name) for name in frame.columns], getattr(y, "name", None)
        target = "y" if name is None else str(name)
        self.model_ = TableModel(
            encoder, fit.predictor, classes, columns, named, target, self._plain_params()
        )
        self.history_, self.front_, self.interrupted_ = fit.history, fit.front, fit.interrupted
        if fit.interrupted:
            warnings.warn("interrupted; the best model so far is kept", InterruptedFitWarning, stacklevel=2)
        elif not fit.history:
            message = "time_limit ran out before the first generation, so nothing was evolved"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def _plain_params(self) -> dict[str, Any]:
        params = {name: v.item() if isinstance(v, np.generic) else v for name, v in self.get_params().items()}
        return {
            name: value
            for name, value in params.items()
            if name not in _NOT_SAVED and isinstance(value, str | int | float) and value != np.inf
        }

    def _fitted(self) -> TableModel:
        check_is_fitted(self, "model_")  # raises an AttributeError too, so `hasattr` works on properties
        return self.model_.on(self.device)

    @property
    def n_features_in_(self) -> int:
        return len(self._fitted().columns)

    @property
    def feature_names_in_(self) -> np.ndarray:
        if not self._fitted().named:
            raise AttributeError("the estimator was fitted without column names")
        return np.array(self.model_.columns, dtype=object)

    @property
    def n_elements_(self) -> int:
        return self._fitted().predictor.genome.n_elements()

    @property
    def inputs_used_(self) -> pd.DataFrame:
        return self._fitted().inputs_used()

    def _frame(self, X: Any) -> pd.DataFrame:
        """Columns are matched by name if both training and X have names, and otherwise by position."""
        model, (frame, named) = self._fitted(), frame_of(X)
        if named and model.named:
            return frame
        if frame.shape[1] != len(model.columns):
            raise ValueError(
                f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                f"{len(model.columns)} features as input."
            )
        return frame.set_axis(model.columns, axis=1)

    def _encode(self, X: Any) -> Encoded:
        return self._fitted().encoder.encode(self._frame(X))

    def predict_uncertainty(self, X: Any) -> pd.DataFrame:
        """Per row, `total` = `aleatoric` + `epistemic`, and `unfamiliar` if it is unlike the training rows.

        A classifier gives entropies in nats; a regressor gives variances in the target's squared units.
        """
        frame = self._frame(X)
        return self._fitted().uncertainty(self._encode(frame)).set_axis(frame.index)

    def suspect_labels(self, X: Any, y: Any) -> pd.DataFrame:
        """The rows whose targets look wrong, worst first, under X's index (an array's are positions)."""
        frame = self._frame(X)
        y = target_of(y, len(frame))
        rows = self._fitted().suspects(
            self._encode(frame).x, self._learnable(y)[0] if self.model_.classes is None else y
        )
        return rows.set_axis(frame.index[rows.index])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, for `bneat.load` and the command line."""
        save_model(self._fitted(), path)

    def draw(self, path: str | os.PathLike[str]) -> None:
        """Write an SVG picture of the network."""
        write_atomically(path, self._fitted().svg())

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the model as one Python file that needs no package."""
        write_atomically(path, export_python(self._fitted()))
