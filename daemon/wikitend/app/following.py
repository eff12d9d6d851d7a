"""Commits what follows from the user's edits and from pages that were moved outside Obsidian."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import takewhile

from wikitend.app.workspace import Workspace
from wikitend.catalog.knowledge import Unfollowed
from wikitend.core import actions, layout
from wikitend.core.change import Commit
from wikitend.core.plain_text import decoded, exact_text
from wikitend.markdown.links import name_of
from wikitend.pages.evidence import evidence_in
from wikitend.pages.likeness import is_alike, parts_of
from wikitend.plans.follow import pages_gone, plan_follow
from wikitend.plans.moves import plan_move_repair
from wikitend.plans.view import WikiView
from wikitend.vault import Vault

MOST_GONE_UNASKED = 10
_COMMITS_SEARCHED = 30
_MOST_ALIKE = 5


def quiet_for(rows: Iterable[Unfollowed]) -> float:
    """Returns the seconds since the latest of these edits."""
    return min(abs(time.time() - row.since) for row in rows)


def follow(ws: Workspace, rows: Collection[Unfollowed]) -> list[str]:
    """Mends what depends on the pages that the user changed.

    If too many pages have gone at once, it changes nothing and returns those.
    """
    paths = [row.path for row in rows]
    gone = pages_gone(ws.view, ws.draft(), paths)
    # A new catalog has not seen these go, and would have their sources read again.
    unseen = [path for path in gone if path not in paths and not _was_removed_by_us(ws.vault, path)]
    gone = sorted({*gone} & {*paths, *unseen})
    texts = ((path, exact_text(ws.vault.last_version(path)) or "") for path in unseen)
    sources = {path: evidence_in(path, text).source for path, text in texts}
    ws.catalog.knowledge.mark_unfollowed(
        Unfollowed(path, source.digest if source else None, 0) for path, source in sources.items()
    )
    if len(gone) > MOST_GONE_UNASKED:
        return gone
    paths += unseen
    done = ws.run(lambda draft: plan_follow(ws.view, draft, paths))
    if done.commit:
        ws.report(f"Followed your changes: {done.commit.subject}")
    now = ws.draft()  # A page that was saved meanwhile is followed once more.
    ws.catalog.knowledge.mark_followed([p for p in paths if now.read(p) == done.draft.read(p)])
    return []


def _was_removed_by_us(vault: Vault, path: str) -> bool:
    """Tells whether wikitend removed a page. One that returns may still link to such a page."""
    is_absent = vault.committed(path) is None
    return is_absent and any(c.action not in actions.BY_HAND for c in vault.history(1, path))


def repair_moves(ws: Workspace) -> Commit | None:
    """Finds the pages that were moved outside Obsidian, and leads their links to them again."""
    touched = set(ws.vault.uncommitted([layout.WIKI]))
    for commit in ws.vault.history(_COMMITS_SEARCHED):
        if commit.action in actions.BY_HAND:  # A move may arrive committed, as from a pull.
            touched.update(commit.paths)
    if not (moves := _find_moves(ws, touched)):
        return None

    if repair := ws.commit(lambda draft: plan_move_repair(ws.view, draft, moves)):
        ws.report(f"Repaired links: {repair.subject}")
    return repair


def _find_moves(ws: Workspace, touched: Collection[str]) -> dict[str, str]:
    """Maps each page that is gone but still linked to the note that it has become."""
    notes = {path for path in touched if path.endswith(".md") and not layout.is_bookkeeping(path)}
    absent = ws.catalog.absent(notes)
    gone = sorted(path for path in absent if layout.is_page(path) and _is_missed(ws.view, path))
    if not gone:
        return {}
    namesakes = {path for old in gone for path in ws.catalog.files_named(name_of(old))}
    parts = {
        path: parts_of(decoded(ws.vault.read(path)))
        for path in (notes - absent) | namesakes
        if not ws.in_sources(path)
    }
    holders: dict[str, list[str]] = defaultdict(list)
    for path, own in parts.items():
        for part in own:
            holders[part].append(path)

    moves: dict[str, str] = {}
    for old in gone:
        had = parts_of(decoded(ws.vault.last_version(old)))
        rarest = sorted((holders[part] for part in had if part in holders), key=len)[:5]
        alike = [
            path
            for path in {path for holding in rarest for path in holding}
            if is_alike(had, parts[path], ws.vault.text(path))
        ]
        alike = _newer_than(ws.vault, old, alike) if 0 < len(alike) <= _MOST_ALIKE else []
        # With two copies there is no telling; lint then offers each as the likely target.
        alike = [path for path in alike if name_of(path) == name_of(old)] or alike
        if len(alike) == 1 and alike[0] not in moves.values():
            moves[old] = alike[0]
    return moves


def _newer_than(vault: Vault, old: str, paths: list[str]) -> list[str]:
    """Returns the notes that came after `old` went. An older one is only a look-alike."""
    is_deletion_committed = vault.committed(old) is None
    last_alive = {commit.id for commit in vault.history(2, old)[is_deletion_committed:]}
    recent = (commit.id for commit in vault.history(_COMMITS_SEARCHED))
    since = set(takewhile(lambda id: id not in last_alive, recent))
    return [p for p in paths if {c.id for c in vault.history(len(since) + 1, p)} <= since]


def _is_missed(view: WikiView, path: str) -> bool:
    return any(
        found.target is None and not view.in_sources(found.source)
        for found in view.catalog.links_named(name_of(path))
    )
