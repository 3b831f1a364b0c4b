import shlex

import pytest

from bneat.cli import main


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run `bneat LINE` in an empty folder; give its status and all it printed."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        status = main(shlex.split(line))
        return status, "".join(capsys.readouterr())

    return run
