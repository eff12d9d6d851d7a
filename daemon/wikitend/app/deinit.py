"""Turns a vault back into a folder of the user's own notes, for the command `deinit`."""

from contextlib import suppress
from pathlib import Path

from wikitend.app.workspace import Workspace
from wikitend.core import actions, layout, places
from wikitend.core.decision import ADOPTED
from wikitend.core.plain_text import decoded
from wikitend.core.results import Removal
from wikitend.errors import Paused, Stale
from wikitend.pages.draft import Draft
from wikitend.plans.deinit import Typed, plan_deinit
from wikitend.plans.links import holds_our_blocks

_ALL_COMMITS = 10**9


def deinit(ws: Workspace, dry_run: bool) -> Removal:
    """Takes out all that we added in one commit, or with `dry_run` only says what would go."""
    if why := ws.blocked():
        raise Paused(why)
    with ws.vault.lock():
        draft = _planned(ws)
        removed = tuple(sorted(path for path, text in draft.changed.items() if text is None))
        edited = tuple(sorted(draft.changed.keys() - {*removed}))
        holders = {found.source for path in removed for found in ws.catalog.backlinks(path)}
        linking = tuple(sorted(p for p in holders - draft.changed.keys() if not ws.in_sources(p)))
        if dry_run or not (change := draft.change()):
            return Removal(removed, edited, linking, None)
        try:
            commit = ws.vault.apply(change)
        except Stale as error:
            raise Paused("A note changed meanwhile, so nothing was done; try again.") from error
    _remove_empty_folders(ws.root)
    return Removal(removed, edited, linking, commit)


def _planned(ws: Workspace) -> Draft:
    """Drafts the removal, after asking git which files and headings are the user's."""
    draft, typed = ws.draft(), Typed()
    set_up_files = {places.MARKER}
    written = {note.path for note in ws.catalog.notes(layout.WIKI)}
    for commit in reversed(ws.vault.history(_ALL_COMMITS)):
        if commit.action not in actions.BY_HAND:
            written.update(commit.paths)
        is_set_up = commit.action == actions.INIT or (
            commit.action in (actions.NOTE, actions.MIGRATE)
            and any(map(_is_page_type, commit.paths))
        )
        if not (is_set_up or commit.action in actions.BY_HAND):
            continue
        for path, (before, after) in ws.vault.versions(commit.id).items():
            if after is None or ws.in_sources(path):
                continue
            if not is_set_up:
                if path.endswith(".md"):
                    typed.add(path, None if before is None else decoded(before), decoded(after))
            elif after == ws.vault.read(path) and (
                _is_page_type(path) or (before is None and commit.action == actions.INIT)
            ):
                set_up_files.add(path)
    adopted = tuple(ws.decisions.all(ADOPTED))
    written |= {note.path for note in ws.catalog.notes() if note.path.startswith(adopted)}
    notes = [
        path
        for path in written - set_up_files
        if path.endswith(".md")
        and not ws.in_sources(path)
        and holds_our_blocks(path, ws.vault.text(path))
    ]
    for path in notes:
        if (committed := ws.vault.committed(path)) != (saved := ws.vault.read(path)):
            typed.add(path, None if committed is None else decoded(committed), decoded(saved))
    plan_deinit(ws.view, draft, notes, set_up_files, typed)
    return draft


def _is_page_type(path: str) -> bool:
    return path == layout.TYPES_BASE or layout.within(path, layout.TYPES)


def _remove_empty_folders(root: Path) -> None:
    inner = sorted((root / layout.WIKI).glob("**/"), reverse=True)
    for folder in (
        *inner,
        root / layout.RAW,
        (root / places.MARKER).parent,
        root / ".obsidian",
    ):
        with suppress(OSError):  # It holds something of the user's.
            folder.rmdir()
