"""Cuts a page into the blocks that we wrote and the lines around them, and tells who owns each.

A block id is `kind-address-checksum`. The checksum covers the block's words, not its markup or
citations. While it matches, the block is ours to link, move or remove; after that it is the user's.
"""

import re
import unicodedata
from io import StringIO

import pyromark
from msgspec import Struct
from msgspec.structs import replace

from wikitend.core import kinds
from wikitend.core.caches import cached, cached_by_word
from wikitend.core.claim import address_of
from wikitend.core.plain_text import digest_of
from wikitend.markdown.properties import properties_end
from wikitend.markdown.syntax import (
    BLOCK_ID,
    CITATION,
    CITATIONS,
    CITING_MARKS,
    FENCE,
    FOOTNOTE_LABEL,
    LIST_ITEM,
    PASSAGE_CITATION,
    RECORD,
    TO_BLOCK,
    marks_in,
    record_in,
)

# An import returns to the pages that it has just written, so what was read of them is kept.
PAGES_CACHED, BLOCKS_CACHED = 1024, 32768

_CITED = re.compile(TO_BLOCK)
_ENDS_IN_ID = re.compile(rf"(?:^|[ \t])\^({BLOCK_ID})\s*$")
_QUOTE_OPENS = re.compile(r"[ \t]+[-*+][ \t]+[“\"]")
_QUOTE = re.compile(r"[“\"](.*)[”\"](?: \((?:p\. (\d+))?(?:; )?(unverified)?\))?", re.DOTALL)
_HEADING = re.compile(r"#{1,6}[ \t]")
_NOTE_OPENS = re.compile(rf"\[\^({FOOTNOTE_LABEL})\]:[ \t]*")
_OUR_NOTE = re.compile(
    rf"(?:{CITATION}|{PASSAGE_CITATION})(?::\s+[“\"](.*)[”\"])?(?:\s+\([^()\[\]]{{1,24}}\))?", re.S
)
_WORDS = re.compile(
    r"[^\W_]+|[\u0300-\u036f\u0900-\u0eff+%<>$€£¥°±≤≥≈×→]|[-−.,](?=\d)|(?<!=)=(?!=)"
)
_MARKUP = re.compile(r"[\\\[*_~`<&]")
_LONGEST_KEPT = 200_000  # Characters.
_MOST_GAPS = 60  # Blank lines that a formatter may have put into one list.
_INLINE = pyromark.Markdown(
    options=pyromark.Options.ENABLE_WIKILINKS | pyromark.Options.ENABLE_STRIKETHROUGH
)


def uncited(markdown: str) -> str:
    """Returns a block's Markdown without its citations and our hidden record."""
    if record := record_in(markdown):
        markdown = markdown[: record.start()] + RECORD.sub("", markdown[record.end() :])
    if "[" not in markdown:
        return markdown
    may_be_bracketed = "([" in markdown or "(superseded" in markdown  # Those are slow to find.
    return (CITATIONS if may_be_bracketed else CITING_MARKS).sub("", markdown)


@cached(BLOCKS_CACHED)
def plain(markdown: str) -> str:
    """Returns a block's text as a reader sees it, without its citations."""
    return _unmarked(uncited(markdown))


@cached(4096)
def _unmarked(markdown: str) -> str:
    markdown = " ".join(markdown.split())
    if not _MARKUP.search(markdown):
        return markdown
    pieces = []
    # The prefix stops a leading "1." or ">" from opening a block of its own.
    for event in _INLINE.events(f". {markdown}"):
        match event:
            case {"Text": str(text)} | {"Code": str(text)} | {"InlineHtml": str(text)}:
                pieces.append(text)
    return "".join(pieces)[2:]


def words(text: str) -> str:
    """Returns the letters, digits and signs of plain text."""
    return "".join(map(_words_between_spaces, text.split()))


@cached_by_word
def _words_between_spaces(text: str) -> str:
    return "".join(_WORDS.findall(unicodedata.normalize("NFC", text)))


def new_address(kind: str, *identity: str) -> str:
    return f"{kind}-{digest_of(*identity)[:10]}"


