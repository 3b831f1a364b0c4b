"""Prediction in plain Python. `bneat.model.export` copies this file and puts a model in MODEL."""

import bisect
import csv
import datetime
import json
import math
import sys
from collections.abc import Iterable
from functools import cache
from typing import Any

from bneat.tables.cells import (
    MISSING,
    MISSING_AMONG_NUMBERS,
    TRUTH_VALUES,
    fold,
    look_up,
    seconds_of,
    spellings,
    tidy,
)

MODEL: dict[str, Any] = {}

_EXAMPLES = {"number": "1234.5", "date": "2024-01-31", "time": "07:35:00"}
_ACTIVATIONS = {
    "identity": lambda z: z,
    "tanh": math.tanh,
    "relu": lambda z: max(z, 0.0),
    "sigmoid": lambda z: 0.5 + 0.5 * math.tanh(z / 2),
    "hyperbola": lambda z: math.sqrt(z * z + 1) - 1,
    "threshold": lambda z: 0.5 + 0.5 * math.tanh(MODEL["steepness"] * z),
    "square": lambda z: z * z,
}


def predict(rows: Iterable[Any]) -> list[Any]:
    """For each row, the label that the model decides on, or a regressor's mean."""
    return [describe(row)["prediction"] for row in _each(rows)]


def predict_proba(rows: Iterable[Any]) -> list[list[float]]:
    """For each row, the probabilities of the labels in MODEL["labels"]."""
    if MODEL["labels"] is None:
        raise ValueError("this model is a regressor; use predict or predict_uncertainty")
    return [describe(row)["probabilities"] for row in _each(rows)]


def predict_uncertainty(rows: Iterable[Any]) -> list[dict[str, Any]]:
    """For each row, all that `describe` tells."""
    return [describe(row) for row in _each(rows)]


def describe(row: Any) -> dict[str, Any]:
    """One row's prediction, probabilities or std, total, aleatoric, epistemic, and any unfamiliar flag."""
    inputs, novel = _encode(row)
    far = {i: _scale(value, *MODEL["scaling"][i]) for i, value in inputs.items() if i in MODEL["scaling"]}
    outputs = _sample({i: max(low, min(high, far[i])) for i, (low, high) in MODEL["bounds"].items()})
    if MODEL["labels"] is not None:
        answer = _classify(outputs)
    elif MODEL["drift"]:
        answer = _regress(outputs, _excess(far, MODEL["region_in_use"] or MODEL["region"], 1.0, 0.0))
    else:
        answer = _regress(outputs, 0.0)
    answer["epistemic"] = answer["total"] - answer["aleatoric"]
    if MODEL["has_flag"]:
        answer["unfamiliar"] = novel or _is_outside(far)
    return answer


def _each(rows: Any) -> Iterable[Any]:
    if hasattr(rows, "keys") and not hasattr(rows, "columns"):
        raise TypeError("expected a list of rows; for one row, use describe(row)")
    return rows.to_dict("records") if hasattr(rows, "columns") else rows


def _encode(row: Any) -> tuple[dict[int, float], bool]:
    """The network's inputs by index, and whether the row holds something that training never had."""
    cells = [row[key] for key in row.keys()] if hasattr(row, "keys") else list(row)  # noqa: SIM118
    names = _known(tuple(map(str, _names_of(row, len(cells)))))
    inputs, novel = dict.fromkeys(MODEL["constant_inputs"], 0.0), False
    for column in MODEL["columns"]:
        position = look_up(column["name"], names)
        if position is not None:
            read = _category if column["kind"] == "category" else _number
            values, is_new = read(column, cells[position])
            inputs.update(enumerate(values, column["start"]))
            novel = novel or is_new
        elif column["name"] in MODEL["needed"]:
            raise ValueError(f"there is no column {column['name']!r}")
    return inputs, novel


def _names_of(row: Any, length: int) -> Iterable[Any]:
    """If training had no names, a row with all the columns is taken by position, whatever its keys."""
    if hasattr(row, "keys") and (MODEL["named"] or length != len(MODEL["names"])):
        return row.keys()
    for names in (MODEL["names"], MODEL["needed"]):
        if length == len(names):
            return names
    raise ValueError(
        f"expected {len(MODEL['names'])} values in a row, or the {len(MODEL['needed'])} needed, got {length}"
    )


