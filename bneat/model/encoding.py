"""From a data frame's columns to finite numbers: gaps filled and marked, categories as indicators."""

from collections import Counter
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bneat.tables.cells import MISSING, fold, look_up, spellings, tidy
from bneat.tables.dates import require_dates
from bneat.tables.kinds import FEW_VALUES, INPUT_KINDS, kind_of
from bneat.tables.layout import distinct_names
from bneat.tables.limits import check_shape
from bneat.tables.numbers import require_numbers
from bneat.tables.table import Table, TableError, listing

MAX_LEVELS = 100  # of one column; rarer ones share an input
MAX_RARE_LEVELS = 1000  # remembered by name. A column with more has no value that would be a surprise.


class Encoded(NamedTuple):
    x: np.ndarray  # stored by column
    # By column, the rows with what training never had there: a new category, a gap, a changed constant.
    novel: dict[str, np.ndarray]


@dataclass(frozen=True)
class NumberColumn:
    """Gives its value, unless that never varied, and a mark for gaps, if training had any."""

    name: str
    kind: str  # "number" or "date"
    fill: float
    varies: bool
    has_gaps: bool
    unit: str

    @classmethod
    def fit(cls, table: Table, name: str, kind: str) -> "NumberColumn":
        if kind == "date":
            values, unit = require_dates(table, name), ""
        else:
            fix = 'Correct the cell, or make the column categorical with .astype("category").'
            values, _, unit, _ = require_numbers(table, name, fix)
        known = values[~np.isnan(values)]
        fill = float(np.partition(known, len(known) // 2)[len(known) // 2]) if len(known) else 0.0
        return cls(name, kind, fill, bool((known != fill).any()), len(known) < len(values), unit)

    @property
    def input_names(self) -> list[str]:
        return [self.name] * self.varies + [f"{self.name} is missing"] * self.has_gaps

    def encode(self, table: Table, name: str, out: np.ndarray) -> np.ndarray:
        if self.kind == "date":
            values = require_dates(table, name)
        else:
            values, _, unit, _ = require_numbers(table, name)
            if unit and self.unit and unit != self.unit:
                raise TableError(f"column {name!r} is in {unit}, but the model learned it in {self.unit}")
        gaps = np.isnan(values)
        if self.varies:
            out[:, 0] = np.where(gaps, self.fill, values)
        if self.has_gaps:
            out[:, -1] = gaps
        novel = gaps & (not self.has_gaps)
        return novel if self.varies else novel | (~gaps & (values != self.fill))


@dataclass(frozen=True)
class CategoryColumn:
    """Has a slot for each level, then one for all rare levels and one for gaps, where training had them.

    Each slot gives an indicator, except that two slots need one and one needs none. A value without a
    slot gets the slots' shares of the training rows, which favours none of them.
    """

    name: str
    kind: str  # "category"
    levels: list[str]
    rare: list[str]
    has_gaps: bool
    shares: list[float]

    @classmethod
    def fit(cls, table: Table, name: str, kind: str) -> "CategoryColumn":
        codes, cells = table.distinct(name)
        counts: Counter[str] = Counter()
        for cell, count in zip(cells, np.bincount(codes), strict=True):
            if fold(cell) not in MISSING:
                counts[tidy(cell)] += int(count)
        ranked = sorted(counts, key=lambda level: (-counts[level], level))
        least = 1 if len(counts) <= FEW_VALUES else 3
        levels = sorted(level for level in ranked[:MAX_LEVELS] if counts[level] >= least)
        rare = ranked[len(levels) :]
        pooled = [sum(counts[level] for level in rare), len(codes) - counts.total()]
        shares = [count / len(codes) for count in [*(counts[level] for level in levels), *pooled] if count]
        return cls(name, kind, levels, rare[:MAX_RARE_LEVELS], pooled[1] > 0, shares)

    @property
    def first_slot(self) -> int:
        """The first slot that has an indicator."""
        return 1 if len(self.shares) <= 2 else 0

    @property
    def takes_any_value(self) -> bool:
        return len(self.rare) >= MAX_RARE_LEVELS

    @property
    def input_names(self) -> list[str]:
        names = [f"{self.name} = {level}" for level in self.levels]
        names += [f"{self.name} is rare"] * bool(self.rare) + [f"{self.name} is missing"] * self.has_gaps
        return names[self.first_slot :]

    @cached_property
    def _known(self) -> dict[str, int]:
        return spellings([*self.levels, *self.rare])

    def _slot(self, cell: object) -> int:
        """-1 for a value without a slot."""
        if fold(cell) in MISSING:
            return len(self.shares) - 1 if self.has_gaps else -1
        position = look_up(cell, self._known)
        if position is None:
            return len(self.levels) if self.takes_any_value else -1
        return min(position, len(self.levels))

    def encode(self, table: Table, name: str, out: np.ndarray) -> np.ndarray:
        codes, cells = table.distinct(name)
        slots = np.array([self._slot(cell) for cell in cells], dtype=int)[codes]
        out[:] = np.vstack([np.eye(len(self.shares)), self.shares])[slots, self.first_slot :]
        return slots < 0


Column = NumberColumn | CategoryColumn


def as_table(frame: pd.DataFrame | Table) -> Table:
    if isinstance(frame, Table):
        return frame
    cells = frame.set_axis(distinct_names([str(name) for name in frame.columns]), axis=1)
    cells.attrs = {}  # pandas copies them at every access to a column
    for name, dtype in cells.dtypes.items():
        if dtype.kind == "m":
            cells[name] = cells[name].dt.total_seconds()
        elif dtype.kind == "c":
            raise ValueError(f"Complex data not supported, as in column {name!r}")
    return Table(cells)


@dataclass(frozen=True)
class Encoder:
    """Fitted on training rows; then finds its columns by name. It does not scale."""

    columns: list[Column]
    left_out: dict[str, str]  # column name to "identifier", "free text" or "empty"

    @classmethod
    def fit(cls, frame: pd.DataFrame) -> "Encoder":
        """Columns of a numeric, categorical or datetime type are taken as such; text is examined."""
        check_shape(*frame.shape)
        table = as_table(frame)
        columns: list[Column] = []
        left_out = {}
        for name in table.names:
            kind = kind_of(table, name).name
            if kind not in INPUT_KINDS:
                left_out[name] = kind
            else:
                columns.append(
                    (CategoryColumn if kind == "category" else NumberColumn).fit(table, name, kind)
                )
        units = frame.attrs.get("units")
        for position, column in enumerate(columns):
            if isinstance(column, NumberColumn) and isinstance(units, dict) and column.name in units:
                columns[position] = replace(column, unit=str(units[column.name]))
        if not columns and set(left_out.values()) != {"empty"}:
            raise ValueError(
                f"there is no column to learn from: {listing(left_out)} are identifiers or free text"
            )
        encoder = cls(columns, left_out)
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

    def encode(self, frame: pd.DataFrame | Table) -> Encoded:
        table = as_table(frame)
        names = table.require([column.name for column in self.columns])
        x = np.zeros((len(table.cells), len(self.input_names)), order="F")
        novel, start = {}, 0
        for column, name in zip(self.columns, names, strict=True):
            stop = start + len(column.input_names)
            rows = column.encode(table, name, x[:, start:stop])
            if rows.any():
                novel[column.name] = rows
            start = stop
        return Encoded(x, novel)

    def transform(self, frame: pd.DataFrame | Table) -> np.ndarray:
        return np.ascontiguousarray(self.encode(frame).x)

    def to_json(self) -> dict[str, Any]:
        return {"columns": [asdict(column) for column in self.columns], "left_out": self.left_out}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Encoder":
        """`data` must have passed the model file's schema."""
        columns = [
            CategoryColumn(**entry) if entry["kind"] == "category" else NumberColumn(**entry)
            for entry in data["columns"]
        ]
        distinct_names([column.name for column in columns])
        for column in columns:
            if isinstance(column, CategoryColumn):
                distinct_names([*column.levels, *column.rare])
                if len(column.shares) != len(column.levels) + bool(column.rare) + column.has_gaps:
                    raise ValueError(f"the levels of column {column.name!r} do not match their shares")
        return cls(columns, data["left_out"])
