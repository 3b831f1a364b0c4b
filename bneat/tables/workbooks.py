"""The cells of the one sheet of a workbook that holds the table."""

import io
import posixpath
import re
import zipfile
from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree

from bneat.tables import layout, limits
from bneat.tables.cells import look_up, spellings
from bneat.tables.table import TableError, listing
from bneat.tables.unpacking import ZIP_START, naming_damage

STARTS = (ZIP_START, b"\xd0\xcf\x11\xe0")  # .xlsx and .ods are zip files; .xls is not
# The reader takes 32 bytes for each cell up to the farthest. Beyond this many, a tenth must be filled.
_MOST_SPARSE_CELLS = 10_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\b[^<>]*? r="([A-Z]{1,3})(\d{1,7})"[^<>]*(?<!/)>\s*<(?!/)')


def read_grid(
    content: bytes, expected: Sequence[str], wanted: str | None, notes: list[str]
) -> list[list[Any]]:
    """Sheets are loaded one by one, and only until one has all the `expected` columns."""
    from python_calamine import CalamineError, CalamineWorkbook

    archive = _checked_archive(content) if content.startswith(ZIP_START) else None
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except CalamineError as error:
        raise TableError(f"this is not a workbook, or it is damaged or locked: {error}") from error
    names = _candidates(book, wanted)
    best, best_promise, problems = None, (-1, False), []
    for name in names:
        try:
            _refuse_a_stray_cell(archive, name)
            sheet = book.get_sheet_by_name(name)
        except (CalamineError, TableError) as error:
            problems.append(f"Sheet {name!r} cannot be read: {error}")
            continue
        if not sheet.height:
            continue
        # A sheet of notes may mention the columns too, but is rarely more than two columns wide.
        promise = (
            layout.names_found(sheet.to_python(nrows=layout.HEADER_SEARCH_ROWS), expected),
            sheet.width > 2,
        )
        if promise > best_promise:
            best, best_promise = sheet, promise
        if promise == (len(expected), True):
            break
    if best is None or (problems and expected and not best_promise[0]):
        raise TableError(problems[0] if problems else "the file is empty")
    notes += problems
    if len(names) > 1:
        notes.append(f"Read sheet {best.name!r} of {listing(names)} (overrule with --sheet).")
    limits.check_shape(best.total_height, best.total_width + 1, f"sheet {best.name!r}")
    return best.to_python(skip_empty_area=False)


def _candidates(book: Any, wanted: str | None) -> list[str]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or names
    if (position := look_up(wanted, spellings(names))) is None:
        raise TableError(f"there is no sheet {wanted!r}. The sheets are {listing(names, 20)}.")
    return [names[position]]


def _checked_archive(content: bytes) -> zipfile.ZipFile:
    with naming_damage():
        archive = zipfile.ZipFile(io.BytesIO(content))
    largest = max((part.file_size for part in archive.infolist()), default=0)
    limits.check_limit(largest, limits.MAX_FILE_BYTES, "bytes when unpacked", "a part of the workbook")
    return archive


def _refuse_a_stray_cell(archive: zipfile.ZipFile | None, name: str) -> None:
    """Before the reader sees an .xlsx sheet, since it ends the process when memory runs out."""
    n_filled, last_row, last_column = 0, 0, b""
    with naming_damage():
        for cell in _FILLED_CELL.finditer(_sheet_xml(archive, name) if archive else b""):
            n_filled, last_row = n_filled + 1, max(last_row, int(cell[2]))
            last_column = max(last_column, cell[1].rjust(3, b"@"))  # "@" comes before "A"
    n_columns = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(last_column)))
    if last_row * n_columns > max(_MOST_SPARSE_CELLS, 10 * n_filled):
        raise TableError(
            f"stray cells reach as far as row {last_row:,} and column {last_column.decode().lstrip('@')}."
            " Delete those outside the table."
        )


def _sheet_xml(archive: zipfile.ZipFile, name: str) -> bytes:
    """Empty if the workbook is of another kind than .xlsx, or if its index leads nowhere."""
    try:
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        [key] = [
            value
            for each in sheets
            if each.get("name") == name
            for field, value in each.items()
            if field.endswith("}id")
        ]
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        [target] = [each.attrib["Target"] for each in links if each.get("Id") == key]
        return archive.read(posixpath.join("/xl", target)[1:])
    except (LookupError, ValueError, ElementTree.ParseError):
        return b""
