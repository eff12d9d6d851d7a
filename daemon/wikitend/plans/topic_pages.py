"""Brings topic pages in line with the source pages, after a draft has changed those."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from wikitend.core import kinds, layout
from wikitend.core.claim import Statement, address_of
from wikitend.core.decision import IGNORED, PRIVATE_NAME, name_digest
from wikitend.markdown.inert import linkable
from wikitend.markdown.links import heading_key
from wikitend.markdown.properties import first_string, read_properties, with_properties
from wikitend.markdown.splice import Page
from wikitend.pages import topic_page
from wikitend.pages.decisions_note import decide
from wikitend.pages.dossier import source_heading
from wikitend.pages.draft import Draft
from wikitend.pages.evidence import Contribution, evidence_in
from wikitend.pages.facts import Dossier, deserves_page, weightiest_first
from wikitend.pages.page_names import has_guest_heading, is_tended
from wikitend.pages.topic_page import Setting, TopicPage, with_source_retitled
from wikitend.plans.adopt import may_extend
from wikitend.plans.links import link_pages, linking_to, mend_links_to, mend_pages, pages_mentioning
from wikitend.plans.placement import is_wanted
from wikitend.plans.user_deletions import addresses_in, record_removal, removed_blocks, removed_from
from wikitend.plans.view import WikiView
from wikitend.text.names import name_key, word_keys

MOST_RELATED = 8
SOURCES_ASKED_FOR_RELATED = 12


def sync_topic_pages(
    view: WikiView,
    draft: Draft,
    pages: Iterable[str] = (),
    were: Mapping[str, str | None] | None = None,
) -> None:
    """Refreshes `pages` and each topic page that the draft's source pages bear on, then links.

    `were` holds the earlier text of source pages that the user changed, as the catalog lacks it.
    """
    were = were or {}
    removed = removed_blocks(view, draft)
    before, after = view.with_pages(were), view.with_pages(draft.changed)

    def edited() -> dict[str, tuple[str | None, str | None]]:
        paths = {*were, *draft.changed}
        return {p: (were[p] if p in were else draft.original(p), draft.read(p)) for p in paths}

    for path, (was, _) in edited().items():
        follow_title(view, draft, path, was or "")
    recited = {path for path, texts in edited().items() if _loses_citations(path, *texts)}
    # Source pages come first: a claim that a lost one superseded stands again.
    mend_pages(view, draft, (p for p in linking_to(view, recited) if _holds_evidence(view, p)))
    touched = {*_touched(before, after, edited()), *pages}
    gone = {page for page in sorted(touched) if _drop_if_spent(view, draft, before, after, page)}
    gone |= {path for path, (was, text) in edited().items() if was and text is None}
    if gone:  # The claims about a topic that has lost its page go to their source's main subject.
        mend_pages(view, draft, (p for p in linking_to(view, gone) if _holds_evidence(view, p)))
        touched |= _touched(before, after, edited())
    # Their lists of related pages and of sources name what has gone. Not one that has just moved.
    # Prose that cites a lost claim gives way to bullets for its other claims.
    dependants = linking_to(view, gone | recited) - touched
    touched |= {p for p in dependants if layout.is_page(p) and before.sample_of(p)[0]}
    for path, texts in edited().items():
        _hide_names_left_behind(before, after, draft, path, *texts)
    compared = _compared_sources(after, edited())
    for page in sorted(touched - gone):
        _refresh(view, draft, before, after, page, removed, compared)
    mend_links_to(view, draft, gone | recited)
    written = [
        path for path, text in draft.changed.items() if text and not layout.is_bookkeeping(path)
    ]
    new = {path for path in written if _has_new_name(before, after, path)}
    link_pages(view, draft, {*written, *pages_mentioning(view, draft, new)}, new)
    for page in touched:
        if (text := draft.changed.get(page)) and not has_guest_heading(text):
            today = {"updated": draft.now.date()}
            draft.write(page, with_properties(text, today, only_present=True))


def follow_title(view: WikiView, draft: Draft, path: str, was: str) -> None:
    """Puts a source's new title in its headings, as only then are they known to go with it.

    `path` and `was` are the earlier place and text of its page.
    """
    old = [said for said in evidence_in(path, was).statements if said.is_passage]
    now = view.with_pages(draft.changed).statements(said.address for said in old)
    passages = [said for said in now.values() if source_heading(said) != source_heading(old[0])]
    for page in sorted(linking_to(view, {path, passages[0].path})) if passages else ():
        if (text := draft.read(page)) and is_tended(text):
            linked = linked_headings(view, page)
            draft.write(page, with_source_retitled(text, old[0].title, passages, linked))


def _hide_names_left_behind(
    before: WikiView, after: WikiView, draft: Draft, path: str, was: str | None, text: str | None
) -> None:
    """Records each name that a private or forgotten source leaves on a page that outlives it."""
    old, new = (evidence_in(path, each or "") for each in (was, text))
    kept = {said.topic.name for said in new.contributions}
    lost = [said for said in old.contributions if said.topic.name not in kept]
    if not (lost and (source := old.source)):
        return
    marked = before.catalog.once_private.notes()
    is_private = source.private or not marked.keys().isdisjoint((path, source.raw))
    if not (is_private or after.decisions_after(draft).has(IGNORED, source.digest)):
        return
    for said in lost:
        if (page := before.page_of(said)) and draft.read(page):
            given = (peer.topic for peer in after.contributions_like(said.topic))
            keys = {name_key(name) for topic in given for name in (topic.name, *topic.aliases)}
            if (key := name_key(said.topic.name)) not in keys:
                words = f"Keep a name that only {source.raw} gave from models and agents."
                decide(draft, PRIVATE_NAME, name_digest(key), words)


def _loses_citations(path: str, was: str | None, text: str | None) -> bool:
    """Tells whether a claim on a page has gone, or was reworded or struck."""
    old, new = (
        {
            (said.id, said.grounds, said.superseded)
            for said in evidence_in(path, each or "").statements
        }
        for each in (was, text)
    )
    return bool(old - new)


def _holds_evidence(view: WikiView, path: str) -> bool:
    return layout.within(path, layout.MEMORY) or bool(view.catalog.knowledge.source(path))


def _touched(
    before: WikiView, after: WikiView, edited: Mapping[str, tuple[str | None, str | None]]
) -> set[str]:
    """The pages of changed claims, and of the claims that those were compared with."""
    pages: set[str | None] = set()
    addresses: set[str] = set()
    for path, texts in edited.items():
        old, new = (evidence_in(path, text or "") for text in texts)
        pages |= {before.page_of(said) for said in {*old.contributions} - {*new.contributions}}
        pages |= {after.page_of(said) for said in {*new.contributions} - {*old.contributions}}
        addresses |= {said.address for said in {*old.statements} - {*new.statements}}
        addresses |= {end for v in {*old.verdicts} ^ {*new.verdicts} for end in v.ends}
    addresses |= {end for _, v in before.verdicts(addresses) for end in v.ends}
    return set(filter(None, pages)) | after.pages_of(after.statements(addresses).values())


def _compared_sources(
    after: WikiView, edited: Mapping[str, tuple[str | None, str | None]]
) -> set[str]:
    """Returns the sources whose claims a changed page repeats or disputes, or did."""
    versions = (evidence_in(path, text) for path, texts in edited.items() for text in texts if text)
    ends = {end for each in versions for verdict in each.verdicts for end in verdict.ends}
    return {said.path for said in after.statements(ends).values()}


def _has_new_name(before: WikiView, after: WikiView, path: str) -> bool:
    known = {name.key for name in before.names_of(path)}
    return any(name.key not in known for name in after.names_of(path))


def _drop_if_spent(
    view: WikiView, draft: Draft, before: WikiView, after: WikiView, page: str
) -> bool:
    """A page that we would not have made goes, unless the user has made it theirs."""
    text = draft.read(page)
    if not text or not layout.is_page(page) or draft.original(page) is None:
        return False
    left, _ = after.sample_of(page)
    if deserves_page(left) or is_wanted(view, left):
        return False
    had = before.contributions_to(page)
    if not is_tended(text) or has_users_properties(view, text):
        return False
    has_claims = any(said.statements for said in left)
    if has_claims and (not deserves_page(had) or _linked_by_user(view, page)):
        return False
    setting = Setting(after.title(page), view.language, lambda _addresses: {})
    rest = TopicPage(text, setting).revised(before.dossier(had), Dossier((), (), {}))
    if Page(rest).has_words_of_users() or read_properties(rest)[0].get("aliases"):
        return False
    draft.delete(page)
    return True


def has_users_properties(view: WikiView, text: str) -> bool:
    page_type = view.page_types.of(first_string(read_properties(text)[0].get("type")))
    return topic_page.has_users_properties(text, page_type)


def _linked_by_user(view: WikiView, page: str) -> bool:
    return any(not layout.within(link.source, layout.WIKI) for link in view.catalog.backlinks(page))


def _refresh(
    view: WikiView,
    draft: Draft,
    before: WikiView,
    after: WikiView,
    page: str,
    removed: Mapping[str, str],
    compared: set[str],
) -> None:
    text = draft.read(page)
    if text is None or not page.endswith(".md") or evidence_in(page, text).source:
        return
    is_new = draft.original(page) is None
    if not (is_new or is_tended(text) or may_extend(view, draft, page)):
        return
    changed = {*before.pages, *after.pages}
    was, now = (each.dossier_of(page, changed | compared) for each in (before, after))

    def has_left(said: Statement) -> bool:
        is_source = evidence_in(said.path, draft.read(said.path) or "").source
        return not (is_source or after.statements([said.address]))  # Else it has only moved.

    setting = replace(
        setting_of(after, page, now, removed),
        is_away=lambda target: not before.resolve(target, page),
        has_left=has_left,
        related=related_pages(after, page, now.contributions),
    )
    if page in view.edits.without_history and is_tended(found := draft.original(page) or ""):
        # Git has no earlier version, so absence is all the proof of a deletion that there is.
        placed = TopicPage(found, setting).wanted(was)
        standing = addresses_in(found)
        facts = (block for block in placed if block.address[0] == kinds.FACT)
        absent = {block.address for block in facts if standing.isdisjoint(block.addresses)}
        for address in sorted(absent):
            record_removal(view, draft, address, page)
        setting = replace(setting, removed={*setting.removed, *absent})
    draft.write(page, TopicPage(text, setting).revised(was, now))


def setting_of(view: WikiView, page: str, dossier: Dossier, removed: Mapping[str, str]) -> Setting:
    """Gathers what the rest of the wiki means for a topic's page."""
    names = {name.name for name in view.names_of(page)}
    names |= {said.topic.name for said in dossier.contributions}
    places = view.catalog.linked_places(page)
    return Setting(
        view.title(page),
        view.language,
        view.statements,
        removed=removed_from(removed, names) if removed else (),
        linked={address_of(place.removeprefix("^")) for place in places},
        linked_headings=linked_headings(view, page),
    )


