"""Verdicts on the claims of `claims.yaml`, by the rules at the top of that file."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from bneat.study.analysis.claims.evidence import (
    difference_text,
    estimate_text,
    measure_text,
    rule_text,
    side_text,
    where_text,
)
from bneat.study.analysis.claims.rulebook import Claim, Side
from bneat.study.analysis.claims.statistics import Estimate, holm
from bneat.study.analysis.names import dataset_label, method_label, number
from bneat.study.analysis.quantities import Quantity, Runs, SplitKey, of, paired

HOLDS, FAILS, UNCLEAR = "holds", "fails", "unclear"
SUPPORTS, CONTRADICTS, UNDECIDED, NOT_RUN = "supports", "contradicts", "undecided", "not run"
MOST_MEANS = 30  # more would make a summary unreadable; the table behind it has them all
MIRRORS = {"lower": "higher", "lower_by": "higher_by", "not_higher": "not_lower"}


@dataclass
class Comparison:
    """One pair on one data set."""

    pair: str
    case: str
    differences: list[float]
    estimate: Estimate
    shown: str = ""
    outcome: str = NOT_RUN


@dataclass(frozen=True)
class Verdict:
    claim: Claim
    verdict: str
    summary: str
    rule: str = ""
    comparisons: list[Comparison] = field(default_factory=list)

    @property
    def evidence(self) -> str:
        """The summary and every comparison behind it, as one text."""
        details = [f"{c.pair}, {c.case}: {c.shown} ({c.outcome})" for c in self.comparisons if c.differences]
        return " ".join(filter(None, [*self.summary.splitlines(), self.rule, "; ".join(details)]))


def judge(rulebook: dict[str, Any], runs: Runs, ids: tuple[str, ...] = ()) -> dict[str, Verdict]:
    """The verdicts on the claims with these ids, or on all of them."""
    claims = {claim["id"]: claim for claim in rulebook["claims"]}
    verdicts: dict[str, Verdict] = {}

    def verdict_on(name: str) -> Verdict:
        if name not in verdicts:
            claim = claims[name]
            if "all_of" in claim:
                verdicts[name] = _combined(claim, [verdict_on(part) for part in claim["all_of"]])
            elif "untested" in claim:
                verdicts[name] = _untested(claim, runs)
            else:
                verdicts[name] = _tested(claim, runs, rulebook["alpha"], rulebook["min_seeds"])
        return verdicts[name]

    return {name: verdict_on(name) for name in ids or claims}


def claims_frame(verdicts: dict[str, Verdict]) -> pd.DataFrame:
    rows = [
        (v.claim["claim"], v.claim["source"], v.evidence, v.verdict, name, v.claim["section"])
        for name, v in verdicts.items()
    ]
    return pd.DataFrame(rows, columns=["claim", "source", "evidence", "verdict", "id", "section"])


def measured(entry: dict[str, Any], side: str | dict[str, Any], **case: Any) -> Quantity:
    """What a claim or an aim measures of one side."""
    changes = {"method": side} if isinstance(side, str) else dict(side)
    name, other = changes.pop("method"), changes.pop("minus", None)
    changes.pop("published", None)
    quantity = of(name, entry["metric"], **entry.get("where", {})).where(**case).where(**changes)
    if other is not None:
        return quantity.less(measured(entry, other, **case))
    return quantity.change_from(**entry["change_from"]) if "change_from" in entry else quantity


def _all(verdicts: list[str]) -> str:
    return FAILS if FAILS in verdicts else HOLDS if set(verdicts) == {HOLDS} else UNCLEAR


def _any(verdicts: list[str]) -> str:
    return HOLDS if HOLDS in verdicts else FAILS if set(verdicts) == {FAILS} else UNCLEAR


def _combined(claim: Claim, parts: list[Verdict]) -> Verdict:
    listed = "; ".join(f"“{part.claim['claim'].rstrip('.')}” ({part.verdict})" for part in parts)
    return Verdict(claim, _all([part.verdict for part in parts]), f"Rests on: {listed}.")


def _untested(claim: Claim, runs: Runs) -> Verdict:
    shown = []
    for name in claim.get("show", []):
        means = {d: runs.estimate(d, measured(claim, name)).mean for d in claim["datasets"]}
        found = [
            f"{number(mean, claim['metric'])} on {dataset_label(dataset)}"
            for dataset, mean in means.items()
            if math.isfinite(mean)
        ]
        if found:
            shown.append(f"{method_label(name)} {', '.join(found)}")
    context = f" For context, the {measure_text(claim)}: {'; '.join(shown)}." if shown else ""
    return Verdict(claim, UNCLEAR, f"Not tested. {claim['untested']}{context}")


def _tested(claim: Claim, runs: Runs, alpha: float, min_seeds: int) -> Verdict:
    by_pair = [
        [_compare(claim, runs, pair, case) for case in claim["datasets"]] for pair in _pairs(claim, runs)
    ]
    comparisons = [comparison for pair in by_pair for comparison in pair]
    # Comparisons that were not run stay in the family, so that narrowing a study makes no claim easier.
    p_values = [_p_values(claim, c) if len(c.differences) >= min_seeds else (1.0, 1.0) for c in comparisons]
    supporting, contradicting = (holm(family) for family in zip(*p_values, strict=True))
    for comparison, support, against in zip(comparisons, supporting, contradicting, strict=True):
        if comparison.differences:
            comparison.outcome = (
                SUPPORTS if support < alpha else CONTRADICTS if against < alpha else UNDECIDED
            )

    needs = claim.get("needs", len(claim["datasets"]))
    verdicts, summaries = [], [f"Compared by {measure_text(claim)}."]
    for pair in by_pair:
        outcomes = [comparison.outcome for comparison in pair]
        possible = len(pair) - outcomes.count(CONTRADICTS)
        verdicts.append(
            HOLDS if outcomes.count(SUPPORTS) >= needs else FAILS if possible < needs else UNCLEAR
        )
        summaries.append(f"{pair[0].pair}: {_tally(claim, pair, with_means=len(comparisons) <= MOST_MEANS)}.")
    if not any(comparison.differences for comparison in comparisons):
        summaries = ["This study lacks the runs that would test it."]
    elif all(len(comparison.differences) < min_seeds for comparison in comparisons):
        summaries.append(f"A verdict needs {min_seeds} seeds.")
    verdict = _any(verdicts) if claim.get("pairs") == "any" else _all(verdicts)
    return Verdict(
        claim,
        verdict,
        ("\n" if len(by_pair) > 1 else " ").join(summaries),
        rule_text(claim, needs),
        comparisons,
    )


def _pairs(claim: Claim, runs: Runs) -> list[tuple[Side, Side]]:
    """The pairs, with a second side such as `method:no_*` standing for each such variant that ran."""
    pairs = []
    for first, second in claim["compare"]:
        matches: list[Side] = []
        if isinstance(second, str) and second.endswith("*"):
            matches += runs.variants(*second.removesuffix("*").split(":"))
        pairs += [(first, match) for match in matches or [second]]
    return pairs


def _compare(claim: Claim, runs: Runs, pair: tuple[Any, Any], case: str | dict[str, Any]) -> Comparison:
    where = {"dataset": case} if isinstance(case, str) else dict(case)
    dataset = where.pop("dataset")
    first = runs.values(dataset, measured(claim, pair[0], **where))
    second: dict[SplitKey, float]
    if isinstance(pair[1], int | float):
        second = dict.fromkeys(first, pair[1])
    elif isinstance(pair[1], dict) and pair[1].get("published"):
        value = runs.published(dataset, measured(claim, pair[1]))
        second = dict.fromkeys(first, value) if math.isfinite(value) else {}
    else:
        second = runs.values(dataset, measured(claim, pair[1], **where))
    if "scale" in claim:
        first, second = ({k: math.log(v) for k, v in side.items() if v > 0} for side in (first, second))
    differences = paired(first, second)
    result = runs.estimate(dataset, differences)
    return Comparison(
        pair=f"{side_text(pair[0])} against {side_text(pair[1])}",
        case=dataset_label(dataset) + where_text(where),
        differences=list(differences.values()),
        estimate=result,
        shown=estimate_text(claim, result),
    )


def _p_values(claim: Claim, comparison: Comparison) -> tuple[float, float]:
    """The p-values for support and for contradiction."""
    test, result = claim["test"], comparison.estimate
    if test == "always":
        return (0.0, 1.0) if min(comparison.differences) > 0 else (1.0, 0.0)
    margin = math.log(claim["margin"]) if "scale" in claim else claim["margin"]
    if test == "within":
        inside = max(result.p_above(-margin), result.p_below(margin))
        return inside, min(result.p_below(-margin), result.p_above(margin))
    if test in MIRRORS:
        test, result = MIRRORS[test], result.negated()
    above, below = {"higher": (0, margin), "higher_by": (margin, margin), "not_lower": (-margin, -margin)}[
        test
    ]
    return result.p_above(above), result.p_below(below)


def _tally(claim: Claim, pair: list[Comparison], with_means: bool) -> str:
    """One pair's outcome on each data set."""
    words = {SUPPORTS: "supported", CONTRADICTS: "contradicted", UNDECIDED: "undecided", NOT_RUN: "not run"}
    if len(pair) == 1 and pair[0].differences:
        return f"{pair[0].shown}, {words[pair[0].outcome]}"
    cases = defaultdict(list)
    for c in pair:
        mean = f" ({difference_text(claim, c.estimate.mean)})" if c.differences and with_means else ""
        cases[c.outcome].append(c.case + mean)
    return "; ".join(f"{word} on {', '.join(cases[key])}" for key, word in words.items() if cases[key])
