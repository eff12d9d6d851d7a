"""Works out which things a question is about, so that the evidence can be held to them.

A subject is a word of the question that sets one source or section apart from the others found:
"tomatoes" among guides to starting tomatoes, peppers and leeks.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from wikitend.core.caches import cached
from wikitend.core.hit import FoundPassage
from wikitend.text.terms import term_of, terms_in

COMPARING = re.compile(r"\b(?:compar\w+|differ\w*|versus|vs|in common)\b", re.IGNORECASE)
_JOINING = re.compile(r"\s*(?:,? (?:and|or) |, | vs\.? | versus )", re.IGNORECASE)
_COMPARED_WITH = re.compile(r" (?:(?:compared?|differs?|different) )?(?:with|to|from|than) ", re.I)
_VAGUE = frozenset(
    terms_in(
        """what why how I me my many much more most too very all some any best good new get make use
        need want go up down out off tell know"""
    )
)
_MOST_SUBJECTS = 4
_READ_FOR_NAMES = 60


class QuestionSubject(NamedTuple):
    name: str  # As the question words it.
    question: str  # The question without the other subjects.
    terms: frozenset[str]

    def is_in(self, passage: FoundPassage) -> bool:
        return self.terms <= _all_terms(passage)


def on_main_subject(question: str, ranked: Sequence[FoundPassage]) -> list[FoundPassage]:
    """Keeps the passages that name what the question and the best one's title or heading share.

    It also keeps those with a word of the question that all of these lack.
    """
    if not ranked:
        return []
    asked = frozenset(terms_in(question)) - _VAGUE
    if not (shared := asked & _label_terms(ranked[0])):
        return list(ranked)
    labels = Counter(term for label in set(map(_label_terms, ranked)) for term in label)
    fewest = min(labels[term] for term in shared)
    telling = {term for term in shared if labels[term] == fewest}
    held = [asked & _all_terms(passage) for passage in ranked]
    lacking = asked.difference(*(terms for terms in held if terms & telling))
    return [
        passage for passage, terms in zip(ranked, held, strict=True) if terms & (telling | lacking)
    ]


def joined_subjects(question: str, ranked: Sequence[FoundPassage]) -> list[QuestionSubject]:
    """Returns the subjects that a question joins, as "When did X and Y open?" does."""
    is_comparison = bool(COMPARING.search(question))
    text = _COMPARED_WITH.sub(" and ", question, 1) if is_comparison else question
    parts = _JOINING.split(question if _JOINING.search(question) else text)[:_MOST_SUBJECTS]
    labels = set(map(_label_terms, ranked))
    # The things compared need no source of their own, so any phrase of the passages names one.
    texts = (f"{each.title} {each.text}" for each in ranked[:_READ_FOR_NAMES] if is_comparison)
    phrases = " . ".join(f" {' '.join(terms_in(text))} " for text in texts)
    named = [_name_in(part, labels, phrases, not at) for at, part in enumerate(parts)]
    names = {frozenset(terms_in(name)): name for name in named if name}
    both_in_one = ranked and frozenset().union(*names) <= _label_terms(ranked[0])
    if len(names) < 2 or (both_in_one and not is_comparison):
        return []
    subjects = []
    for terms, name in names.items():
        alone = _JOINING.sub(" ", COMPARING.sub(" ", question))
        for other in sorted(set(names.values()) - {name}, key=len, reverse=True):
            alone = re.sub(rf"{re.escape(other)}(?!\w)", " ", alone, count=1)
        if set(terms_in(alone)) <= terms | _VAGUE:
            alone = f"What is {name}?"
        subjects.append(QuestionSubject(name, " ".join(alone.split()), terms))
    return subjects


def _name_in(part: str, labels: set[frozenset[str]], phrases: str, is_first: bool) -> str:
    """Returns the longest run of words beside the "and" that a label or the phrases hold."""
    found = [word for word in re.finditer(r"[^\W_]+", part) if not COMPARING.match(word[0])]
    name, anchor = "", None
    for word in reversed(found) if is_first else found:
        if not term_of(word[0]):
            if anchor:
                break
            continue
        anchor = anchor or word
        longer = part[min(anchor.start(), word.start()) : max(anchor.end(), word.end())]
        terms = terms_in(longer)
        is_known = (
            any(label.issuperset(terms) for label in labels) or f" {' '.join(terms)} " in phrases
        )
        if not is_known and (name or not phrases):
            break
        name = longer
    return name


def _label_terms(passage: FoundPassage) -> frozenset[str]:
    key = passage.text.partition(" | ")[0] if passage.kind == "table" else ""
    return _terms(" . ".join((passage.title, *passage.headings, key)))


def _all_terms(passage: FoundPassage) -> frozenset[str]:
    return _label_terms(passage) | _terms(passage.context) | _terms(passage.text)


@cached(1024)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms_in(text))
