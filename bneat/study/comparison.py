"""The runs of the target `compare`: some methods, at each point of a sweep."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from bneat.settings import settings_for
from bneat.study.grid import Run, run_settings
from bneat.study.seeds import seeds_of

COMPARE = "compare"
SEEDS = 15  # enough for the study's rule, and no more than the published baselines have on MNIST
NOISES = ("label_noise", "attribute_noise")
SECTION_PRESETS = {"neat": "thesis", "guided": "guided"}
SECTION_METHODS = {
    "neat": "bneat",
    "guided": "bneat_guided",
    "mlp": "mlp",
    "ga": "ga",
    "peers": "forest",
    "tuned_mlp": "mlp_tuned",
}
SECTIONS = (*SECTION_METHODS, "custom")

Point = dict[str, Any]  # a value for each key of the sweep


class Entry(NamedTuple):
    """Where a run stands in the comparison. One run has several places if the sweep does not reach it."""

    method: str
    point: int
    run: Run


def is_asked_for(config: dict[str, Any]) -> bool:
    return bool(config["compare"] or config["sweep"])


def points(config: dict[str, Any]) -> list[Point]:
    """Every combination of the swept values. Without a sweep, one empty point."""
    return [dict(zip(config["sweep"], values, strict=True)) for values in product(*config["sweep"].values())]


def methods(config: dict[str, Any]) -> list[str]:
    """The first is the baseline. A sweep alone runs the main method of the section that it changes."""
    sections = [key.partition(".")[0] for key in config["sweep"]]
    main = [SECTION_METHODS[section] for section in sections if section in SECTION_METHODS]
    return config["compare"] or config["methods"] or list(dict.fromkeys(main)) or ["bneat"]


def datasets(config: dict[str, Any]) -> list[str]:
    return config["datasets"] or list(config["tables"]) or config["grid"]["small"]


def config_at(config: dict[str, Any], point: Point) -> dict[str, Any]:
    """The config with the point's settings, which also beat those of `per_dataset`."""
    for key, value in point.items():
        if key in NOISES:
            continue
        section, _, name = key.partition(".")
        per_dataset = {
            dataset: entry | {section: {k: v for k, v in entry.get(section, {}).items() if k != name}}
            for dataset, entry in config["per_dataset"].items()
            if section in entry
        }
        config = config | {"per_dataset": config["per_dataset"] | per_dataset}
        # A preset's default, spelt out, would make a published run look like another.
        defaults = vars(settings_for(SECTION_PRESETS[section])) if section in SECTION_PRESETS else {}
        if name in config[section] or name not in defaults or defaults[name] != value:
            config = config | {section: config[section] | {name: value}}
    return config


def variant_name(point: Point) -> str:
    text = ",".join(f"{key}={value}" for key, value in point.items() if key not in NOISES)
    return re.sub(r"[^\w.,=+-]+", "_", text)


def swept_configs(config: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """By the variant that stands for a point's settings."""
    return {variant_name(point): config_at(config, point) for point in points(config) if variant_name(point)}


def entries(config: dict[str, Any]) -> Iterator[Entry]:
    if not is_asked_for(config):
        return
    for dataset, method, (index, point) in product(
        datasets(config), methods(config), enumerate(points(config))
    ):
        run = Run(dataset, method, "default", 0, *(float(point.get(key, 0)) for key in NOISES))
        if run_settings(config_at(config, point), run) != run_settings(config, run):
            run = run._replace(variant=variant_name(point))
        for seed in seeds_of(config | {"seeds": config["seeds"] or SEEDS}, Run(dataset, method)):
            yield Entry(method, index, run._replace(seed=seed))
