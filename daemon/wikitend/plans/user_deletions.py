"""Records the facts and claims that the user deleted, so that they do not come back."""

from collections.abc import Container, Iterable, Mapping

from wikitend.core import kinds, layout
from wikitend.core.decision import REMOVED
from wikitend.markdown.splice import Page
from wikitend.pages.decisions_note import decide
from wikitend.pages.dossier import OPENING
from wikitend.pages.draft import Draft
from wikitend.plans.view import WikiView
from wikitend.text.names import name_key

_ON_ONE_PAGE = (*kinds.COPIES, kinds.GUIDE, kinds.RELATED, kinds.CONNECTION, kinds.QUESTION)


def removed_blocks(view: WikiView, draft: Draft) -> Mapping[str, str]:
    """Returns the blocks that stay away, by address, and records new ones in the draft.

    Each has the names of the topics whose pages it stays off, for `removed_from` to read.
    """
    for address, path in sorted(view.edits.deleted_blocks):
        record_removal(view, draft, address, path)
    return view.decisions_after(draft).all(REMOVED)


def record_removal(view: WikiView, draft: Draft, address: str, path: str) -> None:
    """Records that a block stays off a page. A claim may still show on its other topics' pages."""
    page, earlier = layout.stem(path), view.decisions_after(draft).all(REMOVED).get(address)
    if address[0] == kinds.CLAIM:
        decide(draft, REMOVED, address, f"Keep a claim that you deleted off {page}.")
        return
    # The sources' name for the topic outlasts a change of the page's name.
    names = [page, *_topics_of(view, address, path)]
    # A new catalog finds old deletions again, on pages that may have changed or gone since.
    if earlier is None or (draft.read(path) and not removed_from({address: earlier}, names)):
        keys = {*map(name_key, names[:2]), *(earlier.split("+") if earlier else ())}
        what = "fact" if address[0] in kinds.COPIES and address != OPENING else "line"
        words = f"Keep a {what} that you deleted off {page}."
        decide(draft, REMOVED, address, words, "+".join(sorted(keys)))


def _topics_of(view: WikiView, address: str, path: str) -> list[str]:
    """Returns what sources call a page. While a move has cut its links, the fact's claim tells."""
    if contributions := view.contributions_to(path):
        return [said.topic.name for said in contributions]
    return [
        listed.topic.name
        for said in view.statements([kinds.CLAIM + address[1:]]).values()
        for listed in view.without_page(view.linked_topics([said.path]))
        if listed.topic.name in said.filed_under
    ]


def removed_from(removed: Mapping[str, str], names: Iterable[str]) -> set[str]:
    """Returns the addresses that stay off the page of a topic with these names."""
    keys = {part for name in names for part in name_key(name).split("+")} - {""}
    return {
        address
        for address, topics in removed.items()
        if not topics or not keys.isdisjoint(topics.split("+"))
    }


def addresses_in(text: str | None, of_kinds: Container[str] | None = None) -> set[str]:
    """Returns the addresses of a page's blocks of some kinds, or else of all that can be deleted.

    In the second case a claim that prose or a table gives counts as a fact, and any lead as
    `OPENING`, so that deleting a sentence or a row keeps it away too.
    """
    page = Page(text or "")
    found = {piece.address for piece in page.blocks(of_kinds or (kinds.CLAIM, *_ON_ONE_PAGE))}
    for heading, piece in page.headed() if of_kinds is None else ():
        if piece.kind in (kinds.PARAGRAPH, kinds.OVERVIEW, kinds.GROUP):
            found |= {kinds.FACT + address[1:] for address in page.footnotes.cited(piece.body)}
        if piece.kind == kinds.LEAD or (
            not heading and piece.kind in (kinds.PARAGRAPH, kinds.OVERVIEW)
        ):
            found.add(OPENING)
    return found
