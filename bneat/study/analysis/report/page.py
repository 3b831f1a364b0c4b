"""What a notebook works with: a target's results, and a way to show and save each exhibit."""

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
from bneat.study.analysis.report.exhibits import Exhibits, number_in_papers
from bneat.study.analysis.report.markup import claims_html
from bneat.study.analysis.result_table import ResultTable
from bneat.study.digests import PROJECT


class Page:
    """Relative folders start at the project's root. Without `output`, exhibits are shown and not saved."""

    def __init__(self, target: str, results: str, output: str | None = None) -> None:
        collection = Collection.load(PROJECT / results, target)
        self.target, self.curves, self.about = target, collection.curves, collection.about
        self.runs = with_published(collection.runs)
        self.rulebook = read_rulebook(CLAIMS)
        self._exhibits = Exhibits(None if output is None else PROJECT / output)
        self._show(f"<style>{(TEMPLATES / 'report.css').read_text(encoding='utf-8')}</style>", kind="style")

    def table(self, name: str, table: ResultTable, caption: str) -> None:
        self._exhibit(name, self._exhibits.table(name, table, caption), caption)

    def figure(self, name: str, figure: Figure | None, caption: str) -> None:
        self._exhibit(name, self._exhibits.figure(name, figure, caption), caption)

    def network(self, name: str, caption: str, prefer: str) -> None:
        """Draw the first seed's network on the data set `prefer`, or else on the first that has one."""
        networks = self.about["networks"]
        dataset = prefer if prefer in networks or not networks else in_reading_order(networks)[0]
        whole = f"{caption} {dataset_label(dataset)}, first seed."
        self._exhibit(name, self._exhibits.network(name, networks.get(dataset), whole), caption)

    def claims(self, *ids: str) -> None:
        """Show the verdicts on these claims, or on all of this target's. The report lists them itself."""
        ids = ids or tuple(
            claim["id"] for claim in self.rulebook["claims"] if claim["section"] == self.target
        )
        self._show(claims_html(judge(self.rulebook, self.runs, ids).values()), kind="claims", ids=ids)

    def _exhibit(self, name: str, html: str, caption: str) -> None:
        what = number_in_papers(name) or f"“{re.split(r'[.:] ', caption)[0].rstrip('.')}”"
        absent = f'<p class="absent">Left out for want of runs: {escape(what)}.</p>'
        self._show(html or absent, kind="exhibit" if html else "absent", name=name)

    @staticmethod
    def _show(html: str, **role: Any) -> None:
        """`role` tells the report what this output is."""
        display({"text/html": f'<div class="bneat">{html}</div>'}, metadata={"bneat": role}, raw=True)
