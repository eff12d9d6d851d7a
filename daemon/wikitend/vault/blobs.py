"""Stores a file in git and loads it again, through filters such as git-crypt and LFS."""

import os
from stat import S_ISLNK, S_IXUSR
from typing import NamedTuple

import pygit2
from pygit2.enums import FileMode, FilterMode

from wikitend.core.caches import cached_per_request
from wikitend.errors import Paused
from wikitend.vault.files import content_of, evicted, exists_as_spelled
from wikitend.vault.repository import Repository


class Blob(NamedTuple):
    """A file as a git tree has it."""

    id: str
    mode: int


@cached_per_request
def filter_of(repo: Repository, path: str) -> str:
    name = repo.libgit2.get_attr(repo.git_path(path), "filter")
    return name if isinstance(name, str) else ""


def is_encrypted(repo: Repository, path: str) -> bool:
    """Says whether a filter may be hiding the file's text, as any but LFS may."""
    return filter_of(repo, path) not in ("", "lfs")


def missing_filter(repo: Repository, path: str) -> str:
    """Says which filter the path needs and lacks, or "". Git would store it unfiltered."""
    name = filter_of(repo, path)
    keys = (f"filter.{name}.clean", f"filter.{name}.process")
    if not name or any(map(repo.setting, keys)):
        return ""
    # Git reads configuration files that libgit2 does not know of, such as Homebrew's.
    if any(repo.git("config", "--default=", "--get", key).strip() for key in keys):
        return ""
    remedy = "run `git lfs install`" if name == "lfs" else "unlock the repository or set it up"
    return f"{path} needs git's filter {name!r}, which is not set up here; {remedy}."


def store(repo: Repository, path: str, content: bytes, known: Blob | None) -> Blob:
    """Stores `content` as the next version of `known`, with the mode of the file on disk."""
    mode = known.mode if known and known.mode != FileMode.LINK else FileMode.BLOB
    if repo.trusts_modes and os.path.exists(repo.root / path):
        executable = os.stat(repo.root / path).st_mode & S_IXUSR
        mode = FileMode.BLOB_EXECUTABLE if executable else FileMode.BLOB
    if known and str(pygit2.hash(content)) == known.id:
        return Blob(known.id, int(mode))
    if problem := missing_filter(repo, path):
        raise Paused(problem)
    if b"\r" in content or b"$Id" in content or _needs_git(repo, path):
        stored = repo.git(
            *_strictly(repo, path),
            *("hash-object", "-w", "--stdin", f"--path={repo.git_path(path)}"),
            stdin=content,
        )
        return Blob(stored.decode().strip(), int(mode))
    return Blob(str(repo.libgit2.create_blob(content)), int(mode))


def store_file(repo: Repository, path: str, known: Blob | None) -> Blob | None:
    """Stores the file as it is on disk. Returns None if it is gone, `known` if unreadable."""
    file = repo.root / path
    try:
        is_link = S_ISLNK(file.lstat().st_mode)
        content = os.fsencode(os.readlink(file)) if is_link else content_of(file)
    except (FileNotFoundError, NotADirectoryError):
        return known if evicted(repo.root, path) else None
    except PermissionError:
        return known
    if content is None or not exists_as_spelled(file):
        return None
    if is_link:
        return Blob(str(repo.libgit2.create_blob(content)), int(FileMode.LINK))
    return store(repo, path, content, known)


def load(repo: Repository, path: str, blob: Blob | None) -> bytes | None:
    """Returns the bytes that a checkout would write."""
    if blob is None:
        return None
    name = repo.git_path(path)
    if blob.mode != FileMode.LINK and _needs_git(repo, path):
        return repo.git(*_strictly(repo, path), "cat-file", "--filters", f"--path={name}", blob.id)
    stored = repo.libgit2[blob.id].peel(pygit2.Blob)
    line_endings = repo.libgit2.load_filter_list(name, FilterMode.SMUDGE)
    return line_endings.apply_to_blob(stored) if line_endings else stored.data


def _needs_git(repo: Repository, path: str) -> bool:
    """Says whether the file needs a conversion that libgit2 would silently skip."""
    encoding = repo.libgit2.get_attr(repo.git_path(path), "working-tree-encoding")
    return bool(encoding or filter_of(repo, path))


def _strictly(repo: Repository, path: str) -> list[str]:
    """Returns options that make git stop when a filter fails, and not store the plain text."""
    name = filter_of(repo, path)
    return ["-c", "core.safecrlf=false", *(["-c", f"filter.{name}.required=true"] if name else [])]
