"""Checks one sentence of a model's against the evidence that it cites.

Articles and answers use this one check. It cannot judge meaning: it holds a sentence to the names,
figures, dates and quotations of its evidence, and to its subject.
"""

import calendar
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable

from wikitend.core.claim import Statement
from wikitend.core.plain_text import UNSPACED, letters_of, unaccented
from wikitend.text.dates import years_meant
from wikitend.text.figures import unsupported_figures, without_names
from wikitend.text.terms import terms_in

_WORD = re.compile(rf"[^\W_{UNSPACED}]+")
_QUOTED = re.compile(r'[“"]([^“”"]*)[”"]')
_SHORTEST_QUOTATION = 20  # Fewer characters in quotation marks may be a term.
_OPENS_CLAUSE = re.compile(r"(?:^|[.:!?“\"(|—–])\W*$")
_CAPITALISES_NOUNS = re.compile(r"\b(?:und|der|das|ist|nicht|für|wird|eine[nmr]?|dass|sich)\b")
_NUMERIC_DATE = re.compile(r"\b(?:\d{4}-\d\d-\d\d|(?:\d\d?/){1,2}\d{4}|\d\d?\.\d\d?\.\d{4})\b")
_STEM = 5  # So many letters tell a name, whatever its ending: Norway's, Norwegian.


def support_of(said: Statement) -> str:
    """Returns the text against which a sentence that cites this statement is checked."""
    claim = said.claim
    source = (said.title, said.author, said.short_name, said.scope)
    dates = map(_spelled, (claim.date, said.published, *_NUMERIC_DATE.findall(said.grounds)))
    around = (claim.context, claim.section, *claim.topics, *source, *dates)
    return " . ".join(
        (claim.text, said.grounds, *around, *years_meant(said.grounds, said.published))
    )


def _spelled(date: str) -> str:
    """Returns a date's numbers, and the months that it may mean: 4/6/2026 has two."""
    numbers = re.findall(r"\d+", date)
    months = (int(number) for number in numbers[:2] if 0 < int(number) <= 12)
    return " , ".join((*numbers, *(calendar.month_name[month] for month in months)))


def names_in(texts: Iterable[str]) -> set[str]:
    """Returns the stems of the words that these texts capitalise mid-sentence and never lower."""
    text = ". ".join(texts)
    within = (word for word, opens in _capitalised(text) if not opens and len(word) > 3)
    names = {_stem(word) for word in within if terms_in(word)}  # Not "This" or "With".
    return names - {_stem(word) for word in _WORD.findall(text) if word[0].islower()}


def capitalised_words(text: str) -> list[str]:
    return [word for word, _ in _capitalised(text)]


def fault_in(
    sentence: str, support: str, names: Container[str] = (), is_label: bool = False
) -> str:
    """Says why a plain sentence does not follow from `support`, or returns "" if it may.

    A capital proves nothing at a sentence's start, so a word there is a name only if it is among
    `names`. A label, such as a table's cell, need share no word with its evidence.
    """
    if figures := unsupported_figures(without_names(sentence), support):
        return f"it has the figure or date {min(figures):.12g}, and its evidence does not"
    if script_of(sentence) != script_of(support):  # A translation has other words for everything.
        return ""
    letters = letters_of(support)
    quotations = (each for each in _QUOTED.findall(sentence) if len(each) >= _SHORTEST_QUOTATION)
    if any(letters_of(quoted) not in letters for quoted in quotations):
        return "it quotes words that its evidence lacks"
    if unknown := dict.fromkeys(_unknown_names(sentence, support, names)):
        return f"it names {', '.join(unknown)}, and its evidence does not"
    if not is_label and set(terms_in(sentence)).isdisjoint(terms_in(support)):
        return "it has nothing in common with its evidence"
    return ""


def fault_in_code(spans: Iterable[str], support: str) -> str:
    """Says which word of a command or setting `support` lacks, or returns "" if it has them all."""
    folded = support.casefold()
    known = {*_code_words(support), *_WORD.findall(folded), *re.findall(r"\w+", folded)}
    unknown = next((word for span in spans for word in _code_words(span) if word not in known), "")
    return unknown and f"its code has {unknown}, and its evidence does not"


def _code_words(text: str) -> list[str]:
    """Returns the words of a text, each with the signs that make it a flag, a path or a pattern."""
    return re.findall(rf"(?:(?<![a-z\d])-+)?(?:[^\W{UNSPACED}]|[/*~])+", text.casefold())


def _unknown_names(sentence: str, support: str, names: Container[str]) -> Iterable[str]:
    words = _WORD.findall(support)
    known = {_stem(word) for word in words}
    shortened = {stem[:end] for stem in map(_stem, filter(str.istitle, words)) for end in (3, 4)}
    shortened |= {stem.removesuffix("s") for stem in known}
    initials = "".join(word[0] for word in words if len(word) > 3 or word[0].isupper()).upper()
    nouns_too = bool(_CAPITALISES_NOUNS.search(sentence))
    for word, opens in _capitalised(sentence):
        stem, acronym = _stem(word), word.removesuffix("s")
        is_name = stem in names and not nouns_too if opens else not nouns_too or acronym.isupper()
        is_known = stem in known or _stem(acronym) in known or stem in shortened
        if (
            is_name
            and len(word) > 1
            and not is_known
            and not (acronym.isupper() and acronym in initials)
        ):
            yield word


def _capitalised(text: str) -> Iterable[tuple[str, bool]]:
    """Yields each capitalised word, and whether it opens a sentence or clause."""
    for word in _WORD.finditer(text):
        if word[0][0].isupper():
            yield word[0], bool(_OPENS_CLAUSE.search(text[max(0, word.start() - 8) : word.start()]))


def _stem(word: str) -> str:
    return unaccented(word).casefold()[:_STEM]


def script_of(text: str) -> list[str]:
    """Returns the name of the script that most of a text's letters are in, if it has any."""
    scripts = Counter(unicodedata.name(c, "").partition(" ")[0] for c in text[:400] if c.isalpha())
    return [script for script, _ in scripts.most_common(1)]
