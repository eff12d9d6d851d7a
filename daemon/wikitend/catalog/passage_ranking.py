"""Ranks the passages inside the chunks that a search has found.

A passage scores by its own words and meaning, read with its title, headings, context and date, and
by its chunk's score. A cross-encoder may then reorder the best ones. The weights were chosen on the
tuning sets of `tests/bench/answers.py`.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from wikitend.catalog import words
from wikitend.catalog.chunk_search import FoundChunk, Query
from wikitend.catalog.chunks import IndexedPassage
from wikitend.catalog.search_models import SearchModel
from wikitend.core import inference, layout

RERANKED = 20
_SATURATION, _LENGTH_MATTERS, _USUAL_LENGTH = 1.2, 0.4, 260  # BM25's k1 and b; characters.
_CHUNK = 2.0
_NAMED_SPEAKER = 0.7
_OPENING = 0.5
_FIGURE = 0.15
_NEARBY_TURNS = {-1: 0.5, 1: 0.25, -2: 0.25, 2: 0.25}  # A reply is about what was just asked.
_RERANKER, _FIRST_SCORE_WITH_RERANKER = 1 / 7, 0.17  # So that scores spread as widely as before.
_SPEAKER = re.compile(r"([^\W\d][^:.!?|\n]{0,30}):(?: |$)")
_ASKS_FOR_FIGURE = re.compile(
    r"\b(?:how (?!do|does|did|can|is|are|to)\w+|when|what year)\b|多", re.I
)
_DIGIT = re.compile(r"\d")


@dataclass(slots=True)
class RankedPassage:
    chunk: FoundChunk
    index: int  # Among its chunk's passages.
    passage: IndexedPassage
    keywords: float  # BM25.
    coverage: float  # The share of the query's words that it holds, rare ones counting for more.
    score: float = 0.0
    reranked: float | None = None  # The reranker's own score.

    @property
    def order(self) -> tuple[bool, float, str, int, int]:
        chunk = self.chunk
        return chunk.is_archived, -round(self.score, 6), chunk.path, chunk.id, self.index

    @property
    def confidence(self) -> float:
        """Estimates the chance that the vault answers the question, if this is its best passage.

        The two curves are logistic fits to questions with and without an answer.
        """
        if self.reranked is None:
            return _sigmoid(7 * self.coverage - 2.7)
        return _sigmoid(0.58 * self.reranked + 1.27)


def _by_keywords(query: Query, chunks: Sequence[FoundChunk]) -> list[RankedPassage]:
    """Scores each passage by BM25 alone, and returns them in the order of their chunks."""
    counts_in = words.TermCounter(query.terms)
    in_label = cache(counts_in)
    weights = [term.weight for term in query.terms]
    whole = sum(weights) or 1
    ranked = []
    for chunk in chunks:
        for index, passage in enumerate(chunk.passages):
            label = _label(chunk, passage)
            length = (len(passage.text) + len(label)) / _USUAL_LENGTH
            damping = _SATURATION * (1 - _LENGTH_MATTERS + _LENGTH_MATTERS * length)
            keywords = held = 0.0
            counts = zip(weights, counts_in(passage.text), in_label(label), strict=True)
            for weight, own, around in counts:
                if count := own + around:
                    keywords += weight * count / (count + damping)
                    held += weight
            ranked.append(RankedPassage(chunk, index, passage, keywords, held / whole, keywords))
    return ranked


def rank(query: Query, chunks: Sequence[FoundChunk], embedder: SearchModel) -> list[RankedPassage]:
    """Scores each passage by all that is cheap to know of it, and returns the best first."""
    ranked = _by_keywords(query, sorted(chunks, key=lambda chunk: chunk.id))
    top = max((each.keywords for each in ranked), default=0) or 1
    texts = [each.passage.text for each in ranked]
    cosines = embedder.run(inference.static_cosines, query.text, texts) if query.vector else None
    asks_for_figure = bool(_ASKS_FOR_FIGURE.search(query.text))
    counts_in = words.TermCounter(query.terms)
    # A question that only names a source's subject asks what that is.
    is_subject = cache(lambda title: all(counts_in(title)))
    for at, each in enumerate(ranked):
        chunk = each.chunk
        each.score = (
            each.keywords / top + (cosines[at] if cosines else 0) + _CHUNK * chunk.relevance
        )
        each.score += _FIGURE * (asks_for_figure and bool(_DIGIT.search(each.passage.text)))
        each.score += _OPENING * (_opens_file(each) and is_subject(chunk.title))
    _weigh_dialogue(query, ranked, top)
    return sorted(_without_copies(ranked), key=lambda each: each.order)


def rerank(question: str, ranked: list[RankedPassage], reranker: SearchModel, count: int) -> bool:
    """Has the reranker read the first `count` beside the question. Returns whether it could."""
    best = ranked[:count]
    scores = reranker.run(inference.relevances, question, [_with_context(each) for each in best])
    if scores is None:
        return False
    for each, score in zip(best, scores, strict=True):
        each.reranked = score
        each.score = _RERANKER * score + _FIRST_SCORE_WITH_RERANKER * each.score
    _keep_ahead(ranked, count)
    return True


def _keep_ahead(ranked: list[RankedPassage], count: int) -> None:
    """Sorts again, with the rescored passages first, as their scores have another scale."""
    lowest = min((each.score for each in ranked[:count]), default=0)
    lift = max((each.score for each in ranked[count:]), default=0) - lowest + 0.01
    for each in ranked[:count]:
        each.score += lift
    ranked.sort(key=lambda each: each.order)


def _label(chunk: FoundChunk, passage: IndexedPassage) -> str:
    return " ".join((chunk.title, chunk.about, *passage.headings[-2:], passage.context))


def _with_context(each: RankedPassage) -> str:
    passage = each.passage
    headings = " > ".join(passage.headings[-2:])[-100:]
    above = (
        each.chunk.title[:100],
        words.date_in_words(each.chunk.date),
        headings,
        passage.context,
    )
    return f"{'. '.join(filter(None, above))}: {passage.text}"


def _opens_file(each: RankedPassage) -> bool:
    """Tells whether it is the first real paragraph of its file."""
    paragraphs = (p for p in each.chunk.passages if p.kind == "paragraph" and len(p.text) > 30)
    return not each.chunk.position and next(paragraphs, None) is each.passage


def _weigh_dialogue(query: Query, in_order: list[RankedPassage], top: float) -> None:
    """Raises the turns of a speaker whom the query names, and the turns around a match."""
    speakers = [_speaker(each.passage) for each in in_order]
    turns = Counter(zip((each.chunk.path for each in in_order), speakers, strict=True))
    asked = {term.word for term in query.terms}
    is_named = cache(lambda speaker: not asked.isdisjoint(words.words_of(speaker)))
    for at, (each, speaker) in enumerate(zip(in_order, speakers, strict=True)):
        if not speaker or turns[each.chunk.path, speaker] < 2:
            continue
        each.score += _NAMED_SPEAKER * is_named(speaker)
        for offset, weight in _NEARBY_TURNS.items():
            if 0 <= at + offset < len(in_order) and speakers[at + offset]:
                other = in_order[at + offset]
                if abs(other.chunk.id - each.chunk.id) <= 1:
                    each.score += weight * other.keywords / top


def _speaker(passage: IndexedPassage) -> str:
    found = _SPEAKER.match(passage.text) or _SPEAKER.fullmatch(passage.context)
    return found[1] if found and passage.kind == "paragraph" else ""


def _without_copies(ranked: list[RankedPassage]) -> list[RankedPassage]:
    """Leaves out what our pages only copy from a source that was found too, so it hides nothing."""
    in_sources = " ".join(each.passage.text for each in ranked if each.chunk.is_source).lower()

    def is_copy(each: RankedPassage) -> bool:
        is_ours = layout.within(each.chunk.path, layout.WIKI) and not each.passage.is_memory
        return is_ours and each.passage.text.lower() in in_sources

    return [each for each in ranked if not is_copy(each)]


def _sigmoid(value: float) -> float:
    return 1 / (1 + math.exp(-max(value, -30)))
