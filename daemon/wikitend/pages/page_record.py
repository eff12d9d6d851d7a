"""Tells how far a topic page has been laid out and written, by a comment on it."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from wikitend.core import kinds
from wikitend.core.plain_text import digest_of
from wikitend.markdown.splice import Page
from wikitend.markdown.syntax import DISPUTED, RECORD

FEWEST_FOR_ARTICLE = 2
FEWEST_FOR_CALL = 3
SHARE_FOR_REVISION = 8  # A long article waits for one new fact in so many.


class PageRecord(Struct, frozen=True):
    """The contents of the hidden comment `%%kept: … %%` on a topic page."""

    # A checksum of where we put the facts. While it holds, the user has moved none.
    layout: str = ""
    # The claims that the page's writer was shown and left out, each by `short_address`.
    passed: frozenset[str] = frozenset()
    # By a checksum of each property that we filled: a checksum of its value, then its claims.
    filled: Mapping[str, tuple[str, ...]] = {}
    is_cut: bool = False  # Sentences have gone with their evidence since the page was written.
    # Checksums of the headings that still stand under a title that their source no longer has.
    stale: frozenset[str] = frozenset()

    def __str__(self) -> str:
        fields = [
            f"layout {self.layout}" if self.layout else "",
            f"passed {' '.join(sorted(self.passed))}" if self.passed else "",
            *(f"filled {name} {' '.join(rest)}" for name, rest in self.filled.items()),
            "cut" if self.is_cut else "",
            f"stale {' '.join(sorted(self.stale))}" if self.stale else "",
        ]
        return f" %%kept: {'; '.join(filter(None, fields))} %%" if any(fields) else ""


def short_address(address: str) -> str:
    """Returns enough of a claim's address, or of its copy's, to tell it from a page's others."""
    return address[2:8]


def record_of(page: Page) -> PageRecord:
    bodies = (piece.body for piece in page.blocks(kinds.RELATED) if piece.ours)
    found = next(filter(None, map(RECORD.search, bodies)), None)
    fields = [words for field in (found[1] if found else "").split(";") if (words := field.split())]
    values = {name: rest for name, *rest in fields}
    return PageRecord(
        "".join(values.get("layout", ())),
        frozenset(values.get("passed", ())),
        {words[1]: tuple(words[2:]) for words in fields if words[0] == "filled" and words[3:]},
        "cut" in values,
        frozenset(values.get("stale", ())),
    )


def checksum(text: str) -> str:
    """Stands for a heading, or a property's name or value, which a record must not give away."""
    return digest_of(text)[:4]


def stale_headings(page: Page, record: PageRecord) -> set[str]:
    """Returns the headings that hold an earlier title of a source."""
    headings = (piece.heading for piece in page.pieces if record.stale and piece.heading)
    return {heading for heading in headings if checksum(heading) in record.stale}


def covered_on(page: Page) -> set[str]:
    """Returns the addresses of the claims that prose, or a table or list of the user's, gives."""
    return {
        address
        for piece in page.blocks((kinds.PARAGRAPH, kinds.OVERVIEW, kinds.GROUP))
        if piece.kind != kinds.GROUP or not piece.ours
        for address in page.footnotes.cited(piece.text)
    }


class Unwritten(NamedTuple):
    facts: int  # About how many the writer would be shown.
    mark: str  # It changes when they do.
    is_due: bool  # Else it is only worth a place in a call that is made anyway.


def unwritten_on(page: Page) -> Unwritten | None:
    """Tells what waits for a page's writer, if that is enough to be worth a revision."""
    record, covered = record_of(page), covered_on(page)
    fresh, is_urgent = set(), record.is_cut
    for piece in page.blocks((*kinds.COPIES, kinds.GROUP)):
        cited = page.footnotes.cited(piece.body) if piece.ours else []
        cited = cited if piece.kind == kinds.GROUP else cited[:1]
        if new := {a for a in cited if short_address(a) not in record.passed} - covered:
            fresh |= new
            is_urgent |= bool(DISPUTED.search(piece.body))
    is_new = not covered and not record.passed
    enough = FEWEST_FOR_ARTICLE if is_new else max(1, len(covered) // SHARE_FOR_REVISION)
    if len(fresh) < enough and (is_new or not is_urgent):
        return None
    mark = digest_of(*sorted(fresh), *sorted(covered))[:8]
    is_due = is_new or is_urgent or len(fresh) >= FEWEST_FOR_CALL
    return Unwritten(len(fresh) + len(covered) // 2, mark, is_due)
