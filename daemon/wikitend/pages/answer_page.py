"""Updates a filed answer around the user's words, and cuts it where its evidence goes.

Paragraphs and list items are blocks with ids. Headings, table rows and slides can hold no id, so a
comment at the page's end records a checksum of each line that we wrote, and the evidence used.
An answer cites by footnotes. Slides, which have none, and pages of format 1 cite by links.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby

from wikitend.core import kinds
from wikitend.core.claim import Statement, address_of
from wikitend.core.plain_text import digest_of
from wikitend.markdown.blocks import Piece, cited_ids, new_address, plain, words
from wikitend.markdown.footnotes import Footnotes
from wikitend.markdown.links import Link, Resolver, links_in, retarget
from wikitend.markdown.splice import Page, Wanted
from wikitend.markdown.syntax import CITATIONS, DISPUTED, cells_of, marks_in, table_row
from wikitend.pages.prose import EMPTY_CELL, CitationCheck

RULE = "---"
_OPENS_RECORD = "<!-- wikitend wrote:"
_RECORD = re.compile(rf"{_OPENS_RECORD}([^;\n]*); not again:([^;\n]*); from:([^;\n]*) -->")
_LINK = r"(?:\[\[[^\[\]\n]+\]\]|\[[^\[\]\n]+\]\([^\s()]+\))"
_GROUP = re.compile(
    rf"\s?\({_LINK}(?:, {_LINK}| and \d+ more|; unverified|; \*\*disputed\*\* by {_LINK})*\)"
)
_CITATIONS = re.compile(f"{_GROUP.pattern}|{CITATIONS.pattern}")


@dataclass(frozen=True)
class AnswerRecord:
    wrote: tuple[str, ...] = ()
    unwanted: tuple[str, ...] = ()  # Lines that the user deleted or reworded.
    evidence: tuple[str, ...] = ()

    def __str__(self) -> str:
        wrote, unwanted, evidence = (
            "".join(f" {each}" for each in sorted({*listed}))
            for listed in (self.wrote, self.unwanted, self.evidence)
        )
        return f"{_OPENS_RECORD}{wrote}; not again:{unwanted}; from:{evidence} -->"


def answer_record(text: str) -> AnswerRecord:
    found = _RECORD.search(text)
    return (
        AnswerRecord(*(tuple(part.split()) for part in found.groups())) if found else AnswerRecord()
    )


def as_block(body: str, bullet: bool) -> Piece:
    return Wanted(new_address(kinds.ANSWER, words(plain(body))), body, bullet=bullet).piece()


def laid_out(lines: Sequence[Piece]) -> str:
    return "\n\n".join(_joined(group, "\n") for group in _grouped(lines))


def _joined(group: Sequence[Piece], newline: str) -> str:
    return newline.join(line.text.rstrip("\r\n") for line in group)


def revised(
    text: str, write: Callable[[Footnotes], Iterable[Piece]], evidence: Iterable[str]
) -> str:
    """Replaces our lines by those that `write` gives, which cites by the page's footnotes.

    Each stretch of the user's stays after the line that it followed.
    """
    page, record = Page(text), answer_record(text)
    wanted = write(page.footnotes)
    pieces = [
        piece
        for piece in page.pieces[1:]
        if not (_RECORD.fullmatch(piece.text.strip()) or (piece.label and piece.ours))
    ]
    ours = {_checksum(p): p for p in pieces if _is_ours(p, record)}
    unwanted = {*record.unwanted, *record.wrote} - ours.keys()
    lines = []
    for new in wanted:
        if _checksum(new) not in unwanted:
            old = ours.get(_checksum(new), new)
            lines.append(old if _citations(old) == _citations(new) else new)
    groups = _grouped(lines)
    wrote = tuple(_checksum(line) for group in groups for line in group if _has_words(line))
    stretches = _stretches_of_users(pieces, record, wrote)
    parts = stretches.pop("", [])
    for group in groups:
        parts.append(_joined(group, page.newline))
        parts += (text for line in group for text in stretches.pop(_checksum(line), []))
    used = set(marks_in("\n".join(parts)))
    if notes := [note for note in page.footnotes if note.label in used and note.ours]:
        parts.append(_joined(notes, page.newline))
    parts.append(str(AnswerRecord(wrote, tuple(unwanted), tuple(evidence))))
    return page.pieces[0].text + (page.newline * 2).join(parts) + page.newline


def our_offsets(text: str) -> list[range]:
    """Returns where the lines of our answer stand, which is nowhere on any other page."""
    if _OPENS_RECORD not in text:
        return []
    record, pieces = answer_record(text), Page(text).pieces
    ends = accumulate(len(piece.text) for piece in pieces)
    return [
        range(end - len(piece.text), end)
        for piece, end in zip(pieces, ends, strict=True)
        if _is_ours(piece, record)
    ]


def without_ours(text: str) -> str:
    """Removes our answer from a page. A page that is no answer is left as it is."""
    if _OPENS_RECORD not in text:
        return text
    return re.sub(rf"(?:\r?\n\r?\n)?{_RECORD.pattern}", "", revised(text, lambda _: (), ()))


def _stretches_of_users(
    pieces: Sequence[Piece], record: AnswerRecord, staying: Sequence[str]
) -> dict[str, list[str]]:
    """Groups the user's text by the checksum of the line of ours above it; "" is the top."""
    stretches: dict[str, list[str]] = {}
    after = ""
    for ours, run in groupby(range(len(pieces)), lambda at: _is_laid_by_us(pieces, at, record)):
        if ours:
            stays = [each for at in run if (each := _checksum(pieces[at])) in staying]
            if stays:
                after = stays[-1]
            elif staying and not after:
                after = staying[0]
        elif (stretch := "".join(pieces[at].text for at in run)).strip():
            stretches.setdefault(after, []).append(_with_table_head(stretch.strip("\r\n"), pieces))
    return stretches


