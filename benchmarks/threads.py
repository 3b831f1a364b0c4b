"""A whole Spambase run on one thread and on two, beside two independent processes."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from statistics import median

from benchmarks.common import THESIS, seconds, spambase, whole_run
from bneat.evolution.thesis.operators import ThesisOperators

ROUNDS = 5


@cache
def operators() -> ThesisOperators:
    ready = ThesisOperators.of(spambase(), THESIS)
    whole_run(
        replace(ready, settings=replace(THESIS, n_generations=2, epochs_fine_tuning=1))
    )  # loads kernels
    return ready


def run_seconds(n_threads: int) -> float:
    ready = operators()
    return seconds(lambda: whole_run(ready, n_threads))


def main() -> None:
    """The three take turns, so that a change in the machine's speed touches all alike."""
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn"), operators) as pool:
        # Each process times its own run, and their mean leaves out the wait for the slower one.
        rounds = [
            (run_seconds(1), run_seconds(2), sum(pool.map(run_seconds, (1, 1))) / 2) for _ in range(ROUNDS)
        ]
    one, two, side_by_side = map(median, zip(*rounds, strict=True))
    shares = sorted(pair / 2 / threads for _, threads, pair in rounds)
    print(f"150 generations and fine-tuning, median of {ROUNDS}: {one:.2f} s on one thread")
    print(f"  two threads     {two:6.2f} s for one run,  {one / two:.2f}× the speed")
    print(f"  two processes   {side_by_side:6.2f} s for two runs, {2 * one / side_by_side:.2f}× the speed")
    print(f"  threads reach {median(shares):.0%} of that ({shares[0]:.0%} to {shares[-1]:.0%})")


if __name__ == "__main__":
    main()
