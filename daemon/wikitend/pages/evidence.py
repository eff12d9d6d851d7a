"""Reads a source page, or a page of memories, back into its claims, topics and verdicts."""

import re
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache, partial
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from wikitend.core import kinds, layout
from wikitend.core.caches import cached
from wikitend.core.claim import Claim, Relation, Statement, Topic, Verdict, address_of
from wikitend.core.wording import shortened
from wikitend.markdown.blocks import PAGES_CACHED, Piece, cited_ids, pieces_of, plain
from wikitend.markdown.inert import LONGEST_CITATION
from wikitend.markdown.links import links_in
from wikitend.markdown.properties import first_string, is_private, read_properties, strings
from wikitend.markdown.syntax import CITATION
from wikitend.pages.claim_block import has_record, read_claim
from wikitend.pages.language import Language, any_wording
from wikitend.text.dates import iso_date
from wikitend.text.names import name_key

MAIN, ALSO = "main subject", "also"
FIRST_EDITOR = "offline-1"  # Marks an offline reading that is due again, as format 1's are.
LONGEST_AUTHOR = 24

_TOPIC = re.compile(
    rf"(?P<name>.+?)\s+\((?P<kind>[^();]+)(?P<main>;\s+{any_wording(MAIN)})?"
    rf"(?:;.*?{any_wording(ALSO)} (?P<aliases>.*)|;.*)?\)(?=[^()]*$)"
)
_RELATIONS: tuple[Relation, ...] = get_args(Relation)
# The shipped page types, by the word for each that a topic's line shows.
_KINDS = {
    word.casefold(): kind
    for kind in ("entity", "person", "organisation", "place", "product", "work", "event", "concept")
    for word in Language().spellings(kind.title())
}
_END = f"({CITATION})"
_VERDICT = re.compile(rf"{_END} ({'|'.join(map(any_wording, _RELATIONS))}) {_END}(?:: (.*))?")


class EditorKind(IntEnum):
    """What kind of editor read a source."""

    OFFLINE = 0
    EARLIER_MODEL = 1  # A model, for format 1, which had no articles.
    MODEL = 2


class Source(Struct, frozen=True):
    """The properties of a source page."""

    path: str
    title: str
    raw: str  # A link target, or the bare path of a file whose name no link can hold.
    digest: str
    url: str = ""
    editor: str = ""
    earlier: tuple[str, ...] = ()  # Digests of older clips of the same address.
    scope: str = ""
    published: str = ""
    private: bool = False
    author: str = ""
    short_name: str = ""  # What a citation calls it, such as "Holt 2009".
    reader: EditorKind = EditorKind.OFFLINE


class Contribution(Struct, frozen=True, gc=False):
    """What one source says about one topic."""

    source: str
    title: str  # Of the source.
    topic: Topic
    target: str  # Where the topic's line links to; empty while it has no page.
    statements: tuple[Statement, ...] = ()


