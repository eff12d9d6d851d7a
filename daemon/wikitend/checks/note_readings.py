"""Reads each note's prose once for all checks, and keeps the result until the note changes."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, msgpack

from wikitend.catalog import Catalog
from wikitend.checks.check import Scope, remembered
from wikitend.checks.mentions import NoteMention, Scanner, link_targets, names_in
from wikitend.checks.own_words import guess_subjects, subject_of
from wikitend.checks.prose import has_prose, paragraphs_by_owner, text_of
from wikitend.core import layout
from wikitend.core.background import in_thread, stream_from_child
from wikitend.core.caches import cached
from wikitend.core.plain_text import decoded, exact_bytes
from wikitend.pages.page_names import PageName
from wikitend.plans.view import WikiView
from wikitend.text.names import name_key

_MEMO, _NAMES_MEMO = "note readings 3", "names looked for 2"
_MOST_LOOKUPS = 2000
_FEWEST_FOR_A_CHILD = 2000  # Notes. Fewer are read in the time that it takes to start.
_NOTES_A_BATCH = 50


class NoteReading(Struct, array_like=True, gc=False):
    mentions: list[NoteMention]
    subjects: dict[str, list[int]]  # What the user's words on a page may be about, and where.
    has_our_blocks: bool
    claim_subjects: list[str] = []  # The keys of what its memories and corrected claims are about.

    @property
    def asserts(self) -> bool:
        return bool(self.subjects or self.claim_subjects)


class Readings(NamedTuple):
    names: Mapping[str, PageName]  # By key, each name that means one note.
    by_note: dict[str, NoteReading]


def read_notes(view: WikiView, scope: Scope) -> Readings:
    if scope is None:
        latest = _latest(view.catalog, view.catalog.generation)
        if not latest:
            latest.append(_read_all(view))
        return latest[0]
    texts = {path: text_of(view.root, path) for path in scope if has_prose(view, path)}
    scanner = Scanner(names_in(view, " ".join(texts.values())))
    by_note = {
        path: _with_claims(view, path, _read(scanner, path, text, view.title(path)))
        for path, text in texts.items()
    }
    return Readings(scanner.names, by_note)


@cached(1)
def _latest(_catalog: Catalog, _generation: int) -> list[Readings]:
    """Caches the readings of one state of the vault: the caller fills the list."""
    return []


def _read_all(view: WikiView) -> Readings:
    lint, names = view.catalog.lint, view.catalog.knowledge.names()
    targets = link_targets(names)
    versions = {path: hash for path, hash in lint.versions().items() if has_prose(view, path)}
    were = lint.memos(_NAMES_MEMO).get("", b"")
    are = exact_bytes("\0".join([f"{name.is_proper:d}{name.name}" for name in targets.values()]))

    def read(paths: list[str]) -> Iterator[tuple[str, NoteReading]]:
        titles = {
            n.path: n.name for n in names if not (n.is_alias or n.name == layout.stem(n.path))
        }
        notes = [(path, titles.get(path) or layout.stem(path)) for path in paths]
        for path, reading in _read_on_two_cores(view.root, targets, notes).items():
            yield path, _with_claims(view, path, reading)

    stale: Collection[str] = ()
    if were != are:  # A name that comes or goes changes the mentions in the notes with its words.
        changed = {decoded(name[1:]) for name in {*were.split(b"\0")} ^ {*are.split(b"\0")}}
        stale = versions if len(changed) > _MOST_LOOKUPS else lint.notes_with_words(changed)
    by_note = remembered(view, _MEMO, versions, read, NoteReading, stale)
    lint.keep_memos(_NAMES_MEMO, {"": are} if were != are else {})
    return Readings(targets, by_note)


def _read_on_two_cores(
    root: Path, names: Mapping[str, PageName], notes: list[tuple[str, str]]
) -> dict[str, NoteReading]:
    """Reads notes, given with their titles. A child reads a long list from its other end."""
    found: dict[str, NoteReading] = {}

    def collect() -> None:
        for batch in stream_from_child(_read_batches, root, msgpack.encode(names), notes[::-1]):
            if len(found) == len(notes):
                break
            found.update(msgpack.decode(batch, type=dict[str, NoteReading]))

    if len(notes) > _FEWEST_FOR_A_CHILD:
        in_thread(collect)
    scanner = Scanner(names)
    for path, title in notes:
        if path not in found:
            found[path] = _read(scanner, path, text_of(root, path), title)
    return found.copy()


def _read_batches(root: Path, names: bytes, notes: list[tuple[str, str]]) -> Iterator[bytes]:
    """Does the child's part. Names and readings travel as msgpack, as pickling them is slow."""
    scanner = Scanner(msgpack.decode(names, type=dict[str, PageName]))
    for at in range(0, len(notes), _NOTES_A_BATCH):
        batch = notes[at : at + _NOTES_A_BATCH]
        yield msgpack.encode({p: _read(scanner, p, text_of(root, p), title) for p, title in batch})


def _read(scanner: Scanner, path: str, text: str, title: str) -> NoteReading:
    in_wiki, (users, ours) = layout.is_page(path), paragraphs_by_owner(text)
    subjects = guess_subjects(users, title) if in_wiki else {}
    return NoteReading(scanner.scan(users, ours, with_unknown=in_wiki), subjects, bool(ours))


def _with_claims(view: WikiView, path: str, reading: NoteReading) -> NoteReading:
    if reading.has_our_blocks:
        own = (said for said in view.catalog.knowledge.statements_on(path) if said.is_users)
        reading.claim_subjects = sorted({name_key(subject_of(said)) for said in own} - {""})
    return reading
