"""How a regressor's noise differs from row to row, and the distribution of a target around its prediction."""

from typing import Any, NamedTuple

import numpy as np
from scipy import special

from bneat.model.arrays import checked_array

LARGEST_LOG_FACTOR = 3.0  # that the noise output may put on the standard deviation, either way


class NoiseShape(NamedTuple):
    """The default is normal noise of one width."""

    # The log of a factor on the standard deviation is linear between these scaled predictions, flat beyond.
    knots: tuple[float, ...] = (0.0,)
    log_factors: tuple[float, ...] = (0.0,)
    has_output: bool = False  # whether the genome's last output, averaged over samples, adds to that log
    spread_weight: float = 1.0  # on the variance of the sampled predictions
    dof: float = 0.0  # of Student's t, above 2; 0 stands for the normal distribution

    def variance_factor(self, mean: np.ndarray, output: np.ndarray | float) -> np.ndarray:
        bounded = np.clip(output, -LARGEST_LOG_FACTOR, LARGEST_LOG_FACTOR)
        return np.exp(2 * (np.interp(mean, self.knots, self.log_factors) + bounded))

    def quantile(self, share: float) -> float:
        """Of the distribution at unit variance, as for the next two."""
        return float(special.stdtrit(self.dof, share) * self._t_scale if self.dof else special.ndtri(share))

    def log_density(self, z: np.ndarray) -> np.ndarray:
        if not self.dof:
            return -0.5 * (z * z + np.log(2 * np.pi))
        constant = special.betaln(0.5, self.dof / 2) + 0.5 * np.log(self.dof - 2)
        return -constant - (self.dof + 1) / 2 * np.log1p(z * z / (self.dof - 2))

    def as_normal(self, z: np.ndarray) -> np.ndarray:
        """The distance from 0 that is as rare under the normal distribution."""
        if not self.dof:
            return np.abs(z)
        return -special.ndtri(np.maximum(special.stdtr(self.dof, -np.abs(z) / self._t_scale), 1e-300))

    @property
    def _t_scale(self) -> float:
        return (1 - 2 / self.dof) ** 0.5

    def to_json(self) -> dict[str, Any]:
        return {**self._asdict(), "knots": list(self.knots), "log_factors": list(self.log_factors)}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "NoiseShape":
        knots = checked_array(fields, "knots", None)
        log_factors = checked_array(fields, "log_factors", len(knots))
        weight, dof = (float(checked_array(fields, name)) for name in ("spread_weight", "dof"))
        if (np.diff(knots) <= 0).any() or np.abs(log_factors).max() > 100 or weight < 0 or 0 != dof <= 2:
            raise ValueError("the shape of the noise is out of range")
        return cls(
            tuple(knots.tolist()), tuple(log_factors.tolist()), bool(fields["has_output"]), weight, dof
        )
