"""Reads a source without a model. Passages are selected, and never reworded."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from wikitend.core.claim import MOST_TOPICS, Claim, Reading, Topic
from wikitend.core.document import Document
from wikitend.core.key_term import KeyTerm
from wikitend.editors.offline.selection import Selection
from wikitend.editors.offline.topics import (
    KnownTopic,
    Uses,
    is_worth_a_mention,
    subject_among,
    topic_for,
)
from wikitend.text.key_terms import Analysis, analysed
from wikitend.text.language import Lexicon, lexicon_named
from wikitend.text.names import name_key
from wikitend.text.phrases import without_padding
from wikitend.text.sentences import leads_in

EDITOR = "offline"
_MOST_TOPICS = 10
_FOR_TOPIC, _FOR_SUBJECT, _FOR_WANTED = 4, 10, 6  # The most passages of one source.
_LEAST_FOR_SUBJECT = 3
_WORTH_IN_PASSING = 0.2
_LONGEST_SUMMARY = 480


@dataclass(frozen=True)
class Surroundings:
    """What the wiki knows that bears on one source."""

    analysis: Analysis  # Of the source itself.
    other_uses: Uses = lambda key: ()
    known: Sequence[KnownTopic] = ()


def alone(document: Document) -> Surroundings:
    """Returns the surroundings of a source in an empty wiki."""
    return Surroundings(analysed(document))


def read_offline(document: Document, surroundings: Surroundings) -> Reading:
    """Keeps a source's gist, and its passages about each topic that has or earns a page."""
    filing = _Filing(document, surroundings.analysis)
    for topic, term, is_wanted in _topics(surroundings, filing.selection.language):
        if document.private:  # By an alias, a shared source would join a page that this one names.
            topic = replace(topic, aliases=())
        if topic.main:
            filing.file_subject(topic, term)
        elif is_wanted or len(filing.topics) < _MOST_TOPICS:
            filing.file(topic, term, is_wanted)
    filing.add(filing.selection.gist, None)
    summary = _summary(document, filing)
    return Reading(EDITOR, document.title, summary, tuple(filing.topics), filing.claims())


def claims_about(page: KnownTopic, document: Document, analysis: Analysis) -> tuple[Claim, ...]:
    """Returns a source's best passages about one topic, for a page that is being gathered."""
    topic, term = _as_topic(page), _term_for(page, analysis.terms, lexicon_named(analysis.language))
    is_subject = term.as_subject and term.rank == 0
    is_mentioned = page.is_subject and term.is_specific
    if not (is_subject or term.about or is_mentioned or page.is_wanted):
        return ()
    filing = _Filing(document, analysis)
    if is_subject:
        filing.file_subject(topic, term)
    else:
        filing.file(topic, term, page.is_wanted)
    return filing.claims()


def _topics(surroundings: Surroundings, language: Lexicon) -> Iterator[tuple[Topic, KeyTerm, bool]]:
    """Yields each topic with the source's term for it, and whether the user asked for its page."""
    terms, known = surroundings.analysis.terms, surroundings.known
    own = {key: [term] for term in terms for key in (*term.short_names, term.key)}
    pages = {language.term_key(name): page for page in known for name in (*page.aliases, page.name)}

    def uses_of(key: str) -> list[KeyTerm]:
        return [*own.get(key, ()), *surroundings.other_uses(key)]

    subject = subject_among(terms, uses_of)
    for term in sorted(terms, key=lambda term: term is not subject):
        is_subject = term is subject
        found = (
            topic_for(term, is_subject, uses_of, language)
            if is_subject or term.about or is_worth_a_mention(term, uses_of)
            else None
        )
        if not found:
            continue
        topic, is_earned = found
        keys = map(language.term_key, (topic.name, *topic.aliases))
        page = next((pages[key] for key in keys if key in pages), None)
        if page and name_key(topic.name) not in map(name_key, (page.name, *page.aliases)):
            topic = replace(topic, name=page.name)  # Another case or spelling of it.
        if is_earned or (page and _takes(page, term, language)):
            yield replace(topic, main=is_subject), term, bool(page and page.is_wanted)
    for page in known:
        if page.is_wanted:
            yield _as_topic(page), _term_for(page, terms, language), True


def _takes(page: KnownTopic, term: KeyTerm, language: Lexicon) -> bool:
    """Tells whether a page that counting would not have made takes a source's passages."""
    if language.is_general(term.key) or (page.is_name and not (term.is_name or term.is_phrase)):
        return False
    return page.is_page or term.is_marked or term.mentions > 2


