"""What a column is: numbers, dates, times or categories, or something that no model should learn from."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from bneat.tables.cells import MISSING, MISSING_AMONG_NUMBERS, fold, seconds_of, tidy
from bneat.tables.dates import SERIAL_DAYS, looks_like_date
from bneat.tables.numbers import is_number, read_numbers
from bneat.tables.table import Table, shorten

INPUT_KINDS = ("number", "category", "date", "time")
FEW_VALUES = 10
_ID_NAME = re.compile(
    r"(?i:(?:.*[\W_])?(?:id|uuid|key|no\.?|nr\.?)|index|row|#|unnamed: ?0|id[\W_].*)|.*[a-z]I[dD]"
)
_DATE_NAME = re.compile(r"(?i:(?<![a-z])(?:date|datum|fecha)(?![a-z]))|(?<=[a-z])Date(?![a-z])")


class Kind(NamedTuple):
    """One of INPUT_KINDS, or "identifier", "free text" or "empty", with a reason where it is not plain."""

    name: str
    reason: str = ""


def kind_of(table: Table, name: str) -> Kind:
    """Numbers or dates with a few stray cells count as such, so that reading them names the strays."""
    dtype = table.dtypes[name]
    if name in table.empty_columns:
        return Kind("empty")
    if dtype.kind in "iuf":
        return Kind("number")
    if dtype.kind in "Mm":
        return Kind("date" if dtype.kind == "M" else "number" if table.format_1 else "time")
    if dtype.kind == "b" or isinstance(dtype, pd.CategoricalDtype):
        return Kind("category")
    codes, cells = table.distinct(name)
    as_numbers = _judged_as_numbers(table, name, codes, cells)
    return as_numbers if as_numbers.name else _judged_as_text(table, codes, cells, as_numbers.reason)


def _judged_as_numbers(table: Table, name: str, codes: np.ndarray, cells: list[object]) -> Kind:
    """A kind without a name if the cells are no quantity, with the reason if most look like one."""
    numbers = read_numbers(table, name, guess=True)
    values = numbers.values[~np.isnan(numbers.values) & ~numbers.bounds]
    n_distinct = len(np.unique(values))
    many = n_distinct > FEW_VALUES
    # Among a few numbers, <5 names a class. Among many, it is a measurement below its limit.
    strays = numbers.strays if many and not table.format_1 else numbers.strays | numbers.bounds
    n_strays = int(strays.sum())
    whole = np.array_equal(values, np.round(values))
    code = _zero_padded(cells) if whole and not table.format_1 else ""
    # Among a few whole numbers, words that recur are values too, like "3+" after 0, 1 and 2.
    words_are_values = n_strays > 1 and n_distinct <= 3 * FEW_VALUES and whole
    if len(values) and _rare(n_strays, len(values)) and not words_are_values and not code:
        serial = SERIAL_DAYS[0] <= values.min() and values.max() <= SERIAL_DAYS[1]
        if serial and _DATE_NAME.search(name) and not table.format_1:
            return Kind("date", "named like one, and holds a spreadsheet's day numbers")
        return Kind("number")
    if numbers.mixes_units and many and all(is_number(cells[each]) for each in set(codes[numbers.strays])):
        return Kind("number")
    if len(values) > n_strays > 0:
        position = int(np.argmax(strays))
        stray = shorten(tidy(cells[codes[position]]), 30)
        return Kind("", f"{stray!r} in row {table.cells.index[position]} is not a number")
    return Kind("", code and f"the leading zero of {code!r} marks a code")


def _judged_as_text(table: Table, codes: np.ndarray, cells: list[object], reason: str) -> Kind:
    counts = np.bincount(codes, minlength=len(cells))
    folded = [fold(cell) for cell in cells]
    present = [i for i, text in enumerate(folded) if text not in MISSING]
    if not present:
        return Kind("empty")
    n_meant = sum(counts[i] for i in present if folded[i] not in MISSING_AMONG_NUMBERS)
    n_dates = sum(counts[i] for i in present if looks_like_date(cells[i], table.format_1))
    if n_dates and _rare(n_meant - n_dates, n_dates):
        return Kind("date")
    n_times = sum(counts[i] for i in present if seconds_of(cells[i]) is not None)
    # Among a few times, a word such as "noon" is one more category.
    all_times = n_times == n_meant or (len(present) > FEW_VALUES and _rare(n_meant - n_times, n_times))
    if n_times and all_times and not table.format_1:
        return Kind("time")
    return _kind_of_text({folded[i] for i in present}, int(counts[present].sum()), reason)


def _zero_padded(cells: list[object]) -> str:
    """A cell such as 02139, where a zero fills the column's usual width, or ""."""
    texts = [cell.strip(" '") for cell in cells if isinstance(cell, str)]
    padded = max((text for text in texts if text[:1] == "0" and text.isdecimal()), key=len, default="")
    return padded if len(padded) > 1 and len(padded) >= np.median(list(map(len, texts))) else ""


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
