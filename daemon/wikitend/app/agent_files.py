"""Lets agents read and list what the gate shows, and write pages in two folders."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from posixpath import basename, dirname

from wikitend.app.workspace import Workspace
from wikitend.core import actions, layout
from wikitend.core.caches import one_request
from wikitend.core.change import version_of
from wikitend.core.claim import address_of
from wikitend.core.plain_text import (
    appended,
    ends_in_blank_line,
    exact_bytes,
    newline_of,
    well_formed,
)
from wikitend.core.results import Listing, PageText, Written
from wikitend.errors import Refused, Stale, UsageError
from wikitend.markdown.agent_text import closing_fence, formatted
from wikitend.markdown.inert import label, linkable
from wikitend.markdown.links import Resolver, fold
from wikitend.markdown.properties import (
    Value,
    is_private,
    properties_end,
    read_properties,
    strings,
    with_properties,
)
from wikitend.pages.draft import Draft
from wikitend.pages.linking import linkable_names
from wikitend.pages.memory_page import memory_blocks, reworded_memories
from wikitend.pages.page_kinds import PAGE_KINDS, kind_of
from wikitend.plans.memories import drop_verdicts
from wikitend.plans.placement import free_path
from wikitend.plans.topic_pages import sync_topic_pages
from wikitend.plans.view import WikiView
from wikitend.text.filenames import safe_name
from wikitend.text.names import name_key
from wikitend.text.secrets import mask_secrets
from wikitend.vault.files import checked_path, is_clutter

MOST_READ = 20_000  # Characters.
MOST_LISTED = 200
MOST_WRITTEN = 200_000  # Characters.
# The folders that may be written, and the `type` of a new page in each.
WRITABLE = {kind.folder: kind.agents_write_as for kind in PAGE_KINDS[::-1] if kind.agents_write_as}


def shared_path(ws: Workspace, name: str) -> str:
    """Finds the visible file that a path or a page's name means."""
    path = checked_path(ws.root, name)
    if not (found := path if ws.gate.visible(path) else _meant(ws, path, "")):
        raise Refused(f"{path} does not exist or is not shared; search for what is.")
    return found


def read(ws: Workspace, path: str, offset: int = 0) -> PageText:
    path, end = shared_path(ws, path), _checked_offset(offset) + MOST_READ
    version = version_of(ws.vault.read(path)) or ""  # First, so that it is never the newer.
    text = ws.gate.note(path)
    return PageText(path, version, text[offset:end], end if end < len(text) else None)


@one_request()
def list_folder(ws: Workspace, folder: str = "", offset: int = 0) -> Listing:
    """Lists the visible files in a folder, and the folders that hold any."""
    prefix = "" if folder in ("", ".", "./") else f"{checked_path(ws.root, folder)}/"
    folders: dict[str, None] = {}
    files: list[str] = []
    end = _checked_offset(offset) + MOST_LISTED
    for path in ws.catalog.readable_paths(prefix):
        name, below, _ = path.removeprefix(prefix).partition("/")
        if below and prefix + name not in folders and ws.gate.visible(path):
            folders[prefix + name] = None
        elif not below and len(files) <= end and ws.gate.visible(path):
            files.append(path)
    if prefix and not folders and not files and prefix[:-1] not in WRITABLE:
        raise Refused(f"{prefix} is no folder with anything shared in it; list the one above.")
    shown = tuple(folders)[:MOST_LISTED] if not offset else ()
    return Listing(shown, tuple(files[offset:end]), end if len(files) > end else None)


def _checked_offset(offset: int) -> int:
    if offset < 0:
        raise UsageError(f"The offset cannot be {offset}; give 0 or more.")
    return offset


def write(ws: Workspace, path: str, text: str, version: str = "", agent: str = "") -> Written:
    """Makes or replaces a page. `version` is what `read` gave, or empty for a new page."""

    def replaced(path: str, was: str | None, given: str) -> str:
        if (version_of(ws.vault.read(path)) or "") != version:
            state = "does not exist" if was is None else "has changed" if version else "exists"
            remedy = "name no version" if was is None else "read it, and name the version you get"
            raise Stale(f"{path} {state}; {remedy}.")
        if was is not None and not ws.gate.is_whole(path):
            raise Refused(f"{path} holds text that you were not shown; append to it instead.")
        standing = _blank_page(path) if was is None else was
        head, resolve = properties_end(standing), resolver_for(ws, path)
        body, trusted = given[properties_end(given) :], standing[head:]
        for line, memory in reworded_memories(standing, given, resolve).items():
            body, trusted = body.replace(line, memory.text), f"{memory.text}{trusted}"
        body = formatted(body, resolve, trusted)
        opening = _with_given_properties(standing[:head], given)
        if not opening and body.startswith("---"):
            opening = "\n"  # Else the rule would open properties.
        return opening + body.replace("\n", newline_of(standing))

    return _change(ws, actions.WRITE, path, text, agent, replaced)


