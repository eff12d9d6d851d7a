"""Scores the words that may name a source's subject: stretches of its title, and its top terms.

No one sign tells a subject, so the signs are weighed. `tests/bench/subjects.py` fits the weights.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from math import log1p
from typing import NamedTuple

from wikitend.core.document import Document
from wikitend.text.language import Lexicon, Words, length_in_letters, length_in_words
from wikitend.text.passages import Passage
from wikitend.text.phrases import TITLE_PARTS, could_be_topic, without_padding

# Words whose signs add up to more than 0 are likelier to be the subject than that there is none.
WEIGHTS = {
    "is the title": 0.9,
    "names a repository": 2.0,
    "share of the title": 2.2,
    "in a subtitle": -1.6,
    "opens the title": 0.3,
    "phrase goes on": -0.5,
    "is mostly part of more": -1.7,
    "more is used too": -1.2,
    "names a recipe": 2.6,
    "in a recipe": -1.1,
    "any words": -3.0,
    "mentions": 1.6,
    "length of the text": -0.7,
    "stands alone": 0.9,
    "used as a verb": -0.8,
    "opens with an everyday word": -0.5,
    "in headings": 0.5,
    "in code": 0.6,
    "passages about it": 0.7,
    "defined": 0.9,
    "opens the text": 0.5,
    "name": 0.6,
    "coined": 1.1,
    "acronym": -1.2,
    "phrase": -0.8,
    "phrase mentions": 1.3,
    "plain word": -2.3,
    "long word": 1.6,
    "everyday word": -4.3,
    "opens with a verb": -0.3,
    "padded": -0.4,
    "holds a stop word": -1.0,
    "not in the title": -3.1,
    "top term": 0.9,
    "mentions outside the title": -0.5,
}
_OWNER = re.compile(r"^(?:\w+ - )?[\w.-]+/(?=[\w.-]+(?::|$))")  # Of "owner/repository: about".
_AMOUNT = re.compile(r"(?<![A-Za-z.-])[\d½¼¾⅓]")
_COINED = re.compile(r"[a-z][A-Z]|[A-Za-z][.\d]\w|[A-Za-z]\d")  # "farmOS", "K3s", "Node.js".
_LONGEST_RECIPE = 6000  # Letters.


class WordUse(NamedTuple):
    """How a source's text uses some words."""

    mentions: int
    whole: int  # The mentions that are a phrase or name by themselves.
    as_verb: int  # Those after "to".
    in_headings: int
    in_code: int
    about: int  # Passages.
    is_name: bool
    is_defined: bool
    opens_text: bool  # The first two passages have it.


class Subject(NamedTuple):
    words: Words
    signs: dict[str, float]

    @property
    def score(self) -> float:
        return sum(WEIGHTS.get(sign, 0) * strength for sign, strength in self.signs.items())


def possible_subjects(
    document: Document,
    passages: Sequence[Passage],
    top_terms: Sequence[Words],
    language: Lexicon,
    usage: Callable[[Words], WordUse],
) -> Iterator[Subject]:
    """Yields each stretch of the title that could be a topic, and then the other `top_terms`."""
    size = sum(length_in_letters(passage.text) for passage in passages)
    is_recipe, titled = _is_recipe(document, passages), set()
    for words, place in _stretches(document.title, language, usage):
        titled.add(language.term_key(words))
        place["names a recipe"] = is_recipe * place["is the title"]
        place["in a recipe"] = is_recipe * (1 - place["is the title"])
        yield Subject(words, place | _signs(words, usage(words), size, language))
    for rank, words in enumerate(top_terms):
        if language.term_key(words) not in titled:
            signs = _signs(words, usage(words), size, language)
            signs |= {"not in the title": 1, "top term": rank == 0}
            signs |= {"mentions outside the title": signs["mentions"], "in a recipe": is_recipe}
            yield Subject(words, signs)


