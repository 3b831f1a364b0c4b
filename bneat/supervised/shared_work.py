"""Work that several runs on the same rows and seed have in common, done once."""

import time
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")


class SharedWork:
    def __init__(self) -> None:
        self._done: dict[Hashable, tuple[Any, float]] = {}
        self._adjustment = 0.0

    def clock(self) -> float:
        """CPU seconds, as if no run had shared anything: each is timed for what it would cost alone."""
        return time.process_time() + self._adjustment

    def once(self, key: Hashable, compute: Callable[[], Result], *, is_own_cost: bool = True) -> Result:
        """`compute()`, unless this key has it. A control that only looks at a fit does not pay for it."""
        if key not in self._done:
            started = self.clock()
            self._done[key] = compute(), self.clock() - started
            self._adjustment -= self._done[key][1]
        result, seconds = self._done[key]
        self._adjustment += seconds * is_own_cost
        return result
