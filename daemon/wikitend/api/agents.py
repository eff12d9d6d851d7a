"""The methods of `Wiki` that agents' tools call. In each, `agent` is a name for the history."""

import builtins
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from wikitend.api.operation import Caller, operation
from wikitend.core.change import Commit
from wikitend.core.finding import Finding
from wikitend.core.hit import Filters, Hit
from wikitend.core.results import (
    Added,
    Answer,
    AnswerFormat,
    Briefing,
    GatheredPage,
    Links,
    Listing,
    Memory,
    NextTask,
    PageText,
    Remembered,
    Submitted,
    Written,
)
from wikitend.errors import Paused

OnText = Callable[[str], None]
T = TypeVar("T")


class AgentOperations(Caller):
    """The half of `Wiki` that agents' tools call."""

    @operation(shared=True)
    def ask(
        self,
        question: str,
        *,
        format: AnswerFormat = "markdown",
        file: bool | None = None,
        on_text: OnText | None = None,
        agent: str = "",
        topic: str = "",
    ) -> Answer:
        """Answer with citations. A sound answer of a model's is filed, unless `file` is false.

        `on_text` gets the answer's Markdown piece by piece, each after its citations were checked.
        With a `topic`, the memories of other topics are left out.
        """
        from wikitend.app.ask import ask

        answer = ask(self._ws, question, format, file, on_text, agent, topic)
        self._ws.catalog.usage.record_use(citation.path for citation in answer.citations)
        return self._reviewed(answer) if answer.page else answer

    @operation(shared=True)
    def remember(
        self, text: str, topic: str = "", *, replaces: str = "", agent: str = ""
    ) -> Remembered:
        """Keep one fact, for a topic or for all. `replaces` holds the ids of earlier memories."""
        from wikitend.app.remember import remember

        return self._reviewed(remember(self._ws, text, topic, agent, replaces))

    @operation(writes=False)
    def recent(self, topic: str = "", limit: int = 20) -> builtins.list[Memory]:
        """List current memories, newest first: all, or a topic's and the general ones."""
        from wikitend.app.recall import recent

        return recent(self._ws, topic, limit)

    @operation(writes=False)
    def briefing(self, topic: str = "") -> Briefing:
        """Sum up standing preferences, the latest decisions and open disputes."""
        from wikitend.app.recall import briefing

        return briefing(self._ws, topic)

    @operation()
    def shared_forget(self, memory_id: str, agent: str) -> Commit | None:
        """Take out a memory that an agent may see."""
        from wikitend.app.agent_views import shown_commit
        from wikitend.app.remember import forget_memory

        commit = self._reviewed(forget_memory(self._ws, memory_id, agent or "agent"))
        return commit and shown_commit(self._ws.gate, commit)

    @operation()
    def shared_undo(self, commit: str, agent: str) -> Commit | None:
        """Reverse one of that agent's own changes to memories or pages."""
        from wikitend.app.agent_views import undo_own

        return self._reviewed(undo_own(self._ws, commit, agent))

    @operation()
    def page(self, name: str, *, agent: str = "") -> GatheredPage:
        """Make or fill a topic's page with the best passages about it from all sources."""
        from wikitend.app.gathering import make_page

        return self._reviewed(make_page(self._ws, name, agent))

    @operation(writes=False)
    def read(self, path: str, offset: int = 0) -> PageText:
        """Read a page or a source as an agent may see it, by its path or its name."""
        from wikitend.app.agent_files import read

        page = read(self._ws, path, offset)
        self._ws.catalog.usage.record_use([page.path])
        return page

    @operation()
    def write(self, path: str, text: str, version: str = "", *, agent: str = "") -> Written:
        """Make a page in wiki/memory/ or wiki/syntheses/, or replace the `version` last read."""
        from wikitend.app.agent_files import write

        return write(self._ws, path, text, version, agent)

    @operation()
    def append(self, path: str, text: str, *, agent: str = "") -> Written:
        """Add to the end of a page in wiki/memory/ or wiki/syntheses/, or make it."""
        from wikitend.app.agent_files import append

        return append(self._ws, path, text, agent)

    @operation(writes=False)
    def list(self, folder: str = "", offset: int = 0) -> Listing:
        """List what an agent may see in a folder."""
        from wikitend.app.agent_files import list_folder

        return list_folder(self._ws, folder, offset)

    @operation(writes=False)
    def links(self, path: str) -> Links:
        """List a page's links and backlinks, as far as an agent may see them."""
        from wikitend.app.agent_views import links

        return links(self._ws, path)

    @operation(writes=False)
    def shared_search(
        self, query: str, limit: int = 10, deep: bool = False, filters: Filters | None = None
    ) -> builtins.list[Hit]:
        """Search what an agent may see."""
        from wikitend.app.agent_views import search

        started = time.perf_counter()
        return self._searched(search(self._ws, query, limit, deep, filters or Filters()), started)

    @operation()
    def shared_lint(self, afresh: bool = True) -> builtins.list[Finding]:
        """List the findings that an agent may see; if not `afresh`, those of the last lint."""
        from wikitend.app.agent_views import findings
        from wikitend.app.lint import lint
        from wikitend.app.review import open_findings

        return findings(self._ws, (lint if afresh else open_findings)(self._ws))

    @operation(writes=False)
    def shared_history(self, path: str = "", limit: int = 20) -> builtins.list[Commit]:
        """List the commits that an agent may see."""
        from wikitend.app.agent_views import history

        return history(self._ws, path, limit)

    @operation()
    def shared_add(self, text: str, title: str, agent: str) -> Added:
        """Add an agent's text as a source, with its active markup made plain."""
        from wikitend.app.agent_views import add

        return self._reviewed(add(self._ws, text, title, agent))

    @operation()
    def task_next(
        self, *, finish: bool = False, take_over: bool = False, agent: str = "agent"
    ) -> NextTask:
        """Give the next request that an agent can answer in a model's place.

        With `finish`, no further source is begun. With `take_over`, it may be another agent's.
        """
        from wikitend.app.agent_tasks import next_task

        found = next_task(self._ws, agent, finish, take_over)
        return found if found.task else self._reviewed(found)

    @operation()
    def task_submit(
        self, id: str, reply: str = "", *, skip: bool = False, agent: str = "agent"
    ) -> Submitted:
        """Check an agent's reply to a task, and commit what follows from it."""
        from wikitend.app.agent_tasks import submit

        result = submit(self._ws, id, reply, agent, skip)
        return self._reviewed(result) if result.outcome in ("accepted", "skipped") else result

    def _reviewed(self, result: T) -> T:
        """Bring the review note up to date after a change, and pass the result on."""
        from wikitend.app.review import refresh

        with suppress(Paused):  # The change itself was made.
            refresh(self._ws)
        return result

    def _searched(self, hits: builtins.list[Hit], started: float) -> builtins.list[Hit]:
        used = [hit.path for hit in hits[:3]]  # Those below are seldom what was sought.
        self._ws.catalog.usage.record_search(bool(hits), time.perf_counter() - started, used)
        return hits
