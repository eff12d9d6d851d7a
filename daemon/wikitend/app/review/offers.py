"""Boxes that answer no finding: undo a change, drop or restore a page, hand a block back."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from wikitend.app.undo import offer_to_undo, plan_undo, standing_changes
from wikitend.app.workspace import Workspace
from wikitend.checks.check import Fix
from wikitend.checks.unused_pages import Restore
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


class Undo(Fix, frozen=True):
    ws: Workspace  # Undoing needs git, which a view does not have.
    commit_id: str

    def plan(self, view: WikiView, draft: Draft) -> None:
        plan_undo(self.ws, draft, self.commit_id)


class NeverMake(Fix, frozen=True):
    path: str

    def plan(self, view: WikiView, draft: Draft) -> None:
        page_changes.never_make(view, draft, self.path)


class HandBack(Fix, frozen=True):
    path: str
    block_id: str

    def plan(self, view: WikiView, draft: Draft) -> None:
        page_changes.hand_back(view, draft, self.path, self.block_id)
        draft.describe(actions.REVIEW, f"Hand back a block of {layout.stem(self.path)}")


class ListOtherNotes(Fix, frozen=True):
    is_wanted: bool

    def plan(self, view: WikiView, draft: Draft) -> None:
        if self.is_wanted:
            decide(draft, *LISTED, "List what lint finds in my other notes.")
        else:
            revoke(draft, *LISTED)
        words = "List" if self.is_wanted else "Stop listing"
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
    return [
        _offer(
            Undo(
                f"{shortened(offer_to_undo(commit), 80)} ({short_date(commit.time)})", ws, commit.id
            ),
            "undo",
            *names[commit.id],
        )
        for commit in standing_changes(ws.view, history)
    ]


def other_notes(counts: Mapping[FindingKind, int], listed: bool) -> Offer | None:
    if not any(counts.values()):
        return None
    verb, words = ("unlist", "Stop listing") if listed else ("list", "List")
    return _offer(ListOtherNotes(f"{words} {OTHER_NOTES}: {tally(counts)}", not listed), verb)


def for_pages(view: WikiView, history: Sequence[Commit]) -> dict[str, list[Offer]]:
    """Lists the boxes for single pages, by their heading."""
    archived = sorted(view.catalog.notes(layout.ARCHIVE), key=lambda note: note.path)
    return {
        "Blocks that you edited": list(islice(_edited(view, history), MOST_LISTED)),
        "Pages that sources added to lately": [
            _offer(
                NeverMake(f"Never make {layout.stem(path)}", path), "never-make", path, path=path
            )
            for path in sorted(islice(_added_to(view, history), MOST_LISTED))
        ],
        "Archive": [
            _offer(
                Restore(f"Restore {note.title}", note.path), "restore", note.path, path=note.path
            )
            for note in archived[:MOST_ARCHIVED_LISTED]
        ],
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
                fix = HandBack(label, path, block.id)
                yield _offer(fix, "hand-back", path, block.text, path=path, block=block.id)
