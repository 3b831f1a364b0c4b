"""The tables of results."""

import math
from typing import Any

import numpy as np
import pandas as pd

from bneat.study.analysis.claims.across_tables import compare_across
from bneat.study.analysis.names import axis_label, dataset_label, method_label, number
from bneat.study.analysis.quantities import Quantity, Runs, of
from bneat.study.analysis.result_table import Cell, ResultTable

FEWEST = 4  # seeds, for an interval to be worth printing; the CSV has it regardless
FIELDS = ["dataset", "column", "method", "variant", "metric", "mean", "low", "high", "n_seeds", "published"]


def means(
    runs: Runs, columns: dict[str, Quantity], datasets: list[str] | None = None, published: str | None = None
) -> ResultTable:
    """A row per data set: means with 95% intervals, beside the values of the thesis's table `published`."""
    present = runs.datasets(columns.values())
    shown = present if datasets is None else [name for name in datasets if name in present]
    columns = {label: q for label, q in columns.items() if any(runs.values(name, q) for name in shown)}
    grid = [[_entry(runs, name, label, q, published) for label, q in columns.items()] for name in shown]
    body = [
        [Cell(dataset_label(name)), *(cell for cell, _ in row)] for name, row in zip(shown, grid, strict=True)
    ]
    frame = _frame(grid)
    legend = _legend(frame, runs.timing_caveat(shown, columns.values()))
    return ResultTable(["Data set", *columns], body, frame, legend=legend)


def means_by_row(runs: Runs, rows: dict[str, Quantity], datasets: list[str] | None = None) -> ResultTable:
    """The same with a column per data set, for many methods on few data sets."""
    table = means(runs, rows, datasets)
    header, *body = zip(map(Cell, ["Method", *table.header[1:]]), *table.body, strict=True)
    return ResultTable(
        [cell.text for cell in header], [list(row) for row in body], table.data, legend=table.legend
    )


def by_method(runs: Runs, dataset: str, names: list[str], metrics: list[str]) -> ResultTable:
    """One data set, with a row per method and a column per metric."""
    grid = [[_entry(runs, dataset, axis_label(m), of(name, m), None) for m in metrics] for name in names]
    body = [
        [Cell(method_label(name)), *(cell for cell, _ in row)] for name, row in zip(names, grid, strict=True)
    ]
    frame = _frame(grid)
    legend = _legend(frame, runs.timing_caveat([dataset], [of(name, m) for name in names for m in metrics]))
    return ResultTable(["Method", *map(axis_label, metrics)], body, frame, legend=legend)


def across_tables(
    runs: Runs, tables: list[str], pairs: dict[str, tuple[str, str]], metric: str = "loss"
) -> ResultTable:
    """For each pair of methods, the first's metric as a multiple of the second's, across tables."""
    rows, body = [], []
    for label, (first, second) in pairs.items():
        found = compare_across(runs, tables, of(first, metric), of(second, metric), label)
        if found.differences:
            lower, higher = (sum(side * d > 0 for d in found.differences) for side in (-1, 1))
            result = found.estimate
            rows.append(
                [first, second, metric, *np.exp([result.mean, result.low, result.high]), lower, higher]
            )
            body.append([Cell(text) for text in (label, found.shown, str(lower), str(higher))])
    fields = ["method", "against", "metric", "ratio", "low", "high", "lower_on", "higher_on"]
    legend = "Ratios are Hodges–Lehmann estimates, with the 95% intervals of Wilcoxon's test."
    header = ["Comparison", "Ratio", "Tables lower", "Tables higher"]
    return ResultTable(header, body, pd.DataFrame(rows, columns=fields), legend=legend)


def _entry(
    runs: Runs, dataset: str, label: str, quantity: Quantity, table: str | None
) -> tuple[Cell, list[Any]]:
    (mean, low, high), metric = runs.interval(dataset, quantity), quantity.metric
    n, sign = runs.estimate(dataset, quantity).n, "+" if quantity.minus else ""
    theirs = runs.published(dataset, quantity, table) if table else math.nan
    cell = Cell(
        number(mean, metric, sign),
        f"[{number(low, metric, sign)}, {number(high, metric, sign)}]" if low < high and n >= FEWEST else "",
        number(theirs, metric) if math.isfinite(theirs) else "",
    )
    return cell, [dataset, label, quantity.method, quantity.variant, metric, mean, low, high, n, theirs]


def _legend(frame: pd.DataFrame, caveat: str) -> str:
    counts = sorted(set(frame["n_seeds"]) - {0}) or [0]
    text = f"Means over {counts[0]}{f'–{counts[-1]}' if len(counts) > 1 else ''} seeded splits"
    text += ", with 95% intervals in square brackets." if counts[-1] >= FEWEST else "."
    if frame["published"].notna().any():
        text += " In round brackets, the values that Castelo Becerra (2020) published."
    return f"{text} {caveat}".rstrip()


def _frame(grid: list[list[tuple[Cell, list[Any]]]]) -> pd.DataFrame:
    return pd.DataFrame([fields for row in grid for _, fields in row], columns=FIELDS)


def data_sets(runs: Runs, method: str) -> ResultTable:
    """The shape of each data set that `method` ran on."""
    fields = {"n_rows": "Rows", "n_inputs": "Inputs", "n_classes": "Classes", "n_test": "Test rows"}
    rows: list[dict[str, Any]] = [
        {"dataset": name, **{key: round(runs.estimate(name, of(method, key)).mean) for key in fields}}
        for name in runs.datasets([of(method, "n_rows")])
    ]
    body = [[Cell(dataset_label(row["dataset"])), *(Cell(f"{row[key]:,}") for key in fields)] for row in rows]
    return ResultTable(["Data set", *fields.values()], body, pd.DataFrame(rows, columns=["dataset", *fields]))


def tempering(runs: Runs) -> ResultTable:
    """B-NEAT's β on each data set, and what comes of it."""
    rows, body = [], []
    for name in runs.datasets([of("bneat", "beta")]):
        beta, n_fit, share, sigma = (
            runs.estimate(name, of("bneat", key)).mean
            for key in ("beta", "n_fit", "kl_share", "median_sigma")
        )
        rows.append([name, beta, beta * n_fit, share, sigma])
        texts = [
            np.format_float_positional(beta, 2, fractional=False),
            f"{beta * n_fit:.3f}",
            number(share, "kl_share"),
            number(sigma, "median_sigma"),
        ]
        body.append([Cell(text) for text in [dataset_label(name), *texts]])
    frame = pd.DataFrame(rows, columns=["dataset", "beta", "beta_times_rows", "kl_share", "median_sigma"])
    return ResultTable(
        ["Data set", "β", "β × fitted rows", "KL's share of the loss (%)", "Median σ"], body, frame
    )