class Evidence(Struct, frozen=True):
    source: Source | None = None
    summary: str = ""
    contributions: tuple[Contribution, ...] = ()
    statements: tuple[Statement, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    takeaways: tuple[str, ...] = ()


def source_of(path: str, properties: Mapping[str, object]) -> Source | None:
    """Reads a source page's properties, or returns None for any other note.

    A page in the wiki is a source page if it names a file and a digest, whatever its type.
    """
    if not (properties.get("raw") and properties.get("digest") and layout.is_page(path)):
        return None

    def text(name: str) -> str:
        return " ".join(strings([properties.get(name)]))

    # A name that no link can hold stands as a plain path, and may have a link inside it.
    links = links_in(path, text("raw")) if text("raw").startswith("[") else ()
    title, author = text("title") or layout.stem(path), text("author")
    published = first_string(properties.get("published"))
    published = published if re.fullmatch(r"\d{4}(-\d\d)?", published) else iso_date(published)
    reader = EditorKind.MODEL if text("cite") else EditorKind.EARLIER_MODEL
    return Source(
        path,
        title,
        links[0].target if links else text("raw"),
        text("digest"),
        text("url"),
        text("editor"),
        strings(properties.get("earlier")),
        text("scope"),
        published,
        is_private(properties),
        author,
        text("cite")
        or short_name(author if len(author) <= LONGEST_AUTHOR else "", title, published),
        EditorKind.OFFLINE if text("editor").startswith("offline") else reader,
    )


def short_name(name: str, title: str, published: str) -> str:
    """Returns what a citation calls a source: `name`, or else its title's start, with the year."""
    name, year = name or shortened(title, LONGEST_CITATION), published[:4]
    return name if year in name else f"{name} {year}"


@cached(PAGES_CACHED)  # A plan asks often, and then the catalog asks.
def evidence_in(path: str, text: str) -> Evidence:
    """Reads the claims, topics and verdicts of a source page or a page of memories."""
    properties = read_properties(text)[0]
    source = source_of(path, properties)
    if not source and not layout.within(path, layout.MEMORY):
        return Evidence()
    page = source or Source(path, layout.stem(path), "", "", private=is_private(properties))
    pieces = pieces_of(text)
    listed = [
        found for piece in pieces if piece.kind == kinds.TOPIC and (found := read_topic(piece))
    ]
    read = _statement_reader(page, tuple((topic, bool(target)) for topic, target in listed))
    statements: list[Statement] = []
    heading = ""
    for piece in pieces:
        if piece.heading:
            is_section = piece.heading.startswith("###")
            heading = plain(piece.heading.lstrip("# ")) if is_section else ""
        elif piece.kind == (kinds.CLAIM if source else kinds.MEMORY):
            statements.append(read(piece, heading, len(statements)))
    return Evidence(
        source,
        next((plain(piece.body) for piece in pieces if piece.kind == kinds.SUMMARY), ""),
        tuple(
            Contribution(
                path,
                page.title,
                topic,
                target,
                tuple(said for said in statements if topic.name in said.filed_under),
            )
            for topic, target in listed
        ),
        tuple(statements),
        tuple(
            filter(None, (_read_verdict(piece) for piece in pieces if piece.kind == kinds.VERDICT))
        ),
        tuple(plain(piece.body) for piece in pieces if piece.kind == kinds.TAKEAWAY),
    )


@cached(4096)
def read_topic(piece: Piece) -> tuple[Topic, str] | None:
    """Reads a topic's line on a source page: the topic, and the target of its link."""
    found = _TOPIC.match(plain(piece.body))
    if not found:
        return None
    aliases = (found["aliases"] or "").split(";")
    links = links_in("", piece.body) if "[" in piece.body else []
    topic = Topic(
        found["name"],
        _KINDS.get(kind := found["kind"].strip().casefold(), kind),
        tuple(alias.strip() for alias in aliases if alias.strip()),
        bool(found["main"]),
    )
    return topic, links[0].target if links else ""


def _read_verdict(piece: Piece) -> Verdict | None:
    found = _VERDICT.match(" ".join(piece.body.split()))
    if not found:
        return None
    relation = next(
        relation for relation in _RELATIONS if found[2] in Language().spellings(relation)
    )
    first, second = (address_of(cited_ids(end)[0]) for end in (found[1], found[3]))
    return Verdict(first, relation, second, plain(found[4] or ""))


def filed_under(
    claim: Claim, topics: Sequence[tuple[Topic, bool]], by_model: bool
) -> tuple[str, ...]:
    """Returns the topics that a claim counts for, given whether each of its source's has a page.

    One with a page comes first. If a model's claim has none such, that is the source's subject.
    """
    paged = {topic.name: topic for topic, has_page in topics if has_page}
    homes = list(filter(paged.__contains__, claim.topics))
    # A passage would be out of place on any other page, and there too if it was not picked for it.
    if by_model and not homes:
        others = sorted(paged.values(), key=lambda topic: not topic.main)
        homes = [topic.name for topic in others if topic.main or not claim.is_verbatim]
    return tuple(dict.fromkeys((*homes[:1], *claim.topics)))


@cached(PAGES_CACHED)
def _statement_reader(
    page: Source, paged: tuple[tuple[Topic, bool], ...]
) -> Callable[[Piece, str, int], Statement]:
    """Reads each block of a page once, since most new versions of it only add a link or two."""
    names = {name_key(topic.name): topic.name for topic, _ in paged}
    return lru_cache(1024)(partial(_statement, page, names, paged))


def _statement(
    page: Source,
    names: Mapping[str, str],
    paged: Sequence[tuple[Topic, bool]],
    piece: Piece,
    heading: str,
    position: int,
) -> Statement:
    claim, is_recorded = read_claim(piece), has_record(piece)
    # In format 1, which git may bring back, a heading "Topic › Section" gave a claim its topic.
    above, _, section = heading.partition(" › ")
    is_definition = section.casefold() == "definition"
    if piece.kind == kinds.MEMORY:
        claim = replace(claim, quote="")
    elif not is_recorded:
        claim = replace(claim, topics=(above,), defines=is_definition and name_key(above) in names)
    topics = tuple(filter(None, map(names.get, map(name_key, claim.topics))))
    is_own_heading = is_recorded and not (piece.quote_line or section)
    if topics and name_key(above) == name_key(topics[0]) and not is_own_heading:
        heading = "" if is_definition else section
    claim = replace(claim, topics=topics, section="" if heading == "Other points" else heading)
    return Statement(
        page.path,
        piece.id,
        claim,
        page.title,
        position,
        page.scope,
        page.published,
        corrected=not piece.ours,
        superseded=piece.struck,
        private=page.private,
        author=page.author,
        short_name=page.short_name,
        filed_under=filed_under(claim, paged, page.editor != "offline"),
    )
