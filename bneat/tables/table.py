"""A table's named columns, before their cells are interpreted."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bneat.tables.cells import look_up, spellings


class TableError(ValueError):
    """A table that cannot be read, or not in one way only. The message names the cause and the place."""


@dataclass(frozen=True)
class ReadOptions:
    """What to take as given. None means: find out from the file, and refuse if it does not tell."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None  # "." or ","
    dates: str | None = None  # "day-first" or "month-first"
    sheet: str | None = None
    header_row: int | None = None  # counted from 1; 0 if there is no header


FIRST_YEAR = 1950  # two-digit years fall in the century that starts here
FIRST_YEAR_OF_FORMAT_1 = 1976  # its reader went by the clock, and was released in 2026


class Notation(NamedTuple):
    """How a column was read in training, which settles cells that could mean two things."""

    decimal: str = ""  # "." or ",", or "" if unknown
    magnitudes: Sequence[float] = (0.0, 0.0)  # of its numbers: the least above 0, and the greatest
    order: str = ""  # "day-first" or "month-first", or "" if unknown
    first_year: int = FIRST_YEAR


@dataclass
class Table:
    """`cells` has distinct text names. A file's rows are numbered as a spreadsheet would show them."""

    cells: pd.DataFrame
    options: ReadOptions = ReadOptions()
    from_file: bool = False
    separator: str | None = None
    notes: list[str] = field(default_factory=list)  # what was skipped or assumed, for the user
    learned: dict[str, Notation] = field(default_factory=dict)  # by column, when a model reads the table
    # Know no times, codes, bounds or further date forms, as the fit that wrote a checkpoint of format 1.
    format_1: bool = False
    decimal_marks: set[tuple[str, str]] | None = None  # kept by `numbers`, once it has looked

    @cached_property
    def names(self) -> list[str]:
        return self.cells.columns.tolist()

    @cached_property
    def dtypes(self) -> dict[str, Any]:
        return dict(zip(self.names, self.cells.dtypes.tolist(), strict=True))

    @cached_property
    def empty_columns(self) -> set[str]:
        return {self.names[i] for i in np.flatnonzero(self.cells.isna().to_numpy().all(axis=0))}

    @cached_property
    def _objects(self) -> dict[str, np.ndarray]:
        """The columns of Python objects. In a wide table, pandas' look-up of one outweighs the work on it."""
        names = [name for name, dtype in self.dtypes.items() if dtype == np.dtype(object)]
        return dict(zip(names, self.cells[names].to_numpy().T, strict=True))

    @cached_property
    def _spellings(self) -> dict[str, int]:
        return spellings(self.names)

    def find(self, name: str) -> str | None:
        """The table's own spelling of a column's name."""
        if name in self.dtypes:
            return name
        position = look_up(name, self._spellings)
        return None if position is None else self.names[position]

    def require(self, names: Sequence[str]) -> list[str]:
        found = [self.find(name) for name in names]
        absent = [name for name, match in zip(names, found, strict=True) if match is None]
        if absent:
            close = difflib.get_close_matches(absent[0], sorted(set(self.names) - set(found)), 1)
            hint = f"Did you mean {close[0]!r}?" if close else f"The columns are {listing(self.names, 20)}."
            raise TableError(f"there is no column {listing(absent)}. {hint}")
        matches = [match for match in found if match is not None]
        if len(set(matches)) < len(set(names)):
            shared = next(match for match in matches if matches.count(match) > 1)
            rivals = [name for name, match in zip(names, matches, strict=True) if match == shared]
            raise TableError(f"column {shared!r} could be any of {listing(rivals)}")
        return matches

    def distinct(self, name: str) -> tuple[np.ndarray, list[object]]:
        """A column's distinct cells, and each row's position among them. Blanks of any type become None."""
        column: Any = self._objects[name] if name in self._objects else self.cells[name]
        try:
            codes, uniques = pd.factorize(column)
        except TypeError as error:
            position = next(i for i, cell in enumerate(column) if not pd.api.types.is_scalar(cell))
            raise TypeError(
                f"{self.place(name, position)}: the argument must be a string, a date or a number"
            ) from error
        cells = uniques.tolist()
        if (codes < 0).any():
            return np.where(codes < 0, len(cells), codes), [*cells, None]
        return codes, cells

    def place(self, name: str, position: int) -> str:
        return f"row {self.cells.index[position]}, column {name!r}"

    def refuse(self, name: str, rows: np.ndarray, problem: str, fix: str, frame_fix: str = "") -> TableError:
        """The error for the cells of a column that the mask `rows` marks. It quotes the first."""
        position, n_more = int(np.argmax(rows)), int(rows.sum()) - 1
        cell = shorten(str(self.cells[name].iloc[position]).strip())
        more = f" (and {n_more:,} more in this column)" if n_more else ""
        advice = fix if self.from_file else frame_fix or fix
        return TableError(f"{self.place(name, position)}: {cell!r} {problem}{more}. {advice}")


def shorten(text: str, width: int = 60) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def listing(items: Iterable[object], at_most: int = 5) -> str:
    shown = [repr(shorten(item)) if isinstance(item, str) else str(item) for item in items]
    rest = f" and {len(shown) - at_most:,} more" if len(shown) > at_most else ""
    return ", ".join(shown[:at_most]) + rest
