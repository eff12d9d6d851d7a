"""Turns what an editor said of a source into its page, and into facts on its topics' pages."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from posixpath import dirname

from msgspec import Struct, field
from msgspec.structs import replace

from wikitend.catalog import RawFile
from wikitend.core import actions, kinds, layout
from wikitend.core.claim import Reading, Statement, Topic
from wikitend.core.decision import COMMIT_SECRET, IGNORED, READ_DIFFERENTLY, RETRACTED
from wikitend.core.document import Document
from wikitend.core.reconcile import ReconcileResult
from wikitend.core.wording import counted
from wikitend.editors.offline import OfflineEditor
from wikitend.markdown.inert import label
from wikitend.markdown.links import heading_key
from wikitend.markdown.properties import read_properties, with_properties
from wikitend.markdown.splice import Page
from wikitend.pages.decisions_note import revoke
from wikitend.pages.draft import Draft
from wikitend.pages.evidence import FIRST_EDITOR, Contribution, Evidence, Source, evidence_in
from wikitend.pages.source_page import (
    headings_over,
    page_language,
    page_name,
    raw_property,
    source_blocks,
    source_properties,
)
from wikitend.plans.adopt import their_source_note
from wikitend.plans.claim_addresses import addressed
from wikitend.plans.gather import Gathered, file_gathered, gather_earned
from wikitend.plans.moves import bring_out_of_archive, rename_guessed_pages
from wikitend.plans.name_clashes import path_for_source
from wikitend.plans.page_changes import bind, carry_decisions, open_topic_page, write_verdicts
from wikitend.plans.placement import earns_page, existing_page, free_path, naming_topic
from wikitend.plans.rereading import (
    drop_open_disputes,
    linked_blocks,
    linked_claims,
    not_yet_judged,
)
from wikitend.plans.retract import hand_mark_to_page
from wikitend.plans.survey import is_version, source_page_of, with_text
from wikitend.plans.topic_pages import linked_headings, sync_topic_pages
from wikitend.plans.user_deletions import removed_blocks
from wikitend.plans.view import WikiView
from wikitend.text.names import name_key

_SYNCED = (kinds.SUMMARY, kinds.TAKEAWAY, kinds.TOPIC, kinds.CLAIM)


class Consultation(Struct, frozen=True):
    """What an editor said of one source, after it has been checked."""

    document: Document
    reading: Reading
    reconciled: ReconcileResult = field(default_factory=ReconcileResult)
    statements: tuple[Statement, ...] = ()  # The reading's claims, as the verdicts address them.


class PageHistory(Struct, frozen=True):
    """What git shows of a source's page."""

    # The addresses of the summary, takeaways and topics that the user took off it. They are not
    # among the decisions, because other pages have lines with the same addresses.
    deleted_lines: Collection[str] = ()
    former_claims: Sequence[Statement] = ()  # Those that once stood on it, as they were written.


class Ingested(Struct, frozen=True):
    """What a plan made of one source."""

    page: str
    details: str


class _Filed(Struct, frozen=True):
    """A source whose page has been drafted."""

    consultation: Consultation
    page: str
    was: Evidence
    statements: Sequence[Statement]
    topic_pages: Mapping[str, str]  # By the name of each of its topics that has one.


def plan_ingest(
    view: WikiView,
    draft: Draft,
    sources: Sequence[tuple[Consultation, PageHistory]],
    addresses: dict[str, str],
) -> list[Ingested]:
    """Writes each source's page, and then updates the pages of their topics once for all.

    `addresses` gains the address that each claim gets, by the one that verdicts know it under.
    """
    after = view.with_pages(draft.changed)
    filed = [_file_source(after, draft, said, history, addresses) for said, history in sources]
    carry_decisions(view, draft)
    sync_topic_pages(view, draft)
    opened: set[str] = set()
    done = [Ingested(each.page, _details(draft, each, opened)) for each in filed]
    for each in filed:
        _follow_up(view, draft, each)
    parts = [(layout.source_name(each.page), each.details) for each in done]
    draft.describe_parts(actions.INGEST, parts, logged=bool(draft.changed))
    return done


