"""Finding the table in a grid of cells: its header, and the rows around it that are not data."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pandas as pd

from bneat.tables.cells import MISSING, fold, tidy
from bneat.tables.numbers import UNIT, is_number
from bneat.tables.table import TableError, listing, shorten

Row = tuple[int, Sequence[Any]]  # a row's number, counted from 1, and its cells

HEADER_SEARCH_ROWS = 200
_NO_HEADER = "With --header-row 0 the columns are called column_1, column_2 and so on."
_UNIT_CELL = re.compile(rf"[-–]|[(\[].*[)\]]|(?:{UNIT})(?:/(?:{UNIT}))?")
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?|summe:?|gesamt:?")
_REMARK = re.compile(r"```|# |\* |(?:source|notes?|exported|generated)\b.*[: ]|\(\d+ rows?", re.IGNORECASE)


def filled(cells: Sequence[Any]) -> list[Any]:
    return [cell for cell in cells if cell != "" and not str(cell).isspace()]


def names_found(grid: Sequence[Sequence[Any]], expected: Sequence[str]) -> int:
    """The largest number of the expected column names in one of the first rows."""
    wanted = {fold(name) for name in expected}
    return max((len(wanted & set(map(fold, cells))) for cells in grid[:HEADER_SEARCH_ROWS]), default=0)


def frame_of(
    grid: Sequence[Sequence[Any]],
    expected: Sequence[str],
    header_row: int | None,
    notes: list[str],
    row_names_possible: bool = False,
) -> pd.DataFrame:
    """The data under their column names. `expected` names, such as the target's, help to find the header."""
    rows: list[Row] = [
        (number, cells)
        for number, cells in enumerate(grid, start=1)
        if any(cell != "" and not str(cell).isspace() for cell in cells)
    ]
    if not rows:
        raise TableError("the file is empty")
    if header_row == 0:
        header: Sequence[Any] = [""] * len(rows[0][1])
    else:
        at = _header_position(rows, expected, header_row)
        if at:
            notes.append(f"The header is in row {rows[at][0]}; the rows above it were skipped.")
        header, rows = rows[at][1], rows[at + 1 :]
        rows = _without_repeated_header(rows, header, notes)
        if _is_units_row(rows):
            notes.append(f"Row {rows[0][0]} holds units, not data, and was skipped.")
            rows = rows[1:]
    _remove_footer(rows, header, notes)
    if row_names_possible and header_row != 0 and _has_row_names(rows, header):
        notes.append("Each row starts with a name that has no header, as R writes them; those are left out.")
        rows = [(number, cells[1:]) for number, cells in rows]
    if not rows:
        raise TableError("the file has a header but no rows of data")
    if n_empty := rows[-1][0] - rows[0][0] + 1 - len(rows):
        notes.append(f"Between the rows of data, {n_empty:,} without any were skipped.")
    return _named(_of_one_width(rows, header), header)


def _header_position(rows: list[Row], expected: Sequence[str], header_row: int | None) -> int:
    if header_row is not None:
        for position, (number, _) in enumerate(rows):
            if number == header_row:
                return position
        raise TableError(f"row {header_row}, which was named as the header, is empty")
    top = [filled(cells) for _, cells in rows[:HEADER_SEARCH_ROWS]]
    width = max(map(len, top))
    wide = [position for position, cells in enumerate(top) if len(cells) > width / 2]
    wanted = {fold(name) for name in expected}
    best, n_found = wide[0], 0
    for position in wide:
        count = len(wanted & set(map(fold, top[position])))
        if count > n_found:
            best, n_found = position, count
        if n_found == len(wanted):
            break
    like_data = sum(map(is_number, top[best])) >= len(top[best]) / 3 or len(set(top[best])) < len(top[best])
    if not n_found and wanted and like_data:
        raise TableError(
            f"there is no column {listing(expected)}, and row {rows[best][0]} looks like data, not a header. "
            + _NO_HEADER
        )
    return best


def _without_repeated_header(rows: list[Row], header: Sequence[Any], notes: list[str]) -> list[Row]:
    if len(header) < 2 or any(map(is_number, header)):
        return rows
    repeats = [number for number, cells in rows if cells == header]
    if repeats:
        notes.append(f"The header is repeated in row {listing(repeats)}; skipped there.")
    return [row for row in rows if row[1] != header]


