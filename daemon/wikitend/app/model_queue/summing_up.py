"""Has a model write what the sources add up to, on the overview and on each theme's page."""

from collections.abc import Iterable
from typing import Self

from msgspec import msgpack

from wikitend.app.model_queue.jobs import Job
from wikitend.app.model_queue.writing import write_pages
from wikitend.app.overview import COMMISSIONS, theme_names, written_extents
from wikitend.app.workspace import Workspace
from wikitend.core.article import Article
from wikitend.core.plain_text import digest_of
from wikitend.core.wording import counted
from wikitend.llm.client import Client
from wikitend.markdown.blocks import plain
from wikitend.plans.overview_prose import (
    Commission,
    Extent,
    GivenName,
    brief_for,
    citations_in,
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
        waiting = self._waiting(ws).items()
        return write_pages(
            ws, client, lambda view, room: (brief_for(view, ws.gate, *due, room) for due in waiting)
        )

    def commit(self, ws: Workspace, result: list[Article], agent: str) -> str:
        waiting = self._waiting(ws)
        commit = ws.commit(lambda draft: plan_prose(ws.view, draft, result), agent)
        for path, due in waiting.items():
            citations = citations_in(ws.view, path, ws.vault.text(path))
            written_extents(ws.root).put(path, Extent(due.sources, citations))
        ws.catalog.lint.keep_memos(COMMISSIONS, dict.fromkeys(self.paths))
        for article in result:
            for name in (plain(value.text).rstrip(".") for _, value in article.properties):
                sources = frozenset(said.path for said in article.brief.statements)
                given = GivenName(name[:1].upper() + name[1:], sources)
                theme_names(ws.root).put(article.brief.path, given)
            for fault in article.dropped:
                ws.report(f"Left out of {article.brief.title}: {fault}")
        return f"Summed up {', '.join(each.brief.title for each in result)}" if commit else ""

    def _waiting(self, ws: Workspace) -> dict[str, Commission]:
        memos = ws.catalog.lint.memos(COMMISSIONS, self.paths)
        return {path: msgpack.decode(memos[path], type=Commission) for path in sorted(memos)}
