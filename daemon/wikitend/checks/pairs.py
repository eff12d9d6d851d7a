"""Finds pairs of statements that may disagree: certainly by the rules, or doubtfully.

Claims meet each other when a source is read. Lint adds the user's own words, and picks the doubtful
pairs for a model, whose verdicts are kept by the two texts so that none is paid for twice.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from itertools import chain, combinations
from pathlib import Path

from msgspec import Struct, msgpack
from msgspec.structs import replace

from wikitend.catalog import NoteRow
from wikitend.checks.check import Memo, Scope
from wikitend.checks.note_readings import read_notes
from wikitend.checks.own_words import sentences_on, subject_of
from wikitend.checks.second_core import SharedWork
from wikitend.core import layout
from wikitend.core.claim import DISPUTING, Statement, Verdict
from wikitend.core.durable_store import Records
from wikitend.core.plain_text import digest_of
from wikitend.editors.offline.compare import attributes_of, compare, doubt, may_differ
from wikitend.pages.memory_page import topics_overlap
from wikitend.plans.view import WikiView
from wikitend.text.names import name_key

Dispute = tuple[Statement, Verdict, Statement]
About = tuple[str, Statement]  # A statement after its subject.

_MOST_ALIKE = 30  # Wordings of one attribute of one thing. More come from a template.
_CANDIDATES = 3
_FEWEST_FOR_A_CHILD = 150  # Pages, or subjects.
LEAST_DOUBT = 0.3


class Pair(Struct, frozen=True):
    first: Statement
    second: Statement
    doubt: float = 1.0

    @property
    def key(self) -> str:
        return " ".join(sorted((mark(self.first), mark(self.second))))


def mark(said: Statement) -> str:
    """Names a statement by its words, wherever it stands."""
    return digest_of(said.claim.topic, said.claim.text)[:16]


def judged_pairs(view: WikiView) -> Records[Verdict]:
    """Opens a model's verdicts, by a pair's key. Each has a mark as `first`, and no `second`."""
    return Records(view.root, "judged", Verdict)


def own_disputes(view: WikiView, scope: Scope) -> list[Dispute]:
    """Finds the disputes in which at least one side is in the user's words."""
    judged = judged_pairs(view).all()
    found = [
        (pair.first, verdict, pair.second)
        for pair, verdict in _by_rule(view, scope)
        if pair.key not in judged
    ]
    if disputed := {key: v for key, v in judged.items() if v.relation in DISPUTING}:
        readings = read_notes(view, scope).by_note
        own = _own_on(view, {path: None for path in readings if readings[path].asserts})
        found += _by_model(view, list(chain(*own.values())), disputed)
    apply_together = _scope_test(view)
    return [dispute for dispute in found if apply_together(dispute[0], dispute[2])]


def _scope_test(view: WikiView) -> Callable[[Statement, Statement], bool]:
    """Gives a test that fails for memories of two topics, since each holds only in its own."""
    topics = view.catalog.memory_pages()
    return lambda a, b: topics_overlap(topics.get(a.path, ""), topics.get(b.path, ""))


def _own_on(
    view: WikiView, pages: Mapping[str, Collection[int] | None]
) -> dict[str, list[Statement]]:
    """Lists the user's claims on each page, and their sentences in these paragraphs, or in all."""
    with view.catalog.one_state():
        notes = list(filter(None, map(view.catalog.note, filter(layout.is_page, pages))))
        jobs = [(note, pages[note.path]) for note in notes]
        reading = SharedWork(partial(_sentences_of, view.root), jobs, _FEWEST_FOR_A_CHILD)
        claims = {path: view.catalog.knowledge.statements_on(path) for path in pages}
    own = {p: [s for s in said if s.is_users and not s.superseded] for p, said in claims.items()}
    for note, sentences in zip(notes, reading.results(), strict=True):
        own[note.path] += sentences
    return own


def _sentences_of(
    root: Path, jobs: list[tuple[NoteRow, Collection[int] | None]]
) -> list[list[Statement]]:
    return [sentences_on(root, *job) for job in jobs]


def _by_rule(view: WikiView, scope: Scope) -> Iterator[tuple[Pair, Verdict]]:
    """Yields the disputes that rules find, among statements on one attribute of one subject."""
    groups = _by_subject(view, scope)
    versions = {key: hashlib.sha256(msgpack.encode(told)).digest() for key, told in groups.items()}
    memo = Memo(view, "disputes 1" if scope is None else "", versions, list[tuple[Pair, Verdict]])
    comparing = SharedWork(
        _disputes_in_each, map(groups.__getitem__, memo.unread), _FEWEST_FOR_A_CHILD
    )
    found = memo.completed(comparing.results())
    yield from dict(chain(*found.values())).items()