def _column(rows: list[Row], position: int) -> list[Any]:
    cells = [cells[position] for _, cells in rows[:HEADER_SEARCH_ROWS] if position < len(cells)]
    return [cell for cell in cells if fold(cell) not in MISSING]


def _mostly_numbers(cells: list[Any]) -> bool:
    return sum(map(is_number, cells)) > 0.8 * len(cells)


def _is_units_row(rows: list[Row]) -> bool:
    if len(rows) < 2 or any(map(is_number, rows[0][1])):
        return False
    over_numbers = []
    for position, cell in enumerate(rows[0][1]):
        if fold(cell) in MISSING:
            continue
        below = _column(rows[1:], position)
        if _mostly_numbers(below):
            over_numbers.append(tidy(cell))
        elif not _UNIT_CELL.fullmatch(tidy(cell)) or (cell in below and cell != "-"):
            return False  # a category or a name: this is a row of data with gaps
    return len(over_numbers) > 1 or any(_UNIT_CELL.fullmatch(cell) for cell in over_numbers)


def _remove_footer(rows: list[Row], header: Sequence[Any], notes: list[str]) -> None:
    while rows and _is_footer(rows, header):
        number, cells = rows.pop()
        notes.append(f"Row {number} ({shorten(tidy(filled(cells)[0]), 30)!r}) is not data and was skipped.")


def _is_footer(rows: list[Row], header: Sequence[Any]) -> bool:
    cells = rows[-1][1]
    words = [
        (position, cell) for position, cell in enumerate(cells) if filled([cell]) and not is_number(cell)
    ]
    if len(words) != 1:
        return False
    position, word = words[0]
    if len(filled(cells)) == 1 and len(header) > 1 and _REMARK.match(tidy(word)):
        return True
    return bool(_TOTAL.fullmatch(fold(word))) and len(rows) > 2 and word not in _column(rows[:-1], position)


def _has_row_names(rows: list[Row], header: Sequence[Any]) -> bool:
    """Every row has a cell more than the header, not just a final separator, and no first cell recurs."""
    return (
        all(len(cells) == len(header) + 1 for _, cells in rows)
        and any(filled(cells[-1:]) for _, cells in rows)
        and len({cells[0] for _, cells in rows}) == len(rows)
    )


def _of_one_width(rows: list[Row], header: Sequence[Any]) -> pd.DataFrame:
    """Rows may differ in their empty ends only: a lost or an extra cell shifts those after it."""
    width = len(header)
    n_named = max((position + 1 for position, name in enumerate(header) if filled([name])), default=width)
    data = []
    for number, cells in rows:
        if len(cells) != width:
            if len(cells) < n_named or filled(cells[width:]):
                cause = "A cell is missing, or the file is cut short"
                if len(cells) > width:
                    cause = "Put quotes around any cell that contains the separator"
                raise TableError(
                    f"row {number} has {len(cells)} cells, but there are {n_named} columns. {cause}."
                )
            cells = [*cells, *[""] * width][:width]
        data.append(cells)
    return pd.DataFrame(data, index=[number for number, _ in rows], dtype=object)


def _named(frame: pd.DataFrame, header: Sequence[Any]) -> pd.DataFrame:
    names = [tidy(name) for name in header]
    kept = [position for position, name in enumerate(names) if name or filled(frame[position].tolist())]
    if len(kept) < len(names):
        frame = frame.iloc[:, kept]
    return frame.set_axis(
        distinct_names(
            [names[at] or f"column_{i + 1}" for i, at in enumerate(kept)],
            f" Or is that row data? {_NO_HEADER}",
        ),
        axis=1,
    )


def distinct_names(names: list[str], more_advice: str = "") -> list[str]:
    for name, count in Counter(names).items():
        if count > 1:
            places = [position + 1 for position, other in enumerate(names) if other == name]
            raise TableError(
                f"columns {listing(places)} have the same name, {name!r}. Rename all but one.{more_advice}"
            )
    return names
