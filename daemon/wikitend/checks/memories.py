"""`duplicate` and `outdated`: memories that say the same, and memory pages that have grown long."""

from functools import partial

from wikitend.checks.check import Scope, box
from wikitend.core import actions, kinds, layout
from wikitend.core.claim import Statement, same_facts
from wikitend.core.finding import Excerpt, Finding, finding_id
from wikitend.core.wording import shortened
from wikitend.errors import UsageError
from wikitend.markdown.links import Link, links_in
from wikitend.markdown.splice import Page
from wikitend.pages.draft import Draft
from wikitend.plans.memories import drop_verdicts
from wikitend.plans.placement import free_path
from wikitend.plans.relink import repointed, with_links
from wikitend.plans.view import WikiView
from wikitend.text.names import word_keys

OVERGROWN = 100  # Memories on one page.
KEPT_AT_HAND = 50


def findings(view: WikiView, scope: Scope = None) -> list[Finding]:
    pages = [note.path for note in view.catalog.notes(layout.MEMORY)] if scope is None else scope
    memories = {
        path: view.catalog.knowledge.statements_on(path)
        for path in sorted(pages)
        if layout.within(path, layout.MEMORY)
    }
    overgrown = [_overgrown(path, own) for path, own in memories.items() if len(own) > OVERGROWN]
    standing = [said for own in memories.values() for said in own if not said.superseded]
    return [*map(_repeated, _repeats(view, standing)), *overgrown]


def _repeats(view: WikiView, memories: list[Statement]) -> list[list[Statement]]:
    """Groups the memories that have the same words, or that an editor found to say the same."""
    by_address = {said.address: said for said in memories}
    wordings = {
        address: tuple(key for key in word_keys(said.claim.text) if key not in ("a", "the"))
        for address, said in by_address.items()
    }
    verdicts = (verdict for _, verdict in view.catalog.knowledge.verdicts(wordings))
    groups = same_facts(wordings, verdicts)
    return [[by_address[address] for address in group] for group in groups if len(group) > 1]


def _repeated(group: list[Statement]) -> Finding:
    wordings = list({said.claim.text: said for said in group}.values())
    wordings = sorted(wordings, key=lambda said: -len(said.claim.text))[:3]
    choices = []
    for kept in wordings:
        label = f"Keep only “{shortened(kept.claim.text, 60)}”" if wordings[1:] else "Keep it once"
        others = tuple(said.address for said in group if said is not kept)
        choices.append(box(label, _keep_one, kept.address, others))
    return Finding(
        finding_id("duplicate", *sorted(said.id for said in group)),
        "duplicate",
        tuple(dict.fromkeys(said.path for said in group)),
        f"{len(group):,} memories say the same",
        tuple(said.claim.text for said in group),
        excerpts=tuple(Excerpt(said.claim.text, said.path, said.id) for said in wordings),
        choices=tuple(choices),
    )


def _overgrown(path: str, memories: list[Statement]) -> Finding:
    label = f"Keep the newest {KEPT_AT_HAND} here, and move the rest to the archive"
    return Finding(
        # Asked again only once it has grown by as much again.
        finding_id("outdated", path, "overgrown", str(len(memories) // OVERGROWN)),
        "outdated",
        (path,),
        f"{layout.stem(path)} has grown past {len(memories) // OVERGROWN * OVERGROWN:,} memories",
        detail="Archived memories can still be found by search, where they rank last.",
        choices=(box(label, _archive_older, path),),
    )


def _keep_one(view: WikiView, draft: Draft, kept: str, others: tuple[str, ...]) -> None:
    found = view.catalog.knowledge.statements((kept, *others))
    if kept not in found:
        raise UsageError("That memory is gone; run `wikitend lint` to look again.")
    drop_verdicts(view, draft, others)
    for said in (found[address] for address in others if address in found and address != kept):
        page = Page(draft.read(said.path) or "")
        page.pieces = [piece for piece in page.pieces if piece.id != said.id]
        is_empty = not any(piece.text.strip() and not piece.heading for piece in page.pieces[1:])
        if is_empty and not _linked_as_a_whole(view, said.path):
            draft.delete(said.path)
        else:
            draft.write(said.path, str(page))
        _follow_blocks(view, draft, said.path, {said.id: found[kept].id}, found[kept].path)
    draft.describe(actions.REVIEW, f"Remember once: {shortened(found[kept].claim.text, 60)}")


def _linked_as_a_whole(view: WikiView, path: str) -> bool:
    links = view.catalog.backlinks(path)
    return any(not (f.link.subpath or layout.is_bookkeeping(f.source)) for f in links)


def _archive_older(view: WikiView, draft: Draft, path: str) -> None:
    page = Page(draft.read(path) or "")
    older = [piece for piece in page.blocks(kinds.MEMORY)[:-KEPT_AT_HAND] if piece.ours]
    name = f"{layout.stem(path)} until {draft.today}"
    place = free_path(view, draft, layout.archived(layout.MEMORY), name)
    page.remove(set(older).__contains__)
    page.drop_empty_headings({piece.heading for piece in page.pieces if piece.heading[:2] == "##"})
    draft.write(path, str(page))
    # With the same properties, so that what was private stays so.
    draft.write(place, page.pieces[0].text + "".join(piece.text for piece in older))
    _follow_blocks(view, draft, path, {piece.id: piece.id for piece in older}, place)
    draft.describe(actions.REVIEW, f"Archive {len(older):,} memories of {layout.stem(path)}")


def _follow_blocks(view: WikiView, draft: Draft, old: str, ids: dict[str, str], new: str) -> None:
    """Lead the links to some blocks of `old` to the blocks of `new` that take their place."""
    files = view.with_pages(draft.changed).files_named
    citing = {
        found.source for found in view.catalog.backlinks(old) if found.link.subpath[1:] in ids
    }

    def rewrite(holder: str, text: str, link: Link) -> str:
        block = link.subpath[1:]
        return repointed(text, link, holder, new, files).replace(block, ids[block])

    for holder in citing:
        if not view.in_sources(holder) and (text := draft.read(holder)):
            links = [link for link in links_in(holder, text) if link.subpath[1:] in ids]
            draft.write(holder, with_links(text, links, partial(rewrite, holder)))
