"""Compares two statements without a model: the same fact, a dispute, or a change over time.

A false dispute costs more than a missed one, since a tick on it strikes a true fact. So two
statements conflict only if they give two values for the same attribute of the same thing on the
same occasion. `doubt` rates the other pairs, so that a model can be shown the likeliest.
"""

import re
from itertools import product
from typing import NamedTuple

from wikitend.core.caches import cached
from wikitend.core.claim import Statement, Verdict
from wikitend.editors.offline.compare.assertions import (
    CHANGED,
    KINDS_OF_THING,
    NAME,
    NEGATION,
    TRUTH,
    WORDS,
    Assertion,
    Terms,
    any_of,
    assertions_in,
    has_listed,
    terms_of,
)
from wikitend.text.amounts import COUNT, DATE, RANK, Amount, agree, amounts_in
from wikitend.text.names import name_key, word_keys
from wikitend.text.sentences import split_sentences
from wikitend.text.terms import term_of, terms_in

_LONGEST = 600  # Characters. A longer passage says too much for a rule to follow.
_LONGEST_DENIED = 100  # A longer one with no figure is never denied in the very same words.
_DETAILS = 8  # Terms that leave room for only one occasion, if two passages share them in order.
_REMEMBERED = 16384  # Statements. Those of an import are soon compared with later ones.
_WORDED = {"sentence", "step"}  # In code or a formula, every sign counts.
_OPENS_STATEMENT = re.compile(r"(?:The|There|An?|It|Its|He|She|As of|By default,|In \d+,?) ")
_PRONOUN = re.compile(r"(?:It|He|She|Its) ")
# A figure of these kinds, from another day, may simply have moved. So may what a thing "has".
_MOVING = (RANK, "share", "$", "€", "£", "¥", "₹")
_HAS = re.compile(r" ha(?:s|ve) ")
_SINGLE = ("once", "anew", "fixed", "changing")  # The sorts of attribute that have one value.
_COUNTRIES = terms_of(WORDS["countries"])
_REFUTED = any_of(WORDS["refuted"])
_NOT_ASSERTED = re.compile(rf'{any_of(WORDS["hedges"]).pattern}|[?？“”"]', re.IGNORECASE)
_THIS_OCCASION = any_of("this|last|next|today|yesterday|tomorrow|tonight|so far|already|still|here")
_FIRST_TIME = re.compile(r"\bfirst \w+ed\b|\bwas first \w+ [io]n ")
_PLAIN_ENGLISH = re.compile(r"^(?=.* [a-z]{2,} )[ -9;-~°–—’€£²]+$")  # No label with its value.


class _Side(NamedTuple):
    statement: Statement
    says: Assertion


def compare(new: Statement, old: Statement) -> Verdict | None:
    """Gives a verdict that is nearly certain, or none. The order of the two makes no difference."""
    if {new.claim.form, old.claim.form} - _WORDED or (thing := _shared_thing(new, old)) is None:
        return None
    texts = new.claim.text, old.claim.text
    is_reworded = new.claim.context != old.claim.context or not _have_one_wording(*texts)
    if is_reworded and not (may_differ(new) and _assertions(new, thing) and may_differ(old)):
        return None
    pairs = [] if is_reworded else list(zip(*map(amounts_in, texts), strict=True))
    if not is_reworded and all(_size(one) == _size(other) for one, other in pairs):
        return Verdict(new.address, "repeats", old.address)
    if not _may_dispute(new, old):
        return None
    for first, second in product(_assertions(new, thing), _assertions(old, thing)):
        a, b = _Side(new, first), _Side(old, second)
        if not (_clash(first, second) and _is_one_thing(thing, a, b)):
            continue
        later, earlier = (b, a) if _is_later(second, first) else (a, b)
        has_changed = _is_later(later.says, earlier.says)
        if has_changed and not earlier.statement.corrected:  # No source overrules the user.
            reason = _reason(later.says, earlier.says)
            return Verdict(later.statement.address, "supersedes", earlier.statement.address, reason)
        if has_changed or _is_one_occasion(a, b):
            return Verdict(new.address, "conflicts with", old.address, _reason(first, second))
    # Two versions of one long passage disagree in any figure that differs, but for a date.
    differing = [pair for pair in pairs if not agree(*pair)]
    if differing and all(one.dimension != DATE for one, _ in differing):
        is_detailed = sum(not term.isdigit() for term in terms_of(new.claim.text)) >= _DETAILS
        if is_detailed and len(_dates(new, old)) < 2 and not _are_editions(new, old):
            figures = zip(texts, differing[0], strict=True)
            reason = " or ".join(text[amount.start : amount.end] for text, amount in figures)
            return Verdict(new.address, "conflicts with", old.address, reason)
    return None


