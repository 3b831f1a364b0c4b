"""The paired comparison, which claims, `compare` and `verify` share."""

import math
from dataclasses import dataclass
from typing import Any

from bneat.study.analysis.claims.rule import OPEN, REVERSED, TOO_SMALL, UNTESTED, Criterion, PValues
from bneat.study.analysis.claims.statistics import over_seeds
from bneat.study.analysis.names import dataset_label, method_label, number
from bneat.study.analysis.quantities import Quantity, Runs, by_seed, paired

SUPPORTS = "supports"
ALPHA, MIN_SEEDS = 0.025, 10  # those of config/claims.yaml


@dataclass(frozen=True)
class Comparison:
    """One side less the other on one data set, seed by seed. With `is_ratio`, of their logarithms."""

    pair: str
    case: str
    differences: list[float]
    estimate: Any  # an `Estimate`, or across tables `SignedRanks`
    new_data: Any
    metric: str
    is_ratio: bool = False

    def text(self, value: float) -> str:
        if self.is_ratio:
            return _ratio(math.exp(min(value, 20)))
        return number(value, self.metric, "+", self._more_digits)

    @property
    def _more_digits(self) -> int:
        """A clear difference must not read as zero, since its sign is the result."""
        mean = self.estimate.mean
        if not (self.estimate.low > 0 or self.estimate.high < 0):
            return 0
        visible = (n for n in range(3) if number(mean, self.metric, "", n) != number(0, self.metric, "", n))
        return next(visible, 3)

    @property
    def shown(self) -> str:
        """The mean and its 95% interval."""
        result = self.estimate
        if not math.isfinite(result.low):
            return self.text(result.mean) if result.n else "–"
        return f"{self.text(result.mean)} [{self.text(result.low)}, {self.text(result.high)}]"

    def p_values(self, criterion: Criterion, min_seeds: int = MIN_SEEDS, new_data: bool = False) -> PValues:
        if len(self.differences) < min_seeds:
            return PValues()
        if criterion.test == "always":
            return PValues(support=0.0) if min(self.differences) > 0 else PValues(against=0.0, opposite=0.0)
        return criterion.p_values(self.new_data if new_data else self.estimate)

    def label(self, criterion: Criterion, alpha: float = ALPHA, min_seeds: int = MIN_SEEDS) -> str:
        """`supports`, `reversed`, `too small`, `open` or `untested`, whichever claim it is part of."""
        p = self.p_values(criterion, min_seeds)
        if p.support < alpha:
            return SUPPORTS
        if p.against < alpha:
            return REVERSED if p.opposite < alpha else TOO_SMALL
        return OPEN if self.differences else UNTESTED


def _ratio(value: float) -> str:
    return f"×{value:.2f}" if value >= 0.095 else f"×{value:#.2g}"


def compare(
    runs: Runs,
    dataset: str,
    first: Quantity,
    second: Quantity | float,
    *,
    is_ratio: bool = False,
    pair: str = "",
    case: str = "",
) -> Comparison:
    """`first` against `second`, or against a constant, on the seeds that both have.

    `pair` and `case` name the comparison. By default they are the methods' and the data set's labels.
    """
    ours = runs.values(dataset, first)
    if isinstance(second, Quantity):
        theirs, other = runs.values(dataset, second), method_label(second.name)
    else:
        theirs, other = dict.fromkeys(ours if math.isfinite(second) else (), second), f"{second:g}"
    if is_ratio:
        ours, theirs = ({k: math.log(v) for k, v in side.items() if v > 0} for side in (ours, theirs))
    by_split = paired(ours, theirs)
    differences = by_seed(by_split)
    return Comparison(
        pair=pair or f"{method_label(first.name)} against {other}",
        case=case or dataset_label(dataset),
        differences=differences,
        estimate=over_seeds(differences),
        new_data=runs.estimate_on_new_data(dataset, by_split),
        metric=first.metric,
        is_ratio=is_ratio,
    )
