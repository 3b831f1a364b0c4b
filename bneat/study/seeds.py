"""How many seeds each run gets. The counts were fixed before the runs, from a pilot's spreads."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bneat.study.grid import Run

N_STANDARD_SPLITS = 20
_THESIS_AND_CONTROLS = ("mlp", "bmlp", "neat", "bneat", "bneat_no_finetune", "bneat_no_evolution", "linear")
_ONLY_DRAWN = 5  # too few for a verdict
_BY_VARIANT = {
    **dict.fromkeys(("pruning", "frozen_topology", "backprop_mutation"), 25),
    **dict.fromkeys(("patience_2", "patience_5", "patience_10"), 25),
    **dict.fromkeys(("dropout", "l1", "l2"), 15),
    "finetune_samples": _ONLY_DRAWN,
}
_BY_DATASET = {"spambase": 25, "credit_a": 25, "credit_b": 25, "mnist": 15, "credit": 15}


def seeds_of(config: dict[str, Any], run: "Run") -> range:
    """The same whichever target asks, so that a comparison reads the same wherever it stands."""
    grid, count = config["grid"], config["seeds"] or _allocated(config["grid"], run)
    if run.dataset in grid["regression"]:
        count = min(config["regression_splits"] or count, N_STANDARD_SPLITS)
    elif run.dataset in grid["largest"]:
        count = config["largest_seeds"] or count
    elif run.dataset in grid["small"] and run == type(run)(run.dataset, run.method):
        wanted = config["small_clean_seeds"] or count
        count = max(count, wanted) if config["seeds"] else wanted
    return range(config["first_seed"], config["first_seed"] + count)


def _allocated(grid: dict[str, Any], run: "Run") -> int:
    is_small = run.dataset in grid["small"]
    if run.dataset in grid["suite"]:
        return 1 if run.variant.startswith("no_") else 3
    if run.dataset in grid["largest"]:
        return 3
    if run.label_noise > grid["judged_label_noise"]:
        return _ONLY_DRAWN if is_small else 3
    if run.variant != "default":
        return _for_variant(run, is_small)
    if run.dataset in grid["regression"]:
        return N_STANDARD_SPLITS
    if run.attribute_noise or (run.method == "ga" and not run.dataset.startswith("credit")):
        return 10
    if not is_small:
        return 10 if run.label_noise else _BY_DATASET.get(run.dataset, 10)
    if run.label_noise:
        return 40 if run.method in ("bneat", "mlp", "linear") else 25
    return 80 if run.method in _THESIS_AND_CONTROLS else 40


def _for_variant(run: "Run", is_small: bool) -> int:
    if is_small and run.method in ("bmlp", "neat") and run.variant in ("squashed", "all_four"):
        return _ONLY_DRAWN
    if run.variant == "squashed" and run.dataset == "mnist":
        return 15 if run.method == "bneat" else 10
    if is_small and (run.variant == "squashed" or (run.method, run.variant) == ("bneat", "shared_noise")):
        return 25
    return _BY_VARIANT.get(run.variant, 10)
