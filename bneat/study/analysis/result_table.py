"""A result table, and its forms: CSV for programs, LaTeX and HTML for readers. Text stays text in each."""

import re
from dataclasses import dataclass, field
from html import escape
from typing import NamedTuple

import pandas as pd

from bneat.study.analysis.latex import SMALL, SMALL_COMMANDS, Font, Lines, latex_text, tabular


class Cell(NamedTuple):
    text: str
    interval: str = ""
    note: str = ""  # the published value
    mark: str = ""  # a verdict that HTML shows in colour


@dataclass(frozen=True)
class ResultTable:
    """`header` and `body` are what a reader sees. `data` has the same numbers unrounded, for the CSV."""

    header: list[str]
    body: list[list[Cell]]
    data: pd.DataFrame = field(default_factory=pd.DataFrame)
    text_columns: int = 1
    legend: str = ""  # how to read the cells, which ends the caption

    def html(self) -> str:
        def side(column: int) -> str:
            return ' class="text"' if column < self.text_columns else ""

        head = "".join(f"<th{side(i)}>{escape(name)}</th>" for i, name in enumerate(self.header))
        rows = (
            "<tr>" + "".join(f"<td{side(i)}>{_cell_html(cell)}</td>" for i, cell in enumerate(row)) + "</tr>"
            for row in self.body
        )
        return f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table>"

    def tabular(self, font: Font | None = None) -> str:
        """A bare `tabular`, which needs the booktabs package."""
        body: list[list[Lines]] = [
            [(c.text, c.interval, f"({c.note})" if c.note else "") for c in row] for row in self.body
        ]
        return tabular(self.header, body, self.text_columns, font or Font())

    def latex(self, caption: str, label: str) -> str:
        """The same in small type, in a `table` environment."""
        heading = rf"\caption{{{latex_text(f'{caption} {self.legend}')}}}\label{{{label}}}"
        lines = [
            r"\begin{table}",
            r"\centering" + SMALL_COMMANDS,
            heading + r"\smallskip",
            self.tabular(SMALL),
        ]
        return "\n".join(lines) + "\\end{table}\n"


def _cell_html(cell: Cell) -> str:
    text = f'<span class="mark {cell.mark}">{escape(cell.text)}</span>' if cell.mark else escape(cell.text)
    if cell.interval:
        text += f'<br><span class="interval">{escape(cell.interval)}</span>'
    return text + (f'<br><span class="note">({escape(cell.note)})</span>' if cell.note else "")


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$@#!])", r"\\\1", " ".join(text.split()))
