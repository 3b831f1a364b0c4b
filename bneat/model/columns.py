"""What a model keeps of each column: how it was read, and which inputs it gives."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bneat.model.cycles import CYCLES
from bneat.tables.cells import MISSING, fold, look_up, spellings, tidy
from bneat.tables.dates import require_dates, require_times
from bneat.tables.kinds import FEW_VALUES
from bneat.tables.numbers import require_numbers
from bneat.tables.table import Notation, Table, TableError

MAX_LEVELS = 100  # of one column; rarer ones share an input
MAX_RARE_LEVELS = 1000  # remembered by name. A column with more has no value that would be a surprise.
SECONDS_PER_DAY = 86_400


@dataclass(frozen=True)
class Quantity:
    """Gives its value, unless that never varied; its cycles; and a mark for gaps, if training had any."""

    name: str
    kind: str
    fill: float
    varies: bool
    has_gaps: bool

    @property
    def cycle_names(self) -> list[str]:
        return []

    @property
    def input_names(self) -> list[str]:
        return [self.name] * self.varies + self.cycle_names + [f"{self.name} is missing"] * self.has_gaps

    @property
    def neutral_inputs(self) -> list[float]:
        return [self.fill] * self.varies + [0.0] * (len(self.cycle_names) + self.has_gaps)


@dataclass(frozen=True)
class NumberColumn(Quantity):
    unit: str
    decimal: str = ""
    magnitudes: Sequence[float] = (0.0, 0.0)

    @property
    def notation(self) -> Notation:
        return Notation(decimal=self.decimal, magnitudes=self.magnitudes)

    def read(self, table: Table, name: str) -> np.ndarray:
        values, _, unit, *_ = require_numbers(table, name)
        if unit and self.unit and unit != self.unit:
            raise TableError(f"column {name!r} is in {unit}, but the model learned it in {self.unit}")
        # A spreadsheet holds 12% as 0.12, and writes it to a text file as 12%.
        least, greatest = self.magnitudes
        if unit == "%" and not self.unit and 0 < greatest <= 1:
            raise TableError(f"column {name!r} is in %, but the model learned it as fractions, such as 0.12")
        if self.unit == "%" and not unit and least >= 1 and (values % 1 > 0).any() and not (values > 1).any():
            raise TableError(f"column {name!r} seems to hold fractions, but the model learned it in %")
        return values


@dataclass(frozen=True)
class TimeColumn(Quantity):
    """Of the kind "date", in days since 1970, or "time", in seconds."""

    order: str
    first_year: int
    cycles: Sequence[str]

    @property
    def notation(self) -> Notation:
        return Notation(order=self.order, first_year=self.first_year)

    @property
    def cycle_names(self) -> list[str]:
        return [f"{self.name}: {each}" for cycle in self.cycles for each in CYCLES[cycle].input_names]

    def read(self, table: Table, name: str) -> np.ndarray:
        if self.kind == "date":
            return require_dates(table, name).days
        if table.dtypes[name].kind in "iuf" and not self.cycles:  # a duration, given in seconds
            return require_numbers(table, name).values
        return require_times(table, name)

    def cycle_inputs(self, values: np.ndarray) -> np.ndarray:
        days = values if self.kind == "date" else values / SECONDS_PER_DAY
        return np.hstack([CYCLES[cycle].inputs(days) for cycle in self.cycles])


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
    verbatim: bool = False  # only an empty cell is a gap; "NA" is a value

    @classmethod
    def fit(cls, table: Table, name: str, verbatim: bool) -> "CategoryColumn":
        codes, cells = table.distinct(name)
        counts: Counter[str] = Counter()
        for cell, count in zip(cells, np.bincount(codes), strict=True):
            if not _is_gap(cell, verbatim):
                counts[tidy(cell)] += int(count)
        ranked = sorted(counts, key=lambda level: (-counts[level], level))
        least = 1 if len(counts) <= FEW_VALUES else 3
        levels = sorted(level for level in ranked[:MAX_LEVELS] if counts[level] >= least)
        rare = ranked[len(levels) :]
        pooled = [sum(counts[level] for level in rare), len(codes) - counts.total()]
        shares = [count / len(codes) for count in [*(counts[level] for level in levels), *pooled] if count]
        return cls(name, "category", levels, rare[:MAX_RARE_LEVELS], pooled[1] > 0, shares, verbatim)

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

    @property
    def neutral_inputs(self) -> list[float]:
        return self.shares[self.first_slot :]

    @cached_property
    def _known(self) -> dict[str, int]:
        return spellings([*self.levels, *self.rare])

    def _slot(self, cell: object) -> int:
        """-1 for a value without a slot."""
        if _is_gap(cell, self.verbatim):
            return len(self.shares) - 1 if self.has_gaps else -1
        position = look_up(cell, self._known)
        if position is None:
            return len(self.levels) if self.takes_any_value else -1
        return min(position, len(self.levels))

    def encode(self, table: Table, name: str, out: np.ndarray) -> np.ndarray:
        """Write the indicators, and return the mask of the rows without a slot."""
        codes, cells = table.distinct(name)
        slots = np.array([self._slot(cell) for cell in cells], dtype=int)[codes]
        out[:] = np.vstack([np.eye(len(self.shares)), self.shares])[slots, self.first_slot :]
        return slots < 0


def _is_gap(cell: object, verbatim: bool) -> bool:
    return not tidy(cell) if verbatim else fold(cell) in MISSING


Column = NumberColumn | TimeColumn | CategoryColumn
COLUMN_TYPES: dict[str, type[Column]] = {
    "number": NumberColumn,
    "date": TimeColumn,
    "time": TimeColumn,
    "category": CategoryColumn,
}
