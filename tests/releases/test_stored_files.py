"""Models, checkpoints and run records that the release wrote still open, whole."""

import json
import runpy
import shutil

import numpy as np
import pandas as pd
import pytest
import release_cases as cases
from release_cases import STORED, stored

import bneat
from bneat.cli import main
from bneat.study.records import RecordStore, load_runs

every_fit = pytest.mark.parametrize("fit", cases.FITS)


def assert_has_the_columns_of(found, file):
    """Later versions may add columns. Processors round differently."""
    expected = pd.read_csv(file)
    if "std" not in expected:  # the release took a rare class's true labels for suspects
        expected = expected.drop(columns="suspect", errors="ignore")
    pd.testing.assert_frame_equal(found[expected.columns], expected, check_dtype=False, rtol=1e-4, atol=1e-6)


def assert_contains(found, expected, place=""):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(found[key], value, f"{place}.{key}")
    else:
        assert found == expected, place


def saved_history(folder):
    return json.loads((folder / "checkpoint.json").read_text())["content"]["state"]["history"]


@every_fit
def test_a_model_answers_as_it_did_and_survives_saving_again(fit, tmp_path):
    model = bneat.load(STORED / fit / "model.json")
    model.save(tmp_path / "again.json")
    for each in (model, bneat.load(tmp_path / "again.json")):
        assert_has_the_columns_of(cases.answers(each, fit), STORED / fit / "answers.csv")
        assert_contains(cases.description(each), stored(f"{fit}/description.json"))


@every_fit
def test_a_model_exports_with_the_answers_that_it_gave(fit, tmp_path):
    bneat.load(STORED / fit / "model.json").export(tmp_path / "exported.py")
    exported = runpy.run_path(str(tmp_path / "exported.py"))
    rows = cases.table("new_rows", fit)[0]
    found = pd.DataFrame(exported["predict_uncertainty"](rows)).assign(prediction=exported["predict"](rows))
    columns = ["prediction", "total", "aleatoric", "epistemic", "unfamiliar"]
    expected = pd.read_csv(STORED / fit / "answers.csv")
    pd.testing.assert_frame_equal(found[columns], expected[columns], rtol=1e-4, atol=1e-5)


def test_the_command_line_reads_its_old_model(tmp_path, capsys):
    model = STORED / "command_line/model.json"
    assert main(cases.command_line_predict(model, tmp_path / "answers.csv")) == 0
    assert_has_the_columns_of(pd.read_csv(tmp_path / "answers.csv"), STORED / "command_line/answers.csv")
    assert main(["show", str(model), "--out", str(tmp_path / "network.svg")]) == 0
    assert "73.9%" in capsys.readouterr().out  # the held-out accuracy that the release printed


@every_fit
def test_a_checkpoint_resumes(fit, tmp_path):
    folder = shutil.copytree(STORED / fit / "checkpoint", tmp_path / "checkpoint")
    before = saved_history(folder)
    model = cases.fitted(fit, cases.RESUMED_TO, folder)
    assert [each["generation"] for each in saved_history(folder)] == list(range(1, cases.RESUMED_TO + 1))
    assert_contains(dict(enumerate(model.history_)), dict(enumerate(before)))
    assert np.isfinite(model.predict_uncertainty(cases.table("new_rows", fit)[0])["total"]).all()
    if fit.startswith("thesis"):  # `guided` may search differently from one version to the next
        expected = pd.DataFrame(stored(f"{fit}/history.json"))
        pd.testing.assert_frame_equal(pd.DataFrame(model.history_)[expected.columns], expected, rtol=1e-3)


def test_the_command_line_resumes_its_old_checkpoint(tmp_path):
    folder = shutil.copytree(STORED / "command_line/checkpoint", tmp_path / "checkpoint")
    before = saved_history(folder)
    assert main([*cases.command_line_fit(tmp_path), "--generations", str(len(before) + 1)]) == 0
    assert saved_history(folder)[:-1] == before


def test_run_records_open_whole():
    store, files = RecordStore(STORED / "records"), list(STORED.glob("records/**/*.json"))
    assert len(files) == len(store.names()) == 9
    for file in files:
        written = json.loads(file.read_text())
        del written["format_version"]  # a migration may raise it
        assert_contains(store.read(file.relative_to(STORED / "records").as_posix()), written)
    assert_has_the_columns_of(load_runs(STORED / "records"), STORED / "runs.csv")
