"""The guided preset's aims, each with its measured figure."""

import math
from typing import Any

import pandas as pd

from bneat.study.analysis.claims.verdicts import measured
from bneat.study.analysis.names import dataset_label, method_label, metric_style, number
from bneat.study.analysis.quantities import Runs, of, paired
from bneat.study.analysis.result_table import Cell, ResultTable

METHOD = "bneat_guided"
MET, MISSED, NOT_RUN = "met", "missed", "not run"
CORES = 2
TIME_AIM = {  # of the pilot's few seeds
    "aim": "Minutes of fitting that the target adds, on two cores",
    "metric": "minutes",
    "total_of": [METHOD, "dense_pruned", "boosting", "forest"],
    "at_most": {"all": 60},
}
FIELDS = ["aim", "dataset", "metric", "at_least", "at_most", "measured", "best_peer", "outcome"]


def aims_table(aims: list[dict[str, Any]], runs: Runs) -> ResultTable:
    rows, body = [], []
    for aim in aims:
        metric, floors, ceilings = aim["metric"], aim.get("at_least", {}), aim.get("at_most", {})
        title = aim["aim"] + (" (%)" if metric_style(metric).percent else "")
        title += " (worst seed)" if aim.get("worst") else ""
        sign = "+" if {"best_of", "change_from"} & aim.keys() else ""
        more_digits = 0 if aim.get("worst") else 1  # so that a near miss does not look like the bound
        for dataset in floors | ceilings:
            low, high = floors.get(dataset, -math.inf), ceilings.get(dataset, math.inf)
            value, peer = _measure(aim, runs, dataset)
            outcome = NOT_RUN if math.isnan(value) else MET if low <= value <= high else MISSED
            rows.append(
                [
                    aim["aim"],
                    dataset,
                    metric,
                    floors.get(dataset),
                    ceilings.get(dataset),
                    value,
                    peer,
                    outcome,
                ]
            )
            bounds = [
                f"{s} {number(b, metric, sign)}" for s, b in (("≥", low), ("≤", high)) if math.isfinite(b)
            ]
            body.append(
                [
                    Cell(title),
                    Cell(dataset_label(dataset)),
                    Cell(", ".join(bounds)),
                    Cell(number(value, metric, sign, more_digits), f"({method_label(peer)})" if peer else ""),
                    Cell(outcome, mark=outcome.replace(" ", "-")),
                ]
            )
            title = ""
    return ResultTable(
        ["Aim", "Data set", "Bound", "Measured", "Outcome"],
        body,
        pd.DataFrame(rows, columns=FIELDS),
        text_columns=2,
    )


def by_aim(table: ResultTable) -> ResultTable:
    """The same data with a row per aim, which spells out only the misses."""
    groups: list[list[list[Cell]]] = []
    for row in table.body:
        if row[0].text:
            groups.append([])
        groups[-1].append(row)
    body = []
    for rows in groups:
        misses = [
            f"{dataset.text}: {value.text}, against {bound.text}"
            for _, dataset, bound, value, outcome in rows
            if outcome.text == MISSED
        ]
        outcomes = [row[-1].text for row in rows]
        met = f"{outcomes.count(MET)} of {len(rows) - outcomes.count(NOT_RUN)}"
        body.append([rows[0][0], Cell("; ".join(misses) or "–"), Cell(met)])
    return ResultTable(["Aim", "Missed", "Met"], body, table.data, text_columns=2)


def _measure(aim: dict[str, Any], runs: Runs, dataset: str) -> tuple[float, str]:
    """The figure that the aim bounds, and the peer that it is measured against, if any."""
    if "total_of" in aim:
        seconds = runs.frame["seconds"][runs.frame["method"].isin(aim["total_of"])]
        return seconds.sum() / 60 / CORES if runs.datasets([of(METHOD, "seconds")]) else math.nan, ""
    ours = runs.values(dataset, measured(aim, METHOD))
    if not ours:
        return math.nan, ""
    hardest = min if "at_least" in aim else max
    if "best_of" not in aim:
        return hardest(ours.values()) if aim.get("worst") else runs.estimate(dataset, ours).mean, ""
    gaps = [
        (runs.estimate(dataset, paired(ours, runs.values(dataset, measured(aim, peer)))).mean, peer)
        for peer in aim["best_of"]
    ]
    return (math.nan, "") if any(math.isnan(gap) for gap, _ in gaps) else hardest(gaps)
