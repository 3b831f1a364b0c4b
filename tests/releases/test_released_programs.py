"""The release's snippets, a notebook and its benchmarks run unchanged. Only their budgets are cut."""

import shlex
import sys
from pathlib import Path
from types import ModuleType

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import release_cases as cases
import yaml
from release_cases import stored

from bneat.cli import main
from bneat.estimators.base import BayesianNEAT
from bneat.study import digests
from bneat.study.config import QUICK_CONFIG, load_config
from bneat.study.data.datasets import build_dataset
from bneat.study.methods import METHODS, Method
from bneat.study.plan import Study
from bneat.study.running.job import run_job

ROOT = Path(__file__).parents[2]
SNIPPETS, SCRIPTS = stored("snippets.json"), stored("scripts.json")


@pytest.fixture(autouse=True)
def toy_checkout(tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/mirror").symlink_to(ROOT / "data/mirror")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    fit = BayesianNEAT.fit

    def toy_fit(self, *arguments, **options):
        self.set_params(n_generations=min(self.n_generations or 2, 2), **cases.TOY[self.preset])
        return fit(self, *arguments, **options)

    monkeypatch.setattr(BayesianNEAT, "fit", toy_fit)
    yield
    sys.modules.pop("titanic_model", None)


def blocks(page, language):
    return [code for kind, code in SNIPPETS[page] if kind == language]


def run_page(page):
    """Its Python and its `bneat` commands, in order. Returns the names that the Python defined."""
    names = {"__name__": "__main__"}
    for language, code in SNIPPETS[page]:
        if language == "python":
            exec(compile(code, page, "exec"), names)
        for line in code.splitlines():
            if language == "sh" and line.startswith("bneat "):
                assert main(shlex.split(line)[1:]) == 0, line
    return names


@pytest.fixture
def load_script(monkeypatch):
    def load(path, name=None):
        module = ModuleType(name or path.removesuffix(".py").replace("/", "."))
        module.__file__ = str(ROOT / path)
        monkeypatch.setitem(sys.modules, module.__name__, module)
        exec(compile(SCRIPTS[path], path, "exec"), vars(module))
        return module

    return load


def iris_study(**grid):
    sets = {key: [] for key in ("large", "noisy_large")}
    study = Study(load_config(QUICK_CONFIG, grid={"small": ["iris"], **sets, **grid}, jobs={"pooled": False}))
    build_dataset("iris", ROOT / "data/mirror").save(study.dataset_file("iris"))
    study.save()
    return study


def run_jobs(study, target, method=None):
    wanted = {run for run in study.runs(target) if method in (None, run.method)}
    for job in study.jobs.values():
        if runs := tuple(run for run in job.runs if run in wanted):
            assert run_job(study, job._replace(runs=runs)) == []


@pytest.mark.parametrize("page", ["README.md", "docs/cli.md"])
def test_the_commands_write_their_files(page):
    run_page(page)
    predictions = pd.read_csv("predictions.csv")
    assert len(predictions) == 1309 and {"name", "prediction", "unfamiliar"} < set(predictions)
    assert Path("titanic.svg").exists() and Path("titanic_model.py").exists()


def test_the_library_page_runs():
    names = run_page("docs/library.md")
    assert names["model"].n_elements_ <= 40 and names["search"].best_params_["mutate_power"] in (0.2, 0.5)


def test_the_torch_module_of_the_method_page_learns():
    names = run_page("docs/method.md")
    assert (names["probabilities"].argmax(1) == names["y"]).double().mean() > 0.8


def test_the_records_page_reads_a_study():
    study = iris_study()
    for target in ("exp1", "exp2"):
        run_jobs(study, target)
    names = run_page("docs/records.md")
    assert len(names["runs"]) == len(study.runs("exp2"))
    assert len(names["everything"]) == len(study.runs("exp1", "exp2"))


def test_a_method_added_as_the_docs_said_joins_the_study(tmp_path, monkeypatch):
    [source] = blocks("docs/extending.md", "python")
    (file := tmp_path / "neighbours.py").write_text(source)
    # As if the file lay in bneat/study/methods/.
    package, find = sys.modules[Method.__module__], digests._source
    monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path)])
    monkeypatch.setattr(
        digests, "_source", lambda name, root: file if "neighbours" in name else find(name, root)
    )
    monkeypatch.setitem(METHODS, "neighbours", Method("neighbours"))
    study = iris_study(extra_methods=["neighbours"])
    run_jobs(study, "exp2", "neighbours")
    accuracies = [
        study.record(r)["metrics"]["accuracy"] for r in study.runs("exp2") if r.method == "neighbours"
    ]
    assert len(accuracies) == 2 and min(accuracies) > 0.85


def test_a_table_configured_as_the_docs_said_is_planned():
    [churn] = blocks("docs/extending.md", "yaml")
    study = Study(load_config(QUICK_CONFIG, **yaml.safe_load(churn)))
    assert {run.dataset for run in study.runs("exp2")} == {"customers"}
    assert study.results == Path("results/churn/narrowed/customers")


def test_a_notebook_runs_on_the_published_results(load_script):
    notebook = load_script("notebooks/exp2.py", "notebook")
    plt.close("all")
    assert {"iris", "mnist"} < set(notebook.main) and notebook.compared("accuracy").body


def test_the_benchmarks_run(load_script, capsys):
    load_script("benchmarks/common.py")
    generations = load_script("benchmarks/generations.py")
    data = generations.spambase()
    few = generations.TrainingData(data.x_fit[:40], data.y_fit[:40], data.x_fit[40:60], data.y_fit[40:60], 2)
    generations.FIVE_GENERATIONS = generations.dataclasses.replace(
        generations.THESIS, n_generations=2, **cases.TOY["thesis"]
    )
    generations.whole_run(generations.with_torch(few), 2)

    seconds, megabytes = load_script("benchmarks/scaling.py").three_generations(120, 3, 12, 1)
    assert seconds > 0 and megabytes > 0

    prediction = load_script("benchmarks/prediction.py")
    prediction.N_ROWS, prediction.REPEATS = 1000, 1
    with pytest.raises(SystemExit):  # its status is a timing
        prediction.main()
    assert capsys.readouterr().out.count("200 elements") == 3


def test_a_subclass_of_the_thesis_operators_searches_as_it_did():
    found, expected = cases.search_with_own_operators(), stored("own_operators.json")
    history = pd.DataFrame(expected["history"])
    pd.testing.assert_frame_equal(pd.DataFrame(found["history"])[history.columns], history, rtol=1e-3)
    assert found["front"] == expected["front"]
    np.testing.assert_allclose([*found["mu"], found["loss"]], [*expected["mu"], expected["loss"]], atol=1e-3)
