"""Has a model write the topic pages whose evidence has changed enough, several in one call."""

from collections.abc import Callable, Iterable
from typing import Self

from wikitend.app.model_queue.jobs import Job
from wikitend.app.workspace import Workspace
from wikitend.core.article import Article, Brief
from wikitend.core.caches import one_request
from wikitend.core.decision import WRITE_OLD_PAGES
from wikitend.core.wording import counted
from wikitend.editors.model.writing import room_for_one_page, write
from wikitend.llm.client import Client
from wikitend.plans.articles import brief_for, plan_articles
from wikitend.plans.view import WikiView

FACTS_A_CALL = 260  # Pages that share sources share most of them, which are then sent once.
PAGES_A_CALL = 12
FACTS_A_PAGE = 6  # What a page costs beside its facts, counted in facts.


def write_pages(
    ws: Workspace, client: Client, briefing: Callable[[WikiView, int], Iterable[Brief | None]]
) -> list[Article]:
    """Has a model write from what `briefing` returns, given the bytes that a brief may hold."""
    view, conventions = ws.view, ws.gate.schema()
    with one_request():
        briefs = list(filter(None, briefing(view, room_for_one_page(client, conventions))))
    return write(client, briefs, conventions, view.language.code)


class WriteArticles(Job, frozen=True):
    marks: tuple[str, ...]  # Of each page, one that changes with its waiting facts.

    @classmethod
    def due(cls, ws: Workspace) -> Iterable[Self]:
        # An agent's work costs nothing; a model's is not spent on an upgraded vault unasked.
        with_old = not ws.model or bool(ws.decisions.all(WRITE_OLD_PAGES))
        batches: list[list[tuple[str, str]]] = []
        facts = FACTS_A_CALL
        for path, waiting, mark, is_due in ws.catalog.knowledge.pages_to_write(with_old):
            facts += waiting + FACTS_A_PAGE
            if facts > FACTS_A_CALL or len(batches[-1]) == PAGES_A_CALL:
                if not is_due:
                    break
                batches.append([])
                facts = waiting + FACTS_A_PAGE
            batches[-1].append((path, mark))
        return [cls(*map(tuple, zip(*batch, strict=True))) for batch in batches]

    @classmethod
    def counted(cls, jobs: list[Self]) -> str:
        return f"{counted(sum(len(job.paths) for job in jobs), 'page')} to write"

    def ask(self, ws: Workspace, client: Client) -> list[Article]:
        return write_pages(
            ws, client, lambda view, room: (brief_for(view, ws.gate, x, room) for x in self.paths)
        )

    def commit(self, ws: Workspace, result: list[Article], agent: str) -> str:
        outcome = ws.run(lambda draft: plan_articles(ws.view, draft, self.paths, result), agent)
        faults = [str(fault) for article in result for fault in article.dropped]
        failed = f"; left out {'; '.join(faults)}" if faults else ""
        titles = ", ".join(article.brief.title for article in result)
        return f"Wrote {titles}{failed}" if outcome.commit and result else ""
