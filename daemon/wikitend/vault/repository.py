"""The git repository around a vault. Paths given here are the vault's, not the repository's."""

import hashlib
import os
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import pygit2
from pygit2.enums import RepositoryState

from wikitend.core import layout, places, system
from wikitend.core.system import explain_os_error
from wikitend.errors import Paused
from wikitend.vault.files import passes_symlink
from wikitend.vault.git_program import fields, run_git

# libgit2 would keep up to 256 MB of objects that a daemon never reads again.
pygit2.settings.cache_max_size(4 << 20)
pygit2.settings.mwindow_mapped_limit = 32 << 20

_OPERATIONS = {
    RepositoryState.MERGE: "merge",
    RepositoryState.REVERT: "revert",
    RepositoryState.REVERT_SEQUENCE: "revert",
    RepositoryState.CHERRYPICK: "cherry-pick",
    RepositoryState.CHERRYPICK_SEQUENCE: "cherry-pick",
    RepositoryState.BISECT: "bisect",
}
_LOOSE_OBJECTS_WORTH_PACKING = 1000
# libgit2 names an index that it cannot read only by the code of its extension.
_UNREADABLE_INDEXES = {
    "'link'": ("split", "`git config core.splitIndex false && git update-index --no-split-index`"),
    "'sdir'": ("sparse", "`git sparse-checkout reapply --no-sparse-index`"),
}