@cache
def _known(names: tuple[str, ...]) -> dict[str, int]:
    return spellings(names)


def _category(column: dict[str, Any], cell: Any) -> tuple[list[float], bool]:
    shares, n_levels = column["shares"], len(column["levels"])
    if not tidy(cell) if column["verbatim"] else fold(cell) in MISSING:
        slot = len(shares) - 1 if column["has_gaps"] else None
    else:
        position = look_up(cell, _known((*column["levels"], *column["rare"])))
        slot = min(position, n_levels) if position is not None else n_levels if column["takes_any"] else None
    values = shares if slot is None else [float(each == slot) for each in range(len(shares))]
    return values[column["first_slot"] :], slot is None


def _number(column: dict[str, Any], cell: Any) -> tuple[list[float], bool]:
    kind, gap, value = column["kind"], fold(cell) in MISSING_AMONG_NUMBERS, column["fill"]
    if not gap:
        try:
            seconds = seconds_of(cell) if kind == "time" or isinstance(cell, datetime.timedelta) else None
            value = (
                _days(cell)
                if kind == "date"
                else float(TRUTH_VALUES.get(fold(cell), cell) if seconds is None else seconds)
            )
        except (TypeError, ValueError):
            value = math.nan
        if not math.isfinite(value):
            raise ValueError(f"column {column['name']!r}: {cell!r} is not a {kind} like {_EXAMPLES[kind]}")
    tolerance = MODEL["constant_tolerance"] * abs(column["fill"]) * (kind == "number")
    novel = (
        not column["has_gaps"] if gap else not column["varies"] and abs(value - column["fill"]) > tolerance
    )
    days = value / 86_400 if kind == "time" else value
    cycles = [each for cycle in column.get("cycles", []) for each in _cycle(cycle, days)]
    return [value] * column["varies"] + cycles + [float(gap)] * column["has_gaps"], novel


def _cycle(name: str, days: float) -> list[float]:
    if name == "week":
        return [float((math.floor(days) + 3) % 7 == weekday) for weekday in range(7)]
    if name == "month":  # the calendar repeats after 400 years
        return [(datetime.date(1970, 1, 1) + datetime.timedelta(math.floor(days) % 146_097)).day]
    angle = 2 * math.pi * (days / (365.2425 if name == "year" else 1) % 1)
    return [math.sin(angle), math.cos(angle)]


def _days(cell: Any) -> float:
    moment = datetime.datetime.fromisoformat(str(cell).strip())
    return moment.replace(tzinfo=moment.tzinfo or datetime.UTC).timestamp() / 86_400


def _scale(value: float, unit: float, centre: float, asinh_scale: float, mean: float, scale: float) -> float:
    value = value / unit - centre
    if asinh_scale:
        value = math.asinh(value / asinh_scale)
    return max(-MODEL["limit"], min(MODEL["limit"], (value - mean) / scale))


def _excess(z: dict[int, float], region: dict[str, Any], radius_margin: float, range_margin: float) -> float:
    """How far the given inputs lie outside the training clusters and ranges, which the margins widen."""
    given = {place: z[i] for place, i in enumerate(region["inputs"]) if i in z}
    distance = min(math.dist(given.values(), [each[place] for place in given]) for each in region["centres"])
    excess = max(distance - radius_margin * region["radius"], 0.0)
    for place, value in given.items():
        low, high = region["low"][place], region["high"][place]
        excess = max(excess, max(low - value, value - high) - range_margin * (high - low))
    return excess


def _is_outside(z: dict[int, float]) -> bool:
    """A row is judged on the inputs that it has."""
    whole, in_use = MODEL["region"], MODEL["region_in_use"]
    if whole and len(z) == len(whole["inputs"]):
        in_use = None
    elif in_use and len(z) == len(in_use["inputs"]):
        whole = None
    margins = MODEL["radius_margin"], MODEL["range_margin"]
    return any(_excess(z, region, *margins) > 1e-9 for region in (whole, in_use) if region)


