"""What the subcommands share: reading options, and output that overwrites no input and stays text."""

import argparse
import errno
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from bneat.support.files import write_atomically
from bneat.tables import ReadOptions
from bneat.tables.cells import tidy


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
    for other in filter(None, others):
        if path.resolve() == other.resolve() or (path.exists() and other.exists() and path.samefile(other)):
            raise ValueError(f"writing {path} would overwrite {other}; choose another name")
    if path.exists() and not path.is_file():
        raise ValueError(f"cannot write {path}: it is a folder or a device, not a file")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise OSError(errno.EACCES, f"cannot write {path}: {folder} is not a folder that can be written")


def write(path: Path | None, text: str) -> None:
    """As UTF-8, whatever the locale, and to standard output if there is no path."""
    if path is not None:
        write_atomically(path, text)
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()


def print_columns(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def print_scores(scores: dict[str, dict[str, float]]) -> None:
    styles = {
        "accuracy": ("accuracy", ".1%"),
        "nll": ("NLL", ".3f"),
        "rmse": ("RMSE", ".5g"),
        "coverage": ("in 90% interval", ".1%"),
    }
    shown = [metric for metric in styles if all(metric in each for each in scores.values())]
    rows = [
        [tidy(name), *(f"{each[metric]:{styles[metric][1]}}" for metric in shown)]
        for name, each in scores.items()
    ]
    print_columns([["", *(styles[metric][0] for metric in shown)], *rows])