def _file_source(
    view: WikiView,
    draft: Draft,
    consultation: Consultation,
    history: PageHistory,
    addresses: dict[str, str],
) -> _Filed:
    """Drafts a source's page, opens the pages that its topics earn, and gathers for those."""
    document, reading = consultation.document, consultation.reading
    source = source_page_of(view, document)
    path, text = _page_for(view, draft, document, reading, source)
    was = evidence_in(path, text)
    standing = was.statements
    deleted = {*removed_blocks(view, draft), *history.deleted_lines}
    statements = addressed(view, path, document, reading, standing, history.former_claims)
    gathered = _gather_for(view, draft, path, consultation, statements)
    matched = consultation.reconciled.pages
    pages = place_topics(view, draft, path, reading.topics, statements, matched, gathered)

    page = Page(_with_source_properties(view, draft, path, text, consultation))
    blocks = source_blocks(reading, statements, pages, page_language(text, draft.language))
    # Nobody asked for a source of format 1 to be read again, so that must break no link.
    pinned: set[str] = set()
    if source and source.editor == FIRST_EDITOR:
        pinned = linked_blocks(view, path) | linked_claims(view, was)
    linked = linked_headings(view, path) if source else set()
    page.sync(
        [block for block in blocks if block.address not in pinned],
        deleted,
        lambda piece: piece.kind in _SYNCED and piece.address not in pinned,
        {h for h in headings_over(standing) if heading_key(h.lstrip("#")) not in linked},
    )
    draft.write(path, str(page))
    # A line that stood before keeps its markup, and so lacks the link to a page that is new.
    for said in evidence_in(path, draft.read(path) or "").contributions:
        if not said.target and said.topic.name in pages:
            bind(draft, [said], pages[said.topic.name])

    for provisional, final in zip(consultation.statements, statements, strict=False):
        addresses[provisional.address] = final.address
    verdicts = [
        replace(v, first=addresses.get(v.first, v.first), second=addresses.get(v.second, v.second))
        for v in consultation.reconciled.verdicts
    ]
    if source and source.editor == FIRST_EDITOR:
        drop_open_disputes(view, draft, path)
        verdicts = not_yet_judged(view, draft, verdicts)
    write_verdicts(view, draft, path, verdicts)
    for name in filter(pages.__contains__, gathered):
        file_gathered(view, draft, gathered[name], pages[name])
    return _Filed(consultation, path, was, statements, pages)


def _follow_up(view: WikiView, draft: Draft, filed: _Filed) -> None:
    """Ends the decisions that kept a source out, and moves the pages that its claims revive."""
    document, editor = filed.consultation.document, filed.consultation.reading.editor
    for verb in (RETRACTED, IGNORED, READ_DIFFERENTLY):
        if view.decisions.has(verb, document.digest):
            revoke(draft, verb, document.digest)
    if may_commit(view, document):
        # Git must get the version that was read and scanned for secrets, and no later one.
        file = view.catalog.raw_file(document.path)
        draft.carry(document.path, file.modified if file else None)
    known = {said.address for said in filed.was.statements}
    new = (said for said in filed.statements if said.address not in known)
    spoken_of = {filed.topic_pages.get(name, "") for said in new for name in said.claim.topics}
    bring_out_of_archive(view, draft, spoken_of)
    if (source := filed.was.source) and source.editor != editor != OfflineEditor.name:
        rename_guessed_pages(view, draft, filed.was.contributions)


def may_commit(view: WikiView, file: Document | RawFile) -> bool:
    return not file.has_secret or view.decisions.has(COMMIT_SECRET, file.digest)


def plan_source_move(view: WikiView, draft: Draft, source: Source, path: str) -> None:
    """Points a source page at its file's new place. Nothing is read again."""
    if (text := draft.read(source.path)) and (file := view.catalog.raw_file(path)):
        text = with_properties(text, {"raw": raw_property(path)})
        # A private folder's mark would otherwise be lost when the file moves on.
        draft.write(source.path, with_properties(text, {"private": True}) if file.private else text)
        for carried in (source.raw, path) if may_commit(view, file) else (source.raw,):
            if view.in_sources(carried) and not view.catalog.exists(source.raw):
                draft.carry(carried)
        draft.describe(actions.MOVE, layout.stem(source.path), f"Its file is now {path}.")


def page_left_by(view: WikiView, document: Document, title: str) -> str | None:
    """Returns the page that a source had when its file went missing.

    A source that returns with another text is known by the name that its page would get.
    """
    retracted = view.decisions.all(RETRACTED)
    names = {
        name_key(each + end)
        for each in (title, page_name(title))
        for end in ("", layout.SOURCE_MARK)
    }
    alike = (path for path in retracted.values() if name_key(layout.stem(path)) in names)
    return retracted.get(document.digest) or next(alike, None)


def _page_for(
    view: WikiView, draft: Draft, document: Document, reading: Reading, source: Source | None
) -> tuple[str, str]:
    """Returns the source's page and its text. That may be a page that it left, or a new one."""
    retracted = view.decisions.all(RETRACTED)
    left = page_left_by(view, document, reading.title)
    for path in (source.path if source else left, their_source_note(view, document)):
        text = draft.read(path) if path and layout.is_page(path) else None
        if path and text is not None and (source or not evidence_in(path, text).source):
            return path, text
    if left and layout.is_page(left) and document.digest in retracted:
        return free_path(view, draft, dirname(left), layout.stem(left)), ""
    return path_for_source(view, draft, page_name(reading.title), reading.topics, document.site), ""


