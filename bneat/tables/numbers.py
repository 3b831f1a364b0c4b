"""Numbers as people write them: 1,234.5 and 1.234,5, (12) and 12-, $12 and 12 kg."""

import itertools
import math
import re
import unicodedata
from collections import Counter
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bneat.tables.cells import MISSING_AMONG_NUMBERS, fold, tidy
from bneat.tables.table import Table

CURRENCY = r"(?:US|R|A|C)?\$|[€£¥₹₩₽]|USD|EUR|GBP|CHF|JPY|kr|zł"
UNIT = (
    rf"{CURRENCY}|[%‰]|°[CF]?|[kcmμn]?m[23²³]?|[kmμ]?g|[mcd]?[lL]|lbs?|oz|ft|in|mi|mph|[mμn]?s|sec|min|h|hrs?"
    r"|(?:hour|day|week|month|year|yr)s?|[kM]?Wh?|[kM]?Pa|bar|[kMG]?Hz|[kKMGT]B|k?cal|k?J|m?V|pcs|ppm|mmHg|bpm"
)
_WRITTEN = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{CURRENCY})? ?(?P<inner_sign>[-+]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?[.,]?)"
    rf"(?P<exponent>[eE][-+]?\d+)?(?P<last_sign>-?) ?(?P<after>(?:{UNIT})(?:/(?:{UNIT}))?)?"
)
# Thousands come in groups of three; India's lakhs and crores in groups of two before those.
_WITH_DECIMAL = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(?:[,'’ ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d*))?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(?:[.'’ ]\d{3})+)(?:,(\d+))?"),
}
_PLAIN_GAPS = {None, *MISSING_AMONG_NUMBERS, *map(str.upper, MISSING_AMONG_NUMBERS)}
_MAYBE_THOUSANDS = re.compile(r"\s*[-+]?[1-9]\d{0,2}\.\d{3}\s*")


