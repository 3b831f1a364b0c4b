"""Intervals and tests for scores from overlapping train/test splits."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit


class Estimate(NamedTuple):
    """A mean over seeds. `error` is its standard error, which is NaN with fewer than two seeds."""

    mean: float
    error: float
    n: int

    @property
    def half_width(self) -> float:
        """Half the width of the 95% interval."""
        return float(stdtrit(self.n - 1, 0.975)) * self.error if self.n > 1 else math.nan

    def p_above(self, threshold: float) -> float:
        """The one-sided p-value for the true mean being above `threshold`."""
        if not math.isfinite(self.error):
            return 1.0
        if self.error == 0:
            return 0.0 if self.mean > threshold else 1.0
        return float(stdtr(self.n - 1, (threshold - self.mean) / self.error))

    def p_below(self, threshold: float) -> float:
        return self.negated().p_above(-threshold)

    def negated(self) -> "Estimate":
        return self._replace(mean=-self.mean)


def estimate(values: Iterable[float], test_to_train: float) -> Estimate:
    """The mean, with Nadeau and Bengio's standard error.

    Splits of one data set share most of their rows, so their scores are correlated, and the usual
    variance of the mean, s²/n, is too small. The correction adds s² × test rows / training rows.
    """
    # Rounded, so that differences which are equal but for floating-point error count as equal.
    sample = np.round(np.fromiter(values, float), 12)
    n = len(sample)
    if n < 2:
        return Estimate(float(sample[0]) if n else math.nan, math.nan, n)
    if np.ptp(sample) == 0:
        return Estimate(float(sample[0]), 0.0, n)
    return Estimate(float(sample.mean()), math.sqrt(sample.var(ddof=1) * (1 / n + test_to_train)), n)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment of a family of p-values, in the order given."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.asarray(p_values, float)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted.tolist()
