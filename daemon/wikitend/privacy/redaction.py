"""Takes out of a note's Markdown what rests on files that may not be shown."""

import re
from bisect import bisect_left
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import accumulate, pairwise
from typing import NamedTuple

from wikitend.core import kinds
from wikitend.core.claim import address_of
from wikitend.markdown.blocks import Piece, pieces_of
from wikitend.markdown.links import Link, links_in
from wikitend.markdown.note import Note
from wikitend.markdown.syntax import (
    BLOCK_ID,
    DISPUTED,
    FENCE,
    FOOTNOTE_LABEL,
    LIST_MARK,
    MARK,
    POINTER,
    marks_in,
)
from wikitend.pages.dossier import OPENING
from wikitend.pages.prose import kept_sentences

_FOOTNOTE = re.compile(rf" {{0,3}}\[\^({FOOTNOTE_LABEL})\]:")
# A block of the user's runs on through its indented lines, and so do lines hung on one of ours.
_BLOCK_START = re.compile(
    rf"^(?:(?:{LIST_MARK}|#{{1,6}})[ \t]|{_FOOTNOTE.pattern})|(?:(?<=\n\n)|(?<=\n\r\n))(?=[^\s^])",
    re.M,
)
_PROPERTY_START = re.compile(r"^(?:---|[^\s#-])", re.M)
_OPENS_CITATION = ("(", "]], ", "), ", "** by ")
_ANSWER_TYPES = ("answer", "slides")
# In these blocks a link is only a mention, and the words around it stand without it.
_MENTIONING_KINDS = {*kinds.PROSE, kinds.TOPIC} - {kinds.CONNECTION, kinds.QUESTION}
_COPIED_KINDS = (*kinds.COPIES, kinds.GROUP)
# Any other property of a topic, such as an alias or a date, may have come from a private source.
_UNDERIVED_PROPERTIES = ("---", "\ufeff---", "type:", "title:", "tags:", "updated:")


class Exposure(Enum):
    """How much may be told of the file that a link leads to."""

    SHARED = auto()
    NAME_ONLY = auto()  # Such as a note of the user's own: not its folder, nor what cites it.
    MISSING = auto()  # The same where the user wrote the link. One of ours led to an unknown page.
    UNNAMED = auto()  # A page that may exist only because of something private.
    PRIVATE = auto()


class Reference(NamedTuple):
    """A link, as far as it bears on privacy."""

    target: str
    claim: str  # The address of the claim or memory that it cites, if it does.
    is_citation: bool
    label: str = ""  # Unless it is a citation.


class Redacted(NamedTuple):
    text: str
    lacks_words: bool  # If not, it differs from the note only in links that became plain text.


class _Linked(NamedTuple):
    """Markdown with its links. Their offsets count from `start` characters before it."""

    text: str
    links: Sequence[Link]
    start: int = 0

    @classmethod
    def parsed(cls, markdown: str) -> "_Linked":
        return cls(markdown, links_in("", f". {markdown}"), len(". "))


@dataclass
class _Block:
    written: _Linked
    piece: Piece  # Empty unless the block has an id of ours.
    heading_level: int = 0
    footnote: str = ""  # Its label, if the block is a footnote's text.
    shown: str = ""
    cites: bool = False
    lacks_words: bool = False

    def hide_if(self, condition: bool) -> None:
        if condition:
            self.shown, self.lacks_words = "", True


def references_in(note: Note) -> list[Reference]:
    """Describes each of the note's links, in order."""
    whole = _Linked(note.text, note.links)
    return [_reference(note, whole, link) for link in note.links]


def _reference(note: Note, linked: _Linked, link: Link) -> Reference:
    cited = link.subpath[1:] if link.subpath.startswith("^") else ""
    is_evidence = re.fullmatch(BLOCK_ID, cited) and cited[0] in kinds.EVIDENCE
    # An answer cites a passage by a link to its whole note.
    in_brackets = linked.text.endswith(_OPENS_CITATION, 0, link.start - linked.start)
    is_citation = bool(cited) or (in_brackets and note.property_text("type") in _ANSWER_TYPES)
    claim = address_of(cited) if is_evidence else ""
    label = "" if is_citation else link.label
    return Reference(link.target, claim, is_citation and bool(link.target), label)


def redact(
    note: Note,
    exposure_of: Callable[[Reference], Exposure],
    hide_derived: bool = False,
    private_blocks: Container[str] = (),
) -> Redacted:
    """Removes each block that rests on something withheld; from our own prose, each sentence.

    A topic's aliases and other derived properties go if anything else does, or if `hide_derived`.
    The blocks with the addresses in `private_blocks` go whatever they cite.
    """
    return _Redaction(note, exposure_of).result(hide_derived, private_blocks)


