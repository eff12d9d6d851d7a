"""Writes a source page, which holds everything that an editor said of one source."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date

from wikitend.core import kinds
from wikitend.core.claim import Claim, Reading, Statement, Topic, Verdict, address_of
from wikitend.core.document import Document
from wikitend.core.layout import stem
from wikitend.core.wording import shortened
from wikitend.markdown.blocks import Piece, new_address, plain, words
from wikitend.markdown.inert import citation, inert, label, link_to, linkable
from wikitend.markdown.properties import Value
from wikitend.markdown.splice import Page, Wanted
from wikitend.markdown.syntax import CITATION_GROUP, RECORD
from wikitend.pages.claim_block import claim_block
from wikitend.pages.evidence import ALSO, MAIN, short_name
from wikitend.pages.language import Language, shipped_languages
from wikitend.text.names import name_key

TAKEAWAYS, TOPICS, CLAIMS, COMPARED = "Takeaways", "Topics", "Claims", "Compared with other sources"
COMPARED_HEADINGS = sorted(f"## {word}" for word in Language().spellings(COMPARED))
SOURCE_PROPERTIES = ("raw", "digest", "earlier", "editor", "ingested", "scope", "cite")
OUR_PROPERTIES = {"type", "title", "author", "url", "published", "private", *SOURCE_PROPERTIES}
LONGEST_PAGE_NAME = 60
_SUMMARY = new_address(kinds.SUMMARY)
_SUBTITLE = re.compile(r"(?<=.{16})(?:[:：|｜]\s*|\s[-–—]\s)")

ClaimKey = tuple[str, int]


def page_name(title: str) -> str:
    """Returns a short name for a source's page: a long title loses its subtitle, then its end."""
    name = _SUBTITLE.split(title)[0] if len(title) > LONGEST_PAGE_NAME else title
    return shortened(name, LONGEST_PAGE_NAME).removesuffix("…")


def raw_property(path: str) -> str:
    return f"[[{path}]]" if linkable(path) else path


def source_properties(
    path: str, document: Document, reading: Reading, earlier: Sequence[str], today: date
) -> dict[str, Value]:
    """Returns the properties of a source's page."""
    title, cite, published = label(reading.title), label(reading.short_name), document.published
    return {
        "type": "source",
        "title": "" if title == stem(path) else title,
        "author": label(reading.author or document.author)[:200],
        "raw": raw_property(document.path),
        "url": document.url,
        "published": date.fromisoformat(published)
        if len(published) == len("2009-05-04")
        else published,
        "cite": cite and short_name(cite, title, published),
        "scope": reading.scope,
        "digest": document.digest,
        "earlier": earlier,
        "editor": reading.editor,
        "ingested": today,
    } | ({"private": True} if document.private else {})


def claim_keys(claims: Iterable[Claim]) -> list[ClaimKey]:
    """Returns a key for each claim, by which it is found in another version: its quote."""
    seen: Counter[str] = Counter()
    keys = []
    for claim in claims:
        key = words(claim.quote)
        keys.append((key, seen[key]))
        seen[key] += 1
    return keys


def statements_for(
    path: str, reading: Reading, document: Document, standing: Sequence[Statement] = ()
) -> list[Statement]:
    """Returns the reading's claims as they would stand on the page, at their addresses."""
    keys = claim_keys(said.claim for said in standing)
    known = {key: said.id for key, said in zip(keys, standing, strict=True)}
    statements = []
    for at, (key, claim) in enumerate(zip(claim_keys(reading.claims), reading.claims, strict=True)):
        # Not by the page's path if it can be helped: a deleted claim must be known after a rename.
        address = address_of(known.get(key, "")) or new_address(
            kinds.CLAIM, document.url or path, *map(str, key)
        )
        identity = claim_block(address, claim, known.get(key, "")).id
        statements.append(
            Statement(
                path,
                identity,
                claim,
                label(reading.title),
                at,
                reading.scope,
                document.published,
                private=document.private,
                author=reading.author or document.author,
                short_name=short_name(reading.short_name, reading.title, document.published),
            )
        )
    return statements


