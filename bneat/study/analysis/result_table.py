"""A result table, and its forms: CSV for programs, LaTeX and HTML for readers. Text stays text in each."""

import re
from dataclasses import dataclass, field
from html import escape
from typing import NamedTuple

import pandas as pd

_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # they would be arguments of the \\ before them
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "–": "--",
    "−": "$-$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "β": r"$\beta$",
    "λ": r"$\lambda$",
    "σ": r"$\sigma$",
    "§": r"\S{}",
}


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

    def html(self) -> str:
        def side(column: int) -> str:
            return ' class="text"' if column < self.text_columns else ""

        head = "".join(f"<th{side(i)}>{escape(name)}</th>" for i, name in enumerate(self.header))
        rows = (
            "<tr>" + "".join(f"<td{side(i)}>{_cell_html(cell)}</td>" for i, cell in enumerate(row)) + "</tr>"
            for row in self.body
        )
        return f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table>"

    def latex(self, caption: str, label: str) -> str:
        """A `table` environment, which needs the booktabs package."""
        columns = "l" * self.text_columns + "r" * (len(self.header) - self.text_columns)
        rows = [
            " & ".join(latex_text(f"{c.text} {c.interval}" + (f" ({c.note})" if c.note else "")) for c in row)
            for row in self.body
        ]
        lines = [
            r"\begin{table}",
            r"\centering\footnotesize",
            rf"\caption{{{latex_text(caption)}}}\label{{{label}}}",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            " & ".join(map(latex_text, self.header)) + r" \\",
            r"\midrule",
            *(row + r" \\" for row in rows),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"


def _cell_html(cell: Cell) -> str:
    text = f'<span class="mark {cell.mark}">{escape(cell.text)}</span>' if cell.mark else escape(cell.text)
    if cell.interval:
        text += f' <span class="interval">{escape(cell.interval)}</span>'
    return text + (f'<br><span class="note">({escape(cell.note)})</span>' if cell.note else "")


def latex_text(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in " ".join(text.split()))


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$@#!])", r"\\\1", " ".join(text.split()))