def _with_source_properties(
    view: WikiView, draft: Draft, path: str, text: str, consultation: Consultation
) -> str:
    document = consultation.document
    was = evidence_in(path, text).source
    earlier = sorted(
        {
            clip.digest
            for clip in view.catalog.raw_files_like("", document.url)
            if clip.digest not in (document.digest, "")
            and (
                (was and clip.digest in (was.digest, *was.earlier))
                or (
                    not view.catalog.knowledge.sources_like(digest=clip.digest)
                    and is_version(with_text(view, document), view.catalog.document(clip.path))
                )
            )
        }
    )
    values = source_properties(path, document, consultation.reading, earlier, draft.now.date())
    file = view.catalog.raw_file(document.path)
    if hand_mark_to_page(draft, view.decisions, document) or (file and file.private):
        values["private"] = True
    if text:  # The user's, or another tool's, may differ from what we would write.
        kept = ("type",) if was and was.title == label(document.title) else ("type", "title")
        values = {k: v for k, v in values.items() if k not in kept and (v or k == "earlier")}
    if text and not was:
        theirs = read_properties(text)[0].keys() & {"url", "published"}
        values = {k: v for k, v in values.items() if k not in theirs}
    return with_properties(text, {**values, "retracted": None})


def _gather_for(
    view: WikiView,
    draft: Draft,
    path: str,
    consultation: Consultation,
    statements: Sequence[Statement],
) -> dict[str, list[Gathered]]:
    """Looks in older sources for each topic that may now earn a page.

    The offline editor lists only topics that sources dwell on, so what is found counts towards
    the page. A model lists any topic, which must first earn its page by what was said of it.
    """
    gathered = {}
    for topic in consultation.reading.topics:
        peers = view.contributions_like(topic)
        if existing_page(view, topic, peers) or topic.name in consultation.reconciled.pages:
            continue
        own = tuple(said for said in statements if topic.name in said.claim.topics)
        everyone = [*(p for p in peers if p.source != path), Contribution(path, "", topic, "", own)]
        if consultation.reading.editor == OfflineEditor.name or earns_page(view, everyone):
            gathered[topic.name] = gather_earned(view, draft, topic, {c.source for c in everyone})
    return gathered


def place_topics(
    view: WikiView,
    draft: Draft,
    path: str,
    topics: Iterable[Topic],
    statements: Sequence[Statement],
    matched_pages: Mapping[str, str],
    gathered: Mapping[str, Sequence[Gathered]] = {},
) -> dict[str, str]:
    """Returns each topic's page, making those that are now earned. Other sources link to them."""
    view = view.with_pages(draft.changed)
    pages = {}
    for topic in topics:
        peers = view.contributions_like(topic)
        page = existing_page(view, topic, peers)
        matched = matched_pages.get(topic.name)
        page = page or (matched if matched and draft.read(matched) is not None else None)
        unplaced = [peer for peer in view.without_page(peers) if peer.source != path]
        if not page:
            own = tuple(said for said in statements if topic.name in said.claim.topics)
            everyone = [*unplaced, Contribution(path, "", topic, "", own)]
            everyone += [each.contribution for each in gathered.get(topic.name, ())]
            if not earns_page(view, everyone):
                continue
            page = open_topic_page(view, draft, naming_topic(everyone))
        bind(draft, unplaced, page)
        pages[topic.name] = page
    return pages


def _details(draft: Draft, filed: _Filed, opened: set[str]) -> str:
    """Says what a source brought. A new page counts for the first source, and joins `opened`."""
    old, new = ({s.address for s in each} for each in (filed.was.statements, filed.statements))
    was, editor = filed.was.source, filed.consultation.reading.editor
    if was and was.editor != editor:  # Nothing was withdrawn by the source.
        parts, old = [f"{counted(len(new), 'claim')} in place of the earlier reading"], set()
    else:
        parts = [counted(len(new - old), "new claim" if old else "claim")]
    touched = {page for page in filed.topic_pages.values() if draft.changed.get(page)}
    made = sum(draft.original(page) is None for page in touched - opened)
    opened |= touched
    if old - new:
        parts.append(f"{len(old - new)} withdrawn")
    if dropped := filed.consultation.reading.dropped:
        parts.append(f"{len(dropped)} dropped as unsupported")
    if made:
        parts.append(counted(made, "new page"))
    if len(touched) > made:
        parts.append(f"{counted(len(touched) - made, 'page')} extended")
    return ", ".join(parts) + "."