def block_id(address: str, body: str, quote: str = "") -> str:
    """Returns the id of a block with this Markdown, and for a claim with this line of quote."""
    return f"{address}-{_checksum(body, quote)}"


@cached(BLOCKS_CACHED)
def _checksum(body: str, quote: str) -> str:
    return digest_of(_plain_words(uncited(body)), quote and words(plain(quote)))[:4]


@cached(BLOCKS_CACHED)
def _plain_words(markdown: str) -> str:
    """Returns the words of Markdown without citations, which a claim shares with its copies."""
    return words(_unmarked(markdown))


def cited_ids(markdown: str) -> list[str]:
    """Returns the ids of our blocks that the Markdown links to. A footnote's mark is no link."""
    return _CITED.findall(markdown)


class Quote(Struct, frozen=True):
    text: str
    page: int | None
    verified: bool


class Piece(Struct, frozen=True, gc=False):
    """Part of a page, exactly as written: its properties, a line, code, a footnote or a block."""

    text: str
    id: str = ""
    marker: str = ""  # Of a list item, with its indentation; of a footnote, its `[^label]: `.
    body: str = ""  # Between the marker and the id.
    quote_line: str = ""  # The sub-item under a claim, without its marker.
    heading: str = ""  # With its hashes.
    label: str = ""  # Of a footnote.
    annotated: bool = False  # The user gave the block a footnote, or deleted one of its own.

    @property
    def kind(self) -> str:
        return self.id[:1]

    @property
    def address(self) -> str:
        return address_of(self.id)

    @property
    def ours(self) -> bool:
        """Tells whether it is a block or footnote that we wrote, and the user has not changed."""
        if self.label:
            return bool(_OUR_NOTE.fullmatch(self.body))
        if not self.id or self.annotated:
            return False
        return self.id.endswith(_checksum(self.body, self.quote_line))

    @property
    def is_compound(self) -> bool:
        """Whether it is a table, list, formula or code, whose id stands on a line below it."""
        before_id = self.text[len(self.marker) + len(self.body) :].partition("^")[0]
        return bool(self.id) and before_id.count("\n") > 1

    @property
    def struck(self) -> bool:
        if "~~" not in self.body:
            return False
        said = uncited(self.body.partition("\n")[0] if self.is_compound else self.body).strip()
        return said.startswith("~~") and said.endswith("~~")

    @property
    def quote(self) -> Quote:
        """The quote under a claim, or in a footnote of ours."""
        if self.label:
            note = _OUR_NOTE.fullmatch(self.body)
            return Quote(plain(note[1] or "") if note else "", None, True)
        found = _QUOTE.fullmatch(plain(self.quote_line))
        if not found:
            return Quote("", None, True)
        return Quote(found[1], int(found[2]) if found[2] else None, not found[3])

    def with_body(self, body: str) -> "Piece":
        """Returns the same block and id, for a body that differs in markup or citations alone."""
        rest = self.text[len(self.marker) + len(self.body) :]
        return replace(self, text=self.marker + body + rest, body=body)


def pieces_of(text: str) -> list[Piece]:
    """Cuts a page into pieces that join to `text` again. The first holds the properties, if any."""
    return list(_kept_pieces(text)) if len(text) <= _LONGEST_KEPT else _pieces(text)


def blocks_of(text: str) -> list[Piece]:
    return [piece for piece in pieces_of(text) if piece.id]


