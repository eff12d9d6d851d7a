"""Tells whether a note is an earlier one under a new name, though it was edited on the way."""

from collections.abc import Set

from wikitend.core import kinds
from wikitend.markdown.properties import properties_end
from wikitend.markdown.splice import Page
from wikitend.pages.page_names import has_our_blocks

_SHARED_TO_BE_SAME = 0.6


def parts_of(text: str) -> set[str]:
    """Returns what identifies a note through edits: its blocks' addresses, or else its lines."""
    page = Page(text)
    # Blocks of the other kinds have the same address on every page.
    own = {block.address for block in page.blocks((*kinds.EVIDENCE, kinds.FACT, kinds.ANSWER))}
    # A footnote outlasts the deletion of the line that it was for.
    citing = (*page.footnotes, *page.blocks(kinds.COPIES))
    cited = {kinds.FACT + a[1:] for piece in citing for a in page.footnotes.cited(piece.body)}
    return own | cited or {line.strip() for line in text[properties_end(text) :].split("\n")} - {""}


def is_alike(had: Set[str], has: Set[str], text: str) -> bool:
    """Tells whether `text`, whose parts are `has`, is the note whose parts were `had`.

    A page of ours may have lost most of its facts or claims since.
    """
    is_ours = has_our_blocks(text, (kinds.RELATED, kinds.TOPIC))
    size = (min if is_ours else max)(len(had), len(has))
    return len(had & has) >= max(1, _SHARED_TO_BE_SAME * size)
