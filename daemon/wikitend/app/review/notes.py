"""Keeps the review note, and the notes behind it, up to date."""

from collections import Counter
from collections.abc import Callable, Sequence

from wikitend.app.machine_owner import tended_elsewhere
from wikitend.app.review.state import NOTES, ReviewState
from wikitend.app.tended_vault import TendedVault
from wikitend.core import actions
from wikitend.core.change import Commit
from wikitend.core.finding import MINOR, Finding, FindingKind
from wikitend.core.layout import REVIEW
from wikitend.core.results import ReviewItem
from wikitend.markdown.checklist import items_in
from wikitend.pages.draft import Draft
from wikitend.pages.review_note import options, refusals_in, tally, with_pause

MOST_TOLD = 5


def refresh(ws: TendedVault) -> Commit | None:
    """Updates the notes after a change. It checks only what changed, and the first page."""
    if not may_write(ws):
        return None
    with ws.vault.lock():
        state = ReviewState(ws)

        def plan(draft: Draft) -> None:
            state.write(draft)
            draft.describe(actions.NOTE, "Update the review note", logged=False)

        return _commit(ws, state, plan)


def publish(ws: TendedVault, found: Sequence[Finding]) -> None:
    """Lists a lint's findings. Only one that lists something new is logged."""
    if not may_write(ws):
        return
    with ws.vault.lock():
        state = ReviewState(ws, found)
        kinds = {finding.id: finding.kind for finding in found}

        def plan(draft: Draft) -> None:
            known = _listed(draft)
            state.write(draft)
            if new := Counter(kinds[item] for item in _listed(draft) - known if item in kinds):
                if refusals_in(draft.read(REVIEW) or ""):
                    state.write(draft, refusals=())
                draft.describe(actions.LINT, f"New: {tally(new)}")
            else:
                draft.describe(actions.NOTE, "Update the review note", logged=False)

        _commit(ws, state, plan)


def _commit(ws: TendedVault, state: ReviewState, plan: Callable[[Draft], None]) -> Commit | None:
    """Commits the notes, and reports the disputes and held sources that are new in them."""
    known = _listed(ws.draft())
    state.save()
    if commit := ws.commit(plan):
        listed = _listed(ws.draft()) - known
        new = [f for f in state.items(f for f in state.findings if not f.check) if f.id in listed]
        for finding in new[:MOST_TOLD]:
            ws.report(f"For review: {finding.message}")
        if len(new) > MOST_TOLD:
            ws.report(f"For review: more in {REVIEW}")
    return commit


def _listed(draft: Draft) -> set[str]:
    return {item for note in NOTES for item in items_in(draft.read(note) or "")}


def may_write(ws: TendedVault) -> bool:
    """Whether we can commit. If not, the note's top says why, in a line that is never committed."""
    if tended_elsewhere(ws.decisions):
        return False
    why, draft = ws.vault.blocked(), ws.draft()
    if text := draft.read(REVIEW):
        draft.write(REVIEW, with_pause(text, why))
    if change := draft.change():
        ws.vault.write_uncommitted(change.edits[0])
    return not why


def open_findings(ws: TendedVault) -> list[Finding]:
    """Lists the wiki's findings as of the last lint, one by one. Of a flood it has the first."""
    return [f.without_fixes() for f in ReviewState(ws).findings if not f.is_elsewhere]


def open_counts(ws: TendedVault) -> Counter[FindingKind]:
    """Counts the findings that are worth the user's time. A group counts as one."""
    state = ReviewState(ws)
    return Counter(found.kind for found in state.items(state.findings) if found.weight > MINOR)


def open_items(ws: TendedVault) -> list[ReviewItem]:
    """Lists the wiki's findings, each large group as one, and then the boxes that stand alone."""
    state, items = ReviewState(ws), []
    for found in sorted(state.items(state.findings), key=lambda found: found.weight <= MINOR):
        choices = {letter: choice.label for letter, choice in options(found).items()}
        evidence = found.detail, found.paths, found.excerpts
        items.append(ReviewItem(found.id, found.kind, found.message, choices, *evidence))
    for offer in state.offers():
        label, paths = offer.choice.label, (offer.path,) if offer.path else ()
        items.append(ReviewItem(offer.id, "offer", label, {"a": label}, paths=paths))
    return items
