"""Whatever the release's docs, notebooks and benchmarks name can still be called as it was."""

import inspect
import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest
from release_cases import STORED, stored

from bneat.cli import main
from bneat.settings import settings_for
from bneat.study.config import load_config
from bneat.study.plan import Study
from bneat.supervised.interface import Prediction

ROOT = Path(__file__).parents[2]
OPTIONS = stored("options.json")


def assert_accepts_every_call_of(new, old):
    def call(parameters, by_keyword):
        by_position = [p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD and not by_keyword]
        named = {p.name: p.name for p in parameters if p.name not in by_position}
        bound = new.bind(*by_position, **named).arguments
        assert all(name == value for name, value in bound.items() if isinstance(value, str)), "reordered"

    starred = [p for p in old.parameters.values() if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    assert {p.kind for p in starred} <= {p.kind for p in new.parameters.values()}
    plain = [p for p in old.parameters.values() if p not in starred]
    for parameters in (plain, [p for p in plain if p.default is p.empty]):
        call(parameters, by_keyword=False)
        call(parameters, by_keyword=True)


@pytest.mark.parametrize(
    "line", (STORED / "signatures.txt").read_text().splitlines(), ids=lambda line: line.partition("(")[0]
)
def test_a_name_keeps_its_signature(line):
    name, is_called, parameters = line.partition("(")
    owner, _, member = name.rpartition(".")
    if ":" in owner and member in getattr(pkgutil.resolve_name(owner), "__dataclass_fields__", ()):
        return  # a field without a default exists on instances only
    value = pkgutil.resolve_name(name)
    if is_called:
        old = inspect.signature(eval(f"lambda {parameters[:-1]}: None"))
        assert_accepts_every_call_of(inspect.signature(value), old)


@pytest.mark.parametrize(
    "new",
    [
        lambda a: 0,
        lambda b, a=0: 0,
        lambda a, c=0: 0,
        lambda a, b: 0,
        lambda a, c=0, b=0: 0,
        lambda a, *, b=0: 0,
    ],
)
def test_the_signature_check_sees_a_break(new):
    with pytest.raises((TypeError, AssertionError)):
        assert_accepts_every_call_of(inspect.signature(new), inspect.signature(lambda a, b=0: 0))


def test_a_prediction_unpacks_into_three():
    mean, spread, is_probability = Prediction([0.5], mutual_information=[0.1])._replace(spread=[0.2])
    assert (mean, spread, is_probability) == ([0.5], [0.2], True)


@pytest.mark.parametrize("preset", OPTIONS["settings"])
def test_a_preset_takes_all_its_settings(preset):
    settings = settings_for(preset, **OPTIONS["settings"][preset])
    assert {name: getattr(settings, name) for name in OPTIONS["settings"][preset]} == OPTIONS["settings"][
        preset
    ]


@pytest.mark.parametrize("command", OPTIONS["flags"])
def test_a_command_keeps_its_flags(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert set(OPTIONS["flags"][command]) <= set(capsys.readouterr().out.replace(",", " ").split())


@pytest.mark.parametrize("name", OPTIONS["configs"])
def test_a_config_still_plans_every_target(name, tmp_path):
    study = Study(load_config(**OPTIONS["configs"][name]), tmp_path)
    assert set(OPTIONS["snakemake_targets"]) - set(study.targets) == {"all", "runs", "report", "publish"}


def test_snakemake_keeps_its_targets(tmp_path):
    command = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "workflow/Snakefile", "--list-rules"]
    (tmp_path / "config").symlink_to(ROOT / "config")
    listed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert set(OPTIONS["snakemake_targets"]) <= set(listed.split())


@pytest.mark.parametrize("target", OPTIONS["make_targets"])
def test_make_keeps_its_targets(target):
    assert subprocess.run(["make", "--dry-run", target], cwd=ROOT, capture_output=True).returncode == 0
