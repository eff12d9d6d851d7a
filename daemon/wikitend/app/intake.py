"""The queue of pending work on sources: what is next, what waits, and for what."""

import time
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from functools import partial
from math import inf
from typing import TYPE_CHECKING

from wikitend.app.backlog import Backlog, consult_offline
from wikitend.app.changed_readers import renew_digests
from wikitend.app.following import MOST_GONE_UNASKED, follow, quiet_for
from wikitend.app.sources import ingest_together
from wikitend.app.workspace import Workspace
from wikitend.catalog import RawFile
from wikitend.core import layout
from wikitend.core.decision import APPROVED, IGNORED, READ_OFFLINE, RETRACTED, Decisions
from wikitend.core.document import Document
from wikitend.core.error_messages import explain
from wikitend.errors import Paused, Unreadable
from wikitend.pages.evidence import Source
from wikitend.plans.adopt import awaits_adoption
from wikitend.plans.ingest import Consultation, plan_source_move
from wikitend.plans.retract import plan_retraction
from wikitend.plans.survey import Survey, survey

if TYPE_CHECKING:
    from wikitend.app.model_queue import ModelQueue

Unsettled = Callable[[str], bool]
MOST_ONE_BY_ONE = 10  # More sources than this are a burst, and share commits.
LONG_SOURCE = 200_000  # Bytes, which take about a second to read.
BATCH_SECONDS = 1.3  # Of processor time. A clip or a tick then waits less than three in all.
_SHORTEST_BATCH = 0.5  # One source that opens a much-named page can take as long.
WHY_MODEL_NEEDED = "Only a model can read a picture or a scan. It is read once one is set up."


class Route(Enum):
    """Who reads a source, or what it waits for."""

    OFFLINE = auto()
    MODEL = auto()
    NEEDS_TICK = auto()
    NEEDS_MODEL = auto()
    FAILED = auto()


def suits_model(file: RawFile | Document, decisions: Decisions) -> bool:
    """Tells whether a model may read a source. A bare line may be a stray paste, so it may not."""
    private = file.private or decisions.keeps_private(file)
    return not (private or file.form == "note" or decisions.has(READ_OFFLINE, file.digest))


