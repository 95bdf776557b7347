import os
import threading
from itertools import count

import pytest

from adam_label.parallel import WAITING_PER_THREAD, threaded_map, usable_cores


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("items", [0, 1, 50])
def test_every_item_gives_one_result(items, threads):
    assert list(threaded_map(str, range(items), threads)) == [str(item) for item in range(items)]


def test_results_keep_the_items_order_when_a_later_one_ends_first():
    third_began = threading.Event()

    def work(item):
        if item == 0:
            assert third_began.wait(5)
        if item == 2:
            third_began.set()
        return item

    assert list(threaded_map(work, range(3), 2)) == [0, 1, 2]


def test_only_a_few_items_are_taken_ahead_of_the_results():
    items = iter(range(1000))
    results = threaded_map(str, items, 2)
    assert next(results) == "0"
    assert next(items) <= 2 * WAITING_PER_THREAD
    results.close()


def test_a_failure_reaches_the_caller_after_the_results_before_it():
    results = threaded_map(lambda item: 6 // item, [3, 2, 0, 1], 2)
    assert [next(results), next(results)] == [2, 3]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_no_thread_outlives_a_caller_that_stops_early():
    results = threaded_map(lambda _: threading.current_thread(), count(), 2)
    worker = next(results)
    results.close()
    assert not worker.is_alive()


def test_usable_cores_are_those_that_the_process_may_run_on(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 5, 9}, raising=False)
    assert usable_cores() == 3


@pytest.mark.parametrize(("reported", "expected"), [(6, 6), (None, 1)])
def test_a_system_without_affinity_uses_all_its_cores(monkeypatch, reported, expected):
    monkeypatch.delattr(os, "sched_getaffinity", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: reported)
    assert usable_cores() == expected
