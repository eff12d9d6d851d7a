"""Chooses what a topic page says. The choice depends on the claims alone, not on their history."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from operator import itemgetter

from msgspec import Struct

from wikitend.core import kinds
from wikitend.core.claim import Claim, Statement, Verdict, rivals_among, same_facts
from wikitend.pages.evidence import Contribution
from wikitend.text.names import name_key

_STOPS = tuple('.!?。！？…।؟"”’」')
MOST_FACTS = 40
MOST_FOR_ARTICLE = 120  # A writer is shown so many of the best, and no others stand below it.
MOST_PASSAGES = 64
PASSAGES_OF_A_MENTION = 6  # From a source that is about something else.
MOST_FURTHER_DEFINITIONS = 2
LEAST_WEIGHT = 4  # Of the claims that a model worded, for a page.
CLAIMS_WITHOUT_DEFINITION = 4
CLAIMS_OF_ONE_SOURCE = 3  # With a definition among them; else twice as many.


@dataclass(frozen=True)
class Dossier:
    """What the wiki holds on one topic. Of a topic with very many sources, it is a sample."""

    contributions: Sequence[Contribution]
    verdicts: Sequence[Verdict]
    statements: Mapping[str, Statement]  # By address: its own, and those that dispute them.
    sources_left_out: int = 0
    claims_left_out: int = 0

    @property
    def source_count(self) -> int:
        return len({said.source for said in self.speaking}) + self.sources_left_out

    @cached_property
    def speaking(self) -> list[Contribution]:
        """The contributions that hold a claim."""
        return [said for said in self.contributions if said.statements]

    @cached_property
    def facts(self) -> "list[Fact]":
        """Best first."""
        return _best_first(_facts(self))


class Fact(Struct, frozen=True, gc=False):
    witnesses: tuple[Statement, ...]  # All say the same; the first gives the wording.
    rivals: tuple[Statement, ...]
    main: bool  # From a source that is about this topic.
    defines: bool
    is_at_home: bool  # It belongs on this page before any other.

    @property
    def statement(self) -> Statement:
        return self.witnesses[0]

    @property
    def claim(self) -> Claim:
        return self.witnesses[0].claim

    @property
    def run(self) -> tuple[str, ...]:
        """A key that the rows of one table or the items of one list share; else empty."""
        claim = self.claim
        is_item = claim.context or (self.statement.is_passage and not claim.text.endswith(_STOPS))
        if claim.form in ("row", "step") or (claim.form == "sentence" and is_item):
            return claim.form, self.statement.path, claim.section, claim.context
        return ()

    def addresses(self, as_kinds: Sequence[str] = kinds.COPIES) -> list[str]:
        """Lists the addresses that it may have on the page, as fact or lead, in any wording."""
        return [kind + said.address[1:] for said in self.witnesses for kind in as_kinds]


@dataclass(frozen=True)
class ChosenFacts:
    lead: Fact | None
    facts: list[Fact]  # Best first.
    left_out: int

    @property
    def with_lead(self) -> list[Fact]:
        return [self.lead, *self.facts] if self.lead else self.facts


def weightiest_first(contributions: Iterable[Contribution]) -> list[Contribution]:
    """Sources that are about the topic, then those that say most of it."""
    return sorted(
        contributions, key=lambda said: (not said.topic.main, -len(said.statements), said.source)
    )


def deserves_page(contributions: Sequence[Contribution]) -> bool:
    """Tells whether a topic is a source's main subject, or has enough said of it."""
    speaking = [said for said in contributions if said.statements]
    if any(said.topic.main for said in speaking):
        return True
    claims = [(said.topic.name, each.claim) for said in speaking for each in said.statements]
    sources = len({said.source for said in speaking})
    if not all(claim.is_verbatim for _, claim in claims):
        # A claim that is chiefly about it counts twice, and each further source once.
        return sum(1 + (claim.topic == name) for name, claim in claims) + sources > LEAST_WEIGHT
    is_defined = any(claim.defines and claim.topic == name for name, claim in claims)
    if sources == 1:
        return len(claims) >= (CLAIMS_OF_ONE_SOURCE if is_defined else 2 * CLAIMS_OF_ONE_SOURCE)
    return len(claims) >= CLAIMS_WITHOUT_DEFINITION - is_defined  # A passage may only mention it.


def choose_facts(
    dossier: Dossier,
    name: str,
    with_lead: bool = True,
    not_lead: Container[str] = (),
    is_shown: Callable[[Fact], bool] | None = None,
    among: int | None = None,
) -> ChosenFacts:
    """Returns the lead and the best facts, of the first `among` that `is_shown` accepts."""
    facts = list(filter(is_shown, dossier.facts[:among]))
    lead = _lead(facts, name_key(name), not_lead) if with_lead else None
    further = [fact for fact in facts if fact.defines and fact is not lead and not fact.rivals]
    surplus = {id(fact) for fact in (lead, *further[MOST_FURTHER_DEFINITIONS:])}
    worded = (f for f in facts if not f.statement.is_passage and id(f) not in surplus)
    passages = [fact for fact in facts if fact.statement.is_passage and fact is not lead]
    shown = [*islice(worded, MOST_FACTS), *_fair_share(passages)]
    beyond = len(dossier.facts[among:] if among else ()) + dossier.claims_left_out
    return ChosenFacts(lead, shown, len(facts) - len(shown) - bool(lead) + beyond)


