"""A vault's files and history, and the one writer of both.

Search uses this package, so whatever needs git is imported on first use.
"""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from wikitend.core import places
from wikitend.core.plain_text import decoded
from wikitend.core.system import explain_os_error
from wikitend.errors import Paused, Stale
from wikitend.vault.files import content_of, leaves
from wikitend.vault.lock import vault_lock

if TYPE_CHECKING:
    from wikitend.core.change import Change, Commit, Edit
    from wikitend.vault.history import History


class Vault:
    """Reads a vault's files and history, and writes each change as one commit."""

    def __init__(self, root: Path) -> None:
        self.root = places.canonical(root)
        self.recovered = False  # Files may have changed under a catalog. Its owner clears this.
        self._history: History | None = None  # It holds the open repository.
        self._index_needs_times = False

    def read(self, path: str) -> bytes | None:
        """Returns a file's bytes, or None if the vault has no such file."""
        try:
            return None if leaves(self.root, path) else content_of(self.root / path)
        except OSError as error:
            raise Paused(f"{path} cannot be read {explain_os_error(error)}.") from error

    def text(self, path: str) -> str:
        """Returns a file's text, or "" if there is none. A plan edits through its draft."""
        return decoded(self.read(path))

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Keeps other writers out, and first settles a change that was cut off. Re-entrant."""
        with vault_lock(self.root) as outermost:
            if outermost:
                with suppress(Paused):  # A write will try again, and say why it cannot.
                    self.recover()
            yield

    def recover(self) -> None:
        """Finishes or takes back a change that was cut off."""
        from wikitend.vault import late_saves, transaction

        with vault_lock(self.root), self._git() as git:
            if transaction.recover(git.repo):
                late_saves.recover(git.repo, thorough=True)
                self.recovered = True

    def blocked(self) -> str:
        """Says why nothing can be committed now, or ""."""
        from wikitend.vault import writer

        try:
            self._require_marker()
            with self._git() as git:
                return writer.blocked(git.repo)
        except Paused as pause:
            return str(pause)

    def apply(self, change: "Change") -> "Commit | None":
        """Writes and commits the whole change, or nothing. None if git has nothing to record.

        Raises Stale if a file is not the version expected, Paused if the vault cannot be written.
        """
        from wikitend.vault import writer

        with self._writing() as git:
            return self._noted(git, writer.apply(git.repo, change))

    def write_uncommitted(self, edit: "Edit") -> bool:
        """Writes one file without a commit, as while paused. Returns False if that failed."""
        from wikitend.vault import writer

        with suppress(Paused, Stale), self._writing() as git:
            return writer.write_uncommitted(git.repo, edit)
        return False

    def commit_edits(self, paths: Iterable[str]) -> "Commit | None":
        """Commits these files as the user left them, except those ignored or staged."""
        from wikitend.vault import writer

        with self._writing() as git:
            return self._noted(git, writer.commit_edits(git.repo, paths))

    def uncommitted(self, folders: Iterable[str], paths: Iterable[str] | None = None) -> list[str]:
        """Lists the files in `folders` that `commit_edits` would commit, among any `paths`."""
        from wikitend.vault.git_index import uncommitted

        with self._git() as git:
            return uncommitted(git.repo, list(folders), None if paths is None else list(paths))

    def history(self, limit: int = 20, path: str | None = None) -> "list[Commit]":
        """Lists the commits that changed the vault, or `path`, newest first."""
        if places.is_vault(self.root) and not places.has_settings(self.root):
            return []  # The sync that left the settings behind left .git behind too.
        with self._git() as git:
            return git.commits(limit, path)

    def message(self, commit_id: str) -> str:
        with self._git() as git:
            return git.message(commit_id)

    def files_at(self, moment: datetime, folder: str) -> list[str]:
        """Lists the files that git had in a folder at that moment."""
        with self._git() as git:
            return git.files_at(moment, folder)

    def versions(self, commit_id: str) -> dict[str, tuple[bytes | None, bytes | None]]:
        """Returns each file that a commit changed, before and after."""
        with self._git() as git:
            return git.versions(commit_id)

    def edited_by_hand(self) -> set[str]:
        """Returns every file that some commit of the user's has changed."""
        with self._git() as git:
            return git.edited_by_hand()

    def change_to(self, commit_id: str, path: str) -> tuple[bytes | None, bytes | None]:
        """Returns one file as it was before and after a commit of `history`."""
        with self._git() as git:
            return git.change_to(commit_id, path)

    def committed(self, path: str) -> bytes | None:
        with self._git() as git:
            return git.committed(path)

    def last_version(self, path: str) -> bytes | None:
        """Returns the newest committed version, even if the file has been deleted since."""
        with self._git() as git:
            return git.last_version(path)

    def tidy(self) -> None:
        """Drops displaced copies, and packs the repository if that pays. For idle moments."""
        from wikitend.vault import git_index, late_saves

        with suppress(Paused):  # Whatever is in the way, the next write reports it.
            with self._writing() as git:
                if not self.blocked():
                    late_saves.recover(git.repo, thorough=True)
                    if self._index_needs_times:
                        git_index.refresh_times(git.repo)
                    self._index_needs_times = False
            with self._git() as git:
                git.repo.pack()
            # Until its repository is collected, libgit2 keeps what it read, and replaced packs.
            del git
            self._history = None
            gc.collect()

    @contextmanager
    def _git(self) -> "Iterator[History]":
        from wikitend.vault.history import History
        from wikitend.vault.repository import Repository, pausing_on_failure

        with pausing_on_failure(self.root):
            history = self._history
            if history is None or history.repo.was_replaced():
                self._require_marker()
                if not (repo := Repository.around(self.root)):
                    remedy = "restore it, or make one with `wikitend init`"
                    raise Paused(f"{self.root} has no git repository; {remedy}.")
                history = self._history = History(repo)
            yield history

    @contextmanager
    def _writing(self) -> "Iterator[History]":
        with vault_lock(self.root):
            self._require_marker()
            self.recover()
            with self._git() as git:
                yield git

    def _noted(self, git: "History", commit: "Commit | None") -> "Commit | None":
        if commit:
            git.remember(commit)
            self._index_needs_times = True
        return commit

    def _require_marker(self) -> None:
        if not places.has_settings(self.root):
            raise missing_settings(self.root)


def missing_settings(root: Path) -> Paused:
    """Returns the reason to pause in a folder that has no settings."""
    if places.is_vault(root):
        return Paused(
            f"{root} has no {places.MARKER}, which Obsidian Sync does not copy, so it is only "
            "read, and offline; copy that file here, or run `wikitend takeover`."
        )
    return Paused(
        f"{root} has lost its {places.MARKER}; mount or restore the vault, "
        "or start afresh there with `wikitend init`."
    )
