"""Between a numeric table and the search: scaling and splitting before it, a predictor after it."""

import math
from typing import NamedTuple

import numpy as np

from bneat.evolution.guided.operators import GuidedOperators
from bneat.evolution.thesis.operators import ThesisOperators
from bneat.genome.genes import Genome
from bneat.model.predictor import Predictor
from bneat.model.scaling import Scaling
from bneat.model.support import Support
from bneat.network.cpu.sampling import noise_table, sample_in_chunks
from bneat.network.objective import GAUSSIAN, NOISY_LABELS, SQUARED_ERROR
from bneat.settings.guided import GuidedSettings
from bneat.settings.thesis import Settings
from bneat.supervised.interface import TrainingData
from bneat.supervised.stratification import first_of_each
from bneat.supervised.summaries import residual_variance
from bneat.support.workers import Workers

PREDICTION_SAMPLES = 128
_MOST_RESIDUAL_ROWS = 5000
_THESIS_VALIDATION_SHARE = 0.2


class Prepared(NamedTuple):
    """A table scaled and split, with the preset's operators on it."""

    data: TrainingData
    operators: ThesisOperators | GuidedOperators
    scaling: Scaling
    support: Support
    target: Scaling

    @classmethod
    def of(
        cls,
        x: np.ndarray,
        y: np.ndarray,
        n_classes: int,
        settings: Settings | GuidedSettings,
        seed: int,
        workers: Workers,
    ) -> "Prepared":
        rng = np.random.default_rng([seed, 0])
        if isinstance(settings, GuidedSettings):
            scaling, share = Scaling.robust(x, settings.uses("transform")), settings.validation_share
        else:
            scaling, share = Scaling.standard(x), _THESIS_VALIDATION_SHARE
        target = Scaling.standard(y[:, None].astype(float))
        fit, validation = _split(y, n_classes, share, rng)
        scaled_y = y.astype(np.int64) if n_classes else target.apply(y[:, None])[:, 0]
        rows = np.concatenate([fit, validation])
        z, scaled_y, cut = scaling.apply(x[rows]), scaled_y[rows], len(fit)
        held = slice(cut if len(validation) else 0, None)  # a handful of rows must serve for both
        data = TrainingData(z[:cut], scaled_y[:cut], z[held], scaled_y[held], n_classes)
        support = Support.of(z, rng)
        operators = (
            GuidedOperators.of(data, (z, scaled_y), settings, rng, workers)
            if isinstance(settings, GuidedSettings)
            else ThesisOperators.of(data, settings, workers.should_stop)
        )
        return cls(data, operators, scaling, support, target)

    def predictor(self, genome: Genome, seed: int, n_samples: int = PREDICTION_SAMPLES) -> Predictor:
        genome, likelihood = genome.pruned(), self.operators.objective.likelihood
        table = noise_table(genome, n_samples, np.random.default_rng([seed, 0, 1]))
        numbers = {}
        if likelihood == NOISY_LABELS:
            numbers["random_label_share"] = 1 / (1 + math.exp(-genome.noise))
        if likelihood == GAUSSIAN:
            numbers |= {"noise_variance": math.exp(2 * genome.noise), "drift": 1 / genome.n_inputs}
        if likelihood == SQUARED_ERROR:
            x, y = self.data.x_validation[:_MOST_RESIDUAL_ROWS], self.data.y_validation[:_MOST_RESIDUAL_ROWS]
            numbers["noise_variance"] = residual_variance(sample_in_chunks(genome, x, table, False), y)
        if not self.data.n_classes:
            unit, centre, _, _, scale = (float(each[0]) for each in self.target)
            numbers |= {"target_mean": unit * centre, "target_scale": unit * scale}
        return Predictor(genome, self.data.n_classes, self.scaling, self.support, table, **numbers)


def _split(
    y: np.ndarray, n_classes: int, share: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Shuffled fit and validation rows, with each class split alike."""
    order = rng.permutation(len(y))
    classes = y[order].astype(int) if n_classes else np.zeros(len(y), int)
    held = first_of_each(classes, np.round(share * np.bincount(classes)))
    return order[~held], order[held]
