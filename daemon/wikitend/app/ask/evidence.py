"""Finds what an answer may rest on: whole passages of sources and notes, claims and memories."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import zip_longest

from wikitend.app.ask.items import EvidenceItem, ItemReader
from wikitend.app.ask.subjects import joined_subjects, on_main_subject
from wikitend.app.workspace import Workspace
from wikitend.catalog import Catalog
from wikitend.catalog.passage_ranking import RERANKED
from wikitend.core import layout
from wikitend.core.caches import one_request
from wikitend.core.hit import Filters, FoundPassage
from wikitend.text.names import mentions_in, word_keys
from wikitend.text.terms import terms_in

_MOST_BYTES = 22_000  # More than a model is given, so that an earlier choice can be found again.
_CANDIDATES = 250
_ON_ALL = 5  # Of so many best passages, those that name all the subjects come first.
_MOST_OTHER_NAMES = 6


@dataclass(frozen=True)
class EvidencePassage:
    """A passage as the items that stand in it, in order, without those that the user struck."""

    passage: FoundPassage
    items: tuple[EvidenceItem, ...]
    subject: str = ""  # Which one it is for, if the question has several.
    is_on_subject: bool = True

    @property
    def text(self) -> str:
        return " ".join(item.text for item in self.items)


@one_request()
def gather(ws: Workspace, question: str, gated: bool, topic: str = "") -> list[EvidencePassage]:
    """Returns the best passages first. If `gated`, it keeps to what a model or agent may see."""
    reader = ItemReader(ws, gated)
    evidence: dict[tuple[object, ...], EvidencePassage] = {}
    room = _MOST_BYTES
    for found in _ranked(ws.catalog, question, Filters(topic=topic), reader.may_use):
        passage = reader.shown(found.passage)
        if not passage or _only_its_title_matches(question, passage):
            continue
        key = (passage.path, passage.headings, passage.context, passage.date, passage.text)
        if key not in evidence and (items := reader.items_in(passage)):
            if (room := room - len(passage.text.encode())) < 0:
                break
            evidence[key] = replace(found, passage=passage, items=items)
    return _without_restated(list(evidence.values()))


def _ranked(
    catalog: Catalog, question: str, filters: Filters, visible: Callable[[str], bool]
) -> list[EvidencePassage]:
    """Searches for the question, or for each of its subjects and takes their passages in turn."""

    def search(text: str, reranked: int) -> list[FoundPassage]:
        names = _other_names(catalog, text, visible)
        return catalog.passages(
            text, _CANDIDATES, filters, visible, other_names=names, reranked=reranked
        )

    ranked = search(question, RERANKED)
    subjects = joined_subjects(question, ranked)
    queues = [
        [
            EvidencePassage(passage, (), subject.name)
            for passage in search(subject.question, RERANKED // 2)
            if subject.is_in(passage)
        ]
        for subject in subjects
    ]
    if sum(map(bool, queues)) > 1:
        on_all = [
            EvidencePassage(p, ()) for p in ranked[:_ON_ALL] if all(s.is_in(p) for s in subjects)
        ]
        return on_all + [each for turn in zip_longest(*queues) for each in turn if each]
    on_subject = set(on_main_subject(question, ranked))
    return [EvidencePassage(passage, (), "", passage in on_subject) for passage in ranked]


def _only_its_title_matches(question: str, passage: FoundPassage) -> bool:
    """Tells whether it is a remark on a filed answer, found because the question is the title."""
    is_remark = layout.within(passage.path, layout.SYNTHESES)
    return is_remark and set(terms_in(question)).isdisjoint(terms_in(passage.text))


def _other_names(catalog: Catalog, question: str, visible: Callable[[str], bool]) -> list[str]:
    """Returns the titles of the pages that the question calls by an alias."""
    knowledge, keys = catalog.knowledge, set(word_keys(question))
    names = {name.key: name for name in knowledge.names_among(keys) if name.is_alias}
    pages = dict.fromkeys(names[found.key].path for found in mentions_in(question, names, keys))
    titles = (
        n.name
        for page in filter(visible, pages)
        for n in knowledge.names_of(page)
        if not n.is_alias
    )
    return [*titles][:_MOST_OTHER_NAMES]


def _without_restated(evidence: list[EvidencePassage]) -> list[EvidencePassage]:
    """Leaves out a claim whose own passage is there too, which then stands in the better place."""
    passages = (each for each in evidence if not each.passage.block_id)
    holders = {item.said.id: each for each in passages for item in each.items if item.said.id}
    in_order = (holders.get(each.passage.block_id, each) for each in evidence)
    return list({id(each): each for each in in_order}.values())
