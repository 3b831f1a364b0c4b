"""What a release defined stays importable. Only what no doc, notebook or benchmark named may be deleted."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

HERE = Path(__file__).parent
DELETED = set((HERE / "deleted_names.txt").read_text().split())
RELEASED = [
    line.split() for file in sorted(HERE.glob("*/names.txt")) for line in file.read_text().splitlines()
]


@pytest.mark.parametrize(
    "entry", [entry for entry in RELEASED if entry[0] not in DELETED], ids=lambda e: e[0]
)
def test_a_released_module_has_its_functions_and_classes(entry):
    path, *names = entry
    module = import_module(path)
    kept = [name for name in names if f"{path}:{name}" not in DELETED]
    assert [name for name in kept if not callable(getattr(module, name, None))] == []


def test_an_old_name_is_the_new_object():
    from bneat.study.splits import Rows

    from bneat.evolution.thesis import ThesisOperators
    from bneat.evolution.thesis.operators import ThesisOperators as moved
    from bneat.study.data.splits import RowIndices

    assert (ThesisOperators, Rows) == (moved, RowIndices)
    with pytest.raises(ImportError):
        from bneat.study.splits import never_there  # noqa: F401


def test_a_moved_module_runs_as_a_program():
    command = [sys.executable, "-m", "bneat.study.forecast", "--help"]
    assert "--cores" in subprocess.check_output(command, text=True)
