"""Reads each note's prose once for all checks, and keeps the result until the note changes."""

from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import NamedTuple

from wikitend.catalog import Catalog
from wikitend.checks.check import Scope, for_each_note
from wikitend.checks.mentions import NoteMention, Scanner, link_targets, names_in
from wikitend.checks.own_words import subject_keys, subject_of
from wikitend.checks.prose import has_prose, paragraphs_by_owner, text_of
from wikitend.core import layout
from wikitend.core.background import call_in_child, in_thread
from wikitend.core.caches import cached
from wikitend.pages.page_names import PageName
from wikitend.plans.view import WikiView
from wikitend.text.names import name_key

_MEMO, _NAMES_MEMO = "note readings 2", "names looked for"
_MOST_LOOKUPS = 2000
_FEWEST_FOR_A_CHILD = 2000  # Notes. Fewer are read in the time that it takes to start.


class NoteReading(NamedTuple):
    mentions: list[NoteMention]
    subjects: list[str]  # The keys of what the user's words on a page of the wiki may be about.
    has_our_blocks: bool


class Readings(NamedTuple):
    names: dict[str, PageName]  # By key, each name that means one note.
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
    scanner = Scanner(link_targets(names))
    titles = {
        name.path: name.name
        for name in names
        if not name.is_alias and name.name != layout.stem(name.path)
    }
    versions = {path: hash for path, hash in lint.versions().items() if has_prose(view, path)}
    were = lint.memos(_NAMES_MEMO).keys()
    are = {f"{name.is_proper:d}{name.name}" for name in scanner.names.values()}
    # A name that comes or goes changes the mentions in the notes that hold its words.
    changed = {name[1:] for name in were ^ are}
    is_many = not were or len(changed) > _MOST_LOOKUPS
    stale: Collection[str] = versions if changed and is_many else lint.notes_with_words(changed)

    is_shared = stale is versions and len(versions) > _FEWEST_FOR_A_CHILD
    # Every other note, so that each process gets its part of a folder of long ones.
    shared = sorted(versions)[::2] if is_shared else []
    notes = {path: titles.get(path) or layout.stem(path) for path in shared}
    versions = dict(sorted(versions.items(), key=lambda each: (each[0] in notes, each[0])))
    from_child = (
        in_thread(partial(call_in_child, _read_many, view.root, scanner.names, notes))
        if notes
        else None
    )

    def read(path: str) -> NoteReading:
        if from_child and path in notes:
            return _with_claims(view, path, from_child.result()[path])
        title = titles.get(path) or layout.stem(path)
        return _with_claims(view, path, _read(scanner, path, text_of(view.root, path), title))

    by_note = for_each_note(view, _MEMO, versions, read, NoteReading, stale)
    lint.keep_memos(_NAMES_MEMO, {name: b"" if name in are else None for name in were ^ are})
    return Readings(scanner.names, dict(sorted(by_note.items())))


def _read_many(
    root: Path, names: dict[str, PageName], titles: dict[str, str]
) -> dict[str, NoteReading]:
    """Takes a share of a large vault's first reading to another core."""
    scanner = Scanner(names)
    return {
        path: _read(scanner, path, text_of(root, path), title) for path, title in titles.items()
    }


def _read(scanner: Scanner, path: str, text: str, title: str) -> NoteReading:
    in_wiki, (users, ours) = layout.is_page(path), paragraphs_by_owner(text)
    subjects = sorted(subject_keys(users, title)) if in_wiki else []
    return NoteReading(scanner.scan(users, ours, with_unknown=in_wiki), subjects, bool(ours))


def _with_claims(view: WikiView, path: str, reading: NoteReading) -> NoteReading:
    """Adds the subjects of memories and corrected claims, twice, as one page may hold rivals."""
    if reading.has_our_blocks:
        own = (said for said in view.catalog.knowledge.statements_on(path) if said.is_users)
        reading.subjects.extend(2 * sorted({name_key(subject_of(said)) for said in own} - {""}))
    return reading