def linked_headings(view: WikiView, page: str) -> set[str]:
    """Returns the `heading_key` of each heading of a page that some link leads to."""
    places = view.catalog.linked_places(page)
    return {heading_key(part) for at in places if at[0] != "^" for part in at.split("#")}


def related_pages(
    view: WikiView, page: str, own: Collection[Contribution], most: int = MOST_RELATED
) -> list[tuple[str, str]]:
    """The pages that its best sources speak of too; most of all those that its claims name."""
    best = weightiest_first(own)
    asked = {said.source: said for said in reversed(best[:SOURCES_ASKED_FOR_RELATED])}
    claims = " ".join(s.claim.text for said in asked.values() for s in said.statements[:40])
    named = f" {' '.join(word_keys(claims))} "
    scores: Counter[str] = Counter()
    for other in view.linked_topics(asked):
        if (target := view.page_of(other)) and target != page and linkable(target):
            here = asked[other.source]
            scores[target] += here.topic.main + other.topic.main * (1 + bool(here.statements))
            scores[target] += sum(other.topic.name in s.claim.topics for s in here.statements)
            scores[target] += 1 + 2 * (f" {name_key(other.topic.name)} " in named)
    for name in view.linkable_among(named.split()).values():
        if name.path != page and f" {name.key} " in named and not name.is_alias:
            scores[name.path] = max(scores[name.path], 3)
    ranked = sorted((path for path in scores if scores[path] > 1), key=lambda p: (-scores[p], p))
    return [(path, view.title(path)) for path in ranked[:most]]
