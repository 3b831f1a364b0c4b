"""What the analysis keeps of one run record: some further scores, and its curves."""

from collections.abc import Iterable, Iterator

import numpy as np

from bneat.study.analysis.collect import uncertainty
from bneat.study.records import Record
from bneat.supervised.metrics import label_scores

DATA = ("n_rows", "n_inputs", "n_classes", "n_fit", "n_validation", "n_test", "majority_rate")
DETAILS = (
    *("beta", "kl_share", "median_sigma", "flip_rate"),
    *("work", "start_elements", "evaluations", "pattern_updates", "stored_numbers", "divergences"),
)
EXAMINED = ("distance_to_hmc", "spread_ratio", "r_hat", "ess")
FIFTHS = tuple(f"coverage_fifth_{k}" for k in range(1, 6))
TOPOLOGIES = ("evolved", "best_random", "fully_connected")
SCORES = (
    *DATA,
    *DETAILS,
    *EXAMINED,
    *("loss", "below_zero", *FIFTHS),
    *("chance_rate", "aurc", "aurc_confidence", "aurc_information", "aurc_random", "f1_certain_half"),
    *("unseen_auroc", "unseen_auroc_confidence", "unseen_auroc_information", "late_gain"),
    *(f"{topology}_{measure}" for topology in TOPOLOGIES for measure in ("accuracy", "error")),
)

STEP_EDGES = sorted({round(1.1**power) for power in range(120)})

Points = Iterable[tuple[float, ...]]  # (x, y), or (x, y, weight)


class Answers:
    """A classifier's test predictions. Uncertainty is the spread, or else the lack of confidence."""

    def __init__(self, record: Record) -> None:
        predictions = record["predictions"]
        scores, self.target = np.array(predictions["mean"]), np.array(predictions["target"], int)
        self.predicted, self.confidence = scores.argmax(axis=1), scores.max(axis=1)
        self.right = self.predicted == self.target
        spread = predictions.get("spread")
        self.uncertainty = -self.confidence if spread is None else np.array(spread)
        self.information = predictions.get("mutual_information")

    def f1(self, rows: np.ndarray) -> float:
        return label_scores(self.target[rows], self.predicted[rows])["f1"]


def _has_probabilities(record: Record) -> bool:
    return record["task"] == "classification" and record["predictions"].get("is_probability", True)


