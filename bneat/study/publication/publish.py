"""Writing a study's finished targets, and every finished run, to results/published."""

import shutil
import tempfile
from pathlib import Path

from bneat.model.storage import save_model
from bneat.study.analysis.collect.gathering import gather
from bneat.study.analysis.report.document import write_report
from bneat.study.analysis.report.notebooks import run_notebook
from bneat.study.analysis.report.readme import write_readme
from bneat.study.grid import Run
from bneat.study.models import model_of
from bneat.study.plan import Study
from bneat.study.publication.published import UNFINISHED
from bneat.study.publication.status import TargetStatus, read_status, write_status
from bneat.study.running.provenance import machine_name
from bneat.support.files import write_atomically

SIZE_LIMIT = 30_000_000


class Refusal(ValueError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"nothing was published: {reason}")


def publish(study: Study, standard: Study, destination: Path) -> list[TargetStatus]:
    """`standard` is the study of config/config.yaml. On any failure `destination` stays as it was.

    Every target is collected and analysed anew, from the study's records and the published runs that are
    still current. So nothing published is stale, and a run is the same in every table.
    """
    _check(study, standard)
    recorded = set(study.recorded(study.runs()))
    reusable = set(filter(study.is_published, study.runs()))
    done = {target: _done(study, target, recorded, reusable) for target in study.targets}
    _check_some_target_is_finished(study, done)
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".publishing-", dir=destination.parent) as scratch:
        staged, former = Path(scratch, "new"), Path(scratch, "old")
        statuses = [_stage_runs(study, target, runs, reusable, staged) for target, runs in done.items()]
        write_status(staged, statuses)
        _stage_report(staged, [each.target for each in statuses if each.is_published])
        _stage_models(study, recorded, reusable, staged)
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
    return read_status(destination)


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


def _done(study: Study, target: str, recorded: set[Run], reusable: set[Run]) -> list[Run]:
    """Published runs count whether or not this study reuses them."""
    return [
        run
        for run in study.runs(target)
        if run in recorded or (run in reusable and study.published.serves(run, target))
    ]


def _check_some_target_is_finished(study: Study, done: dict[str, list[Run]]) -> None:
    lacking = [set(study.runs(target)) - set(runs) for target, runs in done.items()]
    if all(lacking):
        missing = set().union(*lacking)
        raise Refusal(
            f"every target is unfinished or stale: {len(missing)} runs, such as {min(missing)}, have no "
            "record for the present data, settings and code. Run a target first."
        )


def _stage_runs(study: Study, target: str, done: list[Run], reusable: set[Run], staged: Path) -> TargetStatus:
    wanted = study.runs(target)
    is_finished, commits, machines = done == wanted, [], []
    if done:
        collection = gather(study, target, done, reusable)
        collection.save(staged if is_finished else staged / UNFINISHED, target)
        commits = sorted(set(collection.runs["code_version"]))
        machines = sorted(set(map(machine_name, collection.about["environments"])))
    return TargetStatus(target, is_finished, len(wanted), len(done), commits, machines)


def _stage_report(staged: Path, targets: list[str]) -> None:
    for target in targets:
        run_notebook(target, staged, staged)
    if contradicted := write_report(staged, staged, targets):
        raise Refusal(f"the verdicts contradict these findings, so rewrite them: {'; '.join(contradicted)}")
    write_readme(staged)
    shutil.rmtree(staged / "notebooks")


def _stage_models(study: Study, recorded: set[Run], reusable: set[Run], staged: Path) -> None:
    thesis_datasets = study.config["grid"]["small"] + study.config["grid"]["large"]
    for run in filter(study.keeps_model, study.runs()):
        name = Path("models", run.dataset, f"{run.method}-{run.seed}.json")
        if run.dataset not in thesis_datasets:
            continue
        if run in recorded and (record := study.record(run)).get("predictor"):
            save_model(model_of(record), staged / name)
        elif run in reusable and (study.published.folder / name).exists():
            write_atomically(staged / name, (study.published.folder / name).read_bytes())
