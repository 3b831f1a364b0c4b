"""From a target's run records to its compact tables."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from bneat.study.analysis.collect import measures
from bneat.study.analysis.collect.storage import CURVE_COLUMNS, Collection
from bneat.study.analysis.quantities import POOLED
from bneat.study.records import Record, runs_frame

# The curves that each notebook draws, and of which methods (None: all). Only clean runs are drawn.
CURVES: dict[str, list[tuple[Callable[[Record], Iterator], set[str] | None]]] = {
    "exp1": [(measures.history_curves, {"bneat"})],
    "exp4": [(measures.refusal_curves, None), (measures.calibration_curves, None)],
    "ga": [(measures.epoch_curves, {"ga"})],
    "regression": [(measures.calibration_curves, None)],
    "guided": [
        (curves, None)
        for curves in (measures.refusal_curves, measures.calibration_curves, measures.front_curves)
    ],
}
NETWORKS = {"exp1": "bneat", "guided": "bneat_guided"}


def compact(records: Iterable[Record], target: str) -> Collection:
    """Reads one record at a time, since together they can outgrow memory."""
    rows: list[tuple[Record, dict[str, Any]]] = []
    points: list[tuple] = []
    about: dict[str, Any] = {"environments": [], "networks": {}, "examples": {}}
    first_seeds: dict[str, int] = {}
    for index, record in enumerate(records):
        scores = measures.further_scores(record) | _spending(record)
        bulky = dict.fromkeys(
            ("predictions", "history", "genomes", "details", "examined", "unseen", "examples")
        )
        rows.append((record | bulky, scores))
        if record["environment"] not in about["environments"]:
            about["environments"].append(record["environment"])
        if record["label_noise"] == record["attribute_noise"] == 0:
            points += _points(record, target, index)
            _keep_exhibits(record, target, about, first_seeds)
    further = pd.DataFrame(
        [scores for _, scores in rows], columns=[*measures.SCORES, "is_copy", "spent_seconds"], dtype=float
    )
    runs = pd.concat([runs_frame(record for record, _ in rows), further], axis=1)
    runs["processor"] = [record["environment"]["hardware"]["processor"] for record, _ in rows]
    return Collection(runs, pd.DataFrame(points, columns=CURVE_COLUMNS), about)


def _spending(record: Record) -> dict[str, Any]:
    """Runs may share their training. Records of format 1 mark such a run as a copy."""
    is_copy = "copy_of" in record
    return {
        "is_copy": is_copy,
        "spent_seconds": record.get("spent_seconds", 0 if is_copy else record["seconds"]),
    }


def _points(record: Record, target: str, run: int) -> Iterator[tuple]:
    method, variant = record["method"], record["variant"]
    dataset = next((pool for pool, parts in POOLED.items() if record["dataset"] in parts), record["dataset"])
    is_drawn = dataset in POOLED if target == "ga" else variant == "default"
    name = method if variant == "default" else f"{method}:{variant}"
    for find, methods in CURVES.get(target, []) if is_drawn else []:
        for curve, found in find(record) if methods is None or method in methods else []:
            yield from ((dataset, name, curve, run, *point, 1)[:7] for point in found)


def _keep_exhibits(record: Record, target: str, about: dict[str, Any], first_seeds: dict[str, int]) -> None:
    """The first seed's network and single rows are shown, so that nobody picks a pretty one."""
    if record["variant"] != "default":
        return
    key = f"{record['dataset']}/{record['method']}"
    if record["seed"] > first_seeds.setdefault(key, record["seed"]):
        return
    first_seeds[key] = record["seed"]
    if record["method"] == NETWORKS.get(target) and record["genomes"]:
        about["networks"][record["dataset"]] = {
            "seed": record["seed"],
            "genome": record["genomes"][0],
            "inputs": record["data"]["input_names"],
            "outputs": record["data"].get("class_names") or None,
        }
    if target == "exp4" and (examples := record.get("examples")):
        about["examples"][record["method"]] = {
            "seed": record["seed"],
            "pca": np.round(examples["pca"], 3).tolist(),
            "target": record["predictions"]["target"],
            **{
                which: {
                    "row": examples[which]["row"],
                    "samples": np.round(examples[which]["samples"], 4).tolist(),
                }
                for which in ("uncertain", "certain")
            },
        }
