"""Keeps wiki/health.md: at most one rewrite a day, and none unless something changed."""

import re
from bisect import bisect_right
from datetime import date, timedelta

from wikitend.app.status import contents
from wikitend.app.tended_vault import TendedVault
from wikitend.app.undo import standing_changes, summary_of
from wikitend.catalog import Catalog
from wikitend.checks import conflicts
from wikitend.core import actions, layout
from wikitend.core.change import Commit
from wikitend.core.decision import DISMISSED
from wikitend.markdown.checklist import is_sealed, weave
from wikitend.markdown.links import resolve
from wikitend.pages.draft import Draft
from wikitend.pages.health_note import Health, health_note

# Where it goes if the user has a note of that name, whose links it must not take.
SPARE_PATH = f"{layout.REVIEW_PARTS}/Wiki health.md"
MOST_BARS = 8
_COMMITS_READ = 2000


def refresh_health(ws: TendedVault) -> Commit | None:
    """Rewrites the health note, if the wiki has changed since an earlier day's."""
    today, draft = ws.now().date(), ws.draft()
    path = _place(ws.catalog, draft)
    old = draft.read(path)
    if old is None and ws.vault.last_version(path) is not None:
        return None  # The user deleted it.
    is_fresh = f"\nAs of {today}." in (old or "")
    if ws.blocked() or is_fresh or not _has_news(ws, path, old):
        return None
    health = _measure(ws, draft, today)

    def plan(draft: Draft) -> None:
        draft.write(path, weave(draft.read(path) or "", health_note(health)))
        draft.describe(actions.HEALTH, "Update the health note", logged=False)

    return ws.commit(plan)


def _place(catalog: Catalog, draft: Draft) -> str:
    if (text := draft.read(layout.HEALTH)) is not None:
        return layout.HEALTH if is_sealed(text) else SPARE_PATH
    namesakes = [*catalog.files_named(layout.HEALTH), layout.HEALTH]
    captures = any(
        found.target
        and resolve(found.link.target, found.source, lambda _: namesakes) != found.target
        for found in catalog.links_named(layout.HEALTH)
    )
    return SPARE_PATH if captures or draft.read(SPARE_PATH) is not None else layout.HEALTH


def _has_news(ws: TendedVault, path: str, old: str | None) -> bool:
    """Tells whether a page or a decision has changed since the note was last written."""
    if old is None:
        return any(layout.is_page(note.path) for note in ws.catalog.notes(layout.WIKI))
    for commit in ws.vault.history(_COMMITS_READ // 10):
        if commit.action == actions.HEALTH:
            return False
        if any(layout.is_page(changed) or changed == layout.DECISIONS for changed in commit.paths):
            return True
    return ws.vault.committed(path) is not None


def _measure(ws: TendedVault, draft: Draft, today: date) -> Health:
    sources = ws.catalog.knowledge.sources()
    held = contents(ws.catalog)
    counts = {n: getattr(held, n) for n in ("sources", "topics", "claims", "answers", "memories")}
    since = (today - timedelta(days=6)).isoformat()
    changes = standing_changes(ws.view, ws.vault.history(_COMMITS_READ))
    return Health(
        day=today.isoformat(),
        counts=counts,
        growth=_growth(draft, [source.path for source in sources], today),
        week=tuple((c.time, summary_of(c)) for c in changes if c.time >= since),
        disputes=tuple(
            finding.message
            for finding in conflicts.recorded(ws.view)
            if not ws.decisions.has(DISMISSED, finding.id)
        ),
        spending=_spending(ws),
    )


def _growth(draft: Draft, pages: list[str], today: date) -> tuple[tuple[str, int], ...]:
    """Counts the sources at even steps from the first one's day to today."""
    found = (re.search(r"(?m)^ingested: \W?(\d{4}-\d\d-\d\d)", draft.read(p) or "") for p in pages)
    days = sorted(day[1] for day in found if day)
    if not days:
        return ()
    span = next(
        (step for step in (1, 7, 30, 91) if str(today - timedelta(step * MOST_BARS)) < days[0]), 365
    )
    ends = [today - timedelta(span * back) for back in reversed(range(MOST_BARS))]
    bars = [(end, bisect_right(days, str(end))) for end in ends]
    return tuple(
        (f"{end.day} {end:%b}" if span < 91 else f"{end:%b %Y}", n) for end, n in bars if n
    )


def _spending(ws: TendedVault) -> str:
    from wikitend.llm.ledger import RECENT_DAYS, spending

    spent = spending(ws.root)
    if not spent.calls:
        return "Nothing: no model has been called for this vault."
    return (
        f"${sum(spent.by_day.values()):,.2f} in the past {RECENT_DAYS} days, and "
        f"${spent.total:,.2f} in all, over {spent.calls:,} calls. "
        f"The cap is ${ws.user.claude.daily_cap_dollars:,.2f} a day."
    )
