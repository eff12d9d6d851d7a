"""Runs tasks one at a time, in order of priority. One that fails waits, and the others go on."""

import math
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from wikitend.core.background import in_thread
from wikitend.core.error_messages import explain
from wikitend.core.waiting import Backoff
from wikitend.errors import ModelUnavailable, Paused

NEVER = math.inf
FIRST_RETRY_SECONDS = 0.5
LONGEST_RETRY_SECONDS = 600.0
LONGEST_PAUSED_RETRY_SECONDS = 15.0


@dataclass(eq=False)
class Task:
    """One kind of work, done a unit at a time. All times are monotonic seconds."""

    name: str  # Completes "Could not ...".
    run: Callable[[], object]
    files_quiet_at: Callable[[], float] = lambda: NEVER  # For a task that follows file events.
    writes: bool = True  # If so, it waits while the vault is paused.
    in_background: bool = False  # For a task that mostly waits for git, a model or a child.
    waits: Callable[[], bool] = lambda: False  # Asked again whenever another task has run.

    running: bool = field(default=False, init=False)
    planned_at: float = field(default=NEVER, init=False)
    held_until: float = field(default=0.0, init=False)
    error: Exception | None = field(default=None, init=False)
    problem: str = field(default="", init=False)
    backoff: Backoff = field(
        default_factory=lambda: Backoff(FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS), init=False
    )

    @property
    def due_at(self) -> float:
        if self.running or self.waits():
            return NEVER
        wanted_at = min(self.planned_at, self.files_quiet_at())
        return max(wanted_at, self.held_until, self.backoff.until)


class TaskQueue:
    def __init__(self, tasks: Iterable[Task], report: Callable[[str], None]) -> None:
        self.tasks = tuple(tasks)
        self._report = report
        self._woken = threading.Event()
        self._planning = threading.Lock()
        self._once = False

    def plan(self, task: Task, delay: float = 0.0) -> None:
        """Has the task run after `delay`, unless it is planned earlier. Any thread may call it."""
        if not (delay and self._once):
            with self._planning:
                task.planned_at = min(task.planned_at, time.monotonic() + delay)
            self.wake()

    def hold(self, task: Task, seconds: float) -> None:
        """Keeps the task from running for that long, whatever is planned."""
        task.held_until = max(task.held_until, time.monotonic() + seconds)

    def wake(self) -> None:
        self._woken.set()

    def next(self, may_run: Callable[[Task], bool]) -> tuple[Task | None, float]:
        """Returns the task to run now, or else for how many seconds there is none."""
        self._woken.clear()
        now, earliest = time.monotonic(), NEVER
        for task in filter(may_run, self.tasks):
            if (due_at := task.due_at) <= now:
                return task, 0.0
            earliest = min(earliest, due_at)
        return None, earliest - now

    def sleep(self, seconds: float) -> None:
        self._woken.wait(min(seconds, threading.TIMEOUT_MAX))

    def attempt(self, task: Task) -> None:
        """Runs one unit of the task. A failure is reported once, and tried again later."""
        with self._planning:
            task.planned_at, task.running = NEVER, True
        if task.in_background:
            in_thread(lambda: self._run(task))
        else:
            self._run(task)

    def run_once(self) -> None:
        """Runs every task, and those that they plan for at once, without a wait or a retry."""
        self._once = True
        for each in self.tasks:
            each.planned_at = 0.0
        while task := next((task for task in self.tasks if task.planned_at < NEVER), None):
            task.planned_at = NEVER
            task.run()

    @property
    def paused(self) -> str:
        return next((str(task.error) for task in self.tasks if isinstance(task.error, Paused)), "")

    def retry_now(self) -> None:
        for task in self.tasks:
            task.backoff.skip()

    def _run(self, task: Task) -> None:
        try:
            task.run()
        except Exception as error:
            self._postpone(task, error)
        else:
            task.error, task.problem = None, ""
            task.backoff.reset()
        task.running = False
        self.wake()

    def _postpone(self, task: Task, error: Exception) -> None:
        is_news = repr(error) != repr(task.error)
        if is_news:
            will_pass = isinstance(error, Paused | ModelUnavailable)
            task.backoff.longest = (
                LONGEST_PAUSED_RETRY_SECONDS if will_pass else LONGEST_RETRY_SECONDS
            )
        task.error = error
        task.backoff.failed()
        self.plan(task)
        if is_news and not isinstance(error, Paused):
            task.problem = f"Could not {task.name}: {explain(error)}"
            self._report(task.problem)
