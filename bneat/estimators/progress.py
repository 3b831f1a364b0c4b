"""A line on standard error that tells how far a fit is."""

import sys
import time


class Progress:
    """A terminal's line is rewritten in place. A log gets a new line every few seconds."""

    def __init__(self, n_generations: int) -> None:
        self._n_generations = n_generations
        self._in_place = sys.stderr.isatty()
        self._started = time.monotonic()
        self._next_at = self._started
        self._unshown = ""

    def __call__(self, row: dict[str, float]) -> None:
        now = time.monotonic()
        self._unshown = (
            f"generation {row['generation']:.0f}/{self._n_generations}: "
            f"best fitness {row['best_fitness']:.4f} with {row['best_elements']:.0f} elements, "
            f"{now - self._started:.0f} s"
        )
        if now >= self._next_at:
            self._next_at = now + (0.1 if self._in_place else 5.0)
            self._show()

    def _show(self) -> None:
        sys.stderr.write(f"\r{self._unshown}\x1b[K" if self._in_place else f"{self._unshown}\n")
        sys.stderr.flush()
        self._unshown = ""

    def close(self) -> None:
        if self._unshown:
            self._show()
        if self._in_place:
            sys.stderr.write("\n")
