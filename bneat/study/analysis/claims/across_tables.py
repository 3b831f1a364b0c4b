"""Comparisons in which the table is the unit, and not the seed."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import stats

from bneat.study.analysis.claims.comparisons import Comparison
from bneat.study.analysis.claims.statistics import DECIMALS
from bneat.study.analysis.quantities import Quantity, Runs


@dataclass(frozen=True)
class SignedRanks:
    """Wilcoxon's signed-rank test, with Hodges and Lehmann's estimate and 95% interval."""

    values: tuple[float, ...]

    @property
    def n(self) -> int:
        return len(self.values)

    def p_above(self, threshold: float) -> float:
        shifted = np.round(np.subtract(self.values, threshold), DECIMALS)
        return float(stats.wilcoxon(shifted, alternative="greater").pvalue) if shifted.any() else 1.0

    def p_below(self, threshold: float) -> float:
        return self._negated().p_above(-threshold)

    @property
    def mean(self) -> float:
        return float(np.median(self._walsh_averages())) if self.n else math.nan

    @property
    def low(self) -> float:
        # Under the null, each rank is in the statistic or not: the product of the polynomials 1 + x^rank.
        counts = np.ones(1)
        for rank in range(1, self.n + 1):
            counts = np.pad(counts, (0, rank)) + np.pad(counts, (rank, 0))
        excluded = int((np.cumsum(counts) / counts.sum() < 0.025).sum())
        return float(self._walsh_averages()[excluded - 1]) if excluded else math.nan

    @property
    def high(self) -> float:
        return -self._negated().low

    def _negated(self) -> "SignedRanks":
        return SignedRanks(tuple(-value for value in self.values))

    def _walsh_averages(self) -> np.ndarray:
        return np.sort(np.add.outer(self.values, self.values)[np.triu_indices(self.n)]) / 2


def ratios(runs: Runs, tables: list[str], first: Quantity, second: Quantity) -> dict[str, float]:
    """For each table, the ratio of the two means over the splits that both have."""
    found = {}
    for table in tables:
        ours, theirs = runs.values(table, first), runs.values(table, second)
        shared = sorted(ours.keys() & theirs.keys())
        totals = [sum(side[split] for split in shared) for side in (ours, theirs)]
        if min(totals) > 0:
            found[table] = totals[0] / totals[1]
    return found


def compare_across(runs: Runs, tables: list[str], first: Quantity, second: Quantity, pair: str) -> Comparison:
    """The log ratios of `first` to `second`, one per table."""
    differences = [math.log(ratio) for ratio in ratios(runs, tables, first, second).values()]
    lower, higher = sum(d < 0 for d in differences), sum(d > 0 for d in differences)
    case = f"{len(differences)} tables" + (f" (lower on {lower}, higher on {higher})" if differences else "")
    ranks = SignedRanks(tuple(differences))
    return Comparison(pair, case, differences, ranks, ranks, first.metric, is_ratio=True)
