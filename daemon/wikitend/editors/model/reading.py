"""Has a model read one source. Of the wiki, it is told only the names of some topics."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from wikitend.core.claim import MOST_TOPICS, Claim, Reading, Topic
from wikitend.core.document import Document, Picture
from wikitend.core.wording import shortened
from wikitend.editors.checking import checked
from wikitend.editors.model.earlier_readings import earlier_reading
from wikitend.editors.model.numbering import LEAST_SUPPORT
from wikitend.editors.model.parts import PART_BYTES, SMALLEST_BYTES, Part, picture_parts, text_parts
from wikitend.editors.model.quoting import quoted
from wikitend.llm.batches import Question
from wikitend.llm.client import Client
from wikitend.llm.faults import Unanswered
from wikitend.llm.request import Prompt, instructions, size, tagged, with_conventions
from wikitend.text.names import name_key, named_in
from wikitend.text.terms import terms_in

CONTEXT_CHARACTERS = 600  # Of the opening, and again of the headings.
LONGEST_NAME = 6  # Words.
FRAME_BYTES = 3_000  # The title, the context, the known topics and the JSON schema.


# The next classes are the reply's schema. A docstring on one would be sent to the model.
class TopicReply(Struct):
    name: str
    kind: str
    aliases: Annotated[list[str], Meta(extra_json_schema={"maxItems": 4})]
    main: bool


class ClaimReply(Struct):
    # First, so that the wording follows from them.
    sentences: Annotated[list[int], Meta(extra_json_schema={"minItems": 1, "maxItems": 24})]
    text: str
    topics: Annotated[list[str], Meta(extra_json_schema={"maxItems": MOST_TOPICS})]
    date: str
    defines: bool


class PictureClaimReply(Struct):
    quote: str
    text: str
    topics: list[str]
    date: str
    defines: bool
    page: int


class ReadingReply(Struct):
    title: str
    author: str
    cite: str
    summary: str
    takeaways: Annotated[list[str], Meta(extra_json_schema={"maxItems": 5})]
    scope: str
    topics: Annotated[list[TopicReply], Meta(extra_json_schema={"minItems": 1, "maxItems": 15})]


class TextReply(ReadingReply):
    claims: list[ClaimReply]


class PictureReply(ReadingReply):
    claims: list[PictureClaimReply]


PartReply = TextReply | PictureReply


class Reader:
    """Reads one source, in as many calls as its length needs."""

    def __init__(
        self,
        client: Client,
        document: Document,
        pictures: Sequence[Picture],
        conventions: str,
        steer: str = "",
        known_topics: Sequence[str] = (),
    ) -> None:
        self._client = client
        self._document = document
        self._shape: type[PartReply] = PictureReply if pictures else TextReply
        self._conventions = conventions
        self._steer = steer
        self._hint = tagged("wiki", "; ".join(known_topics)) if known_topics else ""
        room = client.room - size(instructions("read") + conventions + steer) - FRAME_BYTES
        if not pictures:
            self._parts = text_parts(document.blocks, max(SMALLEST_BYTES, min(PART_BYTES, room)))
        elif client.endpoint.local:
            self._parts = picture_parts(pictures, 1)
        else:
            self._parts = picture_parts(pictures)

    def read(self, go_on: Callable[[], object]) -> Reading:
        """Returns the unchecked reading. `go_on` is called before each part, and raises to stop."""
        if not self._parts:
            raise Unanswered("It holds nothing that a model may read.")
        if not self._steer and (earlier := earlier_reading(self._client, self._document)):
            return earlier
        return self._joined([read for part in self._parts for read in self._read(part, go_on)])

    def unanswered(self) -> list[Question]:
        """Returns what reading the source would still ask."""
        if earlier_reading(self._client, self._document):
            return []
        return [question for part in self._parts for question in self._unanswered(part)]

    def _check(self, part: Part, reply: PartReply) -> None:
        if not (reply.summary.strip() or reply.claims):
            raise ValueError("its summary is empty")
        if reply.claims and not checked(self._joined([(part, reply)]), self._document).claims:
            raise ValueError(
                "no claim is borne out by what it cites: give the numbers, from 1 to "
                f"{len(part.numbered)}, of the sentences that state it and all its figures"
                if part.blocks
                else "no claim has a quote that holds its figures"
            )

    def _unanswered(self, part: Part) -> list[Question]:
        key = self._client.key(prompt := self._prompt(part), self._shape)
        if self._client.too_long.get(key) and (halves := part.halves()):
            return [question for half in halves for question in self._unanswered(half)]
        if self._client.answers.get(key):
            return []
        return [Question(prompt, self._shape, partial(self._check, part))]

    def _read(self, part: Part, go_on: Callable[[], object]) -> list[tuple[Part, PartReply]]:
        go_on()
        halves, check = part.halves(), partial(self._check, part)
        if reply := self._client.structured_unless_too_long(
            self._prompt(part), self._shape, check, can_divide=bool(halves)
        ):
            return [(part, reply)]
        return [read for half in halves for read in self._read(half, go_on)]

    def _prompt(self, part: Part) -> Prompt:
        document = self._document
        about = {
            "Title": document.title,
            "Site": document.site,
            "Address": document.url,
            "Author": document.author,
            "Published": document.published,
            "Form": "" if document.form == "article" else document.form,
        }
        head = "\n".join(f"{name}: {value[:200]}" for name, value in about.items() if value)
        text = part.numbered.shown
        sections = [tagged("source", f"{head}\n\n{text}".strip())]
        if part.pictures:
            sections.append(instructions("pictures"))
        elif self._parts != [part]:
            sections = [tagged("context", self._context()), *sections, instructions("part")]
        if self._steer:
            sections.append(tagged("steer", self._steer))
        return Prompt(
            purpose="read",
            system=with_conventions(instructions("read"), self._conventions),
            text="\n\n".join(sections),
            pictures=part.pictures,
            source=document.path,
            max_tokens=min(16_000, 6_000 + size(text) + 2_000 * len(part.pictures)),
            most_items=len(part.numbered),
            hint=self._hint,
        )

    def _context(self) -> str:
        blocks = self._document.blocks
        opening = next((block.text for block in blocks if block.kind == "paragraph"), "")
        headings = "; ".join(block.text for block in blocks if block.kind == "heading")
        return f"{opening[:CONTEXT_CHARACTERS]}\n\nHeadings: {headings[:CONTEXT_CHARACTERS]}"

    def _joined(self, replies: list[tuple[Part, PartReply]]) -> Reading:
        """Joins the parts' replies. `checked` later merges the topics that several name."""
        first = replies[0][1]
        topics = [
            Topic(topic.name, topic.kind, tuple(topic.aliases), main=topic.main and reply is first)
            for _, reply in replies
            for topic in reply.topics
        ]
        claims = [
            _filed(claim, topics) for part, reply in replies for claim in _claims(part, reply)
        ]
        editor = self._client.endpoint.model
        # A small model may answer with a sentence or a number where a name was asked for.
        cite, author, scope = (
            name.strip() if len(name.split()) <= LONGEST_NAME and not name.isdigit() else ""
            for name in (first.cite, first.author, first.scope)
        )
        most = 5 // len(replies) or 1
        takeaways = (x for part, reply in replies for x in _takeaways(part, reply)[:most])
        return Reading(
            editor,
            first.title,
            first.summary,
            tuple(topics),
            tuple(claims),
            scope,
            author=author,
            short_name=cite or shortened(first.title or self._document.title, 30),
            takeaways=tuple(dict.fromkeys(takeaways)),
        )


