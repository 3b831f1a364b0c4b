"""Methods from outside the package, which the config names as `module:function`."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from bneat.evolution.custom import adapter_for, role_of
from bneat.settings import GuidedSettings
from bneat.study.methods import neat
from bneat.study.methods.evolved import as_fitted, fit_on, thesis_protocol
from bneat.supervised.interface import Fitted, TrainingData

MethodFunction = Callable[[TrainingData, dict[str, Any], np.random.Generator], Fitted]


def with_operators(*operators: Callable[..., Any], preset: str = "thesis") -> MethodFunction:
    """A method for the study: `bneat` or `bneat_guided`, with your operators and in all else the same.

    Parameters
    ----------
    *operators : callable
        Functions marked with `mutation`, `speciation` or `adapter` from `bneat.evolution.custom`.
    preset : "thesis" or "guided"
    """
    if preset not in ("thesis", "guided"):
        raise ValueError(f"preset must be 'thesis' or 'guided', got {preset!r}")
    adapt = adapter_for(operators)

    def method(data: TrainingData, settings: dict[str, Any], rng: np.random.Generator) -> Fitted:
        if preset == "guided":
            fit = fit_on(data, GuidedSettings(**settings["guided"]), rng, adapt=adapt)
            return as_fitted(fit, {"front": fit.front})
        chosen = neat.algorithm_settings(settings["neat"])
        return neat.summarised(fit_on(data, chosen, rng, adapt=adapt, **thesis_protocol(data)))

    method.unscaled = True  # type: ignore[attr-defined]
    return method


def load_custom(name: str) -> MethodFunction:
    """An operator by itself stands for `bneat` with that operator."""
    module, _, attribute = name.rpartition(".")
    function = getattr(import_module(module), attribute)
    return with_operators(function) if role_of(function) else function
