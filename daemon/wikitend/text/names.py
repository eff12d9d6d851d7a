"""Tells when two spellings are the same name, and finds where a text mentions a name."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Iterator
from itertools import accumulate, chain
from typing import NamedTuple

from wikitend.core.caches import cached, cached_by_word
from wikitend.core.plain_text import UNSPACED, unaccented

_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff\u0e00-\u0eff"
# Scripts without spaces are matched character by character.
_WORD = re.compile(rf"([{UNSPACED}]|(?:[^\W_{UNSPACED}]++|[{_MARKS}])++(?:\+\+|#)?)")
_PLAIN_WORD = re.compile(r"([A-Za-z0-9]+(?:\+\+|#)?)")  # The same for most English, but faster.
_UNUSUAL = re.compile(r"[^\0-\x7f‐-…]")
_JOINER = re.compile(r"[ \u00a0\-‐‑–_.'’/·]?|\. | & ")
_ACRONYM = re.compile(r"([A-Z]{2,5})s?")
_PLURAL = re.compile(r"(?<=\w\w)ies$|(?<=ss|sh|ch)es$|(?<=\wx)es$|(?<=\w\w[^siu])s$")
LONGEST_NAME = 12  # Words.


class Mention(NamedTuple):
    key: str
    start: int
    end: int


@cached_by_word
def word_key(word: str) -> str:
    """Returns one word as the keys of names have it."""
    if acronym := _ACRONYM.fullmatch(word):
        return acronym[1]  # CO is not Co, and AIDS is no plural of aid.
    key = unaccented(word).casefold()
    return _PLURAL.sub(lambda end: "y" if end[0] == "ies" else "", key) if key[-1:] == "s" else key


def word_keys(text: str) -> list[str]:
    return list(chain.from_iterable(map(_keys_between_spaces, text.split())))


@cached_by_word
def _keys_between_spaces(text: str) -> tuple[str, ...]:
    return tuple(map(word_key, _WORD.findall(unicodedata.normalize("NFC", text))))


def _pattern_for(text: str) -> re.Pattern[str]:
    return _PLAIN_WORD if text.isascii() or not _UNUSUAL.search(text) else _WORD


@cached(8192)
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
    """Finds the longest names among `keys`, left to right. `heads` holds their first words."""
    words = TextWords(text)
    starts = (at for at, key in enumerate(map(word_key, words.written)) if key in heads)
    return words.mentions(keys, ((at, LONGEST_NAME) for at in starts))


class TextWords:
    """A text's words, and the gaps between them."""

    def __init__(self, text: str) -> None:
        self._parts = _pattern_for(text).split(text)  # By turns a gap and a word.
        self.written = self._parts[1::2]

    def mentions(
        self, keys: Container[str], starts: Iterable[tuple[int, int]]
    ) -> Iterator[Mention]:
        """Finds the longest names among `keys`, left to right.

        `starts` gives the index of each word that may begin one, and the most words it may have.
        """
        ends: list[int] = []
        taken = 0
        for at, longest in starts:
            if at < taken:
                continue
            key = word_key(self.written[at])
            found, after = (key, at + 1) if key in keys else ("", taken)
            for step in range(at + 1, min(at + longest, len(self.written))):
                if (gap := self._parts[2 * step]) != " " and not _JOINER.fullmatch(gap):
                    break
                if (key := f"{key} {word_key(self.written[step])}") in keys:
                    found, after = key, step + 1
            if found:
                ends, taken = ends or list(accumulate(map(len, self._parts))), after
                yield Mention(found, ends[2 * at], ends[2 * after - 1])
