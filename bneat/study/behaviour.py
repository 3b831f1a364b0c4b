"""Compare each method's toy runs with the results that its revision stands for, or declare new ones.

A run's record counts while its method's revision stays. So a refactor reruns nothing, and a change of
behaviour fails a test until `--declare` gives a new revision to the methods and variants that it touches.
"""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from bneat.study import revisions
from bneat.study.digests import digest
from bneat.study.records import plain
from bneat.study.revisions import Entry
from bneat.study.toy_runs import default_settings, toy_records, toy_runs

TOLERANCE = 1e-3  # above what another processor's rounding does to runs this short
_RESULTS = (
    "data",
    "metrics",
    "details",
    "history",
    "genomes",
    "predictions",
    "examined",
    "unseen",
    "examples",
)
_EXACT = ("history", "genomes", "predictions.mean")


def _numbers(path: str, value: Any) -> Iterator[tuple[str, float]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _numbers(f"{path}.{key}", item)
    elif isinstance(value, list):
        for item in value:
            yield from _numbers(path, item)
    elif isinstance(value, int | float):
        yield path, value


def _projection(values: list[float]) -> float:
    """One number that moves about as far as the values do, or relatively as far where they are large."""
    direction = np.random.default_rng(len(values)).choice([-1.0, 1.0], len(values))
    return round(float(np.arcsinh(values) @ direction / np.sqrt(len(values))), 5)


def observe(name: str) -> Entry:
    """What the toy runs of `method:variant` give now."""
    fields: dict[str, list[float]] = defaultdict(list)
    for record in toy_records(name):
        for part in _RESULTS:
            for path, value in _numbers(part, plain(record[part])):
                fields[path].append(value)
    return {
        "bits": digest([fields[path] for path in sorted(fields) if path.startswith(_EXACT)]),
        "defaults": json.loads(json.dumps(default_settings(name))) if name.endswith(":default") else {},
        "results": {path: _projection(values) for path, values in sorted(fields.items())},
    }


def differences(declared: Entry, found: Entry) -> list[str]:
    """The fields and defaults that have changed or gone. A new one alone outdates no record."""
    results, defaults = found["results"], found["defaults"]
    moved = [
        path for path, was in declared["results"].items() if abs(results.get(path, np.inf) - was) > TOLERANCE
    ]
    return moved + [name for name, was in declared["defaults"].items() if defaults.get(name, ...) != was]


def check(names: list[str], declare: bool, force: bool) -> bool:
    entries, outdated, is_clean = dict(revisions.declared()), set(), True
    for name in names:
        found, before = observe(name), entries.get(name)
        changes = differences(before, found) if before else []
        # A new default reaches every variant of its method, whatever their toy runs show.
        method = name.partition(":")[0]
        if before and not set(changes).isdisjoint(before["defaults"]):
            outdated.add(method)
        if before is None:
            print(f"{name}: new")
        elif changes:
            print(f"{name}: changed in {', '.join(changes[:6])}")
        elif before["bits"] != found["bits"]:
            print(f"{name}: the same but for rounding, which is expected only on another processor")
        is_clean &= before is not None and not changes
        number = before["revision"] + bool(changes or force or method in outdated) if before else 1
        if before is None or number != before["revision"]:
            entries[name] = {"name": name, "revision": number, **found}
    if declare:
        revisions.save({name: entry for name, entry in entries.items() if name in toy_runs()})
    print(f"Checked {len(names)} methods and variants.")
    return is_clean or declare


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", help="METHOD or METHOD:VARIANT; by default all")
    parser.add_argument("--declare", action="store_true", help="give what has changed a new revision")
    parser.add_argument("--force", action="store_true", help="with --declare: also if no toy run shows it")
    arguments = parser.parse_args()
    chosen = set(arguments.methods)
    if unknown := chosen - {each for name in toy_runs() for each in (name, name.partition(":")[0])}:
        parser.error(f"the study has no {', '.join(sorted(unknown))}")
    names = [name for name in toy_runs() if not chosen or chosen & {name, name.partition(":")[0]}]
    names.sort(key=lambda name: not name.endswith(":default"))
    if not check(names, arguments.declare, arguments.force):
        sys.exit("If that is intended, run this again with --declare. Those runs will then train again.")


if __name__ == "__main__":
    main()
