"""Two parsed sentences side by side: what they share, and what only one of them says."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from wikitend.editors.offline.compare import lexicon
from wikitend.editors.offline.compare.agreement import agree, equal, rival_bounds
from wikitend.editors.offline.compare.amounts import COUNT, DATE, RANK
from wikitend.editors.offline.compare.parsing import Parsed, Term

_NEAR_COPY_TERMS = 3
_NEAR_COPY_SHARE = 0.7


class Clash(NamedTuple):
    """Terms of the two sentences that exclude each other and fill the same place."""

    first: Term
    second: Term
    reason: str


@dataclass
class Pair:
    a: Parsed
    b: Parsed
    subject: frozenset[str]  # Terms of the topic that both are about; either may leave them out.
    # Sources may be alike on purpose: a manual's pages for each platform, or one for each town.
    templated: bool

    @cached_property
    def near_copy(self) -> bool:
        """Worded so alike that small differences are unlikely to be differences of scope."""
        a, b = self.a.keys - self.subject, self.b.keys - self.subject
        share = 2 * len(a & b) / max(len(a) + len(b), 1)
        return weight(a & b) >= _NEAR_COPY_TERMS and share >= _NEAR_COPY_SHARE

    @cached_property
    def unmatched(self) -> tuple[list[Term], list[Term]]:
        """The amounts of each that the other does not bear out."""
        return self._unmatched(self.a, self.b), self._unmatched(self.b, self.a)

    def extras(self, xs: list[Term], ys: list[Term]) -> tuple[list[Term], list[Term]]:
        """What each says around these terms that the other does not say at all."""
        a, b = self._unshared(self.a, xs, self.b), self._unshared(self.b, ys, self.a)
        measured = xs[0].amount and xs[0].amount.dimension not in (COUNT, DATE, RANK)
        for optional in (self._classifies, lambda t: measured and t.key in lexicon.MEASURES):
            # One side may say "the company" or "long"; if both do, they differ.
            if not (any(map(optional, a)) and any(map(optional, b))):
                a, b = ([term for term in side if not optional(term)] for side in (a, b))
        return a, b

    def same_statement(self, xs: list[Term], ys: list[Term]) -> bool:
        """Apart from these terms, do the two clauses say one thing, with the roles unswapped?"""
        x, y = xs[0], ys[0]
        extras = [term for side in self.extras(xs, ys) for term in side]
        if x.negated != y.negated:  # "No field" denies "a strong field" too.
            affirmed = self.b.clause(y) if x.negated else self.a.clause(x)
            extras = [t for t in extras if t not in affirmed or t.lead or t.subject or t.name]
        if extras:
            return False
        frames = self.a.frame(x), self.b.frame(y)
        for frame, own, others in zip(frames, self.unmatched, self.unmatched[::-1], strict=True):
            # "Toxic at 5 mg" and "not toxic" can both hold; a date on one side changes nothing.
            if any(term in frame and (others or not term.is_date) for term in own):
                return False
        sides_a, sides_b = (
            {(t.key, t.at < term.at) for t in frame if not t.setting}
            for frame, term in zip(frames, (x, y), strict=True)
        )
        if any((key, not before) in sides_b - sides_a for key, before in sides_a - sides_b):
            return False
        return bool(sides_a & sides_b or (self.subject and x.predicate and y.predicate))

    def _unmatched(self, own: Parsed, other: Parsed) -> list[Term]:
        in_step = [t.key for t in own.terms] == [t.key for t in other.terms]

        def bears_out(x: Term, y: Term) -> bool:
            if not (x.amount and y.amount and agree(x.amount, y.amount)):
                return False
            moved = equal(x.amount, y.amount) and not in_step
            in_place = not self.near_copy or moved or aligned(own, x, other, y)
            return in_place and not rival_bounds(x.amount, y.amount)

        return [x for x in own.terms if x.amount and not any(bears_out(x, y) for y in other.terms)]

    def _unshared(self, own: Parsed, terms: list[Term], other: Parsed) -> list[Term]:
        # In "is a small robotics company based in Oslo", the class is beside the point.
        opening = [t for t in own.terms[: terms[0].at] if t.predicate and not t.amount]
        classed = len(opening) > 1 and opening[-2].key in lexicon.KINDS and not opening[-2].lead
        aside = opening[:-1] if classed and opening[-1].key in lexicon.SINGLE else []
        return [
            term
            for term in own.frame(terms[0])
            if term not in terms
            and term not in aside
            and term.key not in self.subject
            and term.key not in lexicon.LIGHT
            and not _echoed(own, term, other, terms[0])
        ]

    def _classifies(self, term: Term) -> bool:
        """One thing of a kind may be the subject; several, or another name, are not."""
        plural = term.text.endswith("s") and not term.text.endswith(
            ("us", "ss", "species", "series")
        )
        other = plural or (term.name and term.at > 0)
        return bool(self.subject) and term.key in lexicon.KINDS and not other


def weight(keys: set[str]) -> float:
    """A character of an unspaced script is about half a word."""
    return sum(0.5 if len(key) == 1 else 1 for key in keys)


def aligned(a: Parsed, x: Term, b: Parsed, y: Term) -> bool:
    """Do two amounts stand between the same words?"""
    before, after = (a.neighbour(x, step) == b.neighbour(y, step) for step in (-1, 1))
    if before and after:
        return not opposite_leads(x, y)
    nouns = a.terms[x.at + 1 : x.at + 2] + b.terms[y.at + 1 : y.at + 2]
    counts = x.key == f"#{COUNT}" and all(noun.joined for noun in nouns)
    if counts and before:  # They count different things, unless one only adds an adjective.
        return a.neighbour(x, 1) == b.neighbour(y, 2) or a.neighbour(x, 2) == b.neighbour(y, 1)
    further = -2 if before else 2
    return (before or after) and (counts or a.neighbour(x, further) == b.neighbour(y, further))


def opposite_leads(x: Term, y: Term) -> bool:
    """Rising to 5 is not rising by 5, or from 5."""
    return x.lead != y.lead and {x.lead, y.lead} <= {"to", "by", "from"}


def _echoed(own: Parsed, term: Term, other: Parsed, clash: Term) -> bool:
    """Does the other sentence say this too, or can it do without?"""
    if not term.amount:
        denied = term.negated and (term.setting or bool(clash.amount))
        return any(t.key == term.key and (t.negated or not denied) for t in other.terms)
    if term.amount.dimension == DATE:
        # Two dates that differ are weighed later, as change over time.
        timeless = own.event(term) or lexicon.AS_OF.search(own.text) or not term.lead
        return bool(other.dates or timeless)
    if term.setting or term.lead == "at" or term.amount.dimension == RANK:
        return any(t.amount and agree(term.amount, t.amount) for t in other.terms)
    return True
