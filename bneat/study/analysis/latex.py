"""LaTeX for result tables. They fit the `article` class, and need no package but booktabs."""

import textwrap

TEXT_WIDTH = 340  # points: the article class at 10 pt has 345
COLUMN_GAP = 12
WIDEST_LABEL = 150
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

Lines = tuple[str, ...]  # a cell: its text, and then lines in small type


def latex_text(text: str) -> str:
    return "".join(_ESCAPES.get(character, character) for character in " ".join(text.split()))


def tabular(header: list[str], body: list[list[Lines]], text_columns: int) -> str:
    """A `tabular`. Columns that do not fit beside the others continue below, under their own header."""
    titles = [textwrap.wrap(name, HEADER_CHARACTERS, break_long_words=False) or [""] for name in header]
    widths = [
        max([*map(_width, title), *(_cell_width(row[column]) for row in body)])
        for column, title in enumerate(titles)
    ]
    labels = list(range(text_columns))
    kinds = ["l" if widths[column] <= WIDEST_LABEL else f"p{{{WIDEST_LABEL}pt}}" for column in labels]
    room = TEXT_WIDTH + COLUMN_GAP - sum(min(widths[column], WIDEST_LABEL) + COLUMN_GAP for column in labels)
    blocks = _blocks(widths, text_columns, room)
    lines = [rf"\begin{{tabular}}{{@{{}}{''.join(kinds)}{'r' * len(blocks[0])}@{{}}}}"]
    for block in blocks:
        heads = [_stacked(titles[column], "l" if column in labels else "r") for column in labels + block]
        lines += [r"\toprule" if block is blocks[0] else r"\midrule", " & ".join(heads) + r" \\", r"\midrule"]
        for row in body:
            lines += _row([row[column] for column in labels + block])
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"]) + "\n"


def _blocks(widths: list[float], first: int, room: float) -> list[list[int]]:
    """The fewest equal groups of columns that fit, when stacked on one another."""
    columns = list(range(first, len(widths)))
    for count in range(1, len(columns)):
        size = -(-len(columns) // count)
        if sum(max(widths[first + place :: size]) + COLUMN_GAP for place in range(size)) <= room:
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


def _cell_width(cell: Lines) -> float:
    return max(_width(line) * (0.82 if place else 1) for place, line in enumerate(cell))


def _width(text: str) -> float:
    """About the points that `text` takes in Computer Modern at 10 pt, erring on the wide side."""
    return sum(3.4 if c in ".,:'[] ilfj-" else 8 if c.isupper() or c in "mw%+−×≤≥=&" else 5.2 for c in text)