def _with_table_head(stretch: str, pieces: Sequence[Piece]) -> str:
    """Gives a row that the user wrote in our table a head, so that it can stand alone."""
    first, *rest = stretch.splitlines()
    if not first.startswith("|") or (rest and rest[0].startswith("|") and not words(rest[0])):
        return stretch
    at = start = next(at for at, piece in enumerate(pieces) if piece.text.startswith(first))
    while start and _is_row(pieces[start - 1]):
        start -= 1
    return "".join(piece.text for piece in pieces[start : min(at, start + 2)]) + stretch


def _is_laid_by_us(pieces: Sequence[Piece], at: int, record: AnswerRecord) -> bool:
    """Tells whether a line is ours, or the rule before our slide or under our table's head."""
    if _is_ours(piece := pieces[at], record):
        return True
    if piece.text.strip() == RULE:
        following = next((each for each in pieces[at + 1 :] if each.text.strip()), piece)
        return bool(following.heading) and _is_ours(following, record)
    return _is_row(piece) and not _has_words(piece) and _is_ours(pieces[at - 1], record)


def _grouped(lines: Sequence[Piece]) -> list[list[Piece]]:
    """Groups the lines of each list or table. A table without a head or rows is left out."""
    groups: list[list[Piece]] = []
    for line in lines:
        opening = line.text[:2]
        if groups and opening in ("- ", "| ") and groups[-1][0].text.startswith(opening):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [g for g in groups if not _is_row(g[0]) or (len(g) > 2 and not _has_words(g[1]))]


