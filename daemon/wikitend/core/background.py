"""Runs work beside the caller: another program, one of our functions in a child, or a thread.

A child process keeps a crash, a hang and whatever the work loads away from the daemon. The function
must be one of a module's own, and its arguments and results are pickled. `multiprocessing` will
not do: forking is unsafe beside threads, and spawning runs a caller's script again.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from selectors import EVENT_READ, PollSelector
from typing import IO, NamedTuple, TypeVar, TypeVarTuple

from wikitend.core import system

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")
Finished = subprocess.CompletedProcess[bytes]

# -P keeps the working folder, which may be the vault, off the import path.
_SERVE = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
# Set in the daemon, which has children do whatever is slow or loads a large library.
in_daemon = threading.Event()
_ITEM, _RETURNED, _RAISED = range(3)


class Limits(NamedTuple):
    """What a child may use in all. Past `wait_seconds` by the clock, a call is given up."""

    processor_seconds: int
    memory_bytes: int
    wait_seconds: float


class ChildDied(Exception):
    """A child ended without an answer. `signal` is the one that ended it, or 0."""

    def __init__(self, signal: int) -> None:
        super().__init__(f"a child process ended without an answer (signal {signal})")
        self.signal = signal


def run_program(
    command: Sequence[str],
    *,
    stdin: bytes = b"",
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    seconds: float | None = None,
) -> Finished:
    """Runs a program to its end and collects its output. Raises TimeoutError after `seconds`."""
    try:
        return subprocess.run(
            command,
            input=stdin,
            cwd=cwd,
            env=env,
            capture_output=True,
            timeout=seconds,
            start_new_session=True,  # Ctrl-C is for us, and we finish the step at hand first.
        )
    except subprocess.TimeoutExpired as error:
        raise TimeoutError(f"{command[0]} did not finish in time") from error


class Child:
    """A process that runs our functions one at a time, and keeps what they load between calls.

    It starts with the first call. It ends at `close` or after `idle_seconds` without a call, and
    starts again when it is next needed. Threads may share it.
    """

    def __init__(self, limits: Limits | None = None, idle_seconds: float | None = None) -> None:
        self._limits = limits
        self.idle_seconds = idle_seconds
        self._process: subprocess.Popen[bytes] | None = None
        self._idle: threading.Timer | None = None
        self._busy = threading.RLock()

    def call(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Returns what the function returns, and raises what it raises, or ChildDied."""
        with self._request(function, arguments, streamed=False) as replies:
            state, value = pickle.load(replies)
        if state == _RAISED:
            raise value
        result: Result = value
        return result

    def stream(
        self, produce: Callable[[*Arguments], Iterator[Result]], *arguments: *Arguments
    ) -> Generator[Result, None, None]:
        """Yields what the generator yields. The child stays an item and a pipe's length ahead."""
        with self._request(produce, arguments, streamed=True) as replies:
            while (reply := pickle.load(replies))[0] == _ITEM:
                yield reply[1]
        if reply[0] == _RAISED:
            raise reply[1]

    def poll(
        self, produce: Callable[[*Arguments], Iterator[Result]], *arguments: *Arguments
    ) -> Generator[Result | None, None, None]:
        """Does the same, but yields None instead of waiting, and does not say why it ends."""
        with self._request(produce, arguments, streamed=True) as replies, PollSelector() as pipe:
            pipe.register(replies, EVENT_READ)
            # The mark of the end may lie unseen in our buffer, so the caller must stop by itself.
            while (reply := pickle.load(replies) if pipe.select(0) else (_ITEM, None))[0] == _ITEM:
                yield reply[1]

    def close(self) -> None:
        """Ends the process now. A call that is under way raises ChildDied."""
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError, ValueError), process:  # Closes its pipes, and waits for it.
                pass

    @contextmanager
    def _request(self, function: object, arguments: object, streamed: bool) -> Iterator[IO[bytes]]:
        request = pickle.dumps((function, arguments, streamed, self._limits))
        with self._busy:
            if self._idle:
                self._idle.cancel()
            if not self._process or self._process.poll() is not None:
                self.close()
                self._process = _start(stdout=subprocess.PIPE)
            process = self._process
            assert process.stdin and process.stdout
            overdue = _after(self._limits.wait_seconds, process.kill) if self._limits else None
            try:
                process.stdin.write(request)
                process.stdin.flush()
                yield process.stdout
            except BaseException as error:
                lost = isinstance(error, OSError | EOFError | ValueError | pickle.UnpicklingError)
                if lost:
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(1)  # For the signal that ended it, before ours does.
                self.close()
                if lost:
                    raise ChildDied(max(-process.returncode, 0)) from error
                raise
            finally:
                if overdue:
                    overdue.cancel()
            if self.idle_seconds is not None:
                self._idle = _after(self.idle_seconds, self._close_if_idle)

    def _close_if_idle(self) -> None:
        with self._busy:
            if self._idle is threading.current_thread():
                self.close()


