"""What the benchmarks share: the Spambase task and a fair way to time."""

import time
from collections.abc import Callable
from pathlib import Path

from bneat.settings import Settings
from bneat.study.data.datasets import build_dataset
from bneat.study.data.splits import Protocol, choose_rows, make_split
from bneat.supervised.interface import TrainingData

THESIS = Settings(beta=1e-5)  # Table B.1, with Spambase's β


def spambase() -> TrainingData:
    """The study's first split."""
    dataset = build_dataset("spambase", Path(__file__).parents[1] / "data" / "mirror")
    return make_split(dataset, choose_rows(dataset, 0, Protocol()), 0, Protocol()).training


def best_seconds(task: Callable[[], object], repeats: int = 3) -> float:
    """The shortest wall time of some runs, which also leaves compilation out."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        task()
        times.append(time.perf_counter() - started)
    return min(times)
