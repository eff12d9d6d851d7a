"""Cuts a file into passages, and packs neighbouring passages into the chunks that are indexed.

A passage is what a reader is shown: a paragraph, list item, table row or turn of dialogue. Indexing
each one alone would take several times as long. So a search first finds chunks of about a page,
and then ranks the passages in the best ones.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from math import ceil
from typing import NamedTuple

from msgspec import Struct, msgpack
from msgspec.structs import replace

from wikitend.core import kinds, layout
from wikitend.core.document import Document
from wikitend.markdown.blocks import Piece, pieces_of
from wikitend.markdown.note import Heading, Note, NotePassage
from wikitend.pages.answer_page import our_offsets
from wikitend.pages.claim_block import read_claim
from wikitend.pages.dossier import OPENING
from wikitend.text.sentences import leads_in, split_sentences

LONGEST_PASSAGE = 600
_LONGEST_TURN = 1200  # Also of a row or code, which lose more when they are cut.
_LONGEST_CHUNK = 2400
_ENOUGH = 900  # From here on, a new section starts a new chunk.
_LONGEST_HEADING, _LONGEST_CONTEXT = 200, 300
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_NOTE_KINDS = {"subitem": "item", "row": "table", "step": "item", "code": "code"}


class IndexedPassage(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """One block of a file in plain text, or a part of a long one, with what it needs around it."""

    text: str
    kind: str  # As in a source's blocks.
    position: int  # Of its block: the index in a source's blocks, or the offset in a note.
    headings: tuple[str, ...] = ()
    context: str = ""  # A row's header, an item's lead-in, or a speaker whom the text omits.
    block_id: str = ""  # Of a claim or a memory.
    date: str = ""  # Of a memory or a message.
    is_derived: bool = False  # We wrote it from other text, so it can be found but proves nothing.

    @property
    def is_memory(self) -> bool:
        return self.block_id[:1] == kinds.MEMORY


class Chunk(NamedTuple):
    passages: bytes  # For `decode`.
    labels: str  # The headings and contexts of its passages.
    body: str
    date: str
    memory_id: str  # A memory is a chunk of its own.
    is_evidence: bool


decode = msgpack.Decoder(list[IndexedPassage]).decode


def chunks_of_document(document: Document) -> list[Chunk]:
    return _packed(_source_passages(document))


def chunks_of_note(note: Note) -> list[Chunk]:
    return _packed(_note_passages(note))


def labels_and_body(passages: Sequence[IndexedPassage]) -> tuple[str, str]:
    """Returns the two texts under which a chunk is indexed."""
    labels = dict.fromkeys(text for each in passages for text in (*each.headings, each.context))
    return "\n".join(labels), "\n".join([each.text for each in passages])


def _source_passages(document: Document) -> Iterator[IndexedPassage]:
    blocks = document.blocks
    lead_ins: dict[int, str] = {}  # By depth in lists.
    for position, block in enumerate(blocks):
        text, context = block.text, ""
        if block.kind == "heading":
            lead_ins = {}
            below = blocks[position + 1].headings if position + 1 < len(blocks) else ()
            if text in below or text.casefold() == document.title.casefold():
                continue  # The passages below it carry it.
        elif block.kind == "header" and position + 1 < len(blocks) and blocks[position + 1].header:
            continue
        elif block.kind == "table":
            context = " | ".join(block.header)
        elif block.kind == "item":
            depth = max(block.depth, 1)
            context = lead_ins.get(depth - 1, "")
            lead_ins[depth] = text
        elif block.kind in ("code", "formula"):
            context = lead_ins.get(0, "")
        else:
            lead_ins = {0: text} if leads_in(text) else {}
        headings = tuple(heading[:_LONGEST_HEADING] for heading in block.headings)
        passage = IndexedPassage(
            text, block.kind, position, headings, _last(context), "", block.time[:10]
        )
        for part in _parts(passage, is_turn=bool(block.speaker)):
            is_unnamed = block.speaker and not part.text.startswith(f"{block.speaker}:")
            yield replace(part, context=f"{block.speaker}:") if is_unnamed and not context else part


def _note_passages(note: Note) -> Iterator[IndexedPassage]:
    if summary := note.property_text("description") or note.property_text("summary"):
        yield from _parts(IndexedPassage(summary, "paragraph", 0))
    in_wiki = layout.within(note.path, layout.WIKI)
    pieces = pieces_of(note.text) if in_wiki else []
    ends = list(accumulate(len(piece.text) for piece in pieces))
    answer = our_offsets(note.text) if in_wiki else []
    parts: list[Heading | NotePassage] = [*note.headings, *note.passages]
    parts.sort(key=lambda part: part.start)
    above: list[Heading] = []
    headings: tuple[str, ...] = ()
    header = lead_in = item = ""
    last_claim = None
    for part, following in zip(parts, [*parts[1:], None], strict=False):
        if isinstance(part, Heading):
            above = [*(heading for heading in above if heading.level < part.level), part]
            headings = tuple(heading.text[:_LONGEST_HEADING] for heading in above)
            header = lead_in = ""
            if not following or (isinstance(following, Heading) and following.level <= part.level):
                yield IndexedPassage(headings[-1], "heading", part.start, headings, is_derived=True)
            continue
        kind, text = part.kind, part.text
        block = pieces[bisect_right(ends, part.start)] if pieces else None
        is_quote = block and block.quote_line and kind == "subitem" and text[0] in '“"'
        if is_quote or (block and block.id and _says_nothing(block)):
            continue
        context = header if kind == "row" else item if kind == "subitem" else lead_in
        header = header or text if kind == "row" else ""
        if kind == "row" and not context and getattr(following, "kind", "") == "row":
            continue  # The rows below carry their header.
        if kind == "item":
            item = text
        elif kind == "paragraph":
            context, lead_in = "", text if leads_in(text) else ""
        passage = IndexedPassage(
            text, _NOTE_KINDS.get(kind, kind), part.start, headings, _last(context)
        )
        if block and block.kind == kinds.MEMORY:
            days = (day[0] for day in map(_DAY.match, headings[::-1]) if day)
            yield replace(passage, block_id=block.id, date=next(days, ""))
        elif block and block.kind == kinds.CLAIM:
            if block is not last_claim:  # Code with its label is two passages, but one claim.
                claim = read_claim(last_claim := block)
                form = _NOTE_KINDS.get(claim.form, "paragraph")
                yield IndexedPassage(
                    claim.text, form, part.start, headings, claim.context, block.id
                )
        elif (block and block.ours) or any(part.start in line for line in answer):
            yield from _parts(replace(passage, is_derived=True))
        else:
            yield from _parts(passage)


def _says_nothing(block: Piece) -> bool:
    """Tells whether a block is struck out, or is a line of ours that only counts or points."""
    points = block.kind in (kinds.RELATED, kinds.GUIDE, kinds.TOPIC) or block.address == OPENING
    return block.struck or block.kind == kinds.VERDICT or (points and block.ours)


def _last(context: str) -> str:
    """Shortens a long lead-in to its last sentence."""
    if len(context) <= _LONGEST_CONTEXT:
        return context
    last = split_sentences(context[-_LONGEST_CONTEXT:])
    return context[:_LONGEST_CONTEXT] if " | " in context or not last else last[-1]


def _parts(passage: IndexedPassage, is_turn: bool = False) -> Sequence[IndexedPassage]:
    """Cuts a long passage between sentences, or code between lines, into parts of like length."""
    text = passage.text
    longest = _LONGEST_TURN if is_turn or passage.kind in ("table", "code") else LONGEST_PASSAGE
    if len(text) <= longest:
        return (passage,)
    usual = len(text) / ceil(len(text) / longest)
    parts, start, end = [], 0, 0
    for stop in _stops(text, passage.kind == "code", longest):
        if end > start and (stop - start > longest or end - start >= usual):
            parts.append(text[start:end])
            start = end
        end = stop
    return [replace(passage, text=part.strip()) for part in (*parts, text[start:]) if part.strip()]


def _stops(text: str, is_code: bool, longest: int) -> Iterator[int]:
    """Yields each place at which the text may be cut."""
    at = 0
    for piece in text.split("\n") if is_code else split_sentences(text):
        end = max(text.find(piece, at), at) + len(piece)
        while end - at > longest:  # Such as a transcript without full stops.
            space = text.rfind(" ", at + longest // 2, at + longest * 3 // 4)
            yield (at := space if space > 0 else at + longest * 3 // 4)
        yield (at := end)


def _packed(passages: Iterable[IndexedPassage]) -> list[Chunk]:
    """Packs passages in order. Even an empty note gets a chunk, so that its name is found."""
    groups: list[list[IndexedPassage]] = [[]]
    size = 0
    for passage in passages:
        if groups[-1]:
            last = groups[-1][-1]
            full = max(_ENOUGH // 3, _LONGEST_CHUNK - len(passage.text))
            apart = passage.date != last.date or passage.is_memory or last.is_memory
            if apart or size > (full if passage.headings == last.headings else _ENOUGH):
                groups.append([])
                size = 0
        groups[-1].append(passage)
        size += len(passage.text) + 1
    return [
        Chunk(
            msgpack.encode(group),
            *labels_and_body(group),
            date=group[0].date if group else "",
            memory_id=group[0].block_id if group and group[0].is_memory else "",
            is_evidence=not all(passage.is_derived for passage in group),
        )
        for group in groups
    ]
