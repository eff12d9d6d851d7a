"""Has a model write or revise the articles of several pages in one call."""

from collections.abc import Mapping, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from wikitend.core.article import Article, Brief, Failure, Prose, Section
from wikitend.editors.model.briefing import NumberedEvidence, mending_text, request_text
from wikitend.editors.model.cited_text import CitedText
from wikitend.llm.client import Client
from wikitend.llm.faults import Unanswered
from wikitend.llm.request import Prompt, instructions, size, with_conventions
from wikitend.markdown.syntax import LIST_ITEM
from wikitend.text.names import name_key, named_in

FRAME_BYTES = 1_500  # The JSON schema.
ENOUGH_BYTES = 90_000  # A call with so much evidence needs no more background.
LEAST_BACKGROUND_BYTES = 12_000
ROOM_FOR_FULL_PROMPT = 16_000  # In a smaller context it would crowd the evidence out.
FAULTS_TOLD = 6
MOST_MENDED = 40
DROPPED = "-"  # As a section's text.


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


class Replacement(Struct):
    failed: int
    text: str


class MendingReply(Struct):
    replacements: list[Replacement]


def write(
    client: Client, briefs: Sequence[Brief], conventions: str, language: str
) -> list[Article]:
    """Returns an article for each brief. They are asked for in halves if they do not fit one call.

    `language` is a code such as "zh", or "" to follow the sources.
    """
    if not briefs:
        return []
    system = _system_prompt(client, conventions)
    evidence, text = _request(briefs, language, client.room - size(system) - FRAME_BYTES)
    max_tokens = min(32_000, 6_000 + size(text) // 2)
    prompt = Prompt("write", system, text, source=briefs[0].path, max_tokens=max_tokens)
    check = partial(_check, briefs, evidence)
    if reply := client.structured_unless_too_long(
        prompt, WritingReply, check, can_divide=len(briefs) > 1, frame_bytes=FRAME_BYTES
    ):
        articles = _articles(briefs, evidence, reply)
        failures = [failure for article in articles for failure in article.dropped]
        mended = _mended(client, failures, evidence, prompt.source)
        return _articles(briefs, evidence, reply, mended) if mended else articles
    halves = briefs[: len(briefs) // 2], briefs[len(briefs) // 2 :]
    return [article for half in halves for article in write(client, half, conventions, language)]


def _request(briefs: Sequence[Brief], language: str, room: int) -> tuple[NumberedEvidence, str]:
    """Words a request with as much background as is worth its cost, which is to double it."""

    def worded(most: int | None) -> tuple[NumberedEvidence, str]:
        told = [replace(brief, background=brief.background[:most]) for brief in briefs]
        return (evidence := NumberedEvidence(told)), request_text(told, evidence, language)

    bare = size((without := worded(0))[1])
    room = min(room, ENOUGH_BYTES, bare + max(bare, LEAST_BACKGROUND_BYTES))
    fuller = map(worded, (None, 24, 16, 10, 6, 3))
    return next((each for each in fuller if size(each[1]) <= room), without)


def _system_prompt(client: Client, conventions: str) -> str:
    name = "write" if client.room >= ROOM_FOR_FULL_PROMPT else "write_briefly"
    return with_conventions(instructions(name), conventions)


def _mended(
    client: Client, failures: Sequence[Failure], evidence: NumberedEvidence, source: str
) -> dict[str, str]:
    """Asks once for replacements of the sentences that failed, showing only their passages."""
    if not (failures := [each for each in failures if each.passages][:MOST_MENDED]):
        return {}
    prompt = Prompt("write", instructions("mend"), mending_text(failures, evidence), source=source)
    try:
        reply = client.structured(prompt, MendingReply)
    except Unanswered:
        return {}
    asked = dict(enumerate(failures, 1))
    return {asked[x.failed].written: x.text for x in reply.replacements if x.failed in asked}


def room_for_one_page(client: Client, conventions: str) -> int:
    """Returns how many bytes of statements a page's brief may hold."""
    return (client.room - size(_system_prompt(client, conventions)) - FRAME_BYTES) * 2 // 3


def _check(briefs: Sequence[Brief], evidence: NumberedEvidence, reply: WritingReply) -> None:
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


def _articles(
    briefs: Sequence[Brief],
    evidence: NumberedEvidence,
    reply: WritingReply,
    mended: Mapping[str, str] = {},
) -> list[Article]:
    replies = {page.page: page for page in reversed(reply.pages)}
    if len(briefs) == len(reply.pages) == 1:
        replies = {1: reply.pages[0]}
    titles = dict(
        page for brief in briefs for page in (*brief.neighbours, (brief.path, brief.title))
    )
    return [
        _article(brief, evidence, titles, replies[number], mended)
        for number, brief in enumerate(briefs, 1)
        if number in replies
    ]


def _article(
    brief: Brief,
    evidence: NumberedEvidence,
    titles: Mapping[str, str],
    reply: PageReply,
    mended: Mapping[str, str],
) -> Article:
    """Checks one page of a reply. `titles` holds, by path, the pages that it may link to."""
    others = {
        name_key(title): (path, title) for path, title in titles.items() if path != brief.path
    }
    usable = evidence.for_page(brief)
    text = CitedText((brief.title, *brief.aliases), usable, others, evidence.summaries, mended)
    opening = [reply.lead, *(each.text for each in reply.sections if not each.heading.strip())]
    sections = [Section("lead", "", text.blocks("\n\n".join(opening)))]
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
    dropped = [text.label(x.heading) for x in reply.sections if x.text.strip() == DROPPED]
    written = [section for section in sections if section.blocks]
    # If what replaces them has failed the check, they are better kept.
    written += [Section("body", x, ()) for x in dropped if x and written and not text.failures]
    brief = replace(brief, background=tuple(usable.values()))
    return Article(brief, tuple(written), tuple(properties), tuple(text.failures))
