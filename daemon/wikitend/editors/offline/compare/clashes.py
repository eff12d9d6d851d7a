"""Pairs of terms that exclude each other and fill the same place in two sentences."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

from wikitend.editors.offline.compare import lexicon
from wikitend.editors.offline.compare.amounts import COUNT, DATE, RANK, Amount, agree, equal
from wikitend.editors.offline.compare.parsing import Parsed, Term
from wikitend.model.terms import term_of

# Openings that tell of something, where others ("At 20 °C") set a condition.
_ASIDES = ("despite", "over", "during", "since")
_NEAR_COPY_TERMS = 3
_NEAR_COPY_SHARE = 0.7
_EXACT_COPY_TERMS = 5
_LONG_COPY_TERMS = 8


class Clash(NamedTuple):
    first: Term
    second: Term
    reason: str


@dataclass
class Pair:
    a: Parsed
    b: Parsed
    subject: frozenset[str]  # Terms of the topic that both are about; either may leave them out.
    # Sources may be alike on purpose: a manual's pages for each platform, or one for each town.
    templated: bool = False

    @cached_property
    def shared(self) -> set[str]:
        return self.a.keys & self.b.keys

    @cached_property
    def near_copy(self) -> bool:
        """Worded so alike that small differences are unlikely to be differences of scope."""
        a, b = self.a.keys - self.subject, self.b.keys - self.subject
        share = 2 * len(a & b) / max(len(a) + len(b), 1)
        return _weight(a & b) >= _NEAR_COPY_TERMS and share >= _NEAR_COPY_SHARE

    @cached_property
    def _in_step(self) -> bool:
        return [t.key for t in self.a.terms] == [t.key for t in self.b.terms]

    def amount_clashes(self) -> Iterator[Clash]:
        for x, y in product(self._unmatched(self.a, self.b), self._unmatched(self.b, self.a)):
            if x.key == y.key and not (x.negated or y.negated) and self._amounts_clash(x, y):
                yield Clash(x, y, self._amount_reason(x, y))

    def word_clashes(self) -> Iterator[Clash]:
        if not lexicon.HEDGES.isdisjoint(
            {t.text.lower() for t in self.a.terms + self.b.terms if t.subject or not self.near_copy}
            | {*self.a.function_words, *self.b.function_words}
        ):
            return
        yield from self._denials()
        only_a = [t for t in self.a.terms if t.key not in self.b.keys and not t.amount]
        only_b = [t for t in self.b.terms if t.key not in self.a.keys and not t.amount]
        for x, y in product(only_a, only_b):
            if x.negated != y.negated or x.setting or y.setting:
                continue
            if _opposed(x, y) and not x.negated and self._same_statement([x], [y]):
                yield Clash(x, y, f"{x.text} or {y.text}")
        for xs, ys in product(_names(self.a, only_a), _names(self.b, only_b)):
            if self._names_clash(xs, ys):
                first, second = (" ".join(t.text for t in name) for name in (xs, ys))
                yield Clash(xs[0], ys[0], f"{first} or {second}")

    def _unmatched(self, own: Parsed, other: Parsed) -> list[Term]:
        """The amounts that the other sentence does not bear out."""
        return [
            x
            for x in own.terms
            if x.amount
            and not any(
                y.amount
                and agree(x.amount, y.amount)
                and not _rival_bounds(x.amount, y.amount)
                and (
                    not self.near_copy
                    or _aligned(own, x, other, y)
                    or (equal(x.amount, y.amount) and not self._in_step)
                )
                for y in other.terms
            )
        ]

    def _amounts_clash(self, x: Term, y: Term) -> bool:
        assert x.amount and y.amount
        dimension = x.amount.dimension
        if agree(x.amount, y.amount) and not (self.near_copy and _rival_bounds(x.amount, y.amount)):
            return False
        if dimension != DATE and any(t.setting and t.lead not in _ASIDES for t in (x, y)):
            return False
        extra_a, extra_b = self._extras([x], [y])
        if dimension == DATE and self._two_events(x, y, extra_a + extra_b):
            return False
        if self.near_copy and _aligned(self.a, x, self.b, y):
            return not _changes_scope(extra_a, extra_b)
        common = {t.key for t in self.a.frame(x)} & {t.key for t in self.b.frame(y)}
        if dimension == DATE:
            event = _event(self.a, x)
            subjects = [t for t in extra_a + extra_b if t.subject or t.key in lexicon.ONCE]
            return bool(event) and event == _event(self.b, y) and not subjects
        if extra_a or extra_b or _opposite_leads(x, y):
            return False
        if dimension == RANK:
            return x.predicate and y.predicate and _aligned(self.a, x, self.b, y)
        if dimension == COUNT:
            local = {t.key for t in self.a.clause(x)} & {t.key for t in self.b.clause(y)}
            counted = any(key[0] != "#" for key in local - self.subject - lexicon.LIGHT)
            return counted
        return any(key[0] != "#" for key in common)

    def _two_events(self, x: Term, y: Term, extras: list[Term]) -> bool:
        """One "opened" and the other "opened a shop"; or both "won", which can happen yearly."""
        assert x.amount and y.amount
        if any(not (t.lead or t.setting or t.subject) and len(t.key) > 1 for t in extras):
            return True
        words = {t.text for t in self.a.frame(x) + self.b.frame(y)}
        if x.setting:
            words |= {t.text for t in self.a.terms + self.b.terms}
        return x.amount.low != y.amount.low and not lexicon.RECURRING.isdisjoint(words)

    def _amount_reason(self, x: Term, y: Term) -> str:
        assert x.amount
        noun = self.b.terms[y.at + 1 : y.at + 2]
        if x.amount.dimension in (COUNT, RANK) and noun and noun[0].joined:
            gap = "" if len(noun[0].text) == 1 else " "
            return f"{_shown(x)} or {_shown(y)}{gap}{noun[0].text}"
        return f"{_shown(x)} or {_shown(y)}"

    def _denials(self) -> Iterator[Clash]:
        for x, y in product(self.a.terms, self.b.terms):
            if x.key != y.key or x.negated == y.negated or x.setting or y.setting:
                continue
            sentence, denied, other = (self.a, x, self.b) if x.negated else (self.b, y, self.a)
            scope = [t for t in sentence.clause(denied) if t.negated and t.key not in lexicon.LIGHT]
            affirmed = y if x.negated else x
            if (
                scope[:1] == [denied]
                and not any(t.negated for t in other.clause(affirmed))
                and not any(t.key == x.key and not t.negated for t in sentence.terms)
                and not any(t.key == x.key and t.negated for t in other.terms)
                and all(t.key in other.keys for t in scope)
                and not any(_opposed(t, u) for t in scope for u in other.terms)
                and self._same_statement([x], [y])
            ):
                yield Clash(x, y, f"{' '.join(t.text for t in scope[:3])} or not")

    def _names_clash(self, xs: list[Term], ys: list[Term]) -> bool:
        x, y = xs[0], ys[0]
        if x.negated or y.negated or x.setting or y.setting or x.subject != y.subject:
            return False
        if (
            x.lead != y.lead
            or _abbreviates(xs, ys)
            or (x.lead == "in" and _region(xs) != _region(ys))
        ):
            return False
        exact = self.a.keys ^ self.b.keys <= {t.key for t in xs + ys}
        if self._versions_of_one(xs, ys, exact):
            return True
        if _listed(self.a, xs) or _listed(self.b, ys) or not self._same_statement(xs, ys):
            return False
        if x.subject and not x.lead:
            return _holds_role(self.a, xs) and _holds_role(self.b, ys)
        return bool(_slots(self.a, xs) & _slots(self.b, ys))

    def _versions_of_one(self, xs: list[Term], ys: list[Term], exact: bool) -> bool:
        """Sentences this alike were copied, so a name that differs was changed or mistaken."""
        x, y = xs[0], ys[0]
        open_slot = x.subject or _listed(self.a, xs) or _listed(self.b, ys)
        needed = _EXACT_COPY_TERMS if exact and not open_slot else _LONG_COPY_TERMS
        return (
            not self.templated
            and (exact or (self.near_copy and not open_slot))
            and _weight(self.shared) >= needed
            and not (x.subject and not self.subject)
            and lexicon.SEVERAL.isdisjoint(
                t.key for t in self.a.clause(x) if x.subject or t.at < x.at
            )
            and lexicon.SEVERAL.isdisjoint(
                t.key for t in self.b.clause(y) if y.subject or t.at < y.at
            )
            and self.a.neighbour(x, -1) == self.b.neighbour(y, -1)
            and self.a.neighbour(xs[-1], 1) == self.b.neighbour(ys[-1], 1)
            and self._same_statement(xs, ys)
        )

    def _same_statement(self, xs: list[Term], ys: list[Term]) -> bool:
        """Apart from these terms, do the two clauses say one thing, with the roles unswapped?"""
        x, y = xs[0], ys[0]
        if any(self._extras(xs, ys)):
            return False
        frame_a, frame_b = self.a.frame(x), self.b.frame(y)
        unmatched_a, unmatched_b = self._unmatched(self.a, self.b), self._unmatched(self.b, self.a)
        for frame, own, others in (
            (frame_a, unmatched_a, unmatched_b),
            (frame_b, unmatched_b, unmatched_a),
        ):
            # "Toxic at 5 mg" and "not toxic" can both hold; a date on one side changes nothing.
            if any(t in frame and (others or t.key != f"#{DATE}") for t in own):
                return False
        sides_a = {(t.key, t.at < x.at) for t in frame_a if not t.setting}
        sides_b = {(t.key, t.at < y.at) for t in frame_b if not t.setting}
        swapped = any((key, not before) in sides_b for key, before in sides_a - sides_b)
        return not swapped and bool(sides_a & sides_b or (self.subject and x.predicate))

    def _extras(self, xs: list[Term], ys: list[Term]) -> tuple[list[Term], list[Term]]:
        """What each sentence says around its terms that the other does not say at all."""
        a, b = self._unshared(self.a, xs, self.b), self._unshared(self.b, ys, self.a)
        kinds_a, kinds_b = ([t for t in side if _classifies(t, self.subject)] for side in (a, b))
        if kinds_a and kinds_b:
            return a, b
        return [t for t in a if t not in kinds_a], [t for t in b if t not in kinds_b]

    def _unshared(self, own: Parsed, terms: list[Term], other: Parsed) -> list[Term]:
        clash = terms[0]
        return [
            term
            for term in own.frame(clash)
            if term not in terms
            and term.key not in self.subject
            and term.key not in lexicon.LIGHT
            and not _echoed(own, term, other, clash)
        ]


def _echoed(own: Parsed, term: Term, other: Parsed, clash: Term) -> bool:
    if not term.amount:
        denied = term.negated and (term.setting or bool(clash.amount))
        return any(t.key == term.key and (t.negated or not denied) for t in other.terms)
    if term.amount.dimension == DATE:
        # Two dates that differ are weighed later, as change over time.
        return bool(
            other.dates or _event(own, term) or lexicon.AS_OF.search(own.text) or not term.lead
        )
    if term.setting or term.amount.dimension == RANK:
        return any(t.amount and agree(term.amount, t.amount) for t in other.terms)
    return True


def _classifies(term: Term, subject: frozenset[str]) -> bool:
    return bool(subject) and term.key in lexicon.KINDS and (term.at == 0 or not term.name)


def _weight(keys: set[str]) -> float:
    """A character of an unspaced script is about half a word."""
    return sum(0.5 if len(key) == 1 else 1 for key in keys)


def _aligned(a: Parsed, x: Term, b: Parsed, y: Term) -> bool:
    before, after = (a.neighbour(x, step) == b.neighbour(y, step) for step in (-1, 1))
    if before and after:
        return not _opposite_leads(x, y)
    further = -2 if before else 2
    counts = x.key == f"#{COUNT}" and all(
        t.joined for t in a.terms[x.at + 1 : x.at + 2] + b.terms[y.at + 1 : y.at + 2]
    )
    if counts and before:  # They count different things, unless one only adds an adjective.
        return a.neighbour(x, 1) == b.neighbour(y, 2) or a.neighbour(x, 2) == b.neighbour(y, 1)
    return (before or after) and (counts or a.neighbour(x, further) == b.neighbour(y, further))


def _opposite_leads(x: Term, y: Term) -> bool:
    """Rising to 5 is not rising by 5, or from 5."""
    return x.lead != y.lead and {x.lead, y.lead} <= {"to", "by", "from"}


def _rival_bounds(a: Amount, b: Amount) -> bool:
    """ "Over 10" and "over 15" can both hold, but a writer gives the best figure known."""
    return a.bound == b.bound != "" and a.dimension != DATE and not agree(_bare(a), _bare(b))


def _bare(amount: Amount) -> Amount:
    return amount._replace(bound="about" if amount.bound == "about" else "")


def _changes_scope(extra_a: list[Term], extra_b: list[Term]) -> bool:
    if extra_a and extra_b:
        return True
    return any(t.setting or t.name or t.subject or t.negated for t in extra_a + extra_b)


def _event(sentence: Parsed, date: Term) -> str:
    """The one-off event that a date belongs to."""
    before = [t for t in sentence.clause(date) if t.at < date.at]
    nearby = sentence.terms[date.at + 1 :] if date.setting else before[::-1]
    for term in nearby:
        if term.key in lexicon.ONCE:
            return term.key
        if term.key == date.key:
            break
    return ""


def _opposed(x: Term, y: Term) -> bool:
    if x.subject or y.subject or x.name or y.name:
        return False
    if y.key in lexicon.OPPOSITE_VERBS.get(x.key, ()):
        return not (x.lead or y.lead)
    if y.key in lexicon.OPPOSITE_QUALITIES.get(x.key, ()):
        return x.predicate == y.predicate
    prefixed = (
        (match := lexicon.NEGATIVE_PREFIX.fullmatch(long.text)) and term_of(match[1]) == short.key
        for long, short in ((x, y), (y, x))
    )
    return x.predicate and y.predicate and any(prefixed)


def _names(sentence: Parsed, unshared: list[Term]) -> list[list[Term]]:
    """Runs of capitalised words that hold one that the other sentence lacks."""
    runs: list[list[Term]] = []
    for term in sentence.terms:
        if term.name and term.joined and runs and runs[-1][-1].at == term.at - 1:
            runs[-1].append(term)
        elif term.name:
            runs.append([term])
    return [run for run in runs if any(term in unshared for term in run)]


def _slots(sentence: Parsed, name: list[Term]) -> set[str]:
    """The places that a name fills and no second name could."""
    first, clause = name[0], sentence.clause(name[0])
    if first.predicate and not first.lead and lexicon.NATIONALITY.search(first.text):
        return set() if any(t.predicate and t.at < first.at for t in clause) else {"nationality"}
    if first.lead not in ("", "in", "at", "by", "after", "near") or first.subject:
        return set()
    before = [t for t in clause if t.at < first.at and not t.amount]
    slots = {t.key for t in before[-1:]} & lexicon.SINGLE
    if first.predicate and not first.lead:
        slots |= {t.key for t in before if t.subject} & lexicon.ROLES
    return slots


def _holds_role(sentence: Parsed, name: list[Term]) -> bool:
    """ "X is the capital of Y", "X invented Y": only one X can."""
    role = sentence.terms[name[-1].at + 1 : name[-1].at + 3]
    if len(role) < 2 or not (role[0].key in lexicon.ROLES or role[0].key in lexicon.MAKERS):
        return False
    if role[0].predicate:
        return role[0].key in lexicon.ROLES and f"the {role[0].text}" in sentence.text
    return role[0].key in lexicon.MAKERS and not role[1].lead


def _listed(sentence: Parsed, name: list[Term]) -> bool:
    """One of several, so that the other sentence may name another."""
    words = " ".join(term.text for term in name)
    return any(form in sentence.text for form in (f"{words} and ", f"and {words}", f"{words} or "))


def _region(name: list[Term]) -> tuple[bool, bool]:
    return name[-1].key in lexicon.CONTINENTS, name[-1].key in lexicon.COUNTRIES


def _abbreviates(xs: list[Term], ys: list[Term]) -> bool:
    """Two forms of one name: initials, a shared surname, or a variant spelling."""
    for short, long in ((xs, ys), (ys, xs)):
        initials = "".join(term.text[0] for term in long)
        if "".join(term.text for term in short).startswith(initials) and len(initials) > 1:
            return True
    first, second = (
        {t.text[:4].lower() if t.text.isalpha() else t.text for t in name} for name in (xs, ys)
    )
    same_surname = xs[-1].key == ys[-1].key
    return first <= second or second <= first or (same_surname and xs[0].text[0] == ys[0].text[0])


def _shown(term: Term) -> str:
    amount = term.amount
    spelled = amount and amount.dimension == COUNT and term.text.replace("-", "").isalpha()
    return f"{amount.low:,.0f}" if amount and spelled and not amount.bound else term.text
