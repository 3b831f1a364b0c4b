"""Threads over genomes, and the clock that can stop them."""

import math
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")


class OutOfTimeError(Exception):
    pass


def _usable_cores() -> int:
    from joblib import cpu_count  # slow to import; it respects the affinity and a container's quota

    return cpu_count()


class Workers:
    """Kernels release the GIL, so plain threads share the data and still run side by side."""

    def __init__(self, n_jobs: int = 1) -> None:
        if n_jobs == 0:
            raise ValueError("n_jobs must not be 0; use 1 for one thread or -1 for all cores")
        count = n_jobs if n_jobs > 0 else max(1, _usable_cores() + 1 + n_jobs)
        self._pool = ThreadPoolExecutor(count) if count > 1 else None
        self.deadline = math.inf  # on time.monotonic's clock
        self.interrupted = False

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        self.deadline = -math.inf
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def should_stop(self) -> bool:
        return self.interrupted or time.monotonic() > self.deadline

    def check(self) -> None:
        if self.should_stop():
            raise OutOfTimeError

    def map(self, function: Callable[..., Result], *items: Iterable[Any]) -> list[Result]:
        """All results in order, or OutOfTimeError as soon as a task would start too late."""

        def guarded(*arguments: Any) -> Result:
            self.check()
            return function(*arguments)

        return self.map_all(guarded, *items)

    def map_all(self, function: Callable[..., Result], *items: Iterable[Any]) -> list[Result]:
        """For tasks that watch the clock themselves."""
        return list((self._pool.map if self._pool else map)(function, *items))
