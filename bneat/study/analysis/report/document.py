"""The report: a user's own tables, the paper, and each notebook's exhibits and the claims as its appendix."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from markdown_it import MarkdownIt

from bneat.study.analysis.claims.verdicts import Verdict, claims_frame
from bneat.study.analysis.collect.storage import Collection
from bneat.study.analysis.names import DATASETS, SECTIONS
from bneat.study.analysis.report import headline
from bneat.study.analysis.report.exhibits import Exhibits
from bneat.study.analysis.report.findings import Findings
from bneat.study.analysis.report.markup import claims_html
from bneat.study.analysis.report.own_tables import own_table
from bneat.study.analysis.report.templates import fill
from bneat.study.analysis.result_table import Cell, ResultTable
from bneat.study.digests import PROJECT
from bneat.study.records import IDENTITY
from bneat.support.files import write_atomically
from bneat.support.spreadsheets import csv_text

__all__ = ["fill", "write_report"]

# runs.csv is the same on any machine, but for `seconds`, `processor` and ids. These stay in collected/.
CIRCUMSTANCES = [
    "wall_seconds",
    "spent_seconds",
    "peak_memory_mb",
    "started",
    "finished",
    "code_version",
    "is_copy",
]
PUBLISHED = PROJECT / "results" / "published"
# The notebooks' figures that the paper shows, and its appendix leaves out.
MAIN_FIGURES = (
    *("accuracy_beside_published", "robustness_by_choice", "mnist_differences"),
    *("long_search", "posterior_against_hmc", "suite_loss_and_costs"),
)


class Section(NamedTuple):
    """A notebook without its code. `lifted` has the figures that it gave to the paper."""

    target: str
    title: str
    html: str
    lifted: dict[str, str]


def write_report(results: Path, output: Path, targets: list[str]) -> list[str]:
    """Write the report and its files from `results`/collected and `output`/notebooks.

    Returns the findings that the verdicts contradict.
    """
    collections = {target: Collection.load(results, target) for target in targets}
    frame = pd.concat([collection.runs for collection in collections.values()], ignore_index=True)
    frame = frame.drop_duplicates(list(IDENTITY)).sort_values(list(IDENTITY))
    abouts = [collection.about for collection in collections.values()]
    own = Findings(frame, results)
    is_beside = abouts[0].get("beside_published", False) and (PUBLISHED / "runs.csv").exists()
    findings = Findings.of_folder(PUBLISHED) if is_beside else own

    datasets = own.runs.datasets()
    own_tables = [name for name in datasets if name not in (*DATASETS, *own.rulebook["groups"]["suite"])]
    is_only_own = own_tables == datasets
    is_paper = not (abouts[0]["narrowed_to"] or is_only_own)
    sections = [
        _section(output, target, is_paper, has_prose=not is_only_own)
        for target in SECTIONS
        if target in targets
    ]
    figures = {name: html for section in sections for name, html in section.lifted.items()}
    figures["headline"] = Exhibits(output).figure(
        "headline", headline.headline_figure(own.runs), headline.CAPTION
    )
    html = fill(
        "report.html",
        findings=findings,
        is_quick=any(about["quick"] for about in abouts),
        is_beside=is_beside,
        is_paper=is_paper,
        narrowed_to=abouts[0]["narrowed_to"],
        own_tables=[own_table(name, frame, collections, place) for place, name in enumerate(own_tables)],
        figures=figures,
        sections=[section for section in sections if section.html],
        claims=_claims_by_section(v for v in findings.verdicts.values() if is_paper or _has_some_runs(v)),
        n_runs=len(frame),
        first_seed=frame["seed"].min(),
        seeds=frame.groupby([key for key in IDENTITY if key != "seed"]).size().agg(["min", "max"]).tolist(),
        environments=_distinct(environment for about in abouts for environment in about["environments"]),
        code_versions=sorted(frame["code_version"].unique()),
        period=[
            moment[:16].replace("T", " ") for moment in (frame["started"].min(), frame["finished"].max())
        ],
        time_table=_time_spent(collections).html(),
    )
    write_atomically(
        output / "runs.csv", csv_text(frame.drop(columns=CIRCUMSTANCES, errors="ignore").convert_dtypes())
    )
    write_atomically(output / "claims.csv", csv_text(claims_frame(own.verdicts)))
    write_atomically(output / "references.bib", fill("references.bib"))
    write_atomically(output / "report.html", html)
    return own.contradicted


def _has_some_runs(verdict: Verdict) -> bool:
    return any(comparison.differences for comparison in verdict.comparisons)


def _claims_by_section(verdicts: Iterable[Verdict]) -> dict[str, str]:
    found = list(verdicts)
    groups = {title: [v for v in found if v.claim["section"] == key] for key, title in SECTIONS.items()}
    return {title: claims_html(group) for title, group in groups.items() if group}


def _distinct(items: Iterable[dict]) -> list[dict]:
    return list({json.dumps(item, sort_keys=True): item for item in items}.values())


def _section(output: Path, target: str, is_paper: bool, has_prose: bool) -> Section:
    notebook: dict[str, Any] = json.loads(
        (output / "notebooks" / f"{target}.ipynb").read_text(encoding="utf-8")
    )
    markdown = MarkdownIt("commonmark", {"html": False})
    parts, lifted = [], {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown" and has_prose:
            text = re.sub(r"^# .*", "", "".join(cell["source"]), flags=re.MULTILINE)
            parts.append(markdown.render(re.sub(r"^#", "###", text, flags=re.MULTILINE)))
        for shown in cell.get("outputs", []):
            role = shown.get("metadata", {}).get("bneat", {})
            if role.get("kind") == "exhibit" or (role.get("kind") == "absent" and is_paper):
                html, name = "".join(shown["data"]["text/html"]), role["name"]
                if is_paper and name in MAIN_FIGURES:
                    lifted[name] = html
                else:
                    parts.append(html)
    return Section(target, SECTIONS[target], "\n".join(parts), lifted)


def _time_spent(collections: dict[str, Collection]) -> ResultTable:
    def cells(name: str, needed: pd.DataFrame, new: pd.DataFrame) -> list[Cell]:
        hours = [f"{_spent_seconds(runs) / 3600:,.2f}" for runs in (needed, new)]
        texts = [name, f"{len(needed):,}", hours[0], f"{len(new):,}", hours[1]]
        return [Cell(text) for text in [*texts, f"{needed['peak_memory_mb'].max():,.0f}"]]

    body, fresh = [], []
    seen: set[str] = set()
    for target, collection in collections.items():
        fresh.append(collection.runs[~collection.runs["execution_id"].isin(seen)])
        seen.update(collection.runs["execution_id"])
        body.append(cells(target, collection.runs, fresh[-1]))
    everything = pd.concat(fresh)
    header = ["Target", "Runs", "CPU hours", "Runs not counted above", "Their CPU hours", "Peak memory (MB)"]
    return ResultTable(header, [*body, cells("all", everything, everything)])


def _spent_seconds(runs: pd.DataFrame) -> float:
    """Older results have no `spent_seconds`."""
    return runs.get("spent_seconds", runs["seconds"] * (1 - runs["is_copy"])).sum()
