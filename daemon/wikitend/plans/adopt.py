"""Recognises a wiki that was in the vault before us. We add to it only once the user agrees."""

import re
from collections.abc import Iterable, Sequence
from posixpath import basename, dirname, splitext

from wikitend.catalog import Catalog, NoteRow, RawFile
from wikitend.core import actions, kinds, layout
from wikitend.core.caches import cached
from wikitend.core.decision import ADOPTED, Decisions, record
from wikitend.core.document import Document
from wikitend.markdown.properties import read_properties, strings
from wikitend.pages.decisions_note import decide
from wikitend.pages.draft import Draft
from wikitend.pages.page_names import CLIPPER_FOLDER, has_our_blocks
from wikitend.plans.view import WikiView
from wikitend.text.names import name_key

# The key of the decision about the wiki as a whole. Other keys are the paths of single notes, or
# of folders, with a closing slash.
WHOLE_WIKI = "wiki"
LINK_ONLY = "link-only"

_FEWEST_PAGES = 2
_SOURCE_NOTE_PLACE = re.compile(r"source|summar|paper|article|literature")
_CITING_PROPERTY = re.compile(r"source|raw|url|origin|file|link|path")
_TOPIC_PLACE = re.compile(r"entit|concept|topic|synthes")
_ADDRESS = re.compile(r"https?://(?:www\.)?([^\s\]>]+)")


def awaits_adoption(view: WikiView, draft: Draft | None = None) -> bool:
    """Tells whether the vault holds another tool's wiki that the user has yet to decide on."""
    original = draft.original if draft else view.text
    if view.catalog.knowledge.has_sources() or _decisions(view, draft).has(ADOPTED, WHOLE_WIKI):
        return False
    if f" ^{kinds.LOG_ENTRY}-" in (original(layout.LOG) or ""):
        # Pages that came after we began are the user's own, unless a whole wiki was copied in.
        return len(_indexed_pages(view)) >= _FEWEST_PAGES
    return len(their_pages(view)) >= _FEWEST_PAGES


def their_pages(view: WikiView) -> set[str]:
    """Finds the pages of the wiki that was here, in `wiki/` or in folders of its own."""
    if pages := _known_pages(view.catalog, view.catalog.generation):
        return pages
    pages |= _indexed_pages(view) | {n.path for n in _other_notes(view, layout.WIKI)}
    if files := view.catalog.raw_files():
        notes = SourceNotes(view, _other_notes(view))
        pages.update(filter(None, map(notes.on, files)))
    return pages


@cached(1)
def _known_pages(_catalog: Catalog, _generation: int) -> set[str]:
    """Caches `their_pages` for one state of the vault: the caller fills the set."""
    return set()


def _indexed_pages(view: WikiView) -> set[str]:
    """Finds the pages of a wiki that an agent keeps, known by an index with a log beside it."""
    logs = {dirname(path) for path in view.catalog.files_named("log")}
    pages: set[str] = set()
    for index in view.catalog.files_named("index"):
        home = dirname(index)
        if home not in logs or index.count("/") > 2 or index == layout.INDEX:
            continue
        if view.in_sources(index) or has_our_blocks(view.text(index)):
            continue
        # At the top of a vault, the user's other notes stand beside the wiki.
        listed = {found.target for found in view.catalog.links_from(index)}
        folders = {dirname(path) for path in listed if path} - {""}
        notes = {note.path for note in _other_notes(view, home)}
        pages |= {p for p in notes if home or p in listed or dirname(p) in folders} or notes
    return pages


def _other_notes(view: WikiView, folder: str = "") -> list[NoteRow]:
    """Lists the notes in a folder that are neither sources nor of a kind that only we keep."""
    skipped = (layout.MEMORY, layout.SYNTHESES, CLIPPER_FOLDER, *view.source_folders)
    return [
        note
        for note in view.catalog.notes(folder)
        if not layout.within(note.path, *skipped)
        and not (layout.is_bookkeeping(note.path) or layout.is_schema(note.path))
        and layout.stem(note.path).lower() not in ("index", "log")
    ]