class Intake:
    """Works through what the survey finds, one commit at a time."""

    def __init__(self, ws: Workspace, model_queue: "Callable[[], ModelQueue]") -> None:
        self._ws = ws
        self._model_queue = model_queue  # Without a model, it is never loaded.
        self._survey: tuple[object, Survey] = (None, Survey())
        self._backlog = Backlog(ws)
        self._missing_since: dict[str, float] = {}
        self._followed: object = None
        self._digests_renewed = False
        self._left_over: dict[str, bool] = {}  # By digest.
        self.failures: dict[str, str] = {}  # By digest. A restart tries again.
        self.pages_gone: list[str] = []  # Too many to believe.

    @property
    def survey(self) -> Survey:
        ws = self._ws
        state = (
            ws.catalog,
            ws.catalog.generation,
            ws.decisions,
            len(ws.catalog.knowledge.unfollowed()),
        )
        if state != self._survey[0]:
            self._survey = state, survey(ws.view)
        return self._survey[1]

    def route(self, file: RawFile | Document) -> Route:
        return self._route(file, self._ws.decisions)

    def _route(self, file: RawFile | Document, decisions: Decisions) -> Route:
        ws = self._ws
        if file.digest in self.failures:
            return Route.FAILED
        if decisions.has(RETRACTED, file.digest):
            return Route.OFFLINE
        asks = ws.config.sources.approve_each or (ws.model and self.is_left_over(file))
        if asks and not decisions.has(APPROVED, file.digest):
            return Route.NEEDS_TICK
        if suits_model(file, decisions) and ws.model:
            return Route.MODEL
        if file.form == "picture":
            document = file if isinstance(file, Document) else ws.catalog.document(file.path)
            return Route.OFFLINE if document.text.strip() else Route.NEEDS_MODEL
        return Route.OFFLINE

    def is_left_over(self, file: RawFile | Document) -> bool:
        """Tells whether an unread image is in git, and so was an attachment of some note."""
        if file.form != "picture" or isinstance(file, Document):
            return False
        if file.digest not in self._left_over:
            is_image = not file.path.lower().endswith(".pdf")
            self._left_over[file.digest] = is_image and bool(self._ws.vault.committed(file.path))
        return self._left_over[file.digest]

    def routed(self, *routes: Route) -> list[RawFile]:
        if not self.survey.unread or awaits_adoption(self._ws.view):
            return []
        decisions = self._ws.decisions
        return [file for file in self.survey.unread if self._route(file, decisions) in routes]

    def waiting(self) -> list[str]:
        """Returns the sources that an editor has yet to read."""
        return [file.path for file in self.routed(Route.OFFLINE, Route.MODEL)]

    def unsettled_paths(self) -> set[str]:
        """Returns the files that are about to join a commit of ours, or may yet turn up again."""
        found = self.survey
        paths = {*self.waiting(), *(file.path for file in found.unreadable if file.unfilled)}
        paths |= {file.path for file in self.routed(Route.NEEDS_MODEL)}
        paths |= {source.raw for source in found.missing}
        paths |= {path for source, new in found.moved for path in (source.raw, new)}
        return paths | {row.path for row in self._ws.catalog.knowledge.unfollowed()}

    @property
    def has_backlog(self) -> bool:
        return bool(self._backlog.files)

    def close(self) -> None:
        """Stops reading ahead. What has been read but not committed will be read again."""
        self._backlog.close()
        self._backlog = Backlog(self._ws)

    def step(
        self, unsettled: Unsettled = lambda _: False, patient: bool = True, seconds: float = inf
    ) -> bool:
        """Does one unit of work, and says whether there was any. Other work is due in `seconds`.

        A daemon is `patient`: it gives what has gone missing time to return, and does not wait
        for a model or a child. A single run does the opposite.
        """
        if self._renew_digests() or self._follow(patient) or self._retract(patient):
            return True
        for source, path in self.survey.moved:
            if not unsettled(path) and source.digest not in self.failures:
                return self._attempt(source.digest, path, partial(self._move, source, path))
        due = self._due_offline()
        offline = [f for f in due if f not in self._backlog.files and not unsettled(f.path)]
        is_burst = len(offline) > MOST_ONE_BY_ONE
        self._backlog.is_burst |= is_burst
        self._backlog.add([f for f in offline if is_burst or (patient and self._is_long(f))])
        offline = [file for file in offline if file not in self._backlog.files]
        done: list[Consultation] = []
        if self._ws.model:
            paths = [file.path for file in self.routed(Route.MODEL) if not unsettled(file.path)]
            is_idle = not (offline or self.has_backlog)
            done = self._model_queue().take(paths, wait=not patient and is_idle)
        for consultation in done:
            self._ingest(consultation.document, consultation)
        if done:
            return True
        if offline:
            return self._ingest(offline[0])
        if self.has_backlog:
            has_time = seconds > _SHORTEST_BATCH
            return has_time and self._ingest_batch({*due}, min(seconds, BATCH_SECONDS), not patient)
        return bool(self._ws.model) and self._model_queue().run_jobs(wait=not patient)

    def seconds_until_due(self) -> float | None:
        """Returns when `step` will next have work that no event announces, as after a grace."""
        grace = self._ws.config.sources.missing_grace_seconds
        waited = [time.monotonic() - since for since in self._missing_since.values()]
        if rows := self._ws.catalog.knowledge.unfollowed():
            waited.append(quiet_for(rows))
        left = [grace - seconds for seconds in waited if seconds < grace]
        if self._ws.model and (lull := self._model_queue().seconds_until_due()):
            left.append(lull)
        return min(left, default=None)

    def missing(self) -> list[Source]:
        """Returns the sources whose file has gone, unless its whole folder is away."""
        ws = self._ws
        away = [folder for folder in ws.source_folders if not (ws.root / folder).is_dir()]
        return [source for source in self.survey.missing if not layout.within(source.raw, *away)]

    def _due_offline(self) -> list[RawFile]:
        outdated = [file for file in self.survey.outdated if file.digest not in self.failures]
        return self.routed(Route.OFFLINE) + outdated

    def _is_long(self, file: RawFile) -> bool:
        return self._ws.catalog.document_size(file.path) > LONG_SOURCE

    def _ingest(self, file: RawFile | Document, read: Consultation | None = None) -> bool:
        """Commits one source, which is first read offline unless it has been `read`."""

        def work() -> None:
            said = read or consult_offline(self._ws, file.path)
            self._report(ingest_together(self._ws, [said], {}))

        return self._attempt(file.digest, file.path, work)

    def _ingest_batch(self, due: set[RawFile], seconds: float, wait: bool) -> bool:
        """Commits as many sources of the backlog as will take about that long."""

        def alone(read: Consultation | Exception) -> None:
            if isinstance(read, Exception):
                raise read
            self._report(self._backlog.commit([read]))

        taken = self._backlog.take(seconds, wait)
        current = {file: read for file, read in taken if file in due}
        batch = [read for read in current.values() if isinstance(read, Consultation)]
        done: dict[str, str] = {}
        if len(batch) > 1:
            with suppress(Exception):  # Taken one by one, the source that is at fault shows itself.
                self._report(done := self._backlog.commit(batch))
        for file, read in current.items():
            # The child of a daemon that was just killed may have committed it meanwhile.
            if file.path not in done and file in self._due_offline():
                self._attempt(file.digest, file.path, partial(alone, read))
        if not self.has_backlog:
            self.close()
        return bool(taken)

    def _report(self, ingested: dict[str, str]) -> None:
        for path, details in ingested.items():
            self._ws.report(f"Ingested {path}: {details}")

    def _move(self, source: Source, path: str) -> None:
        ws = self._ws
        ws.commit(lambda draft: plan_source_move(ws.view, draft, source, path))
        ws.report(f"Followed {source.raw} to {path}")
        if (source, path) in self.survey.moved:  # Else it would be committed without end.
            raise Unreadable("Its page cannot hold that name; give the file a plainer one.")

    def _attempt(self, digest: str, path: str, work: Callable[[], object]) -> bool:
        """Does one source's work. If that fails, it neither stops the rest nor is tried again."""
        before = self._ws.catalog.generation
        try:
            work()
        except Paused:
            self.close()
            raise
        except Exception as error:
            reason = explain(error)
            self.failures[digest] = reason
            self._ws.report(f"Could not ingest {path}: {reason}")
            return True
        if self._ws.catalog.generation == before:
            self.failures[digest] = "Reading it changed nothing; see its page's properties."
        return True

    def _renew_digests(self) -> bool:
        """Looks once for sources that only seem changed, before any is read or retracted."""
        found = self.survey
        if self._digests_renewed or not (found.unread or found.missing or found.forgotten):
            return False
        renewed, self._digests_renewed = renew_digests(self._ws), True
        return renewed

    def _follow(self, patient: bool) -> bool:
        ws = self._ws
        rows = ws.catalog.knowledge.unfollowed()
        if not rows:
            self.pages_gone = []
            return False
        too_soon = patient and quiet_for(rows) < ws.config.sources.missing_grace_seconds
        returned = any(map(ws.catalog.exists, self.pages_gone))
        if too_soon or (rows == self._followed and not returned):
            return False
        if any(not ws.decisions.has(IGNORED, page.digest) for page in self.survey.strayed):
            return False  # Those pages would be taken for deleted; the review note asks about them.
        self.pages_gone = follow(ws, rows)
        self._followed = rows if self.pages_gone else None
        return not self.pages_gone

    def _retract(self, patient: bool) -> bool:
        now, missing = time.monotonic(), self.missing()
        self._missing_since = {s.path: self._missing_since.get(s.path, now) for s in missing}
        grace = self._ws.config.sources.missing_grace_seconds if patient else 0
        if len(missing) > MOST_GONE_UNASKED:
            return False
        for source in missing:
            if (
                now - self._missing_since[source.path] >= grace
                and source.digest not in self.failures
            ):
                return self._attempt(source.digest, source.raw, partial(self._take_out, source))
        return False

    def _take_out(self, source: Source) -> None:
        ws = self._ws
        ws.catalog.refresh()  # It may have turned up where no event has told of yet.
        if source in self.survey.missing:
            ws.commit(lambda draft: plan_retraction(ws.view, draft, source.path))
            ws.report(f"Retracted {source.raw}: the file has gone")
