"""`contradiction` and `outdated`: two statements that cannot both stand, and how to settle them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from wikitend.checks.check import Scope, box
from wikitend.checks.disputed_words import disputed_words, what_stays
from wikitend.checks.own_words import is_handwritten, struck_out
from wikitend.checks.pairs import Dispute, own_disputes
from wikitend.core import actions, kinds
from wikitend.core.claim import Statement, Verdict, same_facts
from wikitend.core.decision import DISMISSED
from wikitend.core.finding import Choice, Excerpt, Finding, FindingKind, finding_id
from wikitend.core.wording import shortened
from wikitend.errors import UsageError
from wikitend.markdown.blocks import plain
from wikitend.markdown.splice import Page
from wikitend.pages.decisions_note import decide
from wikitend.pages.draft import Draft
from wikitend.plans import page_changes
from wikitend.plans.view import WikiView
from wikitend.text.figures import figures_in
from wikitend.text.names import name_key

_LONGEST_FIGURE = 30
_NO_CONFLICT = "Not a conflict; do not ask again"


def _keep_claim(
    view: WikiView, draft: Draft, winner: Statement, losers: tuple[str, ...], figure: str
) -> None:
    """Marks the claims on the other side as superseded. What else they say stays, as new claims."""
    winner = replace(winner, id="") if is_handwritten(winner) else winner
    for loser in view.with_pages(draft.changed).statements(losers).values():
        page = Page(draft.read(loser.path) or "")
        blocks = {piece.id: piece for piece in page.blocks(kinds.EVIDENCE)}
        standing = {plain(piece.body) for piece in blocks.values()}
        piece = blocks.get(loser.id)
        for block in what_stays(piece, loser, winner.claim, figure) if piece else ():
            if plain(block.body) not in standing:
                page.put(page.position(blocks[loser.id]), block)
                if loser.corrected:  # With a checksum that does not match, it stays the user's.
                    page = Page(str(page).replace(block.id, f"{block.address}-0000"))
        draft.write(loser.path, str(page))
        page_changes.supersede(view, draft, loser, winner)
        draft.describe(actions.REVIEW, f"Supersede “{shortened(loser.claim.text, 70)}”")


def _strike_out(view: WikiView, draft: Draft, path: str, sentence: str, words: str) -> None:
    """Strikes through what the user wrote: the sentence, or only its disputed words."""
    if (text := struck_out(draft.read(path) or "", sentence, words)) is None:
        raise UsageError(f"That sentence on {path} has changed; edit it there yourself.")
    draft.write(path, text)
    draft.describe(actions.REVIEW, f"Strike out “{shortened(words, 70)}”")


def _show_both(view: WikiView, draft: Draft, finding: str, message: str) -> None:
    decide(draft, DISMISSED, finding, f"Unresolved, so both are shown: {message}")
    draft.describe(actions.REVIEW, f"Leave open: {message}")


def _not_a_conflict(
    view: WikiView, draft: Draft, finding: str, message: str, pairs: frozenset[frozenset[str]]
) -> None:
    """Dismisses the finding, and replaces the verdicts that mark the pages as disputed."""
    ends = {end for pair in pairs for end in pair}
    for holder, old in view.with_pages(draft.changed).verdicts(ends):
        if frozenset(old.ends) in pairs:
            verdict = Verdict(old.first, "is compatible with", old.second)
            page_changes.record_verdicts(view, draft, holder, [verdict])
    decide(draft, DISMISSED, finding, f"Not a conflict: {message}")
    draft.describe(actions.REVIEW, f"Not a conflict: {message}")


def findings(view: WikiView, scope: Scope = None) -> list[Finding]:
    """Finds the disputes in which the user's own words are one side, or both."""
    return _findings(view, own_disputes(view, scope))


def recorded(view: WikiView) -> list[Finding]:
    """Lists the disputes between claims, from the verdicts on source pages, which is cheap."""
    return _findings(view, view.catalog.knowledge.disputes())


def _findings(view: WikiView, disputes: Sequence[Dispute]) -> list[Finding]:
    """Gives one finding for each pair of facts, however many sources state them."""
    ends = [said for first, _, second in disputes for said in (first, second)]
    fact = _facts(view, ends)
    grouped: dict[frozenset[str], list[Dispute]] = defaultdict(list)
    for first, verdict, second in sorted(disputes, key=lambda d: sorted((d[0].id, d[2].id))):
        group = grouped[frozenset((fact[first.address], fact[second.address]))]
        leading = group[0][0] if group else first
        turned = fact[leading.address] != fact[first.address]
        group.append((second, verdict, first) if turned else (first, verdict, second))
    topics = view.linked_topics({said.path for said in ends})
    page_of = {(said.source, said.topic.name): view.page_of(said) for said in topics}
    return [_finding(view, group, page_of) for group in grouped.values()]


