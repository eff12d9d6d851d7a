"""Has a model do its work beside the daemon's, and never in its way: first sources, then jobs.

Sources are read a few at once. They are reconciled one at a time, each after the one before has
been committed, since two clips that are dropped together must meet each other's claims.
"""

import time
from collections.abc import Callable, Sequence
from concurrent import futures
from dataclasses import dataclass

from wikitend.app.consult import consult
from wikitend.app.model_queue import offers
from wikitend.app.model_queue.backlog import BatchReading
from wikitend.app.model_queue.job_runner import MOST_TRIES, JobRunner, Pause, concerns_all
from wikitend.app.model_queue.waiting_sources import (
    Stage,
    WaitingSource,
    WaitingSources,
    by_stage,
    worth_rereading,
)
from wikitend.app.workspace import Workspace
from wikitend.core.background import in_thread
from wikitend.core.error_messages import explain
from wikitend.core.finding import Finding
from wikitend.editors.model import ModelEditor
from wikitend.llm.batches import Batches
from wikitend.llm.faults import CapReached, Interrupted
from wikitend.plans.ingest import Consultation

__all__ = ["ModelQueue"]

BATCH_POLL_SECONDS = 60.0
LULL_SECONDS = 5.0  # After a source, before jobs start: the next clip would change their evidence.
BACKLOG = ""  # Stands for the backlog where others have a source's digest.


@dataclass(frozen=True)
class _Call:
    editor: ModelEditor
    future: futures.Future[object]
    reconciles: bool = False


