"""Keeps a model's prose true to its evidence: a sentence goes when a claim that it cites does."""

import re
from collections.abc import Callable, Mapping

from wikitend.core import kinds
from wikitend.core.claim import Statement, address_of
from wikitend.markdown.blocks import Piece, cited_ids, words
from wikitend.markdown.footnotes import Footnotes
from wikitend.markdown.links import read_link
from wikitend.markdown.splice import Page, Wanted
from wikitend.markdown.syntax import CITATION, CITATIONS, CODE, LINK, LIST_ITEM, cells_of, table_row
from wikitend.pages.citations import noted_quote

EMPTY_CELL = "—"
_CODE_OR_CITATIONS = re.compile(rf"{CODE}|({CITATIONS.pattern})", re.DOTALL)
_CONNECTION_OPENS = re.compile(rf"{LINK}:\s+")
_VERBATIM = re.compile(r"(?m)^(?:```|~~~|\$\$)")


class CitationCheck:
    """Tells whether what a page cites still stands as it did when it was cited.

    `is_away` says of a link's target that its page is missing but not known to be deleted, as
    during a sync. Prose was paid for, so it waits for such a page.
    """

    def __init__(
        self,
        footnotes: Footnotes,
        statements: Mapping[str, Statement],
        is_away: Callable[[str], bool],
    ) -> None:
        self._footnotes = footnotes
        self._statements = statements
        self._is_away = is_away

    def bears(self, markdown: str) -> bool:
        """Tells whether the Markdown cites something, and all of it holds."""
        notes = self._footnotes.of(markdown)
        links: list[tuple[str, Piece | None]]
        links = [(link, None) for link in re.findall(CITATION, markdown)]
        links += [(link, note) for note in notes for link in re.findall(CITATION, note.body)[:1]]
        return bool(links) and all(self._holds(*each) for each in links)

    def _holds(self, link: str, note: Piece | None) -> bool:
        if not (said := self._statements.get(address_of(cited_ids(link)[0]))):
            return bool((found := read_link(link)) and self._is_away(found.target))
        quote = note.quote.text if note else ""
        is_same = words(quote) == words(noted_quote(said)) if quote else not said.corrected
        return is_same and not said.superseded


def drop_unsupported(page: Page, evidence: CitationCheck) -> bool:
    """Takes out each sentence of ours that has lost evidence. Tells whether there was one."""
    headings = []
    for heading, piece in page.headed():
        if piece.kind in kinds.WRITTEN and piece.ours:
            body = kept_sentences(piece, evidence.bears)
            if body == piece.body:
                continue
            headings.append(heading)
            if body:
                page.replace(piece, Wanted(piece.address, body).piece(page.newline, piece.marker))
            else:
                page.remove(piece.__eq__)
    page.drop_empty_headings([heading for heading in headings if heading])
    return bool(headings)


def kept_sentences(piece: Piece, keeps: Callable[[str], bool]) -> str:
    """Returns a block's body with only the sentences, cells or steps that `keeps` accepts.

    `keeps` is given each one with its citations. The result is empty if none is left.
    """
    body = piece.body
    if not piece.is_compound:
        opening = _CONNECTION_OPENS.match(body) if piece.kind == kinds.CONNECTION else None
        start = opening.end() if opening else 0
        kept = _kept(body[start:], keeps)
        return body[:start] + kept if kept else ""
    if _VERBATIM.search(body):
        return body if keeps(body) else ""
    if body.startswith(">"):  # A callout.
        title, opens, told = body.partition("\n> ")
        kept = _kept(told, keeps)
        # A warning's title may tell of the sentence that has gone.
        title = "> [!warning]" if kept != told and title.startswith("> [!warning]") else title
        return kept and title + opens + kept
    lines = body.splitlines()
    kept_lines = _kept_rows(lines, keeps) if body.startswith("|") else _kept_items(lines, keeps)
    return body if kept_lines == lines else "\n".join(kept_lines)


def _kept(text: str, keeps: Callable[[str], bool]) -> str:
    ends = [found.end() for found in _CODE_OR_CITATIONS.finditer(text) if found[1]]
    sentences = [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]
    kept = "".join(each for each in sentences if not each.strip() or keeps(each))
    return text if kept == text else kept.strip()


def _kept_rows(lines: list[str], keeps: Callable[[str], bool]) -> list[str]:
    if CITATIONS.search(lines[0]) and not keeps(lines[0]):  # Its names came from that evidence.
        lines = [table_row([EMPTY_CELL] * len(cells_of(lines[0]))), *lines[1:]]
    rows = []
    for line in lines[2:]:
        cells = cells_of(line)
        # A cell without a citation, such as the row's name, stands or falls with the row.
        kept = [_kept(c, keeps) or EMPTY_CELL if CITATIONS.search(c) else c for c in cells]
        if any(map(CITATIONS.search, kept)):
            rows.append(line if kept == cells else table_row(kept))
    # A column's name may come from the evidence that has gone, so an emptied column goes too.
    table = [cells_of(line) for line in (*lines[:2], *rows)]
    if rows != lines[2:] and len({len(cells) for cells in table}) == 1:
        filled = [any(c != EMPTY_CELL for c in column[2:]) for column in zip(*table, strict=True)]
        table = [
            [cell for cell, is_filled in zip(r, filled, strict=True) if is_filled] for r in table
        ]
        return list(map(table_row, table)) if rows else []
    return [*lines[:2], *rows] if rows else []


def _kept_items(lines: list[str], keeps: Callable[[str], bool]) -> list[str]:
    """Steps stand or fall together, since instructions with one left out would mislead."""
    items = [LIST_ITEM.sub("", line, 1) for line in lines]
    return lines if _kept(whole := " ".join(items), keeps) == whole else []
