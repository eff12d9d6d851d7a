"""What editors say about a source, and what the wiki holds as evidence."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Literal

from msgspec import Struct

from wikitend.core import layout

Relation = Literal["repeats", "conflicts with", "supersedes", "is compatible with"]
ClaimForm = Literal["sentence", "step", "row", "code", "formula", "image"]
DISPUTING: tuple[Relation, ...] = ("conflicts with", "supersedes")
MOST_TOPICS = 3  # Of one claim.
LONGEST_CLAIM = 1200  # Characters of its text, and of its quote.
ELLIPSIS = " … "  # Joins the excerpts of a quote, such as the items of a list.


class Topic(Struct, frozen=True, gc=False):
    name: str
    kind: str  # The name of a page type, such as "person" or "concept"; "entity" if unknown.
    aliases: tuple[str, ...] = ()
    main: bool = False  # What the source is about, so it gets a page at once.


class Claim(Struct, frozen=True, gc=False):
    """One thing that a source says, in plain text. If `text` is the quote, it is verbatim."""

    text: str
    quote: str
    topics: tuple[str, ...] = ()  # The names of those that it tells about, its subject first.
    section: str = ""  # The heading that it stands under in the source.
    defines: bool = False  # It says what its first topic is.
    page: int | None = None
    verified: bool = True  # False when read from a picture.
    date: str = ""  # Of what it tells, as exactly as the source gives it: 1966, 1966-11-26.
    form: ClaimForm = "sentence"  # A row's text is its cells, joined by " | ".
    context: str = (
        ""  # A row's header, joined likewise; else a lead-in or a label, such as "Myth:".
    )
    language: str = ""  # Of code.
    image: str = ""  # The path of an image in the vault. `text` describes it.

    @property
    def topic(self) -> str:
        """The name of the topic that it is chiefly about, or ""."""
        return self.topics[0] if self.topics else ""

    @property
    def excerpts(self) -> list[str]:
        """The unbroken parts of its quote. Each stands in the source."""
        return self.quote.split(ELLIPSIS)

    @property
    def is_verbatim(self) -> bool:
        return self.verified and self.text == self.quote


class Reading(Struct, frozen=True):
    """All that an editor says of one source."""

    editor: str  # A model's id, or "offline".
    title: str  # For the source page; it names the product where the source's own title is generic.
    summary: str
    topics: tuple[Topic, ...]
    claims: tuple[Claim, ...]  # In the source's order.
    scope: str = ""  # The product whose manual this is. Claims of two scopes never conflict.
    dropped: tuple[str, ...] = ()  # Each claim that failed the check against the source, and why.
    short_name: str = ""  # Whom a citation names, such as "Holt". Code adds the year.
    takeaways: tuple[str, ...] = ()
    author: str = ""  # In full, where the editor can tell more than the file's properties do.


class Statement(Struct, frozen=True, gc=False):
    """A claim where it stands in the wiki: on a source page, in a memory, or written by hand."""

    path: str
    id: str  # The block id; none for a hand-written sentence.
    claim: Claim
    title: str = ""  # Of the page.
    position: int = 0  # Among the page's statements.
    scope: str = ""
    published: str = ""
    corrected: bool = False  # The user changed its words, so it outranks sources.
    superseded: bool = False
    private: bool = False
    author: str = ""
    short_name: str = ""  # Of its source, such as "Holt 2009".
    # The topics that it counts for. The first is the one on whose page it chiefly belongs: that is
    # its source's main subject if none of its own topics has a page.
    filed_under: tuple[str, ...] = ()

    @property
    def address(self) -> str:
        return address_of(self.id)

    @property
    def is_users(self) -> bool:
        """Tells whether it is in the words of the user or of their agent, and not of a source."""
        return self.corrected or layout.within(self.path, layout.MEMORY)

    @property
    def is_passage(self) -> bool:
        """Tells whether it was selected from its source, and not worded by a model."""
        return self.claim.is_verbatim or (self.corrected and not self.claim.quote)

    @property
    def grounds(self) -> str:
        """The words that it rests on: the source's, or else its own."""
        return self.claim.text if self.corrected else self.claim.quote or self.claim.text


class Verdict(Struct, frozen=True, gc=False):
    """`first` repeats, conflicts with or supersedes `second`. Both are addresses of statements."""

    first: str
    relation: Relation
    second: str
    reason: str = ""  # A few words, such as "1966 or 1967".

    @property
    def ends(self) -> tuple[str, str]:
        return self.first, self.second

    def is_open_dispute(self, first: Statement, second: Statement) -> bool:
        """Tells whether the two still disagree: neither was superseded or reworded since."""
        settled = first.superseded or second.superseded or first.corrected or second.corrected
        return self.relation in DISPUTING and not settled


class Sentence(Struct, frozen=True):
    """A sentence that a model wrote, with the evidence that it rests on."""

    text: str
    cites: tuple[str, ...]  # Addresses of statements.
    is_inference: bool = False  # The model concluded it from them.


def address_of(block_id: str) -> str:
    """The permanent part of a block id: `c-4f1a9e77d0` of `c-4f1a9e77d0-b3c1`."""
    return block_id.rpartition("-")[0]


def same_facts(wordings: Mapping[str, Hashable], verdicts: Iterable[Verdict]) -> list[list[str]]:
    """Groups the addresses that have one wording, or that a verdict says repeat each other."""
    joined: dict[Hashable, Hashable] = {}

    def fact(address: str) -> Hashable:
        wording = wordings[address]
        while wording in joined:
            wording = joined[wording]
        return wording

    for verdict in verdicts:
        if verdict.relation == "repeats" and {verdict.first, verdict.second} <= wordings.keys():
            first, second = fact(verdict.first), fact(verdict.second)
            if first != second:
                joined[first] = second
    groups: dict[Hashable, list[str]] = {}
    for address in wordings:
        groups.setdefault(fact(address), []).append(address)
    return list(groups.values())


def rivals_among(
    statements: Mapping[str, Statement], verdicts: Iterable[Verdict]
) -> dict[str, list[Statement]]:
    """Returns, by address, the other side of each dispute that is still open."""
    rivals: dict[str, list[Statement]] = {}
    for verdict in verdicts:
        first, second = statements.get(verdict.first), statements.get(verdict.second)
        if first and second and verdict.is_open_dispute(first, second):
            rivals.setdefault(verdict.first, []).append(second)
            rivals.setdefault(verdict.second, []).append(first)
    return rivals
