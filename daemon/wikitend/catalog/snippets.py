"""Chooses what a hit shows of its best passages."""

import re
from collections.abc import Sequence

from wikitend.catalog.chunks import IndexedPassage
from wikitend.catalog.words import Term, rough_weight

GAP = " … "
_LENGTH = 280
_LONGEST_CONTEXT = 120
_IN_HEADING = 0.5
_SENTENCE_ENDS = ".!?。！？"
# A snippet starts at a sentence, or failing that at a word.
_PIECE = re.compile(
    r"\s*((?:[^.!?。！？]|[.!?](?!\s)){1,120}+[.!?。！？]|.{1,100}(?=\s|$)|.{1,60})"
)


def fair_matches(passages: Sequence[IndexedPassage], terms: Sequence[Term]) -> list[IndexedPassage]:
    """Returns the passages that hold most of the terms, best first."""
    if not terms or len(passages) < 2:
        return list(passages[:1])
    above = {each.headings for each in passages}
    headed = {each: _IN_HEADING * rough_weight(terms, " ".join(each[-1:])) for each in above}
    weights = [rough_weight(terms, each.text) + headed[each.headings] for each in passages]
    best = sorted(range(len(passages)), key=weights.__getitem__, reverse=True)[:3]
    return [passages[at] for at in best if at == best[0] or weights[at] > weights[best[0]] / 2]


def whole(passages: Sequence[IndexedPassage]) -> str:
    """Returns the passages in full, each row or item after its header or lead-in."""
    parts = (part for passage in passages for part in (_context(passage), passage.text))
    return " ".join(GAP.join(dict.fromkeys(filter(None, parts))).split())


def around_match(passage: IndexedPassage, terms: Sequence[Term]) -> str:
    """Returns a short passage in full, and of a long one the part with most of the terms."""
    text = " ".join(passage.text.split())
    if len(text) <= _LENGTH or passage.is_memory:
        return whole([passage])
    pieces = [found.span(1) for found in _PIECE.finditer(text)]
    matching = [start for start, end in pieces if rough_weight(terms, text[start:end])]
    start = max(matching or [0], key=lambda at: rough_weight(terms, text[at : at + _LENGTH]))
    end = max(end for _, end in pieces if end - start <= _LENGTH)
    opens = not start or text[:start].rstrip()[-1] in _SENTENCE_ENDS
    closes = end == len(text) or text[end - 1] in _SENTENCE_ENDS
    return f"{'' if opens else '…'}{text[start:end]}{'' if closes else '…'}"


def _context(passage: IndexedPassage) -> str:
    return passage.context if len(passage.context) <= _LONGEST_CONTEXT else ""
