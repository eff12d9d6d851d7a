"""Narrows search, links, findings, history and `add` to what an agent may see and do."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from msgspec.structs import replace

from wikitend.app.agent_files import WRITABLE, given_text, shared_path
from wikitend.app.recall import current_first, narrowed
from wikitend.app.tended_vault import TendedVault
from wikitend.app.undo import plan_undo
from wikitend.app.workspace import Workspace
from wikitend.core import actions, layout
from wikitend.core.caches import one_request
from wikitend.core.change import Commit
from wikitend.core.finding import Finding
from wikitend.core.hit import Filters, Hit
from wikitend.core.results import Added, Links
from wikitend.errors import Refused, Unreadable
from wikitend.markdown.agent_text import formatted
from wikitend.markdown.blocks import plain, words
from wikitend.markdown.inert import label
from wikitend.markdown.links import links_in
from wikitend.markdown.properties import (
    Value,
    is_private,
    read_properties,
    strings,
    with_properties,
)
from wikitend.privacy.gate import Gate
from wikitend.text.secrets import mask_secrets

MOST_LINKS = 100
MOST_PATHS = 10
# Not its address: a source with the address of another is taken for a new version of that one.
SOURCE_PROPERTIES = ("title", "author", "published")
COMMITS_LOOKED_AT = 5  # For each one asked for.
MOST_COMMITS_BACK, SHORTEST_COMMIT_ID = 200, 7
_AGENTS_MAY_UNDO = (actions.REMEMBER, actions.FORGET, actions.WRITE, actions.APPEND)
# The subjects of these only ever name a file of the commit; a tick's may quote anything.
_NAMING_A_FILE = (
    actions.INGEST,
    actions.ASK,
    actions.REMEMBER,
    actions.WRITE,
    actions.APPEND,
    actions.EDIT,
)


@one_request()
def search(ws: Workspace, query: str, limit: int, deep: bool, filters: Filters) -> list[Hit]:
    """Searches, leaving out a hit whose passage is withheld: that it matched would tell."""
    shown = []
    for hit in ws.catalog.search(query, limit, deep, narrowed(filters), ws.gate.visible):
        snippet = ws.gate.text(hit.path, hit.snippet)
        if snippet or not hit.snippet:
            hit = replace(hit, title=mask_secrets(hit.title), snippet=snippet)
            if mask_secrets(hit.heading) != hit.heading:
                hit = replace(hit, heading="", url="")
            shown.append(hit)
    return current_first(ws, shown, query, filters.topic, gated=True)[:limit]


@one_request()
def links(ws: Workspace, path: str) -> Links:
    """Lists a page's links and backlinks, apart from those in text that is withheld."""
    path = shared_path(ws, path)

    def linked_from(source: str) -> set[str | None]:
        if ws.in_sources(source):
            return {found.target for found in ws.catalog.links_from(source)}
        targets = {link.target for link in links_in(source, ws.gate.note(source))}
        return {ws.catalog.resolve(target, source) for target in targets}

    def shown(paths: Iterable[str | None]) -> list[str]:
        others = sorted({each for each in paths if each and each != path})
        return [
            each for each in others if not layout.is_bookkeeping(each) and ws.gate.visible(each)
        ]

    outgoing = shown(linked_from(path))
    linking = shown(found.source for found in ws.catalog.backlinks(path))
    incoming = tuple(source for source in linking[:MOST_LINKS] if path in linked_from(source))
    left_out = len(outgoing[MOST_LINKS:]) + len(linking[MOST_LINKS:])
    return Links(tuple(outgoing[:MOST_LINKS]), incoming, left_out)


@one_request()
def findings(ws: Workspace, found: Iterable[Finding]) -> list[Finding]:
    """Keeps the findings on shared notes, without their choices, which may name any note."""

    @cache
    def is_whole(path: str) -> bool:
        return not ws.gate.withholds_from(path) if ws.in_sources(path) else ws.gate.is_whole(path)

    @cache
    def shown_words(path: str) -> str:
        with suppress(Unreadable):
            return words(f"{(text := ws.gate.note(path))} {plain(text)}")
        return ""

    def is_shared(finding: Finding) -> bool:
        paths = (*finding.paths, *(excerpt.path for excerpt in finding.excerpts))
        if not paths or not all(map(ws.gate.visible, paths)):
            return False
        # It may be about a part that is withheld, unless each quote is found in what is shown.
        is_shown = (any(words(q) in shown_words(path) for path in paths) for q in finding.quotes)
        return all(map(is_whole, paths)) or (bool(finding.quotes) and all(is_shown))

    return [
        Finding(f.id, f.kind, f.paths, mask_secrets(f.message), (*map(mask_secrets, f.quotes),))
        for f in filter(is_shared, found)
    ]


@one_request()
def history(ws: Workspace, path: str, limit: int) -> list[Commit]:
    """Lists commits whose files all still exist and are shared, as a subject may name any."""
    shown = []
    for commit in ws.vault.history(
        limit * COMMITS_LOOKED_AT, shared_path(ws, path) if path else None
    ):
        paths = [each for each in commit.paths if not layout.is_bookkeeping(each)]
        if paths and all(map(ws.gate.visible, paths)):
            named = commit.action in _NAMING_A_FILE
            subject = mask_secrets(commit.subject) if named else layout.stem(paths[0])
            shown.append(replace(commit, subject=subject, paths=tuple(paths[:MOST_PATHS])))
    return shown[:limit]


@one_request()
def shown_commit(gate: Gate, commit: Commit) -> Commit:
    """Leaves out of an agent's own commit the files that it may not see."""
    paths = (path for path in commit.paths if not layout.is_bookkeeping(path))
    return replace(commit, paths=tuple(filter(gate.visible, paths))[:MOST_PATHS])


def undo_own(ws: Workspace, commit_id: str, agent: str) -> Commit | None:
    """Undoes a recent change of this agent's to memories or pages that are still open to it."""

    def is_its_own(commit: Commit) -> bool:
        pages = (p for p in commit.paths if layout.within(p, *WRITABLE) and ws.catalog.exists(p))
        is_named = len(commit_id) >= SHORTEST_COMMIT_ID and commit.id.startswith(commit_id.lower())
        is_allowed = bool(agent) and commit.agent == agent and commit.action in _AGENTS_MAY_UNDO
        return is_named and is_allowed and all(map(ws.gate.visible, pages))

    if not any(map(is_its_own, ws.vault.history(MOST_COMMITS_BACK))):
        raise Refused(
            f"{commit_id[:40]} is no recent remember, forget, write or append of yours; "
            "ask the user to run `wikitend undo`."
        )
    commit = ws.commit(lambda draft: plan_undo(ws, draft, commit_id), agent)
    return commit and shown_commit(ws.gate, commit)


def add(ws: TendedVault, text: str, title: str, agent: str) -> Added:
    """Adds an agent's text as a source. Obsidian renders it, so active markup is made plain."""
    from wikitend.app.add import AddOptions, add_text

    given = given_text(text, "add")
    properties, start = read_properties(given)
    kept: dict[str, Value] = {
        name: label(" ".join(strings(properties.get(name)))) for name in SOURCE_PROPERTIES
    }
    kept["title"] = label(mask_secrets(title)) or kept["title"]
    kept["private"] = is_private(properties) or None
    body = formatted(given[start:], lambda _: None)
    source = with_properties("", kept | {"added_by": label(agent)}) + body
    added = add_text(ws, source, AddOptions(agent=agent))
    return added if ws.gate.visible(added.path) else Added("", added.status, added.message)
