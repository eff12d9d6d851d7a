"""Displaced copies: each is looked at once more before it is deleted.

An editor that had a file open while we replaced it saves into the displaced copy. And a change
that was taken back leaves the earlier version there if the user had already saved over ours.
"""

import shutil
from datetime import datetime
from posixpath import splitext

from wikitend.model import layout
from wikitend.model.change import Edit, version_of
from wikitend.vault import blobs, index, transaction
from wikitend.vault.files import content_of
from wikitend.vault.journal import Journal, Swap, closed, has_expired
from wikitend.vault.merge import merge
from wikitend.vault.repository import Repository
from wikitend.vault.snapshot import Snapshot


def sweep(repo: Repository, expired_only: bool) -> None:
    """Return stray saves to their files, and delete the copies that have been kept long enough."""
    for home in filter(lambda home: home.is_dir(), transaction.homes(repo)):
        shutil.rmtree(home / "draft", ignore_errors=True)
        for folder in closed(home, expired_only):
            expired = has_expired(folder.name)
            if journal := Journal.read(repo.root, folder):
                _salvage(repo, journal)
            if expired:
                shutil.rmtree(folder)


def _salvage(repo: Repository, journal: Journal) -> None:
    for swap, slot in journal.slots():
        held = content_of(slot)
        if held is None or version_of(held) in (swap.new, swap.old if journal.landed else None):
            continue
        if edit := _restoring(repo, journal, swap, held):
            with index.locked(repo):
                transaction.run(Snapshot(repo, repo.head()), [edit], {}, "")
        slot.unlink()


def _restoring(repo: Repository, journal: Journal, swap: Swap, held: bytes) -> Edit | None:
    current = content_of(repo.root / swap.path)
    is_save = version_of(held) != swap.old
    base = None
    if delta := journal.record.deltas.get(swap.path):
        base = blobs.load(repo, swap.path, delta.before if journal.landed else delta.after)
    if current is not None and base is not None and not layout.within(swap.path, layout.RAW):
        merged = merge(base, current, held, keep_both=is_save)
        if merged is not None:
            return None if merged == current else Edit(swap.path, version_of(current), merged)
    if not is_save or held == current:
        return None
    if current is None:
        return Edit(swap.path, None, held)
    stem, extension = splitext(swap.path)
    return Edit(f"{stem} (conflicted copy {datetime.now():%Y-%m-%d %H%M%S}){extension}", None, held)