def _stretches(
    title: str, language: Lexicon, usage: Callable[[Words], WordUse]
) -> Iterator[tuple[Words, dict[str, float]]]:
    """Yields the title's stretches that the text has, or that are all of it, with their places."""
    title, is_repository = _OWNER.subn("", title[:300])
    title = language.genres.sub(" |", f" {title.replace('_', ' ').rstrip('.')} ")
    parts = filter(None, map(language.words, TITLE_PARTS.split(title)))
    for number, part in enumerate(parts):
        asides = (at for at, word in enumerate(part) if word.lower() in language.asides)
        aside = next((at for at in asides if without_padding(part[:at], language)), len(part))
        # In Chinese, "how to make" follows the name as one stop word.
        aside -= not part[aside - 1].isascii() and language.is_break(part[aside - 1])
        telling = [length_in_words(without_padding([word], language)) for word in part]
        for start in range(len(part)):
            for end in range(start + 1, min(len(part), start + 12) + 1):
                words, is_all = part[start:end], (start, end) == (0, aside)
                if not (mentions := usage(words).mentions) and start:
                    break
                if not ((mentions or is_all) and could_be_topic(words, language)):
                    continue
                goes_on = end < len(part) and telling[end] > 0
                within = max(  # The mentions of the stretch with a word more.
                    usage(part[start : end + 1]).mentions if goes_on else 0,
                    usage(part[start - 1 : end]).mentions if start and telling[start - 1] else 0,
                )
                share = sum(telling[start:end]) / (sum(telling[:aside]) or 1) if end <= aside else 0
                yield (
                    words,
                    {
                        "is the title": is_all and number == 0,
                        "names a repository": is_all and is_repository and number == 0,
                        "share of the title": min(share, 1),
                        "in a subtitle": number > 0,
                        "opens the title": not any(telling[:start]),
                        "phrase goes on": goes_on,
                        "is mostly part of more": within / max(1, mentions, within),
                        "more is used too": log1p(within),
                    },
                )


def _signs(words: Words, used: WordUse, size: int, language: Lexicon) -> dict[str, float]:
    keys, length = language.keys(words), length_in_words(words)
    is_plain_word = length <= 1 and not used.is_name
    return {
        "any words": 1,
        "mentions": log1p(used.mentions),
        "length of the text": log1p(size / 1000),
        "stands alone": min(1, used.whole / (used.mentions or 1)),
        "used as a verb": used.as_verb / (used.mentions or 1),
        "opens with an everyday word": length > 1 and language.is_general(keys[0]),
        "in headings": log1p(used.in_headings),
        "in code": log1p(used.in_code),
        "passages about it": log1p(used.about),
        "defined": used.is_defined,
        "opens the text": used.opens_text,
        "name": used.is_name,
        "coined": bool(_COINED.search(" ".join(words))),
        "acronym": len(words) == 1 and words[0].isupper(),
        "phrase": length > 1,
        "phrase mentions": (length > 1) * log1p(used.mentions),
        "plain word": is_plain_word,
        "long word": min(len(words[0]), 12) / 12 if is_plain_word else 0,
        "everyday word": language.is_general(" ".join(keys)),
        "opens with a verb": length > 1 and language.is_verb(words[0]),
        "padded": without_padding(words, language) != tuple(words),
        "holds a stop word": any(map(language.is_break, words)),
    }


def _is_recipe(document: Document, passages: Sequence[Passage]) -> bool:
    """Finds a short text that is mostly lists, one of them of amounts. It never says its name."""
    listed = [passage for passage in passages if document.blocks[passage.position].kind == "item"]
    amounts = sum(not each.stands and bool(_AMOUNT.search(each.text[:30])) for each in listed)
    is_list = len(listed) * 2 > len(passages) and len(document.text) < _LONGEST_RECIPE
    is_method = all(each.form == "step" for each in passages)
    return is_list and (amounts > 1 or is_method) and not any(each.is_code for each in passages)
