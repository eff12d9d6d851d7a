"""Carries the user's edits to the pages that depend on them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from wikitend.core import actions, kinds, layout
from wikitend.core.claim import Topic
from wikitend.core.decision import IGNORED, NEVER_PAGE
from wikitend.markdown.blocks import blocks_of, plain, words
from wikitend.markdown.links import name_of
from wikitend.markdown.splice import Page
from wikitend.pages.claim_block import shown
from wikitend.pages.decisions_note import revoke
from wikitend.pages.dossier import OPENING
from wikitend.pages.draft import Draft
from wikitend.pages.evidence import evidence_in
from wikitend.plans.ingest import place_topics
from wikitend.plans.links import linking_to, mend_pages
from wikitend.plans.page_changes import ban, bind, carry_decisions, write_verdicts
from wikitend.plans.retract import ignore, plan_forget
from wikitend.plans.topic_pages import follow_title, sync_topic_pages
from wikitend.plans.user_deletions import addresses_in, removed_blocks
from wikitend.plans.view import WikiView
from wikitend.text.names import name_key


def pages_gone(view: WikiView, draft: Draft, paths: Collection[str]) -> list[str]:
    """Returns the pages that these edits show to be deleted. The draft is left as it is."""
    dead_links = mend_pages(view, draft.blank(), _dependants(view, paths), following=True)
    return _gone(view, paths, dead_links)


def plan_follow(view: WikiView, draft: Draft, paths: Collection[str]) -> None:
    """Brings the wiki in line with the notes at `paths`, which the user changed or deleted."""
    dependants, mended = _dependants(view, paths), draft.blank()
    dead_links = mend_pages(view, mended, dependants, following=True)
    gone = [path for path in _gone(view, paths, dead_links) if path in paths]
    were: dict[str, str | None] = {
        path: text for path in {*paths, *gone} if (text := _earlier_source_page(view, path, gone))
    }
    for path in gone:
        _respect_deletion(view, draft, path, were.get(path))
    for path in sorted(view.catalog.absent(paths) - were.keys()):  # It may have been renamed.
        follow_title(view, draft, path, view.edits.earlier_texts.get(path, ""))
    carry_decisions(view, draft, {path: were[path] for path in gone if path in were})
    stale = {path for path in dependants if _is_out_of_step(view, draft, path)}
    stale |= {path for path in mended.changed if _ids(mended.read(path)) != _ids(draft.read(path))}
    stale |= {path for path, _ in dead_links} | (view.edits.without_history & dependants)
    stale |= _welcome_topic_pages(view, draft, {*paths} & dependants)
    for path in sorted(view.edits.returned_pages.keys() & dependants):
        if view.edits.returned_pages[path].was_forgotten:
            plan_forget(view, draft, path)
        else:
            stale |= take_source_back(view, draft, path)
            were[path] = None
    # Git has these as they stand: the user committed them, or they have returned from a sync.
    seen_changing = {row.path for row in view.catalog.knowledge.unfollowed() if row.since}
    stale |= set(filter(None, map(view.page_of, view.linked_topics(seen_changing - were.keys()))))
    if stale or were:
        mend_pages(view, draft, filter(view.catalog.knowledge.source, dependants), following=True)
        sync_topic_pages(view, draft, filter(layout.is_page, stale), were=were)
        mend_pages(view, draft, dependants, following=True)
    else:
        removed_blocks(view, draft)
        # The footnotes of a deleted line go with it.
        mend_pages(view, draft, mended.changed, following=True)
    changed = [*gone, *sorted(were), *sorted(stale), *sorted(seen_changing)]
    subject = layout.stem(changed[0]) if changed else "your edits"
    details = "You deleted it, so it will not come back." if gone else "Pages follow your edit."
    if len(gone) > 1:
        subject += f" and {len(gone) - 1} more"
    draft.describe(actions.FOLLOW, subject, details)


def take_source_back(view: WikiView, draft: Draft, path: str) -> set[str]:
    """Makes a source page that has returned count again. Returns its topics' pages, to sync."""
    evidence = evidence_in(path, draft.read(path) or "")
    if not evidence.source:
        return set()
    for digest in (evidence.source.digest, *evidence.source.earlier):
        revoke(draft, IGNORED, digest)
    after = view.with_pages(draft.changed)
    pages = set(filter(None, map(after.page_of, evidence.contributions)))
    unplaced = after.without_page(evidence.contributions)
    topics = [said.topic for said in unplaced]
    placed = place_topics(view, draft, path, topics, evidence.statements, {})
    for said in unplaced:
        bind(draft, [said], placed.get(said.topic.name))
    if returned := view.edits.returned_pages.get(path):
        write_verdicts(
            view, draft, path, [v for v in returned.verdicts if v not in evidence.verdicts]
        )
    carry_decisions(view, draft)
    return pages | {*placed.values()}


