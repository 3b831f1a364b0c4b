"""The report: the verdicts, then each notebook's prose and exhibits, then how the results were made."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from markdown_it import MarkdownIt

from bneat.study.analysis import fingerprints
from bneat.study.analysis.claims.rulebook import read_rulebook
from bneat.study.analysis.claims.verdicts import Verdict, claims_frame, judge
from bneat.study.analysis.collect.storage import Collection, with_published
from bneat.study.analysis.names import DATASETS, dataset_label
from bneat.study.analysis.report.markup import claims_html
from bneat.study.analysis.result_table import Cell, ResultTable, markdown_text
from bneat.study.records import IDENTITY
from bneat.support.files import write_atomically
from bneat.support.spreadsheets import csv_text

# runs.csv is the same wherever the study ran, `seconds` and the ids aside. These stay in collected/.
CIRCUMSTANCES = ["wall_seconds", "peak_memory_mb", "started", "finished", "code_version", "is_copy"]
OUR_SOURCE = "This study"


def write_report(results: Path, output: Path, targets: list[str]) -> None:
    """Write report.html, runs.csv and claims.csv from `results`/collected and `output`/notebooks."""
    collections = {target: Collection.load(results, target) for target in targets}
    frame = pd.concat([collection.runs for collection in collections.values()], ignore_index=True)
    frame = frame.drop_duplicates(list(IDENTITY)).sort_values(list(IDENTITY))
    runs = with_published(frame)
    verdicts = judge(read_rulebook(fingerprints.CLAIMS), runs)
    notebooks = {
        target: json.loads((output / "notebooks" / f"{target}.ipynb").read_text(encoding="utf-8"))
        for target in targets
    }
    papers = [v for v in verdicts.values() if not _is_ours(v)]
    sections = [_section(target, notebook, verdicts) for target, notebook in notebooks.items()]
    abouts = [collection.about for collection in collections.values()]
    html = fill(
        "report.html",
        fingerprint=fingerprints.of_report(n["metadata"]["bneat"]["fingerprint"] for n in notebooks.values()),
        is_quick=any(about["quick"] for about in abouts),
        narrowed_to=abouts[0]["narrowed_to"],
        n_runs=len(frame),
        datasets=[dataset_label(name) for name in runs.datasets() if name != "credit_halves"],
        own_tables=[name for name in runs.datasets() if name not in DATASETS],
        seeds=frame.groupby([key for key in IDENTITY if key != "seed"])["seed"]
        .count()
        .agg(["min", "max"])
        .tolist(),
        tally=Counter(v.verdict for v in papers),
        our_tally=Counter(v.verdict for v in verdicts.values() if _is_ours(v)),
        conclusions=claims_html(v for v in papers if v.claim["section"] == "conclusions"),
        findings=[
            (section["title"], claims_html(found))
            for section in sections
            if (found := [v for v in papers if v.claim["section"] == section["id"]])
        ],
        headline=next((section["headline"] for section in sections if section["headline"]), ""),
        sections=sections,
        environments=_distinct(environment for about in abouts for environment in about["environments"]),
        code_versions=sorted(frame["code_version"].unique()),
        period=[
            frame["started"].min()[:16].replace("T", " "),
            frame["finished"].max()[:16].replace("T", " "),
        ],
        time_table=_time_spent(collections).html(),
    )
    write_atomically(output / "runs.csv", csv_text(frame.drop(columns=CIRCUMSTANCES).convert_dtypes()))
    write_atomically(output / "claims.csv", csv_text(claims_frame(verdicts)))
    write_atomically(output / "report.html", html)


def fill(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(fingerprints.TEMPLATES),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["markdown_text"] = markdown_text
    return environment.get_template(template).render(values)


def _is_ours(verdict: Verdict) -> bool:
    return verdict.claim["source"].startswith(OUR_SOURCE)


def _distinct(items: Iterable[dict]) -> list[dict]:
    return list({json.dumps(item, sort_keys=True): item for item in items}.values())


def _section(target: str, notebook: dict[str, Any], verdicts: dict[str, Verdict]) -> dict[str, Any]:
    """A notebook without its code. Its first heading is the section's title."""
    markdown = MarkdownIt("commonmark", {"html": False})
    title, headline, parts = "", "", []
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown":
            text = "".join(cell["source"])
            if not title:
                title, _, text = text.removeprefix("# ").partition("\n")
            parts.append(markdown.render(re.sub(r"^#", "##", text, flags=re.MULTILINE)))
        for output in cell.get("outputs", []):
            role = output.get("metadata", {}).get("bneat", {})
            if role.get("kind") == "claims":  # those of the papers open the report
                parts.append(claims_html(filter(_is_ours, (verdicts[name] for name in role["ids"]))))
            elif role == {"kind": "exhibit", "name": "headline"}:
                headline = "".join(output["data"]["text/html"])
            elif role.get("kind") in ("exhibit", "absent"):
                parts.append("".join(output["data"]["text/html"]))
    return {"id": target, "title": title, "headline": headline, "html": "\n".join(parts)}


def _time_spent(collections: dict[str, Collection]) -> ResultTable:
    def cells(name: str, needed: pd.DataFrame, new: pd.DataFrame) -> list[Cell]:
        minutes = [f"{runs['seconds'][runs['is_copy'] == 0].sum() / 60:,.1f}" for runs in (needed, new)]
        texts = [name, f"{len(needed):,}", minutes[0], f"{len(new):,}", minutes[1]]
        return [Cell(text) for text in [*texts, f"{needed['peak_memory_mb'].max():,.0f}"]]

    body, fresh = [], []
    seen: set[str] = set()
    for target, collection in collections.items():
        fresh.append(collection.runs[~collection.runs["execution_id"].isin(seen)])
        seen.update(collection.runs["execution_id"])
        body.append(cells(target, collection.runs, fresh[-1]))
    everything = pd.concat(fresh)
    header = [
        "Target",
        "Runs",
        "CPU minutes",
        "Runs not counted above",
        "Their CPU minutes",
        "Peak memory (MB)",
    ]
    return ResultTable(header, [*body, cells("all", everything, everything)])
