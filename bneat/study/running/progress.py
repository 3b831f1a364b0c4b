"""What a call tells its user: how much training is ahead, and how far it has come."""

import sys
import threading
import time
from functools import cached_property

from bneat.study.grid import Run
from bneat.study.plan import Study
from bneat.study.running.costs import Costs

SECONDS_BETWEEN_LINES = 20
_SHARE_FOR_A_PACE = 0.1  # of the training; less says too little


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def duration(seconds: float) -> str:
    minutes = max(1, round(seconds / 60))
    return f"{minutes} min" if minutes < 120 else f"{minutes / 60:.1f} h"


class Progress:
    """Of the training that the targets still need, on `cores` cores."""

    def __init__(self, study: Study, targets: list[str], cores: int) -> None:
        self.study, self.targets, self.cores = study, targets, cores
        waiting = [job for job in study.jobs_for(*targets) if not study.manifest(job.name).exists()]
        undone = set(study.undone([run for job in waiting for run in job.runs]))
        self._left: dict[str, list[Run]] = {
            job.name: runs for job in waiting if (runs := [run for run in job.runs if run in undone])
        }
        self.n_left = len(undone)
        self._first_status: tuple[float, float] | None = None  # its time, and the share done by then

    @cached_property
    def _costs(self) -> Costs:
        return Costs(self.study)

    @cached_property
    def _seconds(self) -> dict[str, float]:
        return {name: self._costs.of_job(runs) for name, runs in self._left.items()}

    def forecast(self) -> str:
        wanted = self.study.runs(*self.targets)
        n_reused = sum(map(self.study.is_reused, wanted))
        reused = f" {n_reused:,} published runs count as done." if n_reused else ""
        if not self.n_left:
            return f"No run is left to train.{reused}"
        text = f"{self.n_left:,} runs are left to train"
        if not self._costs:
            return f"{text}. None like them has been timed yet.{reused}"
        total = sum(self._seconds.values())
        wall = max(total / self.cores, *self._seconds.values())
        cores = f"{self.cores} cores" if self.cores > 1 else "one core"
        text += f": about {duration(wall)} on {cores} ({duration(total)} of CPU)."
        n_guessed = sum(not self._costs.is_timed(run) for runs in self._left.values() for run in runs)
        if n_guessed:
            text += f" {n_guessed:,} of them have never been timed, and are guessed."
        return text + reused

    def status(self, elapsed: float) -> str | None:
        """None until a job has ended.

        The time left follows the pace since the first status, and so leaves out preparing and compiling.
        """
        ended = [name for name in self._left if self.study.manifest(name).exists()]
        if not ended:
            return None
        n_done = sum(len(self._left[name]) for name in ended)
        share = sum(self._seconds[name] for name in ended) / sum(self._seconds.values())
        since, share_then = self._first_status = self._first_status or (elapsed, share)
        text = f"Trained {n_done:,} of {self.n_left:,} runs in {duration(elapsed)}"
        if n_done == self.n_left or share - share_then < _SHARE_FOR_A_PACE:
            return f"{text}."
        return f"{text}, and about {duration((elapsed - since) * (1 - share) / (share - share_then))} to go."

    def show(self) -> None:
        """Print the status from now on, whenever a job has ended."""

        def watch() -> None:
            started, n_waiting = time.monotonic(), len(self._left)
            while n_waiting:
                time.sleep(SECONDS_BETWEEN_LINES)
                before, n_waiting = n_waiting, sum(not self.study.manifest(n).exists() for n in self._left)
                if n_waiting < before and (status := self.status(time.monotonic() - started)):
                    say(status)

        threading.Thread(target=watch, daemon=True).start()
