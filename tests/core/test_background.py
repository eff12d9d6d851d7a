import os
import signal
import time
from contextlib import closing

import pytest

from tests.support.daemon import eventually
from wikitend.core.background import (
    Child,
    ChildDied,
    Limits,
    call_in_child,
    run_program,
    start_child,
    stream_from_child,
)
from wikitend.core.caches import cached, cached_by_word, clear_caches
from wikitend.core.waiting import Backoff
from wikitend.llm.faults import Invalid


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def test_a_child_answers_again_after_an_error_a_crash_and_a_rest():
    with closing(Child(idle_seconds=1)) as child:
        first = child.call(os.getpid)
        with pytest.raises(ValueError, match="invalid literal"):
            child.call(int, "x")
        assert child.call(print, "This is no part of the reply.") is None
        assert child.call(os.getpid) == first != os.getpid()
        with pytest.raises(ChildDied) as died:
            child.call(signal.raise_signal, signal.SIGTERM)
        assert died.value.signal == signal.SIGTERM
        second = child.call(os.getpid)
        eventually(lambda: not is_alive(second))
        assert child.call(os.getpid) not in (first, second)


def test_an_error_of_ours_comes_back_whole():
    error = call_in_child(Invalid, "Claude", "it is empty")
    assert (type(error), error.problem) == (Invalid, "it is empty")
    assert str(error) == str(Invalid("Claude", "it is empty"))


def test_a_stream_that_is_left_early_does_not_spoil_the_next_call():
    with closing(Child()) as child:
        with closing(child.stream(range, 10**9)) as numbers:
            assert next(numbers) == 0
        assert list(child.stream(range, 3)) == [0, 1, 2]
    polled = stream_from_child(map, int, ["1", "x", "3"])
    assert next(polled) is None  # The child is still starting.
    assert next(filter(None, polled)) == 1


def test_limits_end_a_child_that_hangs():
    with pytest.raises(ChildDied):
        call_in_child(time.sleep, 60, limits=Limits(60, 2**30, wait_seconds=0.2))
    with pytest.raises(TimeoutError):
        run_program(["sleep", "60"], seconds=0.1)


def test_a_detached_child_does_its_work_and_tells_how_it_went(tmp_path):
    assert start_child(os.mkdir, tmp_path / "made").result() == 0
    assert start_child(os.mkdir, tmp_path / "made").result() == 1


def test_a_backoff_doubles_to_its_limit_and_counts_failures_during_a_wait_once():
    backoff, waits = Backoff(100, 350), []
    for _ in range(4):
        backoff.failed()
        backoff.failed()
        waits.append(round(backoff.until - time.monotonic(), -1))
        backoff.skip()
    assert waits == [100, 200, 350, 350]
    backoff.failed(at_least=900)
    assert backoff.until - time.monotonic() > 800
    backoff.reset()
    assert not backoff.waiting


def test_a_cache_forgets_when_all_are_cleared():
    fresh = cached(2)(lambda key: object())
    first = fresh(1)
    assert fresh(1) is first
    clear_caches()
    assert fresh(1) is not first


def test_words_are_remembered_until_cleared_but_whole_sentences_are_not():
    fresh = cached_by_word(lambda word: object())
    first = fresh("tide")
    assert fresh("tide") is first
    assert fresh("潮" * 100) is not fresh("潮" * 100)
    clear_caches()
    assert fresh("tide") is not first
