"""The rows that `guided` learns from, in the order and form that all its stages share."""

from dataclasses import dataclass, field

import numpy as np

from bneat.evolution.guided.elbo import ElboTrainer, Regularisation
from bneat.evolution.guided.held_out import stratified_order
from bneat.evolution.guided.recipe import Recipe
from bneat.model.target import TargetScale
from bneat.model.wild_cells import wild_cells
from bneat.network.objective import GAUSSIAN, Objective, Rows
from bneat.supervised.interface import TrainingData

_MOST_WILD_ROWS, _MOST_WILD_SHARE = 3, 0.01


@dataclass(frozen=True)
class Task:
    rows: Rows
    y: np.ndarray  # classes, or targets in their own units
    n_classes: int
    recipe: Recipe
    passes: list[float] = field(default_factory=list)  # the work of all stages

    @classmethod
    def of(cls, data: TrainingData, recipe: Recipe) -> "Task":
        """The search holds out folds of its own, so it takes the fit rows alone."""
        y, weights = data.y_fit, data.fit_weights
        order = stratified_order(y, data.n_classes) if data.n_classes else _with_tame_targets(y)
        rows = Rows.of(data.x_fit[order], np.zeros(len(order)), None if weights is None else weights[order])
        return cls(rows, y[order], data.n_classes, recipe)

    @property
    def n_outputs(self) -> int:
        return max(self.n_classes, 1)

    def target(self, power: float) -> TargetScale:
        return TargetScale() if self.n_classes else TargetScale.of(self.y, power)

    def trainer(self, regularisation: Regularisation, power: float) -> ElboTrainer:
        likelihood = self.recipe.class_likelihood if self.n_classes else GAUSSIAN
        model, targets = Objective(likelihood, prior_std=self.recipe.prior_std), np.zeros_like(self.rows.y)
        targets.flat[: len(self.y)] = self.target(power).apply(self.y)
        return ElboTrainer(self.rows._replace(y=targets), model, regularisation, self.passes)


def _with_tame_targets(y: np.ndarray) -> np.ndarray:
    """The rows without a wild target. Many wild targets of different values are taken as real."""
    wild = wild_cells(y[:, None])[:, 0]
    are_mistakes = wild.sum() <= max(_MOST_WILD_ROWS, _MOST_WILD_SHARE * len(y)) or not np.ptp(y[wild])
    return np.flatnonzero(~(wild & are_mistakes))
