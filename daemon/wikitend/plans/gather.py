"""Gathers the passages about a topic from all sources, and files them on their source pages."""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from wikitend.core import actions, kinds, layout
from wikitend.core.claim import MOST_TOPICS, Reading, Statement, Topic
from wikitend.core.decision import ADOPTED, NEVER_PAGE, WANTED_PAGE
from wikitend.core.wording import counted
from wikitend.editors.checking import checked
from wikitend.editors.offline import OfflineEditor
from wikitend.editors.offline.reading import claims_about
from wikitend.editors.offline.topics import KnownTopic, topic_called
from wikitend.markdown.splice import Page
from wikitend.pages.claim_block import with_topics
from wikitend.pages.decisions_note import decide, revoke
from wikitend.pages.draft import Draft
from wikitend.pages.evidence import Contribution, EditorKind, Source, evidence_in
from wikitend.pages.page_names import is_tended
from wikitend.pages.source_page import page_language, source_blocks
from wikitend.plans.claim_addresses import addressed, in_source_order, overlap, without_refused
from wikitend.plans.page_changes import bind, open_topic_page, write_verdicts
from wikitend.plans.placement import existing_page, naming_topic
from wikitend.plans.surroundings import analysis_of, known_topics, uses_in
from wikitend.plans.survey import file_of
from wikitend.plans.topic_pages import sync_topic_pages
from wikitend.plans.user_deletions import removed_blocks
from wikitend.plans.view import WikiView
from wikitend.text.language import keys_in_any_language
from wikitend.text.names import name_key, named_in

MOST_SOURCES = 8  # For a page that was earned, so that no ingest's cost grows with the wiki.
MOST_SOURCES_ASKED = 40
_PASSAGES_SEARCHED = 200
_UNTITLED = re.compile(
    r"(?:Untitled|未命名|無題のファイル|Unbenannt|Sans titre|Sin título)(?: \d+)?"
)


@dataclass(frozen=True)
class Gathered:
    """What one source has on a topic, beyond what its page already files there."""

    topic: Topic  # As the source's page lists it, or is to.
    source: Source
    statements: Sequence[Statement]  # All of that page's, old and new, in the source's order.
    found: Container[str]  # The addresses of those that now tell about the topic.

    @property
    def contribution(self) -> Contribution:
        own = tuple(said for said in self.statements if said.address in self.found)
        return Contribution(self.source.path, self.source.title, self.topic, "", own)


def gather_earned(
    view: WikiView, draft: Draft, topic: Topic, listing: Container[str]
) -> list[Gathered]:
    """Looks in the sources that dwell on a topic, but for the source pages `listing` it."""
    known = KnownTopic(topic.name, topic.kind != "concept", topic.aliases, is_subject=topic.main)
    sources = _sources_of(view, _dwelling_on(view, known, 3 * MOST_SOURCES))
    unlisted = [(file, source) for file, source in sources if source.path not in listing]
    return _gathered(view, draft, replace(topic, main=False), known, unlisted[:MOST_SOURCES], [])


