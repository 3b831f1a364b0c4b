"""From a data frame's columns to finite numbers: gaps filled and marked, categories as indicators."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from bneat.model.columns import (
    COLUMN_TYPES,
    SECONDS_PER_DAY,
    CategoryColumn,
    Column,
    NumberColumn,
    TimeColumn,
)
from bneat.model.cycles import cycles_in
from bneat.tables.dates import first_year_of, require_dates, require_times
from bneat.tables.kinds import INPUT_KINDS, kind_of
from bneat.tables.layout import distinct_names
from bneat.tables.limits import check_shape
from bneat.tables.numbers import require_numbers, typed_numbers
from bneat.tables.table import Table, listing

CONSTANT_TOLERANCE = 1e-6  # relative: a constant number stays the same in single precision
_CELLS_PER_BLOCK = (
    1_000_000  # columns are worked on together, so that wide tables cost no more than tall ones
)

Item = TypeVar("Item")


class Encoded(NamedTuple):
    x: np.ndarray  # stored by column
    # By column, the rows with what training never had there: a new category, a gap, a changed constant.
    novel: dict[str, np.ndarray]


def as_table(frame: pd.DataFrame | Table) -> Table:
    if isinstance(frame, Table):
        return frame
    cells = frame.set_axis(distinct_names([str(name) for name in frame.columns.tolist()]), axis=1)
    cells.attrs = {}  # pandas copies them at every access to a column
    table = Table(cells)
    for name, dtype in table.dtypes.items():
        if dtype.kind == "c":
            raise ValueError(f"Complex data not supported, as in column {name!r}")
    return table


@dataclass(frozen=True)
class Encoder:
    """Fitted on training rows; then finds its columns by name. It does not scale."""

    columns: list[Column]
    left_out: dict[str, str]  # column name to "identifier", "free text" or "empty"

    @classmethod
    def fit(cls, frame: pd.DataFrame, *, format_1: bool = False, notes: list[str] | None = None) -> "Encoder":
        """Columns of a numeric, categorical, datetime or timedelta type are taken as such; text is examined.

        `format_1` gives the inputs that a checkpoint of that format has. `notes` gets what was assumed.
        """
        check_shape(*frame.shape)
        table = as_table(frame)
        table.format_1, table.notes = format_1, [] if notes is None else notes
        kinds = {name: kind_of(table, name).name for name in table.names}
        left_out = {name: kind for name, kind in kinds.items() if kind not in INPUT_KINDS}
        if len(left_out) == len(kinds) and set(left_out.values()) != {"empty"}:
            raise ValueError(
                f"there is no column to learn from: {listing(left_out)} are identifiers or free text"
            )
        fitted: dict[str, Column] = {}
        for names in _blocks([name for name, kind in kinds.items() if kind == "number"], len(frame)):
            fitted |= {column.name: column for column in _fit_numbers(table, names, frame.attrs)}
        for name, kind in kinds.items():
            if kind == "category":
                fitted[name] = CategoryColumn.fit(
                    table, name, frame.attrs.get("verbatim") is True and not format_1
                )
            elif kind in ("date", "time"):
                fitted[name] = _fit_times(table, name, kind, frame.attrs)
        encoder = cls([fitted[name] for name in kinds if name in fitted], left_out)
        check_shape(len(frame), len(encoder.input_names), "the table, with an input for each category,")
        return encoder

    @cached_property
    def input_names(self) -> list[str]:
        """A network needs an input, so where every column is constant there is one that is always 0."""
        return [name for column in self.columns for name in column.input_names] or ["(constant)"]

    @cached_property
    def sources(self) -> list[str]:
        """The column that each input comes from."""
        return [column.name for column in self.columns for _ in column.input_names] or ["(constant)"]

    @cached_property
    def positions(self) -> dict[str, slice]:
        """Where each column's inputs are."""
        ends = np.cumsum([0, *(len(column.input_names) for column in self.columns)]).tolist()
        return {column.name: slice(*ends[i : i + 2]) for i, column in enumerate(self.columns)}

    def encode(self, frame: pd.DataFrame | Table, absent: Collection[str] = ()) -> Encoded:
        """The table need not have the `absent` columns, whose inputs get typical values."""
        table = as_table(frame)
        columns = [column for column in self.columns if column.name not in absent]
        named = list(zip(columns, table.require([column.name for column in columns]), strict=True))
        quantities = [(column, name) for column, name in named if not isinstance(column, CategoryColumn)]
        table.learned = {
            name: column.notation for column, name in quantities if table.dtypes[name].kind == "O"
        }
        x = np.zeros((len(table.cells), len(self.input_names)), order="F")
        for column in self.columns:
            if column.name in absent:
                x[:, self.positions[column.name]] = column.neutral_inputs
        novel: dict[str, np.ndarray] = {}
        for block in _blocks(quantities, len(x)):
            novel |= self._encode_quantities(table, block, x)
        for column, name in named:
            if isinstance(column, CategoryColumn):
                rows = column.encode(table, name, x[:, self.positions[column.name]])
                if rows.any():
                    novel[column.name] = rows
        return Encoded(x, novel)

    def _encode_quantities(
        self, table: Table, block: Sequence[tuple[NumberColumn | TimeColumn, str]], x: np.ndarray
    ) -> dict[str, np.ndarray]:
        columns, names = zip(*block, strict=True)
        plain = [isinstance(column, NumberColumn) and column.unit != "%" for column in columns]
        values, unread = typed_numbers(table, names, plain)
        for i in unread:
            values[:, i] = columns[i].read(table, names[i])
        fill = np.array([column.fill for column in columns])
        varies = np.array([column.varies for column in columns])
        has_gaps = np.array([column.has_gaps for column in columns])
        starts = np.array([self.positions[column.name].start for column in columns])
        stops = np.array([self.positions[column.name].stop for column in columns])

        gaps = np.isnan(values)
        np.copyto(values, fill, where=gaps)
        x[:, starts[varies]] = values[:, varies]
        x[:, stops[has_gaps] - 1] = gaps[:, has_gaps]
        for i in np.flatnonzero(stops - starts - varies - has_gaps):
            x[:, starts[i] + varies[i] : stops[i] - has_gaps[i]] = columns[i].cycle_inputs(values[:, i])

        novel = gaps & ~has_gaps
        tolerance = CONSTANT_TOLERANCE * np.array([column.kind == "number" for column in columns])[~varies]
        novel[:, ~varies] |= ~np.isclose(values[:, ~varies], fill[~varies], rtol=tolerance, atol=0)
        return {columns[i].name: novel[:, i] for i in np.flatnonzero(novel.any(axis=0))}

    def transform(self, frame: pd.DataFrame | Table) -> np.ndarray:
        return np.ascontiguousarray(self.encode(frame).x)

    def to_json(self) -> dict[str, Any]:
        columns = [{name: getattr(each, name) for name in each.__dataclass_fields__} for each in self.columns]
        return {"columns": columns, "left_out": self.left_out}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Encoder":
        """`data` must have passed the model file's schema."""
        columns = [COLUMN_TYPES[entry["kind"]](**entry) for entry in data["columns"]]
        distinct_names([column.name for column in columns])
        for column in columns:
            if isinstance(column, CategoryColumn):
                distinct_names([*column.levels, *column.rare])
                if len(column.shares) != len(column.levels) + bool(column.rare) + column.has_gaps:
                    raise ValueError(f"the levels of column {column.name!r} do not match their shares")
        return cls(columns, data["left_out"])


