"""Numbers as people write them: 1,234.5 and 1.234,5, (12) and 12-, $12, 12 kg and <0.3."""

import itertools
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from bneat.tables.cells import MISSING_AMONG_NUMBERS, TRUTH_VALUES, fold, tidy
from bneat.tables.table import Notation, Table

CURRENCY = r"(?:US|R|A|C)?\$|[€£¥₹₩₽]|USD|EUR|GBP|CHF|JPY|kr|zł"
UNIT = (
    rf"{CURRENCY}|[%‰]|°[CF]?|[kcmμn]?m[23²³]?|[kmμ]?g|[mcd]?[lL]|lbs?|oz|ft|in|mi|mph|[mμn]?s|sec|min|h|hrs?"
    r"|(?:hour|day|week|month|year|yr)s?|[kM]?Wh?|[kM]?Pa|bar|[kMG]?Hz|[kKMGT]B|k?cal|k?J|m?V|pcs|ppm|mmHg|bpm"
)
_WRITTEN = re.compile(
    rf"(?P<bound>[<>]=?|[≤≥])? ?(?P<sign>[-+]?) ?(?P<before>{CURRENCY})? ?(?P<inner_sign>[-+]?)"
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
_MAGNITUDE_MARGIN = 3.0  # a number this many times beyond those of training may be misread


class Reading(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma. None where it cannot be."""

    point: float | None
    comma: float | None
    unit: str = ""
    is_bound: bool = False  # such as <0.3, which is read as 0.3


BLANK = Reading(math.nan, math.nan)
NO_NUMBER = Reading(None, None)


class Numbers(NamedTuple):
    values: np.ndarray  # NaN for missing and for stray cells
    strays: np.ndarray  # rows that hold something else than a number in the column's unit
    unit: str = ""
    mixes_units: bool = False
    decimal: str = ""  # the mark, if the column shows one or needed one
    bounds: np.ndarray = np.zeros(1, bool)  # rows such as <0.3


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

    return Reading(value("."), value(","), match["before"] or match["after"] or "", bool(match["bound"]))


def is_number(cell: object) -> bool:
    reading = read_cell(cell)
    value = reading.comma if reading.point is None else reading.point
    return value is not None and not math.isnan(value)


def read_numbers(table: Table, name: str, *, guess: bool = False) -> Numbers:
    """A column as numbers. Unless `guess` is set, a cell like 1,234 that nothing decides is refused."""
    learned, no_strays = table.learned.get(name), np.zeros(len(table.cells), bool)
    if table.dtypes[name].kind == "m":
        return Numbers(table.cells[name].dt.total_seconds().to_numpy(float, na_value=np.nan), no_strays)
    if table.dtypes[name].kind in "iufb":
        return Numbers(table.cells[name].to_numpy(float, na_value=np.nan), no_strays)
    codes, cells = table.distinct(name)
    if (table.options.decimal or (learned and learned.decimal)) != "," and (plain := _plain_numbers(cells)):
        return Numbers(plain[0][codes], no_strays, decimal=table.options.decimal or plain[1])
    readings = [read_cell(cell) for cell in cells]
    if learned and NO_NUMBER in readings:
        readings = [read_cell(TRUTH_VALUES.get(fold(cell), cell)) for cell in cells]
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
    shown = _marks_shown(readings)
    decimal = table.options.decimal or (min(shown) if len(shown) == 1 else "")
    if undecided.any() and not guess:
        only_points = all("," not in str(cells[i]) for i in np.flatnonzero(undecided))
        if learned and learned.decimal and not table.options.decimal:
            decimal = _learned_mark(table, name, shown, only_points, point[undecided], comma[undecided])
        else:
            decimal = decimal or _mark_in_table(table, shown, only_points)
        if not decimal:
            first = codes[np.argmax(undecided[codes])]
            problem = f"could be {point[first]:g} or {comma[first]:g}"
            if learned and learned.decimal:
                problem += f", and seems not to have the decimal mark of training, {learned.decimal!r}"
            fix = "Name the decimal mark: --decimal point or --decimal comma."
            raise table.refuse(name, undecided[codes], problem, fix, "Convert the column to numbers.")
        values = np.where(undecided, point if decimal == "." else comma, values)
    bounds = np.array([reading.is_bound for reading in readings], dtype=bool) & ~stray
    values = np.where(stray, np.nan, values)
    return Numbers(values[codes], stray[codes], unit, len(units) > 1, decimal, bounds[codes])


def _plain_numbers(cells: list[Any]) -> tuple[np.ndarray, str] | None:
    """The common case, several times faster: numbers as programs write them, with a point beyond doubt."""
    try:
        written = [cell for cell in cells if cell is not None]
        pointed = (cell for cell in written if "." in cell and cell not in MISSING_AMONG_NUMBERS)
        first = next(pointed, "")
        if "_" in "".join(written) or all(map(_MAYBE_THOUSANDS.fullmatch, itertools.chain([first], pointed))):
            return None
        return np.array([math.nan if cell in _PLAIN_GAPS else float(cell) for cell in cells]), first and "."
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
    if numbers.bounds.any():
        example = tidy(table.cells[name].iloc[int(np.argmax(numbers.bounds))])
        table.notes.append(
            f"In {name!r}, bounds such as {example!r} count as numbers ({numbers.bounds.sum():,} cells)."
        )
    return numbers


def typed_numbers(
    table: Table, names: Sequence[str], wanted: Sequence[bool] | bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """(rows, names) with the `wanted` columns of a numeric type, read at once; and the others' positions."""
    typed = np.array([table.dtypes[name].kind in "iuf" for name in names]) & np.array(wanted)
    values = np.zeros((len(table.cells), len(names)), order="F")
    if typed.any():
        values[:, typed] = table.cells[list(itertools.compress(names, typed))].to_numpy(
            float, na_value=np.nan
        )
    return values, np.flatnonzero(
        ~typed | np.isinf(values).any(axis=0)
    )  # reading those names the infinite cell


def _marks_shown(readings: list[Reading]) -> set[str]:
    return {"." if r.comma is None else "," for r in readings if (r.point is None) != (r.comma is None)}


def _marks_in_table(table: Table) -> set[tuple[str, str]]:
    """Pairs of a mark that some column shows, and the mark that a model learned for that column, or ""."""
    if table.decimal_marks is None:
        table.decimal_marks = set()
        for name, cells in zip(table.names, table.cells.iloc[:2000].to_numpy(object).T, strict=True):
            readings = [read_cell(cell) for cell in cells if isinstance(cell, str)]
            if readings.count(NO_NUMBER) <= 0.1 * len(readings):
                learned = table.learned.get(name, Notation()).decimal
                table.decimal_marks |= {(mark, learned) for mark in _marks_shown(readings)}
    return table.decimal_marks


def _mark_in_table(table: Table, shown: set[str], only_points: bool) -> str:
    """For a column that does not show one mark itself: the other columns', or "" if they do not tell."""
    marks = shown or {mark for mark, _ in _marks_in_table(table)}
    if len(marks) == 1:
        return min(marks)
    # Semicolons suggest a country that writes 1.234 for a thousand and more; elsewhere it is a fraction.
    plain = table.separator == "," or (not marks and table.separator != ";")
    return "." if only_points and plain and "," not in shown else ""


def _learned_mark(
    table: Table, name: str, shown: set[str], only_points: bool, point: np.ndarray, comma: np.ndarray
) -> str:
    """The mark of training, or "" if the file or the numbers' sizes speak against it.

    The other mark needs both, for every open cell. So no cell that is read one way when it stands alone
    is read the other way beside more rows.
    """
    mark, (least, greatest) = table.learned[name].decimal, table.learned[name].magnitudes
    fits = {
        each: (np.abs(values) >= least / _MAGNITUDE_MARGIN) & (np.abs(values) <= greatest * _MAGNITUDE_MARGIN)
        for each, values in ((".", point), (",", comma))
    }
    other = "," if mark == "." else "."
    fits_other_only = fits[other] & ~fits[mark]
    agreement = {each == mark for each in shown} or {
        seen == learned for seen, learned in _marks_in_table(table) if learned
    }
    if False in agreement:
        return other if fits_other_only.all() else ""
    written_by_a_program = mark == "." and only_points and table.separator in (",", None)
    return mark if agreement or written_by_a_program or not fits_other_only.any() else ""
