"""Two names in a place that only one can fill."""

import re
from collections.abc import Iterator
from itertools import product

from wikitend.editors.offline.compare import lexicon
from wikitend.editors.offline.compare.pair import Clash, Pair, weight
from wikitend.editors.offline.compare.parsing import Parsed, Term

_PURPOSE = re.compile(r"^ as (?:its|the|their) \w+")  # "uses X as its database"
_EXACT_COPY_TERMS = 5
_LONG_COPY_TERMS = 8


def name_clashes(pair: Pair) -> Iterator[Clash]:
    for xs, ys in product(_names(pair.a, pair.b), _names(pair.b, pair.a)):
        exclusive = _could_swap(xs, ys) and (_copied(pair, xs, ys) or _one_slot(pair, xs, ys))
        if (exclusive and pair.same_statement(xs, ys)) or _one_role(pair, xs, ys):
            yield Clash(xs[0], ys[0], f"{_spelled(xs)} or {_spelled(ys)}")


def _names(own: Parsed, other: Parsed) -> list[list[Term]]:
    """Runs of capitalised words that hold one that the other sentence lacks."""
    runs: list[list[Term]] = []
    for term in own.terms:
        if term.name and term.joined and runs and runs[-1][-1].at == term.at - 1:
            runs[-1].append(term)
        elif term.name and not (term.negated or term.setting):
            runs.append([term])
    return [run for run in runs if any(term.key not in other.keys for term in run)]


def _spelled(name: list[Term]) -> str:
    return " ".join(term.text for term in name)


def _could_swap(xs: list[Term], ys: list[Term]) -> bool:
    x, y = xs[0], ys[0]
    nested = x.lead == "in" and _region(xs) != _region(ys)
    return (x.subject, x.lead) == (y.subject, y.lead) and not (nested or _abbreviates(xs, ys))


def _one_slot(pair: Pair, xs: list[Term], ys: list[Term]) -> bool:
    if _listed(pair.a, xs) or _listed(pair.b, ys):
        return False
    if xs[0].subject:
        return _holds_role(pair.a, xs) and _holds_role(pair.b, ys)
    return bool(_slots(pair.a, xs) & _slots(pair.b, ys))


def _one_role(pair: Pair, xs: list[Term], ys: list[Term]) -> bool:
    """ "X founded it" against "it was founded by Y", whichever is which."""
    sides = sorted(((pair.a, xs), (pair.b, ys)), key=lambda side: not side[1][0].subject)
    (active, holder), (passive, rival) = sides
    if not holder[0].subject or rival[0].subject or _abbreviates(xs, ys):
        return False
    return (
        _holds_role(active, holder)
        and rival[0].lead == ("" if active.terms[holder[-1].at + 1].predicate else "by")
        and active.neighbour(holder[-1], 1) in _slots(passive, rival)
        and not (_listed(active, holder) or _listed(passive, rival) or any(pair.extras(xs, ys)))
    )


def _copied(pair: Pair, xs: list[Term], ys: list[Term]) -> bool:
    """Sentences this alike were copied, so a name that differs was changed or mistaken."""
    a, b, x, y = pair.a, pair.b, xs[0], ys[0]
    if pair.templated or (x.subject and not pair.subject):
        return False
    exact = a.keys ^ b.keys <= {term.key for term in xs + ys}
    open_slot = x.subject or _listed(a, xs) or _listed(b, ys)
    needed = _EXACT_COPY_TERMS if exact and not open_slot else _LONG_COPY_TERMS
    verbs = [t.key for s, n in ((a, x), (b, y)) for t in s.clause(n) if n.subject or t.at < n.at]
    return (
        (exact or (pair.near_copy and not open_slot))
        and weight(a.keys & b.keys) >= needed
        and lexicon.SEVERAL.isdisjoint(verbs)
        and a.neighbour(x, -1) == b.neighbour(y, -1)
        and a.neighbour(xs[-1], 1) == b.neighbour(ys[-1], 1)
    )


def _slots(sentence: Parsed, name: list[Term]) -> set[str]:
    """The places that a name fills and no second name could."""
    first, clause = name[0], sentence.clause(name[0])
    if first.predicate and not first.lead and lexicon.NATIONALITY.search(first.text):
        return set() if any(t.predicate and t.at < first.at for t in clause) else {"nationality"}
    if purpose := _PURPOSE.search(sentence.text.partition(_spelled(name))[2]):
        return {purpose[0]}
    if first.lead not in ("", "in", "at", "by", "after", "near", "under") or first.subject:
        return set()
    before = [t for t in clause if t.at < first.at and not t.amount]
    slots = {t.key for t in before[-1:]} & lexicon.SINGLE
    if not first.lead and not first.predicate:
        slots -= lexicon.ONCE | lexicon.MAKERS  # A book has one author, and an author many books.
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
    words = _spelled(name)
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
