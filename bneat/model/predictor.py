"""A trained network on unscaled numeric rows: its predictions and how unsure they are."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bneat.genome.genes import Genome
from bneat.model.arrays import checked_array
from bneat.model.scaling import Scaling
from bneat.model.support import Support
from bneat.network.devices import backend_for
from bneat.supervised.interface import Prediction
from bneat.supervised.summaries import class_prediction, entropies, output_moments

NUMBER_FIELDS = ("random_label_share", "target_mean", "target_scale", "noise_variance", "drift")


class Uncertainty(NamedTuple):
    """total = aleatoric + epistemic: entropies in nats, or a regressor's variances."""

    total: np.ndarray
    aleatoric: np.ndarray
    epistemic: np.ndarray


@dataclass(frozen=True, eq=False)
class Predictor:
    genome: Genome  # without dangling genes
    n_classes: int  # 0 for a regressor
    scaling: Scaling
    support: Support
    table: np.ndarray  # (nodes, samples): the normals that every row is predicted with
    random_label_share: float = 0.0  # mixed into the probabilities, evenly over the classes
    target_mean: float = 0.0
    target_scale: float = 1.0
    noise_variance: float = 0.0  # of the scaled target, like `drift`
    drift: float = 0.0  # variance added per squared unit of distance from the training data
    shared_noise: bool = False  # a study variant, which is never saved
    device: str = "cpu"  # where it samples; never saved

    def samples(self, x: np.ndarray) -> Iterator[np.ndarray]:
        """Chunks of (rows, outputs, samples): class probabilities, or the scaled target."""
        for chunk in backend_for(self.device).samples(
            self.genome, self._scaled(x), self.table, self.n_classes > 0, self.shared_noise
        ):
            if self.random_label_share:
                chunk *= 1 - self.random_label_share
                chunk += self.random_label_share / self.n_classes
            yield chunk

    def prediction(self, x: np.ndarray) -> Prediction:
        """All that the study scores."""
        return class_prediction(self.samples(x)) if self.n_classes else Prediction(*self.moments(x))

    def probabilities(self, x: np.ndarray) -> np.ndarray:
        return np.concatenate([chunk.mean(axis=2) for chunk in self.samples(x)])

    def moments(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A regressor's predictive mean and standard deviation, in the target's units."""
        mean, epistemic = self._scaled_moments(x)
        return self.target_mean + self.target_scale * mean, self.target_scale * np.sqrt(
            self.noise_variance + epistemic
        )

    def uncertainty(self, x: np.ndarray) -> Uncertainty:
        if not self.n_classes:
            epistemic = self._scaled_moments(x)[1] * np.square(self.target_scale)
            aleatoric = np.full(len(x), self.noise_variance * np.square(self.target_scale))
            return Uncertainty(aleatoric + epistemic, aleatoric, epistemic)
        total, aleatoric = np.concatenate([entropies(each) for each in self.samples(x)], axis=1)
        return Uncertainty(total, aleatoric, total - aleatoric)

    def unfamiliar(self, x: np.ndarray) -> np.ndarray:
        """True for rows unlike the training rows."""
        return self.support.unfamiliar(self._scaled(x))

    def _scaled_moments(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean, variance = output_moments(self.samples(x))
        return mean, variance + self.drift * self.support.excess(self._scaled(x)) ** 2

    def _scaled(self, x: np.ndarray) -> np.ndarray:
        if x.ndim != 2 or x.shape[1] != self.genome.n_inputs:
            raise ValueError(
                f"expected rows of {self.genome.n_inputs} inputs, got an array of shape {x.shape}"
            )
        if not np.isfinite(x).all():
            raise ValueError("the inputs hold a missing or infinite value")
        return self.scaling.apply(x)

    def to_json(self) -> dict[str, Any]:
        parts = {name: getattr(self, name).to_json() for name in ("genome", "scaling", "support")}
        numbers = {name: float(getattr(self, name)) for name in NUMBER_FIELDS}
        return {**parts, "n_classes": self.n_classes, "table": self.table.tolist(), **numbers}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Predictor":
        try:
            genome, n_classes = Genome.from_json(fields["genome"]), fields["n_classes"]
            scaling = Scaling.from_json(fields["scaling"], genome.n_inputs)
            support = Support.from_json(fields["support"], genome.n_inputs)
        except (KeyError, TypeError) as error:
            raise ValueError(f"a part of the network is missing or malformed: {error}") from error
        if type(n_classes) is not int or (n_classes or 1) != genome.n_outputs:
            raise ValueError("the number of classes does not match the network's outputs")
        numbers: dict[str, Any] = {name: float(checked_array(fields, name)) for name in NUMBER_FIELDS}
        if not 0 <= numbers["random_label_share"] <= bool(n_classes):
            raise ValueError("'random_label_share' is out of range")
        if min(numbers["noise_variance"], numbers["drift"], numbers["target_scale"]) < 0:
            raise ValueError("a variance or scale is negative")
        return cls(
            genome,
            n_classes,
            scaling,
            support,
            checked_array(fields, "table", len(genome.nodes), None),
            **numbers,
        )
