"""The loop as a user runs it: resumed from a checkpoint, saved, reported, and stopped by time or Ctrl-C."""

import math
import time
from collections.abc import Callable

import numpy as np

from bneat.evolution.checkpoint import Checkpoint
from bneat.evolution.loop import Operators, State, generations
from bneat.evolution.speciation import SpeciationRule
from bneat.support.workers import OutOfTimeError, Workers

_SECONDS_BETWEEN_SAVES = 1.0

Report = Callable[[dict[str, float]], None]


def starting_point(store: Checkpoint | None, rng: np.random.Generator | None) -> tuple[int, State | None]:
    """The seed and the saved state, if any. Without `rng` the seed is the checkpoint's, or a fresh one."""
    given = None if rng is None else int(rng.integers(2**62))
    if store and (saved := store.load(given)):
        return saved
    return int(np.random.default_rng().integers(2**62)) if given is None else given, None


def search(
    operators: Operators,
    state: State | None,
    seed: int,
    workers: Workers,
    *,
    speciation: SpeciationRule | None = None,
    store: Checkpoint | None = None,
    report: Report | None = None,
    target_fitness: float = math.inf,
) -> State | None:
    """The last whole generation when the budget or the time is spent, at the target, or at Ctrl-C."""
    saved_at = time.monotonic()
    coming = generations(operators, seed, workers, state, speciation)
    try:
        while (state is None or state.fitness.max() < target_fitness) and (latest := next(coming, None)):
            state = latest
            if store and time.monotonic() > saved_at + _SECONDS_BETWEEN_SAVES:
                store.save(seed, state)
                saved_at = time.monotonic()
            if report:
                report(state.history[-1])
    except OutOfTimeError:
        pass
    except KeyboardInterrupt:
        workers.interrupted = True
    finally:  # also when a user's function has failed, so that no whole generation is lost
        if store and state:
            store.save(seed, state)
    return state
