"""What the subcommands share: reading options, and output that overwrites no input."""

import argparse
import sys
from pathlib import Path

from bneat.support.files import check_writable, write_atomically
from bneat.tables import ReadOptions


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    return ReadOptions(
        encoding=arguments.encoding,
        separator={"tab": "\t", "\\t": "\t", "space": " "}.get(arguments.separator, arguments.separator),
        decimal={"point": ".", "comma": ","}.get(arguments.decimal),
        dates=arguments.dates,
        sheet=arguments.sheet,
        header_row=arguments.header_row,
    )


def check_output(path: Path | None, *others: Path | None) -> None:
    """Refuse, before any work is done, a file that cannot be written or that the command also uses."""
    if path is None:
        return
    check_writable(path)
    for other in filter(None, others):
        one, two = path.resolve(), other.resolve()
        if (
            one.is_relative_to(two)
            or two.is_relative_to(one)
            or (one.exists() and two.exists() and one.samefile(two))
        ):
            raise ValueError(f"writing {path} would overwrite {other}; choose another name")


def write(path: Path | None, text: str) -> None:
    """As UTF-8, whatever the locale, and to standard output if there is no path."""
    if path is not None:
        write_atomically(path, text)
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()
