"""Defines `Wiki`, the public API, through which everything is done to a vault.

A client of a running daemon never runs these bodies, so each imports its own job.
"""

import os
import re
import time
from collections.abc import Callable
from pathlib import Path

from wikitend.api.agents import AgentOperations, OnText
from wikitend.api.operation import operation
from wikitend.core.change import Commit
from wikitend.core.claim import Reading
from wikitend.core.finding import Finding
from wikitend.core.hit import Filters, Hit
from wikitend.core.results import Added, Conversation, Daemon, Moved, Removal, ReviewItem, Status
from wikitend.errors import UsageError

Discuss = Callable[[Reading], str]


class Wiki(AgentOperations):
    """A vault, by path or name; else the one around the working folder, else the default one.

    Each call goes to the vault's daemon if one runs, and is done in this process if not, with the
    same result. Failures are the errors in `wikitend.errors`. Threads may share one `Wiki`.
    When it works alone, `report` gets a line an event and `progress` the files indexed and in all.
    """

    @operation(writes=False)
    def search(
        self,
        query: str,
        limit: int = 10,
        deep: bool = False,
        *,
        type: str = "",
        tag: str = "",
        folder: str = "",
        since: str = "",
        until: str = "",
        topic: str = "",
    ) -> list[Hit]:
        """Find notes and memories, the best first. `since` and `until` are a year, month or day.

        With a `topic` it finds that topic's memories and the general ones.
        """
        from wikitend.app.recall import current_first, narrowed

        if limit < 0:
            raise UsageError(f"The limit cannot be {limit}; give 0 or more.")
        started = time.perf_counter()
        filters = narrowed(Filters(type, tag, folder, since, until, topic))
        hits = self._ws.catalog.search(query, limit, deep, filters)
        hits = current_first(self._ws, hits, query, topic, gated=False)[:limit]
        return self._searched(hits, started)

    def add(
        self,
        source: str | os.PathLike[str],
        *,
        dry_run: bool = False,
        discuss: Discuss | None = None,
        more: bool = False,
    ) -> Added:
        """Put a file, or the article at a URL, in the vault and ingest it.

        `discuss` is shown what was read before anything is written, and returns a steer or "".
        With `more`, further sources follow, so the review note is left for the last.
        """
        if isinstance(source, str) and re.match("https?://", source, re.IGNORECASE):
            return self._add("url", source, "", dry_run, discuss, more)
        file = Path(os.path.expanduser(source)).absolute()
        return self._add("file", str(file), "", dry_run, discuss, more)

    def add_text(
        self,
        text: str,
        title: str = "",
        *,
        dry_run: bool = False,
        discuss: Discuss | None = None,
        more: bool = False,
    ) -> Added:
        """Add Markdown or plain text as a source. The options are those of `add`."""
        return self._add("text", text, title, dry_run, discuss, more)

    @operation()
    def _add(
        self,
        kind: str,
        source: str,
        title: str,
        dry_run: bool,
        discuss: Discuss | None = None,
        more: bool = False,
    ) -> Added:
        from wikitend.app.add import AddOptions, add_file, add_text, add_url

        options = AddOptions(discuss, dry_run)
        if kind == "url":
            added = add_url(self._ws, source, options)
        elif kind == "file":
            added = add_file(self._ws, Path(source), options)
        else:
            added = add_text(self._ws, source, options, title)
        return added if dry_run or more else self._reviewed(added)

    @operation(shared=True)
    def chat(
        self,
        message: str,
        conversation: Conversation | None = None,
        *,
        on_text: OnText | None = None,
        on_tool: OnText | None = None,
    ) -> Conversation:
        """Take one turn. `on_text` gets the reply as it comes, `on_tool` a line for each tool."""
        from wikitend.api.tools import Agent, chat_tools
        from wikitend.app.chat import chat

        tools = chat_tools(Agent(self, "chat"), on_tool or (lambda _: None))
        return self._reviewed(chat(self._ws, message, conversation, tools, on_text))

    @operation(shared=True)
    def lint(self) -> list[Finding]:
        """List every finding, the most important first, and rewrite the review note."""
        from wikitend.app.lint import lint

        return lint(self._ws)

    @operation()
    def review(self) -> list[ReviewItem]:
        """List the review note's findings, then the boxes that stand alone."""
        from wikitend.app import review

        review.refresh(self._ws)
        return review.open_items(self._ws)

    @operation()
    def choose(self, item: str, letter: str) -> Commit | None:
        """Do what ticking that box would. `item` is an id from `review` or `lint`."""
        from wikitend.app.review import choose

        return choose(self._ws, item, letter)

    @operation()
    def rename(self, old: str, new: str) -> Moved:
        """Rename or move a note, with every link to it outside the sources."""
        from wikitend.app.rename import rename

        return self._reviewed(rename(self._ws, old, new))

    @operation()
    def merge(self, old: str, into: str) -> Moved:
        """Make two pages one. The old name becomes an alias."""
        from wikitend.app.rename import merge

        return self._reviewed(merge(self._ws, old, into))

    @operation()
    def forget(self, source: str) -> Commit | None:
        """Take out a memory, by its id, or all that a source contributed. Its file stays."""
        from wikitend.app.remember import forget_memory
        from wikitend.app.sources import forget
        from wikitend.plans.memories import is_memory_id

        return self._reviewed((forget_memory if is_memory_id(source) else forget)(self._ws, source))

    @operation(writes=False, indexed=False)
    def history(self, path: str | None = None, limit: int = 20) -> list[Commit]:
        """List the commits that changed the vault, or that file or folder, newest first."""
        from wikitend.vault.files import check_spelling

        if path := path and path.rstrip("/"):
            check_spelling(path)
        return self._ws.vault.history(limit, path)

    @operation()
    def undo(self, commit: str | None = None) -> Commit | None:
        """Reverse a change with a new commit: by default the latest that still stands."""
        from wikitend.app.undo import undo

        return self._reviewed(undo(self._ws, commit))

    @operation()
    def deinit(self, *, dry_run: bool = False) -> Removal:
        """Take out everything that wikitend added, in one commit. The user's words stay."""
        from wikitend.app.deinit import deinit

        return deinit(self._ws, dry_run)

    @operation()
    def takeover(self) -> Commit | None:
        """Make this machine the one that tends the vault."""
        from wikitend.app.vault_setup import take_over

        return take_over(self._ws)

    @operation(writes=False)
    def status(self) -> Status:
        """Report the wiki's size, growth, waiting work, searches and spending."""
        from wikitend.app.status import status

        return status(self._ws, self._daemon())

    @operation(writes=False, indexed=False)
    def daemon_state(self) -> Daemon | None:
        """Say what the daemon is doing, however busy it is, or None if none runs."""
        return self._daemon()

    def _daemon(self) -> Daemon | None:
        return None
