"""Dates, as days since 1970. The order of day and month is never guessed."""

import datetime
import re
import unicodedata

import numpy as np
import pandas as pd
from dateutil import parser

from bneat.tables.cells import MISSING_AMONG_NUMBERS, fold, tidy
from bneat.tables.table import Table

EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"(?:(?:T|,? )\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?: ?(?:Z|UTC|[-+]\d\d:?\d\d))?)?"
# dateutil would make a date of almost anything, so only these shapes reach it.
_IN_ONE_ORDER = re.compile(
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?[ -]{_MONTH}[ -]\d\d(?:\d\d)?|{_MONTH} \d\d?,? \d{{4}}){_TIME}",
    re.I,
)
_YEAR_LAST = re.compile(
    rf"(\d\d?)([-/.])(\d\d?)\2(?:\d{{4}}|(?<=/)\d\d|(?<=\d\d[-.]\d\d[-.])\d\d){_TIME}", re.I
)


def looks_like_date(cell: object) -> bool:
    if isinstance(cell, datetime.date):
        return True
    text = _plain(cell)
    return bool(_IN_ONE_ORDER.fullmatch(text) or _YEAR_LAST.fullmatch(text))


def require_dates(table: Table, name: str, fix: str = "Write it like 2024-01-31, or empty it.") -> np.ndarray:
    """A column that must hold dates or nothing, in days. Times without a zone count as UTC."""
    column = table.columns[name]
    if column.dtype.kind == "M":
        return ((pd.to_datetime(column, utc=True) - EPOCH) / pd.Timedelta(days=1)).to_numpy(
            float, na_value=np.nan
        )
    codes, cells = table.distinct(name)
    day_first = _day_comes_first(table, name, codes, cells)
    days = np.array([_days(cell, day_first) for cell in cells], dtype=float)
    stray = np.isnan(days) & np.array([fold(cell) not in MISSING_AMONG_NUMBERS for cell in cells], dtype=bool)
    if stray.any():
        raise table.refuse(name, stray[codes], "is not a date", fix)
    return days[codes]


def _plain(cell: object) -> str:
    return unicodedata.normalize("NFKC", tidy(cell))


def _day_comes_first(table: Table, name: str, codes: np.ndarray, cells: list[object]) -> bool:
    if table.options.dates:
        return table.options.dates == "day-first"
    matches = [_YEAR_LAST.fullmatch(_plain(cell)) for cell in cells]
    for match in filter(None, matches):
        if int(match[1]) > 12 or match[2] == ".":
            return True
        if int(match[3]) > 12:
            return False
    undecided = np.array(
        [match is not None and int(match[1]) != int(match[3]) for match in matches], dtype=bool
    )
    if undecided.any():
        problem = "could start with the day or with the month"
        fix = "Name the order: --dates day-first or --dates month-first."
        raise table.refuse(name, undecided[codes], problem, fix, "Convert it with pandas.to_datetime.")
    return True


def _days(cell: object, day_first: bool) -> float | None:
    if not looks_like_date(cell):
        return None
    text = _plain(cell)
    year_last = _YEAR_LAST.fullmatch(text)
    if year_last and int(year_last[3 if day_first else 1]) > 12:
        return None  # dateutil would quietly swap day and month
    try:
        if re.match(r"\d{4}-\d\d-\d\d(?:$|[T ][\d:.+Z-]+$)", text):
            moment = datetime.datetime.fromisoformat(text)
        else:
            moment = parser.parse(text, dayfirst=bool(year_last) and day_first)
    except (ValueError, OverflowError):
        return None
    return (moment.replace(tzinfo=moment.tzinfo or datetime.UTC) - EPOCH) / datetime.timedelta(days=1)
