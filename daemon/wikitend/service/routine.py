"""The one order of work: what each task does, which goes first, and what each sets off.

The daemon runs these tasks for ever, each when its time has come. `run --once` runs the same ones
until none is left.
"""

import gc
import time
from collections.abc import Sequence

from wikitend.app import review, user_edits
from wikitend.app.following import repair_moves
from wikitend.app.gathering import fill_empty_notes
from wikitend.app.health import refresh_health
from wikitend.app.lint import lint
from wikitend.app.overview import pages_changed_since, refresh_overview
from wikitend.app.review import source_findings
from wikitend.app.slow_work import run_slow_work
from wikitend.app.tended_vault import TendedVault
from wikitend.app.vault_setup import begin, renew_page_types
from wikitend.core import layout, system
from wikitend.core.caches import clear_caches
from wikitend.core.finding import awaiting
from wikitend.core.results import Progress
from wikitend.errors import Paused
from wikitend.llm import transports
from wikitend.service.changed_files import ChangedFiles
from wikitend.service.schedule import LintSchedule
from wikitend.service.source_messages import SourceMessages
from wikitend.service.task_queue import NEVER, Task, TaskQueue

NOTE_QUIET_SECONDS = 0.2  # A command does not wait for this.
MOVE_QUIET_SECONDS = 3.0  # Obsidian repairs the links after its own renames.
QUESTION_QUIET_SECONDS = 10.0  # A question takes time to type.
LULL_SECONDS = 3.0  # Before slow work, which would delay the next clip of a trickle.
DROP_WAITS_SECONDS = 0.6  # For a batch. A tick waits for none, as its grace is longer.
BUSY_POLL_SECONDS = 0.1
WAITING_POLL_SECONDS = 3.0
FIRST_TIDY_SECONDS = 5.0  # After a commit, to rescue late saves.
LAST_TIDY_SECONDS = 70.0  # By then, displaced copies can be dropped.
REST_SECONDS = 30.0  # After a command.


def catch_up(ws: TendedVault, ingesting: Progress = lambda done, total: None) -> None:
    """Does all the work that is pending in a vault whose catalog is up to date."""
    Routine(ws, ingesting, patient=False).run_once()