class SourceNotes:
    """Finds another tool's note on a source, by the file or address that it names, or by title."""

    def __init__(self, view: WikiView, notes: Iterable[NoteRow]) -> None:
        self._by_reference: dict[str, str] = {}
        self._by_name: dict[str, str] = {}
        for note in notes:
            place = f"{note.type} {dirname(note.path)}".lower()
            is_among_sources = bool(_SOURCE_NOTE_PLACE.search(place))
            is_topic = _TOPIC_PLACE.search(place) and not is_among_sources
            if is_topic or view.catalog.knowledge.source(note.path):
                continue
            for name, value in read_properties(view.text(note.path))[0].items():
                cited = strings(value) if _CITING_PROPERTY.search(name.lower()) else ()
                # Any page may have a list of sources that happens to hold just one.
                if len(cited) == 1 and (is_among_sources or not isinstance(value, list)):
                    self._by_reference.setdefault(_key_of(cited[0]), note.path)
            for name in (layout.stem(note.path), note.title, *note.aliases):
                if is_among_sources:
                    self._by_name.setdefault(name_key(name), note.path)

    def on(self, source: RawFile | Document) -> str | None:
        file, address = _key_of(source.path), _key_of(source.url)
        found = [self._by_reference.get(key) for key in (file, address) if key]
        found += [self._by_name.get(key) for key in (file, name_key(source.title)) if key]
        return next(filter(None, found), None)


def _key_of(reference: str) -> str:
    """Gives the same key for each way of writing one address, or of naming one file."""
    if address := _ADDRESS.search(reference):
        return address[1].removesuffix(")" * reference.startswith("[")).rstrip("/")
    name = basename(reference.strip("[]").partition("|")[0])
    stem, extension = splitext(name)
    return name_key(stem if extension[1:].isalpha() and len(extension) > 2 else name)


def count_matched(view: WikiView, files: Sequence[RawFile]) -> tuple[int, int]:
    """Counts the files that already have a note: one in `wiki/`, and one elsewhere."""
    notes = SourceNotes(view, _other_notes(view) if files else ())
    found = list(filter(None, map(notes.on, files)))
    in_wiki = sum(map(layout.is_page, found))
    return in_wiki, len(found) - in_wiki


def their_source_note(view: WikiView, document: Document) -> str | None:
    """Finds the note that becomes this source's page. Only a note in `wiki/` can."""
    if view.decisions.all(ADOPTED).get(WHOLE_WIKI) != "":
        return None
    return SourceNotes(view, _other_notes(view, layout.WIKI)).on(document)


def adopt_wiki(view: WikiView, draft: Draft, link_only: bool) -> None:
    """Records what the user chose to have done with the wiki that was here."""
    words = (
        "Only link to the pages that were here" if link_only else "Add facts to the wiki's pages"
    )
    decide(draft, ADOPTED, WHOLE_WIKI, f"{words}.", LINK_ONLY if link_only else "")
    elsewhere = () if link_only else (p for p in _indexed_pages(view) if not layout.is_page(p))
    for place in sorted({f"{dirname(path)}/" if "/" in path else path for path in elsewhere}):
        decide(draft, ADOPTED, place, f"Add facts to {place}.")
    draft.describe(actions.REVIEW, words)


def may_extend(view: WikiView, draft: Draft, path: str) -> bool:
    """Tells whether the user has agreed to facts being added to this note of theirs."""
    adopted = _decisions(view, draft).all(ADOPTED)
    in_adopted_wiki = layout.is_page(path) and adopted.get(WHOLE_WIKI) == ""
    return in_adopted_wiki or path in adopted or f"{dirname(path)}/" in adopted


def _decisions(view: WikiView, draft: Draft | None) -> Decisions:
    drafted = (draft.changed.get(layout.DECISIONS) if draft else None) or ""
    return (
        Decisions(drafted) if record(ADOPTED, "").removesuffix("%%") in drafted else view.decisions
    )
