"""The one place that decides, and builds, what a model or an agent may see.

Privacy is read from the files themselves and not from the catalog, so `private: true` holds from
the moment that it is saved.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from posixpath import dirname, join, normpath
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from wikitend.config import UserConfig
from wikitend.editors.one_look import once_a_look, one_look
from wikitend.editors.redact import without
from wikitend.errors import ModelUnavailable, Refused, Unreadable
from wikitend.model import layout
from wikitend.model.block import blocks_of, plain, words
from wikitend.model.claim import Statement
from wikitend.model.docket import Docket, PageBrief
from wikitend.model.document import Document, Picture
from wikitend.model.link import links_in, name_of
from wikitend.model.markdown import is_internal
from wikitend.model.note import Note, is_note, parse_note
from wikitend.model.properties import is_private, read_properties
from wikitend.model.source_page import source_of
from wikitend.privacy import has_secret, mask_secrets
from wikitend.sources import pictures
from wikitend.vault.files import Stamp, checked_path, stamp

if TYPE_CHECKING:
    from wikitend.catalog import Catalog

LONGEST_SCHEMA = 40_000
IMPORT_DEPTH = 5
_CODE_OR_IMPORT = re.compile(r"```.*?```|`[^`\n]*`|(?<!\S)@((?:\\ |\S)*[^\s.,;:!?)])", re.S)
_CODE_OR_COMMENT = re.compile(r"(```.*?```|`[^`\n]*`)|<!--.*?-->|%%.*?%%", re.S)
_LOG_ENTRY = re.compile(r"^## \[.*?\] \S+ \| (.*)\n(?:(?!## ).*\n)*?.* \^g-\S+\s*", re.M)
_FOR_THE_USER = (layout.REVIEW, layout.DECISIONS, layout.HEALTH)  # They tell of everything.


class _Marks(Struct, frozen=True):
    """What a note itself says that bears on its privacy."""

    private: bool = False
    raw: str = ""  # If it is a source's page.
    cited: frozenset[str] = frozenset()  # If it is any other page: the targets of its citations.


def _text_of(file: Path) -> str | None:
    try:
        return file.read_bytes().decode(errors="replace")
    except OSError:
        return None


_parsed = lru_cache(maxsize=32)(parse_note)


@lru_cache(maxsize=4096)
def _marks_of(root: Path, path: str, _version: Stamp) -> _Marks:
    if (text := _text_of(root / path)) is None:
        return _Marks(private=True)
    properties = read_properties(text)[0]
    if source := source_of(path, properties):
        return _Marks(source.private, source.raw)
    links = links_in(path, text) if layout.is_page(path) and "#^" in text else ()
    cited = frozenset(link.target for link in links if link.target and link.subpath[:1] == "^")
    return _Marks(is_private(properties), cited=cited)


@lru_cache(maxsize=1024)
def _targets_of(root: Path, path: str, _version: Stamp) -> frozenset[str]:
    return frozenset(link.target for link in links_in(path, _text_of(root / path) or ""))


class Gate:
    def __init__(
        self, root: Path, catalog: "Catalog", source_folders: Sequence[str], user: UserConfig
    ) -> None:
        self._root = root
        self._catalog = catalog
        self._source_folders = tuple(source_folders)
        self._other_notes = user.agents.read_other_notes

    def visible(self, path: str) -> bool:
        """Whether the file exists, and its name and at least some of its text may be shown."""
        # By its place first: that needs no file, and settles most of a large vault.
        if not layout.within(path, *self._source_folders):
            shared = self._other_notes or path == layout.SCHEMA or layout.within(path, layout.WIKI)
            for_the_user = path in _FOR_THE_USER or layout.within(path, layout.REVIEW_PARTS)
            if for_the_user or not (shared and is_note(path)):
                return False
        return self._visible_itself(path)

    @once_a_look
    def _visible_itself(self, path: str) -> bool:
        try:
            is_plain = checked_path(self._root, path) == path
        except Refused:
            return False
        return is_plain and self._is_file(path) and not (self._withheld(path) or has_secret(path))

    @one_look()
    def note(self, path: str) -> str:
        """A note's Markdown, or a source's text, without what is private or secret."""
        if self.visible(path):
            if layout.within(path, *self._source_folders):
                return self.document(self._catalog.document(path)).text
            if note := self._note(path):
                return mask_secrets(self._public(note))
        # One message for all, or it would tell that a private note exists.
        raise Refused(f"{path} does not exist or is not shared; search for what is.")

    def is_whole(self, path: str) -> bool:
        """Whether `note` shows all of it. If not, writing that text back would lose the rest."""
        note = self._note(path)
        return note is not None and self.visible(path) and self.note(path) == note.text

    @one_look()
    def text(self, path: str, text: str) -> str:
        """A snippet, passage or claim of that file, fit to show; or "" if it may not be."""
        return mask_secrets(text) if self.visible(path) and self._shows(path, text) else ""

    def allows(self, statement: Statement) -> bool:
        """Whether it may be sent unasked, which a short note may not: it could be anything.

        A statement of a source that is being ingested has no page yet.
        """
        path = statement.path
        if statement.private or (self._is_file(path) and not self.visible(path)):
            return False
        raw = self._catalog.raw_file(self._origin(path) or "")
        return not (raw and raw.form == "note") and self._shows(path, statement.claim.text)

    def refuse_private(self, path: str, marked: bool = False) -> None:
        if marked or self._private(path):
            raise Refused(f"{path} is private, so only the offline editor reads it.")

    def document(self, document: Document) -> Document:
        """Without the blocks that link to a private note."""
        self.refuse_private(document.path, document.private)
        targets = {anchor.target for block in document.blocks for anchor in block.anchors}
        private = {
            target
            for target in filter(is_internal, targets)
            if self._private(self._resolve(target.partition("#")[0], document.path))
        }
        blocks = (x for x in document.blocks if private.isdisjoint(a.target for a in x.anchors))
        return replace(document, blocks=tuple(blocks))

    def pictures(self, document: Document) -> list[Picture]:
        """For a document that has passed the gate."""
        return pictures(self._root, document.path) if document.form == "picture" else []

    @one_look()
    def docket(self, docket: Docket) -> Docket:
        """Without private statements and pages, and the questions that are then left empty."""

        def allowed(statements: tuple[Statement, ...]) -> tuple[Statement, ...]:
            return tuple(filter(self.allows, statements))

        names = (
            replace(name, candidates=tuple(filter(None, map(self._brief, name.candidates))))
            for name in docket.names
        )
        comparisons = (replace(c, candidates=allowed(c.candidates)) for c in docket.comparisons)
        overviews = (replace(each, facts=allowed(each.facts)) for each in docket.overviews)
        return Docket(
            docket.title,
            tuple(name for name in names if name.candidates),
            tuple(each for each in comparisons if each.candidates and self.allows(each.new)),
            tuple(each for each in overviews if each.facts),
        )

    def schema(self) -> str:
        """`CLAUDE.md` with its `@file` imports, and without comments."""
        text = self._with_imports(layout.SCHEMA, set(), IMPORT_DEPTH)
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
        note = self._note(path)
        # The index and log grow with the wiki, and a source must never become an instruction.
        unfit = layout.is_bookkeeping(path) or layout.within(path, *self._source_folders)
        if note is None or unfit or self._withheld(path):
            return ""
        text = _CODE_OR_COMMENT.sub(lambda found: found[1] or "", self._public(note, head=False))
        imported = []

        def follow(found: re.Match[str]) -> str:
            if not found[1]:
                return found[0]
            target = normpath(join(dirname(path), found[1].replace("\\ ", " ")))
            imported.append(self._with_imports(target, seen, depth - 1) if depth else "")
            return "" if self._private(target) else found[0]

        text = _CODE_OR_IMPORT.sub(follow, text)
        return "\n\n".join(filter(None, (text.strip(), *imported)))

    def _brief(self, page: PageBrief) -> PageBrief | None:
        if not self._note(page.path) or not self.visible(page.path):
            return None
        # Nothing records which source gave an alias.
        return page if self._is_public(page.path) else replace(page, aliases=(), definition="")

    @once_a_look
    def _stamp(self, path: str) -> Stamp | None:
        return None if "\0" in path else stamp(self._root, path)

    def _is_file(self, path: str) -> bool:
        return self._stamp(path) is not None

    def _note(self, path: str) -> Note | None:
        text = _text_of(self._root / path) if self._is_file(path) else None
        return None if text is None else _parsed(path, text)

    def _marks(self, path: str | None) -> _Marks:
        version = self._stamp(path) if path and is_note(path) else None
        return _marks_of(self._root, path, version) if path and version else _Marks()

    def _resolve(self, target: str, path: str) -> str | None:
        return self._resolve_from(target, path[: path.rfind("/") + 1]) if target else path

    @once_a_look
    def _resolve_from(self, target: str, folder: str) -> str | None:
        """The catalog may not know a file yet; our own links name it by its full path."""
        spellings = filter(self._is_file, (f"{target}.md", target))
        return self._catalog.resolve(target, folder) or next(spellings, None)

    @once_a_look
    def _private(self, path: str | None) -> bool:
        """Marked private, or the page of a source that is, or whose file is not there to ask."""
        if path is None:
            return False
        if self._marks(path).private or ((raw := self._catalog.raw_file(path)) and raw.private):
            return True
        if (origin := self._origin(path)) and self._is_file(origin):
            return self._private(origin)
        return bool(self._marks(path).raw)

    def _origin(self, path: str) -> str | None:
        """The file that this is the source page of."""
        origin = self._resolve(raw, path) if (raw := self._marks(path).raw) else None
        return None if origin is None or layout.is_page(origin) else origin

    @once_a_look
    def _withheld(self, path: str) -> bool:
        """Private, or a page that cites only private things, so that even its name may tell."""
        cited = self._marks(path).cited
        return self._private(path) or (
            bool(cited) and all(self._private(self._resolve(target, path)) for target in cited)
        )

    def _is_public(self, path: str) -> bool:
        """Whether it links to nothing private."""
        version = self._stamp(path)
        targets = _targets_of(self._root, path, version) if version else ()
        return not any(self._private(self._resolve(target, path)) for target in targets)

    @one_look()
    def _public(self, note: Note, head: bool = True) -> str:
        targets = {
            name: self._resolve(name, note.path) for name in {link.target for link in note.links}
        }
        private = {name for name, path in targets.items() if self._private(path)}
        unnamed = {name for name, path in targets.items() if path and self._withheld(path)}
        bare: set[str] = set()
        if note.path == layout.INDEX or layout.within(note.path, layout.INDEX_PARTS):
            bare = {name for name, path in targets.items() if path and not self._is_public(path)}
        text = without(note, private, unnamed - private, bare, head)
        if layout.is_bookkeeping(note.path):
            return _LOG_ENTRY.sub(lambda entry: entry[0] * self._names_visible(entry[1]), text)
        return text

    @once_a_look
    def _names_visible(self, subject: str) -> bool:
        """A log entry outlives its source, so it is shown only if it names something visible."""
        paths = self._catalog.files_named(name_of(plain(subject)))
        return any(map(self.visible, paths)) and not any(map(self._withheld, paths))

    def _shows(self, path: str, text: str) -> bool:
        if layout.within(path, *self._source_folders):
            try:
                document = self._catalog.document(path)
            except Unreadable:
                return False
            if (shown := self.document(document)) == document:
                return True
            public = shown.text
        elif (note := self._note(path)) is None or (public := self._public(note)) == note.text:
            return True
        else:
            passages = [passage.text for passage in parse_note(path, public).passages]
            public = " ".join((*passages, *(plain(block.body) for block in blocks_of(public))))
        return all(words(piece) in words(public) for piece in text.split("…"))
