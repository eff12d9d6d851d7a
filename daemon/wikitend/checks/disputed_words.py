"""Parts the words of a claim that a dispute is about from whatever else the claim says."""

import re

from msgspec.structs import replace

from wikitend.checks.own_words import as_written
from wikitend.core.claim import Claim, Statement
from wikitend.editors.offline.compare.assertions import (
    KINDS_OF_THING,
    NEGATION,
    content_terms,
    terms_of,
)
from wikitend.markdown.blocks import Piece, new_address
from wikitend.markdown.inert import inert
from wikitend.markdown.splice import Wanted
from wikitend.pages.claim_block import claim_block
from wikitend.text.figures import figures_in
from wikitend.text.sentences import split_sentences

OMISSION = "[…]"
_SHORTEST_QUOTE = 12  # Characters.
_CLAUSE = re.compile(r"(?:\d,\d|(?! (?:and|but|while) )[^,;，；])+")


def disputed_words(loser: Claim, winner: Claim, figure: str) -> slice:
    """Finds the loser's figure, or else the clause that is most like the winner.

    If the rest of that sentence says no more than the winner does, it gives the whole sentence.
    """
    subject = terms_of(" ".join((*loser.topics, *winner.topics))) | KINDS_OF_THING
    known = content_terms(winner.text, subject)
    # "17 species" may be written as "17 known species".
    written = "|".join(map(re.escape, (figure, figure.partition(" ")[0])))
    stated = re.compile(rf"(?<![a-z\d.,])(?:{written})(?![a-z\d]|[.,]\d)" if figure else "(?!)")

    def likeness(part: str) -> tuple[bool, int]:
        return bool(stated.search(part)), len(content_terms(part) & known)

    sentence = max(reversed(split_sentences(loser.text)), key=likeness)
    clause = max(_CLAUSE.finditer(sentence), key=lambda found: likeness(found[0]), default=None)
    start, offset = 0, loser.text.rindex(sentence)
    end = len(sentence)
    if clause:
        value = stated.search(sentence, *clause.span())
        first, last = value.span() if value else clause.span()
        if (
            content_terms(NEGATION.sub("", f"{sentence[:first]} {sentence[last:]}"), subject)
            - known
        ):
            start, end = first + (sentence[first] == " "), len(sentence[:last].rstrip(".。"))
    return slice(offset + start, offset + end)


def undisputed(loser: Claim, winner: Claim, figure: str) -> list[Claim]:
    """Gives a claim for each sentence that still says something without the disputed words."""
    cut = disputed_words(loser, winner, figure)
    before, after = loser.text[: cut.start], loser.text[cut.stop :]
    is_sentence = loser.text[cut] in split_sentences(loser.text)
    kept = []
    for told in (before, after) if is_sentence else (f"{before}{OMISSION}{after}",):
        for text in split_sentences(told):
            # Its quote should not show the words that the user has just ruled out.
            parts = [part.strip() for part in text.split(OMISSION)]
            parts.sort(key=lambda part: -len(content_terms(part) - content_terms(winner.text)))
            fitting = (p for p in parts if p in loser.quote and figures_in(p) >= figures_in(text))
            quote = next((part for part in fitting if len(part) >= _SHORTEST_QUOTE), loser.quote)
            kept.append(replace(loser, text=text, quote=quote, date=""))
    return kept


def what_stays(piece: Piece, loser: Statement, winner: Claim, figure: str) -> list[Wanted]:
    """Gives new blocks for what the loser's block says beside the disputed words."""
    kept = undisputed(loser.claim, winner, figure)
    if not (kept and loser.is_users):
        return [claim_block(new_address(piece.kind, loser.address, c.text), c) for c in kept]
    # The user's block keeps its Markdown, since a link in it may be what keeps it private.
    words = as_written(loser.claim.text[disputed_words(loser.claim, winner, figure)])
    body = words.sub(lambda cut: cut[0] if "]]" in cut[0] else inert(OMISSION), piece.body, count=1)
    block = Wanted(new_address(piece.kind, loser.address, body), body, quote_line=piece.quote_line)
    return [block] if body != piece.body else []
