"""Copying a finished, full and current study to results/published."""

import re
import shutil
import tempfile
from pathlib import Path

from bneat.study.analysis import fingerprints
from bneat.study.analysis.report.document import OUR_SOURCE, fill
from bneat.study.plan import Study
from bneat.support.spreadsheets import read_csv

SIZE_LIMIT = 15_000_000


class Refusal(ValueError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"nothing was published: {reason}")


def publish(study: Study, standard: Study, destination: Path) -> None:
    """`standard` is the study of config/config.yaml. On any failure `destination` stays as it was."""
    _check(study, standard)
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".publishing-", dir=destination.parent) as scratch:
        staged, former = Path(scratch, "new"), Path(scratch, "old")
        for name in _files(study):
            if not (study.results / name).is_file():
                raise Refusal(f"{study.results / name} is missing. Run the study again.")
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(study.results / name, staged / name)
        (staged / "README.md").write_text(_readme(staged), encoding="utf-8")
        size = sum(path.stat().st_size for path in staged.rglob("*") if path.is_file())
        if size >= SIZE_LIMIT:
            raise Refusal(f"the results take {size / 1e6:.1f} MB, and the limit is {SIZE_LIMIT / 1e6:g} MB.")
        if destination.exists():
            destination.rename(former)
        try:
            staged.rename(destination)
        finally:
            if former.exists() and not destination.exists():
                former.rename(destination)


def _check(study: Study, standard: Study) -> None:
    if study.is_quick:
        raise Refusal("this is a quick study, whose numbers mean nothing. Publish the full one.")
    if study.is_narrowed:
        raise Refusal("this study is narrowed by `datasets` or `methods`. Publish the full one.")
    if lacking := sorted(set(standard.runs()) - set(study.runs())):
        raise Refusal(
            f"this study is narrowed: it leaves out {len(lacking)} runs of the full one, such as "
            f"{lacking[0]}."
        )
    if changed := [r for r in standard.runs() if study.settings_digest(r) != standard.settings_digest(r)]:
        raise Refusal(
            f"{len(changed)} runs, such as {changed[0]}, have other settings than config/config.yaml gives."
        )
    if missing := study.missing():
        raise Refusal(
            f"the study is unfinished or stale: {len(missing)} runs, such as {missing[0]}, have no record "
            "for the present data, settings and code. Run the study first."
        )
    report = study.results / "report.html"
    if not report.exists():
        raise Refusal("the study has no report yet. Run it to the end first.")
    notebooks = (fingerprints.of_notebook(t, fingerprints.of_collection(study, t)) for t in study.targets)
    stamp = re.search(r'<meta name="fingerprint" content="(\w+)">', report.read_text(encoding="utf-8"))
    if not stamp or stamp[1] != fingerprints.of_report(notebooks):
        raise Refusal(
            "the report is stale: the runs, the claims or the analysis have changed since. Run the study "
            "again (with `--forcerun collect`, if Snakemake finds nothing to do)."
        )


def _files(study: Study) -> list[str]:
    names = ["report.html", "runs.csv", "claims.csv"]
    for target in study.targets:
        names += fingerprints.collected_files(target) + fingerprints.exhibit_files(target)
    return names


def _readme(folder: Path) -> str:
    claims = read_csv(folder / "claims.csv", ["claim", "source", "evidence", "verdict"])
    claims["summary"] = claims["evidence"].str.split(" Rule: ").str[0]
    is_ours, is_conclusion = claims["source"].str.startswith(OUR_SOURCE), claims["section"] == "conclusions"
    groups = {
        "The papers' conclusions": claims[is_conclusion],
        "The papers' other findings": claims[~is_conclusion & ~is_ours],
        "Our own questions": claims[is_ours],
    }
    return fill(
        "published.md",
        n_runs=len(read_csv(folder / "runs.csv", [])),
        groups={title: group.to_dict("records") for title, group in groups.items()},
    )