class Repository:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.libgit2 = pygit2.Repository(root)
        self.git_dir = Path(self.libgit2.path)
        self.top = Path(self.libgit2.workdir or self.git_dir)
        inside = root.relative_to(self.top).parts if root.is_relative_to(self.top) else ()
        self.prefix = "".join(f"{part}/" for part in inside)
        self._identity = self._current_identity()

    @classmethod
    def around(cls, root: Path) -> "Repository | None":
        """Finds the repository of this vault. A larger one that ignores it does not count."""
        _refuse_stray_pointer(root)
        try:
            found = cls(root) if pygit2.discover_repository(root) else None
        except pygit2.GitError as error:
            raise Paused(
                f"The git repository of {root} cannot be opened ({error}); it must be your own "
                "and in git's classic format (SHA-1, no reftable)."
            ) from error
        return found if found and not found.libgit2.is_bare and not found._ignores_vault() else None

    def _ignores_vault(self) -> bool:
        head = self.head()
        if not self.prefix or (head is not None and self.git_path(places.MARKER) in head.tree):
            return False
        return len(self.ignored([places.MARKER, layout.INDEX])) == 2

    @classmethod
    def create(cls, root: Path) -> "Repository":
        pygit2.init_repository(root, initial_head="main")
        return cls(root)

    def _current_identity(self) -> tuple[int, ...]:
        dot_gits = (self.git_dir, self.root / ".git")
        return tuple(os.stat(place).st_ino for place in dot_gits if os.path.exists(place))

    def was_replaced(self) -> bool:
        return self._current_identity() != self._identity

    @cached_property
    def shared_dir(self) -> Path:
        """The folder of objects and branches. In a linked worktree it is not `git_dir`."""
        pointer = self.git_dir / "commondir"
        return self.git_dir / pointer.read_text().strip() if pointer.exists() else self.git_dir

    @cached_property
    def working_files(self) -> Path:
        """The folder in .git for our own files, which git never commits, pushes or clones."""
        name = hashlib.sha256(os.fsencode(self.prefix)).hexdigest()[:8]
        return self.git_dir / "wikitend" / name

    @cached_property
    def trusts_modes(self) -> bool:
        return "core.filemode" not in self.libgit2.config or self.libgit2.config.get_bool(
            "core.filemode"
        )

    def git(self, *arguments: str, stdin: bytes = b"", **variables: str) -> bytes:
        """Runs git at the top of the repository."""
        done = run_git(*arguments, cwd=self.top, stdin=stdin, **variables)
        if done.returncode:
            said = os.fsdecode(done.stderr).strip().splitlines() or ["it was stopped"]
            raise Paused(f"git failed in {self.top} ({said[-1]}); put that right to go on.")
        return done.stdout

    def git_path(self, path: str) -> str:
        if system.IS_MAC and self.setting("core.precomposeunicode") == "true":
            return unicodedata.normalize("NFC", self.prefix + path)
        return self.prefix + path

    def vault_path(self, git_path: str) -> str:
        return git_path.split("/", self.prefix.count("/"))[-1]

    def setting(self, name: str) -> str:
        config = self.libgit2.config
        return str(config[name]) if name in config else ""

    def head(self) -> pygit2.Commit | None:
        return None if self.libgit2.head_is_unborn else self.libgit2.head.peel(pygit2.Commit)

    def branch(self) -> str:
        return str(self.libgit2.references["HEAD"].target)

    def branch_lock(self) -> Path:
        return self.shared_dir / f"{self.branch()}.lock"

    def busy(self) -> str:
        """Says what git operation the user is in the middle of, or returns ""."""
        if (state := self.libgit2.state()) != RepositoryState.NONE:
            operation = _OPERATIONS.get(state, "rebase")
            return f"A git {operation} is under way in {self.top}; finish or abort it."
        if self.libgit2.head_is_detached:
            return f"Git's HEAD is detached in {self.top}; switch to a branch."
        return ""

    def ignored(self, paths: list[str]) -> set[str]:
        """Returns those that an ignore rule matches, tracked or not."""
        suspects = {
            name: path
            for path in paths
            if self.libgit2.path_is_ignored(name := self.git_path(path))
        }
        if not suspects:
            return set()
        # libgit2 overlooks a `!` rule that lifts a rule of another file, so git has the last word.
        matched = run_git(
            *("check-ignore", "--no-index", "--stdin", "-z"),
            cwd=self.top,
            stdin=b"".join(os.fsencode(f"./{name}\0") for name in suspects),
            GIT_LITERAL_PATHSPECS="0",
        )
        if matched.returncode > 1:
            return set(suspects.values())
        return {suspects[name.removeprefix("./")] for name in fields(matched.stdout)}

    def can_track(self, folder: str) -> bool:
        """Says whether git can track the folder: not behind a link, nor in another repository."""
        parents = [Path(folder), *Path(folder).parents][:-1]
        return not passes_symlink(self.root, folder) and not any(
            os.path.lexists(self.root / parent / ".git") for parent in parents
        )

    def object_files(self, ids: list[str]) -> list[Path]:
        return [self.shared_dir / f"objects/{id[:2]}/{id[2:]}" for id in ids]

    def pack(self) -> None:
        """Packs loose objects if there are many. Unlike `git gc`, it locks and expires nothing."""
        # Estimated from 4 of the 256 folders.
        loose = 64 * len(list((self.shared_dir / "objects").glob("1[0-3]/*")))
        if loose < _LOOSE_OBJECTS_WORTH_PACKING or self.setting("gc.auto") == "0":
            return
        repack = ("repack", "-d", "-l", "-q", "-n", "--threads=1", "--window-memory=32m")
        self.git(*repack)
        # Join small packs, and speed up the history of one file. An old git does without.
        run_git(*repack, "--geometric=2", cwd=self.top)
        run_git("commit-graph", "write", "--reachable", "--changed-paths", "--split", cwd=self.top)


def _refuse_stray_pointer(root: Path) -> None:
    """Pauses if `.git` is a file, as `--separate-git-dir` leaves, that names a missing folder."""
    if (pointer := root / ".git").is_file():
        named = os.fsdecode(pointer.read_bytes()).removeprefix("gitdir:").strip()
        if not (named and os.path.isdir(root / named)):
            raise Paused(
                f"{pointer} says that the git repository is in {named or 'another place'}, which "
                "is not on this machine; mount it or, if the file came by sync, exclude .git "
                "from syncing on every machine and then delete it here."
            )


@contextmanager
def pausing_on_failure(root: Path) -> Iterator[None]:
    """Turns a failure of the disk or of git into a pause that names its cause and remedy."""
    try:
        yield
    except (OSError, pygit2.GitError, KeyError) as error:  # The last is a missing git object.
        raise Paused(f"The vault {root} cannot be updated {_explain(error)}.") from error


def _explain(error: Exception) -> str:
    for code, (kind, command) in _UNREADABLE_INDEXES.items():
        if f"extension: {code}" in str(error):
            return f"(git keeps a {kind} index there, which libgit2 cannot read); run {command}"
    remedy = "check its disk, permissions and `git fsck`"
    if isinstance(error, OSError):
        return explain_os_error(error, remedy)
    return f"({error}); {remedy}"
