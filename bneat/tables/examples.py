"""From a file and the name of its target to typed inputs and labels, with an account of each choice."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bneat.tables.cells import MISSING, fold, tidy
from bneat.tables.dates import require_dates, require_times
from bneat.tables.kinds import FEW_VALUES, INPUT_KINDS, Kind, kind_of, numbered_rows
from bneat.tables.limits import MAX_CLASSES, check_limit
from bneat.tables.numbers import read_numbers, require_numbers
from bneat.tables.reading import naming_file, read_table
from bneat.tables.table import ReadOptions, Table, TableError, listing

TASKS = ("classification", "regression")
_LAST_MOMENT = np.datetime64("9999-12-31T23:59:59.999999")  # databases' "never", which days round past


@dataclass(frozen=True)
class Examples:
    """The rows that have a target, indexed by their numbers in the file.

    `x` has float, categorical, datetime and timedelta columns, with gaps, in the order of their names, so
    that the file's order changes no result. `x.attrs` tells a model how they were read: `units`, `decimal`
    and `order` by column, and `verbatim`.
    """

    x: pd.DataFrame
    y: pd.Series  # labels (text or whole numbers), or floats
    task: str
    task_reason: str
    kinds: dict[str, Kind]  # of every column but the target, in the file's order; also "dropped" or "weight"
    notes: list[str]
    weights: pd.Series | None = None


def read_examples(
    path: str | os.PathLike[str],
    target: str,
    *,
    task: str | None = None,
    drop: Sequence[str] = (),
    kinds: Mapping[str, str] | None = None,
    verbatim: bool = False,
    options: ReadOptions | None = None,
    weight: str | None = None,
    format_1: bool = False,
) -> Examples:
    """Read a table to learn `target` from. Identifiers, free text and empty columns are left out.

    `task` and `kinds` (column name to "number", "category", "date" or "time") overrule what the cells show.
    `verbatim` keeps letter case apart in categories and labels, and takes "NA" and the like as labels.
    `weight` names a column of row weights, which is no input. `format_1` is for resuming such a checkpoint.
    """
    kinds = kinds or {}
    if task not in (None, *TASKS):
        raise ValueError(f"the task must be one of {listing(TASKS)}, not {task!r}")
    if unknown := set(kinds.values()) - set(INPUT_KINDS):
        raise ValueError(f"a column's kind must be one of {listing(INPUT_KINDS)}, not {listing(unknown)}")
    table = read_table(path, [target], options)
    table.format_1 = format_1
    with naming_file(path):
        [target] = table.require([target])
        given = {table.require([name])[0]: Kind(kind, "as asked") for name, kind in kinds.items()}
        given |= {table.require([name])[0]: Kind("dropped", "as asked") for name in drop}
        if weight is not None:
            [weight] = table.require([weight])
            given[weight] = Kind("weight")
        if target in given:
            raise TableError(f"{target!r} is the target: it is no input or weight, and --task sets its kind")
        y, task, task_reason = _read_target(table, target, task, verbatim)
        x, found = _read_inputs(table, [name for name in table.names if name != target], given, verbatim)
        if y.isna().any():
            rows = y.index[y.isna()]
            table.notes.append(f"Left out {len(rows):,} rows with a missing {target!r}: row {listing(rows)}.")
        kept = y.notna().to_numpy()
        weights = None if weight is None else _read_weights(table, weight, kept)
        if weights is not None and (weightless := kept & (weights == 0)).any():
            table.notes.append(
                f"Left out {weightless.sum():,} rows of weight 0: row {listing(y.index[weightless])}."
            )
            kept = kept & ~weightless
        x, y = x[kept], y[kept]
        if task == "classification":
            y = y.astype(object) if y.dtype.kind != "f" else _as_labels(y)
            check_limit(y.nunique(), MAX_CLASSES, "classes", f"the target {target!r}")
        if y.nunique() < 2:
            raise TableError(
                f"the target {target!r} is {listing(y.unique())} in every row: one class or value"
            )
    return Examples(
        x,
        y,
        task,
        task_reason,
        found,
        table.notes,
        None if weights is None else pd.Series(weights[kept], y.index, name=weight),
    )


def _read_weights(table: Table, name: str, needed: np.ndarray) -> np.ndarray:
    weights = require_numbers(table, name).values
    if (wrong := needed & ~(weights >= 0)).any():
        raise table.refuse(name, wrong, "is no weight", "Give each row a number from 0.")
    if not weights[needed].any():
        raise TableError(f"every weight in {name!r} is 0")
    return weights


def _read_target(table: Table, name: str, task: str | None, verbatim: bool) -> tuple[pd.Series, str, str]:
    kind = kind_of(table, name)
    if kind.name == "empty":
        raise TableError(f"the target {name!r} has no values")
    if task == "classification" and kind.name == "number":
        numbers = read_numbers(table, name)
        kind = Kind("category") if (numbers.strays | numbers.bounds).any() else kind
    if kind.name != "number" and task != "regression":
        if task is None and kind.name != "category":
            raise TableError(
                f"the target {name!r} holds neither numbers nor classes, but seems to be: {kind.name}"
                f" ({kind.reason or 'by its cells'})."
                f" If it does, use --task classification or regression."
            )
        labels = _categories(table, name, verbatim).astype(object)
        return labels, "classification", "as asked" if task else kind.reason or "the target is text"
    y = pd.Series(require_numbers(table, name).values, table.cells.index, name=name)
    if task:
        return y, task, "as asked"
    distinct = y.dropna().unique()
    whole = np.array_equal(distinct, np.round(distinct))
    few = len(distinct) == 2 or (whole and len(distinct) <= min(FEW_VALUES, y.count() / 2))
    reason = f"the target has {len(distinct):,} different {'whole ' if whole else ''}numbers"
    return y, "classification" if few else "regression", reason


def _as_labels(y: pd.Series) -> pd.Series:
    whole = np.array_equal(y, np.round(y)) and y.abs().max() < 2**53
    return y.astype(np.int64) if whole else y.map(tidy).astype(object)


def _read_inputs(
    table: Table, names: list[str], given: dict[str, Kind], verbatim: bool
) -> tuple[pd.DataFrame, dict[str, Kind]]:
    fix = "Correct or empty the cell, or use --category or --drop on the column."
    kinds = {name: given.get(name) or kind_of(table, name) for name in names}
    if verbatim and not table.format_1:  # "NA" is then a value, even where it is the only one
        kinds |= {
            name: Kind("category")
            for name, kind in kinds.items()
            if kind.name == "empty" and any(map(tidy, table.distinct(name)[1]))
        }
    n_inputs = sum(kind.name in INPUT_KINDS for kind in kinds.values())
    columns: dict[str, object] = {}
    units, marks, orders = {}, {}, {}
    for name in sorted(names, key=lambda name: (fold(name), name)):
        if kinds[name].name == "category":
            columns[name] = _categories(table, name, verbatim)
        elif kinds[name].name == "date":
            days, orders[name] = require_dates(table, name, fix)
            columns[name] = np.minimum(np.round(days * 86_400e6).astype("datetime64[us]"), _LAST_MOMENT)
        elif kinds[name].name == "time":
            columns[name] = np.round(require_times(table, name, fix) * 1e6).astype("timedelta64[us]")
        elif kinds[name].name == "number":
            numbers = require_numbers(table, name, fix)
            if name not in given and n_inputs > 1 and (reason := numbered_rows(name, numbers.values)):
                kinds[name] = Kind("identifier", reason)
                continue
            columns[name], units[name], marks[name] = numbers.values, numbers.unit, numbers.decimal
    if not columns:
        left_out = "".join(f"; {name!r} is left out ({kind.name})" for name, kind in list(kinds.items())[:5])
        raise TableError(f"there is no column to learn from besides the target{left_out}")
    x = pd.DataFrame(columns, index=table.cells.index)
    # A column of whole numbers shows no mark, and takes the others'.
    shown = set(marks.values()) - {""}
    usual = "," if shown == {","} or (not shown and table.separator == ";") else "."
    commas = {name: "," for name, mark in marks.items() if (mark or usual) == ","}
    notation = {"units": _stated(units), "decimal": commas, "order": _stated(orders), "verbatim": verbatim}
    x.attrs.update(_stated(notation).items())
    return x, kinds


def _stated(facts: dict[str, Any]) -> dict[str, Any]:
    return {name: fact for name, fact in facts.items() if fact}


def _categories(table: Table, name: str, verbatim: bool) -> pd.Series:
    """A column as categories, each under the commonest of its spellings."""
    codes, cells = table.distinct(name)
    key, missing = (tidy, {""}) if verbatim else (fold, MISSING)
    groups: dict[str, Counter[str]] = {}
    for cell, count in zip(cells, np.bincount(codes), strict=True):
        if key(cell) not in missing:
            groups.setdefault(key(cell), Counter())[tidy(cell)] += int(count)
    usual = {group: max(sorted(counts), key=counts.__getitem__) for group, counts in groups.items()}
    if merged := [counts for counts in groups.values() if len(counts) > 1]:
        more = f", and likewise for {len(merged) - 1} more" if len(merged) > 1 else ""
        table.notes.append(
            f"In {name!r}, {listing(merged[0])} count as one value{more} (keep them apart with --verbatim)."
        )
    if len(gaps := {tidy(cell) for cell in cells if key(cell) in missing}) > 1:
        table.notes.append(
            f"In {name!r}, {listing(sorted(gaps))} all count as missing (keep them apart with --verbatim)."
        )
    labels = np.array([usual.get(key(cell)) for cell in cells], dtype=object)
    return pd.Series(pd.Categorical(labels[codes]), table.cells.index, name=name)