def doubt(a: Statement, b: Statement) -> float:
    """Rates from 0 to 1 how well worth a model's time a pair is that `compare` let pass."""
    if not (thing := _shared_thing(a, b)) or not _may_dispute(a, b):
        return 0
    first, second = (terms_of(said.claim.text) - thing for said in (a, b))
    shared = {term for term in first & second if not term.isdigit()}
    amounts = product(amounts_in(a.claim.text), amounts_in(b.claim.text))
    differ = {x.dimension for x, y in amounts if x.dimension == y.dimension and not agree(x, y)}
    if differ - {COUNT, RANK} and all(thing & {*terms_in(said.claim.text)[:3]} for said in (a, b)):
        shared |= thing  # Two figures of one kind for one subject, however they are worded.
    likeness = min(1, 2 * len(shared) / (len(first) + len(second) or 1))
    if differ or a.corrected or b.corrected:
        return likeness
    # A "not" may stand anywhere in a passage, so it says less than a figure does.
    return likeness * 0.6 if _denies(a) != _denies(b) else 0


def may_differ(said: Statement) -> bool:
    """Tells quickly whether `compare` could find it in a dispute with any other statement."""
    text = said.claim.text
    return said.claim.form == "sentence" and len(text) <= _LONGEST and _has_value(text)


@cached(_REMEMBERED)
def _has_value(text: str) -> bool:
    return len(text) <= _LONGEST_DENIED or has_listed(text) or bool(amounts_in(text))


def _denies(said: Statement) -> bool:
    return bool(NEGATION.search(said.claim.text))


def attributes_of(said: Statement, subject: str) -> set[str]:
    """Gives keys for what a statement says of its subject. Two that conflict share a key."""
    found = _assertions(said, terms_of(subject)) if may_differ(said) else []
    return {" ".join((each.value.dimension, *sorted(each.attribute))) for each in found}


def _shared_thing(a: Statement, b: Statement) -> Terms | None:
    """Finds the words that name what both are about. Two memories need no such name."""
    texts = a.claim.text, b.claim.text
    if max(map(len, texts)) > _LONGEST or not _have_one_scope(a, b):
        return None
    filed_a, filed_b = _topics(a), _topics(b)
    shared = [topic for topic in filed_a if topic in filed_b or topic <= terms_of(texts[1])]
    shared += [topic for topic in filed_b if topic <= terms_of(texts[0])]
    if not shared and (filed_a or filed_b):
        return None
    names_a, names_b = map(_names_in, texts)
    # Both may give a topic's name more fully than it was filed under.
    shared += [name for name in names_a & names_b if any(topic < name for topic in shared)]
    if not (filed_a or filed_b):
        shared = list(filter(None, names_a & names_b))
        if not shared and _are_memories(a, b):
            return frozenset()
    if len({*shared}) < 2:
        return next(iter(shared), None)
    # What both open with is more likely their subject than what they mention later.
    opening = {*terms_in(texts[0])[:3]} & {*terms_in(texts[1])[:3]}
    return max(shared, key=lambda t: (bool(t & opening), len(t), sorted(t)))


@cached(_REMEMBERED)
def _names_in(text: str) -> set[Terms]:
    return {*map(terms_of, NAME.findall(text))}


