"""Plans the small changes to pages that ingests, commands and ticks share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from wikitend.core import kinds, layout
from wikitend.core.claim import Claim, Statement, Topic, Verdict, address_of
from wikitend.core.decision import COMPATIBLE, NEVER_PAGE, STRUCK, WANTED_PAGE
from wikitend.errors import UsageError
from wikitend.markdown.blocks import blocks_of, cited_ids
from wikitend.markdown.properties import read_properties, with_properties
from wikitend.markdown.splice import Page, Wanted
from wikitend.pages import topic_page
from wikitend.pages.claim_block import claim_block, read_claim
from wikitend.pages.decisions_note import decide, revoke
from wikitend.pages.draft import Draft
from wikitend.pages.evidence import Contribution, evidence_in, read_topic
from wikitend.pages.page_names import is_tended
from wikitend.pages.source_page import (
    COMPARED_HEADINGS,
    mark_superseded,
    page_language,
    relinked_topic,
    verdict_address,
    verdict_block,
)
from wikitend.plans.links import mend_pages
from wikitend.plans.placement import new_page_path
from wikitend.plans.topic_pages import has_users_properties, sync_topic_pages
from wikitend.plans.view import WikiView
from wikitend.text.names import name_key
from wikitend.text.sentences import split_sentences

_NO_WINNER = Statement("#", "", Claim("", ""))  # No link can lead to that path.


def open_topic_page(view: WikiView, draft: Draft, topic: Topic, note: str = "") -> str:
    """Starts a page for `sync_topic_pages` to fill: a new one, or a blank `note` of the user's."""
    page_type = view.page_types.of(topic.kind)
    path = note or new_page_path(view, draft, page_type.folder, topic.name, topic.kind)
    text = topic_page.new_topic_page(path, topic, page_type, draft.now.date())
    if found := draft.read(path):
        theirs = read_properties(found)[0].keys() - {"sources", "disputed"}
        ours: dict[str, Any] = read_properties(text)[0]
        text = with_properties(found, {k: v for k, v in ours.items() if k not in theirs})
    draft.write(path, text)
    return path


def bind(draft: Draft, contributions: Iterable[Contribution], page: str | None) -> None:
    """Links each source's line for the topic to its page."""
    for said in contributions:
        if (text := draft.read(said.source)) is None:
            continue
        source = Page(text)
        for piece in source.blocks(kinds.TOPIC):
            if piece.ours and (listed := read_topic(piece)) and listed[0] == said.topic:
                source.replace(piece, relinked_topic(piece, said.topic, page))
        draft.write(said.source, str(source))


def bind_newcomers(view: WikiView, draft: Draft, pages: Iterable[str]) -> bool:
    """Links to these pages the sources that were read while their topics had no page."""
    view, bound = view.with_pages(draft.changed), False
    for page in pages:
        names = [name.name for name in view.names_of(page)[:1]]
        for name in {*names, *(said.topic.name for said in view.contributions_to(page))}:
            alike = view.contributions_like(Topic(name, "concept"))
            if newcomers := view.without_page(alike):
                bind(draft, newcomers, page)
                bound = True
    return bound


def ban(draft: Draft, names: Iterable[str]) -> None:
    """Records that no page is to be made for these topics."""
    for key, name in {name_key(name): name for name in names}.items():
        revoke(draft, WANTED_PAGE, key)
        decide(draft, NEVER_PAGE, key, f"Never make a page for {name}.")


def never_make(view: WikiView, draft: Draft, path: str) -> None:
    """Takes our page on a topic away for good. Its claims and the user's words stay."""
    view, text = view.with_pages(draft.changed), draft.read(path) or ""
    contributions = view.contributions_to(path)
    ban(draft, [view.title(path), *(said.topic.name for said in contributions)])
    if is_tended(text):
        rest = topic_page.without_our_blocks(text, view.dossier(contributions), view.language)
        keep = Page(rest).has_words_of_users() or has_users_properties(view, text)
        draft.write(path, rest if keep or not layout.is_page(path) else None)
    sync_topic_pages(view, draft)


def write_verdicts(view: WikiView, draft: Draft, path: str, verdicts: Sequence[Verdict]) -> None:
    """Writes verdicts on the page at `path`, in place of any earlier ones on the same pairs."""
    view = view.with_pages(draft.changed)
    found = view.statements(end for verdict in verdicts for end in verdict.ends)
    language = page_language(draft.read(path) or "", draft.language)
    blocks = {
        verdict_address(v): verdict_block(path, v, found[v.first], found[v.second], language)
        for v in verdicts
        if v.first in found and v.second in found
    }
    holders = {holder for holder, v in view.verdicts(found) if verdict_address(v) in blocks}
    for holder in (*holders - {path}, path) if blocks else ():
        page = Page(draft.read(holder) or "")
        page.remove(lambda piece: piece.kind == kinds.VERDICT and piece.address in blocks)
        if holder == path:
            page.sync(list(blocks.values()), (), lambda _: False, ())
        page.drop_empty_headings(COMPARED_HEADINGS)
        draft.write(holder, str(page))


