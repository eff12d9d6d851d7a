"""Tells a text's language, and cuts text into words that can be counted and compared."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from importlib.resources import files
from itertools import chain, groupby, pairwise

from Stemmer import Stemmer

from wikitend.core.caches import cached, cached_by_word
from wikitend.text.names import word_keys

_HAN = "\u3005\u3400-\u9fff\uf900-\ufaff"
_THAI = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # With Lao, Burmese and Khmer.
_HIRAGANA, _KATAKANA, _HANGUL = "\u3041-\u309f", "\u30a1-\u30fa\u30fc", "\uac00-\ud7af"
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_LETTERS = rf"(?:[^\W{_HAN}{_THAI}{_HIRAGANA}{_KATAKANA}]++|[{_MARKS}])++"
# "Node.js", "no-till", "O'Neill", "isn't" and "C++" are one word each, as is any other character.
_WORD = (
    r"[A-Za-z]++(?<=n)['’]t\b|"
    rf"(?:[A-Z]['’](?=[A-Z]))?{_LETTERS}(?:[-‐‑.]{_LETTERS})*+(?:\+\+|#)?|[{_KATAKANA}]+|\S"
)
_PLAIN_WORD = re.compile(rf"{_LETTERS}|[^\s'’-]")
_BY_CHARACTER = re.compile(f"[{_HAN}{_THAI}{_HIRAGANA}]")
_UNSPACED = re.compile(f"[{_HAN}{_THAI}{_HIRAGANA}{_KATAKANA}]")
_WIDE = re.compile(f"[{_HAN}{_HIRAGANA}{_KATAKANA}{_HANGUL}]")
_SIGN = re.compile(rf"[^\w{_THAI}]|[{_HIRAGANA}]")
_MIXED_ACRONYM = re.compile("[A-Z]+o[A-Z]+")  # "BoJ" is also written "BOJ".
_OWN_SCRIPTS = {"ja": _HIRAGANA, "zh": _HAN, "th": _THAI, "ko": _HANGUL}

Words = Sequence[str]


class Lexicon:
    """One language's word lists, which `languages.toml` explains."""

    def __init__(self, code: str) -> None:
        lists = _word_lists()["any"] | _word_lists().get(code, {})
        self._lists, self.code, words = lists, code, self._listed
        self._cut = cached_by_word(self._words_between_spaces)
        self._key = cached_by_word(self._fold)
        self._term_key = cached_by_word(lambda name: self.term_key(self.words(name)))
        self.is_break = cached_by_word(self._is_break)
        self.is_inflected = cached_by_word(self._is_inflected)
        self.is_general = cached_by_word(self._is_general)
        self.is_slight = cached_by_word(self._is_slight)
        self._stemmer = lists.get("stemmer")
        self.has_cases = bool(self._stemmer)
        endings = "|".join(sorted(words("endings")))
        self._ending = endings and re.compile(rf"(?<=\w\w)(?:{endings})\b")
        stop_words = _stop_words(code)
        self.breaks = (words("breaks") or stop_words) | words("endings")
        # In other languages' clips, much that is marked or capitalised is English.
        self._english = english = lexicon_named("en") if code != "en" else None
        unspaced = []
        if english and code in _OWN_SCRIPTS:
            self.breaks |= english.breaks | {word for word in stop_words if len(word) > 1}
            unspaced = list(filter(_BY_CHARACTER.match, self.breaks))
        self._word = re.compile(f"{_longest_of(unspaced)}|{_WORD}")
        self._also_names = words("also_names")
        self.verbs = words("verbs")
        self.before_verbs, self.asides = words("before_verbs"), words("asides")
        self.titles, self.particles = words("titles"), words("particles")
        self.articles, self.determiners = words("articles"), words("determiners")
        self.instructing, self.being, self.praise = map(words, ("instructing", "being", "praise"))
        self.doing, self.comparing = words("doing"), words("comparing")
        self._gerund, self._inflected = lists.get("gerund", ""), lists.get("inflected", "")
        self.leaning, self.pointing = self._phrases("leaning"), self._phrases("pointing")
        self.back_matter = frozenset(self._phrases("back_matter"))

    # These are slow to make, and a name's key in each language needs none of them.
    genres = cached_property(lambda self: self._pattern("genres", re.IGNORECASE))
    classing = cached_property(lambda self: re.compile(self._lists.get("classing", "(?!)")))
    chatter = cached_property(lambda self: self._pattern("chatter"))
    furniture = cached_property(lambda self: self._pattern("furniture"))
    findings = cached_property(lambda self: self._pattern("findings"))
    advising = cached_property(lambda self: self._pattern("advising"))
    defining = cached_property(lambda self: self._pattern("defining"))
    outputs = cached_property(lambda self: self._pattern("outputs"))

    @cached_property
    def vague(self) -> frozenset[str]:
        stop_words = _stop_words(self.code) - set(map(str.lower, self._also_names))
        return frozenset(
            map(self.key, self._listed("vague") | stop_words | self.breaks | self.verbs)
        )

    @cached_property
    def _general(self) -> frozenset[str]:
        english = self._english._general if self._english else ()
        general = self.vague.union(map(self.key, self._listed("everyday")), english)
        return general | {key.replace(" ", "") for key in general}

    def _listed(self, name: str) -> frozenset[str]:
        return frozenset(self._lists.get(name, "").split())

    def _phrases(self, name: str) -> tuple[str, ...]:
        return tuple(map(spaced_words, filter(None, self._lists.get(name, "").split(","))))

    def _pattern(self, name: str, flags: re.RegexFlag = re.NOFLAG) -> re.Pattern[str]:
        return re.compile(f" {_longest_of(map(str.strip, self._phrases(name)))}(?= )", flags)

    def words(self, text: str) -> list[str]:
        """Cuts a text into words and signs; a script without spaces into characters."""
        return list(chain.from_iterable(map(self._cut, text.split())))

    def _words_between_spaces(self, text: str) -> list[str]:
        return self._word.findall(self._ending.sub(r" \g<0>", text) if self._ending else text)

    def keys(self, words: Iterable[str]) -> list[str]:
        """Folds each word so that its plural, case and capitals make no difference."""
        return list(map(self._key, words))

    def key(self, text: str | Words) -> str:
        return " ".join(self.keys(self.words(text) if isinstance(text, str) else text))

    def _is_break(self, word: str) -> bool:
        if len(word) == 1 and _SIGN.match(word):
            return True
        if (len(word) > 1 and word.isupper()) or word in self._also_names:
            return False
        return word.lower() in self.breaks or word.endswith(("n't", "n’t"))

    def is_verb(self, word: str) -> bool:
        """Tells whether a word is one of the verbs that are listed, as an order would have it."""
        return word.lower() in self.instructing or word.lower() in self.verbs

    def _is_inflected(self, word: str) -> bool:
        """Tells whether a word's ending shows it to be a verb or an adverb."""
        if not (self._inflected and word.islower()):
            return False
        stems = (word[:-1], word[:-2], f"{word[:-3]}y") if word[-1] == "s" else ()
        return not self.verbs.isdisjoint(stems) or bool(re.search(self._inflected, word))

    def _is_general(self, key: str) -> bool:
        """Tells whether a word or phrase is too common to be a topic, as "next year" is."""
        return key in self._general or all(word in self.vague for word in key.split())

    def _is_slight(self, word: str) -> bool:
        """Tells whether a word may stand before a sentence's theme, and not be that itself."""
        is_empty = self.is_break(word) or word[0].isdigit() or self.is_general(self._key(word))
        return (is_empty or self.is_verb(word)) and word.lower() not in self.comparing

    def term_key(self, name: str | Words) -> str:
        return self._term_key(name) if isinstance(name, str) else self.joined(self.keys(name))

    def joined(self, keys: Words) -> str:
        """Makes one key of a term's words, so that "sub-agents" and "subagent" are one term.

        So are "mulching" and "mulch", but not "marketing" and "market".
        """
        key = "".join(keys).replace(" ", "")
        key = key.lower() if len(keys) > 1 else key  # Alone, "AIDS" is not "aids".
        stem = key.removesuffix(self._gerund)
        return key if stem == key or len(stem) < 5 or stem in self._general else stem

    def _fold(self, word: str) -> str:
        if _BY_CHARACTER.match(word):
            return " ".join(word)
        if _MIXED_ACRONYM.fullmatch(word):
            return word.upper()
        if self._stemmer and not word.isupper():
            return str(Stemmer(self._stemmer, 0).stemWord(word.lower().replace("-", " ")))
        key = " ".join(word_keys(word)) or word
        has_long_plural = word.endswith(("oes", "ises")) and len(word) > 6  # Tomatoes, trellises.
        return key[:-1] if has_long_plural else key


