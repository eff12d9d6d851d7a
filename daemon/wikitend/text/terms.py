"""Reduces a sentence to the stems of its content words, so that wordings can be compared."""

import re
from itertools import chain

from Stemmer import Stemmer

from wikitend.core.caches import cached_by_word
from wikitend.core.plain_text import UNSPACED, unaccented

_LETTER = rf"[^\W_{UNSPACED}]"
WORD = rf"{_LETTER}(?:{_LETTER}++|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff]|_(?=\w))*"
_RUN = re.compile(rf"([{UNSPACED}]+)|({WORD})")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


PREPOSITIONS = word_set(
    "about above across after against along among around as at before behind below between beyond "
    "by despite during except for from in inside into near of on onto outside over per since "
    "through throughout to toward towards under until upon via with within without "
    "в во на из по с со к у за от до для при"
)
AUXILIARIES = word_set(
    "am is are was were be been being has have had having do does did will would shall should can "
    "could may might must был была было были"
)
_FUNCTION_WORDS = (
    PREPOSITIONS
    | AUXILIARIES
    | word_set(
        "a an the this that these those it its they them their he him his she her we our you your "
        "there here which who whom whose where when while if unless and or but so than then also "
        "such both either however although though because whereas s t not no never nor neither "
        "и а но что это его её их он она оно они не"
    )
)
# Each row says one thing; the first word stands for the rest.
_SAME = """
    tall height high elevation altitude; long length; wide width broad breadth; deep depth
    weigh weight mass
    founded established formed founding; opened inaugurated; built constructed erected build
    completed finished; born birth; died death die dies dead; wrote written write authored
    located situated; headquartered headquarters based; began begun begin start commenced
    population inhabitants residents; employees staff workers employs; buy bought purchased
    sold sell; won win; made make; largest biggest; main primary principal chief; mainly primarily
    include comprise; use utilise utilize; need require; allow permit; maximum max; minimum min
    toxic poisonous; color colour; center centre; led lead; grew grow grown; rose rise risen
    fell fall fallen; ran run; took take taken; held hold; lost lose; gave give given
"""


def _root(word: str) -> str:
    # A stemmer is cheap to make, and must not be shared between threads.
    return str(Stemmer("russian" if "а" <= word[:1] <= "я" else "english", 0).stemWord(word))


_SYNONYMS = {
    _root(word): _root(row.split()[0])
    for row in re.split("[;\n]", _SAME.strip())
    for word in row.split()
}
# Stems that would join unrelated words: "found in", "forms of".
del _SYNONYMS["form"], _SYNONYMS["base"]
_IRREGULAR = {"found": "find", "formed": "found", "based": _root("headquartered")}


def _is_function_word(word: str) -> bool:
    return word.lower() in _FUNCTION_WORDS and not (len(word) > 1 and word.isupper())


def has_content(text: str) -> bool:
    """Tells whether a text has any term, without the cost of stemming."""
    return not all(_is_function_word(found[0]) for found in _RUN.finditer(text))


@cached_by_word
def term_of(word: str) -> str:
    """Returns the term by which a word is compared, or "" if it has no content of its own."""
    if _is_function_word(word):
        return ""
    folded = unaccented(word.lower())
    root = _root(folded)
    return _IRREGULAR.get(folded) or _SYNONYMS.get(root, root)


def terms_in(text: str) -> list[str]:
    """Lists a text's terms in order. A script without spaces gives each pair of characters."""
    return list(chain.from_iterable(map(_terms_between_spaces, text.split())))


@cached_by_word
def _terms_between_spaces(text: str) -> tuple[str, ...]:
    terms = []
    for run, word in _RUN.findall(text):
        if run:
            terms += [run[at : at + 2] for at in range(max(len(run) - 1, 1))]
        elif term := term_of(word):
            terms.append(term)
    return tuple(terms)


def term_overlap(first: str, second: str) -> float:
    """Returns the share of the shorter text's terms that the other has too."""
    one, other = set(terms_in(first)), set(terms_in(second))
    return len(one & other) / max(1, min(len(one), len(other)))
