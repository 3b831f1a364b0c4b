"""From a file and the name of its target to typed inputs and labels, with an account of each choice."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bneat.tables.cells import MISSING, fold, tidy
from bneat.tables.dates import require_dates
from bneat.tables.kinds import FEW_VALUES, INPUT_KINDS, Kind, kind_of, numbered_rows
from bneat.tables.limits import MAX_CLASSES, check_limit
from bneat.tables.numbers import read_numbers, require_numbers
from bneat.tables.reading import naming_file, read_table
from bneat.tables.table import ReadOptions, Table, TableError, listing

TASKS = ("classification", "regression")


@dataclass(frozen=True)
class Examples:
    """The rows that have a target, indexed by their numbers in the file.

    `x` has float, categorical and datetime columns, with gaps, in the order of their names, so that the
    file's order changes no result. `x.attrs["units"]` has the units that were written beside numbers.
    """

    x: pd.DataFrame
    y: pd.Series  # labels (text or whole numbers), or floats
    task: str
    task_reason: str
    kinds: dict[str, Kind]  # of every column but the target, in the file's order; "dropped" is one more kind
    notes: list[str]


def read_examples(
    path: str | os.PathLike[str],
    target: str,
    *,
    task: str | None = None,
    drop: Sequence[str] = (),
    kinds: Mapping[str, str] | None = None,
    verbatim: bool = False,
    options: ReadOptions | None = None,
) -> Examples:
    """Read a table to learn `target` from. Identifiers, free text and empty columns are left out.

    `task` and `kinds` (column name to "number", "category" or "date") overrule what the cells suggest.
    `verbatim` keeps letter case apart in categories and labels, and takes "NA" and the like as labels.
    """
    kinds = kinds or {}
    if task not in (None, *TASKS):
        raise ValueError(f"the task must be one of {listing(TASKS)}, not {task!r}")
    if unknown := set(kinds.values()) - set(INPUT_KINDS):
        raise ValueError(f"a column's kind must be one of {listing(INPUT_KINDS)}, not {listing(unknown)}")
    table = read_table(path, [target], options)
    with naming_file(path):
        [target] = table.require([target])
        given = {table.require([name])[0]: Kind(kind, "as asked") for name, kind in kinds.items()}
        given |= {table.require([name])[0]: Kind("dropped", "as asked") for name in drop}
        if target in given:
            raise TableError(f"{target!r} is the target: it cannot be dropped, and --task sets its kind")
        y, task, task_reason = _read_target(table, target, task, verbatim)
        x, found = _read_inputs(table, [name for name in table.names if name != target], given, verbatim)
        if y.isna().any():
            rows = y.index[y.isna()]
            table.notes.append(f"Left out {len(rows):,} rows with a missing {target!r}: row {listing(rows)}.")
        x, y = x[y.notna()], y[y.notna()]
        if task == "classification":
            y = y.astype(object) if y.dtype.kind != "f" else _as_labels(y)
            check_limit(y.nunique(), MAX_CLASSES, "classes", f"the target {target!r}")
        if y.nunique() < 2:
            raise TableError(
                f"the target {target!r} is {listing(y.unique())} in every row: one class or value"
            )
    return Examples(x, y, task, task_reason, found, table.notes)


def _read_target(table: Table, name: str, task: str | None, verbatim: bool) -> tuple[pd.Series, str, str]:
    kind = kind_of(table, name)
    if kind.name == "empty":
        raise TableError(f"the target {name!r} has no values")
    if task == "classification" and kind.name == "number" and read_numbers(table, name).strays.any():
        kind = Kind("category")
    if kind.name != "number" and task != "regression":
        if task is None and kind.name != "category":
            raise TableError(
                f"the target {name!r} holds neither numbers nor classes, but seems to be: {kind.name}"
                f" ({kind.reason or 'by its cells'}). If its values are classes, use --task classification."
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
    n_inputs = sum(kind.name in INPUT_KINDS for kind in kinds.values())
    columns: dict[str, object] = {}
    units = {}
    for name in sorted(names, key=lambda name: (fold(name), name)):
        if kinds[name].name == "category":
            columns[name] = _categories(table, name, verbatim)
        elif kinds[name].name == "date":
            microseconds = np.round(require_dates(table, name, fix) * 86_400e6)
            columns[name] = microseconds.astype("datetime64[us]")
        elif kinds[name].name == "number":
            numbers = require_numbers(table, name, fix)
            if name not in given and n_inputs > 1 and (reason := numbered_rows(name, numbers.values)):
                kinds[name] = Kind("identifier", reason)
                continue
            columns[name] = numbers.values
            if numbers.unit:
                units[name] = numbers.unit
    if not columns:
        left_out = "".join(f"; {name!r} is left out ({kind.name})" for name, kind in list(kinds.items())[:5])
        raise TableError(f"there is no column to learn from besides the target{left_out}")
    x = pd.DataFrame(columns, index=table.cells.index)
    if units:
        x.attrs["units"] = units
    return x, kinds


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
    labels = np.array([usual.get(key(cell)) for cell in cells], dtype=object)
    return pd.Series(pd.Categorical(labels[codes]), table.cells.index, name=name)
