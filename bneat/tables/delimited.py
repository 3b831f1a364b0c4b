"""From the bytes of a text file to rows of cells: its encoding, separator and quotes."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator

import chardet

from bneat.tables.limits import check_shape
from bneat.tables.table import TableError

# With more code pages to choose from, short files in these are misread.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
ENCODINGS += ["utf-32-le", "utf-32-be", "cp1252", "cp1250", "cp1251", "cp932"]
# Ties go to the earlier one: commas turn up inside cells far more often than tabs or semicolons do.
SEPARATORS = "\t;|,"
SAMPLE_ROWS = 200
SAMPLE_SIZE = 1_000_000


def decode(content: bytes, encoding: str | None, notes: list[str]) -> str:
    if encoding is None:
        found = chardet.detect(
            content, max_bytes=len(content) + 1, include_encodings=ENCODINGS, compat_names=False
        )
        encoding = found["encoding"] or "utf-8"
        if encoding.startswith("cp"):
            notes.append(f"The file is not UTF-8 and was read as {encoding} (overrule with --encoding).")
    try:
        return content.decode(encoding)
    except (LookupError, UnicodeError) as error:
        raise TableError(
            f"this is not a CSV, TSV, Excel or Parquet file, or --encoding must name its encoding: {error}"
        ) from None


def split_rows(text: str, separator: str | None) -> tuple[list[list[str]], str]:
    """Every row of the file, empty ones too, and the separator."""
    text = text.lstrip("\ufeff").rstrip("\x1a\x00")
    _refuse_arff(text[:SAMPLE_SIZE])
    declared = re.match(r'"?sep=(.)"?[^\w\r\n]*(?=[\r\n])', text, re.IGNORECASE)
    if declared:
        text = text[declared.end() :]
    separator = separator or (declared[1] if declared else _separator_of(text[:SAMPLE_SIZE]))
    if len(separator) != 1 or separator in '"\r\n':
        raise TableError(f"the separator must be one character, and no quote or line end, not {separator!r}")
    if separator == " ":
        text = _spaced(text.splitlines())
    n_lines = max(text.count("\n"), text.count("\r"))
    check_shape(n_lines - 1, _usual_width(text[:SAMPLE_SIZE], separator)[0], "the file")
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    try:
        return list(_reader(text, separator, strict=True)), separator
    except csv.Error:
        return list(_rows_with_loose_quotes(text, separator)), separator


def _refuse_arff(sample: str) -> None:
    names = re.findall(r"""^@attribute\s+('[^'\n]*'|"[^"\n]*"|\S+)""", sample, re.I | re.M)
    if names and re.search(r"^@relation\s", sample, re.I | re.M):
        header = ",".join(name.replace("'", '"') for name in names)
        raise TableError(
            "this is an ARFF file, which bneat does not read. To make it a CSV file, change its single quotes"
            f" to double ones, and replace all lines down to @data with this line: {header}"
        )


def _spaced(lines: list[str]) -> str:
    return "\n".join(line.strip().replace("\t", " ") for line in lines)


def _reader(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )


def _rows_with_loose_quotes(text: str, separator: str) -> Iterator[list[str]]:
    """Allow text after a closing quote, but not an open quote that swallows the rows below it."""
    text = re.sub(f'" +(?=[{re.escape(separator)}\r\n]|$)', '"', text) if separator != " " else text
    try:
        yield from list(_reader(text, separator, strict=True))
    except csv.Error:
        for number, row in enumerate(_reader(text, separator), start=1):
            for column, cell in enumerate(row, start=1):
                if "\n" in cell or "\r" in cell:
                    raise TableError(f"row {number}, column {column}: a quote is never closed") from None
            yield row


def _usual_width(sample: str, separator: str) -> tuple[int, float]:
    """The commonest number of cells in a row, and the share of rows that have it."""
    csv.field_size_limit(max(csv.field_size_limit(), len(sample)))
    rows = (row for row in _reader(sample, separator) if "".join(row).strip())
    widths = Counter(len(row) for row in itertools.islice(rows, SAMPLE_ROWS))
    # Titles and remarks have one cell whatever the separator, and in a short file may outnumber the rows.
    width = max(widths, key=lambda width: (widths[width] * (1 if width > 1 else 0.34), width), default=1)
    return width, widths[width] / max(widths.total(), 1)


def _separator_of(sample: str) -> str:
    shapes = {separator: _usual_width(sample, separator) for separator in SEPARATORS}
    splitting = [separator for separator, (width, _) in shapes.items() if width > 1]
    if splitting:
        return max(splitting, key=lambda separator: shapes[separator][1])
    lines = _spaced(sample.splitlines()[:SAMPLE_ROWS])
    header, *widths = [len(row) for row in _reader(lines, " ") if row] or [0]
    aligned = set(widths) in ({header}, {header + 1}, set())  # R's row names have no header
    if aligned and header > 1 and re.search(r'\d +-?[\d.]|" "', sample):
        return " "
    return "\t"  # one column
