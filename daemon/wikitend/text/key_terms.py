"""Ranks the names and phrases that one source tells about, and marks its possible subjects.

The catalog keeps each source's key terms, and topics are chosen by comparing them across the wiki.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from wikitend.core.document import Document
from wikitend.core.key_term import KeyTerm
from wikitend.text.language import Words, length_in_words, spaced_words, spelled
from wikitend.text.occurrences import Occurrences, TermIndex
from wikitend.text.passages import Passage, lexicon_of_source, passages_of
from wikitend.text.phrases import could_be_topic
from wikitend.text.short_names import fold_acronyms, fold_surnames
from wikitend.text.subject import Subject, WordUse, possible_subjects

MOST_TERMS, CENTRAL_TERMS = 40, 12
_MOST_LETTERS = 80_000  # By then a source has shown what it dwells on.
_LEAST_SUBJECT = -1.0  # The score of words that are the subject only if other sources bear it out.
_LEAST_WORTH = -0.5  # Of a passage that a topic's page may show.
_QUALIFIED = re.compile(r"(.*) \([a-z]+(?: [a-z]+)?\)")


class Analysis(NamedTuple):
    """A source's key terms, and the passages that they give by position."""

    language: str  # The code of its `Lexicon`.
    terms: Sequence[KeyTerm]  # What may be its subject, and then those that it tells most about.
    passages: Sequence[Passage] | None  # None for a long source, of which only the start was cut.


def analysed(document: Document) -> Analysis:
    count = TermCount(document)
    if document.form != "table":  # A page on its subject would be a copy of some rows.
        count.mark_subjects()
    is_whole = len(document.text) <= _MOST_LETTERS
    return Analysis(count.language.code, count.ranked(), count.passages if is_whole else None)


