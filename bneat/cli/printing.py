"""The tables that `fit` and `show` print."""

from collections.abc import Sequence

import numpy as np

from bneat.model.table_model import TableModel
from bneat.tables.cells import tidy

MOST_LINES = 30
_STYLES = {
    "accuracy": ("accuracy", ".1%"),
    "auc": ("AUC", ".3f"),
    "nll": ("NLL", ".3f"),
    "cost": ("cost per row", ".4g"),
    "rmse": ("RMSE", ".5g"),
    "coverage": ("in 90% interval", ".1%"),
}


def recall_name(class_index: int) -> str:
    """The key of a class's recall in a model's scores."""
    return f"recall_{class_index}"


def print_columns(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def _print_first(header: list[str], rows: list[list[str]]) -> None:
    print_columns([header, *rows[:MOST_LINES]])
    if len(rows) > MOST_LINES:
        print(f"  and {len(rows) - MOST_LINES:,} more")


def print_scores(scores: dict[str, dict[str, float]]) -> None:
    shown = [metric for metric in _STYLES if all(metric in each for each in scores.values())]
    rows = [
        [tidy(name), *(f"{each[metric]:{_STYLES[metric][1]}}" for metric in shown)]
        for name, each in scores.items()
    ]
    print_columns([["", *(_STYLES[metric][0] for metric in shown)], *rows])


def print_recalls(classes: np.ndarray | None, scores: dict[str, dict[str, float]]) -> None:
    """Of the classes that had held-out rows. With too many for the page, those that bneat finds least."""
    methods = [name for name in scores if name != "guessing"]
    recalls = [
        (label, [scores[name][recall_name(index)] for name in methods])
        for index, label in enumerate([] if classes is None else classes)
        if methods and all(recall_name(index) in scores[name] for name in methods)
    ]
    if len(recalls) > MOST_LINES:
        recalls.sort(key=lambda each: each[1])
    if recalls:
        print("\nRecall, the share of each class's held-out rows that is found:")
        rows = [[tidy(label), *(f"{each:.1%}" for each in shares)] for label, shares in recalls]
        _print_first(["", *map(tidy, methods)], rows)


def print_importances(model: TableModel) -> None:
    if not model.importances:
        return
    loss = "RMSE" if model.classes is None else "NLL"
    print(
        f"\nWhat drives it: the rise in held-out {loss} when a column is shuffled, with its standard error."
    )
    rows = [
        [
            tidy(each["column"]),
            f"{each['loss_increase']:+.3g}",
            f"{each['standard_error']:.2g}",
            tidy(each["direction"]),
        ]
        for each in model.importances
    ]
    _print_first(["", loss, "error", "direction"], rows)
