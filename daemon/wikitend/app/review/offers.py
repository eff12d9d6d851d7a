"""Makes the boxes that answer no finding: to undo a change, or to drop or restore a page."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

from wikitend.app.undo import offer_to_undo, plan_undo, standing_changes
from wikitend.app.workspace import Workspace
from wikitend.checks.check import Fix, box
from wikitend.checks.unused_pages import restore
from wikitend.core import actions, kinds, layout
from wikitend.core.change import Commit
from wikitend.core.finding import FindingKind
from wikitend.core.plain_text import digest_of
from wikitend.core.wording import shortened
from wikitend.markdown.blocks import blocks_of, plain
from wikitend.pages.decisions_note import decide, revoke
from wikitend.pages.draft import Draft
from wikitend.pages.page_kinds import is_topic_page
from wikitend.pages.review_note import OTHER_NOTES, PAGES_PART, Offer, short_date, tally
from wikitend.plans import page_changes
from wikitend.plans.view import WikiView

MOST_LISTED = 30
MOST_ARCHIVED_LISTED = 300
LISTED = ("listed", "other-notes")  # The decision to have findings in the other notes listed.


def _undo(view: WikiView, draft: Draft, ws: Workspace, commit_id: str) -> None:
    plan_undo(ws, draft, commit_id)


def _hand_back(view: WikiView, draft: Draft, path: str, block_id: str) -> None:
    page_changes.hand_back(view, draft, path, block_id)
    draft.describe(actions.REVIEW, f"Hand back a block of {layout.stem(path)}")


def _list_other_notes(view: WikiView, draft: Draft, is_wanted: bool) -> None:
    if is_wanted:
        decide(draft, *LISTED, "List what lint finds in my other notes.")
    else:
        revoke(draft, *LISTED)
    words = "List" if is_wanted else "Stop listing"
    draft.describe(actions.NOTE, f"{words} the findings in other notes", logged=False)


def _offer(fix: Fix, *identity: str, path: str = "", block: str = "") -> Offer:
    return Offer(digest_of(*identity)[:10], fix, path, block)


def recent_changes(ws: Workspace, history: Sequence[Commit]) -> list[Offer]:
    """Offers to undo each change. No box is named after its commit, so that can hold the box."""
    alike: Counter[tuple[str, ...]] = Counter()
    names = {}
    for commit in reversed(history):
        alike[key := (commit.time[:10], commit.action, commit.subject)] += 1
        names[commit.id] = (*key, str(alike[key]))

    def offer(commit: Commit) -> Offer:
        label = f"{shortened(offer_to_undo(commit), 80)} ({short_date(commit.time)})"
        return _offer(box(label, _undo, ws, commit.id), "undo", *names[commit.id])

    return list(map(offer, standing_changes(ws.view, history)))


def other_notes(counts: Mapping[FindingKind, int], listed: bool) -> Offer | None:
    verb, words = ("unlist", "Stop listing") if listed else ("list", "List")
    switch = box(f"{words} {OTHER_NOTES}: {tally(counts)}", _list_other_notes, not listed)
    return _offer(switch, verb) if counts else None


def for_pages(view: WikiView, history: Sequence[Commit]) -> dict[str, list[Offer]]:
    """Lists the boxes for single pages, by their heading."""

    def offer(verb: str, plan: Callable[[WikiView, Draft, str], None], path: str) -> Offer:
        fix = box(f"{verb} {layout.stem(path)}", plan, path)
        return _offer(fix, verb.lower().replace(" ", "-"), path, path=path)

    added_to = sorted(islice(_added_to(view, history), MOST_LISTED))
    archived = sorted(note.path for note in view.catalog.notes(layout.ARCHIVE))
    return {
        "Blocks that you edited": list(islice(_edited(view, history), MOST_LISTED)),
        "Pages that sources added to lately": [
            offer("Never make", page_changes.never_make, path) for path in added_to
        ],
        "Archive": [offer("Restore", restore, path) for path in archived[:MOST_ARCHIVED_LISTED]],
    }


def _added_to(view: WikiView, history: Sequence[Commit]) -> Iterator[str]:
    ingested = (
        path for commit in history if commit.action == actions.INGEST for path in commit.paths
    )
    for path in dict.fromkeys(ingested):
        if is_topic_page(path) and view.catalog.exists(path):
            yield path


def _edited(view: WikiView, history: Sequence[Commit]) -> Iterator[Offer]:
    """Finds edited blocks on the pages that the user changed lately, or that are listed."""
    changed = (path for c in history if c.action in actions.BY_HAND for path in c.paths)
    listed = (found.target for found in view.catalog.links_from(PAGES_PART) if found.link.subpath)
    candidates = {*islice(filter(layout.is_page, dict.fromkeys(changed)), MOST_LISTED), *listed}
    for path in sorted(filter(None, candidates)):
        text = view.text(path)
        for block in blocks_of(text) if " ^" in text else ():
            if block.kind in (kinds.SUMMARY, kinds.CLAIM, *kinds.ON_TOPIC_PAGE) and not block.ours:
                said = shortened(plain(block.body), 70)
                label = f"Hand back “{said}” on {layout.stem(path)}, giving up your wording"
                fix = box(label, _hand_back, path, block.id)
                yield _offer(fix, "hand-back", path, block.text, path=path, block=block.id)