def _by_subject(view: WikiView, scope: Scope) -> dict[str, list[About]]:
    """Lists, by its key, the statements on each subject that the user and another speak of."""
    readings = read_notes(view, scope).by_note
    # Claims count twice, as one page may hold rivals.
    pages = Counter(chain(*((*r.subjects, *2 * r.claim_subjects) for r in readings.values())))
    claims = [
        (name, said)
        for told in view.catalog.knowledge.contributions_named(pages)
        for name in (told.topic.name, *told.topic.aliases)
        if name_key(name) in pages
        for said in told.statements
        if not (said.corrected or said.superseded)
    ]
    # Only what two pages speak of can be disputed, so most pages need no close reading.
    shared = {key for key, count in pages.items() if count > 1} | {name_key(n) for n, _ in claims}
    wanted = {
        path: keys
        for path, reading in readings.items()
        if (keys := shared.intersection((*reading.subjects, *reading.claim_subjects)))
    }
    versions = {
        path: version + digest_of(*sorted(wanted[path])).encode()
        for path, version in sorted(view.catalog.lint.versions(wanted).items())
    }
    memo = Memo(view, "own words 2" if scope is None else "", versions, list[About])
    paragraphs = {
        path: {at for key in wanted[path] for at in readings[path].subjects.get(key, ())}
        for path in memo.unread
    }
    own = memo.completed(
        [(subject_of(said), said) for said in told] for told in _own_on(view, paragraphs).values()
    )
    groups: dict[str, list[About]] = defaultdict(list)
    for subject, said in chain(*own.values(), claims):
        if (key := name_key(subject)) in shared:
            groups[key].append((subject, said))
    return {key: told for key, told in groups.items() if len(told) > 1 and told[0][1].is_users}


def _disputes_in_each(groups: list[list[About]]) -> list[list[tuple[Pair, Verdict]]]:
    return [list(_disputes_among(told)) for told in groups]


def _disputes_among(told: list[About]) -> Iterator[tuple[Pair, Verdict]]:
    alike: dict[str, list[Statement]] = defaultdict(list)
    for subject, said in told:
        for attribute in sorted(attributes_of(said, subject)):
            alike[attribute].append(said)
    pairs = (
        Pair(a, b)
        for listed in alike.values()
        if 1 < len(listed) <= _MOST_ALIKE
        for a, b in combinations(sorted(listed, key=lambda said: said.id), 2)
        if a.is_users or b.is_users
    )
    for pair in dict.fromkeys(pairs):
        verdict = compare(pair.first, pair.second)
        if verdict and verdict.relation in DISPUTING:
            is_turned = verdict.first != pair.first.address
            yield (Pair(pair.second, pair.first) if is_turned else pair), verdict


def _by_model(
    view: WikiView, own: list[Statement], disputed: Mapping[str, Verdict]
) -> Iterator[Dispute]:
    """Finds the statements again that a model's verdicts are about."""
    marks = {each for key in disputed for each in key.split()}
    involved = {mark(said): said for said in own if mark(said) in marks}
    similar = view.catalog.knowledge.similar(list(involved.values()), 4 * _CANDIDATES)
    claims = {mark(claim): claim for listed in similar for claim in listed}
    subjects = {name_key(subject_of(said)) for said in involved.values()}
    for told in view.catalog.knowledge.contributions_named(subjects):
        claims |= {mark(said): said for said in told.statements if not said.superseded}
    standing = claims | involved
    for key, verdict in disputed.items():
        ends = sorted(key.split(), key=lambda end: end != verdict.first)
        if standing.keys() >= {*ends} and not involved.keys().isdisjoint(ends):
            first, second = (standing[end] for end in ends)
            yield first, replace(verdict, first=first.address, second=second.address), second


def doubtful_pairs(view: WikiView, with_sources: bool) -> list[Pair]:
    """Lists the pairs that a model has yet to judge, the likeliest disputes first.

    One side of each is in the user's words or, `with_sources`, from a source that was read offline.
    A model that read a source has compared its claims already.
    """
    readings = read_notes(view, None).by_note
    offline = {s.path for s in view.catalog.knowledge.sources() if s.editor == "offline"}
    offline &= readings.keys() if with_sources else set()
    pages = offline.union(path for path, reading in readings.items() if reading.asserts)
    versions = {
        path: version + bytes([path in offline])
        for path, version in view.catalog.lint.versions(pages).items()
    }
    memo = Memo(view, "doubts 2", versions, list[Pair])
    own = _own_on(view, {path: None for path in memo.unread if readings[path].asserts})
    with view.catalog.one_state():
        doubts = [_doubts(view, path, own.get(path, []), path in offline) for path in memo.unread]
    by_page = memo.completed(doubts)
    pairs = [pair for pair, _ in _by_rule(view, None)]
    pairs += sorted(
        (pair for listed in by_page.values() for pair in listed), key=lambda p: (-p.doubt, p.key)
    )
    apply_together = _scope_test(view)
    unjudged = {p.key: p for p in reversed(pairs) if apply_together(p.first, p.second)}
    for key in judged_pairs(view).get_many(unjudged):
        del unjudged[key]
    return list(reversed(unjudged.values()))


def _doubts(view: WikiView, path: str, own: list[Statement], with_claims: bool) -> list[Pair]:
    knowledge, statements = view.catalog.knowledge, list(own)
    if with_claims:
        claims = (s for s in knowledge.statements_on(path) if not (s.corrected or s.superseded))
        statements += [said for said in claims if may_differ(said)]
    if not statements:
        return []
    settled = {frozenset(v.ends) for _, v in knowledge.verdicts(s.address for s in statements)}
    pairs = (
        Pair(said, other, doubt(said, other))
        for said, others in zip(statements, knowledge.similar(statements, _CANDIDATES), strict=True)
        for other in others
        if frozenset((said.address, other.address)) not in settled
    )
    return [pair for pair in pairs if pair.doubt >= LEAST_DOUBT]
