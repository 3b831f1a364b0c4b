"""Verdicts as HTML."""

from collections.abc import Iterable
from html import escape

from bneat.study.analysis.claims.verdicts import Verdict
from bneat.study.analysis.result_table import Cell, ResultTable


def claims_html(verdicts: Iterable[Verdict]) -> str:
    """Each claim with its verdict and evidence. The comparisons behind it unfold on a click."""
    return f'<div class="claims">{"".join(map(_claim_html, verdicts))}</div>'


def _claim_html(verdict: Verdict) -> str:
    claim, evidence = verdict.claim, f"<p>{escape(verdict.summary)}</p>"
    rows = [
        [Cell(c.pair), Cell(c.case), Cell(c.shown), Cell(str(c.estimate.n)), Cell(label)]
        for c, label in zip(verdict.comparisons, verdict.labels, strict=True)
    ]
    if rows:
        header = ["Comparison", "Data set", "Mean [95% interval]", "Splits", "Outcome"]
        table = ResultTable(header, rows, text_columns=2).html()
        evidence = (
            f"<details><summary>{escape(verdict.summary)}</summary>"
            f'<p>{escape(verdict.rule)}</p><div class="wide">{table}</div></details>'
        )
    return (
        f'<div class="claim"><span class="mark {verdict.verdict}">{verdict.verdict}</span><div>'
        f'<p class="statement">{escape(claim["claim"])} '
        f'<span class="note">{escape(claim["source"])}</span></p>'
        f'<div class="evidence">{evidence}</div></div></div>'
    )