def lexicon_for(text: str) -> Lexicon:
    """Tells the language by its script, or else by whose stop words the text holds most."""
    sample = text[:4000].lower()
    speakers = _speakers()
    votes = Counter(chain.from_iterable(filter(None, map(speakers.get, sample.split()))))
    if not sample.isascii():
        for code, letters in _OWN_SCRIPTS.items():
            votes[code] = len(re.findall(f"[{letters}]", sample)) * (3 if code == "ja" else 1) // 4
    votes["en"] += 1
    return lexicon_named(max(votes, key=lambda c: (votes[c], c == "en", c in _word_lists(), c)))


def keys_in_any_language(name: str) -> set[str]:
    """Returns the keys that a name may have, as languages with cases fold words further."""
    return {lexicon_named(code).term_key(name) for code in _word_lists().keys() - {"any"}}


def spaced_words(text: str) -> str:
    """Gives the text's words in lower case, each between spaces, so that `in` finds a phrase."""
    return f" {' '.join(filter(None, map(_spaced_between_spaces, text.split())))} "


@cached_by_word
def _spaced_between_spaces(text: str) -> str:
    return " ".join(_PLAIN_WORD.findall(text.lower()))


def spelled(words: Words) -> str:
    """Joins words again as they were written."""
    text = words[0]
    for before, word in pairwise(words):
        tight = (_UNSPACED.match(before) and _UNSPACED.match(word)) or {before, word} & set("'’/")
        text += word if tight else f" {word}"
    return text


