"""Has a model write or revise the articles of several pages in one call."""

from collections.abc import Mapping, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from wikitend.core.article import Article, Brief, Prose, Section
from wikitend.core.claim import Statement
from wikitend.editors.model.briefing import Evidence, request_text
from wikitend.editors.model.cited_text import CitedText
from wikitend.llm.client import Client
from wikitend.llm.request import Prompt, instructions, size, with_conventions
from wikitend.markdown.syntax import LIST_ITEM
from wikitend.text.names import name_key, named_in

FRAME_BYTES = 1_500  # The JSON schema.
ENOUGH_BYTES = 48_000  # A call with so much evidence needs no more background.
FAULTS_TOLD = 6


# The next classes are the reply's schema. A docstring on one would be sent to the model.
class SectionReply(Struct):
    heading: str
    text: str


class ConnectionReply(Struct):
    page: str
    reason: str


class PropertyReply(Struct):
    name: str
    value: str


class PageReply(Struct):
    page: int
    lead: str
    sections: list[SectionReply]
    differences: str
    connections: list[ConnectionReply]
    questions: list[str]
    asides: str
    properties: list[PropertyReply]


class WritingReply(Struct):
    pages: list[PageReply]


def write(
    client: Client, briefs: Sequence[Brief], conventions: str, language: str
) -> list[Article]:
    """Returns an article for each brief. They are asked for in halves if they do not fit one call.

    `language` is a code such as "zh", or "" to follow the sources.
    """
    if not briefs:
        return []
    system = with_conventions(instructions("write"), conventions)
    room = min(client.room - size(system) - FRAME_BYTES, ENOUGH_BYTES)
    # Background only fills the room that the pages' own facts leave. An overview has nothing else.
    for most in (None, 12, 6, 3, 0):
        told = [replace(x, background=x.background[:most]) if x.facts else x for x in briefs]
        evidence = Evidence(told)
        if size(text := request_text(told, evidence, language)) <= room:
            break
    max_tokens = min(32_000, 6_000 + size(text) // 2)
    prompt = Prompt("write", system, text, source=briefs[0].path, max_tokens=max_tokens)
    check = partial(_check, briefs, evidence)
    if reply := client.structured_unless_too_long(
        prompt, WritingReply, check, can_divide=len(briefs) > 1, frame_bytes=FRAME_BYTES
    ):
        return _articles(briefs, evidence, reply)
    halves = briefs[: len(briefs) // 2], briefs[len(briefs) // 2 :]
    return [article for half in halves for article in write(client, half, conventions, language)]


def room_for_one_page(client: Client, conventions: str) -> int:
    """Returns how many bytes of statements a page's brief may hold."""
    return (client.room - size(instructions("write") + conventions) - FRAME_BYTES) * 2 // 3


def _check(briefs: Sequence[Brief], evidence: Evidence, reply: WritingReply) -> None:
    articles = _articles(briefs, evidence, reply)
    if missing := [
        brief.title for brief in briefs if all(a.brief.path != brief.path for a in articles)
    ]:
        raise ValueError(f"it has no entry for {missing[0]}; give each page under its number")
    dropped = [fault for article in articles for fault in article.dropped]
    kept = sum(len(p.cites) > 0 for a in articles for s in a.sections for p in s.blocks)
    if len(dropped) > max(kept, len(articles)) or (dropped and not kept):
        faults = " ".join(f"{fault}." for fault in dropped[:FAULTS_TOLD])
        raise ValueError(f"{len(dropped)} sentences fail the check, such as these: {faults[:-1]}")


def _articles(briefs: Sequence[Brief], evidence: Evidence, reply: WritingReply) -> list[Article]:
    replies = {page.page: page for page in reversed(reply.pages)}
    if len(briefs) == len(reply.pages) == 1:
        replies = {1: reply.pages[0]}
    titles = dict(
        page for brief in briefs for page in (*brief.neighbours, (brief.path, brief.title))
    )
    return [
        _article(brief, evidence.for_page(brief), titles, replies[number])
        for number, brief in enumerate(briefs, 1)
        if number in replies
    ]


def _article(
    brief: Brief, evidence: Mapping[int, Statement], titles: Mapping[str, str], reply: PageReply
) -> Article:
    """Checks one page of a reply. `titles` holds, by path, the pages that it may link to."""
    others = {
        name_key(title): (path, title) for path, title in titles.items() if path != brief.path
    }
    text = CitedText((brief.title, *brief.aliases), evidence, others)
    opening = [reply.lead, *(each.text for each in reply.sections if not each.heading.strip())]
    sections = [Section("lead", "", text.blocks("\n\n".join(opening)))]
    has_cut_lead = bool(text.dropped)
    for each in reply.sections:
        if heading := text.label(each.heading):
            sections.append(Section("body", heading, text.blocks(each.text)))
        elif each.heading.strip():  # Its text goes on under the heading before.
            blocks = sections[-1].blocks + text.blocks(each.text)
            sections[-1] = replace(sections[-1], blocks=blocks)
    # A page that the text names is linked there, where the reason shows.
    is_told = named_in(" ".join((reply.lead, *(x.text for x in reply.sections), reply.differences)))
    connections: list[Prose] = []
    for connection in reply.connections:
        other = others.get(name_key(connection.page))
        if other and not is_told(other[1]) and all(x.page != other[0] for x in connections):
            connections += text.one_cell("connection", connection.reason, *other)
    questions = [block for each in reply.questions for block in text.one_cell("question", each)]
    asides = " ".join(LIST_ITEM.sub("", line, 1) for line in reply.asides.splitlines())
    sections += [
        Section("differences", "", text.blocks(reply.differences)),
        Section("connections", "", tuple(connections)),
        Section("questions", "", tuple(questions)),
        Section("asides", "", tuple(text.one_cell("asides", asides))),
    ]
    names = {name.casefold(): name for name, _ in brief.properties}
    properties = [
        (names[each.name.casefold()], value)
        for each in reply.properties
        if each.name.casefold() in names
        for value in text.sentences(each.value, is_label=True)[:1]
    ]
    written = tuple(section for section in sections if section.blocks)
    brief = replace(brief, background=tuple(evidence.values()))
    untold = text.lost.difference(*(x.cites for section in written for x in section.blocks))
    has_gap = has_cut_lead or any(said.address in untold for said, *_ in brief.facts)
    return Article(brief, written, tuple(properties), tuple(text.dropped), has_gap)
