"""Which targets a published folder holds, and what made them."""

import json
from pathlib import Path
from typing import NamedTuple

from bneat.support.files import write_atomically

STATUS_FILE = "targets.json"


class TargetStatus(NamedTuple):
    target: str
    is_published: bool  # otherwise it is still to come, and its finished runs are in no table or verdict
    n_runs: int
    n_done: int
    commits: list[str]
    machines: list[str]

    def __str__(self) -> str:
        if not self.is_published:
            return f"{self.target}: still to come; {self.n_done:,} of {self.n_runs:,} runs are kept"
        origin = f"commit {', '.join(self.commits)} on {'; '.join(self.machines)}"
        return f"{self.target}: {self.n_runs:,} runs, by {origin}"


def read_status(results: Path) -> list[TargetStatus]:
    """An entry per target, or none if this is a study's own results folder."""
    path = results / STATUS_FILE
    return [TargetStatus(**entry) for entry in json.loads(path.read_bytes())] if path.exists() else []


def write_status(results: Path, statuses: list[TargetStatus]) -> None:
    write_atomically(
        results / STATUS_FILE, json.dumps([each._asdict() for each in statuses], indent=1) + "\n"
    )