def length_in_words(words: Words) -> float:
    """Counts a Chinese character as half a word, and a Thai letter as a seventh."""
    return sum(
        1 if not _BY_CHARACTER.match(word) else len(word) * (0.5 if _WIDE.match(word) else 0.15)
        for word in words
    )


def length_in_letters(text: str) -> int:
    """Estimates how long the text would be in English, so that one limit suits every script."""
    return len(text) if text.isascii() else len(text) + 2 * len(_WIDE.findall(text))


@cache
def lexicon_named(code: str) -> Lexicon:
    return Lexicon(code)


def _longest_of(phrases: Iterable[str]) -> str:
    """Returns a pattern for the longest of the phrases. By first letters, it tries only a few."""
    in_order = sorted(filter(None, phrases), key=lambda phrase: (phrase[0], -len(phrase), phrase))
    groups = (
        f"{re.escape(first)}(?:{'|'.join(re.escape(phrase[1:]) for phrase in group)})"
        for first, group in groupby(in_order, lambda phrase: phrase[0])
    )
    return f"(?:{'|'.join(groups) or '(?!)'})"


@cache
def _word_lists() -> dict[str, dict[str, str]]:
    return tomllib.loads(files("wikitend.text").joinpath("languages.toml").read_text("utf-8"))


def _stop_words(code: str) -> frozenset[str]:
    import stopwordsiso  # It reads all its lists at once.

    return frozenset(stopwordsiso.stopwords(code))


@cached(1)
def _speakers() -> dict[str, list[str]]:
    """Maps each stop word to the languages that have it."""
    import stopwordsiso

    speakers: dict[str, list[str]] = {}
    for code in sorted(stopwordsiso.langs() - _OWN_SCRIPTS.keys()):
        for word in _word_lists().get(code, {}).get("breaks", "").split() or _stop_words(code):
            speakers.setdefault(word, []).append(code)
    return speakers
