"""Has a model write what the sources add up to, on the overview and on each theme's page."""

from collections.abc import Iterable
from typing import Self

from msgspec import msgpack

from wikitend.app.model_queue.jobs import Job
from wikitend.app.model_queue.writing import write_pages
from wikitend.app.overview import COMMISSIONS, written_extents
from wikitend.app.workspace import Workspace
from wikitend.core.article import Article
from wikitend.core.plain_text import digest_of
from wikitend.core.wording import counted
from wikitend.llm.client import Client
from wikitend.plans.overview_prose import Commission, Extent, brief_for, citations_in, plan_prose

PAGES_A_CALL = 3


class SumUp(Job, frozen=True):
    """Has a model write the prose of a few overview pages in one call."""

    mark: str  # It changes with the claims that were chosen.

    @classmethod
    def due(cls, ws: Workspace) -> Iterable[Self]:
        waiting = ws.catalog.lint.memos(COMMISSIONS)
        paths = sorted(waiting)
        batches = (
            tuple(paths[at : at + PAGES_A_CALL]) for at in range(0, len(paths), PAGES_A_CALL)
        )
        return [cls(batch, digest_of(*(waiting[p].hex() for p in batch))[:12]) for batch in batches]

    @classmethod
    def counted(cls, jobs: list[Self]) -> str:
        return f"{counted(sum(len(job.paths) for job in jobs), 'overview')} to write"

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
            for fault in article.dropped:
                ws.report(f"Left out of {article.brief.title}: {fault}")
        return f"Summed up {', '.join(each.brief.title for each in result)}" if commit else ""

    def _waiting(self, ws: Workspace) -> dict[str, Commission]:
        memos = ws.catalog.lint.memos(COMMISSIONS, self.paths)
        return {path: msgpack.decode(memos[path], type=Commission) for path in sorted(memos)}
