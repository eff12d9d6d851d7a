"""Three-way merge of text."""

from pathlib import Path
from tempfile import TemporaryDirectory

from wikitend.vault.command import run_git


def merge(base: bytes, ours: bytes, theirs: bytes, keep_both: bool = False) -> bytes | None:
    """Both sets of changes, or None if they collide. `keep_both` then takes both sides."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    # libgit2 merges only stored objects, which would put an encrypted vault's text in the clear.
    with TemporaryDirectory() as folder:
        sides = {"ours": ours, "base": base, "theirs": theirs}
        for name, content in sides.items():
            Path(folder, name).write_bytes(content)
        options = ["--stdout", "--union"] if keep_both else ["--stdout"]
        merged = run_git("merge-file", *options, *sides, cwd=Path(folder))
    return None if merged.returncode else merged.stdout
