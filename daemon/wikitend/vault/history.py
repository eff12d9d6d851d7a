"""Reads the vault's past from git."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice

import pygit2
from msgspec import Struct

from wikitend.core import places, saved_state
from wikitend.core.change import Commit
from wikitend.core.plain_text import decoded
from wikitend.errors import UsageError
from wikitend.vault import blobs, commit_message
from wikitend.vault.blobs import Blob
from wikitend.vault.git_program import fields
from wikitend.vault.repository import Repository
from wikitend.vault.snapshot import Snapshot

_DIFF_TREE = ("diff-tree", "--stdin", "-r", "-z", "--root", "--no-renames", "--ignore-submodules")
_MOST_REMEMBERED = 500


class _Deletions(Struct):
    """The last version of every file that was ever deleted, up to the commit `head`."""

    head: str = ""
    files: dict[str, Blob] = {}


class History:
    """Lists commits and reads old versions of files, and caches what git is slow to tell."""

    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self._commits_file = places.vault_cache(repo.root) / "commits.json"
        self._deletions_file = places.vault_cache(repo.root) / "deletions.json"
        self._described: dict[str, Commit] = {}
        self._deletions: _Deletions | None = None
        self._head: Snapshot | None = None

    def commits(self, limit: int, path: str | None) -> list[Commit]:
        if self.repo.head() is None or limit <= 0:
            return []
        limit = min(limit, 10**9)
        if self.repo.git_path(path or ""):  # Only git's commit graph makes this quick.
            listed = self.repo.git("rev-list", f"-{limit}", "HEAD", *self._scope(path or ""))
            ids = listed.decode().split()
        else:
            ids = [str(commit.id) for commit in islice(self._newest_first(), limit)]
        known = self._described or saved_state.load(self._commits_file, dict[str, Commit]) or {}
        if missing := [id for id in ids if id not in known]:
            known = known | self._describe(missing)
            saved_state.save(self._commits_file, dict(list(known.items())[-_MOST_REMEMBERED:]))
        self._described = known
        return [known[id] for id in ids]

    def message(self, commit_id: str) -> str:
        return decoded(self.repo.libgit2[commit_id].peel(pygit2.Commit).raw_message)

    def files_at(self, moment: datetime, folder: str) -> list[str]:
        """Lists the files that the last commit up to that moment had in a folder."""
        seconds = moment.timestamp()
        then = next((c for c in self._newest_first() if c.commit_time <= seconds), None)
        return Snapshot(self.repo, then).files_in(folder)

    def _newest_first(self) -> Iterator[pygit2.Commit]:
        if head := self.repo.head():
            yield from self.repo.libgit2.walk(head.id)

    def remember(self, commit: Commit) -> None:
        """Spares `commits` the diff of a commit just made."""
        kept = list(self._described.items())[-_MOST_REMEMBERED:]
        self._described = dict([*kept, (commit.id, commit)])

    def _scope(self, path: str = "") -> list[str]:
        name = self.repo.git_path(path)
        return ["--", name] if name else ["--"]

    def _diff(self, ids: list[str], *options: str) -> list[str]:
        """Lists each id, then what that commit changed. libgit2 would compare every file."""
        listing = "".join(f"{id}\n" for id in ids).encode()
        return fields(self.repo.git(*_DIFF_TREE, *options, *self._scope(), stdin=listing))

    def _describe(self, ids: list[str]) -> dict[str, Commit]:
        changed: dict[str, dict[str, int]] = {id: {} for id in ids}
        for field in self._diff(ids, "--numstat"):
            if field in changed:
                lines = changed[field]
            else:
                *counts, name = field.split("\t", 2)
                lines[self.repo.vault_path(name)] = sum(int(n) for n in counts if n != "-")
        described = {}
        for id, lines in changed.items():
            seconds = self.repo.libgit2[id].peel(pygit2.Commit).author.time
            described[id] = commit_message.parse(
                id, seconds, self.message(id), lines, sum(lines.values())
            )
        return described

    def _changes(self, ids: list[str], *options: str) -> list[tuple[str, Blob | None, Blob | None]]:
        def blob(id: str, mode: str) -> Blob | None:
            return Blob(id, int(mode, 8)) if int(mode, 8) else None

        listing = self._diff(ids, "--raw", "--no-commit-id", *options)
        changes = []
        for details, name in zip(listing[::2], listing[1::2], strict=True):
            old_mode, new_mode, old, new, _ = details.removeprefix(":").split()
            changes.append((self.repo.vault_path(name), blob(old, old_mode), blob(new, new_mode)))
        return changes

    def versions(self, commit_id: str) -> dict[str, tuple[bytes | None, bytes | None]]:
        commit = None
        if re.fullmatch("[0-9a-fA-F]{4,40}", commit_id):
            with suppress(ValueError):  # Several objects start that way.
                commit = self.repo.libgit2.get(commit_id)
        if not isinstance(commit, pygit2.Commit):
            raise UsageError(f"There is no commit {commit_id!r}; `wikitend history` lists them.")
        return {
            path: (blobs.load(self.repo, path, before), blobs.load(self.repo, path, after))
            for path, before, after in self._changes([str(commit.id)])
        }

    def edited_by_hand(self) -> set[str]:
        if self.repo.head() is None:
            return set()
        ours = ("rev-list", "HEAD", "--grep", "^Wikitend-Action: ")
        ids = self.repo.git(*ours, "--invert-grep", "--").decode().split()
        ids += self.repo.git(*ours[:-1], f"{ours[-1]}edit$", "--").decode().split()
        return {path for path, _, _ in self._changes(ids, "--diff-filter=M")} if ids else set()

    def change_to(self, commit_id: str, path: str) -> tuple[bytes | None, bytes | None]:
        commit = self.repo.libgit2[commit_id].peel(pygit2.Commit)
        sides = (commit.parents[0] if commit.parents else None, commit)
        before, after = (Snapshot(self.repo, side).get(path) for side in sides)
        return blobs.load(self.repo, path, before), blobs.load(self.repo, path, after)

    def committed(self, path: str) -> bytes | None:
        return blobs.load(self.repo, path, self._at_head().get(path))

    def _at_head(self) -> Snapshot:
        """Keeps the last snapshot, or each page would have its whole folder unpacked again."""
        kept, head = self._head, self.repo.head()
        if not (kept and kept.commit and head and kept.commit.id == head.id):
            kept = self._head = Snapshot(self.repo, head)
        return kept

    def last_version(self, path: str) -> bytes | None:
        if (head := self.repo.head()) is None:
            return None
        blob = self._at_head().get(path) or self._deleted(str(head.id)).get(path)
        return blobs.load(self.repo, path, blob)

    def _deleted(self, head: str) -> dict[str, Blob]:
        """Keeps a list of deleted files, as git searches all history for one that never existed."""
        known = (
            self._deletions or saved_state.load(self._deletions_file, _Deletions) or _Deletions()
        )
        if known.head != head:
            libgit2 = self.repo.libgit2
            if not (
                known.head and known.head in libgit2 and libgit2.descendant_of(head, known.head)
            ):
                known = _Deletions()
            since = [f"^{known.head}"] if known.head else []
            ids = self.repo.git("rev-list", "--topo-order", "--reverse", head, *since, "--")
            deleted = self._changes(ids.decode().split(), "--diff-filter=D")
            known = _Deletions(head, known.files | {path: old for path, old, _ in deleted if old})
            saved_state.save(self._deletions_file, known)
        self._deletions = known
        return known.files
