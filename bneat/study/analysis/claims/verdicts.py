"""Verdicts on the claims of `claims.yaml`."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from bneat.study.analysis.claims import power
from bneat.study.analysis.claims.across_tables import compare_across
from bneat.study.analysis.claims.comparisons import SUPPORTS, Comparison, compare
from bneat.study.analysis.claims.evidence import measure_text, rule_text, side_text, where_text
from bneat.study.analysis.claims.rule import (
    FAILS,
    HOLDS,
    OPEN,
    REVERSED,
    TOO_SMALL,
    UNCLEAR,
    UNTESTED,
    Criterion,
    Rule,
)
from bneat.study.analysis.claims.rulebook import Claim, Side
from bneat.study.analysis.names import dataset_label, method_label, number
from bneat.study.analysis.quantities import Quantity, Runs, of

OUR_SOURCE = "This study"
LACKS_RUNS = "This study lacks the runs that would test it."
MOST_MEANS = 30  # more would make a summary unreadable; the forest plot has them all


@dataclass(frozen=True)
class Verdict:
    """`labels` go with `comparisons`. `has_runs` says that each of those has the seeds for a verdict."""

    claim: Claim
    verdict: str
    summary: str
    rule: str = ""
    comparisons: list[Comparison] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    reason: str = ""
    verdict_new_data: str = UNCLEAR
    has_runs: bool = True
    error_rate: float = math.nan  # see power.py, for this and the next
    seeds_needed: float = math.nan

    @property
    def is_marked(self) -> bool:
        return bool(self.error_rate > power.MARKED_ABOVE)

    @property
    def is_ours(self) -> bool:
        return self.claim["source"].startswith(OUR_SOURCE)

    @property
    def caveats(self) -> list[str]:
        found = []
        if self.is_marked:
            found.append(
                f"On these runs' residuals the rule errs {self.error_rate:.1%} of the time at the margin."
            )
        if math.isinf(self.seeds_needed):
            found.append(f"{power.SEED_COUNTS[-1]:,} seeds would not decide it.")
        elif self.seeds_needed > 0:
            found.append(f"About {self.seeds_needed:,.0f} seeds in each comparison would decide it.")
        return found

    @property
    def outcome(self) -> str:
        """`holds`, or else the reason."""
        return self.reason or self.verdict

    @property
    def evidence(self) -> str:
        """The summary and every comparison behind it, as one text."""
        details = [
            f"{c.pair}, {c.case}: {c.shown} ({label})"
            for c, label in zip(self.comparisons, self.labels, strict=True)
            if c.differences
        ]
        return " ".join(
            filter(None, [*self.summary.splitlines(), *self.caveats, self.rule, "; ".join(details)])
        )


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

    restated = rulebook.get("restated", {})
    return {name: verdict_on(restated.get(name, name)) for name in ids or claims}


def claims_frame(verdicts: dict[str, Verdict]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "claim": v.claim["claim"],
            "source": v.claim["source"],
            "evidence": v.evidence,
            "verdict": v.verdict,
            "id": name,
            "section": v.claim["section"],
            "reason": v.reason,
            "verdict_new_data": v.verdict_new_data,
            "error_rate": v.error_rate,
            "marked": v.is_marked,
            "seeds_needed": v.seeds_needed,
        }
        for name, v in verdicts.items()
    )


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


def _combined(claim: Claim, parts: list[Verdict]) -> Verdict:
    listed = "; ".join(f"“{part.claim['claim'].rstrip('.')}” ({part.outcome})" for part in parts)
    reasons = {part.reason for part in parts}
    reason = next((reason for reason in (REVERSED, TOO_SMALL, OPEN, UNTESTED) if reason in reasons), "")
    deciding = [part for part in parts if part.reason == reason]
    return Verdict(
        claim,
        _all([part.verdict for part in parts]),
        f"Rests on: {listed}.",
        reason=reason,
        verdict_new_data=_all([part.verdict_new_data for part in parts]),
        has_runs=all(part.has_runs for part in parts),
        error_rate=np.fmax.reduce([part.error_rate for part in deciding]),
        seeds_needed=np.max([part.seeds_needed for part in deciding]),
    )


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
    return Verdict(claim, UNCLEAR, f"Not tested. {claim['untested']}{context}", reason=UNTESTED)


def _tested(claim: Claim, runs: Runs, alpha: float, min_seeds: int) -> Verdict:
    pairs = _pairs(claim, runs)
    by_pair = [_comparisons(claim, runs, pair) for pair in pairs]
    comparisons = [comparison for pair in by_pair for comparison in pair]
    criterion = Criterion.of(claim)
    rule = Rule(claim.get("needs", len(by_pair[0])), alpha, claim.get("pairs") == "any")
    least, unit = (len(claim["datasets"]), "tables") if "across" in claim else (min_seeds, "seeds")
    labels = [[c.label(criterion, alpha, least) for c in pair] for pair in by_pair]

    def decided(new_data: bool) -> tuple[str, str]:
        # Comparisons that were not run still count, so that narrowing a study makes no claim easier.
        return rule.decide([[c.p_values(criterion, least, new_data) for c in pair] for pair in by_pair])

    verdict, reason = decided(new_data=False)
    summaries = [f"Compared by {measure_text(claim)}."]
    for pair, its_labels in zip(by_pair, labels, strict=True):
        summaries.append(f"{pair[0].pair}: {_tally(pair, its_labels, len(comparisons) <= MOST_MEANS)}.")
    counts = [len(comparison.differences) for comparison in comparisons]
    if not any(counts):
        summaries, reason = [LACKS_RUNS], UNTESTED
    elif max(counts) < least:
        summaries.append(f"A verdict needs {least} {unit}.")
    sides = [measured(claim, side) for pair in pairs for side in pair if not isinstance(side, int | float)]
    datasets = [case if isinstance(case, str) else case["dataset"] for case in claim["datasets"]]
    summaries += filter(None, [runs.timing_caveat(datasets, sides)])
    error_rate = seeds_needed = math.nan
    if min(counts) >= least and unit == "seeds" and criterion.test != "always":
        error_rate = power.error_rate(by_pair, criterion, rule, verdict == FAILS, np.random.default_rng(0))
        seeds_needed = power.seeds_needed(by_pair, criterion, rule) if verdict == UNCLEAR else math.nan
    return Verdict(
        claim,
        verdict,
        ("\n" if len(by_pair) > 1 else " ").join(summaries),
        rule_text(claim, rule.needs),
        comparisons,
        [label for pair in labels for label in pair],
        reason,
        verdict_new_data=decided(new_data=True)[0],
        has_runs=min(counts) >= least,
        error_rate=error_rate,
        seeds_needed=seeds_needed,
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


def _comparisons(claim: Claim, runs: Runs, pair: tuple[Any, Any]) -> list[Comparison]:
    name = f"{side_text(pair[0])} against {side_text(pair[1])}"
    if "across" in claim:
        first, second = (measured(claim, side) for side in pair)
        return [compare_across(runs, claim["datasets"], first, second, name)]
    return [_compare(claim, runs, pair, name, case) for case in claim["datasets"]]


def _compare(
    claim: Claim, runs: Runs, pair: tuple[Any, Any], name: str, case: str | dict[str, Any]
) -> Comparison:
    where = {"dataset": case} if isinstance(case, str) else dict(case)
    dataset, second = where.pop("dataset"), pair[1]
    if isinstance(second, dict) and second.get("published"):
        second = runs.published(dataset, measured(claim, second))
    elif not isinstance(second, int | float):
        second = measured(claim, second, **where)
    return compare(
        runs,
        dataset,
        measured(claim, pair[0], **where),
        second,
        is_ratio="scale" in claim,
        pair=name,
        case=dataset_label(dataset) + where_text(where),
    )


def _tally(pair: list[Comparison], labels: list[str], with_means: bool) -> str:
    """One pair's label on each data set."""
    words = {SUPPORTS: "supported", REVERSED: REVERSED, TOO_SMALL: TOO_SMALL, OPEN: OPEN, UNTESTED: "not run"}
    if len(pair) == 1 and pair[0].differences:
        return f"{pair[0].shown} on {pair[0].case}, {words[labels[0]]}"
    cases = defaultdict(list)
    for c, label in zip(pair, labels, strict=True):
        cases[label].append(
            c.case + (f" ({c.text(c.estimate.mean)})" if c.differences and with_means else "")
        )
    return "; ".join(f"{word} on {', '.join(cases[key])}" for key, word in words.items() if cases[key])