def _sample(z: dict[int, float]) -> list[list[float]]:
    """Each output's samples. Given its sources, a node's sum is Gaussian, so it needs one draw."""
    values: dict[int, list[float]] = {}
    for node in MODEL["nodes"]:  # sources come before their targets
        mean, variance = node["mu"], node["sigma"] ** 2
        for source, mu, sigma in node["links"]:
            if source < 0:
                mean += mu * z[-1 - source]
                variance += (sigma * z[-1 - source]) ** 2
        normals = [MODEL["normals"][draw] for draw in node["draws"]]
        means, variances = [mean] * len(normals), [variance] * len(normals)
        for source, mu, sigma in node["links"]:
            if source >= 0:
                means = [m + mu * v for m, v in zip(means, values[source], strict=True)]
                variances = [s + (sigma * v) ** 2 for s, v in zip(variances, values[source], strict=True)]
        activate = _ACTIVATIONS[node["activation"]]
        draws = zip(means, variances, normals, strict=True)
        values[node["key"]] = [activate(m + math.sqrt(s) * normal) for m, s, normal in draws]
    return [values[key] for key in range(MODEL["n_outputs"])]


def _entropy(probabilities: list[float]) -> float:
    return -sum(p * math.log(p) for p in probabilities if p > 0)


def _classify(outputs: list[list[float]]) -> dict[str, Any]:
    samples, share = [], MODEL["random_label_share"]
    width = len(MODEL["labels"])
    members = [outputs[start : start + width] for start in range(0, len(outputs), width)]
    for logits in (sample for member in members for sample in zip(*member, strict=True)):
        largest = max(logits)
        weights = [math.exp(logit - largest) for logit in logits]
        scale = (1 - share) / sum(weights)
        samples.append([weight * scale + share / len(weights) for weight in weights])
    mean = [sum(each) / len(samples) for each in zip(*samples, strict=True)]
    total = _entropy(mean)
    aleatoric = min(sum(map(_entropy, samples)) / len(samples), total)
    worth = [p * cost for p, cost in zip(mean, MODEL["costs"] or [1] * len(mean), strict=True)]
    label = MODEL["labels"][worth.index(max(worth))]
    return {"prediction": label, "probabilities": mean, "total": total, "aleatoric": aleatoric}


def _regress(outputs: list[list[float]], excess: float) -> dict[str, Any]:
    noise, log_factor = MODEL["noise"], 0.0
    if noise["has_output"]:
        *outputs, last = outputs
        log_factor = max(
            -MODEL["largest_log_factor"], min(MODEL["largest_log_factor"], sum(last) / len(last))
        )
    samples = [sample for member in outputs for sample in member]
    mean = sum(samples) / len(samples)
    log_factor += _interpolate(mean, noise["knots"], noise["log_factors"])
    aleatoric = MODEL["noise_variance"] * math.exp(2 * log_factor)
    variance = aleatoric + noise["spread_weight"] * sum((each - mean) ** 2 for each in samples) / len(samples)
    prediction, slope = _in_units(mean, variance, MODEL["target_scale"])
    variance += MODEL["drift"] * excess**2
    return {
        "prediction": prediction,
        "std": slope * math.sqrt(variance),
        "total": slope * slope * variance,
        "aleatoric": slope * slope * aleatoric,
    }


def _interpolate(x: float, knots: list[float], values: list[float]) -> float:
    after = bisect.bisect(knots, x)
    if after in (0, len(knots)):
        return values[max(after - 1, 0)]
    share = (x - knots[after - 1]) / (knots[after] - knots[after - 1])
    return values[after - 1] + share * (values[after] - values[after - 1])


def _in_units(mean: float, variance: float, target: dict[str, Any]) -> tuple[float, float]:
    """The target's mean, and its slope by the scaled target there."""
    scale, power, shift = target["scale"], target["power"], target["shift"]
    y = target["mean"] + scale * mean
    if power == 0.5:
        y = max(y, 0.0) ** 2 + scale**2 * variance - shift
    elif power == 0:
        y = math.exp(min(y + scale**2 * variance / 2, target["ceiling"])) - shift
    y = max(y, 0.0) if target["is_nonnegative"] else y
    return y, scale * (1.0 if power == 1 else 2 * math.sqrt(y + shift) if power else y + shift)


def _main() -> None:
    if len(sys.argv) != 2:
        sys.exit(f"usage: python {sys.argv[0]} FILE.csv  (prints a line of JSON for each row)")
    try:
        with open(sys.argv[1], encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file):
                print(json.dumps(describe(row)))
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
