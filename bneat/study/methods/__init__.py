"""The registry of methods. Each is a function of that name in a module here, imported only when run."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import numpy as np

    from bneat.supervised.interface import Fitted, TrainingData


class Method(NamedTuple):
    module: str
    section: str | None = None  # of the config; it holds the method's settings
    unscaled: bool = False  # whether it takes rows in their own units, as a user's fit does

    @property
    def path(self) -> str:
        return f"{__name__}.{self.module}"


METHODS = {
    "mlp": Method("mlp", "mlp"),
    "bmlp": Method("mlp", "mlp"),
    "neat": Method("neat", "neat", unscaled=True),
    "bneat": Method("neat", "neat", unscaled=True),
    "bneat_no_finetune": Method("neat", "neat", unscaled=True),
    "bneat_no_evolution": Method("neat", "neat", unscaled=True),
    "ga": Method("ga", "ga"),
    "bneat_guided": Method("guided", "guided", unscaled=True),
    "dense_pruned": Method("guided", "guided", unscaled=True),
    "linear": Method("peers", "peers"),
    "boosting": Method("peers", "peers"),
    "forest": Method("peers", "peers"),
    "catboost": Method("peers", "peers"),
    "linear_tuned": Method("tuned", unscaled=True),
    "mlp_tuned": Method("tuned", "tuned_mlp", unscaled=True),
    "mlp_ensemble": Method("tuned", "tuned_mlp", unscaled=True),
    "posterior": Method("posterior", "posterior"),
}


def is_custom(name: str) -> bool:
    """A user's `module:function` is the method `module.function`."""
    return "." in name


def module_of(name: str, settings: dict[str, Any]) -> str:
    """Appendix C's procedures and the long search have modules of their own."""
    if is_custom(name):
        return name.rpartition(".")[0]
    if "search_multiple" in settings:
        return f"{__name__}.long_search"
    return f"{__name__}.appendix" if "procedure" in settings else METHODS[name].path


def load_method(
    name: str, settings: dict[str, Any] | None = None
) -> Callable[["TrainingData", dict[str, Any], "np.random.Generator"], "Fitted"]:
    if is_custom(name):
        return import_module(f"{__name__}.custom").load_custom(name)
    return getattr(import_module(module_of(name, settings or {})), name)
