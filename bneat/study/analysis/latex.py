"""LaTeX for result tables. They fit the `article` class, and need no package but booktabs."""

import textwrap
from typing import NamedTuple

TEXT_WIDTH = 343  # points: the article class at 10 pt has 345
WIDEST_LABEL, WIDEST_LABELS = 150, 260
HEADER_CHARACTERS = 11

_ESCAPES = {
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


class Font(NamedTuple):
    """The size of a table's text, as a share of 10 pt, and the points between its columns."""

    size: float = 1.0
    gap: float = 12


SMALL = Font(0.85, 5)
SMALL_COMMANDS = rf"\footnotesize\setlength{{\tabcolsep}}{{{SMALL.gap / 2}pt}}"

Lines = tuple[str, ...]  # a cell: its text, and then lines in small type


def latex_text(text: str) -> str:
    return "".join(_ESCAPES.get(character, character) for character in " ".join(text.split()))


def tabular(header: list[str], body: list[list[Lines]], text_columns: int, font: Font) -> str:
    """A `tabular`. Columns that do not fit beside the others continue below, under their own header."""
    titles = [textwrap.wrap(name, HEADER_CHARACTERS, break_long_words=False) or [""] for name in header]
    widths = [
        max(
            [
                *(_cell_width((line,), font) for line in title),
                *(_cell_width(row[column], font) for row in body),
            ]
        )
        for column, title in enumerate(titles)
    ]
    labels = list(range(text_columns))
    widest = min(WIDEST_LABEL, WIDEST_LABELS // text_columns)
    kinds = ["l" if widths[column] <= widest else f"p{{{widest}pt}}" for column in labels]
    room = TEXT_WIDTH + font.gap - sum(min(widths[column], widest) + font.gap for column in labels)
    blocks = _blocks(widths, text_columns, room, font.gap)
    lines = [rf"\begin{{tabular}}{{@{{}}{''.join(kinds)}{'r' * len(blocks[0])}@{{}}}}"]
    for block in blocks:
        heads = [_stacked(titles[column], "l" if column in labels else "r") for column in labels + block]
        lines += [r"\toprule" if block is blocks[0] else r"\midrule", " & ".join(heads) + r" \\", r"\midrule"]
        for row in body:
            lines += _row([row[column] for column in labels + block])
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"]) + "\n"


def _blocks(widths: list[float], first: int, room: float, gap: float) -> list[list[int]]:
    """The fewest equal groups of columns that fit, when stacked on one another."""
    columns = list(range(first, len(widths)))
    for count in range(1, len(columns)):
        size = -(-len(columns) // count)
        if sum(max(widths[first + place :: size]) + gap for place in range(size)) <= room:
            return [columns[start : start + size] for start in range(0, len(columns), size)]
    return [[column] for column in columns] or [[]]


def _row(cells: list[Lines]) -> list[str]:
    lines = [" & ".join(latex_text(cell[0]) for cell in cells)]
    for small in list(zip(*cells, strict=True))[1:]:
        if any(small):
            lines.append(" & ".join(rf"{{\scriptsize {latex_text(text)}}}" if text else "" for text in small))
    return [line + r" \\[-2pt]" for line in lines[:-1]] + [lines[-1] + r" \\"]


def _stacked(lines: list[str], side: str) -> str:
    texts = [latex_text(line) for line in lines]
    return texts[0] if len(texts) == 1 else rf"\shortstack[{side}]{{" + r"\\".join(texts) + "}"


def _cell_width(cell: Lines, font: Font) -> float:
    return max(_width(line) * (0.81 if place else font.size) for place, line in enumerate(cell))


def _width(text: str) -> float:
    """About the points that `text` takes in Computer Modern at 10 pt, erring on the wide side."""
    return sum(3.4 if c in ".,:'[] ilfj-" else 8 if c.isupper() or c in "mw%+−×≤≥=&" else 5.2 for c in text)
