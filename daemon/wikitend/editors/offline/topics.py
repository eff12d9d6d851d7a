"""Chooses which of a source's key terms are topics, by what all the sources say about them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from wikitend.core.claim import Topic
from wikitend.core.key_term import KeyTerm
from wikitend.text.key_terms import CENTRAL_TERMS
from wikitend.text.language import Lexicon, keys_in_any_language, lexicon_named
from wikitend.text.names import name_key

# For a key, the terms of the sources that dwell on it most, under that name or a longer one.
Uses = Callable[[str], Sequence[KeyTerm]]
_MOST_OF_ONE_SOURCE = 4  # Passages that count towards a page, so that one source cannot earn it.
_FEW, _UBIQUITOUS = 3, 6  # Sources.
_BORNE_OUT, _EVIDENT = 0.3, 1.3  # How likely a term must be as a subject.


class KnownTopic(NamedTuple):
    """A topic that has a page or a note of the user's."""

    name: str
    is_name: bool
    aliases: tuple[str, ...] = ()
    is_page: bool = True  # A note of the user's takes only what a source dwells on.
    is_wanted: bool = False  # The user asked for the page, so it takes whatever bears on it.
    is_subject: bool = False  # Of a source, so its new page takes a sentence in passing too.


def subject_among(terms: Sequence[KeyTerm], uses_of: Uses) -> KeyTerm | None:
    """Picks a source's subject. One that other sources tell about too is surer, and fills a page.

    But what much of the wiki dwells on, as a manual does on its product, gives way to what is the
    source's own.
    """
    merits = {}
    for at, term in enumerate(terms):
        uses = uses_of(term.key) if term.as_subject else ()
        dwelling = sum(
            use.rank < CENTRAL_TERMS and bool(use.about) for use in uses if use is not term
        )
        titled = [len(use.about) for use in uses if use.as_subject]
        is_series = len(titled) > _FEW and sum(titled) < len(titled)  # Many titles only carry it.
        if not is_series and term.as_subject > (_BORNE_OUT if dwelling else _EVIDENT):
            merits[at] = term.as_subject + bool(dwelling) - min(3, (dwelling / _UBIQUITOUS) ** 2)
    return terms[max(merits, key=merits.__getitem__)] if merits else None


def is_worth_a_mention(term: KeyTerm, uses_of: Uses) -> bool:
    """Tells whether a term is the subject of a short page, which gains by a sentence in passing."""
    telling = [use for use in uses_of(term.key) if use.about] if term.is_specific else []
    return len(telling) <= _FEW and any(map(_is_evident_subject, telling))


def _is_evident_subject(use: KeyTerm) -> bool:
    return use.rank == 0 and use.as_subject > _EVIDENT


def topic_for(
    term: KeyTerm, is_subject: bool, uses_of: Uses, language: Lexicon
) -> tuple[Topic, bool] | None:
    """Names the topic that a term stands for, and says whether it has earned a page."""
    key, uses = _wiki_wide(term, uses_of)
    named = [use for use in uses if use.key == key] or [term]
    is_name = sum(use.is_name for use in named) * 2 > len(named)
    is_other_word = is_name != term.is_name and not (term.is_phrase or term.key.isupper())
    if not is_subject and (not key or is_other_word):
        return None  # "Apple" is not "apple".
    if is_other_word and key == term.key:
        named, is_name = [term], term.is_name
    spellings: Counter[str] = Counter()
    for use in named:
        is_titled = bool(use.as_subject) and not language.has_cases
        spellings[use.name] += (use.is_name == is_name) * (1 + 10 * is_titled)
    name = max(spellings, key=lambda spelling: (spellings[spelling], spelling))
    if qualified := {use.name for use in named if use.name.endswith(")")}:
        if len(qualified) > 1 and not is_subject:
            return None  # Sources tell of several things by that name.
        name = term.name if is_subject else qualified.pop()
    name = name if is_name else _as_title(name)
    aliases = {
        name_key(alias): alias
        for short, alias in {term.key: term.name, **term.short_names}.items()
        if (short == term.key and (len(short) >= len(key) or key.isupper()))
        or _means(short, key, uses_of, language)
    }
    aliases.pop(name_key(name), None)
    topic = Topic(name, "entity" if is_name else "concept", tuple(aliases.values()))
    return topic, is_subject or _earns_page(topic, uses, language)


