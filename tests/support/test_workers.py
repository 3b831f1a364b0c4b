import math
import os
import threading
import time

import pytest

from bneat.support.workers import OutOfTimeError, Workers


def threads_used(n_jobs):
    with Workers(n_jobs) as workers:
        return len(set(workers.map(lambda _: time.sleep(0.005) or threading.get_ident(), range(20))))


def test_all_cores_means_those_that_the_process_may_use():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    try:
        assert threads_used(-1) == 1
    finally:
        os.sched_setaffinity(0, allowed)


def test_as_many_tasks_as_threads_run_at_once_and_results_keep_their_order():
    together = threading.Barrier(3, timeout=30)
    with Workers(3) as workers:
        assert workers.map(lambda a, b: (together.wait(), a * b)[1], range(6), range(1, 7)) == [
            0,
            2,
            6,
            12,
            20,
            30,
        ]
        assert workers.map(abs, []) == []
    assert threads_used(2) <= 2


def test_a_task_may_use_the_workers_itself():
    with Workers(2) as workers:
        assert workers.map(lambda count: sum(workers.map(abs, range(count))), range(5)) == [0, 0, 1, 3, 6]


@pytest.mark.parametrize("on_main_thread", [True, False])
def test_an_error_on_any_thread_is_raised_and_ends_the_rest(on_main_thread):
    together, started = threading.Barrier(2, timeout=30), []

    def task(index):
        started.append(index)
        if index < 2:
            together.wait()
        if (threading.current_thread() is threading.main_thread()) == on_main_thread:
            raise IndexError("the task's own")
        time.sleep(0.01)

    with pytest.raises(IndexError, match="own"), Workers(2) as workers:
        workers.map(task, range(1000))
    assert len(started) < 1000


def test_no_task_starts_after_the_deadline():
    workers = Workers()
    workers.deadline = time.monotonic() - 1
    with pytest.raises(OutOfTimeError):
        workers.map(abs, [1])
    assert workers.map_all(abs, [-1]) == [1]


@pytest.mark.parametrize(("seconds_left", "expected"), [(math.inf, "ababa"), (1000, "aaabb")])
def test_tasks_take_turns_unless_there_is_a_deadline(seconds_left, expected):
    order, workers = [], Workers()
    workers.deadline = time.monotonic() + seconds_left

    def task(name, n_turns):
        for _ in range(n_turns):
            order.append(name)
            yield
        return name

    assert workers.take_turns([task("a", 3), task("b", 2)]) == ["a", "b"]
    assert "".join(order) == expected