def source_blocks(
    reading: Reading, statements: Sequence[Statement], pages: Mapping[str, str], language: Language
) -> list[Wanted]:
    """Returns the blocks of a source page. `pages` gives the path of each topic that has one."""
    takeaways, listed_topics, claims = (
        f"## {language.say(h)}" for h in (TAKEAWAYS, TOPICS, CLAIMS)
    )
    blocks = [Wanted(_SUMMARY, inert(reading.summary), bullet=False)] if reading.summary else []
    blocks += [
        Wanted(new_address(kinds.TAKEAWAY, str(place)), inert(takeaway), (takeaways,))
        for place, takeaway in enumerate(reading.takeaways)
    ]
    topics = sorted(reading.topics, key=lambda topic: not topic.main)
    blocks += [
        Wanted(
            new_address(kinds.TOPIC, name_key(t.name)),
            topic_line(t, pages.get(t.name), language),
            (listed_topics,),
        )
        for t in topics
    ]
    # A model's claims stand under their first topics, and passages under the source's headings.
    by_topic = not any(said.claim.section for said in statements) and bool(reading.short_name)
    sections: dict[tuple[str, ...], list[Statement]] = {(claims,): []}
    for said in statements:
        sections.setdefault((claims, *_section(said.claim, by_topic)), []).append(said)
    return blocks + [
        replace(claim_block(said.address, said.claim, said.id), headings=headings)
        for headings, listed in sections.items()
        for said in listed
    ]


def page_language(text: str, language: Language) -> Language:
    """Returns the language of a source page's fixed words: the one that it was begun in.

    They are read back, so only the shipped wordings will do.
    """
    for each in (language.readable, *shipped_languages()):
        if any(f"\n## {each.say(name)}" in text for name in (TOPICS, CLAIMS, COMPARED)):
            return each
    return language.readable


def topic_line(topic: Topic, page: str | None, language: Language) -> str:
    kind = language.say(topic.kind.title())
    notes = [topic.kind if kind == topic.kind.title() else kind]
    if topic.main:
        notes.append(language.say(MAIN))
    if topic.aliases:
        notes.append(f"{language.say(ALSO)} " + "; ".join(map(inert, topic.aliases)))
    return f"{link_to(page, topic.name) if page else inert(topic.name)} ({'; '.join(notes)})"


def relinked_topic(piece: Piece, topic: Topic, page: str | None) -> Piece:
    """Returns a topic's line with its link leading to `page`, and its words as they are."""
    lines = (topic_line(topic, page, language) for language in shipped_languages())
    same = (line for line in lines if words(plain(line)) == words(plain(piece.body)))
    return piece.with_body(next(same, piece.body))


def headings_over(statements: Iterable[Statement]) -> set[str]:
    """Returns the headings that we give a page with these statements."""
    claims = [said.claim for said in statements]
    # In a page that was migrated from format 1, a verbatim claim too stands under its topic.
    topics = {f"### {inert(claim.topic or 'Other points')}" for claim in claims}
    fixed = (
        w for name in (TAKEAWAYS, TOPICS, CLAIMS, COMPARED) for w in Language().spellings(name)
    )
    return {*(f"## {w}" for w in fixed), *topics, *(h for each in claims for h in _section(each))}


def _section(claim: Claim, by_topic: bool = True) -> tuple[str, ...]:
    name = claim.section or (claim.topic if by_topic else "")
    return (f"### {inert(name)}",) if name else ()


def verdict_address(verdict: Verdict) -> str:
    return new_address(kinds.VERDICT, *sorted(verdict.ends))


def verdict_block(
    path: str, verdict: Verdict, first: Statement, second: Statement, language: Language
) -> Wanted:
    def end(said: Statement) -> str:
        here = said.path == path
        return link_to(path, shortened(said.claim.text, 48), said.id) if here else citation(said)

    reason = f": {inert(shortened(verdict.reason, 160))}" if verdict.reason else ""
    body = f"{end(first)} {language.say(verdict.relation)} {end(second)}{reason}"
    return Wanted(verdict_address(verdict), body, (f"## {language.say(COMPARED)}",))


def mark_superseded(page: Page, piece: Piece, winner: Statement) -> None:
    """Strikes a claim through. That changes no word, so it keeps its owner."""
    if not piece.struck:
        by = f" (superseded by {citation(winner)})" if linkable(winner.path) else ""
        said, rest = _first_line(piece)
        page.replace(piece, piece.with_body(f"~~{said or '…'}~~{by}{rest}"))


def unstruck(piece: Piece) -> str:
    """Returns the body of a struck claim as it was before."""
    said, rest = _first_line(piece)
    return CITATION_GROUP.sub("", said).strip().removeprefix("~~").removesuffix("~~") + rest


def _first_line(piece: Piece) -> tuple[str, str]:
    """Returns the words that a strike goes through, and the comment or code that follows."""
    end = record.start() if (record := RECORD.search(piece.body)) else len(piece.body)
    return piece.body[:end].strip(), piece.body[end:]