class Routine:
    def __init__(
        self, ws: TendedVault, ingesting: Progress, patient: bool = True, first: Sequence[Task] = ()
    ) -> None:
        """`first` are the caller's own tasks, which go before all of these.

        The daemon is `patient`: it lets files go quiet, gives missing ones time to return, works
        beside a model, and lints by the schedule. A single run waits for nothing but the model.
        """
        self._ws = ws
        self._patient = patient
        self.changed = changed = ChangedFiles(ws, self._after_indexing)
        self.schedule = LintSchedule(ws)
        self._messages = SourceMessages(ws, ingesting)
        self._notices: list[str] = []
        self._ask_git_about_all = True  # Not only about the files with events.
        self._lines_uncounted = True
        self._last_commit = 0.0
        self._overview_saw: str | None = None  # The newest commit when it was last updated.

        self._begin = Task("begin the wiki", self._begin_wiki)
        self._ticks = Task("apply ticks", self._apply_ticks, self._ticks_quiet_at)
        self._notes = Task(
            "index notes",
            lambda: changed.index_notes(NOTE_QUIET_SECONDS),
            lambda: changed.notes.quiet_at(NOTE_QUIET_SECONDS),
            writes=False,
        )
        self._warm_up = Task("load the model's library", self._load_transport, writes=False)
        self._sources = Task(
            "read sources",
            self._index_sources,
            changed.sources_quiet_at,
            writes=False,
        )
        self._slow_sources = Task(
            "read large sources",
            self._index_slow_sources,
            lambda: changed.slow_sources.quiet_at(0.0),
            writes=False,
            in_background=True,
        )
        self._moves = Task(
            "repair links",
            self._repair_moves,
            lambda: changed.gone_pages.quiet_at(self._move_quiet_seconds),
        )
        self._intake = Task("ingest", self._take_in)
        self._questions = Task(
            "answer questions",
            self._answer_questions,
            lambda: changed.questions.quiet_at(QUESTION_QUIET_SECONDS),
            in_background=True,
        )
        self._empty_notes = Task("fill empty notes", self._fill_empty_notes)
        self._edits = Task("commit your edits", self._commit_edits, self._edits_quiet_at)
        self._overview = Task("update the overview", self._refresh_overview, in_background=True)
        self._lint = Task("lint", self._lint_if_due, in_background=True)
        # The note also says that we are paused, so this runs then too.
        self._review = Task("update the review note", self._refresh_review, writes=False)
        self._vectors = Task(
            "index meanings",
            lambda: ws.catalog.embed_if_many_wait(),
            writes=False,
            in_background=True,
        )
        self._types = Task("update the page types", lambda: renew_page_types(ws))
        self._health = Task("update the health note", lambda: refresh_health(ws))
        self._tidy = Task("pack the repository", self._tidy_up, in_background=True)
        self._rest = Task("give back memory", self._give_back_memory, writes=False)
        for task in (self._vectors, self._overview, self._lint, self._tidy, self._rest):
            task.waits = self._is_importing  # They would take a core, and be out of date at once.
        in_order = (
            *(
                self._begin,
                self._warm_up,
                self._ticks,
                self._notes,
                self._sources,
                self._slow_sources,
            ),
            *(self._moves, self._intake),
            *(self._questions, self._empty_notes, self._edits, self._vectors),
            *(self._types, self._overview, self._lint, self._review, self._health, self._tidy),
        )
        self.queue = TaskQueue((*first, *in_order, *([self._rest] if patient else [])), ws.report)

    def start(self) -> None:
        """Plans the work that may have piled up while no daemon ran."""
        self.queue.plan(self._begin)
        self.queue.plan(self._edits, self._ws.config.git.quiet_seconds)
        self.changed.review_saved([layout.REVIEW])
        self.look_again()

    def run_once(self) -> None:
        if reason := self._ws.blocked():
            raise Paused(reason)
        try:
            self.queue.run_once()
        finally:
            self._messages.end_progress()

    def look_again(self) -> None:
        """Plans a look at everything, after a command or a setting changed what is pending."""
        self.queue.plan(self._intake)
        self._plan_for_a_lull(self._types, LULL_SECONDS)
        self._after_commits()

    def scan(self, progress: Progress) -> bool:
        """Compares every file with the catalog, and says whether any had changed."""
        self.queue.plan(self._intake)  # Also for what a job's own refresh saw first.
        return self.changed.scan(progress)

    def notice(self, path: str) -> None:
        """Notes a file event. The watcher's thread calls this."""
        is_first = not self.changed.sources
        self.changed.notice(path)
        if is_first and self.changed.sources:
            self.queue.plan(self._warm_up)
        self.queue.wake()

    def update_review_note(self, delay: float = 0.0) -> None:
        self.queue.plan(self._review, delay)

    def rest_soon(self) -> None:
        """Plans to empty the caches, which commands fill even if they change nothing."""
        self.queue.plan(self._rest, REST_SECONDS)

    def _is_importing(self) -> bool:
        return self._slow_sources.running or self._ws.intake.has_backlog

    def _after_commits(self) -> None:
        self._lines_uncounted = True
        self._last_commit = time.monotonic()
        self.queue.plan(self._review)
        self.queue.plan(self._tidy, FIRST_TIDY_SECONDS)
        self._plan_for_a_lull(self._vectors, LULL_SECONDS)
        self._plan_for_a_lull(self._overview, LULL_SECONDS)
        self._plan_for_a_lull(self._empty_notes, QUESTION_QUIET_SECONDS)
        self._plan_for_a_lull(self._lint, LULL_SECONDS)
        self._plan_for_a_lull(self._rest, FIRST_TIDY_SECONDS)

    def _plan_for_a_lull(self, task: Task, seconds: float) -> None:
        self.queue.hold(task, seconds)
        self.queue.plan(task)

    def _after_indexing(self, paths: list[str]) -> None:
        if paths:
            self._plan_for_a_lull(self._vectors, LULL_SECONDS)
        if any(layout.within(path, layout.TYPES) for path in paths):
            self.queue.plan(self._types, LULL_SECONDS)
        if any(layout.within(path, layout.WIKI, *self._ws.source_folders) for path in paths):
            self.queue.plan(self._intake)
        # Not for the review note itself, in which the user may be typing.
        if any(not layout.is_bookkeeping(path) for path in paths):
            self.queue.plan(self._review, LULL_SECONDS)
            # The user may be about to name the note, or to type in it.
            self._plan_for_a_lull(self._empty_notes, QUESTION_QUIET_SECONDS)

    def _begin_wiki(self) -> None:
        begin(self._ws)
        repair_moves(self._ws)

    def _load_transport(self) -> None:
        if self._patient and (model := self._ws.model):
            transports.expect_request(model.client.endpoint)

    def _ticks_quiet_at(self) -> float:
        return self.changed.ticks.quiet_at(self._ws.config.review.tick_grace_seconds)

    def _apply_ticks(self) -> None:
        self.changed.ticks.take(self._ws.config.review.tick_grace_seconds)
        self.changed.index_now()
        if review.apply_ticks(self._ws):
            self._ask_git_about_all = True
            self.look_again()

    def _index_sources(self) -> None:
        if self._patient:  # A single run leaves a file that is still being written to the next.
            self._messages.add_dropped(self.changed.index_sources())
            self.queue.plan(self._intake)
            self.queue.plan(self._review)

    def _index_slow_sources(self) -> None:
        if paths := self.changed.index_slow_sources():
            self._messages.add_dropped(paths)
            self.queue.plan(self._intake)
            self.queue.plan(self._review)

    @property
    def _move_quiet_seconds(self) -> float:
        # A move must be seen before the page counts as deleted.
        return min(MOVE_QUIET_SECONDS, self._ws.config.sources.missing_grace_seconds)

    def _repair_moves(self) -> None:
        if self.changed.gone_pages.take(self._move_quiet_seconds) or self._moves.error:
            self.changed.index_now()
            if repair_moves(self._ws):
                self._after_commits()

    def _take_in(self) -> None:
        ws, changed = self._ws, self.changed
        unsettled = changed.is_unsettled if self._patient else changed.sources.__contains__
        urgent_at = min(self._ticks.due_at, self._sources.due_at + DROP_WAITS_SECONDS)
        if ws.intake.step(
            unsettled, self._patient, urgent_at - time.monotonic() if self._patient else NEVER
        ):
            self._messages.advance_progress()
            self._ask_git_about_all = True
            self.look_again()
            if ws.intake.has_backlog:
                self.queue.hold(self._review, LULL_SECONDS)
            return
        if ws.intake.has_backlog or (ws.model and ws.model_queue.busy):
            self.queue.plan(self._intake, BUSY_POLL_SECONDS)
            for task in (self._overview, self._lint):  # They would be out of date at once.
                self.queue.hold(task, LULL_SECONDS)
            return
        self._messages.end_progress()
        if not self._patient:
            return
        self._messages.tell_of_skipped(changed.unsettled_paths())
        if (notices := source_findings.notices(ws)) != self._notices:
            self._notices = notices
            self.queue.plan(self._review)
        if ws.model and (notices or ws.intake.waiting()):
            self.queue.plan(self._intake, WAITING_POLL_SECONDS)
        if (seconds := ws.intake.seconds_until_due()) is not None:
            self.queue.plan(self._intake, seconds + 0.01)

    def _answer_questions(self) -> None:
        self.changed.questions.take(QUESTION_QUIET_SECONDS)
        if review.answer_questions(self._ws):
            self._after_commits()

    def _fill_empty_notes(self) -> None:
        self.changed.index_now()
        if fill_empty_notes(self._ws):
            self._after_commits()

    def _edits_quiet_at(self) -> float:
        quiet = self._ws.config.git.quiet_seconds
        return self.changed.edits.quiet_at(quiet + min(quiet, 1.0))  # The extra gathers a batch.

    def _commit_edits(self) -> None:
        edits = self.changed.edits
        paths = edits.take(self._ws.config.git.quiet_seconds if self._patient else 0.0)
        # Not while a file is still being edited, or that would be committed too.
        everything = self._ask_git_about_all and not edits
        try:
            later = self.changed.slow_paths()
            if user_edits.commit_user_edits(self._ws, None if everything else paths, later):
                self._after_commits()
        except Exception:
            edits.put_back(paths)
            raise
        if everything:
            self._ask_git_about_all = False

    def _refresh_overview(self) -> None:
        newest = self._ws.vault.history(1)
        if self._overview_saw is None or pages_changed_since(self._ws.vault, self._overview_saw):
            self.changed.index_now()
            run_slow_work(self._ws, refresh_overview)
            self.queue.plan(self._tidy, FIRST_TIDY_SECONDS)
            if self._ws.model:
                self.queue.plan(self._intake)  # It may have asked for prose.
        self._overview_saw = newest[0].id if newest else None

    def _lint_if_due(self) -> None:
        schedule, count_lines, self._lines_uncounted = self.schedule, self._lines_uncounted, False
        if (
            not self._patient
            or schedule.time_has_come()
            or (count_lines and schedule.enough_has_changed())
        ):
            self.changed.index_now()
            lint(self._ws)
            schedule.record()
            if self._patient:
                self._ws.report(f"Linted. {awaiting(review.open_counts(self._ws).total())}")
            self.queue.plan(self._health)
            self.queue.plan(self._rest)
        if self._patient:
            schedule.call_at_next_time(lambda: self.queue.plan(self._lint))

    def _refresh_review(self) -> None:
        # Our own write would look like one more save, and prolong a tick's grace.
        if (wait := self._ticks_quiet_at() - time.monotonic()) > 0 and self.changed.ticks:
            self.queue.plan(self._review, wait)
        else:
            review.refresh(self._ws)

    def _tidy_up(self) -> None:
        self._ws.vault.tidy()
        if (wait := self._last_commit + LAST_TIDY_SECONDS - time.monotonic()) > 0:
            self.queue.plan(self._tidy, wait)

    def _give_back_memory(self) -> None:
        self._ws.catalog.close()  # Only its idle connections, with the pages that they hold.
        clear_caches()
        gc.collect()
        system.return_freed_memory()
