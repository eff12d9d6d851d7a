"""Locks, reads and replaces git's index.

Git itself prepares the new index: libgit2 would drop its extensions, and cannot write it while we
hold the lock.
"""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wikitend.core import system
from wikitend.core.waiting import wait_until
from wikitend.errors import Paused
from wikitend.vault.atomic import move_new
from wikitend.vault.blobs import Blob
from wikitend.vault.files import evicted, is_clutter
from wikitend.vault.git_program import fields
from wikitend.vault.lock import is_still_at
from wikitend.vault.repository import Repository

_MARK = b"Held by wikitend, which clears it by itself if it was stopped.\n"
_REMOVED = "0 " + "0" * 40
_PATIENCE_SECONDS = 1.0  # An editor's `git status` holds the lock for a moment.
_MOST_PATHSPECS = 100  # Git matches each against every file.


def lock_path(repo: Repository) -> Path:
    return repo.git_dir / "index.lock"


def foreign_lock(repo: Repository) -> str:
    """Says that another program holds git's index, or returns "" if none does."""
    file = lock_path(repo)

    def is_free() -> bool:
        with suppress(FileNotFoundError), file.open("rb") as handle:
            return handle.read(len(_MARK)) == _MARK
        return True

    with suppress(FileNotFoundError):
        age = max(time.time() - file.stat().st_mtime, 0)
        if not wait_until(is_free, _PATIENCE_SECONDS - age):
            return held_by_another(file)
    return ""


def held_by_another(file: Path) -> str:
    return f"Another program holds {file}; let it finish, or delete that file if no git is running."


def clear_own_lock(repo: Repository) -> None:
    """Removes a lock that a dead wikitend left. A living one is waited for."""
    file = lock_path(repo)
    with suppress(FileNotFoundError), file.open("rb") as handle:
        if handle.read(len(_MARK)) == _MARK:
            system.lock_file(handle)
            if is_still_at(handle, file):
                file.unlink()


@contextmanager
def locked(repo: Repository) -> Iterator[None]:
    """Holds `index.lock`, so that no git command of the user's sees half a change."""
    repo.working_files.mkdir(parents=True, exist_ok=True)
    draft, file = repo.working_files / "lock", lock_path(repo)
    with draft.open("a+b", buffering=0) as handle:
        # Marked before it takes the name, so it can never be mistaken for another program's.
        if os.pread(handle.fileno(), len(_MARK), 0) != _MARK:
            handle.truncate(0)
            handle.write(_MARK)
            system.flush_to_disk([draft])
        system.lock_file(handle)
        while True:
            with suppress(FileExistsError):
                move_new(draft, file)
                break
            if problem := foreign_lock(repo):
                raise Paused(problem)
            clear_own_lock(repo)
        try:
            yield
        finally:
            with suppress(OSError):  # The next writer clears it.
                if is_still_at(handle, file):
                    file.rename(draft)  # Kept, which spares the next commit a flush.


def prepare(repo: Repository, files: dict[str, Blob | None]) -> Path:
    """Makes a copy of the index with `files` changed, to be installed."""
    lines = []
    for path, blob in sorted(files.items(), key=lambda item: item[1] is not None):
        entry = f"{blob.mode:o} {blob.id}" if blob else _REMOVED
        lines.append(f"{entry}\t{repo.git_path(path)}\0")
    return _edited_copy(repo, "-z", "--index-info", stdin=os.fsencode("".join(lines)))


def refresh_times(repo: Repository) -> None:
    """Writes the files' times into the index, so that git need not read our files again."""
    with locked(repo):
        prepared = _edited_copy(repo, "-q", "--unmerged", "--ignore-submodules", "--refresh")
        system.flush_to_disk([prepared])
        install(repo, prepared)


def _edited_copy(repo: Repository, *arguments: str, stdin: bytes = b"") -> Path:
    for leftover in repo.working_files.glob("index-*"):
        leftover.unlink(missing_ok=True)
    # A new name each time: the git that a killed writer started may still be running.
    copy = repo.working_files / f"index-{time.time_ns()}"
    with suppress(FileNotFoundError):
        shutil.copy2(repo.git_dir / "index", copy)  # Git relies on the index's own time.
    repo.git("update-index", *arguments, stdin=stdin, GIT_INDEX_FILE=str(copy))
    return copy


def install(repo: Repository, prepared: Path) -> None:
    with suppress(FileNotFoundError):  # Git writes no index that would be empty.
        prepared.replace(repo.git_dir / "index")


def entries(repo: Repository, paths: list[str]) -> dict[str, Blob]:
    """Returns what the index holds for those of `paths` that it knows."""
    index, found = repo.libgit2.index, {}
    index.read()
    for path in paths:
        name = repo.git_path(path)
        if index.conflicts and name in index.conflicts:
            raise Paused(f"{path} has a git conflict; resolve it and `git add` it.")
        if name in index:
            found[path] = Blob(str(index[name].id), int(index[name].mode))
    return found


def _unstaged(repo: Repository, places: list[str]) -> list[str]:
    """Lists the files in or near `places` that are changed and have nothing staged."""
    listing = repo.git(
        *("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"),
        *("--ignore-submodules", "--", *_pathspecs(repo, places)),
    )
    states = [(line[0], repo.vault_path(line[3:])) for line in fields(listing)]
    staged = {path for state, path in states if state not in " ?"}
    return [path for _, path in states if path not in staged and not path.endswith("/")]


def _pathspecs(repo: Repository, paths: list[str]) -> list[str]:
    if len(paths) > _MOST_PATHSPECS:
        paths = sorted({path.partition("/")[0] for path in paths})
    if len(paths) > _MOST_PATHSPECS:
        paths = [""]
    return [repo.git_path(path) or "." for path in paths]


def uncommitted(repo: Repository, folders: list[str], paths: list[str] | None) -> list[str]:
    """Lists the changed files in `folders` that have nothing staged, among any `paths`."""
    places = folders
    if paths is not None:
        places = [path for path in paths if _is_under(path, set(folders))]
        places += [folder for folder in folders if _is_under(folder, set(paths))]
    wanted = set(places)
    return sorted(
        path
        for path in (_unstaged(repo, places) if places else [])
        if _is_under(path, wanted)
        and (path in folders or not is_clutter(path))
        and not evicted(repo.root, path)
    )


def _is_under(path: str, places: set[str]) -> bool:
    """Says whether the path is one of `places` or inside one."""
    while path not in places and path.strip("/"):
        path = os.path.dirname(path)
    return path in places
