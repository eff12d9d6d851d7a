"""Two figures or dates given for one thing."""

from collections.abc import Iterator
from itertools import product

from wikitend.editors.offline.compare import lexicon
from wikitend.editors.offline.compare.agreement import agree, rival_bounds
from wikitend.editors.offline.compare.amounts import COUNT, RANK
from wikitend.editors.offline.compare.pair import Clash, Pair, aligned, opposite_leads
from wikitend.editors.offline.compare.parsing import Parsed, Term

# Openings that tell of something, where others ("At 20 °C") set a condition.
_ASIDES = ("despite", "over", "during", "since")


def number_clashes(pair: Pair) -> Iterator[Clash]:
    for x, y in product(*pair.unmatched):
        assert x.amount and y.amount
        if x.key != y.key or x.negated or y.negated:
            continue
        rivals = pair.near_copy and rival_bounds(x.amount, y.amount)
        same_thing = _one_event if x.is_date else _one_quantity
        if (rivals or not agree(x.amount, y.amount)) and same_thing(pair, x, y):
            yield Clash(x, y, _reason(pair, x, y))


def stated_change(pair: Pair) -> str:
    """The first says "rose from 12 to 15" of what the second still gives as 12."""
    held = [term.amount for term in pair.b.terms if term.amount]
    about = {key for key in pair.b.keys - pair.subject - lexicon.LIGHT if key[0] != "#"}
    if pair.a.keys.isdisjoint(lexicon.CHANGES) or len(held) != 1 or not about <= pair.a.keys:
        return ""
    moves = [term for term in pair.a.terms if term.amount and not term.is_date]
    for start, end in product(moves, moves):
        assert start.amount and end.amount
        moved = about and (start.lead, end.lead) == ("from", "to") and start.at < end.at
        if moved and agree(start.amount, held[0]) and not agree(end.amount, held[0]):
            return f"{start.text}, then {end.text}"
    return ""


def _one_quantity(pair: Pair, x: Term, y: Term) -> bool:
    if _is_condition(pair.a, x) or _is_condition(pair.b, y):
        return False
    if x.key == f"#{RANK}" and (x.subject or y.subject or not (x.at and y.at)):
        return False  # The first son and the second are two people.
    extra_a, extra_b = pair.extras([x], [y])
    in_place = aligned(pair.a, x, pair.b, y)
    if pair.near_copy and in_place:
        return not _changes_scope(extra_a, extra_b)
    if extra_a or extra_b or opposite_leads(x, y):
        return False
    if x.key == f"#{RANK}":
        return x.predicate and y.predicate and in_place
    if x.key == f"#{COUNT}":  # A bare number needs the thing that it counts.
        anchors = _words(pair.a.clause(x)) & _words(pair.b.clause(y))
        return bool(anchors - pair.subject - lexicon.LIGHT)
    return bool(_words(pair.a.frame(x)) & _words(pair.b.frame(y)))


def _is_condition(sentence: Parsed, term: Term) -> bool:
    if term.setting:
        return term.lead not in _ASIDES
    # "Weighs 965 g at 90 °C", but not "boils at 100 °C".
    earlier = [t for t in sentence.clause(term) if t.at < term.at and t.amount and not t.is_date]
    return term.lead == "at" and any(t.lead != "at" for t in earlier)


def _one_event(pair: Pair, x: Term, y: Term) -> bool:
    assert x.amount and y.amount
    extra_a, extra_b = pair.extras([x], [y])
    extras = extra_a + extra_b
    if any(not (t.lead or t.setting or t.subject) and len(t.key) > 1 for t in extras):
        return False  # One "opened", and the other "opened a shop".
    fronted = x.setting or y.setting
    around = pair.a.terms + pair.b.terms if fronted else pair.a.frame(x) + pair.b.frame(y)
    if x.amount.low != y.amount.low and any(t.text in lexicon.RECURRING for t in around):
        return False
    if pair.near_copy and aligned(pair.a, x, pair.b, y):
        return not _changes_scope(extra_a, extra_b)
    if _is_value(pair.a, x) and _is_value(pair.b, y):
        return not extras and bool(
            _words(pair.a.clause(x)) & _words(pair.b.clause(y)) - pair.subject
        )
    same = "" != pair.a.event(x) == pair.b.event(y)
    # Only who or what it was and with whom may be added, after the verb: "founded in Oslo by".
    before_verb = _unshared_opening(pair.a, x, pair) + _unshared_opening(pair.b, y, pair)
    return same and not before_verb and not any(term.key in lexicon.ONCE for term in extras)


def _is_value(sentence: Parsed, date: Term) -> bool:
    """As in "the deadline is 3 March"."""
    return (
        date.predicate
        and date.at > 0
        and sentence.terms[date.at - 1].subject
        and not sentence.terms[date.at + 1 :]
    )


def _unshared_opening(sentence: Parsed, date: Term, pair: Pair) -> list[Term]:
    event = sentence.event(date)
    verb = next((term.at for term in sentence.terms if term.key == event), 0)
    known = (pair.a.keys & pair.b.keys) | pair.subject | lexicon.LIGHT | lexicon.KINDS
    return [
        term
        for term in sentence.terms
        if (term.subject or (term.name and term.at < verb and term.lead != "by"))
        and (term.key not in known or term.key == f"#{RANK}")
    ]


def _changes_scope(extra_a: list[Term], extra_b: list[Term]) -> bool:
    if extra_a and extra_b:
        return True
    return any(t.setting or t.name or t.subject or t.negated for t in extra_a + extra_b)


def _words(terms: list[Term]) -> set[str]:
    return {term.key for term in terms if not term.amount}


def _reason(pair: Pair, x: Term, y: Term) -> str:
    """Such as "17 or 21 species"."""
    noun = ""
    if x.key in (f"#{COUNT}", f"#{RANK}"):
        following = pair.b.terms[y.at + 1 : y.at + 4]
        words = [t for t in following if t.key in pair.a.keys and t.key not in lexicon.LIGHT]
        if words and following[0].joined and not (words[0].amount or words[0].lead != y.lead):
            noun = " " * (len(words[0].text) > 1) + words[0].text
    return f"{_shown(x)} or {_shown(y)}{noun}"


def _shown(term: Term) -> str:
    amount = term.amount
    spelled = amount and amount.dimension == COUNT and term.text.replace("-", "").isalpha()
    return f"{amount.low:,.0f}" if amount and spelled and not amount.bound else term.text
