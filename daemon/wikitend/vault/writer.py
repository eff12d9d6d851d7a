"""Turns a change into commits: first the user's own edits to the files concerned, then ours."""

import os
import re
from collections.abc import Iterable
from posixpath import dirname

import pygit2
from pygit2.enums import RepositoryState

from wikitend.core import actions, layout
from wikitend.core.caches import one_request
from wikitend.core.change import Change, Commit, Edit, version_of
from wikitend.errors import Paused, Refused, Stale
from wikitend.vault import blobs, commit_message, git_index, late_saves, transaction
from wikitend.vault.blobs import Blob
from wikitend.vault.files import (
    check_inside,
    check_spelling,
    content_of,
    evicted,
    exists_as_spelled,
    stamp,
)
from wikitend.vault.journal import Delta, stale
from wikitend.vault.repository import Repository
from wikitend.vault.snapshot import Snapshot

# Git stores no name that Windows would take for `.git`.
_RESERVED = re.compile(r"(^|/)(git~1|\.git)[. ]*([/:\\]|$)", re.IGNORECASE)


def blocked(repo: Repository) -> str:
    if problem := repo.busy() or git_index.foreign_lock(repo):
        return problem
    if not git_index.lock_path(repo).exists() and repo.branch_lock().exists():
        return git_index.held_by_another(repo.branch_lock())
    return blobs.missing_filter(repo, layout.INDEX)


@one_request()  # Git is slow to tell each file's filter.
def apply(repo: Repository, change: Change) -> Commit | None:
    """Writes and commits a change, after committing the user's own edits to the same files."""
    late_saves.recover(repo, thorough=False)
    edits = _ordered(repo, change.edits)
    found = {edit.path: _expected_content(repo, edit) for edit in edits}
    edits = [edit for edit in edits if edit.content != found[edit.path]]
    if not edits and not change.carried:
        return None
    try:
        with git_index.locked(repo):
            head = _head(repo)
            tracked = _trackable(head, [*(edit.path for edit in edits), *change.carried])
            written = {edit.path: edit.content for edit in edits if edit.path in tracked}
            head = _commit_earlier_edits(head, {path: found[path] for path in written})
            files = _stored_files(head, [path for path in tracked if path not in written])
            for path, modified in change.read:
                if not (now := stamp(repo.root, path)) or now[1] / 1e9 != modified:
                    raise stale(path)
            deltas = _deltas(head, files | _stored(head, written))
            return transaction.run(head, edits, deltas, _message(repo, change, list(deltas)))
    except Stale:
        late_saves.recover(repo, thorough=True)
        raise


def write_uncommitted(repo: Repository, edit: Edit) -> bool:
    _check(repo, edit)
    head = Snapshot(repo, repo.head())
    if blobs.missing_filter(repo, edit.path) or _would_trip_git(head, edit.path):
        return False
    if _expected_content(repo, edit) != edit.content:
        transaction.run(head, [edit], {}, "")
    return True


def _would_trip_git(head: Snapshot, path: str) -> bool:
    """Says whether an uncommitted edit could stop the user's merge or rebase."""
    libgit2 = head.repo.libgit2
    if libgit2.state() == RepositoryState.MERGE:
        return git_index.entries(head.repo, [path]).get(path) != head.get(path)
    if libgit2.state() != RepositoryState.NONE:
        return True
    if libgit2.head_is_detached:
        branch_left = libgit2.revparse_single("@{-1}").peel(pygit2.Commit)
        return Snapshot(head.repo, branch_left).get(path) != head.get(path)
    return False


def commit_edits(repo: Repository, paths: Iterable[str]) -> Commit | None:
    head = Snapshot(repo, repo.head())
    if not (tracked := _trackable(head, paths)):
        return None
    with git_index.locked(repo):
        head = _head(repo)
        # What the user has staged is for a commit of their own.
        staged = git_index.entries(repo, tracked)
        unstaged = [path for path in tracked if staged.get(path) == head.get(path)]
        return _commit_as_edit(head, _stored_files(head, unstaged))


def _head(repo: Repository) -> Snapshot:
    if problem := repo.busy():
        raise Paused(problem)
    return Snapshot(repo, repo.head())