class TermCount:
    """The terms that one source tells most about."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.language = language = lexicon_of_source(document)
        self.passages = passages_of(document, language, _MOST_LETTERS)
        self._quotable = {
            at
            for at, each in enumerate(self.passages)
            if each.worth >= _LEAST_WORTH and each.stands
        }
        self._index = index = TermIndex(document.title, self.passages, language)
        fold_acronyms(index)
        fold_surnames(index)
        index.found.pop(language.term_key(document.author), None)
        told_about = [key for key, found in index.found.items() if _is_told_about(found)]
        terms = filter(None, map(self._term, sorted(told_about, key=self._weight, reverse=True)))
        self._terms = {term.key: term for term in islice(terms, MOST_TERMS)}

    def ranked(self) -> list[KeyTerm]:
        terms = sorted(self._terms.values(), key=lambda term: -term.as_subject)
        passages = self._index.prose.by_passage
        for rank, term in enumerate(terms):
            term.rank = rank
            first = self._index.found.get(self.language.term_key(term.name.split()[:1]))
            term.is_name |= bool(term.as_subject and first and first.is_name)  # "Orvane barrage".
            for name in (term.name, *term.short_names.values()) if rank < CENTRAL_TERMS else ():
                key = f" {self.language.key(name)} "
                term.named_in += [at for at, keys in enumerate(passages) if key in keys]
            term.named_in = sorted(set(term.named_in))
        return terms

    def mark_subjects(self) -> None:
        best = sorted(self.possible_subjects(), key=lambda each: -each.score)[:3]
        first, *_ = (
            *(self._mark(each) for each in best if each.score > _LEAST_SUBJECT),
            KeyTerm("", ""),
        )
        # Under the title "Barrage", a text that opens by defining the Orvane barrage is about that.
        for term in self._terms.values():
            if term.definition == 0 and (first.key in term.key or first.mentions < term.mentions):
                term.as_subject, term.share_of_title = first.as_subject + 2, 1

    def possible_subjects(self) -> Iterator[Subject]:
        document, language, index = self._document, self.language, self._index
        code = " ".join(block.text[:500] for block in document.blocks if block.kind == "code")
        code = spaced_words(code[:10_000])
        headings = f" {' | '.join(map(language.key, index.headings))} "
        title = language.words(document.title)  # A post's title may be only its first words.
        is_excerpt = len(title) > 4 and index.prose.count(language.key(title[:6])) > 0

        @cache
        def usage(*words: str) -> WordUse:
            key, found = language.key(words), index.found.get(self.key_of(words), Occurrences())
            count = index.prose.count(key)
            return WordUse(
                mentions=max(count - is_excerpt, len(found.spans) - is_excerpt, 0),
                whole=max(index.whole_phrases[key], found.as_name),
                as_verb=count and index.prose.count(f"to {key}"),
                in_headings=headings.count(f" {key} "),
                in_code=code.count(f" {key} "),
                about=len(self._about(found)),
                is_name=found.is_name,
                is_defined=found.definition is not None or found.introduction is not None,
                opens_text=any(f" {key} " in keys for keys in index.prose.by_passage[:2]),
            )

        top = [index.found[key].spelling(index.prose) for key in islice(self._terms, 3)]
        return possible_subjects(document, self.passages, top, language, lambda w: usage(*w))

    def key_of(self, name: str | Words) -> str:
        """Returns the key under which this source's mentions of a name are counted."""
        key = self.language.term_key(name)
        return next((long for long, term in self._terms.items() if key in term.short_names), key)

    def _mark(self, subject: Subject) -> KeyTerm:
        key, name = self.key_of(subject.words), spelled(subject.words)
        unused = KeyTerm(key, name, is_phrase=length_in_words(subject.words) > 1)
        term = self._terms.setdefault(key, self._term(key) or unused)
        if term.as_subject:
            return term
        term.as_subject = subject.score - _LEAST_SUBJECT
        term.share_of_title = subject.signs.get("share of the title")
        is_own_name = self.language.term_key(name) == key
        is_other_form = term.name.lower() != name.lower()
        if (qualified := _QUALIFIED.fullmatch(self._document.title)) and qualified[1] == name:
            term.name = self._document.title  # "Mercury (planet)" is not "Mercury (element)".
        elif is_own_name and re.search(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}", name):
            term.name = name
        elif term is unused or (is_own_name and is_other_form and not self.language.has_cases):
            # A title has the best form of the words, and the text knows their capitals.
            cased = re.findall(re.escape(name), self._document.text[:_MOST_LETTERS], re.IGNORECASE)
            term.name = max(cased or [name], key=str.istitle if term.is_name else str.islower)
        return term

    def _term(self, key: str) -> KeyTerm | None:
        found, prose = self._index.found.get(key), self._index.prose
        if not found:
            return None
        words = found.spelling(prose)
        is_entry = found.definition == 0 and key == self.language.term_key(self._document.title)
        if not (is_entry or could_be_topic(words, self.language)):  # A stop word may have an entry.
            return None
        about = self._about(found)
        return KeyTerm(
            key,
            spelled(words),
            found.is_name,
            length_in_words(words) > 1,
            len(found.spans),
            found.short_names,
            found.is_marked,
            about,
            [prose.passage_at(start) for start, _ in found.spans],
            definition=found.definition,
            introduction=found.introduction,
            sample=crc32(prose.by_passage[min(about)].encode(errors="replace")) if about else 0,
        )

    def _about(self, found: Occurrences) -> dict[int, float]:
        """Returns those of the passages about a term that would make sense on its page."""
        return {at: sure for at, sure in found.about.items() if sure >= 1 and at in self._quotable}

    def _weight(self, key: str) -> float:
        found = self._index.found[key]
        is_specific = found.is_name or found.spans[0][1] - found.spans[0][0] > 1
        kind = 0.1 if self.language.is_general(key) else 1.6 if is_specific else 1
        marks = found.is_marked + (found.definition is not None)
        return kind * (len(self._about(found)) + len(found.spans) / 3 + marks)


def _is_told_about(found: Occurrences) -> bool:
    is_singled_out = found.as_name or found.is_marked or found.definition is not None
    return bool(is_singled_out) or len(found.spans) + bool(found.about) > 2
