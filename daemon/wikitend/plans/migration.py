"""Brings a vault of format 1 to format 2, without a model.

No page moves and no block changes its id, so every link into the wiki goes on working. A page that
is in format 2 already is left as it is.
"""

from collections.abc import Container

from msgspec.structs import replace

from wikitend.core import actions, kinds, layout, places
from wikitend.core.config import NEWEST_FORMAT, with_settings
from wikitend.core.plain_text import digest_of
from wikitend.core.wording import counted
from wikitend.markdown.blocks import Piece, cited_ids
from wikitend.markdown.inert import inert
from wikitend.markdown.links import heading_key
from wikitend.markdown.properties import with_properties, with_written, written_properties
from wikitend.markdown.splice import Page
from wikitend.pages.claim_block import has_record, with_topics
from wikitend.pages.dossier import OPENING
from wikitend.pages.draft import Draft
from wikitend.pages.evidence import FIRST_EDITOR, Source, evidence_in
from wikitend.pages.facts import choose_facts
from wikitend.pages.page_names import has_guest_heading
from wikitend.pages.topic_page import RELATED_LINE, with_layout_accepted
from wikitend.plans.page_types import plan_page_types
from wikitend.plans.topic_pages import linked_headings, sync_topic_pages
from wikitend.plans.user_deletions import addresses_in, record_removal, removed_blocks
from wikitend.plans.view import WikiView

_PAGES_BASE = "wiki/Pages.base"
_FIRST_PAGES_BASE = "2e00b1c72e1f"  # The digest of the file that came with format 1.


def plan_migration(view: WikiView, draft: Draft, edited_by_hand: Container[str]) -> None:
    """Rewrites every page of format 1. `edited_by_hand` holds those that the user ever changed."""
    sources = view.catalog.knowledge.sources()
    topics = view.linked_topics(source.path for source in sources)
    removed_blocks(view, draft)
    for page in sorted(set(filter(None, map(view.page_of, topics)))):
        _migrate_topic_page(view, draft, page, page not in edited_by_hand)
    for source in sources:
        _migrate_source_page(view, draft, source)
    pages = counted(len(draft.changed.keys() - {layout.DECISIONS}), "page")
    plan_page_types(view, draft)
    if digest_of(draft.read(_PAGES_BASE) or "")[:12] == _FIRST_PAGES_BASE:
        draft.write(_PAGES_BASE, (places.shipped("vault_template") / _PAGES_BASE).read_text())
    draft.write(places.MARKER, with_settings(draft.read(places.MARKER) or "", format=NEWEST_FORMAT))
    details = f"{pages} rewritten. Citations are now footnotes."
    draft.describe(actions.MIGRATE, f"to format {NEWEST_FORMAT}", details)


def _migrate_source_page(view: WikiView, draft: Draft, source: Source) -> None:
    """Has each claim name its own topic, which in format 1 only the heading above it did."""
    text = draft.read(source.path) or ""
    page = Page(text)
    if any(map(has_record, page.blocks(kinds.CLAIM))):
        return
    claims = {said.id: said.claim for said in evidence_in(source.path, text).statements}
    linked = linked_headings(view, source.path)
    names: dict[int, str] = {}  # By the place of each heading that changes.
    above = 0
    for at, piece in enumerate(page.pieces):
        above = at if piece.heading else above
        if claim := claims.get(piece.id):
            page.pieces[at] = with_topics(piece, claim.topics, claim.defines)
            heading = page.pieces[above].heading
            if claim.topic and " › " in heading and _key_of(heading) not in linked:
                names[above] = f"### {inert(claim.section or claim.topic)}"
    _rename_headings(page, names, linked)
    # The offline editor of format 1 reworded its sources, so these are read again at no cost.
    editor = {"editor": FIRST_EDITOR} if source.editor == "offline" else {}
    draft.write(source.path, with_properties(str(page), editor))


def _rename_headings(page: Page, names: dict[int, str], linked: Container[str]) -> None:
    """Renames headings, and joins two sections in a row that get the same name."""
    pieces: list[Piece] = []
    previous = ""
    for at, piece in enumerate(page.pieces):
        if at in names:
            piece = Piece(names[at] + page.newline, heading=names[at])
        if piece.heading and piece.heading == previous and _key_of(previous) not in linked:
            while not pieces[-1].text.strip() and len(pieces) > 1 and pieces[-2].id:
                pieces.pop()
            continue
        previous = piece.heading or previous
        pieces.append(piece)
    page.pieces = pieces


def _migrate_topic_page(view: WikiView, draft: Draft, path: str, is_unedited: bool) -> None:
    text = draft.read(path) or ""
    ours = [piece for piece in Page(text).blocks(kinds.ON_TOPIC_PAGE) if piece.ours]
    if not any(cited_ids(piece.body) for piece in ours):
        return
    # Each page gets a draft of its own, or every look-up would go through all the earlier pages.
    alone = draft.blank()
    alone.write(layout.DECISIONS, draft.read(layout.DECISIONS))
    for address in _deleted_lines(view, path, text):
        for each in (draft, alone):
            record_removal(view, each, address, path)
    if is_unedited and not linked_headings(view, path):
        alone.write(path, with_layout_accepted(text))
    sync_topic_pages(view, alone, [path])
    if migrated := alone.read(path):
        # The page has learnt nothing new, so it keeps its date.
        dates = {k: v for k, v in written_properties(text).items() if k == "updated"}
        draft.write(path, with_written(migrated, dates) if dates else migrated)


def _deleted_lines(view: WikiView, path: str, text: str) -> list[str]:
    """Returns the opening and the line of related pages, if the user has deleted them.

    Format 1 told that from their absence, where format 2 needs a decision.
    """
    standing = addresses_in(text)
    own = [
        replace(
            said, statements=tuple(s for s in said.statements if s.claim.topic == said.topic.name)
        )
        for said in view.contributions_to(path)
    ]
    had_lead = (
        not has_guest_heading(text) and choose_facts(view.dossier(own), view.title(path)).lead
    )
    return [each for each in (RELATED_LINE, *[OPENING] * bool(had_lead)) if each not in standing]


def _key_of(heading: str) -> str:
    return heading_key(heading.lstrip("# "))
