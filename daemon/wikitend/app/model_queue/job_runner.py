"""Runs background jobs on the user's model, a few at once, when no source is being read."""

import time
from collections import Counter
from concurrent import futures
from functools import partial

from wikitend.app.model_queue.job_kinds import commit_job, due_jobs, rest
from wikitend.app.model_queue.jobs import Job
from wikitend.app.workspace import Workspace
from wikitend.core.background import in_thread
from wikitend.core.error_messages import explain
from wikitend.core.waiting import Backoff
from wikitend.errors import ModelUnavailable, Paused
from wikitend.llm.client import Client
from wikitend.llm.faults import CapReached, Interrupted, RateLimited, Unanswered

FIRST_WAIT_SECONDS = 2.0
LONGEST_WAIT_SECONDS = 300.0
LONGEST_ASKED_SECONDS = 3_600.0
MOST_TRIES = 3  # For a reply that breaks off.


def concerns_all(fault: BaseException) -> bool:
    """Tells a fault of the service, the account or the disk from a fault of one request."""
    return isinstance(fault, ModelUnavailable | Paused) and not isinstance(
        fault, Interrupted | Unanswered | CapReached
    )


class Pause:
    """Holds back all calls after a fault. After each wait, one call tests whether it is gone."""

    def __init__(self) -> None:
        self.since = 0.0  # The last fault, in monotonic time; 0 when there is no pause.
        self._backoff = Backoff(FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS)

    @property
    def waiting(self) -> bool:
        return self._backoff.waiting

    def extend(self, fault: BaseException) -> None:
        asked = fault.seconds if isinstance(fault, RateLimited) else 0
        self._backoff.failed(min(asked, LONGEST_ASKED_SECONDS))
        self.since = time.monotonic()

    def end_if_answered(self, answered_at: float) -> bool:
        """Ends the pause if the model has answered since its fault, and says whether it did."""
        if ended := bool(self.since) and not self.waiting and answered_at > self.since:
            self.since = 0.0
            self._backoff.reset()
        return ended


class JobRunner:
    """Starts the jobs that are due in threads, and commits each one as it ends."""

    def __init__(self, ws: Workspace, pause: Pause) -> None:
        self._ws = ws
        self._pause = pause
        self._due: tuple[object, list[Job]] = (None, [])  # With the catalog's generation.
        self._tries: Counter[Job] = Counter()
        self._dollars_needed = 0.0  # By the last call that the cap did not allow.
        self.running: dict[Job, futures.Future[object]] = {}
        self.reason = ""  # Why jobs wait.

    def step(self, client: Client, wait: bool) -> bool:
        """Commits one job that has ended, or else starts what is due. True if it committed."""
        while True:
            for job, future in list(self.running.items()):
                if future.done() and self._finish(job, client.endpoint.model):
                    return True
            self._start(client)
            if not wait or not self.running:
                return False
            futures.wait(self.running.values(), return_when=futures.FIRST_COMPLETED)

    def _start(self, client: Client) -> None:
        ws = self._ws
        if self._due[0] != ws.catalog.generation:
            self._due = ws.catalog.generation, due_jobs(ws, client.endpoint.model)
        if not self._due[1]:
            self.reason = ""
        capped = self._dollars_needed and self._dollars_needed > client.ledger.left()
        if self._pause.waiting or capped:
            return
        alone = self._pause.since or client.endpoint.local
        for job in self._due[1]:
            if len(self.running) >= (1 if alone else ws.user.claude.parallel_reads):
                return
            if not any(job == other or {*job.paths} & {*other.paths} for other in self.running):
                self.running[job] = in_thread(partial(job.ask, ws, client))

    def _finish(self, job: Job, model: str) -> bool:
        ws, future = self._ws, self.running.pop(job)
        self._due = None, []
        try:
            said = commit_job(ws, job, future.result(), model)
        except Exception as fault:
            if isinstance(fault, Paused) and not future.exception():
                raise  # The vault cannot be written. The answer is kept for the next try.
            self._fail(job, fault, model)
            return False
        self.reason, self._dollars_needed = "", 0.0
        if said:
            ws.report(said)
        return True

    def _fail(self, job: Job, fault: Exception, model: str) -> None:
        if isinstance(fault, CapReached):
            self.reason, self._dollars_needed = str(fault), fault.needed
        elif concerns_all(fault):
            self.reason = str(fault)
            self._pause.extend(fault)
        else:
            self._tries[job] += 1
            if not isinstance(fault, Interrupted) or self._tries[job] >= MOST_TRIES:
                del self._tries[job]
                rest(self._ws.root, job, model)
                reason = explain(fault)
                self._ws.report(f"Put off {job.counted([job])} for some days: {reason}")