def joined(pieces: list[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def _pieces(text: str) -> list[Piece]:
    body_start = properties_end(text)
    pieces = [Piece(text[:body_start])]
    lines = StringIO(text[body_start:], newline="\n").readlines()
    at = 0
    while at < len(lines):
        line = lines[at]
        at += 1
        if opened := FENCE.match(line):
            start, at = at - 1, _fence_end(lines, at, opened[2])
            pieces.append(Piece("".join(lines[start:at])))
        elif _HEADING.match(line):
            pieces.append(Piece(line, heading=" ".join(line.split())))
        elif note := _NOTE_OPENS.match(line):
            while at < len(lines) and _goes_on(line, lines[at]):
                line, at = line + lines[at], at + 1
            body = line[note.end() :].lstrip()
            pieces.append(Piece(line, "", line.removesuffix(body), body.rstrip(), label=note[1]))
        elif not (found := _ENDS_IN_ID.match(line, max(0, line.rfind("^") - 1))):
            pieces.append(Piece(line))
        elif line[0] == "^" and len(pieces) > 2 and not pieces[-1].text.strip():
            pieces.append(_compound(pieces, line, found[1]))
        else:
            below = _quote_lines(lines, at) if found[1][0] == kinds.CLAIM else []
            at += len(below)
            pieces.append(_block(pieces, line, found, "".join(below)))
    return _with_annotations(pieces) if "[^" in text else pieces


_kept_pieces = cached(PAGES_CACHED)(_pieces)  # One change looks at each of its pages many times.


def _fence_end(lines: list[str], start: int, fence: str) -> int:
    for at in range(start, len(lines)):
        if (closing := FENCE.match(lines[at])) and closing[2].startswith(fence):
            return at + 1
    return len(lines)


def _goes_on(note: str, line: str) -> bool:
    """Tells whether a line is the rest of a footnote that a formatter has wrapped."""
    is_open = note.count("“") > note.count("”") or note.count("[[") > note.count("]]")
    return bool(line.strip()) and not _NOTE_OPENS.match(line) and (line[0] in " \t" or is_open)


def _with_annotations(pieces: list[Piece]) -> list[Piece]:
    notes = {piece.label: piece.ours for piece in pieces if piece.label}
    for at, piece in enumerate(pieces):
        if piece.id and "[^" in piece.body:
            # A copy of a claim is cited again if its footnote is lost; other blocks cannot be.
            is_copy = piece.kind in kinds.COPIES
            if not all(notes.get(label, is_copy) for label in marks_in(piece.body)):
                pieces[at] = replace(piece, annotated=True)
    return pieces


def _quote_lines(lines: list[str], start: int) -> list[str]:
    """Returns the sub-item with a claim's quote, which a formatter may have spaced or wrapped."""
    first = start + 1 if start < len(lines) and not lines[start].strip() else start
    if first >= len(lines) or not _QUOTE_OPENS.match(lines[first]):
        return []
    end = first + 1
    while (
        not _QUOTE.fullmatch(" ".join(LIST_ITEM.sub("", "".join(lines[first:end]), 1).split()))
        and end < len(lines)
        and lines[end].strip()
        and not LIST_ITEM.match(lines[end])
    ):
        end += 1
    return lines[start:end]


def _block(earlier: list[Piece], line: str, found: re.Match[str], below: str) -> Piece:
    """Makes the block that ends on `line`. Lines that were wrapped off it leave `earlier`."""
    quote_line = LIST_ITEM.sub("", below.lstrip("\r\n"), 1).strip()

    def starting_with(above: str) -> Piece:
        said = above + line[: found.start()]
        marker = opening[0] if (opening := LIST_ITEM.match(said)) else ""
        return Piece(above + line + below, found[1], marker, said[len(marker) :], quote_line)

    block = starting_with("")
    while not block.marker and len(earlier) > 1 and not block.ours and _is_loose(earlier[-1]):
        if not earlier[-1].text.strip():
            break
        block = starting_with(earlier.pop().text + block.text.removesuffix(line + below))
    return block


def _compound(earlier: list[Piece], line: str, identity: str) -> Piece:
    """Makes the block whose id stands alone on `line`. Its lines leave `earlier`.

    It reaches up to the blank line at which its checksum holds, or else to the nearest one.
    """
    starts: list[int] = []
    at = len(earlier) - 1
    while at > 0 and _is_loose(earlier[at]) and len(starts) < _MOST_GAPS:
        above = earlier[at - 1]
        if earlier[at].text.strip() and not (at > 1 and _is_loose(above) and above.text.strip()):
            starts.append(at)
        at -= 1

    def starting_at(start: int) -> Piece:
        above = joined(earlier[start:])
        return Piece(above + line, identity, "", above.rstrip())

    nearest = starts[0] if starts else len(earlier)
    start = next((start for start in starts if starting_at(start).ours), nearest)
    block = starting_at(start)
    del earlier[start:]
    return block


def _is_loose(piece: Piece) -> bool:
    return not (piece.id or piece.heading or piece.label)
