"""From made-up records through a real notebook to the report and its publication."""

import re
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from made_up import record

from bneat.study.analysis import __main__ as stages
from bneat.study.analysis import fingerprints
from bneat.study.analysis.collect.compaction import collect
from bneat.study.analysis.collect.storage import Collection
from bneat.study.analysis.report.document import write_report
from bneat.study.analysis.report.notebooks import run_notebook
from bneat.study.config import load_config
from bneat.study.data.arrays import Dataset
from bneat.study.grid import Run
from bneat.study.plan import Study
from bneat.study.publication import publish


class OneTarget(Study):
    """A whole study that is small enough for a test: Experiment III on Iris and on a user's table."""

    def runs(self, *targets):
        return super().runs("exp3") if "exp3" in (targets or ["exp3"]) else []


def study_in(root, **changes):
    small = {"grid": {"noisy_small": ["iris"], "noisy_large": [], "label_noise": [0, 0.1, 0.2, 0.3, 0.4]}}
    small |= {"seeds": 3, "small_clean_seeds": 3, "tables": {"my_table": {"path": "t.csv", "target": "y"}}}
    return OneTarget(load_config(**small | changes), root)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = study_in(tmp_path_factory.mktemp("study"))
    for name in ("iris", "my_table"):
        Dataset(name, np.eye(30, 2), np.arange(30) % 3, ["a", "b"], list("xyz")).save(
            study.dataset_file(name)
        )
    for run in study.runs():
        study.store.write(study.record_name(run), record(run, study.digests(run)))
    collect(study, "exp3")
    run_notebook("exp3", study.results, study.results)
    write_report(study.results, study.results, ["exp3"])
    return study


@pytest.fixture
def study(finished, tmp_path):
    shutil.copytree(finished.root, tmp_path, dirs_exist_ok=True)
    return study_in(tmp_path)


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_runs_csv_has_each_run_with_its_records_numbers(finished):
    runs = pd.read_csv(finished.results / "runs.csv")
    assert len(runs) == len(finished.runs()) == 2 * 5 * 5 * 3
    source = finished.record(Run("my_table", "neat", seed=2, label_noise=0.3))
    (row,) = runs[runs["execution_id"] == source["execution_id"]].to_dict("records")
    assert (row["dataset"], row["seed"], row["label_noise"]) == ("my_table", 2, 0.3)
    assert row["nll"] == pytest.approx(source["metrics"]["nll"])


def test_the_notebook_writes_exactly_the_files_that_the_workflow_expects(finished):
    written = {name for name in contents(finished.results) if name.startswith(("tables/", "figures/"))}
    assert written == set(fingerprints.exhibit_files("exp3")) >= {"figures/figure_4_2.png"}


def test_the_report_is_one_offline_file_without_code(finished):
    html = (finished.results / "report.html").read_text()
    assert all(address.startswith(("#", "data:")) for address in re.findall(r'(?:src|href)="([^"]*)', html))
    for absent in ("<script", "page.figure", "This is a quick run", str(finished.root)):
        assert absent not in html
    order = [html.index(text) for text in ("Conclusions", "Figure 4.2.", "abacus", 'id="departures"')]
    assert order == sorted(order)
    assert "The thesis has no value for my_table" in html
    assert "<td>150</td><td>15.0</td>" in html  # runs, and their minutes at 6 seconds each


def test_claims_csv_has_a_verdict_from_the_runs_for_every_claim(finished):
    claims = pd.read_csv(finished.results / "claims.csv", index_col="id")
    assert len(claims) == fingerprints.CLAIMS.read_text().count("- id: ")
    assert claims[["claim", "source", "evidence", "verdict"]].notna().all(axis=None)
    # The made-up MLP loses nothing to noise, and nothing ran on MNIST.
    assert claims.loc[["mlp_falls_with_noise", "many_classes"], "verdict"].tolist() == ["unclear", "unclear"]


def test_a_quick_report_says_so(study):
    collect(study_in(study.root, quick=True), "exp3")
    write_report(study.results, study.results, ["exp3"])
    assert "This is a quick run" in (study.results / "report.html").read_text()


def test_the_published_folder_is_enough_to_redo_the_analysis(study, tmp_path):
    published = tmp_path / "published"
    published.mkdir()
    (published / "left over").touch()
    publish.publish(study, study, published)
    shutil.rmtree(study.folder)
    stages.rerun(published, tmp_path / "again")
    before, after = contents(published), contents(tmp_path / "again")
    assert "left over" not in before
    assert b"**unclear**" in before["README.md"]
    for name in ["report.html", "runs.csv", "claims.csv", *fingerprints.exhibit_files("exp3")]:
        assert before[name] == after[name], name


def refusal(study, standard):
    published = study.root / "results" / "published"
    published.mkdir()
    (published / "report.html").write_text("earlier")
    with pytest.raises(publish.Refusal) as caught:
        publish.publish(study, standard, published)
    assert contents(published) == {"report.html": b"earlier"}
    assert sorted(path.name for path in published.parent.iterdir()) == ["full", "published"]
    return str(caught.value)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"quick": True}, "quick"),
        ({"datasets": ["iris"]}, "narrowed"),
        ({"seeds": 2}, "leaves out"),
        ({"mlp": {"epochs": 3}}, "other settings"),
    ],
)
def test_publish_refuses_less_than_the_full_study(study, changes, cause):
    assert cause in refusal(study_in(study.root, **changes), study)


def test_publish_refuses_runs_of_earlier_settings(study):
    edited = study_in(study.root, mlp={"epochs": 3})
    assert "unfinished or stale" in refusal(edited, edited)


def test_publish_refuses_a_report_of_earlier_runs(study):
    edited = study_in(study.root, mlp={"epochs": 3})
    for run in edited.missing():
        edited.store.write(edited.record_name(run), record(run, edited.digests(run)))
    assert "report is stale" in refusal(edited, edited)


def test_publish_refuses_a_report_of_earlier_claims(study, monkeypatch):
    edited = study.root / "claims.yaml"
    edited.write_text(fingerprints.CLAIMS.read_text().replace("margin: 0.02", "margin: 0.2"))
    monkeypatch.setattr(fingerprints, "CLAIMS", edited)
    assert "report is stale" in refusal(study, study)


def test_publish_refuses_a_missing_figure(study):
    (study.results / "figures" / "figure_4_2.pdf").unlink()
    assert "figure_4_2.pdf is missing" in refusal(study, study)


def test_publish_refuses_too_many_bytes(study):
    (study.results / "figures" / "figure_4_2.pdf").write_bytes(bytes(15_000_000))
    assert "the limit is 15 MB" in refusal(study, study)


def test_a_corrupt_record_is_named_and_the_earlier_tables_stay(study):
    before, name = contents(study.results / "collected"), study.record_name(study.runs()[-1])
    (study.folder / "records" / name).write_text("{")
    with pytest.raises(ValueError, match=f"{re.escape(name)} is corrupt"):
        collect(study, "exp3")
    assert contents(study.results / "collected") == before


def test_damaged_or_absent_tables_get_a_plain_error(study, monkeypatch):
    file = study.results / "collected" / "exp3" / "runs.csv.gz"
    file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(ValueError, match="is damaged"):
        Collection.load(study.results, "exp3")
    monkeypatch.setattr(sys, "argv", ["analysis", "rerun", str(study.root), str(study.root / "out")])
    with pytest.raises(SystemExit, match="holds no collected results"):
        stages.main()
