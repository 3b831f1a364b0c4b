"""Opening a file as a table. Its first bytes tell the format, since extensions often lie."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from bneat.tables import delimited, layout, parquet, workbooks
from bneat.tables.limits import check_shape
from bneat.tables.table import ReadOptions, Table, TableError
from bneat.tables.unpacking import STANDARD_INPUT, read_bytes


@contextmanager
def naming_file(path: str | os.PathLike[str]) -> Iterator[None]:
    """Start the message of any complaint about the table with the file's name."""
    try:
        yield
    except ValueError as error:
        raise TableError(f"{'standard input' if str(path) == STANDARD_INPUT else path}: {error}") from error


def read_table(
    path: str | os.PathLike[str], expected: Sequence[str] = (), options: ReadOptions | None = None
) -> Table:
    """The named columns of a file, or of "-". `expected` names help to find the sheet and the header."""
    options = options or ReadOptions()
    notes: list[str] = []
    separator, row_names_possible = None, False
    with naming_file(path):
        content = read_bytes(path)
        grid: Sequence[Sequence[Any]]
        if parquet.is_parquet(content):
            return Table(parquet.read_frame(content), options, from_file=True)
        if content.startswith(workbooks.STARTS):
            grid = workbooks.read_grid(content, expected, options.sheet, notes)
        else:
            text = delimited.decode(content, options.encoding, notes)
            grid, separator = delimited.split_rows(text, options.separator)
            # An extra cell in each row is more often a comma inside a cell, unless rows start in R's quotes.
            row_names_possible = separator != "," or text.count('\n"') >= len(grid) - 1
        cells = layout.frame_of(grid, expected, options.header_row, notes, row_names_possible)
        check_shape(*cells.shape)
    return Table(cells, options, from_file=True, separator=separator, notes=notes)
