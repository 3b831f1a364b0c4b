"""From the bytes of a text file to rows of cells: its encoding, separator and quotes."""

import codecs
import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator

from bneat.tables.limits import check_shape
from bneat.tables.table import TableError

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
BYTE_ORDER_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
]
# Ties go to the earlier one: commas turn up inside cells far more often than tabs or semicolons do.
SEPARATORS = "\t;|,"
SAMPLE_ROWS = 200
SAMPLE_SIZE = 1_000_000


def decode(content: bytes, encoding: str | None, notes: list[str]) -> str:
    encoding = encoding or _encoding_of(content, notes)
    try:
        text = content.decode(encoding)
    except LookupError:
        raise TableError(f"{encoding!r} is not the name of an encoding") from None
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(encoding, "replace").count("\n") + 1
        raise TableError(
            f"line {line} is not valid {encoding}. Save the file as UTF-8, or name its encoding (--encoding)."
        ) from None
    head = text[:4096].replace("\x00", "")
    if len(re.findall("[\x01-\x08\x0e-\x19]", head)) > 0.02 * len(head) + 1:
        raise TableError("this is not a CSV, TSV, Excel or Parquet file. If it is compressed, unpack it.")
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\x00", "")


def _encoding_of(content: bytes, notes: list[str]) -> str:
    for mark, encoding in BYTE_ORDER_MARKS:
        if content.startswith(mark):
            return encoding
    head = content[:4096]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if abs(even - odd) > len(head) / 5:
        return "utf-16-be" if even > odd else "utf-16-le"
    if content.isascii():
        return "utf-8"
    as_utf8 = content.decode("utf-8", "replace")
    n_invalid = as_utf8.count("\ufffd") - content.count("\ufffd".encode())
    n_beyond_ascii = len(as_utf8) - len(as_utf8.encode("ascii", "ignore"))
    if 2 * n_invalid <= n_beyond_ascii:
        return "utf-8"  # if some bytes are invalid, decoding names their line
    encoding = _legacy_encoding(content)
    notes.append(f"The file is not UTF-8 and was read as {encoding} (overrule with --encoding).")
    return encoding


def _legacy_encoding(content: bytes) -> str:
    lines = b"\n".join(itertools.islice((line for line in io.BytesIO(content) if not line.isascii()), 500))
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", lines)]
    # A few accents among Latin letters are too little for a detector, and most often come from Windows.
    if sum(runs) < 1.5 * len(runs) and not re.search(rb"[\x81\x8d\x8f\x90\x9d]", content):
        return "cp1252"
    from charset_normalizer import from_bytes

    usual = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp949", "big5"]
    best = from_bytes(lines, cp_isolation=[*usual, "mac_roman"]).best()
    return best.encoding if best else "latin-1"


def split_rows(text: str, separator: str | None) -> tuple[list[list[str]], str]:
    """Every row of the file, empty ones too, and the separator."""
    declared = re.match(r'"?sep=(.)"?[^\w\r\n]*(?=[\r\n])', text, re.IGNORECASE)
    if declared:
        text = text[declared.end() :]
    separator = separator or (declared[1] if declared else _separator_of(text[:SAMPLE_SIZE]))
    if len(separator) != 1 or separator in '"\r\n':
        raise TableError(f"the separator must be one character, and no quote or line end, not {separator!r}")
    if separator == " ":
        text = "\n".join(line.strip().replace("\t", " ") for line in text.splitlines())
    n_lines = max(text.count("\n"), text.count("\r"))
    check_shape(n_lines - 1, _usual_width(text[:SAMPLE_SIZE], separator)[0], "the file")
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    try:
        return list(_reader(text, separator, strict=True)), separator
    except csv.Error:
        return list(_rows_with_loose_quotes(text, separator)), separator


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
    lines = [words for line in sample.splitlines()[:SAMPLE_ROWS] if (words := line.split())]
    if len({len(words) for words in lines}) == 1 and len(lines[0]) > 1 and re.search(r"\d +-?[\d.]", sample):
        return " "
    return "\t"  # one column
