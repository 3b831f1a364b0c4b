"""Reading `claims.yaml`, and refusing one that does not say exactly one thing."""

from pathlib import Path
from typing import Any

import yaml

Claim = dict[str, Any]
Side = str | float | dict[str, Any]

TESTS = {"higher", "higher_by", "not_lower", "lower", "lower_by", "not_higher", "within", "always"}
_ALWAYS = {"id", "claim", "source", "section"}
_MEASURE = {"metric", "datasets", "where", "change_from"}
# For each kind of claim, named by a key that only it has: (required keys, optional keys).
_KINDS = {
    "all_of": ({"all_of"}, set()),
    "untested": ({"untested"}, _MEASURE | {"show"}),
    "compare": (
        {"compare", "metric", "datasets", "test"},
        _MEASURE | {"margin", "needs", "pairs", "scale", "across"},
    ),
}


def read_rulebook(path: Path) -> dict[str, Any]:
    rulebook = yaml.load(path.read_text(encoding="utf-8"), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    ids = [claim.get("id") for claim in rulebook["claims"]]
    for claim in rulebook["claims"]:
        if problem := _problem(claim, ids):
            raise ValueError(f"{path}: claim {claim.get('id')!r} {problem}")
    return rulebook


def _problem(claim: Claim, ids: list[str]) -> str | None:
    kinds = [kind for kind in _KINDS if kind in claim]
    if len(kinds) != 1:
        return f"needs exactly one of {', '.join(_KINDS)}"
    required, optional = _KINDS[kinds[0]]
    if unknown := claim.keys() - required - optional - _ALWAYS:
        return f"has the unknown key {min(unknown)!r}"
    if missing := (required | _ALWAYS) - claim.keys():
        return f"lacks the key {min(missing)!r}"
    if ids.count(claim["id"]) > 1:
        return "is listed twice"
    if unknown := set(claim.get("all_of", [])) - set(ids):
        return f"rests on the unknown claim {min(unknown)!r}"
    return _test_problem(claim) if "compare" in claim else None


def _test_problem(claim: Claim) -> str | None:
    if claim["test"] not in TESTS:
        return f"has the unknown test {claim['test']!r}; choose from {', '.join(sorted(TESTS))}"
    if claim.get("scale", "ratio") != "ratio" or claim.get("pairs", "any") != "any":
        return "may set only `scale: ratio` and `pairs: any`"
    if "across" in claim and (claim["across"] != "tables" or "scale" not in claim or "needs" in claim):
        return "may set only `across: tables`, with `scale: ratio` and without `needs`"
    least = 1 if "scale" in claim else 0
    if claim["test"] != "always" and claim.get("margin", -1) < least:
        return f"needs a margin of at least {least}"
    if not 1 <= claim.get("needs", 1) <= len(claim["datasets"]):
        return "needs a number of data sets between 1 and those it lists"
    return None
