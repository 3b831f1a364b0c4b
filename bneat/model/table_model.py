"""A predictor with the columns and labels of the table that it learned from."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from bneat.model.drawing import draw_svg
from bneat.model.encoding import Encoded, Encoder
from bneat.model.predictor import Predictor

SUSPECT_DEVIATIONS = 3.0


@dataclass(frozen=True, eq=False)
class TableModel:
    encoder: Encoder
    predictor: Predictor
    classes: np.ndarray | None  # None for a regressor
    columns: list[str]  # all that training was given, in order
    named: bool  # whether those names came with the data; if not, columns are matched by position
    target: str
    parameters: dict[str, Any]  # of the estimator, as plain JSON
    scores: dict[str, dict[str, float]] = field(default_factory=dict)  # on held-out rows, by method
    costs: list[float] | None = None  # of missing a row of each class

    def on(self, device: str) -> "TableModel":
        """The same model, predicting on that device."""
        if device == self.predictor.device:
            return self
        return replace(self, predictor=replace(self.predictor, device=device))

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        """Each row's class index: the one with the least expected cost, or else the likeliest."""
        return (probabilities if self.costs is None else probabilities * self.costs).argmax(axis=1)

    def uncertainty(self, rows: Encoded) -> pd.DataFrame:
        unfamiliar = np.logical_or.reduce([self.predictor.unfamiliar(rows.x), *rows.novel.values()])
        return pd.DataFrame({**self.predictor.uncertainty(rows.x)._asdict(), "unfamiliar": unfamiliar})

    def suspects(self, x: np.ndarray, y: np.ndarray) -> pd.DataFrame:
        """The rows whose targets look wrong, worst first, indexed by position."""
        if self.classes is None:
            mean, std = self.predictor.moments(x)
            deviations = np.abs(y - mean) / np.maximum(std, np.finfo(float).tiny)
            rows = pd.DataFrame({"label": y, "prediction": mean, "deviations": deviations})
            return rows[deviations > SUSPECT_DEVIATIONS].sort_values(
                "deviations", ascending=False, kind="stable"
            )
        given = pd.Index(self.classes, tupleize_cols=False).get_indexer(pd.Index(y, tupleize_cols=False))
        if (given < 0).any():
            raise ValueError(f"the model knows no class {y[np.argmin(given)]!r}")
        p = self.predictor.probabilities(x)
        best, own = p.argmax(axis=1), p[np.arange(len(p)), given]
        # The rival class must be about as likely as it is on its own rows, and the label less likely than
        # on its own, or else every row of a rare class would be a suspect.
        usual = np.bincount(given, own, p.shape[1]) / np.maximum(np.bincount(given, None, p.shape[1]), 1)
        rows = pd.DataFrame({"label": y, "prediction": self.classes[best], "label_probability": own})
        suspect = (
            (p.max(axis=1) >= 0.9 * usual[best]) & (p.max(axis=1) > 2 * own) & (own < usual[given] - 1e-9)
        )
        return rows[suspect].sort_values("label_probability", kind="stable")

    def inputs_used(self) -> pd.DataFrame:
        """The inputs that have a path to an output, with their columns and how many links leave them."""
        sources = self.predictor.genome.pruned().links[:, 0]
        inputs, links = np.unique(-1 - sources[sources < 0], return_counts=True)
        names, columns = self.encoder.input_names, self.encoder.sources
        return pd.DataFrame(
            {"input": [names[i] for i in inputs], "column": [columns[i] for i in inputs], "links": links}
        )

    def svg(self) -> str:
        outputs = [self.target] if self.classes is None else [f"{self.target} = {c}" for c in self.classes]
        return draw_svg(self.predictor.genome, self.encoder.input_names, outputs)


def central_interval(mean: np.ndarray, std: np.ndarray, coverage: float) -> np.ndarray:
    if not 0 < coverage < 1:
        raise ValueError(f"coverage must lie between 0 and 1, got {coverage!r}")
    half_width = ndtri(0.5 + coverage / 2) * std
    return np.column_stack([mean - half_width, mean + half_width])
