"""Bringing columns of any scale and skew to what a small network learns well."""

from typing import Any, NamedTuple

import numpy as np

from bneat.model.arrays import checked_array

LIMIT = 1e6  # scaled values are clipped here, so that no input can overflow the network
_SAMPLE_CELLS = 500_000  # statistics come from evenly spaced rows with at most this many cells...
_FEWEST_ROWS = 1000  # ...but from no fewer rows
_SKEWED = 1.0
_BENDS = (3.0, 1.0, 0.3, 0.1, 0.03)  # in standard deviations, mildest first
_WIDEST_RANGE = 8.0


class Scaling(NamedTuple):
    """Per column: v = x / unit − centre; v = asinh(v / bend) where bend > 0; (v − mean) / scale."""

    unit: np.ndarray
    centre: np.ndarray
    bend: np.ndarray
    mean: np.ndarray
    scale: np.ndarray

    @classmethod
    def linear(cls, centre: np.ndarray, scale: np.ndarray) -> "Scaling":
        return cls(np.ones(len(centre)), centre, np.zeros(len(centre)), np.zeros(len(centre)), scale)

    @classmethod
    def standard(cls, x: np.ndarray) -> "Scaling":
        unit = _largest_magnitude(x)
        values, zeros = x / unit, np.zeros(x.shape[1])
        return cls(unit, values.mean(axis=0), zeros, zeros, _unless_constant(values.std(axis=0)))

    @classmethod
    def robust(cls, x: np.ndarray, bend_skewed: bool = True) -> "Scaling":
        """Skewed columns take the mildest bend that evens them; no column spans more than 8."""
        unit = _largest_magnitude(x)
        sample = x[:: max(1, len(x) // max(_FEWEST_ROWS, _SAMPLE_CELLS // x.shape[1]))] / unit
        centre, bend = np.median(sample, axis=0), np.zeros(x.shape[1])
        sample -= centre
        low, high = sample.min(axis=0), sample.max(axis=0)
        skewed = ((sample > low) & (sample < high)).any(axis=0) & (_skewness(sample) > _SKEWED) & bend_skewed
        bent, deviation = sample.copy(), sample.std(axis=0)
        for factor in _BENDS:
            bend[skewed] = factor * deviation[skewed]
            bent[:, skewed] = np.arcsinh(sample[:, skewed] / bend[skewed])
            skewed[skewed] = _skewness(bent[:, skewed]) > _SKEWED
        span = np.ptp(_bent(np.array([x.min(axis=0), x.max(axis=0)]) / unit - centre, bend), axis=0)
        scale = _unless_constant(np.maximum(bent.std(axis=0), span / _WIDEST_RANGE))
        return cls(unit, centre, bend, bent.mean(axis=0), scale)

    def apply(self, x: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            values = np.divide(x, self.unit, order="C", dtype=np.float64)
            values -= self.centre
            _bent(values, self.bend)
            values -= self.mean
            values /= self.scale
        return np.clip(values, -LIMIT, LIMIT, out=values)

    def to_json(self) -> dict[str, Any]:
        return {name: values.tolist() for name, values in self._asdict().items()}

    @classmethod
    def from_json(cls, fields: dict[str, Any], n_inputs: int) -> "Scaling":
        scaling = cls(*(checked_array(fields, name, n_inputs) for name in cls._fields))
        if min(scaling.unit.min(), scaling.scale.min()) <= 0 or scaling.bend.min() < 0:
            raise ValueError("a column's scale is not positive")
        return scaling


def _bent(values: np.ndarray, bend: np.ndarray) -> np.ndarray:
    """In place, and by column, so that a large table is never copied."""
    for column in np.flatnonzero(bend):
        values[:, column] = np.arcsinh(values[:, column] / bend[column])
    return values


def _largest_magnitude(x: np.ndarray) -> np.ndarray:
    largest = np.maximum(x.max(axis=0), -x.min(axis=0))
    return np.where(largest > 0, largest, 1.0)


def _unless_constant(scale: np.ndarray) -> np.ndarray:
    return np.where(scale > 1e-14, scale, 1.0)


def _skewness(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(axis=0)
    squares = centred * centred
    return np.abs((squares * centred).mean(axis=0)) / (squares.mean(axis=0) ** 1.5 + 1e-300)
