"""Which runs each target wants, and the settings that each run gets."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

from bneat.study.methods import METHODS, is_custom
from bneat.study.seeds import seeds_of

TARGETS = (
    *("exp1", "exp2", "exp3", "exp4", "ga", "regression", "appendix", "discrepancies"),
    *("long_search", "posterior", "guided", "suite"),
)
THESIS_METHODS = ("mlp", "bmlp", "neat", "bneat")
REGULARISERS = ("dropout", "l1", "l2")
PROCEDURES = ("pruning", "frozen_topology", "backprop_mutation")
SWITCHES = ("last_epoch", "clean_finetune", "squashed", "shared_noise")
# The other ways in which the author's code differs on clean MNIST.
DIFFERENCES: dict[str, dict[str, Any]] = {
    **{name: {name: True} for name in ("added_distance", "kl_without_gradient", "kl_on_absent_links")},
    "evolve_on_validation": {"evolve_on_validation": True},
    "finetune_samples": {"n_samples_fine_tuning": 100},
}
SEARCH_MULTIPLES = (1, 3, 8)  # of `n_generations`
LONG_SEARCHES: dict[str, dict[str, Any]] = {
    **{f"search_x{each}": {"search_multiple": each} for each in SEARCH_MULTIPLES},
    **{f"random_x{each}": {"search_multiple": each, "random_search": True} for each in SEARCH_MULTIPLES},
}
INFERENCES = ("tempered", "untempered", "hmc")
TUNED_BASELINES = ("linear_tuned", "mlp_tuned", "mlp_ensemble")
GA_VARIANTS: dict[str, dict[str, Any]] = {
    **{f"decay_{decay}": {"weight_decay": decay} for decay in (0.01, 0.05, 0.15)},
    **{f"patience_{patience}": {"patience": patience} for patience in (2, 5, 10)},
    "random_search": {"random_search": True},
}
VARIANTS: dict[str, dict[str, Any]] = {
    "default": {},
    **{switch: {switch: True} for switch in (*SWITCHES, "untempered")},
    "all_four": dict.fromkeys(SWITCHES, True),
    **{regulariser: {"regulariser": regulariser} for regulariser in REGULARISERS},
    **{procedure: {"procedure": procedure} for procedure in PROCEDURES},
    **GA_VARIANTS,
    **DIFFERENCES,
    "all_differences": {"squashed": True, "shared_noise": True}
    | {name: value for switches in DIFFERENCES.values() for name, value in switches.items()},
    **LONG_SEARCHES,
    "first_generation": {"n_generations": 1},
    "uncapped": {"max_elements": None},
    "tight": {"tight": True},
}


class Run(NamedTuple):
    """What a run is, whichever targets want it."""

    dataset: str
    method: str
    variant: str = "default"
    seed: int = 0
    label_noise: float = 0.0
    attribute_noise: float = 0.0

    def __str__(self) -> str:
        noise = f"labels{self.label_noise:g}-attributes{self.attribute_noise:g}"
        return f"{self.dataset}/{self.method}/{self.variant}-seed{self.seed}-{noise}"


class Block(NamedTuple):
    """Every combination of these, for every seed."""

    datasets: Sequence[str]
    methods: Sequence[str]
    variants: Sequence[str] = ("default",)
    label_noise: Sequence[float] = (0.0,)
    attribute_noise: Sequence[float] = (0.0,)


def _blocks(config: dict[str, Any]) -> dict[str, list[Block]]:
    grid = config["grid"]
    own = {
        task: [name for name, table in config["tables"].items() if table["task"] == task]
        for task in ("classification", "regression")
    }
    small, trio, levels = grid["small"], grid["noisy_small"], grid["label_noise"]
    built_in = small + grid["large"]
    classified = built_in + own["classification"]
    noisy = trio + grid["noisy_large"] + own["classification"]
    regressed = grid["regression"] + own["regression"]
    judged = [level for level in levels if level <= grid["judged_label_noise"]]
    harsh = [grid["control_label_noise"]]
    compared = [*THESIS_METHODS, "linear", *grid["extra_methods"]]
    beside_guided = ["bneat_guided", "linear", "boosting", "forest", *TUNED_BASELINES]
    ablations = [f"no_{idea}" for idea in grid["ablations"]]
    squashed_sets = [name for name in built_in if not name.startswith("mnist")]

    exp2 = Block(classified, [*compared, "bneat_no_evolution"])
    regularised = Block(trio, ["mlp"], ["default", *REGULARISERS], judged)
    return {
        "exp1": [Block(classified, ["bneat", "bneat_no_finetune", "bneat_no_evolution", "linear"])],
        "exp2": [exp2],
        "exp3": [Block(noisy, compared, label_noise=levels)],
        "exp4": [Block(classified, [*THESIS_METHODS, "mlp_ensemble"])],
        "ga": [
            Block(["credit_a", "credit_b"], ["ga"], ["default", *GA_VARIANTS]),
            Block(["credit_a", "credit_b"], ["linear", "bneat"]),
            Block(["credit"], ["bneat", "linear", "ga"]),
            Block(built_in, ["ga", *exp2.methods]),
        ],
        "regression": [Block(regressed, [*THESIS_METHODS, "linear"])],
        "appendix": [
            Block(small, ["bneat"], ["default", *PROCEDURES]),
            Block(small, ["bneat_no_finetune", "mlp"]),
            Block(trio, THESIS_METHODS, attribute_noise=[0.0, *grid["attribute_noise"]]),
            Block(trio, ["bneat"], label_noise=judged),
            regularised,
        ],
        "discrepancies": [
            Block(trio, THESIS_METHODS, ["default", "squashed", "all_four"], judged),
            Block(trio, ["mlp", "bmlp"], ["last_epoch"], judged),
            Block(trio, ["neat", "bneat"], ["clean_finetune"], judged),
            Block(trio, ["bmlp", "bneat"], ["shared_noise", "untempered"], judged),
            Block(grid["noisy_large"], ["bmlp", "neat", "bneat"], ["default", "squashed"]),
            Block(grid["noisy_large"], ["bneat"], ["shared_noise", *DIFFERENCES, "all_differences"]),
            Block(squashed_sets, ["bneat", "bneat_no_finetune"], ["squashed"]),
            regularised,
        ],
        "long_search": [
            Block(grid["long_search"], ["bneat"], list(LONG_SEARCHES)),
            Block(grid["long_search"], ["bneat_no_evolution", "mlp", "bmlp"]),
        ],
        "posterior": [Block(grid["posterior"], ["posterior"], INFERENCES)],
        "guided": [
            Block(classified + regressed, [*beside_guided, "dense_pruned", "mlp", "bmlp", "bneat"]),
            Block(
                noisy,
                ["bneat_guided", "linear", "boosting", "forest", "mlp", "bmlp", "bneat"],
                label_noise=levels,
            ),
            Block(noisy, TUNED_BASELINES, label_noise=harsh),
            Block(noisy, ["bneat_guided", "dense_pruned"], label_noise=harsh),
            Block(
                grid["largest"],
                ["bneat_guided", "dense_pruned", "linear", "linear_tuned", "boosting", "forest"],
            ),
            Block(built_in, ["bneat_guided"], ["uncapped"]),
            Block(grid["ablated"], ["bneat_guided"], ablations),
            Block(grid["ablated_noisy"], ["bneat_guided"], ablations, harsh),
        ],
        "suite": [
            Block(grid["suite"], ["bneat_guided"], ["default", "first_generation", "tight", *ablations]),
            Block(grid["suite"], ["dense_pruned"], ["tight"]),
            Block(grid["suite"], ["catboost", "boosting", *TUNED_BASELINES, "bneat"]),
        ],
    }


def wanted_runs(config: dict[str, Any]) -> dict[Run, tuple[str, ...]]:
    """Every run of the study, narrowed by `datasets` and `methods`, with the targets that want it."""
    wanted: dict[Run, tuple[str, ...]] = {}
    for target, blocks in _blocks(config).items():
        for block in blocks:
            for dataset, method, variant, labels, attributes in product(*block):
                if dataset in (config["datasets"] or [dataset]) and method in (config["methods"] or [method]):
                    unseeded = Run(dataset, method, variant, 0, float(labels), float(attributes))
                    for run in (unseeded._replace(seed=seed) for seed in seeds_of(config, unseeded)):
                        if target not in wanted.setdefault(run, ()):
                            wanted[run] += (target,)
    return dict(sorted(wanted.items()))


def whole_of(run: Run) -> Run:
    """The run whose training this one shares: itself, unless it is a part of another or looks at one."""
    if run.method == "bneat_no_finetune":
        return run._replace(method="bneat")
    if run.method == "mlp_ensemble":
        return run._replace(method="mlp_tuned")
    if run.method == "posterior":
        return run._replace(variant="hmc")
    if run.variant in LONG_SEARCHES:
        return run._replace(variant="search_x1")
    if run.method == "dense_pruned":
        return run._replace(method="bneat_guided")
    if run.variant in ("last_epoch", "clean_finetune") or (run.method, run.variant) == ("mlp", "all_four"):
        return run._replace(variant="default")
    return run


def section_for(config: dict[str, Any], section: str, dataset: str) -> dict[str, Any]:
    return config[section] | config["per_dataset"].get(dataset, {}).get(section, {})


def run_settings(config: dict[str, Any], run: Run) -> dict[str, Any]:
    """The method's section of the config, then the data set's entries for it, then the variant's."""
    if is_custom(run.method):
        return config["custom"] | {
            name: section_for(config, name, run.dataset) for name in ("neat", "guided")
        }
    section = METHODS[run.method].section
    settings = section_for(config, section, run.dataset) if section else {}
    if section == "neat" and config.get("device", "cpu") != "cpu":  # a CPU run's digest names no device
        settings = {"device": config["device"]} | settings
    if run.method == "posterior":
        return section_for(config, "neat", run.dataset) | settings | {"inference": run.variant}
    if run.method == "bmlp":
        evolved = section_for(config, "neat", run.dataset)
        settings |= {key: evolved[key] for key in ("beta", "std_init_mean")}
    if run.variant.startswith("no_"):
        return settings | {"without": [run.variant.removeprefix("no_")]}
    if (run.method, run.variant) == ("mlp", "all_four"):  # the author's code does not squash the MLP's loss
        return settings | VARIANTS["last_epoch"]
    return settings | VARIANTS[run.variant]
