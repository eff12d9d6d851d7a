"""Plans the move of a note, and the merge of two. Every link outside the sources follows."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from posixpath import dirname

from wikitend.core import actions, kinds, layout
from wikitend.core.decision import ADOPTED
from wikitend.errors import UsageError
from wikitend.markdown.links import fold
from wikitend.markdown.note import is_note
from wikitend.markdown.splice import Page
from wikitend.pages.decisions_note import decide
from wikitend.pages.draft import Draft
from wikitend.pages.evidence import Contribution
from wikitend.pages.merging import merged_notes, with_aliases
from wikitend.pages.page_names import has_our_blocks
from wikitend.pages.page_record import record_of
from wikitend.plans.links import mend_pages
from wikitend.plans.page_changes import bind_newcomers
from wikitend.plans.placement import free_path, naming_topic, new_page_path
from wikitend.plans.relink import mend_after, relink
from wikitend.plans.topic_pages import follow_title, sync_topic_pages
from wikitend.plans.view import WikiView
from wikitend.text.names import name_key


def plan_move(view: WikiView, draft: Draft, old: str, new: str) -> list[str]:
    """Moves a file and its links. Returns the sources whose links break, as they never change."""
    if draft.read(old) is None:
        raise UsageError(f"{old} is gone; check its name.")
    stranded = relink(view, draft, {old: new})
    draft.move(old, new)
    follow_title(view, draft, old, draft.read(new) or "")
    return stranded


def plan_move_repair(view: WikiView, draft: Draft, moves: Mapping[str, str]) -> None:
    """Mends the links that were cut by moves which the user has already made."""
    mend_after(view, draft, moves)
    for old, new in moves.items():
        follow_title(view, draft, old, draft.read(new) or "")
    # While its links were cut, sources may have come and gone without the page.
    pages = [
        new
        for new in moves.values()
        if has_our_blocks(draft.read(new) or "", (kinds.LEAD, kinds.FACT, kinds.RELATED))
    ]
    if pages:
        bind_newcomers(view, draft, pages)
        sync_topic_pages(view, draft, pages)
    for path in (*moves, *moves.values()) if draft.changed else ():
        if layout.is_page(path) and path not in draft.changed:
            draft.carry(path)
    (old, new), *others = moves.items()
    more = f" and {len(others):,} more" if others else ""
    draft.describe(actions.MOVE, f"Follow {layout.stem(old)} to {new}{more}")


def plan_merge(view: WikiView, draft: Draft, old: str, into: str) -> list[str]:
    """Merges two notes. Our facts are chosen afresh; all other text is carried over."""
    if old == into:
        raise UsageError(f"Both names lead to {old}; give two different notes.")
    for path in (old, into):
        if not is_note(path) or draft.read(path) is None:
            raise UsageError(f"{path} is no note; only notes can be merged.")
        if view.catalog.knowledge.source(path):
            raise UsageError(f"{path} is a source's page; take one out with `wikitend forget`.")
    if layout.within(old, layout.MEMORY) and not layout.within(into, layout.MEMORY):
        raise UsageError(f"Memories count as such only in {layout.MEMORY}/; choose a page there.")
    _unlink_ours(view, draft, old, into)
    stranded = relink(view, draft, {old: into})
    text, host = draft.read(old) or "", draft.read(into) or ""
    draft.write(into, merged_notes(old, text, into, host))
    draft.delete(old)
    if has_our_blocks(text, (kinds.LEAD, kinds.OVERVIEW, kinds.FACT)) and not has_our_blocks(
        host, kinds.ON_TOPIC_PAGE
    ):
        decide(draft, ADOPTED, into, f"Add facts to {into}.")
    sync_topic_pages(view, draft, [into])
    draft.describe(actions.MERGE, f"{layout.stem(old)} into {layout.stem(into)}")
    return stranded


def _unlink_ours(view: WikiView, draft: Draft, old: str, into: str) -> None:
    """Drops our links to `old`, or the index would list `into` twice and it would link itself."""
    holders = {
        found.source for found in view.catalog.backlinks(old) if layout.is_index(found.source)
    }
    if has_our_blocks(draft.read(into) or "", kinds.ON_TOPIC_PAGE):
        holders.add(into)
    text = draft.read(old)
    draft.delete(old)
    mend_pages(view, draft, holders)
    draft.write(old, text)


def bring_out_of_archive(view: WikiView, draft: Draft, pages: Iterable[str]) -> None:
    """Moves those of these pages that are archived back to where they came from."""
    for path in sorted(page for page in pages if layout.within(page, layout.ARCHIVE)):
        place = free_place(view, draft, layout.WIKI + path.removeprefix(layout.ARCHIVE))
        with suppress(UsageError):  # It stays if the move would take a link from a source.
            plan_move(view, draft, path, place)


def free_place(view: WikiView, draft: Draft, place: str) -> str:
    """Returns `place` for a page that enters or leaves the archive, or another if it is taken."""
    if fold(place) in map(fold, view.catalog.files_named(place)) or layout.is_bookkeeping(place):
        return free_path(view, draft, dirname(place), layout.stem(place), "earlier")
    return place


def rename_guessed_pages(view: WikiView, draft: Draft, replaced: Iterable[Contribution]) -> None:
    """Renames each page that had its name from a `replaced` reading, if no source uses it now."""
    after = view.with_pages(draft.changed)
    for old in replaced:
        page = view.page_of(old)
        if not page or name_key(view.title(page)) != (key := name_key(old.topic.name)):
            continue
        now = after.contributions_to(page) if draft.read(page) else []
        if now and all(name_key(said.topic.name) != key for said in now):
            _move_if_untouched(view, draft, page, dirname(page), naming_topic(now).name)


def move_to_folder_of_type(view: WikiView, draft: Draft, page: str, old: str, new: str) -> None:
    """Takes a page whose type has changed from the `old` type's folder to the `new` one's."""
    was, folder = (view.page_types.of(name).folder for name in (old, new))
    if dirname(page) == was != folder:
        _move_if_untouched(view, draft, page, folder, layout.stem(page))


def _move_if_untouched(view: WikiView, draft: Draft, page: str, folder: str, name: str) -> None:
    """Moves a page, unless the user has written on it or links to it from outside the wiki."""
    linking = {found.source for found in view.catalog.backlinks(page)}
    is_linked = any(not layout.within(source, layout.WIKI) for source in linking)
    if is_linked or not record_of(Page(text := draft.read(page) or "")).layout:
        return
    draft.delete(page)  # So that the page does not stand in the way of its own name.
    new = new_page_path(view, draft, folder, name, "")
    draft.write(page, text)
    plan_move(view, draft, page, new)
    draft.write(new, with_aliases(draft.read(new) or "", new, [layout.stem(page)]))