class _Redaction:
    def __init__(self, note: Note, exposure_of: Callable[[Reference], Exposure]) -> None:
        self._note = note
        self._exposure_of = exposure_of
        self._link_starts = [link.start for link in note.links]
        self._is_footnote_shown: dict[str, bool] = {}
        self._cut_a_link = False  # Its label, or without one its target, is words to a reader.

    def result(self, hide_derived: bool, private_blocks: Container[str]) -> Redacted:
        """Redacts each block and property, then hides what was derived from the hidden words."""
        note, blocks = self._note, self._blocks()
        starts = (
            found.start() for found in _PROPERTY_START.finditer(note.text, 0, note.body_start)
        )
        properties = [
            self._block(*span) for span in pairwise(sorted({0, note.body_start, *starts}))
        ]
        for block in sorted(blocks + properties, key=lambda block: not block.footnote):
            self._redact(block)
            block.hide_if(block.piece.address in private_blocks)
        if lacks_words := any(block.lacks_words for block in blocks):
            _hide_dependants(blocks)
        if (lacks_words or hide_derived) and note.properties.keys() & {"sources", "aliases"}:
            for each in properties:
                each.hide_if(not each.shown.startswith(_UNDERIVED_PROPERTIES))
        text = "".join(block.shown for block in properties + blocks)
        return Redacted(text, self._cut_a_link or any(b.lacks_words for b in properties + blocks))

    def _blocks(self) -> list[_Block]:
        note, pieces = self._note, pieces_of(self._note.text)
        levels = {heading.start: heading.level for heading in note.headings}
        starts = {found.start() for found in _BLOCK_START.finditer(note.text, note.body_start)}
        starts |= {note.text.find("\n", start) + 1 for start in levels} - {0}
        ours: dict[int, Piece] = {}
        offsets = accumulate((len(piece.text) for piece in pieces), initial=0)
        for start, piece in zip(offsets, pieces, strict=False):
            if piece.id or FENCE.match(piece.text):  # A list, table or code is not cut up.
                starts -= {start + found.end() for found in re.finditer("\n(?!\\Z)", piece.text)}
            if piece.id and not piece.text[0].isspace():
                ours[start] = piece
        spans = pairwise(sorted({note.body_start, len(note.text), *starts, *ours}))
        blocks = [self._block(start, end) for start, end in spans]
        for block in blocks:
            start = block.written.start
            block.piece, block.heading_level = ours.get(start, block.piece), levels.get(start, 0)
            if found := _FOOTNOTE.match(block.written.text):
                block.footnote = found[1].casefold()
        return blocks

    def _block(self, start: int, end: int) -> _Block:
        first, last = (bisect_left(self._link_starts, offset) for offset in (start, end))
        written = _Linked(self._note.text[start:end], self._note.links[first:last], start)
        return _Block(written, Piece(""))

    def _redact(self, block: _Block) -> None:
        written, piece = block.written, block.piece
        block.cites = self._cites(written)
        if not self._is_withheld(written, block):
            block.shown = self._without_paths(written)
        elif body := self._shown_part(block) if piece.ours else "":
            line_ends = written.text[len(written.text.rstrip()) :]
            part = _Linked.parsed(piece.with_body(body).text.rstrip() + line_ends)
            block.shown, block.lacks_words = self._without_paths(part), True
            block.hide_if(self._is_withheld(part, block))
        else:
            block.hide_if(True)
        # The user may have deleted a fact's citation, but its words are still some source's.
        block.hide_if(piece.kind in _COPIED_KINDS and not block.cites and piece.address != OPENING)
        if label := block.footnote:
            is_shown = self._is_footnote_shown.get(label, True) and not block.lacks_words
            self._is_footnote_shown[label] = is_shown

    def _shown_part(self, block: _Block) -> str:
        """Returns what of a block of ours rests on shared sources alone."""

        def is_shown(sentence: str) -> bool:
            linked = _Linked.parsed(sentence)
            return self._cites(linked) and not self._is_withheld(linked, block)

        piece = block.piece
        if piece.kind in kinds.COPIES:
            return self._without_withheld_marks(piece.body)
        is_cited_in_parts = piece.kind in (*kinds.WRITTEN, kinds.GROUP, kinds.ANSWER)
        return kept_sentences(piece, is_shown) if is_cited_in_parts else ""

    def _without_withheld_marks(self, body: str) -> str:
        """Drops a copied claim's withheld citations, or all of it if its first is withheld."""

        def is_shown(label: str | None) -> bool:
            return not label or self._is_footnote_shown.get(label.casefold(), False)

        if not is_shown(next(iter(marks_in(body)), None)):
            return ""
        body = DISPUTED.sub(lambda x: x[0] * any(map(is_shown, marks_in(x[0]))), body)
        return MARK.sub(lambda mark: mark[0] * is_shown(mark[1]), body)

    def _cites(self, linked: _Linked) -> bool:
        references = (_reference(self._note, linked, link) for link in linked.links)
        return bool(marks_in(linked.text)) or any(each.is_citation for each in references)

    def _is_withheld(self, linked: _Linked, block: _Block) -> bool:
        # In a block of ours, a mark that has lost its footnote stood for an unknown source.
        labels = () if block.footnote else map(str.casefold, marks_in(linked.text))
        if not all(self._is_footnote_shown.get(label, not block.piece.id) for label in labels):
            return True
        references = (_reference(self._note, linked, link) for link in linked.links)
        return any(self._hides(reference, block) for reference in references)

    def _hides(self, reference: Reference, block: _Block) -> bool:
        exposure = self._exposure_of(reference)
        if block.footnote or reference.is_citation:
            return exposure is not Exposure.SHARED
        if exposure is Exposure.MISSING and block.piece.id:
            exposure = Exposure.UNNAMED
        is_mention = block.piece.kind in _MENTIONING_KINDS
        return exposure is Exposure.PRIVATE or (exposure is Exposure.UNNAMED and not is_mention)

    def _without_paths(self, linked: _Linked) -> str:
        """Puts plain text in place of each link whose target would tell too much."""
        parts, done = [], 0
        pointers = [range(*found.span()) for found in re.finditer(POINTER, linked.text)]
        for link in linked.links:
            exposure = self._exposure_of(_reference(self._note, linked, link))
            may_be_named = exposure in (Exposure.NAME_ONLY, Exposure.MISSING)
            tells_nothing = may_be_named and "/" not in link.target
            if exposure is not Exposure.SHARED and not tells_nothing:
                is_named = link.label and link.target not in link.label
                name = link.label if is_named else link.target.rpartition("/")[2]
                start = link.start - linked.start
                if exposure is Exposure.UNNAMED and any(start in each for each in pointers):
                    name = ""  # No shared source stands behind a pointer's words.
                parts += [linked.text[done:start], name]
                done = link.end - linked.start
                self._cut_a_link |= not name or (not is_named and "/" in link.target)
        return "".join(parts) + linked.text[done:]


