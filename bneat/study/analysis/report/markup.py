"""Verdicts and figures as HTML. A claim's forest plot is drawn by the page, so that it fits any width."""

import math
from collections.abc import Iterable
from html import escape
from itertools import groupby

from matplotlib.figure import Figure

from bneat.study.analysis.claims.comparisons import Comparison
from bneat.study.analysis.claims.evidence import measure_text
from bneat.study.analysis.claims.rule import UNTESTED, Criterion
from bneat.study.analysis.claims.verdicts import Verdict
from bneat.study.analysis.report.exhibits import Exhibits


def picture_html(figure: Figure | None, caption: str, name: str = "figure") -> str:
    return Exhibits().figure(name, figure, caption)


def claims_html(verdicts: Iterable[Verdict]) -> str:
    """Each claim with its verdict and a forest plot of the comparisons behind it."""
    return f'<div class="claims">{"".join(map(_claim_html, verdicts))}</div>'


def _css(outcome: str) -> str:
    return outcome.replace(" ", "-")


def _claim_html(verdict: Verdict) -> str:
    claim, notes, plot = verdict.claim, [verdict.summary], ""
    if any(comparison.differences for comparison in verdict.comparisons):
        notes, plot = [f"By {measure_text(claim)}.", verdict.rule], _forest_html(verdict)
        notes += [] if verdict.has_runs else ["Some comparisons have too few runs to count."]
    if verdict.reason != UNTESTED:
        notes += [f"On new data: {verdict.verdict_new_data}.", *verdict.caveats]
    mark = verdict.verdict + " †" * verdict.is_marked + f"<small>{verdict.reason}</small>"
    source = f'<span class="note">{escape(claim["source"])}</span>'
    return (
        f'<div class="claim" id="claim-{escape(claim["id"])}">'
        f'<span class="mark {_css(verdict.outcome)}">{mark}</span>'
        f'<p class="statement">{escape(claim["claim"])} {source}</p>'
        f'<div class="evidence"><p>{escape(" ".join(notes))}</p>{plot}</div></div>'
    )


def _forest_html(verdict: Verdict) -> str:
    band = Criterion.of(verdict.claim).band
    ends = [end for c in verdict.comparisons for end in _ends(c) if math.isfinite(end)]
    left, right = min(*ends, *band), max(*ends, *band)

    def placed(kind: str, start: float, end: float) -> str:
        at, width = (94 * x / (right - left or 1) for x in (start - left, end - start))
        return f'<i class="{kind}" style="left:{3 + at:.1f}%;width:{width:.1f}%"></i>'

    backdrop, rows = placed("band", *band) + placed("zero", 0, 0), []
    labelled = zip(verdict.comparisons, verdict.labels, strict=True)
    for pair, members in groupby(labelled, key=lambda item: item[0].pair):
        rows.append(f'<div class="pair">{escape(pair)}</div>')
        for comparison, label in members:
            low, mean, high = _ends(comparison)
            track = backdrop + (placed("range", low, high) if math.isfinite(low) else "")
            track += placed("point", mean, mean) if comparison.differences else ""
            count = f", n = {comparison.estimate.n}" if comparison.differences else ""
            rows.append(
                f'<div class="row {_css(label)}"><span>{escape(comparison.case)}</span>'
                f'<span class="track">{track}</span><span>{escape(comparison.shown)}</span>'
                f"<span><b>{label}</b>{count}</span></div>"
            )
    return f'<div class="forest">{"".join(rows)}</div>'


def _ends(comparison: Comparison) -> tuple[float, float, float]:
    return comparison.estimate.low, comparison.estimate.mean, comparison.estimate.high
