"""Tells when two spellings are the same name, and finds where a text mentions a name."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from wikitend.core.caches import cached
from wikitend.core.plain_text import UNSPACED, unaccented

_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff\u0e00-\u0eff"
# Scripts without spaces are matched character by character.
_WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]++|[{_MARKS}])++(?:\+\+|#)?")
_PLAIN_WORD = re.compile(r"[A-Za-z0-9]+(?:\+\+|#)?")  # The same for most English, and far faster.
_UNUSUAL = re.compile(r"[^\0-\x7f‐-…]")
_JOINER = re.compile(r"[ \u00a0\-‐‑–_.'’/·]?|\. | & ")
_ACRONYM = re.compile(r"([A-Z]{2,5})s?")
_PLURAL = re.compile(r"(?<=\w\w)ies$|(?<=ss|sh|ch)es$|(?<=\wx)es$|(?<=\w\w[^siu])s$")
LONGEST_NAME = 12  # Words.


class Mention(NamedTuple):
    key: str
    start: int
    end: int


@cached(32768)
def _fold(word: str) -> str:
    if acronym := _ACRONYM.fullmatch(word):
        return acronym[1]  # CO is not Co, and AIDS is no plural of aid.
    return _PLURAL.sub(lambda end: "y" if end[0] == "ies" else "", unaccented(word).casefold())


def word_keys(text: str) -> list[str]:
    return list(map(_fold, _pattern_for(text).findall(unicodedata.normalize("NFC", text))))


def _pattern_for(text: str) -> re.Pattern[str]:
    return _WORD if _UNUSUAL.search(text) else _PLAIN_WORD


@cached(2048)
def name_key(name: str) -> str:
    """Returns a key for a name that ignores case, accents, hyphens, plurals and a leading "the"."""
    keys = word_keys(name)
    return " ".join(keys[1:] if len(keys) > 1 and keys[0] == "the" else keys)


def head_of(key: str) -> str:
    """Returns a key's first word, by which names are looked up."""
    return key.partition(" ")[0]


def named_in(text: str) -> Callable[[str], bool]:
    """Returns a test for whether the text holds a name, in any spelling of it."""
    words = f" {' '.join(word_keys(text))} "
    return lambda name: f" {name_key(name)} " in words


def mentions_in(text: str, keys: Container[str], heads: Container[str]) -> Iterator[Mention]:
    """Finds the longest names among `keys`, left to right. `heads` holds their first words.

    If `heads` is a dictionary, it gives the most words that a name with each first word has.
    """
    words = list(_pattern_for(text).finditer(text))
    taken = 0
    for at, first in enumerate(words):
        if (key := _fold(first[0])) not in heads or first.start() < taken:
            continue
        found = None
        longest = heads[key] if isinstance(heads, dict) else LONGEST_NAME
        for step in range(at, min(at + longest, len(words))):
            if step > at:
                if not _JOINER.fullmatch(text, words[step - 1].end(), words[step].start()):
                    break
                key = f"{key} {_fold(words[step][0])}"
            if key in keys:
                found = Mention(key, first.start(), words[step].end())
        if found:
            taken = found.end
            yield found
