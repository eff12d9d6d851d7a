"""What a search takes and gives. Socket clients import this, so it stays light."""

from pathlib import Path
from urllib.parse import quote

from msgspec import Struct


class Filters(Struct, frozen=True):
    """A result must pass each filter that is set."""

    type: str = ""  # The `type` property. Files in source folders have the type `source`.
    tag: str = ""  # Nested tags count: `energy` finds `energy/tidal`.
    folder: str = ""
    since: str = ""  # A year, month or day, as in 2027-01-02. Both ends are included.
    until: str = ""
    topic: str = ""  # Leaves out the memories of every other topic.


class Hit(Struct, frozen=True):
    path: str
    title: str
    score: float
    snippet: str
    heading: str = ""
    url: str = ""  # Opens the note in Obsidian, at the heading.
    block_id: str = ""  # Of a memory.
    date: str = ""  # Of the source, memory or message, if it gives one.
    topic: str = ""  # Of a memory that is not a general one.
    conflicts: tuple[str, ...] = ()  # Of a memory: the ids of memories and claims that differ.


def obsidian_url(root: Path, place: str) -> str:
    """Returns the address that opens a file in Obsidian, at a `#heading` or `#^block` if given."""
    return "obsidian://open?path=" + quote(f"{root}/{place}", safe="", errors="surrogateescape")


class FoundPassage(Struct, frozen=True):
    """A paragraph, list item, table row or turn of dialogue, verbatim and in plain text.

    A long one is cut between its sentences into several, which have the same `position`.
    """

    path: str
    title: str
    date: str
    headings: tuple[str, ...]
    context: str  # A row's header, an item's lead-in, or a speaker whom the text does not name.
    text: str
    kind: str  # As in a source's blocks.
    position: int  # In a source, the index of its block.
    place: tuple[int, int]  # Sorts the passages of one file as they stand in it.
    block_id: str  # Of a claim or a memory.
    score: float
    confidence: float  # The estimated chance that it answers the question; 0 if it was not judged.