def append(ws: Workspace, path: str, text: str, agent: str = "") -> Written:
    def extended(path: str, was: str | None, given: str) -> str:
        standing = was or _blank_page(path)
        added = formatted(given, resolver_for(ws, path))
        closing = f"{fence}\n" if (fence := closing_fence(standing)) else ""
        last = standing.rstrip("\r\n").rpartition("\n")[2]
        continues = last[:2] == added[:2] and added[:2] in ("- ", "* ", "| ")
        spaced = ends_in_blank_line(standing) or properties_end(standing) == len(standing)
        gap = "" if continues or spaced else "\n"
        return appended(standing, closing + gap + added)

    return _change(ws, actions.APPEND, path, text, agent, extended)


def _change(
    ws: Workspace,
    action: str,
    path: str,
    text: str,
    agent: str,
    revise: Callable[[str, str | None, str], str],
) -> Written:
    path, given = _writable(ws.root, path), given_text(text, action)

    def plan(draft: Draft) -> str:
        ws.catalog.refresh([path])
        if (was := draft.read(path)) is None:
            _require_free(ws.view, draft, path)
        elif not ws.gate.visible(path):
            raise Refused(f"{path} is not open to agents; choose another name.")
        draft.write(path, revise(path, was, given))
        if was and action == actions.WRITE:
            were, are = ({b.id for _, b in memory_blocks(t or "")} for t in (was, draft.read(path)))
            drop_verdicts(ws.view, draft, set(map(address_of, were - are)))
            sync_topic_pages(ws.view, draft)  # It may have dropped a memory that other pages cite.
        draft.describe(action, layout.stem(path), f"By {agent}." if agent else "")
        return draft.read(path) or ""

    done = ws.run(plan, agent)
    stored, commit = done.result, done.commit
    version = version_of(exact_bytes(stored)) or ""
    altered = text[properties_end(text) :].strip() not in stored.replace("\r\n", "\n")
    return Written(path, version, commit.id if commit else "", altered)


def given_text(text: str, action: str) -> str:
    """Checks the length of an agent's text, and masks its secrets."""
    if not text.strip():
        raise UsageError(f"There is no text to {action}; give some.")
    if len(text) > MOST_WRITTEN:
        raise UsageError(f"One {action} takes up to {MOST_WRITTEN:,} characters; split the text.")
    return mask_secrets(well_formed(text).removeprefix("\ufeff"))


def _writable(root: Path, path: str) -> str:
    path = checked_path(root, path)
    if not layout.within(path, *WRITABLE):
        raise Refused(f"{path} cannot be written; name a page in {'/ or '.join(WRITABLE)}/.")
    return checked_path(root, path if path.endswith(".md") else f"{path}.md")


def _require_free(view: WikiView, draft: Draft, path: str) -> None:
    names = path.removesuffix(".md").split("/")
    if any(safe_name(name) != name for name in names) or is_clutter(path) or not linkable(path):
        raise UsageError(f"{basename(path)} would not work on every system; use a plainer path.")
    if mask_secrets(path) != path:
        raise UsageError("That path holds a secret; choose another.")
    free = free_path(view, draft, dirname(path), layout.stem(path))
    if fold(free) != fold(path):
        raise UsageError(f"{path} would be mistaken for another note; use {free}.")


def _blank_page(path: str) -> str:
    kind = kind_of(path).agents_write_as
    return with_properties("", {"type": kind})


def _with_given_properties(head: str, given: str) -> str:
    """Copies the properties that describe a page. Others could pass it off as a source."""
    old, new = read_properties(head)[0], read_properties(given)[0]
    changed: dict[str, Value] = {"private": True} if is_private(new) else {}
    for name in ("title", "description", "tags", "aliases"):
        if name in new and new[name] != old.get(name):
            values = [label(value) for value in strings(new[name])]
            changed[name] = values if name in ("tags", "aliases") else ", ".join(values)
    return with_properties(head, changed) if changed else head


def resolver_for(ws: Workspace, path: str) -> Resolver:
    """Gives a resolver for an agent's links on that page, which leads only to what it may see."""
    return cache(lambda target: _meant(ws, target, path))


def _meant(ws: Workspace, name: str, from_path: str) -> str | None:
    """Finds the visible topic with that name or alias, or else the file that a link would reach."""
    topic = linkable_names(ws.catalog.knowledge.named(name)).get(name_key(name))
    paths = (topic.path if topic else None, ws.catalog.resolve(name, from_path))
    return next((path for path in paths if path and ws.gate.visible(path)), None)
