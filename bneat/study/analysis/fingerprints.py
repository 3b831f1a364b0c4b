"""Digests of what each stage of the analysis is made from. A change reruns the stage.

Snakemake imports this module on every call, so it must stay light.
"""

import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from bneat.study.digests import PROJECT, code_digest, digest
from bneat.study.grid import Run
from bneat.study.plan import Study

NOTEBOOKS = PROJECT / "notebooks"
TEMPLATES = PROJECT / "workflow" / "report"
CLAIMS = PROJECT / "config" / "claims.yaml"
PUBLISHED_VALUES = PROJECT / "config" / "published.csv"
EXHIBITS = NOTEBOOKS / "exhibits.yaml"


def _made_from(modules: Iterable[str], files: Iterable[Path] = ()) -> str:
    code = code_digest(*(f"bneat.study.analysis.{module}" for module in modules))
    return digest([code, *(path.read_text(encoding="utf-8") for path in files)])


def collecting_code() -> str:
    return _made_from(["collect.gathering"])


def notebook_code(target: str) -> str:
    files = [NOTEBOOKS / f"{target}.py", CLAIMS, PUBLISHED_VALUES]
    modules = [
        "report.page",
        "report.plots",
        "report.tables",
        "report.headline",
        "claims.aims",
        "claims.suite_aims",
    ]
    return _made_from(modules, files)


def report_code() -> str:
    templates = sorted(set(TEMPLATES.glob("[!.]*")) - {TEMPLATES / "compare.html"})
    return _made_from(["report.document"], [CLAIMS, PUBLISHED_VALUES, *templates])


def _of_runs(study: Study, runs: list[Run], takes_published: bool) -> str:
    """A change of the data reruns a stage through its input files."""
    tables = map(study.published.table, study.published.holders if takes_published else [])
    published = [zlib.crc32(table.read_bytes()) for table in tables]
    return digest([[(run, study.settings_digest(run), study.code_digest(run)) for run in runs], published])


def of_collection(study: Study, target: str) -> str:
    uses = [study.config["reuse"], study.config["beside_published"]]
    return digest([_of_runs(study, study.runs(target), any(uses)), uses, study.is_quick, collecting_code()])


def of_comparison(study: Study) -> str:
    runs = _of_runs(study, [entry.run for entry in study.compared], takes_published=True)
    code = _made_from(["compare.page"], [TEMPLATES / "compare.html", TEMPLATES / "report.css"])
    return digest([runs, study.config["sweep"], study.is_quick, code])


def collected_files(target: str) -> list[str]:
    return [f"collected/{target}/{name}" for name in ("runs.csv.gz", "curves.csv.gz", "about.json")]


@cache
def _exhibits() -> dict[str, Any]:
    return yaml.safe_load(EXHIBITS.read_text(encoding="utf-8"))


def exhibit_files(target: str) -> list[str]:
    """The files that a notebook writes, as notebooks/exhibits.yaml declares them."""
    paths, declared = _exhibits()["kinds"], _exhibits()["notebooks"].get(target, {})
    return [path.format(name) for kind, names in declared.items() for name in names for path in paths[kind]]