class ChildPool:
    """Lends out as many children as there are calls at once. Each ends after a while unused."""

    def __init__(self, idle_seconds: float) -> None:
        self._idle_seconds = idle_seconds
        self._spare: list[Child] = []

    def take(self) -> Child:
        """Gives a child away for good. It then stays until it is closed."""
        try:
            child = self._spare.pop()  # The last one used, so that the others can end.
        except IndexError:
            return Child()
        child.idle_seconds = None
        return child

    @contextmanager
    def borrow(self) -> Iterator[Child]:
        child = self.take()
        child.idle_seconds = self._idle_seconds
        try:
            yield child
        finally:
            self._spare.append(child)

    def warm_up(self, function: Callable[[*Arguments], object], *arguments: *Arguments) -> None:
        """Has the next child to be lent make this call now, without waiting for it."""
        with self.borrow() as child:
            in_thread(lambda: child.call(function, *arguments))


def call_in_child(
    function: Callable[[*Arguments], Result], *arguments: *Arguments, limits: Limits | None = None
) -> Result:
    """Makes one call in a process of its own."""
    with closing(Child(limits)) as child:
        return child.call(function, *arguments)


def stream_from_child(
    produce: Callable[[*Arguments], Iterator[Result]], *arguments: *Arguments
) -> Generator[Result | None, None, None]:
    """Runs a generator on another core, and yields None whenever its next item is not there yet.

    A failure just ends it, and the caller does the rest.
    """
    with closing(Child()) as child, suppress(Exception):
        yield from child.poll(produce, *arguments)


def start_child(function: Callable[[*Arguments], object], *arguments: *Arguments) -> Future[int]:
    """Starts a call that goes on if this process ends. The future gives its exit code."""
    process = _start(stdout=subprocess.DEVNULL, start_new_session=True)
    assert process.stdin
    with process.stdin as request:
        pickle.dump((function, arguments, False, None), request)
    return in_thread(process.wait)


def in_thread(work: Callable[[], Result]) -> Future[Result]:
    """Starts work in a thread that, unlike an executor's, does not hold up the program's exit."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _after(seconds: float, work: Callable[[], None]) -> threading.Timer:
    timer = threading.Timer(seconds, work)
    timer.daemon = True
    timer.start()
    return timer


def _start(stdout: int, start_new_session: bool = False) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        _SERVE,
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=subprocess.DEVNULL,
        start_new_session=start_new_session,
    )


def serve() -> None:
    """Answers each request until the input closes. This is the child's main function."""
    gc.set_threshold(50_000)
    requests, replies = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not enter a reply.

    def send(message: bytes) -> None:
        replies.write(message)
        replies.flush()

    sending: list[Future[None]] = []

    def reply(state: int, value: object) -> None:
        message = pickle.dumps((state, value))
        if sending:
            sending.pop().result()
        if state == _ITEM:  # The next item is made while this one waits to be taken.
            sending.append(in_thread(lambda: send(message)))
        else:
            send(message)

    state = _RETURNED
    while requests.peek(1):
        try:
            function, arguments, streamed, limits = pickle.load(requests)
            if limits:
                system.limit_this_process(limits.processor_seconds, limits.memory_bytes)
            state, result = _RETURNED, function(*arguments)
            for item in result if streamed else ():
                reply(_ITEM, item)
            reply(state, None if streamed else result)
        except Exception as error:
            reply(state := _RAISED, _portable(error))
    sys.exit(state == _RAISED)


def _portable(error: Exception) -> Exception:
    """Returns the error with its traceback as a note, or a stand-in if it cannot be pickled."""
    details = "".join(traceback.format_exception(error))
    try:
        portable: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        portable = RuntimeError(repr(error))
    portable.add_note(details)
    return portable
