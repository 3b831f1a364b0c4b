"""Each method's revision, which keys its records, with the toy runs' results that it stands for."""

import json
from functools import cache
from typing import Any

from bneat.study.digests import PROJECT
from bneat.support.files import write_atomically

REVISIONS_FILE = PROJECT / "config" / "behaviour.jsonl"
TABLE_ENCODING = "tables"  # the entry for what turns a table's columns into inputs

Entry = dict[str, Any]


@cache
def declared() -> dict[str, Entry]:
    """By `method:variant`."""
    entries = map(json.loads, REVISIONS_FILE.read_text().split("\n")[:-1:2])
    return {entry["name"]: entry for entry in entries}


def save(entries: dict[str, Entry]) -> None:
    # With a blank line between entries, git merges changes to neighbouring ones.
    write_atomically(REVISIONS_FILE, "".join(json.dumps(entries[name]) + "\n\n" for name in sorted(entries)))
    declared.cache_clear()


def revision(method: str, variant: str) -> int | None:
    """A variant outside the study's grid follows its method. None for a method that has no entry."""
    entry = declared().get(f"{method}:{variant}") or declared().get(f"{method}:default")
    return entry["revision"] if entry else None