def _as_topic(page: KnownTopic) -> Topic:
    return Topic(page.name, "entity" if page.is_name else "concept")


def _term_for(page: KnownTopic, terms: Iterable[KeyTerm], language: Lexicon) -> KeyTerm:
    """Finds the source's term for a page, or else makes one that no passage is about."""
    keys = {language.term_key(name) for name in (page.name, *page.aliases)}
    own = language.term_key(page.name)
    found = (term for term in terms if term.key in keys or own in term.short_names)
    return next(found, KeyTerm(own, page.name))


class _Filing:
    """The passages that are kept of one source, and the topics that each is filed under."""

    def __init__(self, document: Document, analysis: Analysis) -> None:
        self._blocks = document.blocks
        self.selection = Selection(document, analysis)
        self.topics: list[Topic] = []
        self.filed: dict[int, list[str]] = {}  # By the passage's position.
        self.definitions: dict[int, str] = {}

    def file_subject(self, topic: Topic, term: KeyTerm) -> None:
        """Files the whole gist under the subject, or else just the passages that name it."""
        selection = self.selection
        chosen = selection.about(term)[:_FOR_TOPIC]
        if selection.is_all_about(term):
            chosen += selection.gist
        else:
            chosen = [*dict.fromkeys([*chosen, *selection.best(term.named_in)])][:_FOR_SUBJECT]
        least = min(_LEAST_FOR_SUBJECT, len(selection.passages))
        topic = replace(topic, main=len(set(chosen)) >= least or term.is_defined)
        self._define(topic, term.definition if term.is_defined else term.introduction)
        self.add(chosen, topic)

    def file(self, topic: Topic, term: KeyTerm, is_wanted: bool) -> None:
        """Files a topic's best passages. One that the user wants also takes those that name it."""
        if any(name_key(other.name) == name_key(topic.name) for other in self.topics):
            return
        selection = self.selection
        chosen = selection.about(term)[:_FOR_TOPIC]
        chosen = chosen or selection.best(term.named_in, _WORTH_IN_PASSING)[:1]
        if is_wanted:
            naming = selection.best([*term.named_in, *selection.naming(topic.name)])
            chosen = [*dict.fromkeys([*chosen, *naming])][:_FOR_WANTED]
        is_introduced = term.is_marked and not term.is_defined
        self._define(topic, term.introduction if is_introduced else term.definition)
        self.add(chosen, topic)

    def _define(self, topic: Topic, at: int | None) -> None:
        if at is not None and at not in self.definitions:
            self.definitions[at] = topic.name
            self.filed[at] = [topic.name, *self.filed.get(at, [])][:MOST_TOPICS]

    def add(self, positions: Iterable[int], topic: Topic | None) -> None:
        for at in positions:
            names = self.filed.setdefault(at, [])
            if topic and topic.name not in names and len(names) < MOST_TOPICS:
                names.append(topic.name)
        if topic and any(topic.name in names for names in self.filed.values()):
            self.topics.append(topic)

    def claims(self) -> tuple[Claim, ...]:
        """Returns what was filed, but for an item that leads in to nothing that was kept."""
        passages = self.selection.passages
        led_in = {passages[at].context for at in self.filed}
        return tuple(
            Claim(
                text=passage.text,
                quote=passage.text,
                topics=tuple(names),
                section=passage.section,
                defines=at in self.definitions,
                page=block.page,
                date=block.time[:10],
                form=passage.form,
                context=passage.context,
                language=block.language,
            )
            for at, names in sorted(self.filed.items())
            for passage, block in [(passages[at], self._blocks[passages[at].position])]
            if passage.form != "sentence" or passage.text in led_in or not leads_in(passage.text)
        )


def _summary(document: Document, filing: _Filing) -> str:
    """Takes the author's description, else the subject's definition, else an early passage."""
    language = filing.selection.language
    titled = (without_padding([word], language) for word in language.words(document.title))
    # A description that shares no word with the title is the whole site's.
    if set(map(language.key, titled)) & set(language.key(document.description).split()):
        return document.description
    subjects = [topic.name for topic in filing.topics if topic.main]
    defining = [at for at, name in filing.definitions.items() if name in subjects]
    for at in (*defining, *sorted(filing.filed)):
        passage = filing.selection.passages[at]
        if passage.form == "sentence" and (passage.run is None or at in defining):
            return passage.text
    first = next((block.text for block in document.blocks if block.kind == "paragraph"), "")
    return document.description or (first if len(first) <= _LONGEST_SUMMARY else "")