def _check(repo: Repository, edit: Edit) -> None:
    check_inside(repo.root, edit.path)
    if edit.expected is not None and layout.within(edit.path.lower(), layout.RAW):
        raise Refused(f"{edit.path} is a source, which wikitend never changes; edit it yourself.")


def _ordered(repo: Repository, edits: tuple[Edit, ...]) -> list[Edit]:
    """Checks the edits and puts deletions first, as they free a name where case is ignored."""
    if len({edit.path for edit in edits}) < len(edits):
        raise ValueError("A change edits one path twice.")
    for edit in edits:
        _check(repo, edit)
    deletions = [edit for edit in edits if edit.content is None]
    freed = {edit.path.casefold() for edit in deletions}
    return deletions + [
        Edit(edit.path, None, edit.content)
        if edit.path.casefold() in freed and not exists_as_spelled(repo.root / edit.path)
        else edit
        for edit in edits
        if edit.content is not None
    ]


def _expected_content(repo: Repository, edit: Edit) -> bytes | None:
    file = repo.root / edit.path
    if edit.expected is None and not exists_as_spelled(file):
        if evicted(repo.root, edit.path):
            raise Paused(f"iCloud has taken {edit.path} off this disk; download it again.")
        if obstacle := next((p for p in file.parents if os.path.isfile(p)), None):
            raise Refused(f"{obstacle} is a file, so {edit.path} cannot be made; move it away.")
        return None
    content = content_of(file)
    if content is None and os.path.isdir(file):
        raise Refused(f"{edit.path} is a folder; use another name.")
    if version_of(content) != edit.expected:
        raise stale(edit.path)
    return content


def _trackable(head: Snapshot, paths: Iterable[str]) -> list[str]:
    """Returns those that git would commit. An ignored file counts only if it is tracked."""
    repo, unique = head.repo, list(dict.fromkeys(paths))
    for path in unique:
        check_spelling(path)
    folders = set(filter(repo.can_track, {dirname(path) for path in unique}))
    unique = [path for path in unique if dirname(path) in folders and not _RESERVED.search(path)]
    ignored = repo.ignored([path for path in unique if not head.get(path)])
    return [path for path in unique if path not in ignored]


def _stored(head: Snapshot, contents: dict[str, bytes | None]) -> dict[str, Blob | None]:
    return {
        path: None if content is None else blobs.store(head.repo, path, content, head.get(path))
        for path, content in contents.items()
    }


def _stored_files(head: Snapshot, paths: list[str]) -> dict[str, Blob | None]:
    return {path: blobs.store_file(head.repo, path, head.get(path)) for path in paths}


def _deltas(head: Snapshot, files: dict[str, Blob | None]) -> dict[str, Delta]:
    return {p: Delta(head.get(p), blob) for p, blob in files.items() if blob != head.get(p)}


def _commit_earlier_edits(head: Snapshot, contents: dict[str, bytes | None]) -> Snapshot:
    """Commits the user's versions of the files, so that our commit holds only our own work."""
    repo = head.repo
    edited = {path: delta.after for path, delta in _deltas(head, _stored(head, contents)).items()}
    if not edited:
        return head
    # A version that was staged and then edited again exists nowhere else.
    staged = git_index.entries(repo, list(edited))
    _commit_as_edit(head, {p: blob for p, blob in staged.items() if blob != edited[p]})
    _commit_as_edit(Snapshot(repo, repo.head()), edited)
    return Snapshot(repo, repo.head())


def _commit_as_edit(head: Snapshot, files: dict[str, Blob | None]) -> Commit | None:
    if not (deltas := _deltas(head, files)):
        return None
    text = commit_message.compose(actions.EDIT, commit_message.naming(sorted(deltas)))
    return transaction.run(head, [], deltas, text)


def _message(repo: Repository, change: Change, paths: list[str]) -> str:
    # Git's filters encrypt neither messages nor file names.
    if any(blobs.is_encrypted(repo, path) for path in paths):
        return commit_message.compose(
            change.action, commit_message.naming(paths), agent=change.agent
        )
    return commit_message.compose(change.action, change.subject, change.details, change.agent)
