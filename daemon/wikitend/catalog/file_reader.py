"""Reads files into all that the catalog keeps of them. It uses no database, so it holds no lock."""

import hashlib
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from wikitend.catalog.chunks import Chunk, chunks_of_document, chunks_of_note
from wikitend.core import layout
from wikitend.core.background import stream_from_child
from wikitend.core.document import Document
from wikitend.core.plain_text import decoded
from wikitend.core.system import explain_os_error
from wikitend.errors import Unreadable
from wikitend.markdown.links import Link, can_hold_links, links_in
from wikitend.markdown.note import Note, is_note, parse_note
from wikitend.pages.page_names import has_our_blocks
from wikitend.vault.files import Stamp

if TYPE_CHECKING:
    from wikitend.text.key_terms import Analysis

MAX_NOTE_BYTES = 16 << 20
_FINE_TICK_NS, _COARSE_TICK_NS = 50_000_000, 2_100_000_000
_HEAD_BYTES = 64 << 10
_MAX_HASHED_BYTES = 128 << 20
_BATCH_SECONDS = 0.2
_WORTH_A_PROCESS = 500  # Notes.
_NOTES_A_SOURCE = 10  # It takes as long to read.


class FileToRead(NamedTuple):
    path: str
    stamp: Stamp
    known_hash: bytes | None
    in_sources: bool


@dataclass
class ParsedFile:
    path: str
    stamp: Stamp
    is_raw: bool
    settled: bool  # False if an edit could yet leave the same stamp, so the file is read again.
    hash: bytes = b""
    unchanged: bool = False  # Only the stamp is new, and nothing below was filled in.
    note: Note | None = None
    links: list[Link] = field(default_factory=list)
    chunks: list[Chunk] = field(default_factory=list)
    document: Document | None = None
    analysis: "Analysis | None" = None
    problem: str = ""
    unfilled: bool = False


def read_in_batches(
    root: Path, jobs: Sequence[FileToRead], pause: Callable[[], None]
) -> Iterator[list[ParsedFile]]:
    """Yields the files in batches, and calls `pause` between files.

    A second process reads a long list from its start. This one stores what it gets, and in the
    time that is left over reads from the far end.
    """
    # Each commit rewrites pages all over the indexes, so a very long list gets longer batches.
    seconds = min(_BATCH_SECONDS * max(1, len(jobs) / 10_000), 2)
    unread = deque(jobs)
    if sum(_NOTES_A_SOURCE if job.in_sources else 1 for job in jobs) >= _WORTH_A_PROCESS:
        batch: list[ParsedFile] = []
        due = time.monotonic() + seconds
        for arrived in stream_from_child(_read_all, root, unread, seconds / 2):
            if arrived is None:
                pause()
                batch.append(read_file(root, unread.pop()))
            else:
                batch += [entry for entry in arrived if unread and unread.popleft()]
            if not unread:
                break
            if time.monotonic() > due:
                due = time.monotonic() + seconds
                yield batch
                batch = []
        yield batch
    yield from _read_all(root, unread, seconds, pause)


def _read_all(
    root: Path, unread: deque[FileToRead], seconds: float, pause: Callable[[], None] = lambda: None
) -> Iterator[list[ParsedFile]]:
    while unread:
        batch, due = [], time.monotonic() + seconds
        while unread and time.monotonic() < due:
            pause()
            batch.append(read_file(root, unread.popleft()))
        yield batch


def read_file(root: Path, job: FileToRead) -> ParsedFile:
    path, stamp, known_hash, in_sources = job
    entry = ParsedFile(path, stamp, in_sources and _is_source_name(path), _settled(stamp))
    try:
        data = _hash(entry, f"{root}/{path}")
        entry.unchanged = entry.hash == known_hash
        if entry.unchanged:
            return entry
        if can_hold_links(path):
            _parse(entry, data, in_sources)
        if entry.is_raw:
            _read_source(entry, root)
    except OSError as error:
        entry.hash = repr(error.errno).encode()
        entry.unchanged = entry.hash == known_hash
        entry.settled = False
        entry.problem = f"It cannot be opened {explain_os_error(error)}."
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A parser's panic is no Exception.
        return failed(entry, error)
    return entry


def failed(entry: ParsedFile, error: BaseException) -> ParsedFile:
    """Returns the file by its name alone, so that links to it resolve and indexing goes on."""
    problem = f"It could not be parsed ({type(error).__name__}); check it for damage."
    return ParsedFile(
        entry.path, entry.stamp, entry.is_raw, entry.settled, entry.hash, problem=problem
    )


def _settled(stamp: Stamp) -> bool:
    """Tells whether another save would change the stamp. Some disks' times tick every 2 s."""
    now = time.time_ns()
    return all(
        abs(now - changed) > (_FINE_TICK_NS if changed % 10_000_000 else _COARSE_TICK_NS)
        for changed in stamp[1:3]
    )


def _hash(entry: ParsedFile, file: str) -> bytes:
    """Sets the entry's hash, and returns what there is to parse."""
    size, data = entry.stamp[0], b""
    if can_hold_links(entry.path):
        with open(file, "rb", buffering=0) as opened:
            data = opened.read(-1 if size <= MAX_NOTE_BYTES else _HEAD_BYTES)
    if can_hold_links(entry.path) and size <= MAX_NOTE_BYTES:
        entry.hash = hashlib.sha256(data).digest()[:16]
    elif entry.is_raw and size <= _MAX_HASHED_BYTES:
        with open(file, "rb") as opened:
            entry.hash = hashlib.file_digest(opened, "sha256").digest()[:16]
    else:
        entry.hash = repr(entry.stamp).encode()
    return data


def _parse(entry: ParsedFile, data: bytes, in_sources: bool) -> None:
    text = decoded(data)
    if not entry.is_raw:
        if entry.stamp[0] > MAX_NOTE_BYTES:
            entry.problem = (
                f"It is over {MAX_NOTE_BYTES >> 20} MB, so only its start is indexed; split it."
            )
        elif text.count("\0") * 100 > len(text):
            entry.problem = "It is not UTF-8 text, so only its name is indexed; save it as UTF-8."
            text = ""
    if is_note(entry.path):
        entry.note = parse_note(entry.path, text)
        entry.links = list(entry.note.links)
        if not (in_sources or _is_about_the_wiki(entry.path, text)):
            entry.chunks = chunks_of_note(entry.note)
        if not layout.within(entry.path, layout.WIKI):
            entry.note = replace(entry.note, passages=())  # Not needed again, and slow to pickle.
    else:
        entry.links = links_in(entry.path, text)


def _is_about_the_wiki(path: str, text: str) -> bool:
    """Tells whether a note only describes the wiki, as the index does.

    Such notes only repeat other pages. An overview that someone else wrote does not.
    """
    if layout.is_overview(path):
        return has_our_blocks(text)
    return layout.is_bookkeeping(path) or layout.is_schema(path)


def _is_source_name(path: str) -> bool:
    from wikitend.sources import is_source_name

    return is_source_name(path)


def _read_source(entry: ParsedFile, root: Path) -> None:
    from wikitend.sources import Unfilled, read_source
    from wikitend.text.key_terms import analysed

    try:
        entry.document = read_source(root, entry.path)
    except Unreadable as error:
        entry.problem, entry.unfilled = str(error), isinstance(error, Unfilled)
        entry.hash += repr(entry.stamp).encode()  # The cause may pass: a touch has it tried again.
    else:
        if entry.document.blocks:
            entry.chunks = chunks_of_document(entry.document)
            entry.analysis = analysed(entry.document)