def further_scores(record: Record) -> dict[str, float | None]:
    """A value, or None, for each of SCORES."""
    scores = dict.fromkeys(SCORES) | {key: record["data"].get(key) for key in DATA}
    scores |= {key: record["details"].get(key) for key in DETAILS}
    scores |= {key: (record.get("examined") or {}).get(key) for key in EXAMINED}
    scores["stored_numbers"] = scores["stored_numbers"] or record["metrics"]["n_parameters"]
    scores["loss"] = record["metrics"]["nll" if record["task"] == "classification" else "rmse"]
    if record["task"] == "classification":
        scores["chance_rate"] = 1 / record["data"]["n_classes"]
    elif record["predictions"].get("lower") is not None:
        scores |= _interval_scores(record["predictions"])
    if _has_probabilities(record):
        scores |= _uncertainty_scores(Answers(record), record.get("unseen"))
    fitness = [y for _, y in _history(record, "best_fitness")]
    if len(fitness) >= 3 and (gain := max(fitness) - fitness[0]) > 0:
        scores["late_gain"] = (max(fitness) - max(fitness[: 2 * len(fitness) // 3])) / gain
    for topology in TOPOLOGIES:
        if retrained := (record.get("examined") or {}).get(topology):
            scores[f"{topology}_accuracy"] = retrained["accuracy"]
            scores[f"{topology}_error"] = retrained["error_curve"][-1]
    return scores


def _interval_scores(predictions: dict) -> dict[str, float]:
    """The 90% interval's coverage by fifth of the prediction, and how it respects a positive target."""
    target, lower, upper = (np.array(predictions[key]) for key in ("target", "lower", "upper"))
    inside = ((lower <= target) & (target <= upper))[np.argsort(predictions["mean"], kind="stable")]
    parts = zip(FIFTHS, np.array_split(inside, len(FIFTHS)), strict=True)
    scores = {name: float(part.mean()) for name, part in parts if len(part)}
    return scores | ({"below_zero": float((lower < 0).mean())} if target.min() > 0 else {})


def _uncertainty_scores(answers: Answers, unseen: dict | None) -> dict[str, float]:
    wrong, order = ~answers.right, uncertainty.most_certain_first(answers.uncertainty)
    scores = {
        "aurc": uncertainty.risk_coverage_area(wrong, answers.uncertainty),
        "aurc_confidence": uncertainty.risk_coverage_area(wrong, -answers.confidence),
        "aurc_random": float(wrong.mean()),  # what a random order gives on average
        "f1_certain_half": answers.f1(order[: (len(order) + 1) // 2]),
    }
    if unseen:
        doubt = -np.array(unseen["confidence"])
        spread = doubt if unseen["spread"] is None else np.array(unseen["spread"])
        scores["unseen_auroc"] = uncertainty.auroc(answers.uncertainty, spread)
        scores["unseen_auroc_confidence"] = uncertainty.auroc(-answers.confidence, doubt)
    if answers.information is not None:
        scores["aurc_information"] = uncertainty.risk_coverage_area(wrong, answers.information)
        if unseen:
            information = unseen["mutual_information"]
            scores["unseen_auroc_information"] = uncertainty.auroc(answers.information, information)
    return scores


def _history(record: Record, key: str) -> list[tuple[float, float]]:
    return [(step["generation"], step[key]) for step in record["history"] if step.get(key) is not None]


def history_curves(record: Record) -> Iterator[tuple[str, Points]]:
    for key in ("best_fitness", "mean_fitness", "best_elements", "mean_elements"):
        yield key, _thinned(_history(record, key))


def refusal_curves(record: Record) -> Iterator[tuple[str, Points]]:
    """Against the percentage refused: F1 by the model's own uncertainty, accuracy by its confidence."""
    if not _has_probabilities(record):
        return
    answers = Answers(record)
    kept = uncertainty.kept_counts(len(answers.target))
    refused = 100 * (1 - kept / len(answers.target))
    order = uncertainty.most_certain_first(answers.uncertainty)
    yield "f1_kept", zip(refused, (answers.f1(order[:count]) for count in kept), strict=True)
    right = np.cumsum(answers.right[uncertainty.most_certain_first(-answers.confidence)])
    yield "accuracy_kept", zip(refused, 100 * right[kept - 1] / kept, strict=True)


def calibration_curves(record: Record) -> Iterator[tuple[str, Points]]:
    predictions = record["predictions"]
    if _has_probabilities(record):
        answers = Answers(record)
        yield "reliability", uncertainty.reliability(answers.confidence, answers.right)
    elif record["task"] == "regression" and predictions.get("spread") is not None:
        errors = np.subtract(predictions["target"], predictions["mean"])
        yield "coverage", uncertainty.interval_coverage(errors, np.array(predictions["spread"]))


def front_curves(record: Record) -> Iterator[tuple[str, Points]]:
    yield (
        "front",
        [(point["n_elements"], point["validation_nll"]) for point in record["details"].get("front", [])],
    )


def epoch_curves(record: Record) -> Iterator[tuple[str, Points]]:
    """The GA's training error: of its chosen network, and of the topologies that were trained afresh."""
    examined = record.get("examined") or {}
    sources = {"error": record["details"]} | {f"{t}_error": examined[t] for t in TOPOLOGIES if t in examined}
    for name, source in sources.items():
        yield name, _thinned(list(enumerate(source.get("error_curve", []), start=1)))


def _thinned(points: list[tuple]) -> Points:
    """Neighbouring points averaged, in groups that grow with x and are the same for every run."""
    edges = [edge for edge in STEP_EDGES if edge < len(points)]
    return [tuple(part.mean(axis=0)) for part in np.split(np.array(points, float), edges) if len(part)]
