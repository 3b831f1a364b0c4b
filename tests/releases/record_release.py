"""Write what the tests of this folder compare with. Run it on a checkout of the release, not on this one:

git worktree add ../release e2930f5 && PYTHONPATH=../release python tests/releases/record_release.py
"""

import argparse
import ast
import dataclasses
import inspect
import json
import pkgutil
import re
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import release_cases as cases
import yaml
from bneat.study.datasets import build_dataset
from bneat.study.job import run_job
from release_cases import STORED

import bneat
from bneat.cli import main
from bneat.cli.arguments import parser
from bneat.settings import PRESETS
from bneat.study.config import QUICK_CONFIG, load_config
from bneat.study.grid import TARGETS, Run
from bneat.study.plan import Job, Study
from bneat.study.records import load_runs

RELEASE = Path(bneat.__file__).parents[1]
RUNS = [
    *(Run("iris", method) for method in ("bneat", "bneat_guided", "bmlp", "ga", "linear")),
    Run("iris", "mlp", "last_epoch", label_noise=0.2),
    Run("iris", "mlp", "all_four", label_noise=0.2),  # a copy of the one before
    Run("wine", "bneat"),  # has examples
    Run("yacht", "bneat_guided"),
]
# The docs, notebooks and benchmarks use these without importing them.
ALSO_NAMED = [
    "bneat:load",
    "bneat.evolution.loop:State",
    "bneat.study.analysis.runs:Runs",
    "bneat.study.methods:Method",
    "bneat.study.records:RecordError",
]


def store(name, value):
    (STORED / name).parent.mkdir(parents=True, exist_ok=True)
    (STORED / name).write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", "utf-8")


def made_up_rows(n_rows, rng):
    size, colour = rng.normal(size=n_rows).round(3), rng.choice(["red", "green", "blue"], n_rows)
    days, weight = rng.integers(0, 900, n_rows), rng.lognormal(size=n_rows).round(3)
    price = 2 * size + 2 * (colour == "red") + days / 300 + np.log(weight) + 0.2 * rng.normal(size=n_rows)
    frame = pd.DataFrame({"size": size, "colour": colour, "weight": weight, "is_new": days > 600})
    frame["made"] = pd.Timestamp("2022-01-01") + pd.to_timedelta(days, "D")
    for column in ("colour", "weight", "made"):
        frame.loc[rng.random(n_rows) < 0.08, column] = None
    grade = np.array(["low", "middle", "high"])[np.digitize(price, [1, 3.5])]
    codes = [f"A{row}" for row in range(n_rows)]
    return frame.assign(constant=4, code=codes, grade=grade, price=price.round(2))


def record_tables():
    rng = np.random.default_rng(0)
    made_up_rows(120, rng).to_csv(STORED / "training_rows.csv", index=False)
    new = made_up_rows(20, rng)
    new.loc[0, "colour"], new.loc[1, "size"], new.loc[2, "size"], new.loc[3, "price"] = "pink", None, 40, 99
    new.to_csv(STORED / "new_rows.csv", index=False)


def record_fits():
    for fit in cases.FITS:
        folder = STORED / fit
        shutil.rmtree(folder, ignore_errors=True)
        model = cases.fitted(fit, cases.SAVED_AT, folder / "checkpoint")
        model.save(folder / "model.json")
        model = bneat.load(folder / "model.json")
        cases.answers(model, fit).to_csv(folder / "answers.csv", index=False)
        store(f"{fit}/description.json", cases.description(model))
        if fit.startswith("thesis"):
            store(f"{fit}/history.json", cases.fitted(fit, cases.RESUMED_TO, None).history_)
    folder = STORED / "command_line"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    assert main(cases.command_line_fit(folder)) == 0
    assert main(cases.command_line_predict(folder / "model.json", folder / "answers.csv")) == 0
    store("own_operators.json", cases.search_with_own_operators())


def record_runs(scratch):
    shutil.rmtree(STORED / "records", ignore_errors=True)
    study = Study(load_config(QUICK_CONFIG), scratch, code_version=STORED.name)
    for name in {run.dataset for run in RUNS}:
        build_dataset(name, RELEASE / "data/mirror").save(study.dataset_file(name))
    assert run_job(study, Job("all", tuple(RUNS))) == []
    shutil.copytree(study.folder / "records", STORED / "records")
    load_runs(STORED / "records").to_csv(STORED / "runs.csv", index=False)


