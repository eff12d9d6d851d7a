"""A source as editors see it, whatever its format was."""

import re
from typing import Literal

from msgspec import Struct

# table: one row of a table. header: its header row. formula: LaTeX, set on a line of its own.
BlockKind = Literal[
    "heading",
    "paragraph",
    "item",
    "quote",
    "header",
    "table",
    "code",
    "formula",
    "image",
    "caption",
    "footnote",
]
# note: a few words without properties, never sent to a model unasked. picture: an image or a scan.
Form = Literal["article", "note", "table", "transcript", "chat", "picture"]

# Stands in the text for what could not be read. A sentence that holds it is never cited.
UNREAD = "[unread]"


class Anchor(Struct, frozen=True, gc=False):
    """A link in running text. Its label stands in the block's text."""

    label: str
    target: str


class Block(Struct, frozen=True, omit_defaults=True, gc=False):
    """One paragraph, list item, table row or the like, as a reader of the source sees it."""

    kind: BlockKind
    text: str  # Plain NFC text: no markup, footnote marks, images or hard wrapping.
    headings: tuple[str, ...] = ()  # Those above it, outermost first, without the title.
    page: int | None = None
    anchors: tuple[Anchor, ...] = ()
    bold: tuple[str, ...] = ()
    cells: tuple[str, ...] = ()  # Of a row, whose text is these joined by " | ".
    header: tuple[str, ...] = ()  # The name of each cell's column, if the table has a header.
    depth: int = 0  # How many lists it stands in.
    number: int | None = None  # Of an item in a numbered list.
    language: str = ""  # Of code.
    target: str = ""  # Of an image in the vault: its link, to be resolved from the source's path.
    speaker: str = ""  # Neighbouring blocks with the same speaker and time are one turn.
    time: str = ""  # When it was said: an ISO date, with the time of day if that is known.


def cells_in(row: str) -> list[str]:
    """Splits a row's text into its cells. Empty ones keep their places, however it is spaced."""
    return [cell.strip() for cell in re.split(r"(?<!\S)\|(?!\S)", row)]


class Picture(Struct, frozen=True):
    media_type: str
    data: bytes
    page: int | None = None


class Document(Struct, frozen=True):
    """A source's text in blocks, with its title, author and date."""

    path: str
    title: str  # Without the site's suffix.
    digest: str  # Twelve hex digits, of the text as read: properties and images do not count.
    blocks: tuple[Block, ...]
    form: Form = "article"
    site: str = ""  # The site or product, from the title's suffix or the properties.
    url: str = ""  # Without tracking parameters.
    author: str = ""
    published: str = ""  # As exactly as it is known: "2009", "2009-05" or "2009-05-04".
    description: str = ""
    private: bool = False
    has_secret: bool = False  # Secrets are already masked in every field.

    @property
    def text(self) -> str:
        return "\n\n".join(block.text for block in self.blocks)
