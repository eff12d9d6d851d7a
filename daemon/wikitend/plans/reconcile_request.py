"""Chooses the names and claims of the wiki that an editor compares a new source with.

The lists are short, so that the editor's work does not grow with the wiki.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from msgspec import json
from msgspec.structs import replace

from wikitend.core import layout
from wikitend.core.caches import one_request
from wikitend.core.claim import Reading, Statement, Topic
from wikitend.core.reconcile import (
    Comparison,
    NameQuestion,
    PageBrief,
    ReconcileRequest,
)
from wikitend.editors.offline import OfflineEditor
from wikitend.editors.offline.compare import may_differ
from wikitend.pages.evidence import Contribution
from wikitend.pages.facts import choose_facts
from wikitend.plans.placement import existing_page
from wikitend.plans.view import WikiView
from wikitend.privacy.gate import Gate
from wikitend.text.names import name_key
from wikitend.text.terms import term_overlap

CANDIDATES = 5
LEAST_CHARACTERS, MOST_CHARACTERS = 6_000, 60_000  # What a model is shown of the wiki.
MOST_NAME_QUESTIONS = 12
PAGES_A_NAME = 3


@dataclass(frozen=True)
class _Subject:
    """A topic of the new source, with what the wiki already has on it."""

    topic: Topic
    page: str | None
    peers: list[Contribution]  # What other sources say under its name.
    own: tuple[Statement, ...]


@one_request()
def reconcile_request_for(
    view: WikiView,
    gate: Gate,
    reading: Reading,
    statements: Sequence[Statement],
    judged: Container[str],
    source_length: int | None,
) -> ReconcileRequest:
    """Builds the request. For a model, `source_length` is given, and limits the request's size."""
    if not statements:
        return ReconcileRequest(reading.title)
    view = view.with_pages({statements[0].path: None})
    subjects = [_subject(view, topic, statements) for topic in reading.topics]
    unjudged = [said for said in statements if said.id not in judged]
    if source_length is None:
        comparisons = _comparisons(view, subjects, list(filter(may_differ, unjudged)))
        return ReconcileRequest(reading.title, comparisons=tuple(comparisons))

    comparisons = _comparisons(view, subjects, unjudged)
    subjects.sort(key=lambda subject: (not subject.topic.main, -len(subject.own)))
    unnamed = (_name_question(gate, view, each, comparisons) for each in subjects if not each.page)
    names = tuple(islice(filter(None, unnamed), MOST_NAME_QUESTIONS))
    characters = min(max(LEAST_CHARACTERS, source_length * 3 // 5), MOST_CHARACTERS)
    budget = _Budget(characters - len(json.encode(names)) * 2 // 3)
    pairs = _likeliest_first(gate, comparisons)
    by_rule = OfflineEditor().reconcile(
        ReconcileRequest(reading.title, comparisons=tuple(comparisons))
    )
    flagged = {frozenset(verdict.ends) for verdict in by_rule.verdicts}
    # The budget goes to what the rules flag, then to the likeliest pairs.
    suspects = [(new, old) for new, old in pairs if {new.address, old.address} in flagged]
    chosen = set(filter(budget.affords, suspects))
    chosen |= {pair for pair in pairs if budget.affords(pair)}
    asked = (
        Comparison(each.new, tuple(old for old in each.candidates if (each.new, old) in chosen))
        for each in comparisons
    )
    return ReconcileRequest(
        reading.title,
        names,
        tuple(each for each in asked if each.candidates),
    )


class _Budget:
    """Each statement is sent once, however often it is asked about."""

    def __init__(self, characters: int) -> None:
        self._characters, self._spent = characters, 0
        self._sent: set[str] = set()

    def affords(self, statements: Iterable[Statement]) -> bool:
        unsent = {said.address: said for said in statements if said.address not in self._sent}
        cost = sum(len(said.claim.text) + 20 for said in unsent.values())
        if self._spent + cost > self._characters:
            return False
        self._spent += cost
        self._sent |= unsent.keys()
        return True


def _subject(view: WikiView, topic: Topic, statements: Sequence[Statement]) -> _Subject:
    peers = view.contributions_like(topic)
    own = tuple(said for said in statements if topic.name in said.claim.topics)
    return _Subject(topic, existing_page(view, topic, peers), peers, own)


def _comparisons(
    view: WikiView, subjects: Sequence[_Subject], statements: Sequence[Statement]
) -> list[Comparison]:
    """Pairs each new statement with the like ones in the wiki, under the same topic names."""
    found = view.catalog.knowledge.similar(statements, CANDIDATES)
    linked: dict[str | None, list[Contribution]] = defaultdict(list)
    for said in view.linked_topics(old.path for alike in found for old in alike):
        linked[view.page_of(said)].append(said)
    names = {
        (said.source, said.topic.name): each.topic.name
        for each in subjects
        for said in (linked[each.page] if each.page else view.without_page(each.peers))
    }

    def renamed(old: Statement) -> Statement:
        topics = tuple(names.get((old.path, name), name) for name in old.claim.topics)
        return replace(old, claim=replace(old.claim, topics=topics))

    comparisons = (
        # The same wording is one fact without any verdict.
        Comparison(new, tuple(renamed(old) for old in alike if old.claim.text != new.claim.text))
        for new, alike in zip(statements, found, strict=True)
    )
    return [each for each in comparisons if each.candidates]


def _likeliest_first(
    gate: Gate, comparisons: Sequence[Comparison]
) -> list[tuple[Statement, Statement]]:
    scored = []
    for each in comparisons:
        for old in filter(gate.allows, each.candidates):
            overlap = term_overlap(each.new.claim.text, old.claim.text)
            same_topic = not {*old.claim.topics}.isdisjoint(each.new.claim.topics)
            score = overlap + 0.25 if same_topic else overlap
            if score >= 0.4:
                scored.append((score, each.new, old))
    return [(new, old) for _, new, old in sorted(scored, key=lambda row: -row[0])]


def _name_question(
    gate: Gate, view: WikiView, subject: _Subject, comparisons: Sequence[Comparison]
) -> NameQuestion | None:
    """Offers the pages that share a word of its name, or whose definition is like its own."""
    if not subject.own:
        return None
    definition = next(
        (
            said
            for said in subject.own
            if said.claim.defines and said.claim.topic == subject.topic.name
        ),
        subject.own[0],
    )
    alike = [old for each in comparisons if each.new == definition for old in each.candidates]
    pages = sorted(view.pages_of(old for old in alike if old.claim.defines))
    keys = [name_key(name).split() for name in (subject.topic.name, *subject.topic.aliases)]
    words = {word for key in keys for word in key}
    named = [
        (len(words & set(n.key.split())) / len(words | set(n.key.split())), n.path)
        for n in view.names(words)
    ]
    pages += [path for share, path in sorted(named, reverse=True) if share >= 0.3]
    shown = [page for page in dict.fromkeys(pages) if layout.is_page(page) and gate.visible(page)]
    briefs = tuple(_brief(gate, view, page) for page in shown[:PAGES_A_NAME])
    return NameQuestion(subject.topic, definition.claim.text[:200], briefs) if briefs else None


def _brief(gate: Gate, view: WikiView, page: str) -> PageBrief:
    title, *aliases = (name.name for name in view.names_of(page))
    lead = choose_facts(view.dossier_of(page), title).lead
    said = lead.statement.claim.text[:200] if lead and gate.allows(lead.statement) else ""
    return PageBrief(page, title, tuple(aliases[:4]), said)
