"""Means over seeds, with their one-sided tests and 95% intervals."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import special, stats

DECIMALS = 12  # differences that are equal but for floating-point error count as equal


class Estimate(NamedTuple):
    """A mean over `n` seeds, its standard error (NaN with fewer than two) and the seeds' skewness.

    In a simulation, all fields but `n` are arrays with an entry per simulated study.
    """

    mean: Any
    error: Any
    n: int
    skew: Any = 0.0

    def p_above(self, threshold: float) -> Any:
        """The one-sided p-value for the true mean being above `threshold`.

        It is the larger of Student's and of Hall's (1992), whose cubic removes the effect of skewness.
        Seeds that are all equal get the sign test.
        """
        if self.n < 2:
            return 1.0
        root, g, varies = math.sqrt(self.n), self.skew, self.error > 0
        u = (self.mean - threshold) / np.where(varies, self.error * root, 1.0)
        hall = u + g * u**2 / 3 + g**2 * u**3 / 27 + g / (6 * self.n)
        sign_test = np.where(np.round(u, DECIMALS) > 0, 0.5**self.n, 1.0)
        return np.where(varies, special.stdtr(self.n - 1, -root * np.minimum(u, hall)), sign_test)[()]

    def p_below(self, threshold: float) -> Any:
        return self.negated().p_above(-threshold)

    def negated(self) -> "Estimate":
        return self._replace(mean=-self.mean, skew=-self.skew)

    @property
    def half_width(self) -> float:
        """Half the width of Student's 95% interval."""
        return float(special.stdtrit(self.n - 1, 0.975)) * self.error if self.n > 1 else math.nan

    @property
    def low(self) -> float:
        """The 95% interval's lower end: the threshold at which `p_above` is 2.5%."""
        if self.n < 2 or abs(self.skew) < 1e-6:
            return self.mean - self.half_width
        root, g = math.sqrt(self.n), self.skew
        critical = special.stdtrit(self.n - 1, 0.975) / root
        hall = 3 / g * (np.cbrt(1 + g * (critical - g / (6 * self.n))) - 1)
        return float(self.mean - self.error * root * max(critical, hall))

    @property
    def high(self) -> float:
        return -self.negated().low


def over_seeds(values: Any) -> Estimate:
    """The mean over splits and training runs of one data set. Seeds lie along the last axis."""
    sample = np.round(np.asarray(values, float), DECIMALS)
    n = sample.shape[-1]
    if n < 2:
        return Estimate(float(sample[0]) if n else math.nan, math.nan, n)
    varies = np.ptp(sample, axis=-1) > 0
    skew = np.zeros(varies.shape)
    skew[varies] = stats.skew(sample[varies], axis=-1) if varies.any() else 0
    error = np.where(varies, sample.std(axis=-1, ddof=1) / math.sqrt(n), 0.0)
    return Estimate(np.where(varies, sample.mean(axis=-1), sample[..., 0])[()], error[()], n, skew[()])


def estimate(values: Iterable[float], test_to_train: float) -> Estimate:
    """The mean on new data from the same source, with Nadeau and Bengio's (2003) standard error.

    Splits of one data set share most of their rows, so their scores are correlated, and the usual
    variance of the mean, s²/n, is too small. The correction adds s² × test rows / training rows.
    """
    plain = over_seeds(list(values))
    return Estimate(plain.mean, plain.error * math.sqrt(1 + plain.n * test_to_train), plain.n)
