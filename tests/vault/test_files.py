import errno
import os
import subprocess
import sys

import pytest

from tests.support.vault import save
from wikitend.errors import Paused, Refused
from wikitend.vault import Vault
from wikitend.vault.files import checked_path, evicted, is_clutter, stamp, walk

CLUTTER = [
    ".obsidian/app.json",
    "raw/.Tides.md.icloud",
    "raw/Tides (Conflicted copy phone 202701020915).md",
    "raw/Tides (Ann's conflicted copy 2027-01-02).md",
    "raw/Tides.sync-conflict-20270102-091500-ABCDEFG.md",
    "raw/Tides.pdf.crdownload",
    "raw/Tides.pdf.download/Tides.pdf",
    "raw/Tides.PDF.PART",
    "raw/~$Tides.docx",
    "raw/Tides.md~",
    "raw/#Tides.md#",
    "raw/Thumbs.db",
]
NOTES = ["Tides 2.md", "raw/A conflicted copy of a will.md", "raw/深/潮.md", "raw/C#", "a.tmp.md"]


def test_walk_finds_notes_and_skips_clutter(root):
    for path in CLUTTER + NOTES:
        save(root, path, "text")
    os.mkfifo(root / "pipe.md")
    assert walk(root) == {path: stamp(root, path) for path in NOTES}
    assert all(is_clutter(path) and stamp(root, path) is None for path in CLUTTER)
    assert Vault(root).read("pipe.md") is None
    assert evicted(root, "raw/Tides.md")
    assert not evicted(root, "Tides 2.md")


def test_only_a_symlink_to_a_visible_file_of_the_vault_counts(root, tmp_path):
    save(root, "notes/real.md", "text")
    save(root, ".obsidian/key.md", "secret")
    save(tmp_path, "outside/key.md", "secret")
    links = {
        "inside.md": "notes/real.md",
        "hidden.md": ".obsidian/key.md",
        "out.md": "../outside/key.md",
        "outside": "../outside",
        "again": "notes",
        "loop.md": "loop.md",
    }
    for name, target in links.items():
        (root / name).symlink_to(target)
    assert set(walk(root)) == {"notes/real.md", "inside.md"}
    assert Vault(root).read("inside.md") == b"text"
    assert stamp(root, "again/real.md") is None
    for path in ("hidden.md", "out.md", "outside/key.md", "loop.md", "../outside/key.md"):
        assert stamp(root, path) is None
        assert Vault(root).read(path) is None


def test_missing_vault_never_looks_empty(root):
    with pytest.raises(Paused, match="mount it"):
        walk(root)


def test_unreadable_folder_never_looks_empty(root, monkeypatch):
    save(root, "raw/clip.md", "text")
    system_open = os.open

    def deny_raw(path, *more):  # No mode keeps root out.
        if path == root / "raw":
            raise OSError(errno.EACCES, "Permission denied")
        return system_open(path, *more)

    monkeypatch.setattr(os, "open", deny_raw)
    with pytest.raises(Paused, match="raw cannot be read"):
        walk(root)


@pytest.mark.parametrize(
    "path",
    ["", "..", "a/../../b", "/etc/passwd", ".git/config", "a/.b/c", "link/a.md", "a\0", "潮" * 90],
)
def test_checked_path_refuses(root, path):
    root.mkdir()
    (root / "link").symlink_to(".")
    with pytest.raises(Refused):
        checked_path(root, path)


def test_checked_path_gives_the_plain_form(root):
    assert checked_path(root, "./wiki//memory/a..b.md") == "wiki/memory/a..b.md"


def test_reading_does_not_import_git(root):
    program = (
        "import sys; from wikitend.vault import Vault, files;"
        "Vault(sys.argv[1]).read('a.md'); sys.exit('pygit2' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program, root]).returncode == 0
