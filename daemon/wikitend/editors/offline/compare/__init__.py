"""Judges two statements by rule: the same fact, a conflict, or a change over time.

A false alarm costs the user more than a missed conflict, so every rule needs the rest of the two
sentences to say the same thing.
"""

import math
import re

from wikitend.editors.offline.compare import lexicon
from wikitend.editors.offline.compare.amounts import DATE, Amount, agree, moment
from wikitend.editors.offline.compare.clashes import Clash, Pair
from wikitend.editors.offline.compare.parsing import Parsed, parse
from wikitend.editors.offline.compare.repeats import same_fact
from wikitend.model.claim import Statement, Verdict
from wikitend.model.figures import read_figures
from wikitend.model.names import name_key
from wikitend.model.terms import terms_in

_FROM_TO = re.compile(
    r"\bfrom \W?(\d{1,3}(?:[.,]\d+){0,3}|\d{1,9})\D{0,12} to \W?(\d{1,9}(?:[.,]\d{1,9})?)"
)
_LONGEST = 1500  # Characters. The rules are quadratic, and no sentence is this long.


def compare(new: Statement, old: Statement) -> Verdict | None:
    """Swapping the two changes only the order of a conflict's or repeat's addresses and reason."""
    texts = new.claim.text, old.claim.text
    if max(map(len, texts)) > _LONGEST or not _same_scope(new, old):
        return None
    # Most candidates end here, unparsed.
    terms_new, terms_old = ({*terms_in(text)} for text in texts)
    if not terms_new & terms_old:
        return None
    a, b = map(parse, texts)
    subject = _subject(new, a, old, b)
    if subject is not None and same_fact(a, b):
        return Verdict(new.address, "repeats", old.address)
    if new.id and old.id and new.path == old.path:
        return None  # A source that gives two figures means two things.
    if any(map(lexicon.REPORTED.search, texts)):
        return None
    titles = {*terms_in(f"{new.title} {old.title}")} - (subject or set())
    templated = bool(new.scope or old.scope or titles & (a.keys ^ b.keys))
    pair = Pair(a, b, subject or frozenset(), templated)
    if subject is None:  # Of two subjects, only one can hold a role such as "the capital".
        clashes = [c for c in pair.word_clashes() if c.first.subject and c.first.name]
    else:
        for later, earlier, sentences in ((new, old, (a, b)), (old, new, (b, a))):
            if not earlier.corrected and (change := _stated_change(*sentences, subject)):
                return Verdict(later.address, "supersedes", earlier.address, change)
        clashes = [*pair.amount_clashes(), *pair.word_clashes()]
    return _verdict(new, old, pair, clashes) if clashes else None


def _same_scope(new: Statement, old: Statement) -> bool:
    if new.scope and old.scope:
        return name_key(new.scope) == name_key(old.scope)
    scoped, other = (new, old) if new.scope else (old, new)
    return {*terms_in(scoped.scope)} <= {*terms_in(f"{other.claim.topic} {other.claim.text}")}


def _subject(new: Statement, a: Parsed, old: Statement, b: Parsed) -> frozenset[str] | None:
    """The terms that name what both are about, or None if they are about different things."""
    topic_a, topic_b = (frozenset(parse(s.claim.topic).keys) for s in (new, old))
    scope = frozenset(parse(new.scope or old.scope).keys)
    if topic_a and name_key(new.claim.topic) == name_key(old.claim.topic):
        return topic_a | scope
    named = [topic for topic, text in ((topic_a, b), (topic_b, a)) if topic and topic <= text.keys]
    if named:
        # Of "Rosa" and "Rosa canina", the narrower name is a difference between them.
        return frozenset.intersection(*named) | scope
    if topic_a and topic_b:
        return None
    names = {t.key for t in a.terms if t.name} & {t.key for t in b.terms if t.name}
    dangling = any(s.text.split()[0].lower() in lexicon.DANGLING for s in (a, b))
    return None if (dangling or topic_a or topic_b) and not names else scope


def _verdict(new: Statement, old: Statement, pair: Pair, clashes: list[Clash]) -> Verdict | None:
    a, b = pair.a, pair.b
    facts = [clash for clash in clashes if clash.first.key != f"#{DATE}"]
    reason = (facts or clashes)[0].reason
    newer = None
    dates_a, dates_b = _other_times(a, b), _other_times(b, a)
    if dates_a and dates_b:
        running = [bool(lexicon.AS_OF.search(s.text)) for s in (a, b)]
        if facts and any(running):
            newer = new if max(map(moment, dates_a)) > max(map(moment, dates_b)) else old
        elif any(running) or (facts and not _dated_event(pair, clashes)):
            return None  # Each was true in its time.
    elif bool(lexicon.FORMER.search(a.text)) != bool(lexicon.FORMER.search(b.text)):
        return None
    elif facts and bool(lexicon.PRESENT.search(a.text)) != bool(lexicon.PRESENT.search(b.text)):
        newer = new if lexicon.PRESENT.search(a.text) else old
    older = old if newer is new else new
    if newer and not older.corrected:
        return Verdict(newer.address, "supersedes", older.address, reason)
    return Verdict(new.address, "conflicts with", old.address, reason)


def _stated_change(later: Parsed, earlier: Parsed, subject: frozenset[str]) -> str:
    """ "It rose from 12 to 15", said of what the earlier sentence still gives as 12."""
    held = [term.amount for term in earlier.terms if term.amount]
    if later.keys.isdisjoint(lexicon.CHANGES) or len(held) != 1 or held[0].dimension == DATE:
        return ""
    about = {key for key in earlier.keys - subject - lexicon.LIGHT if key[0] != "#"}
    if about and about <= later.keys and (match := _FROM_TO.search(later.text)):
        start, end = (read_figures(figure)[0].value for figure in match.groups())
        if math.isclose(start * held[0].unit, held[0].low) and start != end:
            return f"{match[1]}, then {match[2]}"
    return ""


def _other_times(own: Parsed, other: Parsed) -> list[Amount]:
    return [
        date
        for date in own.dates
        if not any(agree(date, rival) and date.bound == rival.bound for rival in other.dates)
    ]


def _dated_event(pair: Pair, clashes: list[Clash]) -> bool:
    """Do the dates belong to something that happens once, such as an opening?"""
    return any(
        clash.first.key == f"#{DATE}"
        and any(term.key in lexicon.ONCE for term in pair.a.clause(clash.first))
        and any(term.key in lexicon.ONCE for term in pair.b.clause(clash.second))
        for clash in clashes
    )
