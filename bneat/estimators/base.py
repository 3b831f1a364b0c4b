"""What the classifier and the regressor share: parameters, fitting, uncertainty and saving."""

import copy
import dataclasses
import os
import time
import warnings
from collections.abc import Mapping
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from bneat.estimators.cautions import InterruptedFitWarning, TableWarning, learned_nothing, wild_cell_report
from bneat.estimators.inputs import (
    Target,
    check_resources,
    frame_of,
    generator_of,
    numbers_of,
    target_of,
    unless_equal,
    weights_of,
)
from bneat.estimators.progress import Progress
from bneat.evolution.checkpoint import OtherDataError
from bneat.evolution.custom import adapter_for
from bneat.fitting.fit import Fit, fit_network
from bneat.model.encoding import Encoder
from bneat.model.export import export_model
from bneat.model.export.report import ExportReport, ExportWarning
from bneat.model.importances import IMPORTANCE_FIELDS, measure_importances
from bneat.model.storage import save_model
from bneat.model.table_model import Inputs, TableModel
from bneat.network.devices import backend_for
from bneat.settings import PRESETS, GuidedSettings, Settings, settings_for
from bneat.support.files import write_atomically
from bneat.support.notices import announcing_compilation
from bneat.tables.limits import MAX_ELEMENTS, check_limit

_STUDY_ONLY = ("without",)  # the ablations' switch
_NOT_SAVED = ("checkpoint", "device", "n_jobs", "verbose")  # these belong to a machine, not a model
_SETTING_NAMES = {field.name for preset in PRESETS.values() for field in dataclasses.fields(preset)}


