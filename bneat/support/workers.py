"""Threads over genomes, and the clock that can stop them."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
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
        self._n_threads = n_jobs if n_jobs > 0 else max(1, _usable_cores() + 1 + n_jobs)
        self._pool = ThreadPoolExecutor(self._n_threads)  # it starts a thread only when one is needed
        self.deadline = math.inf  # on time.monotonic's clock
        self.interrupted = False

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        self.deadline = -math.inf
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
        """For tasks that watch the clock themselves.

        Each thread, this one too, takes the next task as it ends one. A future per task would wake the
        waiting thread each time, and so take the GIL and a core from those that work.
        """
        waiting = deque(enumerate(zip(*items)))  # noqa: B905  # like `map`, it ends with the shortest
        results: list[Any] = [None] * len(waiting)

        def work() -> None:
            try:
                for index, arguments in _taken_from(waiting):
                    results[index] = function(*arguments)
            finally:
                waiting.clear()  # after an error or Ctrl-C, no thread starts another task

        helpers = [self._pool.submit(work) for _ in range(min(self._n_threads, len(waiting)) - 1)]
        work()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        return results


def _taken_from(queue: deque[Any]) -> Iterator[Any]:
    with suppress(IndexError):  # another thread may empty it at any moment
        while True:
            yield queue.popleft()
