"""The findings as Markdown: in the published folder's README, and between two marks in the project's."""

import os
from pathlib import Path

from bneat.study.analysis.report.findings import Findings
from bneat.study.analysis.report.headline import headline_rows
from bneat.study.analysis.report.templates import fill
from bneat.support.files import write_atomically

START, END = (
    "<!-- findings: python -m bneat.study.analysis readme results/published -->\n",
    "<!-- /findings -->\n",
)


def write_readme(folder: Path) -> None:
    """The README of a published folder: the findings, and every claim."""
    write_atomically(folder / "README.md", _filled("published.md", folder, "."))


def with_findings(readme: Path, folder: Path) -> str:
    """The text of `readme`, with the findings of the published `folder` between its marks."""
    before, start, rest = readme.read_text(encoding="utf-8").partition(START)
    _, end, after = rest.partition(END)
    if not (start and end):
        raise ValueError(f"{readme} lacks the lines {START.strip()} and {END.strip()}")
    link = Path(os.path.relpath(folder, readme.parent)).as_posix()
    return before + START + _filled("findings.md", folder, link) + END + after


def update_readme(folder: Path, readme: Path) -> None:
    write_atomically(readme, with_findings(readme, folder))


def _filled(template: str, folder: Path, link: str) -> str:
    findings = Findings.of_folder(folder)
    return fill(template, findings=findings, rows=headline_rows(findings.runs), folder=link)