def _fair_share(passages: Sequence[Fact]) -> list[Fact]:
    """Takes the best passages of the sources that say most. A list or table is never cut short."""
    by_source: dict[str, dict[object, list[Fact]]] = defaultdict(lambda: defaultdict(list))
    for fact in passages:
        by_source[fact.statement.path][fact.run or id(fact)].append(fact)
    sizes = Counter(fact.statement.path for fact in passages)
    main = {fact.statement.path for fact in passages if fact.main}
    shown = {id(fact): fact for fact in passages if fact.rivals or fact.statement.corrected}
    for path in sorted(by_source, key=lambda path: (path not in main, -sizes[path], path)):
        share = max(10, 48 // len(main)) if path in main else PASSAGES_OF_A_MENTION
        limit = min(len(shown) + share, MOST_PASSAGES)
        for run in by_source[path].values():
            if len(shown) < limit:
                shown |= {id(fact): fact for fact in run}
    return list(shown.values())


def _lead(facts: Sequence[Fact], name: str, not_lead: Container[str]) -> Fact | None:
    candidates = [
        fact
        for fact in facts
        if (fact.defines or fact.main)
        and fact.claim.form == "sentence"
        and not any(a in not_lead for a in fact.addresses())
    ]
    # Lacking a definition, a model's first claim from a source on the topic will do.
    # A stray fact will not.
    fit = [fact for fact in candidates if fact.defines] or [
        fact
        for fact in candidates
        if fact.main and fact.is_at_home and not (fact.claim.section or fact.claim.context)
        if not fact.statement.is_passage
    ]
    return min(fit, key=lambda fact: _as_lead(fact, name), default=None)


def _facts(dossier: Dossier) -> list[Fact]:
    own = {
        statement.address: statement
        for said in dossier.contributions
        for statement in said.statements
        if not statement.superseded
    }
    main = {said.source for said in dossier.contributions if said.topic.main}
    wordings = {address: _wording(said) for address, said in own.items()}
    # A verdict on a claim that the user has reworded since was on other words.
    unedited = {address for address, said in own.items() if not said.corrected}
    standing = [v for v in dossier.verdicts if v.first in unedited and v.second in unedited]
    rivals = rivals_among(dossier.statements, dossier.verdicts)
    names = {(said.source, said.topic.name) for said in dossier.contributions}

    def defines(said: Statement) -> bool:
        return said.claim.defines and (said.path, said.claim.topic) in names

    def is_at_home(said: Statement) -> bool:
        return not said.filed_under or (said.path, said.filed_under[0]) in names

    facts = []
    for addresses in same_facts(wordings, standing):
        if len(addresses) == 1 and addresses[0] not in rivals:  # As nearly all of thousands are.
            said = own[addresses[0]]
            facts.append(Fact((said,), (), said.path in main, defines(said), is_at_home(said)))
            continue
        witnesses = sorted((own[address] for address in addresses), key=_as_wording)
        disputing = {rival for address in addresses for rival in rivals.get(address, ())}
        is_main = any(said.path in main for said in witnesses)
        against = tuple(sorted(disputing, key=_as_wording))
        facts.append(
            Fact(
                tuple(witnesses),
                against,
                is_main,
                any(map(defines, witnesses)),
                any(map(is_at_home, witnesses)),
            )
        )
    return facts


def _wording(said: Statement) -> tuple[str, ...]:
    """Returns what two statements of one fact share. A step belongs to its own instructions."""
    claim = said.claim
    return claim.text.casefold().rstrip("."), claim.context, said.id if claim.form == "step" else ""


def _as_wording(said: Statement) -> tuple[object, ...]:
    claim = said.claim
    return (
        not said.corrected,
        said.private,
        not claim.verified,
        -len(claim.text),
        claim.text,
        said.path,
    )


def _best_first(facts: list[Fact]) -> list[Fact]:
    """Ranks facts. The sections of all sources take turns, so that none crowds the others out."""
    turns: dict[tuple[str, str], int] = {}
    ranked = []
    for fact in sorted(facts, key=lambda f: (f.witnesses[0].position, f.witnesses[0].claim.text)):
        said = fact.statement
        turn = turns.get(section := (said.path, said.claim.section), 0)
        turns[section] = turn + 1
        if fact.main and not said.claim.section:
            turn //= 3  # A source's opening holds what matters most.
        sources = len({witness.path for witness in fact.witnesses}) if fact.witnesses[1:] else 1
        rank = (
            not said.corrected,
            not fact.rivals,
            -sources,
            turn + 2 * (not fact.main) + 2 * (not fact.is_at_home),
        )
        ranked.append((rank, fact))
    return [fact for _, fact in sorted(ranked, key=itemgetter(0))]


def _as_lead(fact: Fact, name: str) -> tuple[object, ...]:
    said = fact.statement
    opening = name_key(said.claim.text[:120]).removeprefix("a ").removeprefix("an ")
    return (
        not said.corrected,
        said.private,
        name not in opening,
        not fact.main,
        not opening.startswith(name),
        said.position,
        said.claim.text,
    )
