"""Works out which files are private, and which are withheld for some other reason.

Marks are read from the files themselves, so `private: true` holds from the moment that it is saved.
Wherever the file that would tell has gone, the answer is to withhold.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from wikitend.core import layout
from wikitend.core.caches import cached, cached_per_request
from wikitend.core.decision import IGNORED, PRIVATE, PRIVATE_NAME, RETRACTED, Decisions, name_digest
from wikitend.core.document import Document
from wikitend.core.plain_text import decoded
from wikitend.errors import Unreadable
from wikitend.markdown.blocks import words
from wikitend.markdown.links import name_of
from wikitend.markdown.note import Note, is_note, parse_note
from wikitend.markdown.outline import is_internal
from wikitend.markdown.properties import is_private, read_properties, strings
from wikitend.markdown.syntax import BLOCK_ID
from wikitend.pages.evidence import Source, source_of
from wikitend.pages.page_kinds import PAGE_KINDS
from wikitend.privacy.redaction import Reference, references_in
from wikitend.text.names import name_key
from wikitend.vault.files import Stamp, stamp

if TYPE_CHECKING:
    from wikitend.catalog import Catalog, RawFile

_OWN_ID = re.compile(rf"\s\^({BLOCK_ID})")


class _NoteMarks(Struct, frozen=True):
    """What a note itself says that bears on its privacy."""

    private: bool = False
    raw: str = ""  # The link to its file, if it is a source's page.
    citations: frozenset[Reference] = frozenset()  # If it is any other page.
    lost_its_sources: bool = False  # We made and named it, and kept it for the user's words.
    addresses: frozenset[str] = frozenset()  # Of its own blocks.
    named_after: tuple[str, ...] = ()  # Topics, if it is a theme's page.
    titles: tuple[str, ...] = ()  # If it is a topic's page.


class Marks:
    def __init__(self, root: Path, catalog: "Catalog", source_folders: Sequence[str]) -> None:
        self._root = root
        self._catalog = catalog
        self._source_folders = source_folders
        self._evidence_folders = (
            *(kind.folder for kind in PAGE_KINDS if kind.is_evidence),
            *source_folders,
        )

    @cached_per_request
    def stamp(self, path: str) -> Stamp | None:
        return None if "\0" in path else stamp(self._root, path)

    def is_file(self, path: str) -> bool:
        return self.stamp(path) is not None

    @cached_per_request
    def note(self, path: str) -> Note | None:
        text = _text_of(self._root / path) if self.is_file(path) else None
        return None if text is None else _parsed(path, text)

    def resolve(self, target: str, from_path: str) -> str | None:
        """Finds the file that a link leads to, if it is there at this moment."""
        folder = from_path[: from_path.rfind("/") + 1]
        return self._resolve_in(target, folder) if target else from_path

    @cached_per_request
    def _resolve_in(self, target: str, folder: str) -> str | None:
        # The catalog may not know a file yet, but our own links name it by its full path.
        candidates = (self._catalog.resolve(target, folder), f"{target}.md", target)
        return next((path for path in candidates if path and self.is_file(path)), None)

    @cached_per_request
    def is_private(self, path: str) -> bool:
        """Whether it is marked private, or is a source or a source's page whose other half is."""
        marks = self._marks(path)
        if marks.private:
            return True
        if marks.raw:
            origin = self.origin(path)
            return origin is None or self.is_private(origin)
        if (file := self._catalog.raw_file(path)) is None:
            return False
        pages = self._catalog.knowledge.sources_like(digest=file.digest)
        return (
            file.private
            or self._decisions().keeps_private(file)
            or any(self._marks(page.path).private for page in pages)
            or any(_is_version_of(source, file) for source in self._private_pages_away())
        )

    @cached_per_request
    def _private_pages_away(self) -> list[Source]:
        """Lists the private source pages that have gone, and that no decision tells of yet."""
        decisions, knowledge = self._decisions(), self._catalog.knowledge
        return [
            source
            for source in self._catalog.once_private.notes().values()
            if source
            and not self.is_file(source.path)
            and not any(decisions.has(verb, source.digest) for verb in (IGNORED, RETRACTED))
            and not any(self.is_file(s.path) for s in knowledge.sources_like(digest=source.digest))
        ]

    def origin(self, path: str) -> str | None:
        """Finds the file that this is the source page of."""
        origin = self.resolve(raw, path) if (raw := self._marks(path).raw) else None
        return None if origin is None or layout.is_page(origin) else origin

    @cached_per_request
    def is_withheld(self, path: str) -> bool:
        """Whether even its name is kept back: it is private, forgotten, or made only from such."""
        marks = self._marks(path)
        if self.is_private(path) or marks.lost_its_sources or self._is_left_out(path):
            return True
        if any(map(self.is_private_name, (*marks.titles, *marks.named_after))):
            return True
        for name in marks.named_after:
            if all(self.is_withheld(page.path) for page in self._catalog.knowledge.named(name)):
                return True
        if not self.any_private():  # Then the first citation that holds settles it.
            return bool(marks.citations) and all(
                self.leads_to_private(c, path) for c in marks.citations
            )
        are_private = [self.leads_to_private(citation, path) for citation in marks.citations]
        # A topic's page may cite a shared source only as the other side of a dispute.
        return any(are_private) and (
            all(are_private) or (bool(marks.titles) and not self._has_shared_source(path))
        )

    @cached_per_request
    def is_private_name(self, name: str) -> bool:
        """Tells whether a topic has this name from private or forgotten sources alone.

        Such a name can stand beside shared facts, as it does once two pages have been merged.
        """
        left_behind = self._decisions().all(PRIVATE_NAME)
        if not (left_behind or self.any_private()):
            return False
        key = name_key(name)
        topics = self._catalog.knowledge.topics_named(key)
        sources = (source for _, _, giving in topics for source in giving)
        if any(self.is_file(source) and not self.is_private(source) for source in sources):
            return False
        return bool(topics) or name_digest(key) in left_behind or self._is_a_source_away()

    def is_private_label(self, label: str, path: str) -> bool:
        """Tells whether a link's label calls a topic's page by such a name."""
        return bool(label and self._marks(path).titles) and self.is_private_name(label)

    @cached_per_request
    def _is_a_source_away(self) -> bool:
        """Tells whether a source's page has just gone, so that its topics' names are not known."""
        index = [layout.INDEX, *(note.path for note in self._catalog.notes(layout.INDEX_PARTS))]
        dead = (found.link.target for found in self._catalog.broken_links(index))
        is_listed = any(layout.within(each, layout.SOURCES) or "/" not in each for each in dead)
        return is_listed or any(self._digests_of_absent_pages())

    def _has_shared_source(self, path: str) -> bool:
        return any(
            self.is_file(said.source)
            and self.resolve(said.target, said.source) == path
            and not self.is_private(said.source)
            for said in self._catalog.knowledge.contributions_linking(path)
        )

    def leads_to_private(self, reference: Reference, from_path: str) -> bool:
        """Tells whether a link leads to something private, or did, or may have done."""
        target = reference.target
        if (path := self.resolve(target, from_path)) is None:
            return (
                reference.is_citation
                or layout.within(target.lstrip("./"), *self._evidence_folders)
                or name_of(target) in self._once_private()
            )
        # Another source may have taken the name of a page that has gone.
        claim_has_gone = reference.claim and reference.claim not in self._marks(path).addresses
        if claim_has_gone or self.is_private(path):
            return True
        return bool(reference.claim) and reference.claim in self.private_blocks(path)

    def without_private_passages(self, document: Document) -> Document:
        """Gives a source without the blocks that link to a private note."""
        targets = {anchor.target for block in document.blocks for anchor in block.anchors}
        private = {
            target
            for target in filter(is_internal, targets)
            if self.leads_to_private(Reference(target.partition("#")[0], "", False), document.path)
        }
        blocks = (
            block
            for block in document.blocks
            if private.isdisjoint(anchor.target for anchor in block.anchors)
        )
        return replace(document, blocks=tuple(blocks))

    @cached_per_request
    def private_blocks(self, path: str) -> frozenset[str]:
        """Gives the addresses on a source's page that may tell of a passage that is withheld."""
        origin = self.origin(path) if self.any_private() else None
        links = self._catalog.links_from(origin) if origin else ()
        references = {Reference(found.link.target, "", False) for found in links}
        if not origin or not any(self.leads_to_private(each, origin) for each in references):
            return frozenset()
        try:
            shown = words(self.without_private_passages(self._catalog.document(origin)).text)
        except Unreadable:
            shown = ""
        statements = self._catalog.knowledge.statements_on(path)
        cleared = {
            x.address for x in statements if all(words(e) in shown for e in x.claim.excerpts)
        }
        # The summary and the list of topics were made from the whole source.
        return self._marks(path).addresses - cleared

    @cached_per_request
    def any_private(self) -> bool:
        """Tells whether the vault has ever held anything private."""
        return bool(self._once_private() or self._decisions().all(PRIVATE))

    def _is_left_out(self, path: str) -> bool:
        """Whether it is a source that was forgotten, or whose page is away with any mark on it.

        One that is not indexed yet counts too, as it may be a copy of such a source.
        """
        if (file := self._catalog.raw_file(path)) is None:
            return layout.within(path, *self._source_folders) and not self._catalog.exists(path)
        if pages := self._catalog.knowledge.sources_like(digest=file.digest):
            return not any(self.is_file(page.path) for page in pages)
        return self._decisions().leaves_out(file) or file.digest in self._digests_of_absent_pages()

    @cached_per_request
    def _digests_of_absent_pages(self) -> set[str | None]:
        return {row.digest for row in self._catalog.knowledge.unfollowed()}

    @cached_per_request
    def _once_private(self) -> set[str]:
        return set(map(name_of, self._catalog.once_private.notes()))

    @cached_per_request
    def withheld_titles(self) -> set[str]:
        """Gives the title of each source that was marked or forgotten, by its page and its file.

        The two differ once the page has been renamed.
        """
        notes = self._catalog.once_private.notes()
        pages = {path: source for path, source in notes.items() if source}
        raws = (self._catalog.resolve(source.raw, path) for path, source in pages.items())
        paths = {*notes, *filter(None, raws), *self._decisions().all(IGNORED).values()}
        files = filter(None, map(self._catalog.raw_file, paths))
        return {source.title for source in pages.values()} | {file.title for file in files}

    def _decisions(self) -> Decisions:
        return _decisions_in(self._root, self.stamp(layout.DECISIONS))

    def _marks(self, path: str) -> _NoteMarks:
        version = self.stamp(path) if is_note(path) else None
        return _marks_of(self._root, path, version) if version else _NoteMarks()


