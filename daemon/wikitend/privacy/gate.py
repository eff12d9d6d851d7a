"""The one place that decides, and builds, what a model or an agent may see."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from posixpath import dirname, join, normpath
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from wikitend.core import kinds, layout
from wikitend.core.caches import cached, cached_per_request, one_request
from wikitend.core.claim import Statement
from wikitend.core.config import UserConfig
from wikitend.core.document import Document, Picture
from wikitend.core.plain_text import decoded
from wikitend.core.reconcile import PageBrief, ReconcileRequest
from wikitend.errors import ModelUnavailable, Refused, Unreadable
from wikitend.markdown.blocks import Piece, blocks_of, pieces_of, plain, words
from wikitend.markdown.links import links_in, name_of
from wikitend.markdown.note import is_note, parse_note
from wikitend.markdown.properties import read_properties
from wikitend.markdown.splice import Page
from wikitend.markdown.syntax import CODE
from wikitend.pages.dossier import OPENING, names_source
from wikitend.pages.index import entry_for
from wikitend.pages.merging import CARRIED_FROM
from wikitend.pages.page_record import record_of, stale_headings
from wikitend.privacy.marks import Marks
from wikitend.privacy.redaction import Exposure, Redacted, Reference, redact, references_in
from wikitend.sources import pictures
from wikitend.text.secrets import has_secret, mask_secrets
from wikitend.vault.files import Stamp, checked_path, content_of

if TYPE_CHECKING:
    from wikitend.catalog import Catalog

LONGEST_SCHEMA = 40_000
IMPORT_DEPTH = 5
_CODE_OR_IMPORT = re.compile(rf"{CODE}|(?<!\S)@((?:\\ |\S)*[^\s.,;:!?)])", re.S)
_CODE_OR_COMMENT = re.compile(rf"({CODE})|<!--.*?-->|%%.*?%%", re.S)
_LOG_ENTRY = re.compile(r"^## \[.*?\] \S+ \| (.*)\n(?:(?!## ).*\n)*?.* \^g-\S+\s*", re.M)
_FOR_THE_USER = (layout.REVIEW, layout.DECISIONS, layout.HEALTH)  # They tell of everything.


class Gate:
    """Text reaches a model or an agent only through these methods. In doubt they withhold it."""

    def __init__(
        self,
        root: Path,
        catalog: "Catalog",
        source_folders: Sequence[str],
        user: UserConfig,
        page_types: Callable[[], str] = str,
    ) -> None:
        self._root = root
        self._page_types = page_types  # Describes them, and the vault's language, to a reader.
        self._catalog = catalog
        self._marks = Marks(root, catalog, source_folders)
        self._source_folders = tuple(source_folders)
        self._shares_other_notes = user.agents.read_other_notes

    def visible(self, path: str) -> bool:
        """Tells whether the file exists, and its name and some of its text may be shown."""
        # By its place first: that needs no file, and settles most of a large vault.
        return self._is_in_shared_place(path) and self._is_shared_file(path)

    def _is_in_shared_place(self, path: str) -> bool:
        if layout.within(path, *self._source_folders):
            return True
        if path in _FOR_THE_USER or layout.within(path, layout.REVIEW_PARTS) or not is_note(path):
            return False
        is_ours = path in layout.SCHEMAS or layout.within(path, layout.WIKI)
        return is_ours or self._shares_other_notes

    @cached_per_request
    def _is_shared_file(self, path: str) -> bool:
        try:
            is_plain = checked_path(self._root, path) == path
        except Refused:
            return False
        return (
            is_plain
            and self._marks.is_file(path)
            and not (self._marks.is_withheld(path) or has_secret(path))
        )

    @one_request()
    def note(self, path: str) -> str:
        """Gives a note's Markdown, or a source's text, without what is private or secret."""
        if self.visible(path):
            if layout.within(path, *self._source_folders):
                return self.document(self._catalog.document(path)).text
            if redacted := self._redacted(path):
                return mask_secrets(redacted.text)
        # One message for all, or it would tell that a private note exists.
        raise Refused(f"{path} does not exist or is not shared; search for what is.")

    @one_request()
    def is_whole(self, path: str) -> bool:
        """Tells whether `note` shows all of it. If not, writing it back would lose the rest."""
        note = self._marks.note(path)
        return note is not None and self.visible(path) and self.note(path) == note.text

    @one_request()
    def withholds_from(self, path: str) -> bool:
        """Tells whether any of the file's words are kept back."""
        return not self.visible(path) or self._shown_words(path) is not None

    @one_request()
    def text(self, path: str, text: str) -> str:
        """Gives a snippet, passage or claim of that file fit to show, or "" if it may not be."""
        is_shown = self.visible(path) and self._shows(path, text)
        return mask_secrets(text) if is_shown and not self._was_taken_out(path, text) else ""

    def _was_taken_out(self, path: str, text: str) -> bool:
        """Tells whether an edit that is not indexed yet removed it, with any private citation."""
        indexed = self._catalog.note(path) if self._marks.any_private() else None
        version = self._marks.stamp(path)
        if not (indexed and version) or indexed.modified == version[1] / 1e9:
            return False
        note = self._marks.note(path)
        standing = words(" ".join(passage.text for passage in note.passages)) if note else ""
        return not all(words(piece) in standing for piece in text.split("…"))

    @one_request()
    def allows(self, statement: Statement) -> bool:
        """Tells whether a statement may go to a model unasked. One from a short note may not."""
        path = statement.path
        if statement.private:
            return False
        if not (self._marks.is_file(path) or self._catalog.exists(path)):
            return True  # Its source is being ingested, and has no page yet.
        raw = self._catalog.raw_file(self._marks.origin(path) or "")
        is_short_note = raw is not None and raw.form == "note"
        return not is_short_note and self.visible(path) and self._shows(path, statement.claim.text)

    def refuse_private(self, path: str, marked: bool = False) -> None:
        if marked or self._marks.is_private(path):
            raise Refused(f"{path} is private, so only the offline editor reads it.")

    @one_request()
    def document(self, document: Document) -> Document:
        """Gives a source without the blocks that link to a private note."""
        self.refuse_private(document.path, document.private)
        return self._marks.without_private_passages(document)

    def pictures(self, document: Document) -> list[Picture]:
        """Gives the pictures of a document that has passed the gate."""
        return pictures(self._root, document.path) if document.form == "picture" else []

    @one_request()
    def reconcile_request(self, request: ReconcileRequest) -> ReconcileRequest:
        """Takes out private statements and pages, and the questions that are then left empty."""

        def allowed(statements: tuple[Statement, ...]) -> tuple[Statement, ...]:
            return tuple(filter(self.allows, statements))

        names = (
            replace(name, candidates=tuple(filter(None, map(self._brief, name.candidates))))
            for name in request.names
        )
        comparisons = (replace(c, candidates=allowed(c.candidates)) for c in request.comparisons)
        return ReconcileRequest(
            request.title,
            tuple(name for name in names if name.candidates),
            tuple(each for each in comparisons if each.candidates and self.allows(each.new)),
        )

    def _brief(self, page: PageBrief) -> PageBrief | None:
        if not self.visible(page.path):
            return None
        return replace(page, aliases=(), definition="") if self.withholds_from(page.path) else page

    @one_request()
    def reading_conventions(self) -> str:
        """Returns the schema, with the kinds of page and the language that the vault has."""
        return f"{self.schema()}\n\n{self._page_types()}".strip()

    def schema(self) -> str:
        """Gives `CLAUDE.md` with its `@file` imports, and without comments."""
        texts = (self._with_imports(path, set(), IMPORT_DEPTH) for path in layout.SCHEMAS)
        text = next(filter(None, texts), "")
        if len(text) > LONGEST_SCHEMA:
            raise ModelUnavailable(
                f"{layout.SCHEMA} and its imports are sent with every call, and hold more than "
                f"{LONGEST_SCHEMA:,} characters; shorten them."
            )
        return mask_secrets(text)

    def _with_imports(self, path: str, seen: set[str], depth: int) -> str:
        if path in seen or not path.lower().endswith((".md", ".txt")):
            return ""
        seen.add(path)
        # The index and log grow with the wiki, and a source must never become an instruction.
        unfit = layout.is_bookkeeping(path) or layout.within(path, *self._source_folders)
        if unfit or self._marks.is_withheld(path) or not (redacted := self._redacted(path)):
            return ""
        body = redacted.text[read_properties(redacted.text)[1] :]
        text = _CODE_OR_COMMENT.sub(lambda found: found[1] or "", body)
        imported = []

        def follow(found: re.Match[str]) -> str:
            if not found[1]:
                return found[0]
            target = normpath(join(dirname(path), found[1].replace("\\ ", " ")))
            imported.append(self._with_imports(target, seen, depth - 1) if depth else "")
            is_private = self._marks.leads_to_private(Reference(target, "", False), "")
            return "" if is_private else found[0]

        text = _CODE_OR_IMPORT.sub(follow, text)
        return "\n\n".join(filter(None, (text.strip(), *imported)))

    @cached_per_request
    def _exposure(self, reference: Reference, from_path: str) -> Exposure:
        if self._marks.leads_to_private(reference, from_path):
            return Exposure.PRIVATE
        if (path := self._marks.resolve(reference.target, from_path)) is None:
            was_ours = layout.within(reference.target, layout.WIKI)
            return Exposure.UNNAMED if was_ours else Exposure.MISSING
        if self._marks.is_withheld(path) or self._marks.is_private_label(reference.label, path):
            return Exposure.UNNAMED
        return Exposure.SHARED if self._is_in_shared_place(path) else Exposure.NAME_ONLY

    @cached_per_request
    def _redacted(self, path: str) -> Redacted | None:
        if (note := self._marks.note(path)) is None:
            return None
        is_derived = bool(note.aliases) or ("%%kept:" in note.text and " filled " in note.text)
        hide_derived = is_derived and self._is_topic_of_private_source(path)
        hide_derived = hide_derived or any(map(self._marks.is_private_name, note.aliases))
        text, lacks_words = redact(
            note,
            lambda reference: self._exposure(reference, path),
            hide_derived,
            self._marks.private_blocks(path),
        )
        if not layout.is_bookkeeping(path):
            is_topic = "sources" in note.properties or "%%kept:" in note.text
            shown = self._without_private_titles(text, note.text) if is_topic else text
            return Redacted(shown, lacks_words or shown != text)
        if layout.is_overview(path):  # A map names pages without linking to them.
            text = "".join(p.text for p in pieces_of(text) if not p.text.startswith("```mermaid"))
        if layout.is_index(path):
            text = "".join(self._index_entry(piece, path) for piece in pieces_of(text))
        text = _LOG_ENTRY.sub(lambda entry: entry[0] if self._names_visible(entry[1]) else "", text)
        return Redacted(text, text != note.text)

    def _without_private_titles(self, text: str, written: str) -> str:
        """Drops a heading with a private title or name, though shared words stand below it."""
        if not (titles := self._marks.withheld_titles()) and CARRIED_FROM not in text:
            return text
        page = Page(written)
        stale = stale_headings(page, record_of(page)) if titles else ()  # Whose is not known.

        def is_private(heading: str) -> bool:
            merged = plain(heading.partition(CARRIED_FROM)[2])
            is_title = heading in stale or any(names_source(heading, title) for title in titles)
            return is_title or (bool(merged) and self._marks.is_private_name(merged))

        return "".join(p.text for p in pieces_of(text) if not (p.heading and is_private(p.heading)))

    def _is_topic_of_private_source(self, path: str) -> bool:
        if not self._marks.any_private():
            return False
        linking = {link.source for link in self._catalog.backlinks(path)}
        sources = (each for each in linking if self._catalog.knowledge.source(each))
        return any(map(self._marks.is_private, sources))

    def _index_entry(self, piece: Piece, index: str) -> str:
        """Keeps an entry's line only if its page opens that way now, and is shown whole."""
        links = links_in(index, piece.body) if piece.kind == kinds.INDEX_ENTRY else []
        if not links or not words(piece.body[links[0].end :]):
            return piece.text
        page = self._marks.resolve(links[0].target, index)
        if page and not self._marks.private_blocks(page) and (version := self._marks.stamp(page)):
            entry, references, names_pages = _index_facts(self._root, page, version)
            hiding = (Exposure.PRIVATE, Exposure.UNNAMED) if names_pages else (Exposure.PRIVATE,)
            if words(plain(piece.body)) == entry and all(
                (exposure := self._exposure(reference, page)) is Exposure.SHARED
                or not (reference.is_citation or exposure in hiding)
                for reference in references
            ):
                return piece.text
        return piece.with_body(piece.body[: links[0].end]).text

    @cached_per_request
    def _names_visible(self, subject: str) -> bool:
        """Tells whether a log entry names something visible, as it may outlive its source."""
        paths = self._catalog.files_named(name_of(plain(subject)))
        return any(map(self.visible, paths)) and not any(map(self._marks.is_withheld, paths))

    def _shows(self, path: str, text: str) -> bool:
        shown = self._shown_words(path)
        return shown is None or all(words(piece) in shown for piece in text.split("…"))

    @cached_per_request
    def _shown_words(self, path: str) -> str | None:
        """Gives the letters and digits of what is shown of a file, or None if that is all of it."""
        if layout.within(path, *self._source_folders):
            try:
                document = self._catalog.document(path)
            except Unreadable:
                return ""
            return None if (shown := self.document(document)) == document else words(shown.text)
        if (redacted := self._redacted(path)) is None:
            return ""
        if not redacted.lacks_words:
            return None
        passages = [passage.text for passage in parse_note(path, redacted.text).passages]
        blocks = (plain(block.body) for block in blocks_of(redacted.text))
        return words(" ".join((*passages, *blocks)))


class _IndexFacts(NamedTuple):
    entry: str  # The words of the page's entry, or "" if the page holds words of unknown origin.
    references: frozenset[Reference]
    names_pages: bool  # The entry may name pages that the page links to, in no source's words.


@cached(1024)
def _index_facts(root: Path, path: str, _version: Stamp) -> _IndexFacts:
    note = parse_note(path, decoded(content_of(root / path)))
    is_uncited = redact(note, lambda _: Exposure.SHARED).lacks_words
    entry = "" if is_uncited else plain(entry_for(path, note.text).body)
    names_pages = OPENING in note.text or "→" in entry
    return _IndexFacts(words(entry), frozenset(references_in(note)), names_pages)
