import threading

from hypothesis import given
from hypothesis import strategies as st

from tests.support.daemon import eventually
from wikitend.service.changed_files import WaitingPaths
from wikitend.service.task_queue import Task, TaskQueue
from wikitend.service.turns import Turns


def test_a_failing_task_is_reported_once_waits_and_holds_up_no_other():
    said, done = [], []
    broken, sound = Task("divide", lambda: 1 / 0), Task("count", lambda: done.append(1))
    queue = TaskQueue([broken, sound], said.append)
    queue.plan(broken)
    queue.plan(sound)
    waits = []
    for _ in range(4):
        while task := queue.next(lambda _: True)[0]:
            queue.attempt(task)
        waits.append(queue.next(lambda _: True)[1])
        queue.retry_now()
    assert done == [1]
    assert len(said) == 1 and said[0].startswith("Could not divide")
    assert 0 < waits[0] < waits[-1]


def test_a_waiting_command_goes_before_the_next_task():
    turns, order = Turns(), []

    def command():
        with turns.command():
            order.append("command")

    with turns.task():
        threading.Thread(target=command).start()
        eventually(lambda: turns._waiting)
    with turns.task():
        order.append("task")
    assert order == ["command", "task"]


@given(st.lists(st.text(max_size=1)), st.lists(st.text(max_size=1)))
def test_each_path_is_taken_once_and_only_when_quiet(touched, put_back):
    waiting = WaitingPaths()
    waiting.touch(touched)
    waiting.put_back(put_back)
    assert sorted(waiting.take(quiet=1e12)) == sorted(set(put_back) - set(touched))
    assert sorted(waiting.take(quiet=0)) == sorted(set(touched))
    assert not waiting


def test_a_single_run_keeps_the_order_and_waits_for_nothing():
    done = []

    def ingest():
        done.append("ingest")
        queue.plan(first, delay=0 if len(done) < 3 else 1e-9)
        queue.hold(second, 1000)

    first, second = Task("ingest", ingest), Task("lint", lambda: done.append("lint"))
    queue = TaskQueue([first, second], print)
    queue.run_once()
    assert done == ["ingest", "ingest", "ingest", "lint"]


def test_a_task_that_waits_for_something_stays_planned():
    busy = [True]
    queue = TaskQueue([task := Task("lint", list, waits=lambda: bool(busy))], print)
    queue.plan(task)
    assert queue.next(bool)[0] is None
    busy.clear()
    assert queue.next(bool)[0] is task