def record_programs():
    """Kept as JSON, where no formatter or rename reaches them. Returns the Python among them."""
    snippets = {
        page.relative_to(RELEASE).as_posix(): [
            [language, code]
            for language, code in re.findall(r"^ *```(\w+)\n(.*?)^ *```", page.read_text(), re.M | re.S)
        ]
        for page in [RELEASE / "README.md", *sorted(RELEASE.glob("docs/*.md"))]
    }
    snippets = {
        page: [[language, inspect.cleandoc("\n" + code)] for language, code in blocks]
        for page, blocks in snippets.items()
    }
    scripts = {
        file.relative_to(RELEASE).as_posix(): file.read_text()
        for file in sorted([*RELEASE.glob("notebooks/*.py"), *RELEASE.glob("benchmarks/*.py")])
    }
    store("snippets.json", {page: blocks for page, blocks in snippets.items() if blocks})
    store("scripts.json", scripts)
    python = [code for blocks in snippets.values() for language, code in blocks if language == "python"]
    return python + list(scripts.values())


def named_in(source):
    """What a program imports from bneat, and what it takes from the modules among those."""
    nodes = list(ast.walk(ast.parse(source)))
    imported = {
        alias.name: node.module
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "bneat"
        for alias in node.names
    }
    for name, module in imported.items():
        try:
            pkgutil.resolve_name(f"{module}.{name}:")
        except ImportError:
            yield f"{module}:{name}"
        else:
            for node in nodes:
                if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == name:
                    yield f"{module}.{name}:{node.attr}"


def bare_signature(value):
    """Without annotations, and with `...` for each default. Empty for what is not called."""
    try:
        parameters = [p for p in inspect.signature(value).parameters.values() if not re.match(r"_\w", p.name)]
    except (TypeError, ValueError):
        return ""
    bare = [
        p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else ...) for p in parameters
    ]
    return str(inspect.Signature(bare)).replace("Ellipsis", "...")


def record_signatures(programs):
    docs = [page.read_text() for page in RELEASE.glob("docs/*.md")]
    subclass = inspect.getsource(cases.OwnOperators) + inspect.getsource(cases.search_with_own_operators)
    words = set(re.findall(r"(?<=\.)\w+|(?<=`)\w+(?=\(|(?<=_)`)", "".join([*programs, *docs, subclass])))
    lines = []
    for name in sorted({*ALSO_NAMED, *(name for source in programs for name in named_in(source))}):
        value = pkgutil.resolve_name(name)
        lines.append(name + bare_signature(value))
        if inspect.isclass(value):
            ours = [base for base in value.__mro__ if base.__module__.startswith("bneat")]
            members = {member for base in ours for member in vars(base) if not member.startswith("_")}
            lines += [
                f"{name}.{each}{bare_signature(getattr(value, each))}" for each in sorted(members & words)
            ]
    (STORED / "signatures.txt").write_text("\n".join(lines) + "\n")


def record_options():
    [commands] = [each for each in parser()._actions if isinstance(each, argparse._SubParsersAction)]
    flags = {
        name: [flag for action in command._actions for flag in action.option_strings]
        for name, command in commands.choices.items()
    }
    settings = {
        preset: {name: value for name, value in dataclasses.asdict(kind()).items() if name != "without"}
        for preset, kind in PRESETS.items()
    }
    configs = {file.name: yaml.safe_load(file.read_text()) for file in sorted(RELEASE.glob("config/*.yaml"))}
    options = {
        "flags": flags,
        "settings": settings,
        "configs": {name: configs[name] for name in ("config.yaml", "quick.yaml")},
        "snakemake_targets": ["all", *TARGETS, "runs", "report", "publish"],
        "make_targets": re.search(r"\.PHONY: (.*)", (RELEASE / "Makefile").read_text())[1].split(),
    }
    store("options.json", options)


if __name__ == "__main__":
    assert Path(__file__).resolve().parents[2] != RELEASE, __doc__
    record_tables()
    record_fits()
    with tempfile.TemporaryDirectory() as scratch:
        record_runs(Path(scratch))
    record_signatures(record_programs())
    record_options()