def mended(
    text: str,
    resolve: Resolver,
    statements: Mapping[str, Statement],
    is_away: Callable[[str], bool],
) -> str:
    """Removes our sentences whose evidence is gone. A page that is no answer is left as it is."""
    if _OPENS_RECORD not in text:
        return text
    page, record = Page(text), answer_record(text)
    wrote, evidence = set(record.wrote), CitationCheck(page.footnotes, statements, is_away)

    def holds(marks: str) -> bool:
        notes = [note.body for note in page.footnotes.of(marks)]
        passages = (
            links_in("", note)[0] for note in notes if not cited_ids(note) and links_in("", note)
        )
        has_claims = any(map(cited_ids, notes))
        return all(resolve(link.target) for link in passages) and (
            not has_claims or evidence.bears(marks)
        )

    def standing(cell: str) -> str:
        return _standing(cell, resolve, statements, holds)

    for piece in [piece for piece in page.pieces[1:] if _is_ours(piece, record)]:
        new = _mended_line(piece, standing, page.newline)
        if new != piece:
            page.replace(piece, new)
            wrote.discard(_checksum(piece))
            if new.text:
                wrote.add(_checksum(new))
    if str(page) == text:
        return text
    record = replace(record, wrote=tuple(wrote))
    text = _RECORD.sub(str(record), str(page))
    pieces = Page(text).pieces
    left = [piece for at, piece in enumerate(pieces) if at and _is_laid_by_us(pieces, at, record)]
    return revised(text, lambda _: _without_empty_sections(left), record.evidence)


def _without_empty_sections(lines: Sequence[Piece]) -> list[Piece]:
    kept: list[Piece] = []
    for line in reversed([line for group in _grouped(lines) for line in group]):
        below = kept[-1].text if kept else RULE
        is_empty = line.text.startswith("## ") and below.startswith((RULE, "## "))
        if not is_empty and not (line.text.startswith(RULE) and not below.startswith("## ")):
            kept.append(line)
    return kept[::-1]


def _mended_line(piece: Piece, standing: Callable[[str], str], newline: str) -> Piece:
    line = piece.body or piece.text.rstrip("\r\n")
    marker = "- " if line.startswith("- ") else ""
    cells = cells_of(line) if _is_row(piece) else [line.removeprefix(marker)]
    kept = list(map(standing, cells))
    if kept == cells:
        return piece
    if not any(map(_CITATIONS.search, kept)):
        return Piece("")
    if _is_row(piece):
        return Piece(row(kept) + newline)
    if piece.id:
        return Wanted(piece.address, kept[0]).piece(newline, piece.marker)
    return Piece(marker + kept[0] + newline)


def row(cells: Iterable[str]) -> str:
    return table_row([cell or EMPTY_CELL for cell in cells])


def _standing(
    text: str, resolve: Resolver, statements: Mapping[str, Statement], holds: Callable[[str], bool]
) -> str:
    """Returns the sentences whose citations hold, with their links brought up to date."""

    def current(group: str, link: Link) -> str | None:
        written = group[link.start : link.end]
        if not link.subpath.startswith("^"):
            return written if resolve(link.target) else None
        if not (said := statements.get(address_of(link.subpath[1:]))):
            return None
        if resolve(link.target) != said.path:
            written = retarget(group, link, said.path.removesuffix(".md"))
        return written.replace(link.subpath, f"^{said.id}")

    kept, start = "", 0
    for found in _CITATIONS.finditer(text):
        cited = found[0]
        if cited.startswith("[^"):
            cited = next(filter(holds, (cited, DISPUTED.sub("", cited))), "")
        for link in reversed(links_in("", cited)):
            written = current(found[0], link)
            cited = cited[: link.start] + written + cited[link.end :] if cited and written else ""
        if cited:
            kept += text[start : found.start()] + cited
        start = found.end()
    return (kept + text[start:]).strip()


def _is_row(piece: Piece) -> bool:
    return piece.text.startswith("|")


def _words(piece: Piece) -> str:
    return words(plain((piece.body or piece.text).replace(r"\|", "|")))


def _has_words(piece: Piece) -> bool:
    return bool(_words(piece))


def _checksum(piece: Piece) -> str:
    return digest_of(_words(piece))[:10]


def _citations(piece: Piece) -> list[str]:
    return [found[0] for found in _CITATIONS.finditer(piece.text)]


def _is_ours(piece: Piece, record: AnswerRecord) -> bool:
    if piece.id:
        return piece.kind == kinds.ANSWER and piece.ours
    return _checksum(piece) in record.wrote
