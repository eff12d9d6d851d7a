"""Finds the phrases and names in a source's passages, by stop words, verbs and capitals."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress, count, pairwise

from wikitend.text.language import Lexicon, Words, length_in_words
from wikitend.text.passages import Passage

LONGEST_NAME = 5  # Words.
TITLE_PARTS = re.compile(r"[:：|｜?!—•()（）【】]|\s[-–]\s|(?<!vs)\.\s")
SENTENCE_ENDS = frozenset(".!?:|。！？：")
_BEFORE_SENTENCE = SENTENCE_ENDS | frozenset('"“„«(—–-•·*[…')
_NO_NAME = re.compile(r"""[_,;:!?"“”()\[\]{}<>=*$%@|\\，。、：；「」]|^.$""")
_VERSION = re.compile(r"\d\d?(?:\.\d+)*")

Span = tuple[int, int]


class SourceWords:
    """A source's passages as one list of words."""

    def __init__(self, passages: Sequence[Passage], language: Lexicon) -> None:
        self.language = language
        self.words = ["|"]
        self._starts: list[int] = []
        for passage in passages:
            self._starts.append(len(self.words))
            self.words += language.words(passage.context if passage.is_code else passage.text)
            self.words.append("|")
        self.words.append("|")
        self.keys = language.keys(self.words)
        ends = pairwise([*self._starts, len(self.keys)])
        self.by_passage = [f" {' '.join(self.keys[start:end])} " for start, end in ends]
        self.vocabulary = Counter(self.words)
        self.breaks = set(filter(language.is_break, self.vocabulary))
        self.joined = f" {' '.join(self.keys)} "

    def count(self, key: str) -> int:
        return self.joined.count(f" {key} ")

    def term_key(self, span: Span) -> str:
        return self.language.joined(self.keys[span[0] : span[1]])

    def passage_at(self, at: int) -> int:
        return bisect_right(self._starts, at) - 1

    def phrases(self) -> Iterator[Span]:
        """Yields each stretch of words that holds no stop word, sign or evident verb."""
        words, keys, language = self.words, self.keys, self.language
        verbs = set(filter(language.is_inflected, self.vocabulary))
        for before, end in pairwise(self._places(self.breaks)):
            if (start := before + 1) == end:
                continue
            if self._opens_with_verb(start):
                start += 1
            for at in range(start + 1, end) if verbs else ():
                # A plural ends its phrase, as the words that lead up to a noun are singular.
                follows_plural = (
                    words[at - 1][-1] == "s" != keys[at - 1][-1] and words[at].islower()
                )
                if start < at and (follows_plural or words[at] in verbs):
                    yield start, at
                    start = at + 1
            if start < end:
                yield start, end

    def _places(self, among: set[str]) -> list[int]:
        return list(compress(count(), map(among.__contains__, self.words)))

    def _opens_with_verb(self, at: int) -> bool:
        word, before, language = self.words[at], self.words[at - 1], self.language
        if word.islower():
            is_verb = word in language.verbs or (word[-1] == "s" and language.is_inflected(word))
            return is_verb or before.lower() in language.before_verbs
        # "Cover the bed" is an order, but "Cover crops" is a phrase if it stands elsewhere too.
        return (
            language.is_verb(word)
            and before in _BEFORE_SENTENCE
            and (
                self.words[at + 1] in self.breaks
                or self.count(" ".join(self.keys[at : at + 2])) < 3
            )
        )

    def names(self) -> Iterator[Span]:
        """Yields each stretch of capitalised words, without a title such as "Mayor"."""
        words, capitals, end = self.words, self._capitals(), 0
        for start in sorted(capitals):
            if start < end:
                continue
            end = start + 1
            while step := self._continuation(end, capitals):
                end += step
            titles = [at for at in range(start, end - 1) if self._is_title(words[at])]
            yield (titles[-1] + 1 if titles and titles[-1] + 1 in capitals else start), end

    def _is_title(self, word: str) -> bool:
        if self.language.articles:  # There a title may end a compound.
            return word.count("-") > 1 or word.lower().endswith(tuple(self.language.titles))
        return word.lower() in self.language.titles

    def _continuation(self, at: int, capitals: set[int]) -> int:
        if at in capitals or _VERSION.fullmatch(self.words[at]):
            return 1
        return 2 if self.words[at] in self.language.particles and at + 1 in capitals else 0

    def _capitals(self) -> set[int]:
        """Finds the words whose capitals a sentence's start or a noun's does not explain."""
        words, language = self.words, self.language
        capitalised = {word for word in self.vocabulary if word != word.lower()} - self.breaks
        places = self._places(capitalised)
        inside = {words[at] for at in places if words[at - 1] not in _BEFORE_SENTENCE}
        nouns = {words[at] for at in places if language.articles and self._follows_article(at)}

        def is_name(at: int) -> bool:
            word = words[at]
            if words[at - 1] not in _BEFORE_SENTENCE or not word[1:].islower():
                return word not in nouns
            is_common = language.is_general(self.keys[at]) or self.keys[at] in language.instructing
            if is_common or word.lower() in self.vocabulary or word.endswith("ing"):
                is_mostly_name = self.vocabulary[word] > 2 * self.vocabulary[word.lower()]
                return word in inside and (
                    words[at + 1] in inside or (is_mostly_name and not is_common)
                )
            return word not in nouns and (word in inside or words[at + 1] in inside)

        return set(filter(is_name, places))

    def _follows_article(self, at: int) -> bool:
        before = self.words[at - 1]
        is_adjective = before.islower() and before not in self.breaks
        article = self.words[at - 2] if is_adjective else before
        return self.words[at].istitle() and article.lower() in self.language.articles


def without_padding(words: Words, language: Lexicon) -> tuple[str, ...]:
    """Leaves "cider" of "2. How to make cider at all": no stop words, verbs or vague words."""
    keys = language.keys(words)
    telling = [
        at
        for at, word in enumerate(words)
        if not (language.is_break(word) or keys[at] in language.vague or _is_number(word))
    ]
    if not telling:
        return ()
    end = telling[-1] + 1
    return tuple(words[telling[0] : end + (end < len(words) and _is_number(words[end]))])


def could_be_topic(words: Words, language: Lexicon) -> bool:
    """Tells whether the words are few, free of signs and code, and more than vague words."""
    return (
        1 <= length_in_words(words) <= LONGEST_NAME
        and not (language.is_break(words[0]) or language.is_break(words[-1]))
        and not (_is_number(words[0]) or _NO_NAME.search("".join(words)))
        and any(word[0].isalpha() and (len(word) > 1 or not word.isascii()) for word in words)
        and not (
            _is_number(words[-1]) and language.is_general(language.key(words[:-1]))
        )  # "Step 2".
        and (key := language.key(words)) not in language.vague
        and key not in language.titles
    )


def _is_number(word: str) -> bool:
    return word.replace(".", "").replace("-", "").isdigit()
