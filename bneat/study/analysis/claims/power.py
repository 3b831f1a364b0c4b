"""How often the rule would err on a claim's own spreads, and how many seeds an open claim would need."""

import math
from collections.abc import Callable

import numpy as np

from bneat.study.analysis.claims.comparisons import Comparison
from bneat.study.analysis.claims.rule import UNCLEAR, Criterion, PValues, Rule, is_shown, partial_conjunction
from bneat.study.analysis.claims.statistics import over_seeds

STUDIES = 4000
MARKED_ABOVE = 0.05
SEED_COUNTS = (15, 20, 30, 40, 60, 80, 120, 160, 240, 320, 500, 750, 1000, 2000, 5000, 10_000)

Residuals = Callable[[np.ndarray, np.random.Generator], np.ndarray]


def resampled(differences: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(differences - differences.mean(), (STUDIES, len(differences)))


def error_rate(
    by_pair: list[list[Comparison]],
    criterion: Criterion,
    rule: Rule,
    of_failing: bool,
    rng: np.random.Generator,
    residuals: Residuals = resampled,
) -> float:
    """How often the rule says `holds` (or `fails`) when that is only just untrue.

    In the pair that the verdict turns on, one data set too few is beyond doubt, and the rest lie exactly on
    the threshold with their own residuals. All other pairs are set as favourably as that allows.
    """
    side = int(of_failing)
    observed = np.array([[c.p_values(criterion)[side] for c in pair] for pair in by_pair])
    needs = observed.shape[1] - rule.needs + 1 if of_failing else rule.needs
    in_every_pair = rule.any_pair == of_failing
    doubtful = [partial_conjunction(observed, needs).argmax()] if in_every_pair else range(len(by_pair))
    simulated = np.zeros((*observed.shape, STUDIES))
    for pair in doubtful:
        for case in np.argsort(observed[pair], kind="stable")[needs - 1 :]:
            differences = np.array(by_pair[pair][case].differences)
            truth = criterion.thresholds[side]
            if criterion.test == "within":
                truth = math.copysign(truth, differences.mean())
            simulated[pair, case] = criterion.p_values(over_seeds(truth + residuals(differences, rng)))[side]
    return float(is_shown(simulated, needs, rule.alpha, in_every_pair).mean())


def seeds_needed(by_pair: list[list[Comparison]], criterion: Criterion, rule: Rule) -> float:
    """The seeds per comparison that would decide the claim, if its means and spreads stayed as they are."""

    def with_seeds(comparison: Comparison, count: int) -> PValues:
        now = comparison.estimate
        count = max(count, now.n)
        return criterion.p_values(now._replace(error=now.error * math.sqrt(now.n / count), n=count))

    for count in SEED_COUNTS:
        if rule.decide([[with_seeds(c, count) for c in pair] for pair in by_pair])[0] != UNCLEAR:
            return count
    return math.inf
