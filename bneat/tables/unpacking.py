"""A file's bytes, unpacked if it is compressed, and never more of them than the limit."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bneat.tables import limits
from bneat.tables.table import TableError, listing

STANDARD_INPUT = "-"
ZIP_START = b"PK\x03\x04"
_OPENERS: dict[bytes, Any] = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, rb"\xfd7zXZ\x00": lzma.open}
_PARTS_OF_A_WORKBOOK = {"[Content_Types].xml", "mimetype"}


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    if str(path) == STANDARD_INPUT:
        return _unpacked(_within_limit(sys.stdin.buffer))
    limits.check_limit(Path(path).stat().st_size, limits.MAX_FILE_BYTES, "bytes", "the file")
    with open(path, "rb") as file:
        return _unpacked(_within_limit(file))


@contextmanager
def naming_damage() -> Iterator[None]:
    """Each decompressor has errors of its own. zipfile's RuntimeError is for a password."""
    try:
        yield
    except TableError:
        raise
    except (
        OSError,
        ValueError,
        EOFError,
        RuntimeError,
        zlib.error,
        lzma.LZMAError,
        zipfile.BadZipFile,
    ) as error:
        raise TableError(
            f"this is not a workbook or a compressed table, or it is damaged or locked: {error}"
        ) from error


def _within_limit(file: Any) -> bytes:
    content = io.BytesIO()
    while chunk := file.read(1 << 24):
        content.write(chunk)
        if content.tell() > limits.MAX_FILE_BYTES:
            raise TableError(
                f"the table has over {limits.MAX_FILE_BYTES:,} bytes when unpacked, which is the limit"
            )
    return content.getvalue()


def _unpacked(content: bytes) -> bytes:
    with naming_damage():
        for start, opener in _OPENERS.items():
            if re.match(start, content):
                return _within_limit(opener(io.BytesIO(content)))
        if not content.startswith(ZIP_START):
            return content
        archive = zipfile.ZipFile(io.BytesIO(content))
        if _PARTS_OF_A_WORKBOOK & set(archive.namelist()):
            return content
        # macOS adds hidden files of its own.
        names = [name for name in archive.namelist() if not re.search(r"/$|(?:^|/)\.[^./]", name)]
        if len(names) != 1:
            raise TableError(
                f"the zip file holds {listing(names) or 'nothing'}. Unpack it, and name one table."
            )
        return _within_limit(archive.open(names[0]))