def _facts(view: WikiView, statements: Sequence[Statement]) -> dict[str, str]:
    """Gives for each address one that stands for all the statements that say the same."""
    wordings = {said.address: _wording(said) for said in statements}
    verdicts = (verdict for _, verdict in view.catalog.knowledge.verdicts(wordings))
    return {address: group[0] for group in same_facts(wordings, verdicts) for address in group}


def _wording(said: Statement) -> tuple[str, str]:
    """Returns a key for statements that are settled together. Each of the user's has its own."""
    return said.address if said.corrected else name_key(said.claim.topic), said.claim.text


@dataclass(frozen=True)
class _Side:
    witnesses: tuple[Statement, ...]
    figure: str  # Its half of a reason such as "1966 or 1967", if that can be told.

    @property
    def said(self) -> Statement:
        return self.witnesses[0]


def _finding(
    view: WikiView, group: Sequence[Dispute], page_of: dict[tuple[str, str], str | None]
) -> Finding:
    first, verdict, second = group[0]
    a = _Side(_distinct(one for one, _, _ in group), _half(verdict.reason, first, second))
    b = _Side(_distinct(other for _, _, other in group), _half(verdict.reason, second, first))
    # No source overrules the user.
    outdated = verdict.relation == "supersedes" and (first.corrected or not second.corrected)
    if not outdated and second.corrected and not first.corrected:
        a, b = b, a
    kind: FindingKind = "outdated" if outdated else "contradiction"
    evidence = (f"{said.address} {said.claim.text}" for said in (first, second))
    identity = finding_id(kind, *sorted(evidence))

    question = verdict.reason.rstrip(".?") or "which is right"
    if outdated:
        question += "; has it changed"
    message = f"{_subject(a.said, b.said)}: {question}?"

    choices = list(filter(None, (_keep(view, a, b, "first"), _keep(view, b, a, "second"))))
    if not (a.said.corrected or b.said.corrected):
        choices.append(box("Unresolved: show both", _show_both, identity, message))
    pairs = frozenset(frozenset((one.address, other.address)) for one, _, other in group)
    excerpts = tuple(map(_excerpt, (a.said, b.said)))
    topic_pages = (page_of.get((said.path, said.claim.topic)) for said in (a.said, b.said))
    return Finding(
        identity,
        kind,
        tuple(dict.fromkeys((a.said.path, b.said.path, *filter(None, topic_pages)))),
        message,
        tuple(excerpt.text for excerpt in excerpts),
        excerpts=excerpts,
        choices=tuple(choices),
        dismissal=box(_NO_CONFLICT, _not_a_conflict, identity, message, pairs),
        weight=len(a.witnesses) + len(b.witnesses) + a.said.corrected,
    )


def _subject(a: Statement, b: Statement) -> str:
    """Chooses, of their two topics, the one that both name."""
    topics = sorted(filter(None, (a.claim.topic, b.claim.topic)), key=len)
    named = [topic for topic in topics if topic in a.claim.text and topic in b.claim.text]
    return (named or topics or [a.title])[0]


def _distinct(statements: Iterable[Statement]) -> tuple[Statement, ...]:
    return tuple(dict.fromkeys(statements))


def _half(reason: str, own: Statement, other: Statement) -> str:
    """Finds the half of a reason such as "1966 or 1967" that only `own` holds."""

    def is_in(part: str, said: Statement) -> bool:
        figures = figures_in(part)
        return figures <= figures_in(said.claim.text) if figures else part in said.claim.text

    # In "17 or 21 species", the noun belongs to both.
    parts = re.sub(r"^([\d.,]+)( or [\d.,]+)( \D+)$", r"\1\3\2\3", reason).split(" or ")
    fitting = [part for part in parts if is_in(part, own) and not is_in(part, other)]
    clear = len(parts) == 2 and len(fitting) == 1 and "not" not in parts
    return fitting[0] if clear and len(fitting[0]) <= _LONGEST_FIGURE else ""


def _excerpt(said: Statement) -> Excerpt:
    return Excerpt(said.grounds, said.path, "" if is_handwritten(said) else said.id)


def _keep(view: WikiView, winner: _Side, loser: _Side, place: str) -> Choice | None:
    said = loser.said
    name = winner.figure or f"the {place}"
    if winner.said.corrected and not said.corrected:
        name += " (yours)"
    if is_handwritten(said):
        words = said.claim.text[disputed_words(said.claim, winner.said.claim, loser.figure)]
        if struck_out(view.text(said.path), said.claim.text, words) is None:
            return None
        what = "the other sentence" if words == said.claim.text else f"“{shortened(words, 40)}”"
        label = f"Keep {name}; strike {what} out"
        return box(label, _strike_out, said.path, said.claim.text, words)
    losers = tuple(each.address for each in loser.witnesses)
    label = f"Keep {name}; mark the other as superseded"
    return box(label, _keep_claim, winner.said, losers, loser.figure)
