"""The settings that both presets have, and how any setting is checked."""

import math
import numbers
from dataclasses import dataclass, field, fields
from typing import Any, get_args

import numpy as np

DEVICES = ("cpu", "cuda")


def bounded(default: Any, low: float = -math.inf, high: float = math.inf) -> Any:
    return field(default=default, metadata={"range": (low, high)})


def one_of(default: Any, *others: Any) -> Any:
    return field(default=default, metadata={"choices": (default, *others)})


@dataclass(frozen=True)
class SearchSettings:
    """Names and defaults follow the thesis's Table B.1. docs/method.md explains each one."""

    parallel_evaluation: bool = True
    n_processes: int = bounded(1, 1)  # threads here; results do not depend on it
    is_fine_tuning: bool = True
    n_generations: int = bounded(150, 1)
    pop_size: int = bounded(50, 1)
    n_species: int = bounded(5, 1)
    max_stagnation: int = bounded(30, 1)
    elitism: int = bounded(2, 0)
    min_species_size: int = bounded(2, 1)
    survival_threshold: float = bounded(0.2, 0, 1)
    max_elements: int | None = bounded(None, 1)
    device: str = field(default="cpu", metadata={"choices": DEVICES}, kw_only=True)

    @property
    def n_threads(self) -> int:
        return self.n_processes if self.parallel_evaluation else 1

    def __post_init__(self) -> None:
        for each in fields(self):
            value, kinds = getattr(self, each.name), get_args(each.type) or (each.type,)
            if value is not None or type(None) not in kinds:
                object.__setattr__(self, each.name, checked(each.name, value, kinds[0], each.metadata))
        if self.pop_size < self.n_species * self.min_species_size:
            raise ValueError(
                f"pop_size ({self.pop_size}) must be at least n_species ({self.n_species})"
                f" × min_species_size ({self.min_species_size})"
            )


def checked(name: str, value: Any, kind: Any, limits: Any) -> Any:
    """The value as a plain Python one, so that kernels see one type per setting."""
    if "choices" in limits and value not in limits["choices"]:
        raise ValueError(f"{name} must be one of {list(limits['choices'])}, got {value!r}")
    if kind is bool:
        if not isinstance(value, bool | np.bool_):
            raise ValueError(f"{name} must be true or false, got {value!r}")
        return bool(value)
    if kind not in (int, float):
        return value
    wanted, noun = (numbers.Integral, "a whole number") if kind is int else (numbers.Real, "a finite number")
    if isinstance(value, bool) or not isinstance(value, wanted) or not math.isfinite(value):
        raise ValueError(f"{name} must be {noun}, got {value!r}")
    low, high = limits.get("range", (-math.inf, math.inf))
    if not low <= value <= high:
        allowed = f"at least {low}" if high == math.inf else f"between {low} and {high}"
        raise ValueError(f"{name} must be {allowed}, got {value!r}")
    return kind(value)