def record_verdicts(view: WikiView, draft: Draft, path: str, verdicts: Sequence[Verdict]) -> None:
    write_verdicts(view, draft, path, verdicts)
    sync_topic_pages(view, draft)


def supersede(view: WikiView, draft: Draft, loser: Statement, winner: Statement) -> None:
    """Strikes a claim through on its source page, and takes it off its topic's page.

    `winner` may be a hand-written sentence, without an id.
    """
    strike(draft, loser, winner)
    sync_topic_pages(view, draft)


def strike(draft: Draft, loser: Statement, winner: Statement) -> None:
    """Strikes a claim or memory through on its page, with a link to what replaces it."""
    page = Page(draft.read(loser.path) or "")
    for piece in page.blocks(kinds.EVIDENCE):
        if piece.address == loser.address:
            mark_superseded(page, piece, winner)
            draft.write(loser.path, str(page))


def hand_back(view: WikiView, draft: Draft, path: str, block_id: str) -> None:
    """Makes an edited block ours again: a fact takes its claim's wording, a claim its quote's."""
    page = Page(draft.read(path) or "")
    address = address_of(block_id)
    piece = next((p for p in page.pieces if p.id and p.address == address and not p.ours), None)
    if piece is None:
        raise UsageError(f"{path} has no edited block {block_id}; check the link to it.")
    block = Wanted(address, piece.body, quote_line=piece.quote_line)
    if piece.kind == kinds.CLAIM:
        claim = read_claim(piece)
        quote = claim.quote or _passage_like(view, draft, path, claim.text)
        claim = replace(claim, text=quote, quote=quote)
        block = claim_block(address, claim)
    elif piece.kind in (*kinds.WRITTEN, kinds.GROUP):  # The user's words must not pass for checked.
        page.pieces.remove(piece)
        draft.write(path, str(page))
        return sync_topic_pages(view, draft, [path])
    page.replace(piece, block.piece(page.newline, piece.marker))
    draft.write(path, str(page))
    sync_topic_pages(view, draft, [path])
    mend_pages(view, draft, [path], following=True)
    return None


def _passage_like(view: WikiView, draft: Draft, path: str, text: str) -> str:
    """Finds the source's own words for a verbatim claim that the user has reworded."""
    from rapidfuzz import fuzz, process

    source = evidence_in(path, draft.read(path) or "").source
    raw = source and view.catalog.resolve(source.raw, path)
    blocks = [block.text for block in view.catalog.document(raw).blocks] if raw else []
    passages = [*blocks, *(sentence for block in blocks for sentence in split_sentences(block))]
    if not (found := process.extractOne(text, passages, scorer=fuzz.ratio, score_cutoff=50)):
        raise UsageError(f"Nothing in the source of {path} is like that claim; edit or delete it.")
    return found[0]


def carry_decisions(
    view: WikiView, draft: Draft, were: Mapping[str, str | None] | None = None
) -> None:
    """Sets aside the decisions on claims that leave, and applies those on claims that are back.

    Call it once the source pages are drafted, before topic pages are synced. `were` holds the
    earlier text of source pages that the user has changed.
    """
    after = view.with_pages(draft.changed)
    for path, text in {**{p: draft.original(p) for p in draft.changed}, **(were or {})}.items():
        claims = {said.address for said in evidence_in(path, text or "").statements}
        if leaving := claims - after.statements(claims).keys():
            _set_aside(view.with_pages(were or {}), draft, path, leaving)
    _apply(after, draft)


def _set_aside(before: WikiView, draft: Draft, path: str, leaving: set[str]) -> None:
    citing = {found.source for found in before.catalog.links_named(path) if found.link.subpath}
    for page in sorted({path, *citing}):
        text = before.pages.get(page) or draft.original(page) or ""
        for piece in blocks_of(text) if "~~" in text else ():
            winner = next(map(address_of, cited_ids(piece.body)), "")
            if piece.kind in kinds.EVIDENCE and piece.struck and {piece.address, winner} & leaving:
                words = f"Strike a claim of {layout.stem(page)} again when its source is back."
                decide(draft, STRUCK, piece.address, words, winner)
    for page, verdict in before.verdicts(leaving):
        if verdict.relation == "is compatible with":
            words = f"A claim of {layout.stem(page)} is in no conflict when its source is back."
            decide(draft, COMPATIBLE, "+".join(verdict.ends), words)


def _apply(view: WikiView, draft: Draft) -> None:
    decisions = view.decisions_after(draft)
    struck = decisions.all(STRUCK)
    pairs = [key.partition("+")[::2] for key in decisions.all(COMPATIBLE)]
    found = view.statements({*struck, *struck.values(), *(end for pair in pairs for end in pair)})
    for loser, winner in struck.items():
        if loser in found and (not winner or winner in found):
            strike(draft, found[loser], found.get(winner) or _NO_WINNER)
            revoke(draft, STRUCK, loser)
    for first, second in pairs:
        if first in found and second in found:
            verdict = Verdict(first, "is compatible with", second)
            write_verdicts(view, draft, found[first].path, [verdict])
            revoke(draft, COMPATIBLE, f"{first}+{second}")