def _are_memories(a: Statement, b: Statement) -> bool:
    """Whether one is a memory, and the other is too or is in the user's own words."""
    return a.is_users and b.is_users and not (a.corrected and b.corrected)


def _have_one_scope(a: Statement, b: Statement) -> bool:
    """Whether neither is about another product or project than the other."""
    if a.scope and b.scope:
        return name_key(a.scope) == name_key(b.scope)
    scoped, other = (a, b) if a.scope else (b, a)
    return terms_of(scoped.scope) <= terms_of(other.claim.text).union(*_topics(other))


def _may_dispute(a: Statement, b: Statement) -> bool:
    if a.path == b.path and not (a.is_users or b.is_users):
        return False  # A source that gives two figures means two things.
    told = (f"{said.claim.section} {said.claim.context} {said.claim.text}" for said in (a, b))
    # A step or a row holds for its own recipe or table only.
    return a.claim.form == b.claim.form == "sentence" and not any(map(_REFUTED.search, told))


def _topics(said: Statement) -> list[Terms]:
    return list(filter(None, map(terms_of, said.claim.topics)))


@cached(4096)
def _assertions(said: Statement, thing: Terms) -> list[Assertion]:
    """Reads the sentences that are about the thing: they name it, or go on from one that does."""
    is_filed = thing in _topics(said)
    # An opening "It" is the thing only where the whole source or page is about that.
    goes_on = is_filed and (not said.title or thing <= terms_of(said.title))
    found: list[Assertion] = []
    for sentence in split_sentences(said.claim.text):
        terms, first = terms_of(sentence), {*terms_in(sentence)[:1]}
        is_kind = sentence.startswith("The ") and first <= KINDS_OF_THING
        goes_on = goes_on and bool(is_kind or _PRONOUN.match(sentence))
        is_named = thing <= terms or (is_filed and bool(thing & terms or said.scope))
        if (is_named or goes_on) and not _NOT_ASSERTED.search(f"{said.claim.context} {sentence}"):
            # An instruction, such as "Heat the oven to 200 °C", holds for its own task only.
            is_subject = first <= thing or _OPENS_STATEMENT.match(sentence) or said.scope
            read = assertions_in(sentence, thing | terms_of(said.scope))
            found += [each for each in read if is_subject or each.sort in _SINGLE or said.is_users]
        goes_on = goes_on or first <= thing
    return found


def _clash(a: Assertion, b: Assertion) -> bool:
    if (a.attribute, a.value.dimension) != (b.attribute, b.value.dimension):
        return False
    first, second = a.value.meaning, b.value.meaning
    if isinstance(first, Amount) and isinstance(second, Amount):
        return not agree(first, second)
    if isinstance(first, frozenset) and isinstance(second, frozenset):
        is_nested = bool(first & _COUNTRIES) != bool(second & _COUNTRIES)
        # A sentence that names the other's person or place too may be listing several.
        return not (is_nested or first & terms_of(b.sentence) or second & terms_of(a.sentence))
    return first != second


def _is_one_thing(thing: Terms, a: _Side, b: _Side) -> bool:
    """Whether the name means one thing in both: "seeds" in guides to two plants does not."""
    names = (name for side in (a, b) for name in NAME.finditer(side.says.sentence))
    is_proper = any(terms_of(n[0]) & thing and (n.start() or " " in n[0]) for n in names)
    if is_proper or a.says.name in WORDS["of_named_things"]:
        return True
    return all(
        said.is_users or said.scope or not said.title or thing <= terms_of(said.title)
        for said in (a.statement, b.statement)
    )


def _is_later(a: Assertion, b: Assertion) -> bool:
    """Whether `a` says that it is the later state of something that changes."""
    if a.value.dimension == DATE or a.sort == "fixed":
        return False
    if a.when and b.when and all(each.sentence.startswith("As of ") for each in (a, b)):
        return not agree(a.when, b.when) and _moment(a.when) > _moment(b.when)
    is_news = CHANGED.search(a.sentence) and not CHANGED.search(b.sentence)
    return bool(is_news) and not (a.is_past or b.is_past)


