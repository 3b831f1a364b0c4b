"""The tables of results."""

import math
from typing import Any

import numpy as np
import pandas as pd

from bneat.study.analysis.names import dataset_label, number
from bneat.study.analysis.quantities import Quantity, Runs, of
from bneat.study.analysis.result_table import Cell, ResultTable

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
    return ResultTable(["Data set", *columns], body, _frame(grid))


def means_by_row(runs: Runs, rows: dict[str, Quantity], datasets: list[str] | None = None) -> ResultTable:
    """The same with a column per data set, for many methods on few data sets."""
    table = means(runs, rows, datasets)
    header, *body = zip(map(Cell, ["Method", *table.header[1:]]), *table.body, strict=True)
    return ResultTable([cell.text for cell in header], [list(row) for row in body], table.data)


def _entry(
    runs: Runs, dataset: str, label: str, quantity: Quantity, table: str | None
) -> tuple[Cell, list[Any]]:
    result, metric = runs.estimate(dataset, quantity), quantity.metric
    theirs = runs.published(dataset, quantity, table) if table else math.nan
    half = result.half_width
    cell = Cell(
        number(result.mean, metric, "+" if quantity.minus else ""),
        f"± {number(half, metric)}" if half > 0 else "",
        number(theirs, metric) if math.isfinite(theirs) else "",
    )
    numbers = [result.mean, result.mean - half, result.mean + half, result.n, theirs]
    return cell, [dataset, label, quantity.method, quantity.variant, metric, *numbers]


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
