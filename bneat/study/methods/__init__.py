"""The registry of methods. Each is a function of that name in a module here, imported only when run."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import numpy as np

    from bneat.learning import Fitted, TrainingData


class Method(NamedTuple):
    module: str
    section: str | None = None  # of the config; it holds the method's settings

    @property
    def path(self) -> str:
        return f"{__name__}.{self.module}"


METHODS = {
    "mlp": Method("mlp", "mlp"),
    "bmlp": Method("mlp", "mlp"),
    "neat": Method("neat", "neat"),
    "bneat": Method("neat", "neat"),
    "bneat_no_finetune": Method("neat", "neat"),
    "bneat_no_evolution": Method("neat", "neat"),
    "ga": Method("ga", "ga"),
    "bneat_guided": Method("guided", "guided"),
    "dense_pruned": Method("guided", "guided"),
    "linear": Method("peers", "peers"),
    "boosting": Method("peers", "peers"),
    "forest": Method("peers", "peers"),
}


def load_method(name: str) -> Callable[["TrainingData", dict[str, Any], "np.random.Generator"], "Fitted"]:
    return getattr(import_module(METHODS[name].path), name)