def _welcome_topic_pages(view: WikiView, draft: Draft, paths: Iterable[str]) -> set[str]:
    """Ties topic pages that were taken for deleted, and are back, to their sources again."""
    returned = set()
    for path in sorted(filter(layout.is_page, paths)):
        for topic in _topics_left_behind(view, draft, path):
            for key in {name_key(topic.name), *(name.key for name in view.names_of(path))}:
                revoke(draft, NEVER_PAGE, key)
            after = view.with_pages(draft.changed)
            bind(draft, after.without_page(after.contributions_like(topic)), path)
            returned.add(path)
    return returned


def _topics_left_behind(view: WikiView, draft: Draft, path: str) -> Iterator[Topic]:
    """Finds the pageless topics that a page with no sources was for, or was merged from."""
    page = Page(draft.read(path) or "")
    ours = [piece for piece in page.blocks(kinds.ON_TOPIC_PAGE) if piece.ours]
    if not ours or view.contributions_to(path):
        return
    cited = view.statements(
        address for piece in ours for address in page.footnotes.cited(piece.text)
    )
    topics = Counter(name for said in cited.values() for name in said.claim.topics)
    names = [name.name for name in view.names_of(path)]
    for name in (
        *names,
        *(name for name, count in topics.items() if count == max(topics.values())),
    ):
        topic = Topic(name, "concept")
        peers = view.contributions_like(topic)
        if view.without_page(peers) == peers and (
            peers or name_key(name) in view.decisions.all(NEVER_PAGE)
        ):
            yield topic


def _ids(text: str | None) -> list[str]:
    return [piece.id for piece in blocks_of(text or "")]


def _dependants(view: WikiView, paths: Collection[str]) -> set[str]:
    return set(filter(view.catalog.exists, {*paths, *linking_to(view, paths)}))


def _gone(
    view: WikiView, paths: Collection[str], dead_links: Iterable[tuple[str, str]]
) -> list[str]:
    """Returns the pages that dead links led to, and the source pages that nothing linked to."""
    knowledge, targets = view.catalog.knowledge, {target for _, target in dead_links}
    absent = {path for path in paths if not view.catalog.exists(path)}
    names = {name_of(target) for target in targets}
    gone = {f"{target}.md" for target in targets if layout.is_page(f"{target}.md")}
    gone |= {path for path in absent if name_of(path) in names}
    gone |= {
        row.path
        for row in knowledge.unfollowed()
        if row.path in absent and row.digest and not knowledge.sources_like(digest=row.digest)
    }
    return sorted(gone)


def _earlier_source_page(view: WikiView, path: str, gone: Collection[str]) -> str:
    """Returns the last committed text of a source page that has changed or been deleted."""
    knowledge = view.catalog.knowledge
    if path not in gone and not knowledge.source(path):
        return ""
    text = view.edits.earlier_texts.get(path, "")
    if not (source := evidence_in(path, text).source):
        return ""
    # By its file too: an old copy that is saved over the page has an earlier digest.
    others = knowledge.sources_like(source.raw, source.digest) if path in gone else ()
    has_moved = any(each.digest == source.digest or each.raw == source.raw for each in others)
    return "" if has_moved else text


def _respect_deletion(view: WikiView, draft: Draft, path: str, source_page: str | None) -> None:
    """Records that a deleted page is not to be made again."""
    if source := evidence_in(path, source_page or "").source:
        ignore(view, draft, source)
    elif layout.is_page(path):
        linking = view.catalog.knowledge.contributions_linking(path)
        names = [said.topic.name for said in linking if not view.page_of(said)]
        # Its sources may have gone in the meantime, and others may come.
        was_topic = addresses_in(view.edits.earlier_texts.get(path), kinds.COPIES) and not linking
        ban(draft, [layout.stem(path)] if was_topic else names)


def _is_out_of_step(view: WikiView, draft: Draft, path: str) -> bool:
    """Tells whether a fact of ours no longer says what the claim behind it does."""
    facts = [piece for piece in blocks_of(draft.read(path) or "") if piece.kind in kinds.COPIES]
    cited = {piece: kinds.CLAIM + piece.address[1:] for piece in facts if piece.address != OPENING}
    found = view.catalog.knowledge.statements(cited.values()) if cited else {}
    return any(
        piece.ours
        for piece, address in cited.items()
        if not (said := found.get(address))
        or said.superseded
        or words(plain(shown(said.claim))) != words(plain(piece.body))
    )
