"""A target's compact tables, from the study's own records and from the published runs that it reuses."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from bneat.study.analysis.collect.compaction import compact
from bneat.study.analysis.collect.storage import Collection
from bneat.study.grid import Run
from bneat.study.plan import Study
from bneat.study.publication.published import PublishedRuns
from bneat.study.records import IDENTITY, Record

EXHIBITS = ("networks", "examples")


def collect(study: Study, target: str) -> None:
    runs = study.runs(target)
    gather(study, target, runs, set(filter(study.is_reused, runs))).save(study.results, target)


def gather(study: Study, target: str, runs: list[Run], reusable: set[Run]) -> Collection:
    """The runs in their order. One of `reusable` comes from the published ones, unless it has a record."""
    reused = (reusable & set(runs)) - set(study.recorded(runs)) if reusable else set()
    parts = list(_published_parts(study.published, target, reused))
    if own := [run for run in runs if run not in reused]:
        parts.append(_compact_with_origins(map(study.record, own), target))
        if lacking := set(parts[-1].runs.columns) - set(parts[0].runs.columns):
            print(f"warning: the published runs have no {', '.join(sorted(lacking))}", file=sys.stderr)
    collection = _merged(parts, runs)
    collection.about.update(
        quick=study.is_quick,
        narrowed_to=[*(study.config["datasets"] or []), *(study.config["methods"] or [])],
        own_tables=list(study.config["tables"]),
        beside_published=study.config["beside_published"],
    )
    return collection


def runs_in(frame: pd.DataFrame) -> list[Run]:
    return list(map(Run._make, frame[list(IDENTITY)].itertuples(index=False)))


def _compact_with_origins(records: Iterable[Record], target: str) -> Collection:
    """With the settings and the machines, keyed so that a later study can keep those that it uses."""
    settings, origins = {}, []

    def noted(record: Record) -> Record:
        settings[record["settings_digest"]] = record["settings"]
        if (origin := {key: record[key] for key in ("correlation_id", "environment")}) not in origins:
            origins.append(origin)
        return record

    collection = compact(map(noted, records), target)
    collection.about.update(settings=settings, origins=origins)
    return collection


def _published_parts(published: PublishedRuns, target: str, runs: set[Run]) -> Iterator[Collection]:
    """The target's own published tables first. Those of other targets lend only their scores."""
    for source in sorted(published.holders, key=lambda source: source != target):
        if found := {run for run in runs if source in published.targets_with(run)}:
            whole = Collection.load(published.holders[source], source)
            rows = whole.runs[[run in found for run in runs_in(whole.runs)]]
            curves = whole.curves[whole.curves["run"].isin(rows.index if source == target else [])]
            shown = {*rows["dataset"], *rows["method"]} if source == target else set()
            exhibits = {
                kind: {key: item for key, item in whole.about[kind].items() if key in shown}
                for kind in EXHIBITS
            }
            yield Collection(rows, curves, whole.about | exhibits)
            runs = runs - found


def _merged(parts: list[Collection], order: list[Run]) -> Collection:
    positions = {run: position for position, run in enumerate(order)}
    frames, curves = [], []
    for part in parts:
        moved = pd.Series([positions[run] for run in runs_in(part.runs)], part.runs.index)
        frames.append(part.runs.set_axis(moved))
        curves.append(part.curves.assign(run=part.curves["run"].map(moved)))
    runs = pd.concat(frames).sort_index()
    points = pd.concat([each for each in curves if len(each)] or curves[:1], ignore_index=True)

    about: dict[str, Any] = {key: item for part in parts for key, item in part.about.items()}
    for kind in EXHIBITS:  # the first seed's stays, and of two such the study's own
        found = [entry for part in parts for entry in part.about[kind].items()]
        about[kind] = dict(sorted(found, key=lambda entry: (entry[0], -entry[1]["seed"])))
    settings = {key: item for part in parts for key, item in part.about["settings"].items()}
    about["settings"] = {key: settings[key] for key in sorted(set(runs["settings_digest"]))}
    calls = set(runs["correlation_id"])
    origins = [origin for part in parts for origin in part.about["origins"]]
    about["origins"] = _distinct(origin for origin in origins if origin["correlation_id"] in calls)
    about["environments"] = _distinct(origin["environment"] for origin in about["origins"])
    return Collection(runs, points.sort_values("run", kind="stable", ignore_index=True), about)


def _distinct(items: Iterable[dict]) -> list[dict]:
    return [item for _, item in sorted({repr(item): item for item in items}.items())]