def _is_comparable(part: Part, reply: PartReply) -> bool:
    """Tells whether a reply is in its source's language, so that their words can be compared."""
    said = [reply.summary, *(claim.text for claim in reply.claims)]
    return bool(part.blocks) and part.numbered.is_language_of(said)


def _takeaways(part: Part, reply: PartReply) -> list[str]:
    """Leaves out those that have few of the source's words, and so are made up."""
    if not _is_comparable(part, reply):
        return reply.takeaways
    known = {*terms_in(part.numbered.shown)}
    terms = ((each, {*terms_in(each)}) for each in reply.takeaways)
    return [each for each, own in terms if len(own & known) > max(1, LEAST_SUPPORT * len(own))]


def _claims(part: Part, reply: PartReply) -> list[Claim]:
    if isinstance(reply, PictureReply):
        return [
            Claim(x.text, x.quote, tuple(x.topics), "", x.defines, x.page or None, False, x.date)
            for x in reply.claims
        ]
    is_comparable, claims = _is_comparable(part, reply), []
    for x in reply.claims:
        point = Claim(x.text.strip(), "", tuple(x.topics), defines=x.defines, date=x.date)
        claims += quoted(point, x.sentences, part, is_comparable)
    return claims


def _filed(claim: Claim, topics: Sequence[Topic]) -> Claim:
    """Files a claim that has no known topic under those that it names, or else the main one."""
    known = {name_key(name) for topic in topics for name in (topic.name, *topic.aliases)}
    if not known.isdisjoint(map(name_key, claim.topics)):
        return claim
    names = [*filter(named_in(claim.text), (topic.name for topic in topics))]
    names = names or [topic.name for topic in topics if topic.main]
    return replace(claim, topics=tuple(names), defines=False)