def _moment(date: Amount) -> tuple[float, int, int]:
    return date.low, date.month, date.day


def _is_one_occasion(a: _Side, b: _Side) -> bool:
    """Whether both speak of one time. For what happens once or never changes, any two do."""
    says, sentences = a.says, (a.says.sentence, b.says.sentence)
    statements, dimension = (a.statement, b.statement), says.value.dimension
    if (first := says.when) or b.says.when:
        second = b.says.when
        return bool(first and second and first.low and _moment(first) == _moment(second))
    if says.sort == "anew":  # A fair opens every year, and is news then.
        years = [said.published[:4] for said in statements]
        is_news = years[0] in says.written and years[1] in b.says.written
        return not (is_news and all(years) and years[0] != years[1])
    if says.sort in ("once", "fixed"):
        return True
    if dimension == DATE:
        return all(map(_FIRST_TIME.search, sentences))
    has_year = any(re.fullmatch(r"1\d{3}|20\d\d", term) for term in says.attribute)
    is_any_event = (says.is_past or b.says.is_past) and not has_year
    if is_any_event or any(map(_THIS_OCCASION.search, sentences)):
        return False
    if _are_memories(*statements):
        return True
    if name_key(a.statement.claim.context) != name_key(b.statement.claim.context):
        return False  # A lead-in such as "In winter:" limits what follows.
    if _are_editions(*statements):
        return False
    dates = _dates(*statements)
    if says.sort == "changing":
        return len({date[:4] for date in dates}) < 2
    titles = [terms_of(said.title) for said in statements]
    are_series = 2 * len(titles[0] & titles[1]) > max(map(len, titles))
    is_tally = dimension == COUNT and (are_series or any(map(_HAS.search, sentences)))
    is_moving = is_tally or dimension in _MOVING
    is_timeless = has_year or len(dates) < 2 or not is_moving
    return is_timeless and all(map(_PLAIN_ENGLISH.search, sentences))  # We know no other's tense.


def _dates(*statements: Statement) -> set[str]:
    return {said.claim.date or said.published for said in statements} - {""}


def _are_editions(a: Statement, b: Statement) -> bool:
    """Whether numbers in their titles or headings set them apart, as two years' notices."""
    first, second = ({*re.findall(r"\d+", f"{said.title} {said.claim.section}")} for said in (a, b))
    return bool(first and second) and first != second


def _reason(a: Assertion, b: Assertion) -> str:
    if a.value.dimension == TRUTH:
        return "true or not"
    after = [re.search(rf"{re.escape(x.written)}( [a-z]+s)\b", x.sentence) for x in (a, b)]
    nouns = {found[1] if found else "" for found in after}
    noun = nouns.pop() if len(nouns) == 1 and a.value.dimension == COUNT else ""
    return f"{a.written} or {b.written}{noun}"


def _have_one_wording(first: str, second: str) -> bool:
    """Tells whether two texts have the same words in the same order, but for their amounts."""
    if len(amounts_in(first)) != len(amounts_in(second)):
        return False
    return _wording(first) == _wording(second)


@cached(2048)
def _wording(text: str) -> list[str]:
    """Gives the stems in order, with its dimension in the place of each amount."""
    words, start = [], 0
    for amount in amounts_in(text):
        words += [*_word_stems(text[start : amount.start]), f"<{amount.dimension}>"]
        start = amount.end
    return words + _word_stems(text[start:])


def _size(amount: Amount) -> tuple[object, ...]:
    return f"{amount.low:.9g} {amount.high:.9g}", amount.bound, amount.month, amount.day


def _word_stems(text: str) -> list[str]:
    keys = word_keys(re.sub("n['’]t\\b", " not", text))
    return [term_of(key) or key for key in keys if key not in ("a", "an", "the")]
