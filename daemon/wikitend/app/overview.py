"""Keeps `wiki/overview.md` and the themes' pages up to date. It is run once a burst has drained."""

from itertools import takewhile
from pathlib import Path

from msgspec import msgpack

from wikitend.app.workspace import Workspace
from wikitend.core import actions, layout
from wikitend.core.change import Commit
from wikitend.core.decision import NEVER_PAGE
from wikitend.core.durable_store import Records
from wikitend.core.plain_text import decoded
from wikitend.pages.draft import subjects_in
from wikitend.plans.adopt import awaits_adoption
from wikitend.plans.overview_prose import Extent, GivenName, commissions
from wikitend.text.filenames import safe_name
from wikitend.vault import Vault

COMMISSIONS = "overview prose"  # The catalog's memos of the pages that wait for a model.
_COMMITS_SEARCHED = (50, 5_000)
_REVISIONS_SEARCHED = 200
_WITHOUT_NEWS = (actions.NOTE, actions.HEALTH, actions.OVERVIEW)


def refresh_overview(ws: Workspace) -> Commit | None:
    """Rewrites whichever of those pages no longer tell what the wiki holds, and asks for prose."""
    if ws.blocked() or awaits_adoption(ws.view):
        return None
    from wikitend.plans.overview import ByHand, outline_wiki, plan_overview  # They load networkx.

    places, deleted = (layout.OVERVIEW, layout.THEMES), _deleted_by_hand(ws)
    edited = set(ws.vault.uncommitted(places))
    # One that is gone and not yet committed may be only away, so that is not recorded.
    unwanted = filter(layout.is_overview, {*deleted, *edited, *ws.decisions.all(NEVER_PAGE)})
    last_texts = {
        path: decoded(ws.vault.last_version(path)) for path in ws.catalog.absent(unwanted)
    }
    is_undone: dict[str, bool] = {}  # Of each page, whether its latest prose was taken back.
    for place in places:
        commits = ws.vault.history(_REVISIONS_SEARCHED, place)
        edited.update(*(commit.paths for commit in commits if commit.action in actions.BY_HAND))
        for each in reversed(commits):
            undoes = each.action == actions.UNDO and each.subject.startswith(actions.ARTICLE)
            if undoes or each.action == actions.ARTICLE:
                is_undone |= dict.fromkeys(each.paths, undoes)
    ingests = _ingested_lately(ws.vault)
    names = theme_names(ws.root).all()
    wiki, moves = outline_wiki(ws.view, ws.draft(), ws.gate, last_texts, ingests, names)
    by_hand = ByHand(edited, deleted)
    commit = ws.commit(lambda draft: plan_overview(ws.view, draft, wiki, moves, by_hand))
    for old in moves.keys() & names.keys():
        theme_names(ws.root).delete(old)
        if safe_name(names[old].name) in moves[old]:
            theme_names(ws.root).put(moves[old], names[old])
    written = written_extents(ws.root).all()
    written |= {moves[old]: written[old] for old in moves.keys() & written.keys()}
    written |= {path: Extent(x.sources, 0) for path, x in written.items() if is_undone.get(path)}
    due = {path: msgpack.encode(each) for path, each in commissions(ws.view, wiki, written)}
    written_extents(ws.root).put_many(written)
    memos = ws.catalog.lint
    memos.keep_memos(COMMISSIONS, dict.fromkeys(memos.memos(COMMISSIONS)) | due)
    return commit


def _ingested_lately(vault: Vault) -> list[str]:
    """Returns the names of the latest sources, newest first."""
    names: list[str] = []
    for commit in vault.history(_REVISIONS_SEARCHED):
        if commit.action == actions.INGEST:
            names += reversed(subjects_in(commit.subject, vault.message(commit.id)))
    return names


def written_extents(root: Path) -> Records[Extent]:
    """Opens the record of how much each page's prose rested on when it was written."""
    return Records(root, "overview prose", Extent)


def theme_names(root: Path) -> Records[GivenName]:
    """Opens the record of the name that a model gave each theme, by the path of its page."""
    return Records(root, "theme names", GivenName)


def pages_changed_since(vault: Vault, commit_id: str) -> bool:
    """Tells whether any commit after that one may bear on the overview."""
    history = vault.history(_COMMITS_SEARCHED[0])
    since = list(takewhile(lambda commit: commit.id != commit_id, history))
    return since == history or any(commit.action not in _WITHOUT_NEWS for commit in since)


def _deleted_by_hand(ws: Workspace) -> set[str]:
    """Returns the pages that the user has deleted since we last wrote any."""
    for limit in _COMMITS_SEARCHED:
        history = ws.vault.history(limit)
        since = list(takewhile(lambda commit: commit.action != actions.OVERVIEW, history))
        if len(since) < limit:
            break
    by_hand = (commit for commit in since if commit.action in actions.BY_HAND)
    return ws.catalog.absent({p for c in by_hand for p in c.paths if layout.is_overview(p)})
