"""The rule of docs/claims.md: from a comparison's p-values, and from those to a claim's verdict."""

import math
from typing import Any, NamedTuple

import numpy as np

HOLDS, FAILS, UNCLEAR = "holds", "fails", "unclear"
REVERSED, TOO_SMALL, OPEN, UNTESTED = "reversed", "too small", "open", "untested"
MIRRORS = {"lower": "higher", "lower_by": "higher_by", "not_higher": "not_lower"}


class PValues(NamedTuple):
    """For the claim, against it, and for its opposite. The default is no evidence."""

    support: Any = 1.0
    against: Any = 1.0
    opposite: Any = 1.0


class Criterion(NamedTuple):
    """A claim's `test` and `margin`. A ratio's margin is its logarithm here."""

    test: str
    margin: float = 0.0

    @classmethod
    def of(cls, claim: dict[str, Any]) -> "Criterion":
        margin = claim.get("margin", 0.0)
        return cls(claim["test"], math.log(margin) if "scale" in claim else margin)

    @property
    def thresholds(self) -> tuple[float, float]:
        """What a difference must pass to support the claim, and stay short of to contradict it."""
        m, sign = self.margin, -1 if self.test in MIRRORS else 1
        by_test = {"higher": (0, m), "higher_by": (m, m), "not_lower": (-m, -m), "within": (m, m)}
        support, against = by_test.get(MIRRORS.get(self.test, self.test), (0, 0))
        return sign * support, sign * against

    @property
    def band(self) -> tuple[float, float]:
        """The differences that the margin counts as slight."""
        ends = (-self.margin, self.margin) if self.test == "within" else (0, self.thresholds[1])
        return min(ends), max(ends)

    def p_values(self, result: Any) -> PValues:
        """`result` is an `Estimate`, or anything else with `p_above` and `p_below`."""
        support, against = self.thresholds
        if self.test == "within":
            outside = np.minimum(result.p_below(-against), result.p_above(against))
            return PValues(np.maximum(result.p_above(-support), result.p_below(support)), outside, outside)
        if self.test in MIRRORS:
            return PValues(result.p_below(support), result.p_above(against), result.p_above(max(against, 0)))
        return PValues(result.p_above(support), result.p_below(against), result.p_below(min(against, 0)))


def partial_conjunction(p_values: Any, needs: int) -> Any:
    """The p-value for at least `needs` of the hypotheses along axis 1 (Benjamini and Heller, 2008)."""
    return (np.shape(p_values)[1] - needs + 1) * np.sort(p_values, axis=1)[:, needs - 1]


def is_shown(p_values: Any, needs: int, alpha: float, in_every_pair: bool) -> Any:
    """Whether `needs` data sets show it, in every pair or in some. The axes are pairs, then data sets."""
    by_pair = partial_conjunction(p_values, needs)
    return by_pair.max(axis=0) < alpha if in_every_pair else len(by_pair) * by_pair.min(axis=0) < alpha


class Rule(NamedTuple):
    """How many data sets a claim needs, and whether one pair is enough."""

    needs: int
    alpha: float
    any_pair: bool = False

    def decide(self, p_values: list[list[PValues]]) -> tuple[str, str]:
        """The verdict and its reason, from the p-values of each pair on each data set."""
        support, against, opposite = np.moveaxis(np.array(p_values, float), -1, 0)
        if is_shown(support, self.needs, self.alpha, not self.any_pair):
            return HOLDS, ""
        out_of_reach = (support.shape[1] - self.needs + 1, self.alpha, self.any_pair)
        if is_shown(against, *out_of_reach):
            return FAILS, REVERSED if is_shown(opposite, *out_of_reach) else TOO_SMALL
        return UNCLEAR, OPEN
