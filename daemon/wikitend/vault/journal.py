"""A change to several files that can be finished or taken back from wherever it was cut off.

A change is a folder that holds its record and one slot for each file. A slot starts with the new
version and trades places with the file, so what the slot holds tells how far the change got.
The folder's name is its state: `draft`, `pending`, then `landed-TIME` or `dropped-TIME`.
"""

import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from wikitend.core import places
from wikitend.core.change import Edit, version_of
from wikitend.core.system import flush_to_disk
from wikitend.errors import Stale
from wikitend.vault.atomic import complete_exchange, exchange, move_new
from wikitend.vault.blobs import Blob
from wikitend.vault.files import content_of

_RECORD = "record.json"
_CLOSED = re.compile(r"(landed|dropped)-\d+")
_KEPT_SECONDS = 60


class Swap(Struct, frozen=True):
    """One file on disk, with its versions. None means that it does not exist."""

    path: str
    old: str | None
    new: str | None


class Delta(Struct, frozen=True):
    """One file in the commit."""

    before: Blob | None
    after: Blob | None


class ChangeRecord(Struct, frozen=True):
    swaps: list[Swap]
    deltas: dict[str, Delta]
    message: str


class Journal:
    """The folder of one change, from which it is carried out or taken back."""

    def __init__(self, root: Path, folder: Path, record: ChangeRecord) -> None:
        self.root = root
        self.folder = folder
        self.record = record

    @classmethod
    def begin(
        cls, root: Path, home: Path, edits: list[Edit], deltas: dict[str, Delta], message: str
    ) -> "Journal":
        """Puts the whole change on disk, so that carrying it out takes only renames."""
        draft = home / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        places.private_folder(draft)
        swaps = [Swap(edit.path, edit.expected, version_of(edit.content)) for edit in edits]
        record = ChangeRecord(swaps, deltas, message)
        try:
            for number, edit in enumerate(edits):
                slot = draft / str(number)
                if edit.content is not None:
                    _write_like(slot, edit.content, root / edit.path)
                if edit.path not in deltas:
                    _keep_versions(slot, edit, root / edit.path)
            (draft / _RECORD).write_bytes(msgspec.json.encode(record))
            flush_to_disk([*draft.iterdir(), draft])
            return cls(root, draft.rename(home / "pending"), record)
        except (OSError, Stale):
            shutil.rmtree(draft, ignore_errors=True)
            raise

    @classmethod
    def read(cls, root: Path, folder: Path) -> "Journal | None":
        content = content_of(folder / _RECORD)
        return (
            cls(root, folder, msgspec.json.decode(content, type=ChangeRecord)) if content else None
        )

    @property
    def landed(self) -> bool:
        return self.folder.name.startswith("landed-")

    def slots(self) -> list[tuple[Swap, Path]]:
        return [(swap, self.folder / str(n)) for n, swap in enumerate(self.record.swaps)]

    def forward(self) -> None:
        """Puts every new version in place. Raises Stale at a file that the user has changed."""
        for swap, slot in self.slots():
            file = self.root / swap.path
            if _held(slot) == swap.new:
                if swap.old is not None and version_of(content_of(file)) != swap.old:
                    raise stale(swap.path)
                try:
                    _trade(slot, file, swap.new, swap.old)
                except (FileExistsError, FileNotFoundError) as error:
                    raise stale(swap.path) from error
            # The user may have saved between the check and the trade.
            if _held(slot) != swap.old:
                raise stale(swap.path)
        flush_to_disk(
            [*((self.root / swap.path).parent for swap in self.record.swaps), self.folder]
        )

    def backward(self) -> None:
        """Puts back what was displaced, except where the user has since saved over ours."""
        for swap, slot in reversed(self.slots()):
            file = self.root / swap.path
            if (held := _held(slot)) != swap.new and version_of(content_of(file)) == swap.new:
                with suppress(FileExistsError, FileNotFoundError):
                    _trade(slot, file, held, swap.new)

    def close(self, landed: bool) -> None:
        name = f"{'landed' if landed else 'dropped'}-{time.time_ns()}"
        self.folder = self.folder.rename(self.folder.with_name(name))


def closed(home: Path) -> list[str]:
    """Lists the folder names of finished changes, oldest first."""
    return sorted(filter(_CLOSED.fullmatch, os.listdir(home)), key=lambda n: n.partition("-")[2])


def has_expired(name: str) -> bool:
    # Either way, since the clock may have been set back.
    return abs(time.time_ns() - int(name.partition("-")[2])) > _KEPT_SECONDS * 10**9


def stale(path: str) -> Stale:
    return Stale(f"{path} has changed since it was read; try again.")


def _held(slot: Path) -> str | None:
    complete_exchange(slot)
    return version_of(content_of(slot))


def _trade(slot: Path, file: Path, in_slot: str | None, in_file: str | None) -> None:
    if in_slot is None:
        file.rename(slot)
    elif in_file is None:
        file.parent.mkdir(parents=True, exist_ok=True)
        move_new(slot, file)
    else:
        exchange(slot, file)


def _write_like(slot: Path, content: bytes, file: Path) -> None:
    """Writes `content` with the mode, owner and extended attributes of `file`, if there is one."""
    slot.write_bytes(content)
    with suppress(FileNotFoundError):
        owner = file.stat()
        shutil.copystat(file, slot)
        os.utime(slot)
        with suppress(PermissionError):
            os.chown(slot, owner.st_uid, owner.st_gid)


def _keep_versions(slot: Path, edit: Edit, file: Path) -> None:
    """Keeps both versions of a file that git does not get, for merging a late save."""
    old = content_of(file)
    if old is not None and edit.content is not None:
        if version_of(old) != edit.expected:
            raise stale(edit.path)
        slot.with_suffix(".old").write_bytes(old)
        slot.with_suffix(".new").write_bytes(edit.content)