def gather_page(
    view: WikiView, draft: Draft, name: str, visible: Callable[[str], bool] | None = None
) -> str | None:
    """Makes or fills the page that was asked for. Returns its path, or None if no source has any.

    For an agent, `visible` says which sources may be looked in. An agent's wish does not
    overrule a ban, and adds nothing to a note of the user's.
    """
    view = view.with_pages(draft.changed)
    topic = _topic_called(view, name)
    peers = view.contributions_like(topic)
    page = existing_page(view, topic, peers)
    is_theirs = page is not None and not is_tended(draft.read(page) or "")
    if visible and (is_theirs or view.decisions.has(NEVER_PAGE, name_key(topic.name))):
        return None
    known = KnownTopic(topic.name, topic.kind != "concept", topic.aliases)
    known = (known_topics(view, [page])[0] if page else known)._replace(is_wanted=True)
    listed = [*(view.contributions_to(page) if page else ()), *view.without_page(peers)]
    files = [*_dwelling_on(view, known, MOST_SOURCES_ASKED), *_mentioning(view, known, visible)]
    sources = _sources_of(view, filter(visible, files))[:MOST_SOURCES_ASKED]
    gathered = _gathered(view, draft, topic, known, sources, listed)
    speaking = (said.source for said in listed if said.statements)
    if not gathered and not any(map(visible or bool, speaking)):
        return None
    if not page:
        contributions = [*listed, *(each.contribution for each in gathered)]
        page = open_topic_page(view, draft, naming_topic(contributions))
    elif is_theirs:
        _invite(view, draft, page, topic)
    title = view.title(page)
    for key in {name_key(title), name_key(topic.name)}:
        revoke(draft, NEVER_PAGE, key)
        decide(draft, WANTED_PAGE, key, f"Keep a page for {title}.")
    bind(draft, view.without_page(listed), page)
    file_gathered(view, draft, gathered, page)
    sync_topic_pages(view, draft, [page])
    count = len({said.source for said in view.contributions_to(page) if said.statements})
    draft.describe(actions.GATHER, title, f"From {counted(count, 'source')}.")
    return page


def file_gathered(view: WikiView, draft: Draft, gathered: Iterable[Gathered], page: str) -> None:
    """Writes what was gathered on the source pages, and compares it with the topic's claims."""
    view = view.with_pages(draft.changed)
    for each in gathered:
        path, own = each.source.path, each.contribution.statements
        source_page = Page(draft.read(path) or "")
        standing = {piece.address: piece for piece in source_page.pieces if piece.id}
        listed = [said.topic for said in evidence_in(path, str(source_page)).contributions]
        reading = Reading("", "", "", (*dict.fromkeys((*listed, each.topic)),), ())
        language = page_language(str(source_page), draft.language)
        blocks = source_blocks(reading, each.statements, {each.topic.name: page}, language)
        for said in own:
            if piece := standing.get(said.address):
                source_page.replace(piece, with_topics(piece, said.claim.topics))
        for at, block in enumerate(blocks):
            is_topic_line = block.address[0] == kinds.TOPIC and each.topic not in listed
            if block.address not in standing and (is_topic_line or block.address in each.found):
                source_page.insert(block, blocks[:at], blocks[at + 1 :])
        others = [s for said in view.contributions_to(page) for s in said.statements]
        draft.write(path, str(source_page))
        new = [said for said in own if said.address not in standing]
        write_verdicts(view, draft, path, OfflineEditor().verdicts_among(new, others))


def _invite(view: WikiView, draft: Draft, note: str, topic: Topic) -> None:
    """Lets facts into a note that is not ours. An empty one in the wiki becomes a topic page."""
    if layout.is_page(note) and is_blank(draft.read(note) or ""):
        open_topic_page(view, draft, replace(topic, kind=_kind_in(view, note, topic)), note)
    else:
        decide(draft, ADOPTED, note, f"Add facts to {layout.stem(note)}.")


def asks_for_page(view: WikiView, path: str) -> bool:
    """Tells whether a note is named, empty and in a topic folder, and so waits to be filled."""
    folders = {layout.ENTITIES, layout.CONCEPTS, *(each.folder for each in view.page_types)}
    is_named = not _UNTITLED.fullmatch(layout.stem(path))
    return is_named and layout.within(path, *folders) and is_blank(view.text(path))


def is_blank(text: str) -> bool:
    """Tells whether a note has nothing but properties and headings."""
    return all(piece.heading or not piece.text.strip() for piece in Page(text).pieces[1:])


def _kind_in(view: WikiView, note: str, topic: Topic) -> str:
    kinds_there = [each.name for each in view.page_types if layout.within(note, each.folder)]
    if len(kinds_there) == 1:
        return kinds_there[0]
    return "entity" if layout.within(note, layout.ENTITIES) else topic.kind