def _blocks(columns: Sequence[Item], n_rows: int) -> Iterator[Sequence[Item]]:
    width = max(1, _CELLS_PER_BLOCK // max(n_rows, 1))
    return (columns[start : start + width] for start in range(0, len(columns), width))


def _fit_numbers(table: Table, names: Sequence[str], attrs: dict[Any, Any]) -> list[NumberColumn]:
    units, marks = _read_as(attrs, "units", names), _read_as(attrs, "decimal", names)
    values, unread = typed_numbers(table, names)
    for i in unread:
        fix = 'Correct the cell, or make the column categorical with .astype("category").'
        numbers = require_numbers(table, names[i], fix)
        values[:, i], units[i], marks[i] = numbers.values, numbers.unit, numbers.decimal
    sizes = np.abs(values)
    greatest = sizes.max(axis=0, where=sizes > 0, initial=0)
    least = np.minimum(sizes.min(axis=0, where=sizes > 0, initial=np.inf), greatest)
    magnitudes = np.column_stack([least, greatest]).tolist()
    return [
        NumberColumn(names[i], "number", *summary, units[i], marks[i] or ".", magnitudes[i])
        for i, summary in enumerate(_summaries(values))
    ]


def _fit_times(table: Table, name: str, kind: str, attrs: dict[Any, Any]) -> TimeColumn:
    values, order = require_dates(table, name) if kind == "date" else (require_times(table, name), "")
    days = values[~np.isnan(values)] / (1 if kind == "date" else SECONDS_PER_DAY)
    cycles = [] if table.format_1 else cycles_in(days, has_dates=kind == "date")
    [summary], [order_in_file] = _summaries(values[:, None]), _read_as(attrs, "order", [name])
    return TimeColumn(name, kind, *summary, order or order_in_file, first_year_of(table), cycles)


def _read_as(attrs: dict[Any, Any], fact: str, names: Sequence[str]) -> list[str]:
    """What `read_examples` noted of the text that a frame's typed columns came from."""
    noted = attrs[fact] if isinstance(attrs.get(fact), dict) else {}
    return [str(noted.get(name, "")) for name in names]


def _summaries(values: np.ndarray) -> list[tuple[float, bool, bool]]:
    """Each column's upper median, whether it varies, and whether it has gaps."""
    ordered, n_known = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0)
    median, greatest = np.take_along_axis(ordered, np.array([n_known // 2, n_known - 1]), axis=0)
    parts = np.nan_to_num(median), ordered[0] < greatest, n_known < len(values)
    return list(zip(*(part.tolist() for part in parts), strict=True))
