"""Cuts a passage into the items that an answer can cite, each tied to its claim if it has one."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from wikitend.app.workspace import Workspace
from wikitend.core.claim import Claim, Statement, address_of
from wikitend.core.decision import IGNORED
from wikitend.core.hit import FoundPassage
from wikitend.core.results import Citation
from wikitend.markdown.blocks import words
from wikitend.pages.evidence import Source
from wikitend.text.secrets import mask_secrets
from wikitend.text.sentences import split_sentences
from wikitend.text.support import support_of

_SHORTEST_MATCH = 12  # Letters. A shorter sentence may stand in another's quote by chance.
_LONGEST_SPEAKER = 30
_STILL_ALIKE = 50  # Of 100, for a corrected sentence and its original.


@dataclass(frozen=True)
class EvidenceItem:
    """One sentence or row, as its source has it. Where no claim holds it, `said` has no id."""

    text: str
    said: Statement
    in_place: Statement  # The same words with their source, date, headings and speaker.
    rivals: tuple[Statement, ...] = ()

    @property
    def citation(self) -> Citation:
        return citation_of(self.said)

    @property
    def support(self) -> str:
        """Returns all the words that a sentence which cites it may use."""
        return " . ".join(map(support_of, dict.fromkeys((self.said, self.in_place))))


class _Claims(NamedTuple):
    quoted: list[tuple[str, Statement]]  # Each after the letters and digits of its quote.
    rivals: dict[str, list[Statement]]


def citation_of(said: Statement) -> Citation:
    return Citation(said.path, said.id, mask_secrets(said.title), mask_secrets(said.grounds))


class ItemReader:
    """Reads the passages found for one question. If `gated`, it withholds what the gate does."""

    def __init__(self, ws: Workspace, gated: bool) -> None:
        self._ws = ws
        self._gated = gated
        self._view = ws.view
        self.may_use = cache(self._may_use)
        self._page_of = cache(self._find_page)
        self._claims_of = cache(self._read_claims)

    def shown(self, passage: FoundPassage) -> FoundPassage | None:
        """Returns the passage without a heading or context that is withheld, or None if it is."""
        if not self._shows(passage.path, passage.text):
            return None
        headings = tuple(each for each in passage.headings if self._shows(passage.path, each))
        context = passage.context if self._shows(passage.path, passage.context) else ""
        return replace(passage, headings=headings, context=context)

    def items_in(self, passage: FoundPassage) -> tuple[EvidenceItem, ...]:
        """Returns its items in order. The user's corrections stand in for what they overrule."""
        if passage.block_id:
            claims = self._ws.catalog.knowledge.statements([address_of(passage.block_id)]).values()
            pairs, rivals = [(s.claim.text, s) for s in claims], self._view.rivals_of(claims)
        else:
            pairs, rivals = (
                [*dict.fromkeys(self._cited(passage))],
                self._claims_of(passage.path).rivals,
            )
        return tuple(
            EvidenceItem(
                text,
                said,
                self._in_place(passage, text),
                tuple(filter(self._is_usable, rivals.get(said.address, ()))),
            )
            for text, said in pairs
            if not said.id or self._is_usable(said)
        )

    def _cited(self, passage: FoundPassage) -> Iterator[tuple[str, Statement]]:
        """Yields each sentence with what to cite for it."""
        claims = self._claims_of(passage.path)
        is_prose = passage.kind not in ("table", "code", "formula")
        for text in split_sentences(passage.text) if is_prose else [passage.text]:
            own = words(text)
            holding = [said for quote, said in claims.quoted if _stands_in(own, quote)]
            drawn = holding + [said for quote, said in claims.quoted if _stands_in(quote, own)]
            if any(said.corrected or said.superseded for said in drawn):
                # What else was drawn from the sentence still stands, in the claims' own words.
                yield from ((said.claim.text, said) for said in drawn)
            else:
                disputed = [said for said in drawn if said.address in claims.rivals]
                yield text, (disputed or holding or [self._in_place(passage, text)])[0]

    def _in_place(self, passage: FoundPassage, text: str) -> Statement:
        speaker, is_said, _ = passage.text[:_LONGEST_SPEAKER].partition(": ")
        topics = (speaker,) if is_said else ()
        claim = Claim(text, "", topics, " . ".join(passage.headings), context=passage.context)
        said = Statement(passage.path, "", claim, passage.title, passage.position, "", passage.date)
        if page := self._page_of(passage.path):
            return replace(said, path=page.path, title=page.title, author=page.author)
        return said

    def _may_use(self, path: str) -> bool:
        raw = self._ws.catalog.raw_file(path)
        if raw and self._view.decisions.has(IGNORED, raw.digest):
            return False
        page = self._page_of(path)
        return not self._gated or all(
            map(self._ws.gate.visible, {path, page.path if page else path})
        )

    def _find_page(self, path: str) -> Source | None:
        raw = self._ws.catalog.raw_file(path)
        return (
            next(iter(self._ws.catalog.knowledge.sources_like(digest=raw.digest)), None)
            if raw
            else None
        )

    def _read_claims(self, path: str) -> _Claims:
        page = self._page_of(path)
        claims = self._ws.catalog.knowledge.statements_on(page.path) if page else []
        quoted = [(words(each), said) for said in claims for each in said.claim.excerpts if each]
        # A verbatim claim stands once on its page, so a correction leaves no quote of the original.
        if lost := [s for s in claims if s.corrected and s.claim.quote in ("", s.claim.text)]:
            quoted += self._originals(path, lost)
        return _Claims(quoted, self._view.rivals_of(claims) if claims else {})

    def _originals(self, path: str, claims: list[Statement]) -> Iterator[tuple[str, Statement]]:
        from rapidfuzz import fuzz, process

        blocks = self._ws.catalog.document(path).blocks
        sentences = [sentence for block in blocks for sentence in split_sentences(block.text)]
        for said in claims:
            for text in split_sentences(said.claim.text):
                found = process.extractOne(
                    text, sentences, scorer=fuzz.ratio, score_cutoff=_STILL_ALIKE
                )
                if found:
                    yield words(found[0]), said

    def _is_usable(self, said: Statement) -> bool:
        return not said.superseded and self._shows(said.path, said.claim.text)

    def _shows(self, path: str, text: str) -> bool:
        return not self._gated or self._ws.gate.text(path, text) == text


def _stands_in(part: str, whole: str) -> bool:
    return part == whole or (len(part) >= _SHORTEST_MATCH and part in whole)