def _is_version_of(source: Source, file: "RawFile") -> bool:
    same_address = bool(file.url) and file.url == source.url
    same_text = file.digest in (source.digest, *source.earlier)
    return same_address or same_text or source.raw in (file.path, file.path.removesuffix(".md"))


def _text_of(file: Path) -> str | None:
    try:
        return decoded(file.read_bytes())
    except OSError:
        return None


_parsed = cached(32)(parse_note)


@cached(4)
def _decisions_in(root: Path, _version: Stamp | None) -> Decisions:
    return Decisions(_text_of(root / layout.DECISIONS))


@cached(4096)
def _marks_of(root: Path, path: str, _version: Stamp) -> _NoteMarks:
    if (text := _text_of(root / path)) is None:
        return _NoteMarks(private=True)
    properties = read_properties(text)[0]
    addresses = frozenset(found.rpartition("-")[0] for found in _OWN_ID.findall(text))
    if source := source_of(path, properties):
        return _NoteMarks(source.private, source.raw, addresses=addresses)
    if not layout.is_page(path):
        named_after = (
            strings(properties.get("topics")) if layout.within(path, layout.THEMES) else ()
        )
        return _NoteMarks(is_private(properties), addresses=addresses, named_after=named_after)
    is_answer = "editor" in properties
    references = references_in(_parsed(path, text)) if is_answer or "#" in text else ()
    citations = frozenset(each for each in references if each.is_citation)
    if layout.within(path, layout.MEMORY):
        citations = frozenset()  # It only compares its own words with what it cites.
    emptied = properties.get("sources") == 0 or (is_answer and "wikitend wrote:" in text)
    lost_its_sources = "retracted" in properties or (emptied and not citations)
    is_topic_page = isinstance(properties.get("sources"), int)
    return _NoteMarks(
        is_private(properties),
        citations=citations,
        lost_its_sources=lost_its_sources,
        addresses=addresses,
        titles=(layout.stem(path), *strings(properties.get("title"))) if is_topic_page else (),
    )
