"""A Markdown note, parsed once for all who need it."""

import re
import unicodedata

from msgspec import Struct

from wikitend.markdown.links import Link, note_links
from wikitend.markdown.outline import Heading, NotePassage, Outline
from wikitend.markdown.properties import first_string, is_private, read_properties, strings

__all__ = ["Heading", "Note", "NotePassage", "is_note", "parse_note"]


class Note(Struct, frozen=True):
    """A note's properties, links, headings and plain passages."""

    path: str
    text: str
    properties: dict[str, object]
    body_start: int
    title: str  # The `title` property, else the file's name.
    aliases: tuple[str, ...]
    tags: tuple[str, ...]  # From properties and text, in lower case, without `#`.
    private: bool
    links: tuple[Link, ...]
    headings: tuple[Heading, ...]
    block_ids: frozenset[str]  # Without `^`.
    passages: tuple[NotePassage, ...]

    def property_text(self, name: str) -> str:
        return first_string(self.properties.get(name))


def is_note(path: str) -> bool:
    return path.lower().endswith(".md")


def parse_note(path: str, text: str) -> Note:
    """Parses a note's properties, links, headings and passages."""
    properties, body_start = read_properties(text)
    outline = Outline(text, body_start)
    tags = re.findall(r"[^\s,#]+", " ".join(strings(properties.get("tags")))) + outline.tags
    name = path.rpartition("/")[2]
    title = first_string(properties.get("title")) or (name[:-3] if is_note(name) else name)
    return Note(
        path=path,
        text=text,
        properties=properties,
        body_start=body_start,
        title=unicodedata.normalize("NFC", title),
        aliases=strings(properties.get("aliases")),
        tags=tuple(dict.fromkeys(unicodedata.normalize("NFC", tag).lower() for tag in tags)),
        private=is_private(properties),
        links=tuple(note_links(text, properties, body_start, outline)),
        headings=tuple(outline.headings),
        block_ids=frozenset(outline.block_ids),
        passages=tuple(outline.passages),
    )