class ModelQueue:
    """Starts model calls in threads, and hands back the sources whose reading is complete."""

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._waiting = WaitingSources(ws.root)
        self._settings: object = None
        self._calls: dict[str, _Call] = {}  # By digest, as are the next three.
        self._read: set[str] = set()
        self._dollars_needed: dict[str, float] = {}  # By calls that the cap did not allow.
        self._failed_at: dict[str, float] = {}
        self._pause = Pause()
        self._jobs = JobRunner(ws, self._pause)
        self._lull_ends = 0.0
        self._next_batch_poll = 0.0
        self._offline: tuple[object, dict[str, str]] = (None, {})

    @property
    def busy(self) -> bool:
        """Tells whether a call is under way, or has ended and is yet to be collected."""
        return bool(self._calls or self._jobs.running)

    def take(self, paths: Sequence[str], wait: bool = False) -> list[Consultation]:
        """Takes all sources that await a model, and returns those that are ready to commit.

        Commit them before calling it again. With `wait`, it returns nothing only when nothing more
        can be done for now.
        """
        while True:
            self._follow_settings()
            if (model := self._ws.model) is None:
                return []
            sources = {source.digest: source for source in self._sources(paths)}
            ended = [digest for digest, call in self._calls.items() if call.future.done()]
            done = [found for digest in ended if (found := self._finish(digest, sources))]
            if self._pause.end_if_answered(model.client.answered_at):
                self._explain([source for source in sources.values() if not source.parked], "")
            if BACKLOG in ended:  # It has changed where sources stand.
                sources = {source.digest: source for source in self._sources(paths)}
            self._start(model, by_stage(self._ws, sources.values()), may_reconcile=not done)
            if done or not wait or not self._calls:
                return done
            running = [call.future for call in self._calls.values()]
            futures.wait(running, return_when=futures.FIRST_COMPLETED)

    def run_jobs(self, wait: bool = False) -> bool:
        """Moves background jobs on, once `take` has nothing more. True if one was committed."""
        if (model := self._ws.model) is None or self._calls:
            return False
        return (wait or not self.seconds_until_due()) and self._jobs.step(model.client, wait)

    def seconds_until_due(self) -> float | None:
        """Returns how long jobs still wait for more sources, if they do."""
        return left if (left := self._lull_ends - time.monotonic()) > 0 else None

    def findings(self, paths: Sequence[str]) -> list[Finding]:
        if (model := self._ws.model) is None:
            return []
        staged = by_stage(self._ws, self._sources(paths))
        return offers.findings(staged, model.client.endpoint, model.client.ledger.cap)

    def notices(self) -> list[str]:
        """Says why work waits. It gives no times or counts, which would rewrite the review note."""
        if self._ws.model is None:
            return []
        staged = by_stage(self._ws, self._waiting.present())
        reasons = {source.reason for source in staged[Stage.LIVE] + staged[Stage.BATCH]} - {""}
        notices = [
            f"Sources are waiting, and will go on by themselves. {x}" for x in sorted(reasons)
        ]
        if staged[Stage.BATCH] and not notices:
            notices.append("Claude is reading a backlog in batches. Each may take up to a day.")
        if self._jobs.reason and self._jobs.reason not in reasons:
            notices.append(f"The model's work waits, and will go on by itself. {self._jobs.reason}")
        return notices

    def close(self) -> None:
        """Gives up all work at once. A call that is under way is the last of its source."""
        for call in self._calls.values():
            call.editor.stop()
        self._calls.clear()
        self._jobs.running.clear()

    def _sources(self, paths: Sequence[str]) -> list[WaitingSource]:
        if self._offline[0] != (generation := self._ws.catalog.generation):
            self._offline = (generation, worth_rereading(self._ws.view))
        return self._waiting.update(self._ws, paths, self._offline[1])

    def _follow_settings(self) -> None:
        model = self._ws.model
        settings = model and (model.client.endpoint, model.client.ledger.cap)
        if settings != self._settings:
            self.close()
            self._settings, self._pause = settings, Pause()
            self._jobs = JobRunner(self._ws, self._pause)
            self._read.clear()
            self._dollars_needed.clear()

    def _start(
        self, model: ModelEditor, staged: dict[Stage, list[WaitingSource]], may_reconcile: bool
    ) -> None:
        if self._pause.waiting:
            return
        client = model.client
        left = client.ledger.left() if self._dollars_needed else 0.0

        def may_start(digest: str) -> bool:
            return digest not in self._calls and self._dollars_needed.get(digest, left) <= left

        # Drops go before a backlog, and a source that keeps failing holds up no other.
        live = [source for source in staged[Stage.LIVE] if may_start(source.digest)]
        live.sort(key=lambda source: (self._failed_at.get(source.digest, 0), bool(source.offer)))
        alone = bool(self._pause.since) or client.endpoint.local
        for source in live:
            reconciling = sum(call.reconciles for call in self._calls.values())
            reading = len(self._calls.keys() - {BACKLOG}) - reconciling
            if alone and self._calls:
                return
            if source.digest in self._read:
                if may_reconcile and not reconciling:
                    self._consult(model, source, reconciles=True)
            elif reading < self._ws.user.claude.parallel_reads:
                self._consult(model, source, reconciles=False)
        may_poll = may_start(BACKLOG) and time.monotonic() >= self._next_batch_poll
        if may_poll and client.endpoint.has_batches:
            # The last batch's pages come before more is spent on the next.
            drained = not any(source.batched for source in staged[Stage.LIVE])
            if (staged[Stage.BATCH] and drained) or Batches(client).running:
                editor = model.for_one_source(None)
                self._run(BACKLOG, editor, BatchReading(self._ws, editor, staged[Stage.BATCH]).step)

    def _consult(self, model: ModelEditor, source: WaitingSource, reconciles: bool) -> None:
        editor = model.for_one_source(source.conventions)

        def work() -> object:
            document = self._ws.catalog.document(source.path)
            if document.digest != source.digest:
                return None
            return consult(self._ws, document, editor) if reconciles else editor.read(document)

        self._run(source.digest, editor, work, reconciles)

    def _run(
        self, digest: str, editor: ModelEditor, work: Callable[[], object], reconciles: bool = False
    ) -> None:
        self._dollars_needed.pop(digest, None)
        self._calls[digest] = _Call(editor, in_thread(work), reconciles)

    def _finish(self, digest: str, sources: dict[str, WaitingSource]) -> Consultation | None:
        call = self._calls.pop(digest)
        if digest == BACKLOG:
            self._finish_backlog(call)
            return None
        if (source := sources.get(digest)) is None:  # It has changed or gone meanwhile.
            return None
        if (fault := call.future.exception()) is not None:
            self._fail(source, fault)
        elif isinstance(result := call.future.result(), Consultation):
            self._read.discard(digest)
            self._failed_at.pop(digest, None)
            self._waiting.remove(sources.pop(digest))
            self._lull_ends = time.monotonic() + LULL_SECONDS
            return result
        else:
            self._read.add(digest)
        return None

    def _finish_backlog(self, call: _Call) -> None:
        backlog = by_stage(self._ws, self._waiting.present())[Stage.BATCH]
        fault = call.future.exception()
        if fault is not None or call.future.result():
            self._next_batch_poll = time.monotonic() + BATCH_POLL_SECONDS
        if isinstance(fault, CapReached):
            self._dollars_needed[BACKLOG], self._next_batch_poll = fault.needed, 0.0
        self._explain(backlog, explain(fault) if fault else "")

    def _fail(self, source: WaitingSource, fault: BaseException) -> None:
        self._failed_at[source.digest] = time.monotonic()
        if isinstance(fault, CapReached):
            self._dollars_needed[source.digest] = fault.needed
        elif concerns_all(fault):
            self._pause.extend(fault)
        else:
            source.tries += 1
            if not isinstance(fault, Interrupted) or source.tries >= MOST_TRIES:
                source.parked, source.reason = True, explain(fault)
                self._ws.report(f"Parked {source.path}: {source.reason}")
            self._waiting.save([source])
            return
        self._explain([source], str(fault))

    def _explain(self, sources: list[WaitingSource], reason: str) -> None:
        """Records why these sources wait, and reports a reason that is new."""
        changed = [source for source in sources if source.reason != reason]
        if changed and reason and not any(reason in notice for notice in self.notices()):
            self._ws.report(f"Sources are waiting. {reason}")
        for source in changed:
            source.reason = reason
        self._waiting.save(changed)
