"""`orphan`: no note links to a page."""

from wikitend.catalog.lint_queries import PageRow
from wikitend.checks.check import Scope, box
from wikitend.checks.missing_links import LinkMention
from wikitend.checks.note_readings import read_notes
from wikitend.checks.unused_pages import Archive
from wikitend.core import actions, layout
from wikitend.core.finding import Choice, Finding, Group, finding_id
from wikitend.core.plain_text import appended
from wikitend.core.wording import shortened
from wikitend.errors import UsageError
from wikitend.markdown.inert import link_to, linkable
from wikitend.pages.draft import Draft
from wikitend.pages.page_kinds import kind_of
from wikitend.plans.gather import asks_for_page
from wikitend.plans.view import WikiView

_MOST_SUGGESTED = 2
_LINKS_OF_A_LIST = 15  # A page with so many is a way in, such as a glossary, and needs none to it.
# A few orphans are an oversight. Many are how this wiki is kept.
_GROUP = Group("pages have no link to them", is_minor=True)


def _link_from(view: WikiView, draft: Draft, host: str, path: str) -> None:
    if (text := draft.read(host)) is None:
        raise UsageError(f"{host} is gone; choose another page.")
    LinkMention.plan_all([LinkMention("", host, path)], view, draft)
    if draft.read(host) == text:
        link = link_to(path, view.title(path))
        draft.write(host, appended(text, f"\nSee also {link}.\n"))
    words = f"Link {layout.stem(host)} to {layout.stem(path)}"
    draft.describe(actions.REVIEW, words)


def findings(view: WikiView, scope: Scope = None) -> list[Finding]:
    unlinked = filter(_needs_links, view.catalog.lint.pages_without_backlinks(scope))
    orphans = [page for page in unlinked if not asks_for_page(view, page.path)]
    mentioning = _first_to_mention(view, scope) if orphans else {}
    found = []
    for page in orphans:
        linked = [p for p in view.catalog.lint.link_targets(page.path) if _can_host(p, page.path)]
        if len(linked) < _LINKS_OF_A_LIST:
            found.append(_finding(page, mentioning.get(page.path, ""), linked[:_MOST_SUGGESTED]))
    return found


def _needs_links(page: PageRow) -> bool:
    """Tells whether a page needs a backlink. Evidence and filed answers do not."""
    if page.type in ("source", "answer", "slides", "synthesis"):
        return False
    return kind_of(page.path).needs_links


def _first_to_mention(view: WikiView, scope: Scope) -> dict[str, str]:
    """Gives, for each page, one other page that names it in full."""
    names, by_note = read_notes(view, scope)
    return {
        names[seen.key].path: host
        for host, reading in sorted(by_note.items(), reverse=True)
        for seen in reading.mentions
        if seen.key in names and (seen.is_proper or " " in seen.key)
        if _can_host(host, names[seen.key].path)
    }


def _can_host(host: str, path: str) -> bool:
    is_in_use = layout.is_page(host) and not layout.within(host, layout.ARCHIVE)
    return is_in_use and host != path and linkable(path)


def _finding(page: PageRow, mentioning: str, linked: list[str]) -> Finding:
    hosts = {mentioning: "which mentions it"} if mentioning else {}
    hosts |= {host: "which it links to" for host in linked if host != mentioning}
    choices: list[Choice] = [
        box(f"Link it from {layout.stem(host)}, {why}", _link_from, host, page.path)
        for host, why in hosts.items()
    ]
    return Finding(
        finding_id("orphan", page.path),
        "orphan",
        (page.path, mentioning) if mentioning else (page.path,),
        f"Nothing links to {shortened(page.title, 80)}",
        choices=(*choices, Archive("Archive it", page.path)),
        weight=1.0 + bool(hosts) + (page.type in ("entity", "concept")),
        group=_GROUP,
    )
