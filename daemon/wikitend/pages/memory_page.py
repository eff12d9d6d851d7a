"""Reads and edits a page of memories: one line each, under the day on which it was made."""

import re
from collections.abc import Container, Iterator, Mapping
from datetime import date, datetime

from wikitend.core import kinds, layout
from wikitend.core.claim import address_of
from wikitend.core.results import Memory
from wikitend.markdown.agent_text import closing_fence, inline
from wikitend.markdown.blocks import Piece, cited_ids, pieces_of, plain
from wikitend.markdown.links import Resolver
from wikitend.markdown.properties import first_string, read_properties, with_properties
from wikitend.markdown.splice import Page, Wanted
from wikitend.markdown.syntax import CITATION_GROUP, CODE
from wikitend.pages.source_page import COMPARED_HEADINGS, unstruck
from wikitend.text.names import name_key

MONTH_PAGE = "Memories"  # The name of a page of general memories, before its month.
_DAY = re.compile(r"#+ (\d{4}-\d\d-\d\d)")
# A month's page, or a topic's with what may have been added to keep its name unique.
_PAGE_NAME = re.compile(rf"{MONTH_PAGE} \d{{4}}-\d\d\b.*|(.+?)(?: \((?:memory|\d+)\))*")
_CODE, _TICK = re.compile(CODE), "\ue000"
_TICKS_A_SECOND = 256  # So that a moment fills the ten digits of an address.


def topic_of(path: str, properties: Mapping[str, object]) -> str:
    """Returns the topic that a page keeps memories for, or "" if they are general."""
    if not layout.within(path, layout.MEMORY):
        return ""
    named = _PAGE_NAME.fullmatch(first_string(properties.get("title")) or layout.stem(path))
    return first_string(properties.get("topic")) or (named and named[1]) or ""


def topic_key(topic: str) -> str:
    """Returns what all spellings of one topic share."""
    return name_key(topic.lower())


def topics_overlap(first: str, second: str) -> bool:
    """Tells whether memories of two topics ever apply together. General ones always do."""
    return len({topic_key(first), topic_key(second)} - {""}) < 2


def memory_blocks(text: str) -> Iterator[tuple[str, Piece]]:
    """Yields each memory, replaced ones too, with the day in the heading above it or ""."""
    day = ""
    for piece in pieces_of(text):
        if found := _DAY.match(piece.heading):
            day = found[1]
        elif piece.kind == kinds.MEMORY:
            yield day, piece


def memories_on(path: str, text: str) -> list[Memory]:
    """Returns the page's current memories, in its order."""
    topic = topic_of(path, read_properties(text)[0])
    return [
        Memory(piece.id, _with_code_marks(piece.body), topic, day, path)
        for day, piece in memory_blocks(text)
        if not piece.struck
    ]


def _with_code_marks(body: str) -> str:
    """Returns plain text in which code keeps its backticks, so that a command's end is clear."""
    marked = _CODE.sub(lambda code: f"{_TICK}{code[0]}{_TICK}", body)
    return plain(marked).replace(_TICK, "`")


def address_at(moment: datetime, later_by: int = 0) -> str:
    """Returns a new memory's address: the time, which orders a day's memories across pages."""
    return f"{kinds.MEMORY}-{int(moment.timestamp() * _TICKS_A_SECOND) + later_by:010x}"


def age_key(memory: Memory) -> tuple[str, int]:
    """Sorts memories oldest first. An address that is not of its day is a digest, and no time."""
    ticks = int(memory.block_id.split("-")[1], 16)
    made = date.fromtimestamp(ticks // _TICKS_A_SECOND).toordinal()
    # The page may have been written in another time zone.
    near = {date.fromordinal(made + days).isoformat() for days in (-1, 0, 1)}
    return memory.date, ticks if memory.date in near else 0


def with_memory(text: str | None, topic: str, block: Wanted, day: str) -> str:
    """Adds a memory under that day. With no `text`, it begins the page."""
    text = text or with_properties("", {"type": "memory", "topic": topic})
    page = Page(text + (f"\n{fence}\n" if (fence := closing_fence(text)) else ""))
    dated = Wanted(block.address, block.body, (f"## {day}",))
    page.insert(dated, later=[Wanted("", "", (heading,)) for heading in COMPARED_HEADINGS])
    return str(page)


def without_memory(text: str, address: str) -> str | None:
    """Takes a memory out; one that the user reworded is only struck. None if nothing is left."""
    page = Page(text)
    for piece in page.blocks(kinds.MEMORY):
        if piece.address == address and not piece.ours and not piece.struck:
            page.replace(piece, piece.with_body(f"~~{piece.body.strip()}~~"))
    page.remove(lambda piece: piece.address == address)
    page.drop_empty_headings([piece.heading for piece in page.pieces if _DAY.match(piece.heading)])
    has_words = any(piece.text.strip() for piece in page.pieces[1:])
    return str(page) if has_words or read_properties(text)[0].keys() - {"type", "topic"} else None


def struck_for_good(text: str, replacement: str) -> str:
    """Removes the links to `replacement` from the memories it replaced, which stay struck."""
    page = Page(text)
    for piece in page.blocks(kinds.MEMORY):
        if piece.struck and replacement in piece.body:
            page.replace(piece, piece.with_body(CITATION_GROUP.sub("", piece.body)))
    return str(page)


def without_verdicts(text: str, addresses: Container[str]) -> str:
    """Takes out each comparison with one of these memories."""
    page = Page(text)
    page.remove(
        lambda piece: (
            piece.kind == kinds.VERDICT
            and any(address_of(cited) in addresses for cited in cited_ids(piece.body))
        )
    )
    page.drop_empty_headings(COMPARED_HEADINGS)
    return str(page)


def reworded_memories(standing: str, given: str, resolve: Resolver) -> dict[str, Piece]:
    """Maps each line of `given` that rewords a memory of `standing` to the block to store."""
    known = {piece.address: piece for _, piece in memory_blocks(standing)}
    # A comparison that was edited along with its memory is about words that have gone.
    verdicts = (piece for piece in pieces_of(given) if piece.kind == kinds.VERDICT)
    reworded = {piece.text: Piece("") for piece in verdicts if piece.text.strip() not in standing}
    for _, piece in memory_blocks(given):
        if (old := known.pop(piece.address, None)) and old.text.strip() != piece.text.strip():
            body = inline(unstruck(piece) if piece.struck else piece.body, resolve)
            new = Wanted(piece.address, f"~~{body}~~" if piece.struck else body)
            reworded[piece.text] = new.piece()
    return reworded
