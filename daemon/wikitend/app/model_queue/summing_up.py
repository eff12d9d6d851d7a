"""Has a model write what the sources add up to, on the overview and on each theme's page."""

from collections.abc import Iterable
from typing import Self

from msgspec import msgpack

from wikitend.app.model_queue.jobs import Job
from wikitend.app.model_queue.writing import write_pages
from wikitend.app.overview import COMMISSIONS, theme_names, written_extents
from wikitend.app.workspace import Workspace
from wikitend.core import layout
from wikitend.core.article import Article
from wikitend.core.plain_text import digest_of
from wikitend.core.wording import counted
from wikitend.llm.client import Client
from wikitend.plans.overview_prose import (
    Commission,
    Extent,
    brief_for,
    citations_in,
    name_given_in,
    plan_prose,
)


class SumUp(Job, frozen=True):
    """Has a model write the prose of the overview or of one theme."""

    mark: str  # It changes with the topics that were chosen.

    @classmethod
    def due(cls, ws: Workspace) -> Iterable[Self]:
        waiting = sorted(ws.catalog.lint.memos(COMMISSIONS).items())
        return [cls((path,), digest_of(memo.hex())[:12]) for path, memo in waiting]

    @classmethod
    def counted(cls, jobs: list[Self]) -> str:
        return f"{counted(len(jobs), 'overview')} to write"

    def ask(self, ws: Workspace, client: Client) -> list[Article]:
        if not (due := self._commission(ws)):
            return []
        [path] = self.paths
        return write_pages(
            ws, client, lambda view, room: [brief_for(view, ws.gate, path, due, room)]
        )

    def commit(self, ws: Workspace, result: list[Article], agent: str) -> str:
        [path], due = self.paths, self._commission(ws)
        commit = ws.commit(lambda draft: plan_prose(ws.view, draft, result), agent)
        if due:
            citations = citations_in(ws.view, path, ws.vault.text(path))
            written_extents(ws.root).put(path, Extent(due.sources, citations))
        ws.catalog.lint.keep_memos(COMMISSIONS, {path: None})
        for article in result:
            # A theme keeps its first name, and that record says when the name must go.
            if (given := name_given_in(article)) and not theme_names(ws.root).get(path):
                theme_names(ws.root).put(path, given)
            for fault in article.dropped:
                ws.report(f"Left out of {article.brief.title}: {fault}")
        return f"Summed up {layout.stem(path)}" if commit else ""

    def _commission(self, ws: Workspace) -> Commission | None:
        memo = ws.catalog.lint.memos(COMMISSIONS, self.paths).get(self.paths[0])
        return msgpack.decode(memo, type=Commission) if memo else None
