"""A claim's measure, sides and rule, put into words."""

from typing import Any

from bneat.study.analysis.claims.rulebook import Claim, Side
from bneat.study.analysis.names import dataset_label, method_label, metric_style


def side_text(side: Side) -> str:
    if not isinstance(side, dict):
        return method_label(side) if isinstance(side, str) else f"{side:g}"
    if "metric" in side:
        name = metric_style(side["metric"]).name
        if side["metric"].endswith("_confidence"):
            return "its own top probability"
        return "all rows" if side["metric"] == "f1" else name
    text = method_label(side["method"]) + where_text(side)
    if "minus" in side:
        return f"{text} less {method_label(side['minus'])}"
    return f"the published {text}" if side.get("published") else text


def where_text(where: dict[str, Any]) -> str:
    text = f" on {dataset_label(where['dataset'])}" if "dataset" in where else ""
    for key in ("label_noise", "attribute_noise"):
        if key in where:
            levels = where[key] if isinstance(where[key], list) else [where[key]]
            span = f"{levels[0]:g}" + (f"–{levels[-1]:g}" if len(levels) > 1 else "")
            text += f" at {key.replace('_', ' ')} {span}"
    return text


def measure_text(claim: Claim) -> str:
    style = metric_style(claim["metric"])
    text = style.name + (" (%)" if style.percent else "") + where_text(claim.get("where", {}))
    return f"{text}, less that{where_text(claim['change_from'])}" if "change_from" in claim else text


def rule_text(claim: Claim, needs: int) -> str:
    margin = claim.get("margin", 0)
    percent = metric_style(claim["metric"]).percent
    size = (
        f"a factor of {margin:g}"
        if "scale" in claim
        else f"{margin * 100:g} points"
        if percent
        else f"{margin:g}"
    )
    test = {
        "higher": "higher" + (f" (contradicted if any lead is under {size})" if margin else ""),
        "lower": "lower" + (f" (contradicted if any gap is under {size})" if margin else ""),
        "higher_by": f"higher by over {size}",
        "lower_by": f"lower by over {size}",
        "not_lower": f"lower by at most {size}",
        "not_higher": f"higher by at most {size}",
        "within": f"within {size}",
        "always": "higher in every run",
    }[claim["test"]]
    total = len(claim["datasets"])
    scope = f", on {needs} of {total} data sets" if total > 1 else ""
    if "across" in claim:
        scope = f", by Wilcoxon's signed-rank test across {total} tables"
    pairs = ", for at least one pair" if claim.get("pairs") == "any" else ""
    return f"Rule: {test}{scope}{pairs}."
