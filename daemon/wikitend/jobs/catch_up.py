"""Doing all the pending work of a vault in one go, for `run --once` and the demo."""

from wikitend.errors import Paused
from wikitend.jobs import bookkeeping, upkeep
from wikitend.jobs.health import refresh_health
from wikitend.jobs.intake import Unsettled
from wikitend.jobs.lint import lint
from wikitend.jobs.moves import repair_moves
from wikitend.jobs.review import answer_questions, apply_ticks
from wikitend.jobs.workspace import Workspace
from wikitend.model.finding import Finding
from wikitend.model.status import Progress


class Tally:
    """Turns units of work into progress, without counting the waiting sources after each."""

    RECOUNT_EVERY = 50

    def __init__(self, ws: Workspace, progress: Progress) -> None:
        self._ws = ws
        self._progress = progress
        self.done = self._total = 0

    def advance(self) -> None:
        self.done += 1
        if self.done >= self._total or self.done % self.RECOUNT_EVERY == 0:
            self._total = self.done + len(self._ws.intake.waiting())
        self._progress(self.done, self._total)

    def finish(self) -> None:
        self._progress(self.done, self.done)
        self.done = self._total = 0


def catch_up(
    ws: Workspace, progress: Progress, unsettled: Unsettled = lambda _: False
) -> list[Finding]:
    """Expects a fresh catalog. No grace period applies, and a model is waited for."""
    if reason := ws.blocked():
        raise Paused(reason)
    bookkeeping.begin(ws)
    repair_moves(ws)
    apply_ticks(ws)
    tally = Tally(ws, progress)
    try:
        while ws.intake.step(unsettled, patient=False):
            tally.advance()
    finally:
        tally.finish()
    answer_questions(ws)
    upkeep.commit_user_edits(ws)
    findings = lint(ws)
    refresh_health(ws)
    return findings