class Reading(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma. None where it cannot be."""

    point: float | None
    comma: float | None
    unit: str = ""


BLANK = Reading(math.nan, math.nan)
NO_NUMBER = Reading(None, None)


class Numbers(NamedTuple):
    values: np.ndarray  # NaN for missing and for stray cells
    strays: np.ndarray  # rows that hold something else than a number in the column's unit
    unit: str = ""
    mixes_units: bool = False


def read_cell(cell: object) -> Reading:
    if isinstance(cell, str):
        # Python would also take "1_000", which is a code and no number.
        if "_" not in cell and not _MAYBE_THOUSANDS.fullmatch(cell):
            try:
                value = float(cell)
            except ValueError:
                pass
            else:
                return Reading(value, None if "." in cell else value)
    elif isinstance(cell, (float, Real, Decimal)) and not isinstance(cell, bool):
        return Reading(float(cell), float(cell))
    return BLANK if fold(cell) in MISSING_AMONG_NUMBERS else _read_written(tidy(cell))


def _read_written(text: str) -> Reading:
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-").removeprefix("'")
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    match = _WRITTEN.fullmatch(text) if len(text) < 100 else None
    if not match or len(sign := match["sign"] + match["inner_sign"] + match["last_sign"]) > 1:
        return NO_NUMBER

    def value(decimal: str) -> float | None:
        parts = _WITH_DECIMAL[decimal].fullmatch(match["digits"])
        if not parts:
            return None
        whole = re.sub(r"\D", "", parts[1])
        return float(f"{sign}{whole}.{parts[2] or 0}{match['exponent'] or ''}")

    return Reading(value("."), value(","), match["before"] or match["after"] or "")


def is_number(cell: object) -> bool:
    reading = read_cell(cell)
    value = reading.comma if reading.point is None else reading.point
    return value is not None and not math.isnan(value)


def holds_numbers(column: pd.Series) -> bool:
    """Whether the column's type already is a kind of number."""
    return column.dtype.kind in "iuf"


def read_numbers(table: Table, name: str, *, guess: bool = False) -> Numbers:
    """A column as numbers. Unless `guess` is set, a cell like 1,234 that nothing decides is refused."""
    column = table.columns[name]
    if holds_numbers(column) or column.dtype.kind == "b":
        return Numbers(np.ascontiguousarray(column.to_numpy(dtype=float)), np.zeros(len(column), bool))
    codes, cells = table.distinct(name)
    if (plain := _plain_numbers(cells)) is not None and table.options.decimal != ",":
        return Numbers(plain[codes], np.zeros(len(column), bool))
    readings = [read_cell(cell) for cell in cells]
    point, comma = (np.array([reading[i] for reading in readings], dtype=float) for i in (0, 1))
    stray = np.array([reading.point is None and reading.comma is None for reading in readings], dtype=bool)
    values = np.where(np.isnan(point), comma, point)

    units = Counter(r.unit for r, value in zip(readings, values, strict=True) if not math.isnan(value))
    if "" in units and len(units) == 2 and re.fullmatch(CURRENCY, max(units)):
        del units[""]  # a currency sign on some cells only changes no scale, as "%" or "kg" would
    unit = max(units, key=units.__getitem__, default="")
    if len(units) > 1:
        stray |= np.array([reading.unit != unit for reading in readings]) & ~np.isnan(values)

    undecided = (point != comma) & ~np.isnan(point) & ~np.isnan(comma) & ~stray
    if undecided.any() and not guess:
        decimal = _decimal_mark(
            table, readings, all("," not in str(cells[i]) for i in np.flatnonzero(undecided))
        )
        if decimal is None:
            first = codes[np.argmax(undecided[codes])]
            problem = f"could be {point[first]:g} or {comma[first]:g}"
            fix = "Name the decimal mark: --decimal point or --decimal comma."
            raise table.refuse(name, undecided[codes], problem, fix, "Convert the column to numbers.")
        values = np.where(undecided, point if decimal == "." else comma, values)
    return Numbers(np.where(stray, np.nan, values)[codes], stray[codes], unit, len(units) > 1)


def _plain_numbers(cells: list[Any]) -> np.ndarray | None:
    """The common case, several times faster: numbers as programs write them, with a point beyond doubt."""
    try:
        written = [cell for cell in cells if cell is not None]
        pointed = (cell for cell in written if "." in cell and cell not in MISSING_AMONG_NUMBERS)
        first = next(pointed, "")
        if "_" in "".join(written) or all(map(_MAYBE_THOUSANDS.fullmatch, itertools.chain([first], pointed))):
            return None
        return np.array([math.nan if cell in _PLAIN_GAPS else float(cell) for cell in cells])
    except (TypeError, ValueError):
        return None


def require_numbers(table: Table, name: str, fix: str = "Correct the cell, or empty it.") -> Numbers:
    """A column that must hold finite numbers or nothing."""
    numbers = read_numbers(table, name)
    if numbers.strays.any():
        problem = "is not a number"
        if numbers.mixes_units:
            problem += f" in the unit of the others ({numbers.unit or 'none'})"
        raise table.refuse(name, numbers.strays, problem, fix)
    if np.isinf(numbers.values).any():
        fix = "Replace infinity with a finite number, or with a missing value."
        raise table.refuse(name, np.isinf(numbers.values), "is infinite", fix)
    return numbers


def _marks_shown(readings: list[Reading]) -> set[str]:
    return {"." if r.comma is None else "," for r in readings if (r.point is None) != (r.comma is None)}


def _decimal_mark(table: Table, readings: list[Reading], only_points: bool) -> str | None:
    """The user's word counts first, then the column's other cells, then the other columns."""
    if table.options.decimal:
        return table.options.decimal
    marks = _marks_shown(readings) or _marks_in_table(table)
    if len(marks) == 1:
        return next(iter(marks))
    # Semicolons suggest a country that writes 1.234 for a thousand and more; elsewhere it is a fraction.
    if only_points and (table.separator == "," or (not marks and table.separator != ";")):
        return "." if "," not in _marks_shown(readings) else None
    return None


def _marks_in_table(table: Table) -> set[str]:
    if table.decimal_marks is None:
        table.decimal_marks = set()
        for name in table.names:
            readings = [read_cell(cell) for cell in table.columns[name].iloc[:2000] if isinstance(cell, str)]
            if readings.count(NO_NUMBER) <= 0.1 * len(readings):
                table.decimal_marks |= _marks_shown(readings)
    return table.decimal_marks