class BayesianNEAT(BaseEstimator):
    """
    X may be an array, a sparse matrix or a data frame, with text categories, dates, gaps and any scales.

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
        Any other setting of the preset, such as `pop_size` or Table B.1's `mutate_rate`. Each is an
        attribute too.

    Attributes
    ----------
    n_elements_ : nodes plus links on a path to an output.
    inputs_used_ : a data frame of the inputs that the network reads.
    importances_ : what `measure_importances` or `bneat fit` found.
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

    # The settings are kept in one dict, since scikit-learn allows only those of the signature in `vars`.
    def __getattr__(self, name: str) -> Any:
        settings = vars(self).get("_settings", {})
        return settings[name] if name in settings else super().__getattribute__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _SETTING_NAMES and name not in self._get_param_names():
            name, value = "_settings", {**self._settings, name: value}
        super().__setattr__(name, value)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {**super().get_params(deep), **self._settings}

    def set_params(self, **params: Any) -> Self:
        """As in the constructor, a setting's name and value are checked by `fit`."""
        own = {name: params.pop(name) for name in self._get_param_names() if name in params}
        self._settings = {**self._settings, **params}
        return super().set_params(**own)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _target(self, y: np.ndarray, weights: np.ndarray) -> Target:
        raise NotImplementedError

    def _checked_settings(self) -> Settings | GuidedSettings:
        check_resources(self.time_limit, self.n_jobs)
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

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Evolve a network. Ctrl-C ends the search with a warning, and keeps the best model so far.

        Parameters
        ----------
        X : array, sparse matrix or data frame
        y : a label or number per row
        sample_weight : a number from 0 per row, optional
            Only their ratios count. A row of weight 0 is left out.
        """
        started = time.monotonic()
        settings, rng = self._checked_settings(), generator_of(self.random_state)
        adapt = adapter_for(self.operators)
        frame, named = frame_of(X)
        name = "y" if getattr(y, "name", None) is None else str(y.name)
        target = self._target(target_of(y, len(frame)), weights_of(sample_weight, len(frame)))
        values, weights, classes = target.values, target.weights, target.classes
        if weights.any() and not weights.all():
            frame, values, weights = frame[weights > 0], values[weights > 0], weights[weights > 0]
        ratios, notes = unless_equal(weights), list[str]()
        encoder = Encoder.fit(frame, notes=notes)
        x = encoder.encode(frame).x
        quantity = pd.Series(values, frame.index, name=name) if classes is None else None
        for note in filter(None, [*notes, wild_cell_report(encoder, frame, x, quantity, self.preset)]):
            warnings.warn(note, TableWarning, stacklevel=2)

        bar = closing(Progress(settings.n_generations)) if self.verbose else nullcontext()
        with bar as progress, announcing_compilation():

            def evolve(x: np.ndarray, rng: np.random.Generator | None) -> Fit:
                return fit_network(
                    x,
                    values,
                    0 if classes is None else len(classes),
                    settings,
                    rng,
                    sample_weight=ratios,
                    time_limit=self.time_limit and max(self.time_limit - (time.monotonic() - started), 0.0),
                    n_jobs=self.n_jobs,
                    checkpoint=self.checkpoint,
                    report=progress,
                    adapt=adapt,
                )

            unused_rng = copy.deepcopy(rng)
            try:
                fit = evolve(x, rng)
            except OtherDataError:  # the same table may have had other inputs when the checkpoint was begun
                encoder = Encoder.fit(frame, format_1=True)
                x = encoder.encode(frame).x
                fit = evolve(x, unused_rng)

        columns = [str(name) for name in frame.columns.tolist()]
        self.model_ = TableModel(
            encoder, fit.predictor, classes, columns, named, name, self._plain_params(), costs=target.costs
        )
        self.history_, self.front_, self.interrupted_ = fit.history, fit.front, fit.interrupted
        if fit.interrupted:
            warnings.warn("interrupted; the best model so far is kept", InterruptedFitWarning, stacklevel=2)
        elif not fit.history:
            message = "time_limit ran out before the first generation, so nothing was evolved"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        elif learned_nothing(self.model_, x, values, ratios):
            message = (
                "the model learned nothing: on its own training rows it is no better than one answer for all."
                " There may be too few rows, or no column that tells the target."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def _plain_params(self) -> dict[str, Any]:
        params = {name: _plain(value) for name, value in self.get_params().items() if name not in _NOT_SAVED}
        return {name: value for name, value in params.items() if value is not None}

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

    @property
    def importances_(self) -> pd.DataFrame:
        if self._fitted().importances is None:
            raise AttributeError("importances_ needs held-out rows: call measure_importances(X, y)")
        return pd.DataFrame(self.model_.importances, columns=IMPORTANCE_FIELDS).set_index("column")

    def _frame(self, X: Any) -> pd.DataFrame:
        """Columns are matched by name if both training and X have names, and otherwise by position."""
        model, (frame, named) = self._fitted(), frame_of(X)
        if named and model.named:
            return frame
        kind = type(self).__name__
        if frame.shape[1] != len(model.columns):
            raise ValueError(
                f"X has {frame.shape[1]} features, but {kind} is expecting"
                f" {len(model.columns)} features as input."
            )
        # In scikit-learn's words, so that its users' warning filters apply.
        if named:
            warnings.warn(f"X has feature names, but {kind} was fitted without feature names", stacklevel=4)
        elif model.named:
            message = f"X does not have valid feature names, but {kind} was fitted with feature names"
            warnings.warn(message, stacklevel=4)
        return frame.set_axis(model.columns, axis=1)

    def _encode(self, X: Any) -> Inputs:
        return self._fitted().encode(self._frame(X))

    def _labelled(self, X: Any, y: Any) -> tuple[pd.Index, np.ndarray, np.ndarray]:
        frame = self._frame(X)
        y = target_of(y, len(frame))
        return frame.index, self.model_.encode(frame).x, numbers_of(y) if self.model_.classes is None else y

    def predict_uncertainty(self, X: Any) -> pd.DataFrame:
        """Per row, `total` = `aleatoric` + `epistemic`, and `unfamiliar` if it is unlike the training rows.

        A classifier gives entropies in nats; a regressor gives variances in the target's squared units.
        """
        frame = self._frame(X)
        return self._fitted().uncertainty(self.model_.encode(frame)).set_axis(frame.index)

    def suspect_labels(self, X: Any, y: Any) -> pd.DataFrame:
        """The rows whose targets look wrong, worst first, under X's index (an array's are positions).

        Labels are judged against the others of their class, so give a whole table and not a few rows.
        """
        index, x, y = self._labelled(X, y)
        rows = self._fitted().suspects(x, y)
        return rows.set_axis(index[rows.index])

    def measure_importances(self, X: Any, y: Any, sample_weight: Any = None) -> pd.DataFrame:
        """Rank the columns by how much shuffling each raises the NLL or RMSE, and keep that in the model.

        Parameters
        ----------
        X, y, sample_weight
            As in `fit`, but of rows that the model did not learn from.

        Returns
        -------
        A data frame by column, with `loss_increase`, its `standard_error`, and the `direction` in words.
        """
        _, x, y = self._labelled(X, y)
        weights = weights_of(sample_weight, len(y))
        x, y, ratios = (
            x[weights > 0],
            self.model_.learnable(y)[weights > 0],
            unless_equal(weights[weights > 0]),
        )
        importances = measure_importances(self._fitted(), x, y, ratios, np.random.default_rng(0))
        self.model_ = dataclasses.replace(self.model_, importances=importances)
        return self.importances_

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to `path` as JSON, for `bneat.load` and the command line."""
        save_model(self._fitted(), path)

    def draw(self, path: str | os.PathLike[str]) -> None:
        """Write an SVG picture of the network to `path`."""
        write_atomically(path, self._fitted().svg())

    def export(
        self,
        path: str | os.PathLike[str],
        samples: int | None = None,
        *,
        unfamiliar: str | bool | None = None,
        double: bool = False,
        rows: Any = None,
    ) -> ExportReport:
        """Write the model as a C header, for a name like `net.h`, or else as Python that needs no package.

        Parameters
        ----------
        path : file
        samples : int, optional
            Passes per row; by default the library's own. 0 is one pass with the weights' means.
        unfamiliar : "none", "used" or "all", optional
            The columns on which a row is flagged. By default "none" for C, and "all" for Python.
        double : bool
            Whether C uses `double` in place of `float`.
        rows : array or data frame, optional
            Where to compare the export with the library. By default, rows made up from the model.

        Returns
        -------
        A report of the bytes, the operations per row, and the largest change against the library.
        """
        inputs = None if rows is None else self._encode(rows)
        text, report = export_model(self._fitted(), Path(path), samples, unfamiliar, double, inputs)
        write_atomically(path, text)
        for message in report.warnings:
            warnings.warn(message, ExportWarning, stacklevel=2)
        return report


def _plain(value: Any) -> Any:
    """A parameter as JSON, with a dict as its pairs. None for what has no such form."""
    if isinstance(value, Mapping):
        return [
            [str(key) if _plain(key) is None else _plain(key), float(each)] for key, each in value.items()
        ]
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, str | int | float) and value != np.inf else None