def _hide_dependants(blocks: Sequence[_Block]) -> None:
    """Hides uncited prose, sections under hidden headings, empty sections and unused footnotes."""
    body = [block for block in blocks if not block.footnote]
    hidden_level = 0
    for block in body:
        # It was written from all the page's sources, the withheld ones too.
        block.hide_if(block.piece.kind in (*kinds.WRITTEN, kinds.LEAD) and not block.cites)
        if block.heading_level and (not hidden_level or block.heading_level <= hidden_level):
            hidden_level = 0 if block.shown else block.heading_level
        block.hide_if(bool(hidden_level))
    next_level = 1  # Of the next thing shown: 7 for text, and 1 for the note's end.
    for block in reversed(body):
        block.hide_if(block.heading_level > 1 and next_level <= block.heading_level)
        if block.shown.strip():
            next_level = block.heading_level or 7
    _hide_headings_of_withheld(body)
    used = {label.casefold() for block in body for label in marks_in(block.shown)}
    for block in blocks:
        block.hide_if(bool(block.footnote) and block.footnote not in used)


def _hide_headings_of_withheld(body: Sequence[_Block]) -> None:
    """Hides each heading that has only withheld facts under it, though the user wrote there too.

    Such a heading is their source's title, or one of its own headings.
    """
    above: list[_Block] = []
    has_shown_fact: dict[int, bool] = {}
    for block in body:
        if level := block.heading_level:
            above = [*(each for each in above if each.heading_level < level), block]
        elif block.piece.kind in (kinds.FACT, kinds.GROUP):
            for heading in above:
                has_shown_fact[id(heading)] = has_shown_fact.get(id(heading)) or bool(block.shown)
    for block in body:
        block.hide_if(block.heading_level > 1 and not has_shown_fact.get(id(block), True))
