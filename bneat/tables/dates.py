"""Dates as days since 1970, and times as seconds. The order of day and month is never guessed."""

import datetime
import re
import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from dateutil import parser

from bneat.tables.cells import MISSING_AMONG_NUMBERS, fold, seconds_of, tidy
from bneat.tables.numbers import read_cell, read_numbers
from bneat.tables.table import FIRST_YEAR, FIRST_YEAR_OF_FORMAT_1, Notation, Table

EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = (
    r"(?:(?:T|,? | at |(?<=[a-z]\d{4}):|(?<=[a-z]\d\d):)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?"
    r"(?: ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?))?)?"
)
# dateutil would make a date of almost anything, so only these shapes reach it.
_IN_ONE_ORDER = re.compile(
    rf"{_WEEKDAY}(?:\d{{4}}([-/.])(?:\d\d?|{_MONTH})\1\d\d?"
    rf"|{_DAY}\.?[-/ ]?{_MONTH},?[-/ ]?\d\d(?:\d\d)?"
    rf"|{_MONTH} {_DAY},? \d{{4}}){_TIME}|\d{{8}}T\d{{4}}(?:\d\d)?Z?",
    re.I,
)
_YEAR_LAST = re.compile(
    rf"{_WEEKDAY}(\d\d?)([-/.])(\d\d?)\2(?:\d{{4}}|(?<=/)\d\d|(?<=\d\d[-.]\d\d[-.])\d\d){_TIME}", re.I
)
# Which of those shapes format 1 took for dates.
_OF_FORMAT_1 = re.compile(
    rf"(?:\d+[-/.]\d+[-/.]\d+|\d+[ -]{_MONTH}[ -]\d+|{_MONTH} \d+,? \d+)"
    r"(?:(?:T|,? )[\d:.]+(?: ?[ap]m)?(?: ?(?:Z|UTC|[-+]\d\d:?\d\d))?)?",
    re.I,
)
# A spreadsheet's day numbers for 1982 to 2064. Other programs count today's days with smaller numbers.
SERIAL_DAYS = (30_000, 60_000)
_SERIAL_OF_EPOCH = 25_569
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:[\d:.+Z-]+)?")


class Dates(NamedTuple):
    days: np.ndarray  # NaN for missing cells
    order: str = ""  # "day-first" or "month-first", if the column shows one or needed one


class _FixedCentury(parser.parserinfo):
    """dateutil would take a two-digit year's century from today's date."""

    def __init__(self, first_year: int) -> None:
        super().__init__()
        self.first_year = first_year

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        return year if century_specified or year > 99 else self.first_year + (year - self.first_year) % 100


@cache
def _parser(first_year: int) -> parser.parser:
    return parser.parser(_FixedCentury(first_year))


def first_year_of(table: Table) -> int:
    return FIRST_YEAR_OF_FORMAT_1 if table.format_1 else FIRST_YEAR


def looks_like_date(cell: object, format_1: bool = False) -> bool:
    if isinstance(cell, datetime.date):
        return True
    text = _plain(cell)
    shaped = _IN_ONE_ORDER.fullmatch(text) or _YEAR_LAST.fullmatch(text)
    return bool(shaped and (not format_1 or _OF_FORMAT_1.fullmatch(text)))


def require_dates(table: Table, name: str, fix: str = "Write it like 2024-01-31, or empty it.") -> Dates:
    """A column that must hold dates or nothing. Times without a zone count as UTC."""
    column = table.cells[name]
    if column.dtype.kind == "M":
        since = pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy() - np.datetime64(0, "s")
        return Dates(since / np.timedelta64(1, "D"))
    codes, cells = table.distinct(name)
    learned = table.learned.get(name, Notation(first_year=first_year_of(table)))
    order = table.options.dates or _order(table, name, codes, cells, learned.order)
    days = [_days(cell, order != "month-first", int(learned.first_year)) for cell in cells]
    values = _all_or_missing(table, name, codes, cells, days, "is not a date", fix)
    dates = (str(cell) for cell, day in zip(cells, days, strict=True) if day is not None)
    if name not in table.learned and not all(re.search(r"\d{4}", date) for date in dates):
        century = f"{learned.first_year} to {learned.first_year + 99}"
        table.notes.append(f"In {name!r}, two-digit years count as {century}.")
    return Dates(values, order)


def require_times(table: Table, name: str, fix: str = "Write it like 07:35:00, or empty it.") -> np.ndarray:
    """A column that must hold times of day, durations or nothing, in seconds."""
    if table.dtypes[name].kind == "m":
        return read_numbers(table, name).values
    codes, cells = table.distinct(name)
    return _all_or_missing(table, name, codes, cells, list(map(seconds_of, cells)), "is not a time", fix)


def _all_or_missing(
    table: Table,
    name: str,
    codes: np.ndarray,
    cells: list[object],
    values: list[float | None],
    problem: str,
    fix: str,
) -> np.ndarray:
    stray = [
        value is None and fold(cell) not in MISSING_AMONG_NUMBERS
        for cell, value in zip(cells, values, strict=True)
    ]
    if any(stray):
        raise table.refuse(name, np.array(stray)[codes], problem, fix)
    return np.array(values, dtype=float)[codes]


def _plain(cell: object) -> str:
    return unicodedata.normalize("NFKC", tidy(cell))


def _order(table: Table, name: str, codes: np.ndarray, cells: list[object], learned: str) -> str:
    """What the cells show, or else what training showed. An open cell is refused unless those agree."""
    matches = [_YEAR_LAST.fullmatch(_plain(cell)) for cell in cells]
    shown = [
        "day-first" if int(match[1]) > 12 or match[2] == "." else "month-first"
        for match in filter(None, matches)
        if max(int(match[1]), int(match[3])) > 12 or match[2] == "."
    ]
    order = shown[0] if shown else learned
    is_open = np.array(
        [
            match is not None and max(int(match[1]), int(match[3])) <= 12 and int(match[1]) != int(match[3])
            for match in matches
        ],
        dtype=bool,
    )
    if is_open.any() and (not order or learned not in ("", order)):
        problem = "could start with the day or with the month"
        if learned:
            problem += f": training was {learned}, but this column looks {order}"
        fix = "Name the order: --dates day-first or --dates month-first."
        raise table.refuse(name, is_open[codes], problem, fix, "Convert it with pandas.to_datetime.")
    return order


def _days(cell: object, day_first: bool, first_year: int) -> float | None:
    if not looks_like_date(cell):
        point, comma, unit, is_bound = read_cell(cell)
        serial = point or comma or 0
        return (
            serial - _SERIAL_OF_EPOCH
            if SERIAL_DAYS[0] <= serial <= SERIAL_DAYS[1] and not (unit or is_bound)
            else None
        )
    text = _plain(cell)
    year_last = _YEAR_LAST.fullmatch(text)
    if year_last and int(year_last[3 if day_first else 1]) > 12:
        return None  # dateutil would quietly swap day and month
    try:
        if _ISO.fullmatch(text):
            moment = datetime.datetime.fromisoformat(text)
        else:
            # dateutil needs a space before the time in SAS's 01JAN2023:07:35:00.
            text = re.sub(r"^(\d+[A-Za-z]{3}\d+):", r"\1 ", text)
            moment = _parser(first_year).parse(text, dayfirst=bool(year_last) and day_first)
        return (moment.replace(tzinfo=moment.tzinfo or datetime.UTC) - EPOCH) / datetime.timedelta(days=1)
    except (ValueError, OverflowError):
        return None
