"""What a notebook works with: a target's results, and a way to show and save each exhibit."""

import base64
import re
from html import escape
from typing import Any

from IPython.display import display
from matplotlib.figure import Figure

from bneat.study.analysis.claims.rulebook import read_rulebook
from bneat.study.analysis.claims.verdicts import judge
from bneat.study.analysis.collect.storage import Collection, with_published
from bneat.study.analysis.fingerprints import CLAIMS, TEMPLATES
from bneat.study.analysis.names import dataset_label, in_reading_order
from bneat.study.analysis.report.markup import claims_html
from bneat.study.analysis.report.plots.style import DPI, no_runs, render
from bneat.study.analysis.result_table import ResultTable
from bneat.study.digests import PROJECT
from bneat.support.files import write_atomically
from bneat.support.spreadsheets import csv_text


class Page:
    """Relative folders start at the project's root. Without `output`, exhibits are shown and not saved."""

    def __init__(self, target: str, results: str, output: str | None = None) -> None:
        collection = Collection.load(PROJECT / results, target)
        self.target, self.curves, self.about = target, collection.curves, collection.about
        self.runs = with_published(collection.runs)
        self.rulebook = read_rulebook(CLAIMS)
        self._output = None if output is None else PROJECT / output
        self._show(f"<style>{(TEMPLATES / 'report.css').read_text(encoding='utf-8')}</style>", kind="style")

    def table(self, name: str, table: ResultTable, caption: str) -> None:
        self._save(f"tables/{name}.csv", csv_text(table.data))
        self._save(f"tables/{name}.tex", table.latex(caption, name))
        html = f'<figure id="{name}">{_caption(name, caption)}<div class="wide">{table.html()}</div></figure>'
        self._exhibit(name, html if table.body else None, caption)

    def figure(self, name: str, figure: Figure | None, caption: str) -> None:
        png, pdf = render(figure or no_runs())
        self._save(f"figures/{name}.png", png)
        self._save(f"figures/{name}.pdf", pdf)
        width = round(figure.get_figwidth() * DPI * 0.75) if figure else None
        self._exhibit(name, _picture(name, "png", png, caption, width) if figure else None, caption)

    def network(self, name: str, caption: str, prefer: str) -> None:
        """Draw the first seed's network on the data set `prefer`, or else on the first that has one."""
        from bneat.genome.genes import Genome  # these load numba, which other notebooks can do without
        from bneat.model.drawing import draw_svg

        networks = self.about["networks"]
        svg, html = '<svg xmlns="http://www.w3.org/2000/svg"/>', None
        if networks:
            dataset = prefer if prefer in networks else in_reading_order(networks)[0]
            found = networks[dataset]
            svg = draw_svg(Genome.from_json(found["genome"]), found["inputs"], found["outputs"])
            html = _picture(name, "svg+xml", svg.encode(), f"{caption} {dataset_label(dataset)}, first seed.")
        self._save(f"figures/{name}.svg", svg)
        self._exhibit(name, html, caption)

    def claims(self, *ids: str) -> None:
        """Show the verdicts on these claims, or on all of this target's."""
        ids = ids or tuple(
            claim["id"] for claim in self.rulebook["claims"] if claim["section"] == self.target
        )
        self._show(claims_html(judge(self.rulebook, self.runs, ids).values()), kind="claims", ids=ids)

    def _save(self, name: str, content: str | bytes) -> None:
        if self._output is not None:
            write_atomically(self._output / name, content)

    def _exhibit(self, name: str, html: str | None, caption: str) -> None:
        what = _number(name) or f"“{re.split(r'[.:] ', caption)[0].rstrip('.')}”"
        absent = f'<p class="absent">Left out for want of runs: {escape(what)}.</p>'
        self._show(html or absent, kind="exhibit" if html else "absent", name=name)

    @staticmethod
    def _show(html: str, **role: Any) -> None:
        """`role` tells the report what this output is."""
        display({"text/html": f'<div class="bneat">{html}</div>'}, metadata={"bneat": role}, raw=True)


def _number(name: str) -> str:
    """What the papers call an exhibit that is theirs."""
    if match := re.fullmatch(r"(table|figure)_(\d+)_(\d+)", name):
        return f"{match[1].title()} {match[2]}.{match[3]}"
    return f"GA Figure {match[1]}" if (match := re.fullmatch(r"ga_figure_(\d+)", name)) else ""


def _caption(name: str, caption: str) -> str:
    lead, *rest = re.split(r"(?<=\.) ", caption, maxsplit=1)
    number = f"{_number(name)}. " if _number(name) else ""
    return f"<figcaption><b>{number}{escape(lead)}</b> {escape(''.join(rest))}</figcaption>"


def _picture(name: str, kind: str, content: bytes, caption: str, width: int | None = None) -> str:
    source = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    size = f'width="{width}"' if width else 'class="network"'
    image = f'<img {size} alt="{escape(caption)}" src="{source}">'
    return f'<figure id="{name}">{image}{_caption(name, caption)}</figure>'
