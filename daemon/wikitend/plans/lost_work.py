"""Finds and brings back what left the wiki without the user meaning it to."""

from collections.abc import Collection, Iterable, Iterator

from wikitend.catalog import RawFile
from wikitend.core import actions, kinds, layout
from wikitend.core.decision import DISMISSED, REMOVED, record
from wikitend.markdown.blocks import plain
from wikitend.markdown.properties import with_properties
from wikitend.pages.decisions_note import decide, revoke
from wikitend.pages.draft import Draft
from wikitend.pages.evidence import Source, evidence_in
from wikitend.plans.follow import take_source_back
from wikitend.plans.moves import plan_move
from wikitend.plans.placement import free_path
from wikitend.plans.retract import ignore
from wikitend.plans.survey import is_version, strays_id
from wikitend.plans.topic_pages import sync_topic_pages
from wikitend.plans.view import WikiView

_NO_DIGEST = "unread"  # No file has it, so the page's source is read again.


def pages_with_bans(view: WikiView, addresses: Collection[str]) -> set[str]:
    """Returns the pages that these banned blocks were taken off."""
    claims = view.statements(kinds.CLAIM + address[1:] for address in addresses)
    pages = view.pages_of(claims.values())
    endings = tuple(record(REMOVED, address) for address in addresses)
    for line in view.text(layout.DECISIONS).splitlines():
        if line.rstrip().endswith(endings):
            name = plain(line.partition(" deleted off ")[2].rpartition(". %%")[0])
            names = (name, name + layout.SOURCE_MARK)
            pages.update(filter(layout.is_page, (p for n in names for p in view.files_named(n))))
    return pages


def plan_unban(
    view: WikiView, draft: Draft, addresses: Iterable[str], pages: Iterable[str]
) -> None:
    """Lets banned blocks return. A claim does so with a new reading of its source."""
    for address in addresses:
        revoke(draft, REMOVED, address)
    topic_pages = []
    for page in pages:
        if evidence_in(page, text := draft.read(page) or "").source:
            draft.write(page, with_properties(text, {"digest": _NO_DIGEST}))
        else:
            topic_pages.append(page)
    sync_topic_pages(view, draft, topic_pages)
    draft.describe(actions.REVIEW, "Bring back what an old copy overwrote")


def withdrawn_clips(view: WikiView) -> Iterator[tuple[RawFile, Source]]:
    """Yields each clip that was taken for an earlier version of a source, and is another text."""
    catalog = view.catalog
    for source in catalog.knowledge.sources():
        for digest in source.earlier:
            files = [catalog.raw_files_like(each)[:1] for each in (digest, source.digest)]
            if all(files) and not catalog.knowledge.sources_like(digest=digest):
                old, new = (catalog.document(file.path) for (file,) in files)
                if not is_version(new, old):
                    yield files[0][0], source


def plan_reading_apart(view: WikiView, draft: Draft, digests: Collection[str]) -> None:
    """Has clips that passed for earlier versions read as sources of their own."""
    for source in view.catalog.knowledge.sources():
        if (kept := [d for d in source.earlier if d not in digests]) != [*source.earlier]:
            text = draft.read(source.path) or ""
            draft.write(source.path, with_properties(text, {"earlier": kept}))
    draft.describe(actions.REVIEW, "Read clips that another had replaced")


def plan_strays_return(view: WikiView, draft: Draft, paths: Iterable[str]) -> None:
    """Moves source pages back into the wiki, where their claims count again."""
    returned = []
    for path in paths:
        returned.append(place := free_path(view, draft, layout.SOURCES, layout.stem(path)))
        plan_move(view, draft, path, place)
    pages = {page for place in returned for page in take_source_back(view, draft, place)}
    sync_topic_pages(view, draft, pages)
    draft.describe(actions.REVIEW, f"Move source pages back to {layout.SOURCES}/")


def plan_strays_leaving(view: WikiView, draft: Draft, strayed: Collection[Source]) -> None:
    """Leaves source pages where the user put them, and their sources out of the wiki."""
    for source in strayed:
        ignore(view, draft, source)
    decide(draft, DISMISSED, strays_id(strayed), "Leave source pages outside the wiki.")
    draft.describe(actions.REVIEW, "Leave source pages outside the wiki")
