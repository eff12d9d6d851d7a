"""Applies what the user ticked. The fix and the clearing of its item are one commit."""

from collections import defaultdict
from collections.abc import Sequence

from wikitend.app.review.notes import may_write, refresh
from wikitend.app.review.state import NOTES, ReviewState, find_all, with_dismissal
from wikitend.app.tended_vault import TendedVault
from wikitend.checks.check import Fix
from wikitend.core import actions
from wikitend.core.change import Commit
from wikitend.core.error_messages import explain
from wikitend.core.finding import Choice
from wikitend.errors import Paused, UsageError
from wikitend.markdown.checklist import Tick, ticks_in, unticked
from wikitend.pages.draft import Draft
from wikitend.pages.review_note import masked, options, refusal

_CHANGED = "It is settled already, or what it was about has changed, so nothing was done."
_EXCLUSIVE = "More than one box was ticked, and they exclude each other. Tick just one."


def apply_ticks(ws: TendedVault) -> int:
    """Applies the ticks, and counts them. One that fails is cleared, and the note says why."""
    if not _ticks(ws.draft()):
        return 0
    if not may_write(ws):
        raise Paused(ws.blocked())
    applied = 0
    refusals: list[str] = []
    with ws.vault.lock():
        ticked = _ticks(ws.draft())
        agreed = _agreed_groups(ws, dict(list(ticked.items())[1:]))
        for item, ticks in ticked.items():
            try:
                applied += _apply(ws, item, ticks, item in agreed, refusals)
            except Paused:
                raise
            except Exception as error:  # One tick that fails must not hold up the others for ever.
                why = explain(error)
                ws.report(f"Did not apply a tick: {why}")
                refusals.append(refusal(ticks[0].label, why))
                _refuse(ws, item, refusals)
        refresh(ws)
    return applied


def choose(ws: TendedVault, item: str, letter: str) -> Commit | None:
    """Does what a tick on that box would. `item` may also be any finding of `wikitend lint`."""
    if not may_write(ws):
        raise Paused(ws.blocked())
    with ws.vault.lock():
        state = ReviewState(ws)
        listed = [finding for finding in state.findings if finding.id == item]
        choices = state.choices_now(item)
        seen = options(listed[0]).get(letter.lower()) if listed else None
        if seen and choices and seen.label != choices.get(letter.lower(), Choice("")).label:
            raise UsageError(f"The choices of {item} have changed; `wikitend review` shows them.")
        if not choices:
            found = (finding for finding in find_all(ws) if finding.id == item)
            choices = next(map(with_dismissal, found), {})
        if not choices:
            raise UsageError(f"There is no open finding {item}; `wikitend review` lists them.")
        if not (choice := choices.get(letter.lower())):
            raise UsageError(f"Finding {item} has no choice {letter}; give {', '.join(choices)}.")
        commit = ws.commit(lambda draft: _plan(ws, draft, state, item, choice, ()))
        refresh(ws)
    return commit


def _ticks(draft: Draft) -> dict[str, list[Tick]]:
    """Lists the ticks by item. A box that sync has doubled counts once."""
    found: dict[str, dict[str, Tick]] = defaultdict(dict)
    for note in NOTES:
        for tick in ticks_in(draft.read(note) or ""):
            found[tick.item].setdefault(tick.letter, tick)
    return {item: list(ticks.values()) for item, ticks in found.items()}


def _agreed_groups(ws: TendedVault, ticked: dict[str, list[Tick]]) -> set[str]:
    """Finds the groups that are still as the user saw them. Earlier ticks may change their size."""
    if not ticked:
        return set()
    state = ReviewState(ws)
    groups = ticked.keys() & {finding.batch for finding in state.findings}
    return {item for item in groups if _is_as_shown(state.choices_now(item), ticked[item][0])}


def _is_as_shown(choices: dict[str, Choice], tick: Tick) -> bool:
    return tick.letter in choices and tick.shows(masked(choices[tick.letter].label))


def _apply(
    ws: TendedVault, item: str, ticks: list[Tick], is_agreed: bool, refusals: Sequence[str]
) -> bool:
    tick, *rivals = ticks
    if rivals:
        raise UsageError(_EXCLUSIVE)
    state = ReviewState(ws)
    choice = (choices := state.choices_now(item)).get(tick.letter)
    if not choice or not (is_agreed or _is_as_shown(choices, tick)):
        raise UsageError(_CHANGED)
    planned: list[str] = []

    def plan(draft: Draft) -> None:
        planned.clear()
        if _ticks(draft).get(item) == ticks:  # Else it was taken back this very moment.
            _plan(ws, draft, state, item, choice, refusals)
            planned.append(f"{draft.action} {draft.subject}".removeprefix(f"{actions.REVIEW} "))

    ws.commit(plan)
    for subject in planned:
        ws.report(f"Applied a tick: {subject}")
    return bool(planned)


def _plan(
    ws: TendedVault,
    draft: Draft,
    state: ReviewState,
    item: str,
    choice: Choice,
    refusals: Sequence[str],
) -> None:
    draft.describe(actions.REVIEW, choice.label)
    assert isinstance(choice, Fix), "A finding is checked again before it is fixed."
    choice.plan(ws.view, draft)
    _untick(draft, item)
    state.write(draft, without=item, refusals=refusals)


def _refuse(ws: TendedVault, item: str, refusals: Sequence[str]) -> None:
    state = ReviewState(ws)

    def plan(draft: Draft) -> None:
        _untick(draft, item)
        state.write(draft, refusals=refusals)
        draft.describe(actions.NOTE, "Say why a tick was not applied", logged=False)

    ws.commit(plan)


def _untick(draft: Draft, item: str) -> None:
    for note in NOTES:
        if text := draft.read(note):
            draft.write(note, unticked(text, item))
