"""What a column is: numbers, dates or categories, or something that no model should learn from."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from bneat.tables.cells import MISSING, MISSING_AMONG_NUMBERS, fold, tidy
from bneat.tables.dates import looks_like_date
from bneat.tables.numbers import holds_numbers, is_number, read_numbers
from bneat.tables.table import Table, shorten

INPUT_KINDS = ("number", "category", "date")
FEW_VALUES = 10
_ID_NAME = re.compile(
    r"(?i:(?:.*[\W_])?(?:id|uuid|key|no\.?|nr\.?)|index|row|#|unnamed: ?0|id[\W_].*)|.*[a-z]I[dD]"
)


class Kind(NamedTuple):
    """One of INPUT_KINDS, or "identifier", "free text" or "empty", with a reason where it is not plain."""

    name: str
    reason: str = ""


def kind_of(table: Table, name: str) -> Kind:
    """Numbers or dates with a few stray cells count as such, so that reading them names the strays."""
    column = table.columns[name]
    if pd.isna(column.array).all():
        return Kind("empty")
    if column.dtype.kind == "M":
        return Kind("date")
    if holds_numbers(column):
        return Kind("number")
    if column.dtype.kind == "b" or isinstance(column.dtype, pd.CategoricalDtype):
        return Kind("category")
    codes, cells = table.distinct(name)
    counts = np.bincount(codes, minlength=len(cells))

    numbers = read_numbers(table, name, guess=True)
    values = numbers.values[~np.isnan(numbers.values)]
    n_strays, n_distinct = int(numbers.strays.sum()), len(np.unique(values))
    many = n_distinct > FEW_VALUES
    # Among a few whole numbers, words that recur are values too, like "3+" after 0, 1 and 2.
    codes_only = n_strays > 1 and n_distinct <= 3 * FEW_VALUES and np.array_equal(values, np.round(values))
    if len(values) and _rare(n_strays, len(values)) and not codes_only:
        return Kind("number")
    if numbers.mixes_units and many and all(is_number(cells[code]) for code in set(codes[numbers.strays])):
        return Kind("number")

    folded = [fold(cell) for cell in cells]
    present = [i for i, text in enumerate(folded) if text not in MISSING]
    if not present:
        return Kind("empty")
    n_dates = sum(counts[i] for i in present if looks_like_date(cells[i]))
    n_meant = sum(counts[i] for i in present if folded[i] not in MISSING_AMONG_NUMBERS)
    if n_dates and _rare(n_meant - n_dates, n_dates):
        return Kind("date")

    reason = ""
    if len(values) > n_strays:
        position = int(np.argmax(numbers.strays))
        reason = (
            f"{shorten(tidy(column.iloc[position]), 30)!r} in row {column.index[position]} is not a number"
        )
    return _kind_of_text({folded[i] for i in present}, int(counts[present].sum()), reason)


def _rare(n_strays: int, n_others: int) -> bool:
    return n_strays <= 0.1 * n_others or (n_strays == 1 and n_others > 2)


def _kind_of_text(texts: set[str], n_cells: int, reason: str) -> Kind:
    share = len(texts) / n_cells
    wordy = sum(text.count(" ") + 1 for text in texts) >= 3 * len(texts)
    if len(texts) > FEW_VALUES and (share > 0.5 or (wordy and share > 0.25 and len(texts) > 50)):
        counted = f"{len(texts):,} different values in {n_cells:,} cells"
        return Kind("free text" if wordy else "identifier", f"{counted}; {reason}" if reason else counted)
    return Kind("category", reason)


def numbered_rows(name: str, values: np.ndarray) -> str:
    """Why these numbers only name their rows, or "" if they may measure something."""
    if len(values) <= FEW_VALUES or not np.array_equal(values, np.round(values)):
        return ""
    if _ID_NAME.fullmatch(name) and len(np.unique(values)) > 0.9 * len(values):
        return "named like one, and its values hardly repeat"
    if values[0] in (0, 1) and (np.diff(values) == 1).all():
        return "counts the rows"
    return ""