def topic_called(name: str, uses_of: Uses) -> Topic:
    """Returns the topic that sources mean by a name which the user typed, however it is spelled."""
    english = lexicon_named("en")
    spelled = {
        key: uses_of(key) for key in keys_in_any_language(name) | {english.term_key(name.upper())}
    }
    key = max(sorted(spelled), key=lambda each: len(spelled[each]))
    if uses := spelled[key]:
        typed = KeyTerm(key, uses[0].short_names.get(key, uses[0].name), uses[0].is_name)
        typed.as_subject = 1
        if found := topic_for(typed, True, uses_of, english):
            return found[0]
    is_name = not name.islower() and name != name.capitalize()
    return Topic(name if is_name else _as_title(name), "entity" if is_name else "concept")


def _earns_page(topic: Topic, uses: Sequence[KeyTerm], language: Lexicon) -> bool:
    """Tells whether several sources have enough passages about a topic to fill a page.

    A full name is a topic in itself. Any other words are one only where authors treat them so: they
    define them, or give them a heading, a row or a label.
    """
    if language.is_general(language.key(topic.name.lower())):
        return False
    if any(map(_is_evident_subject, uses)) and len(uses) > 1:
        return True
    voters = list({use.sample: use for use in reversed(uses) if use.about}.values())
    if len(voters) < 2:
        return False
    passages = sum(min(len(use.about), _MOST_OF_ONE_SOURCE) for use in voters)
    prominent = sum(use.rank < CENTRAL_TERMS for use in voters)
    marks = sum(use.is_marked + use.is_defined for use in voters if use.rank < 2 * CENTRAL_TERMS)
    if any(use.is_phrase for use in voters):
        is_name = topic.kind == "entity"
        return prominent > 0 and passages >= 4 and (is_name or marks + (passages > 5) > 1)
    if topic.kind == "entity" and not topic.name.isupper():
        return prominent > 1 and passages >= 5
    is_verb = language.is_verb(topic.name) or language.is_inflected(topic.name.lower())
    return prominent > 1 and passages >= 6 and marks >= 2 + topic.name.isupper() and not is_verb


def _as_title(phrase: str) -> str:
    first = phrase.split()[0]
    return phrase[0].upper() + phrase[1:] if first.islower() and "." not in first else phrase


def _wiki_wide(term: KeyTerm, uses_of: Uses) -> tuple[str, list[KeyTerm]]:
    """Returns the key of the term's usual name, and its uses under any name.

    The key is empty for a surname that other sources give to several people.
    """
    uses = list(uses_of(term.key))
    bare = [use for use in uses if use.key == term.key]
    shorts = dict.fromkeys(
        s for use in (term, *bare) for s in use.short_names if use is term or s.isupper()
    )
    for short in shorts:
        everyone = uses_of(short)
        without = [use for use in everyone if use.key == short]
        if _outnumber(without, bare, short):  # "API" needs no spelling out.
            return short, [*bare, *without]
        if _usual_long_name(short, everyone) == term.key:
            uses += without
    if shorts or len(bare) == len(uses):
        return term.key, uses
    long = _usual_long_name(term.key, uses)
    spelled_out = [use for use in uses if use.key == long]
    if _outnumber(bare, spelled_out or uses[len(bare) :], term.key):
        return term.key, bare + spelled_out
    if long and (len(term.name) > 2 or len(spelled_out) > 1):
        return long, [*bare, *uses_of(long)]
    return (term.key, bare) if term.as_subject else ("", [])


def _outnumber(short_uses: Sequence[KeyTerm], long_uses: Sequence[KeyTerm], short: str) -> bool:
    return len(short_uses) > max(len(long_uses), 1) * (5 if short.isupper() else 3)


def _usual_long_name(short: str, uses: Iterable[KeyTerm]) -> str:
    longs = Counter(use.key for use in uses if use.key != short)
    return next((key for key, count in longs.items() if count * 3 > longs.total() * 2), "")


def _means(short: str, key: str, uses_of: Uses, language: Lexicon) -> bool:
    """Tells whether a short name is safe as a page's alias: "Yarrow" is, "United" is not."""
    if language.is_general(short) or len(short) < 3:
        return False
    uses = uses_of(short)
    return _usual_long_name(short, uses) == key and all(
        use.key == key or (use.key == short and use.is_name) or short.isupper() for use in uses
    )
