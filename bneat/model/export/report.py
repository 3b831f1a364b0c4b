"""What an export costs, and how far its answers lie from the library's."""

from dataclasses import dataclass

from bneat.model.export.change import Change
from bneat.model.export.plan import Operations
from bneat.tables.table import listing

ALL_COLUMNS_NOTE = (
    "This regressor was saved in format 1, whose standard deviation depends on every column, so the export"
    " needs them all. Fit it again to need only the columns in use."
)


class ExportWarning(UserWarning):
    """An export is less exact, or needs more columns, than one would expect."""


@dataclass(frozen=True)
class ExportReport:
    """What `export` wrote. Print it for a summary.

    Attributes
    ----------
    language : "C" or "Python"
    is_classifier : bool
    columns : the columns that a row must have, in order, out of the table's `n_table_columns`.
    samples : passes through each member of the ensemble; 0 for the one with the weights' means.
    n_elements, n_numbers : the network's nodes plus links, and all the numbers that the file stores.
    n_bytes : a Python file's size; for C, `table_bytes` plus an estimate of the code for a Cortex-M4.
    operations : `multiply_adds` and `math_calls` per row.
    change : against the library, the `largest` in an output, and how much of it comes `by_rounding`.
    has_flag : whether the file flags unfamiliar rows.
    on_own_rows : whether `change` was measured on rows that you gave.
    needs_every_column : true for a regressor of format 1, whose spread depends on all its columns.
    """

    language: str
    is_classifier: bool
    columns: list[str]
    n_table_columns: int
    samples: int
    n_elements: int
    n_numbers: int
    n_bytes: int
    table_bytes: int | None
    operations: Operations
    change: Change
    has_flag: bool
    on_own_rows: bool
    needs_every_column: bool

    def lines(self) -> list[str]:
        """Without any of the user's text, so that they can stand in a comment."""
        change, passes = self.change, f"{self.samples} samples" if self.samples else "mean weights"
        size = f"{self.n_bytes:,} bytes"
        if self.table_bytes is not None:
            size = f"about {size} of flash, libm and names aside ({self.table_bytes:,} are constants)"
        rows = f"{change.n_rows:,} rows" + (
            "" if self.on_own_rows else " made up to resemble the training rows"
        )
        changes = [f"{change.largest:.2g} in " + ("a probability" if self.is_classifier else "a mean or std")]
        changes += [f"labels changed: {change.n_decisions}"] * self.is_classifier
        changes += [f"flags changed: {change.n_flags}"] * self.has_flag
        return [
            f"{self.language} with {passes}, and {'a' if self.has_flag else 'no'} flag for unfamiliar rows."
            f" It needs {len(self.columns)} of {self.n_table_columns} columns.",
            f"Size: {self.n_elements} elements, {self.n_numbers:,} stored numbers, {size}.",
            f"Operations per row: about {self.operations.multiply_adds:,} multiply-adds,"
            f" and {self.operations.math_calls:,} calls of exp, log or sqrt.",
            f"Largest change against the library, on {rows}: {'; '.join(changes)}.",
        ]

    @property
    def warnings(self) -> list[str]:
        change, found = self.change, [ALL_COLUMNS_NOTE] * self.needs_every_column
        if change.by_rounding > change.tolerance:
            cause = f", as it is too coarse for {listing(change.coarse_columns)}" * bool(
                change.coarse_columns
            )
            found.append(
                f"Single precision changes an answer by up to {change.by_rounding:.2g}{cause}. To match the"
                " library, export with double precision (double=True, or --double)."
            )
        return found

    def __str__(self) -> str:
        return "\n".join(self.lines())
