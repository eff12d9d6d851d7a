"""Takes a change back with a new one. Later edits stay, and so do the sources and the log."""

import re
from collections.abc import Sequence

from wikitend.app.workspace import Workspace
from wikitend.core import actions, layout
from wikitend.core.change import Commit
from wikitend.core.plain_text import exact_text
from wikitend.errors import UsageError
from wikitend.pages.draft import Draft
from wikitend.plans.articles import plan_undo_articles
from wikitend.plans.undo import is_revertible, plan_reversal
from wikitend.plans.view import WikiView
from wikitend.vault import Vault

_NOT_OFFERED = {*actions.BY_HAND, *actions.REPORTS, actions.INIT, actions.TAKEOVER, actions.MIGRATE}
# These only follow something that the user did.
_NOT_OFFERED |= {actions.FOLLOW, actions.MOVE, actions.RETRACT}
_UNDONE = re.compile(r" \(([0-9a-f]{7})\)$")
_SEARCHED = (200, 10**9)  # Commits.


class _InPlace(UsageError):
    """Nothing of that change is left to take back."""


def undo(ws: Workspace, commit: str | None = None) -> Commit | None:
    """Undoes a commit: by default the latest that stands, so each call goes a step further."""
    if commit is not None:
        return ws.commit(lambda draft: plan_undo(ws, draft, commit))
    for limit in _SEARCHED:
        for change in standing_changes(ws.view, ws.vault.history(limit)):
            try:
                if change.action != actions.UNDO:
                    return undo(ws, change.id)
            except _InPlace:
                continue
    raise UsageError("There is no change to undo; `wikitend history` lists the commits.")


def standing_changes(view: WikiView, history: Sequence[Commit]) -> list[Commit]:
    """Returns our commits that are worth undoing and have not been undone, newest first."""
    undone, taken_out, standing = set(), set(), []
    for commit in history:
        if commit.id[:7] in undone or (
            commit.action == actions.INGEST and commit.subject in taken_out
        ):
            continue
        if commit.action in (actions.FORGET, actions.RETRACT):
            taken_out.add(commit.subject)
        if commit.action in _NOT_OFFERED:
            continue
        if commit.action == actions.UNDO and (found := _UNDONE.search(commit.subject)):
            undone.add(found[1])
        if any(is_revertible(view, path) for path in commit.paths):
            standing.append(commit)
    return standing


def offer_to_undo(commit: Commit) -> str:
    verb = "Redo" if commit.action == actions.UNDO else "Undo"
    return f"{verb}: {summary_of(commit).removeprefix('undo ')}"


def summary_of(commit: Commit) -> str:
    """Returns a commit's action and subject, as the user is shown them."""
    subject = _UNDONE.sub("", commit.subject) if commit.action == actions.UNDO else commit.subject
    return (
        subject
        if commit.action in (actions.FOREIGN, actions.REVIEW)
        else f"{commit.action} {subject}"
    )


def plan_undo(ws: Workspace, draft: Draft, commit_id: str) -> None:
    """Fetches a commit from git, and plans to take it back."""
    versions = {
        path: (exact_text(before), exact_text(after))
        for path, (before, after) in ws.vault.versions(commit_id).items()
    }
    commit = _find(ws.vault, commit_id.lower())
    if commit.action == actions.INIT:
        raise UsageError("That commit set the vault up; choose a later one to undo.")
    if commit.action == actions.MIGRATE:
        raise UsageError("This version of wikitend needs that upgrade; choose another commit.")
    if commit.action == actions.ARTICLE:
        plan_undo_articles(ws.view, draft, versions)
    else:
        plan_reversal(ws.view, draft, commit.action, versions)
    if draft.changed.keys() <= {layout.REVIEW}:
        raise _InPlace(
            f"Nothing of “{summary_of(commit)}” is left to undo; see `wikitend history`."
        )
    draft.describe(actions.UNDO, f"{summary_of(commit)} ({commit.id[:7]})")


def _find(vault: Vault, commit_id: str) -> Commit:
    for limit in _SEARCHED:
        for commit in vault.history(limit):
            if commit.id.startswith(commit_id):
                return commit
    raise UsageError(f"{commit_id} is not in this branch's history; see `wikitend history`.")
