"""The guided preset's aims on the suite, each a summary of one figure per table."""

import math
from typing import Any

import numpy as np
import pandas as pd

from bneat.study.analysis.claims.across_tables import ratios
from bneat.study.analysis.claims.aims import MET, MISSED, NOT_RUN
from bneat.study.analysis.names import metric_style, number
from bneat.study.analysis.quantities import Runs, of
from bneat.study.analysis.result_table import Cell, ResultTable

FIELDS = ["id", "aim", "at_least", "at_most", "measured", "n_tables", "outcome"]
SUMMARIES: dict[str, Any] = {"median": np.median, "lowest": np.min, "highest": np.max}


def suite_aims_table(aims: list[dict[str, Any]], tables: list[str], runs: Runs) -> ResultTable:
    rows, body = [], []
    for aim in aims:
        figures = _by_table(aim, tables, runs)
        value = _summary(aim, figures) if figures else math.nan
        low, high = aim.get("at_least", -math.inf), aim.get("at_most", math.inf)
        outcome = NOT_RUN if not figures else MET if low <= value <= high else MISSED
        rows.append([aim["id"], aim["aim"], *map(aim.get, FIELDS[2:4]), value, len(figures), outcome])
        bound = f"≥ {_text(aim, low)}" if math.isfinite(low) else f"≤ {_text(aim, high)}"
        texts = [aim["aim"], bound, _text(aim, value), str(len(figures))]
        body.append([*map(Cell, texts), Cell(outcome, mark=outcome.replace(" ", "-"))])
    header = ["Aim", "Bound", "Measured", "Tables", "Outcome"]
    return ResultTable(header, body, pd.DataFrame(rows, columns=FIELDS))


def _by_table(aim: dict[str, Any], tables: list[str], runs: Runs) -> list[float]:
    method = aim.get("method", "bneat_guided")
    metrics = aim["metric"] if isinstance(aim["metric"], list) else [aim["metric"]]
    if "against" in aim:
        return list(
            ratios(runs, tables, of(method, aim["metric"]), of(aim["against"], aim["metric"])).values()
        )
    least = aim.get("min_test_rows", 0)
    large = [table for table in tables if sum(runs.values(table, of(method, "n_test")).values()) >= least]
    means = [[runs.estimate(table, of(method, metric)).mean for metric in metrics] for table in large]
    return [float(SUMMARIES[aim["summary"]](row)) for row in means if np.isfinite(row).all()]


def _summary(aim: dict[str, Any], figures: list[float]) -> float:
    if "summary" in aim:
        return float(SUMMARIES[aim["summary"]](figures))
    return sum(aim.get("count_above", -math.inf) < x < aim.get("count_below", math.inf) for x in figures)


def _text(aim: dict[str, Any], value: float) -> str:
    if not math.isfinite(value):
        return "–"
    if "against" in aim:
        return f"×{value:.3f}" if "summary" in aim else f"{value:g}"
    metric = aim["metric"][0] if isinstance(aim["metric"], list) else aim["metric"]
    return number(value, metric) + ("%" if metric_style(metric).percent else "")
