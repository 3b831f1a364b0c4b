"""Bayesian-NEAT: tiny Bayesian neural networks, evolved."""

from typing import TYPE_CHECKING, Any

from bneat import old_names
from bneat.version import __version__ as __version__

if TYPE_CHECKING:
    from bneat.estimators import BayesianNEATClassifier, BayesianNEATRegressor, evolve, load

__all__ = ["BayesianNEATClassifier", "BayesianNEATRegressor", "evolve", "load"]

old_names.install()


def __getattr__(name: str) -> Any:
    # scikit-learn and numba take seconds to import, which `bneat --help` and Snakemake should not pay.
    if name in __all__:
        from bneat import estimators

        return getattr(estimators, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
