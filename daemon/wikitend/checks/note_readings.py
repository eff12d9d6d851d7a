"""Reads each note's prose once for all checks, and keeps the result until the note changes."""

from collections.abc import Callable, Collection, Mapping
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, msgpack

from wikitend.catalog import Catalog
from wikitend.checks.check import Memo, Scope
from wikitend.checks.mentions import NoteMention, Scanner, link_targets, names_in
from wikitend.checks.own_words import guess_subjects, subject_of
from wikitend.checks.prose import has_prose, paragraphs_by_owner, text_of
from wikitend.checks.second_core import FEWEST_NOTES, SharedWork
from wikitend.core import layout
from wikitend.core.caches import cached
from wikitend.core.plain_text import decoded, exact_bytes
from wikitend.pages.page_names import PageName
from wikitend.plans.view import WikiView
from wikitend.text.names import name_key

_MEMO, _NAMES_MEMO = "note readings 3", "names looked for 2"
_MOST_LOOKUPS = 2000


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
        return begin_reading(view)()
    texts = {path: text_of(view.root, path) for path in scope if has_prose(view, path)}
    scanner = Scanner(names_in(view, " ".join(texts.values())))
    by_note = {
        path: _with_claims(view, path, _read(scanner, path, text, name_key(view.title(path))))
        for path, text in texts.items()
    }
    return Readings(scanner.names, by_note)


def begin_reading(view: WikiView) -> Callable[[], Readings]:
    """Sets a child to read the whole vault, if much is unread. The function finishes the work."""
    latest = _latest(view.catalog, view.catalog.generation)
    if not latest:
        latest.append(cache(_begin(view)))
    return latest[0]


@cached(1)
def _latest(_catalog: Catalog, _generation: int) -> list[Callable[[], Readings]]:
    """Caches the reading of one state of the vault: the caller fills the list."""
    return []


def _begin(view: WikiView) -> Callable[[], Readings]:
    lint, names = view.catalog.lint, view.catalog.knowledge.names()
    targets = link_targets(names)
    versions = {path: hash for path, hash in lint.versions().items() if has_prose(view, path)}
    were = lint.memos(_NAMES_MEMO).get("", b"")
    are = exact_bytes("\0".join([f"{name.is_proper:d}{name.name}" for name in targets.values()]))
    stale: Collection[str] = ()
    if were != are:  # A name that comes or goes changes the mentions in the notes with its words.
        changed = {*were.split(b"\0")} ^ {*are.split(b"\0")}
        is_many = not were or len(changed) > _MOST_LOOKUPS
        stale = versions if is_many else lint.notes_with_words(decoded(n[1:]) for n in changed)
    memo = Memo(view, _MEMO, versions, NoteReading, stale)
    titles = _title_keys(names) if memo.unread else {}
    notes = [(path, titles.get(path) or name_key(layout.stem(path))) for path in memo.unread]
    work = partial(_read_many, view.root, msgpack.encode(targets))
    shared = SharedWork(work, notes, FEWEST_NOTES)

    def finish() -> Readings:
        readings = map(msgpack.Decoder(NoteReading).decode, shared.results())
        with view.catalog.one_state():
            fresh = list(map(partial(_with_claims, view), memo.unread, readings))
        by_note = memo.completed(fresh)
        lint.keep_memos(_NAMES_MEMO, {"": are} if were != are else {})
        return Readings(targets, by_note)

    return finish


def _title_keys(names: list[PageName]) -> dict[str, str]:
    """Gives the key of each note's title property, or else of its file name."""
    keys: dict[str, str] = {}
    for name in names:
        if not name.is_alias and (name.path not in keys or name.name != layout.stem(name.path)):
            keys[name.path] = name.key
    return keys


def _read_many(root: Path, names: bytes, notes: list[tuple[str, str]]) -> list[bytes]:
    """Reads notes, with their titles' keys. Msgpack reaches a child far faster than pickles."""
    scanner = _scanner(names)
    return [msgpack.encode(_read(scanner, p, text_of(root, p), title)) for p, title in notes]


@cached(1)
def _scanner(names: bytes) -> Scanner:
    return Scanner(msgpack.decode(names, type=dict[str, PageName]))


def _read(scanner: Scanner, path: str, text: str, title_key: str) -> NoteReading:
    in_wiki, (users, ours) = layout.is_page(path), paragraphs_by_owner(text)
    subjects = guess_subjects(users, title_key) if in_wiki else {}
    return NoteReading(scanner.scan(users, ours, with_unknown=in_wiki), subjects, bool(ours))


def _with_claims(view: WikiView, path: str, reading: NoteReading) -> NoteReading:
    if reading.has_our_blocks:
        own = (said for said in view.catalog.knowledge.statements_on(path) if said.is_users)
        reading.claim_subjects = sorted({name_key(subject_of(said)) for said in own} - {""})
    return reading
