"""Opening a file as a table. Its first bytes tell the format, since extensions often lie."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from bneat.tables import delimited, layout
from bneat.tables.cells import look_up, spellings, tidy
from bneat.tables.limits import MAX_FILE_BYTES, check_limit, check_shape
from bneat.tables.table import ReadOptions, Table, TableError, listing

PARQUET_START = b"PAR1"
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods are zip files; .xls is not


@contextmanager
def naming_file(path: str | os.PathLike[str]) -> Iterator[None]:
    """Start the message of any complaint about the table with the file's name."""
    try:
        yield
    except ValueError as error:
        raise TableError(f"{path}: {error}") from error


def read_table(
    path: str | os.PathLike[str], expected: Sequence[str] = (), options: ReadOptions | None = None
) -> Table:
    """The named columns of a file. `expected` column names help to find the sheet and the header."""
    options = options or ReadOptions()
    notes: list[str] = []
    separator = None
    with naming_file(path):
        check_limit(Path(path).stat().st_size, MAX_FILE_BYTES, "bytes", "the file")
        content = Path(path).read_bytes()
        grid: Sequence[Sequence[Any]]
        if content.startswith(PARQUET_START + b"\x15") or content[:4] == content[-4:] == PARQUET_START:
            return Table(_read_parquet(content), options, from_file=True)
        if content.startswith(WORKBOOK_STARTS):
            grid = _read_workbook(content, expected, options.sheet, notes)
        else:
            text = delimited.decode(content, options.encoding, notes)
            grid, separator = delimited.split_rows(text, options.separator)
        cells = layout.frame_of(grid, expected, options.header_row, notes)
        check_shape(*cells.shape)
    return Table(cells, options, from_file=True, separator=separator, notes=notes)


def _read_parquet(content: bytes) -> pd.DataFrame:
    import pyarrow
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(io.BytesIO(content))
        check_shape(file.metadata.num_rows, file.metadata.num_columns, "the file")
        table = file.read()
    except (pyarrow.ArrowException, OSError) as error:
        raise TableError(f"the Parquet file is damaged: {error}") from error
    if not table.num_rows:
        raise TableError("the file has a header but no rows of data")
    frame = table.to_pandas(ignore_metadata=True)
    frame.columns = layout.distinct_names([tidy(name) for name in table.column_names])
    for name, column in zip(frame.columns, table.schema, strict=True):
        if pyarrow.types.is_nested(column.type):
            frame[name] = frame[name].map(str)
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    return frame.drop(columns="__index_level_0__", errors="ignore")


def _read_workbook(
    content: bytes, expected: Sequence[str], wanted: str | None, notes: list[str]
) -> list[list[Any]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets]
        if wanted is None:
            names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or names
        elif (position := look_up(wanted, spellings(names))) is None:
            raise TableError(f"there is no sheet {wanted!r}. The sheets are {listing(names, 20)}.")
        else:
            names = [names[position]]
        loaded = [sheet for name in names if (sheet := book.get_sheet_by_name(name)).height]
    except CalamineError as error:
        raise TableError(f"this is not a workbook, or it is damaged or locked: {error}") from error
    if not loaded:
        raise TableError("the file is empty")

    def promise(sheet: Any) -> tuple[int, bool]:
        """A sheet of notes may mention the columns too, but is rarely more than two columns wide."""
        return layout.names_found(sheet.to_python(nrows=layout.HEADER_SEARCH_ROWS), expected), sheet.width > 2

    sheet = max(loaded, key=promise)
    if len(loaded) > 1:
        notes.append(f"Read sheet {sheet.name!r} of {listing(names)} (overrule with --sheet).")
    check_shape(sheet.total_height, sheet.total_width + 1, f"sheet {sheet.name!r}")
    return sheet.to_python(skip_empty_area=False)
