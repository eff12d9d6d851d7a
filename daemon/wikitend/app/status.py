"""Gathers what `status` reports: a vault's size and growth, waiting work, searches and spending."""

from datetime import timedelta

from wikitend.app import agent_tasks, review
from wikitend.app.review import source_findings
from wikitend.app.tended_vault import TendedVault
from wikitend.app.undo import standing_changes
from wikitend.catalog import Catalog
from wikitend.core import layout
from wikitend.core.results import Contents, Daemon, Growth, Status
from wikitend.llm.ledger import spending
from wikitend.pages.page_kinds import ANSWER, SOURCE, is_topic_page, kind_of

GROWTH_DAYS = (7, 30)


def status(ws: TendedVault, daemon: Daemon | None) -> Status:
    """Gathers all that `wikitend status` shows."""
    paused = ws.blocked()
    # Git may be the reason for the pause, which is then the news.
    history = [] if ws.vault.blocked() else ws.vault.history(50)
    return Status(
        vault=str(ws.root),
        daemon=daemon,
        editor=ws.model.name if ws.model else "offline",
        vectors=bool(ws.catalog.models.embedding.files()),
        paused=paused or (daemon.paused if daemon else ""),
        notices=tuple(source_findings.notices(ws)),
        waiting=len(ws.intake.survey.unread),
        findings=review.open_counts(ws).total(),
        contents=contents(ws.catalog),
        growth=_growth(ws) if history else (),
        searches=ws.catalog.usage.searches(),
        spending=spending(ws.root, ws.user.claude.daily_cap_dollars),
        last_change=next(iter(standing_changes(ws.view, history)), None),
        agent_work=agent_tasks.waiting_work(ws),
    )


def contents(catalog: Catalog) -> Contents:
    topics = sum(not layout.within(p, layout.ARCHIVE) for p in catalog.lint.topic_pages())
    sources, claims, memories, notes, links = catalog.totals()
    answers = len(catalog.notes(layout.SYNTHESES))
    return Contents(sources, topics, claims, answers, memories, notes, links)


def _growth(ws: TendedVault) -> tuple[Growth, ...]:
    def pages_at(days_ago: int) -> list[int]:
        pages = list(
            filter(layout.is_page, ws.vault.files_at(ws.now() - timedelta(days_ago), layout.WIKI))
        )
        kinds = list(map(kind_of, pages))
        return [kinds.count(SOURCE), sum(map(is_topic_page, pages)), kinds.count(ANSWER)]

    now, growth = pages_at(0), []
    for days in GROWTH_DAYS:
        then = pages_at(days)
        growth.append(Growth(days, *(a - b for a, b in zip(now, then, strict=True))))
    return tuple(growth)
