"""Tables, figures and networks as HTML, and as the files that go with a report."""

import base64
import re
from html import escape
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from bneat.study.analysis.report.plots.style import DPI, no_runs, render
from bneat.study.analysis.result_table import ResultTable
from bneat.support.files import write_atomically
from bneat.support.spreadsheets import csv_text


class Exhibits:
    """Each method gives the HTML, or "" for want of runs. With a `folder`, it also saves the files."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder

    def table(self, name: str, table: ResultTable, caption: str) -> str:
        self._save(f"tables/{name}.csv", csv_text(table.data))
        self._save(f"tables/{name}.tex", table.latex(caption, name))
        self._save(f"tables/{name}.tabular.tex", table.tabular())
        heading = _caption(name, f"{caption} {table.legend}")
        return (
            f'<figure id="{name}">{heading}<div class="wide">{table.html()}</div></figure>'
            if table.body
            else ""
        )

    def figure(self, name: str, figure: Figure | None, caption: str) -> str:
        if figure is None and self._folder is None:
            return ""
        png, pdf = render(figure or no_runs())
        self._save(f"figures/{name}.png", png)
        self._save(f"figures/{name}.pdf", pdf)
        return (
            _picture(name, "png", png, caption, round(figure.get_figwidth() * DPI * 0.75)) if figure else ""
        )

    def network(self, name: str, network: dict[str, Any] | None, caption: str) -> str:
        """`network` is an entry of a collection's `about["networks"]`."""
        svg = _drawn(network) if network else '<svg xmlns="http://www.w3.org/2000/svg"/>'
        self._save(f"figures/{name}.svg", svg)
        return _picture(name, "svg+xml", svg.encode(), caption) if network else ""

    def _save(self, name: str, content: str | bytes) -> None:
        if self._folder is not None:
            write_atomically(self._folder / name, content)


def number_in_papers(name: str) -> str:
    """What the papers call an exhibit that is theirs."""
    if match := re.fullmatch(r"(table|figure)_(\d+)_(\d+)", name):
        return f"{match[1].title()} {match[2]}.{match[3]}"
    return f"GA Figure {match[1]}" if (match := re.fullmatch(r"ga_figure_(\d+)", name)) else ""


def _drawn(network: dict[str, Any]) -> str:
    from bneat.genome.genes import Genome  # these load numba, which most notebooks can do without
    from bneat.model.drawing import draw_svg

    return draw_svg(Genome.from_json(network["genome"]), network["inputs"], network["outputs"])


def _caption(name: str, caption: str) -> str:
    lead, *rest = re.split(r"(?<=\.) ", caption, maxsplit=1)
    number = f"{number_in_papers(name)}. " if number_in_papers(name) else ""
    return f"<figcaption><b>{number}{escape(lead)}</b> {escape(''.join(rest))}</figcaption>"


def _picture(name: str, kind: str, content: bytes, caption: str, width: int | None = None) -> str:
    source = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    size = f'width="{width}"' if width else 'class="network"'
    image = f'<img {size} alt="{escape(caption)}" src="{source}">'
    return f'<figure id="{name}"><div class="wide">{image}</div>{_caption(name, caption)}</figure>'