def _topic_called(view: WikiView, name: str) -> Topic:
    """Returns the topic that sources mean by a name: "Yarrow" may be Ida Yarrow."""
    if view.catalog.knowledge.named(name):
        return Topic(name, "concept")
    return topic_called(name, uses_in(view))


def _dwelling_on(view: WikiView, topic: KnownTopic, most: int) -> list[str]:
    keys = {key for name in (topic.name, *topic.aliases) for key in keys_in_any_language(name)}
    return view.catalog.sources_dwelling_on(keys, most)


def _mentioning(
    view: WikiView, topic: KnownTopic, visible: Callable[[str], bool] | None
) -> list[str]:
    passages = view.catalog.passages(
        topic.name,
        _PASSAGES_SEARCHED,
        visible=visible,
        other_names=topic.aliases,
        sources_only=True,
        with_models=False,
    )
    pages = (view.catalog.knowledge.source(passage.path) for passage in passages)
    return [
        (page and file_of(view, page)) or passage.path
        for passage, page in zip(passages, pages, strict=True)
    ]


def _sources_of(view: WikiView, files: Iterable[str]) -> list[tuple[str, Source]]:
    """Returns each of these files that has been read as it is now, with its page."""
    found: dict[str, tuple[str, Source]] = {}
    for path in dict.fromkeys(files):
        file = view.catalog.raw_file(path)
        for source in view.catalog.knowledge.sources_like(digest=file.digest) if file else ():
            found.setdefault(source.path, (path, source))
    return list(found.values())


def _gathered(
    view: WikiView,
    draft: Draft,
    topic: Topic,
    known: KnownTopic,
    sources: Iterable[tuple[str, Source]],
    listed: Sequence[Contribution],
) -> list[Gathered]:
    names = {said.source: said.topic for said in listed}
    found = (
        _from_source(view, draft, names.get(source.path, topic), known, file, source)
        for file, source in sources
    )
    return [each for each in found if each]


def _from_source(
    view: WikiView, draft: Draft, topic: Topic, known: KnownTopic, file: str, source: Source
) -> Gathered | None:
    """Gathers one source's passages on a topic.

    A passage that a claim already rests on is not filed again: that claim gains the topic.
    """
    document = view.catalog.document(file)
    claims = claims_about(known, document, analysis_of(view, document))
    if source.reader != EditorKind.OFFLINE:  # A model has kept what matters on its subject.
        names = (topic.name, *topic.aliases)
        claims = tuple(claim for claim in claims if any(map(named_in(claim.text), names)))
    evidence = evidence_in(source.path, draft.read(source.path) or "") if claims else None
    if not (evidence and evidence.source):
        return None
    standing = evidence.statements
    claims = tuple(replace(claim, topics=(topic.name,)) for claim in claims)
    reading = checked(Reading(source.editor, source.title, "", (topic,), claims), document)
    topic = topic if topic in (said.topic for said in evidence.contributions) else reading.topics[0]
    removed = removed_blocks(view, draft)
    claims = without_refused(view, source.path, reading.claims, standing, removed)
    gaining = {
        said.address: replace(said, claim=replace(claim, topics=(*claim.topics, topic.name)))
        for said in standing
        if topic.name not in (claim := said.claim).topics and len(claim.topics) < MOST_TOPICS
        if not said.superseded and any(overlap(claim, other) for other in claims)
    }
    claims = tuple(c for c in claims if not any(overlap(c, said.claim) for said in standing))
    new = addressed(view, source.path, document, replace(reading, claims=claims), standing)
    taken = {said.address for said in standing}  # Also by a claim that the user has reworded.
    new = [said for said in new if said.address not in taken]
    if not (gaining or new):
        return None
    kept = (gaining.get(said.address, said) for said in standing)
    statements = in_source_order((*kept, *new), lambda said: said.claim, document)
    return Gathered(topic, source, statements, {*gaining, *(said.address for said in new)})
