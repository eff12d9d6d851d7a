"""Writes files and their commit whole or not at all. A recovery takes the same steps."""

import os
from contextlib import suppress
from pathlib import Path

import pygit2

from wikitend.core import actions, places
from wikitend.core.change import Commit, Edit
from wikitend.core.system import flush_to_disk
from wikitend.errors import Paused, Stale
from wikitend.vault import commit_message, git_index
from wikitend.vault.blobs import Blob, is_encrypted
from wikitend.vault.journal import ChangeRecord, Delta, Journal
from wikitend.vault.repository import Repository
from wikitend.vault.snapshot import Snapshot

_OUR_NAME = ("wikitend", "wikitend@localhost")


def journal_folders(repo: Repository) -> list[Path]:
    """Lists the places where a journal can be."""
    return [repo.working_files, (repo.root / places.MARKER).with_name("journal")]


def _journal_folder(repo: Repository, edits: list[Edit]) -> Path:
    """Chooses .git, unless that is on another disk or must hold no plain text."""
    in_git, in_vault = journal_folders(repo)
    same_disk = repo.git_dir.stat().st_dev == repo.root.stat().st_dev
    if same_disk and not any(is_encrypted(repo, edit.path) for edit in edits):
        return in_git
    in_vault.mkdir(parents=True, exist_ok=True)
    if not (rule := in_vault / ".gitignore").exists() or not rule.stat().st_size:
        rule.write_text("*\n")
    return in_vault


def run(head: Snapshot, edits: list[Edit], deltas: dict[str, Delta], text: str) -> Commit | None:
    """Writes `edits` and commits `deltas`. The caller holds git's index."""
    if not edits and not deltas:
        return None
    repo = head.repo
    if any((home / "pending").exists() for home in journal_folders(repo)):
        raise Paused(f"The last change to {repo.root} is unfinished; check its disk and rights.")
    return _finish(
        head, Journal.begin(repo.root, _journal_folder(repo, edits), edits, deltas, text)
    )


def recover(repo: Repository) -> bool:
    """Finishes a change that was cut off, or takes it back if the user's edits are in its way.

    Returns whether there was one.
    """
    git_index.clear_own_lock(repo)
    for home in journal_folders(repo):
        if journal := Journal.read(repo.root, home / "pending"):
            if problem := repo.busy():
                raise Paused(problem)
            with git_index.locked(repo), suppress(Stale):
                _clear_own_branch_lock(repo, journal)
                _finish(Snapshot(repo, repo.head()), journal)
            return True
    return False


def _finish(head: Snapshot, journal: Journal) -> Commit | None:
    """Stores the commit, swaps the files in and moves the branch. On failure it rolls back."""
    repo, record = head.repo, journal.record
    # After a crash the user may have committed some of these files. Their versions then stand.
    due = {path: d for path, d in record.deltas.items() if head.get(path) == d.before}
    ours = {
        path: d.after for path, d in record.deltas.items() if head.get(path) in (d.before, d.after)
    }
    commit = None
    try:
        prepared = git_index.prepare(repo, ours) if ours else None
        if not _is_committed(head, record):
            stored, objects = _store_commit(head, due, record.message) if due else (None, [])
            flush_to_disk([*objects, journal.folder.parent])  # Before any file is touched.
            journal.forward()
            if stored:
                commit = _describe(repo, stored, due)
                _move_branch(head, stored, journal)
    except BaseException:
        if not _is_committed(Snapshot(repo, repo.head()), record):
            journal.backward()
            journal.close(landed=False)
        raise
    # The change stands. If a last step fails, the next writer finds the journal and ends it.
    with suppress(OSError):
        if prepared:
            flush_to_disk([prepared, repo.shared_dir / repo.branch()])
            git_index.install(repo, prepared)
        journal.close(landed=True)
    return commit


def _is_committed(head: Snapshot, record: ChangeRecord) -> bool:
    return bool(record.deltas) and all(head.get(p) == d.after for p, d in record.deltas.items())


def _store_commit(
    head: Snapshot, deltas: dict[str, Delta], text: str
) -> tuple[pygit2.Commit, list[Path]]:
    """Returns the commit, and the files of the git objects that it brings."""
    libgit2 = head.repo.libgit2
    trees = head.write_trees({path: delta.after for path, delta in deltas.items()})
    try:
        user = libgit2.default_signature
    except (KeyError, ValueError, pygit2.GitError):
        user = pygit2.Signature(*_OUR_NAME)
    author = user if text.startswith(f"{actions.EDIT}:") else pygit2.Signature(*_OUR_NAME)
    parents = [head.commit.id] if head.commit else []
    id = libgit2.create_commit(None, author, user, text, pygit2.Oid(hex=trees[-1]), parents)
    if id not in libgit2:  # libgit2 reports no error when it fails to write a commit.
        raise pygit2.GitError("the commit could not be stored")
    blobs = [delta.after.id for delta in deltas.values() if delta.after]
    return libgit2[id].peel(pygit2.Commit), head.repo.object_files([*blobs, *trees, str(id)])


def _move_branch(head: Snapshot, commit: pygit2.Commit, journal: Journal) -> None:
    repo = head.repo
    if repo.branch_lock().exists():
        raise Paused(git_index.held_by_another(repo.branch_lock()))
    # libgit2's lock on the branch bears no mark, so this file says that it is ours.
    (journal.folder / "moving").write_text(str(commit.id))
    branch = repo.libgit2.references.get(repo.branch())
    if (branch.target if branch else None) != (head.commit.id if head.commit else None):
        raise Stale("The branch has moved since the change was planned; try again.")
    reason = "wikitend: " + commit.message.partition("\n")[0]
    if branch:
        branch.set_target(commit.id, reason)  # Fails if it moved since the line above.
    else:
        repo.libgit2.create_reference(repo.branch(), commit.id, message=reason)


def _clear_own_branch_lock(repo: Repository, journal: Journal) -> None:
    with suppress(FileNotFoundError):
        ours = (journal.folder / "moving").read_text()
        if ours and repo.branch_lock().read_text().strip() in ("", ours):
            os.unlink(repo.branch_lock())


def _describe(repo: Repository, commit: pygit2.Commit, deltas: dict[str, Delta]) -> Commit:
    def stored(blob: Blob | None) -> pygit2.Blob | None:
        return repo.libgit2[blob.id].peel(pygit2.Blob) if blob else None

    lines = sum(
        sum(pygit2.Patch.create_from(stored(delta.before), stored(delta.after)).line_stats[1:])
        for delta in deltas.values()
    )
    return commit_message.parse(str(commit.id), commit.author.time, commit.message, deltas, lines)
