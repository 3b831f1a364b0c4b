"""Reading the study's configuration, and naming what is wrong with it before any job starts."""

import difflib
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from bneat.settings import settings_for
from bneat.study import comparison
from bneat.study.comparison import SECTION_PRESETS
from bneat.study.data.datasets import DATASETS
from bneat.study.digests import PROJECT, defined_names
from bneat.study.grid import TARGETS, Run, run_settings, section_for
from bneat.study.methods import METHODS, is_custom

FULL_CONFIG = PROJECT / "config" / "config.yaml"
QUICK_CONFIG = PROJECT / "config" / "quick.yaml"
SCHEMA = PROJECT / "workflow" / "schemas" / "config.schema.yaml"
DATASET_LISTS = (
    *("small", "large", "largest", "regression"),
    *("noisy_small", "noisy_large", "ablated", "ablated_noisy"),
    *("long_search", "posterior", "suite"),
)
WORDS = {"true": True, "false": False, "null": None, "none": None}


class ConfigError(ValueError):
    pass


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(changes, Mapping)):
        return changes
    return {**base, **{key: _merged(base.get(key), value) for key, value in changes.items()}}


def _typed(value: Any) -> Any:
    """Snakemake leaves all inside `--config key={...}` as text, and YAML takes 1e-4 for text too."""
    if isinstance(value, Mapping):
        return {str(key): _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    if isinstance(value, str):
        for number in (int, float):
            with suppress(ValueError):
                return number(value)
        return WORDS.get(value.lower(), value)
    return value


def _normalised(config: dict[str, Any]) -> dict[str, Any]:
    typed = _typed(config) | {"name": str(config["name"])}
    for key in ("targets", "datasets", "methods", "compare"):
        if isinstance(typed[key], str):
            typed[key] = [typed[key]]
    # In a run's name, a colon would be taken for the start of a variant.
    for section, key in ((typed, "methods"), (typed, "compare"), (typed["grid"], "extra_methods")):
        if isinstance(section, dict) and isinstance(section[key], list):
            section[key] = [
                name.replace(":", ".") if isinstance(name, str) else name for name in section[key]
            ]
    if isinstance(config["tables"], Mapping):
        for name, table in config["tables"].items():
            if isinstance(table, Mapping):  # column names stay text, however they look
                options = {key: _typed(table[key]) for key in ("verbatim", "header_row") if key in table}
                typed["tables"][str(name)] = {"task": "classification", **table, **options}
    return typed | ({"mirror": True} if os.environ.get("BNEAT_MIRROR", "0") not in ("", "0") else {})


def _unknown(place: str, names: Iterable[str], known: Iterable[str], kind: str = "key") -> Iterator[str]:
    options = sorted(known)
    for name in names:
        if name not in options:
            close = difflib.get_close_matches(name, options, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"there are: {', '.join(options)}"
            yield f"{place}: unknown {kind} {name!r}; {hint}"


def _not_finite(place: str, value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _not_finite(f"{place}.{key}".lstrip("."), item)
    elif isinstance(value, float) and not math.isfinite(value):
        yield f"{place}: {value} is not a finite number"


def _schema_problems(config: dict[str, Any]) -> Iterator[str]:
    base = jsonschema.Draft202012Validator
    # JSON Schema takes 3.0 for an integer, and range() does not.
    types = base.TYPE_CHECKER.redefine("integer", lambda _, value: type(value) is int)
    validator = jsonschema.validators.extend(base, type_checker=types)(yaml.safe_load(SCHEMA.read_text()))
    for error in validator.iter_errors(config):
        place = ".".join(map(str, error.absolute_path)) or "the config"
        if error.validator == "additionalProperties":
            yield from _unknown(place, error.instance, error.schema["properties"])
        else:
            yield f"{place}: {error.message}"
    yield from _not_finite("", config)


def _method_problems(place: str, names: list[str]) -> Iterator[str]:
    for name in names:
        module, _, function = name.rpartition(".")
        if not is_custom(name):
            yield from _unknown(place, [name], METHODS, "method")
        elif not re.fullmatch(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)+", name):
            yield f"{place}: name your own method as module:function, such as ideas.knn:fit for ideas/knn.py"
        else:
            try:
                yield from _unknown(f"{place}: {module}", [function], defined_names(module), "function")
            except ValueError as error:
                yield f"{place}: {error}"


def _name_problems(config: dict[str, Any]) -> Iterator[str]:
    datasets = [*DATASETS, *config["tables"]]
    if config["name"].lower() == "published":
        yield "name: results/published/ is written by `snakemake publish` alone"
    for name in config["tables"]:
        if name in DATASETS or name in METHODS:
            yield f"tables: {name!r} is the name of a built-in data set or method"
    yield from _unknown("datasets", config["datasets"] or [], datasets, "data set")
    yield from _unknown("per_dataset", config["per_dataset"], datasets, "data set")
    for key in DATASET_LISTS:
        yield from _unknown(f"grid.{key}", config["grid"][key], DATASETS, "data set")
        for name in config["grid"][key]:
            if (
                key not in ("ablated", "posterior", "suite")
                and name in DATASETS
                and DATASETS[name].is_regression != (key == "regression")
            ):
                yield f"grid.{key}: {name!r} is {'not ' * (key == 'regression')}a regression data set"
    yield from _unknown("targets", config["targets"] or [], TARGETS, "target")
    yield from _unknown("jobs.at_most", config["jobs"]["at_most"], [*TARGETS, comparison.COMPARE], "target")
    yield from _method_problems("methods", config["methods"] or [])
    yield from _method_problems("compare", config["compare"])
    yield from _method_problems("grid.extra_methods", config["grid"]["extra_methods"])
    yield from _unknown("jobs.runs_per_job", config["jobs"]["runs_per_job"], ["default", *METHODS, *datasets])


def _settings_problems(config: dict[str, Any]) -> Iterator[str]:
    """The library is the judge of what the evolved methods accept."""
    for section, preset in SECTION_PRESETS.items():
        places = {section: config[section]}
        for name in config["per_dataset"]:
            places[f"per_dataset.{name}.{section}"] = section_for(config, section, name)
        if section == "guided":
            places["grid.ablations"] = config[section] | {"without": config["grid"]["ablations"]}
        for place, values in places.items():
            try:
                settings_for(preset, **values)
            except (TypeError, ValueError) as error:
                yield f"{place}: {error}"
                break  # each data set would repeat what is wrong with the section


def _comparison_problems(config: dict[str, Any]) -> Iterator[str]:
    for key in config["sweep"]:
        section, _, name = key.partition(".")
        if key not in comparison.NOISES and not (name and section in comparison.SECTIONS):
            yield f"sweep: {key!r} is neither a kind of noise nor a section's setting, such as neat.pop_size"
            return
    points, methods = comparison.points(config), comparison.methods(config)
    if comparison.is_asked_for(config) and len(points) * len(methods) < 2:
        yield "compare: it takes two methods, or a sweep with two values"
    for swept in comparison.swept_configs(config).values():
        if problems := list(_schema_problems(swept)) or list(_settings_problems(swept)):
            yield from (f"sweep: {problem}" for problem in problems)
            return
    runs = [Run(dataset, method) for dataset in comparison.datasets(config) for method in methods]
    for key, values in config["sweep"].items():
        if key not in comparison.NOISES and len(values) > 1:
            first, second = (comparison.config_at(config, {key: value}) for value in values[:2])
            if all(run_settings(first, run) == run_settings(second, run) for run in runs):
                yield f"sweep: {key} changes none of the methods {', '.join(methods)}"


def load_config(*files: Path, **changes: Any) -> dict[str, Any]:
    """config/config.yaml, overlaid with the files and then the changes, and checked."""
    config: dict[str, Any] = {}
    for overlay in (*(yaml.safe_load(file.read_text()) for file in (FULL_CONFIG, *files)), changes):
        config = _merged(config, overlay or {})
    config = _normalised(config)
    for check in (_schema_problems, _name_problems, _settings_problems, _comparison_problems):
        if problems := list(check(config)):
            raise ConfigError("\n  ".join(["the configuration is not valid:", *problems]))
    return config
