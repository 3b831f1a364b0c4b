"""Threads over genomes, and the clock that can stop them."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")
Turns = Generator[None, None, Result]


class OutOfTimeError(Exception):
    pass


def _usable_cores() -> int:
    from joblib import cpu_count  # slow to import; it respects the affinity and a container's quota

    return cpu_count()


class Workers:
    """Kernels release the GIL, so plain threads share the data and still run side by side.

    Parameters
    ----------
    n_jobs : int
        How many threads; -1 for all the cores that this process may use, -2 for all but one.
    """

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
        """For tasks that watch the clock themselves."""

        def in_one_turn(*arguments: Any) -> Turns[Result]:
            yield from ()
            return function(*arguments)

        return self.take_turns(map(in_one_turn, *items))

    def take_turns(self, tasks: Iterable[Turns[Result]]) -> list[Result]:
        """What each generator returns.

        A task that yields waits behind the others, so that a few long ones keep all threads busy to the
        end. Under a deadline it goes on instead, so that the first ones get done.

        Each thread, this one too, takes its next task from one queue. A future per task would wake the
        waiting thread each time, and so take the GIL and a core from those that work.
        """
        waiting = deque(enumerate(tasks))
        results: list[Any] = [None] * len(waiting)
        put_back = waiting.append if self.deadline == math.inf else waiting.appendleft
        failed = threading.Event()

        def work() -> None:
            while not failed.is_set():
                try:
                    index, task = waiting.popleft()
                except IndexError:
                    return
                try:
                    next(task)
                    put_back((index, task))
                except StopIteration as end:
                    results[index] = end.value
                except BaseException:
                    failed.set()
                    raise

        helpers = [self._pool.submit(work) for _ in range(min(self._n_threads, len(waiting)) - 1)]
        try:
            work()
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
        finally:
            failed.set()  # after Ctrl-C too, no thread starts another task
        return results
