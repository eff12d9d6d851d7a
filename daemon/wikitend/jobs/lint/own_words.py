"""The sentences that the user wrote on a page of the wiki, as statements."""

import re
from collections.abc import Iterator

from wikitend.model import layout
from wikitend.model.block import new_address, pieces_of, properties_end
from wikitend.model.claim import Claim, Statement
from wikitend.model.note import Note, Passage, parse_note
from wikitend.model.page import has_our_blocks
from wikitend.model.sentences import split_sentences
from wikitend.model.terms import terms_in

KIND = "h"  # Of the ids that tell these statements apart. They never enter a page.
_PROSE = "sdofa"  # Blocks that become the user's sentences when reworded. Claims stay claims.
_STRUCK = re.compile(r"~~(?=\S)(?:.|\n(?=.))*?~~")
_PERSONAL = re.compile(r"\b(?:I|[Ww]e|[Mm]y|[Oo]ur|[Yy]ou|[Tt]oday|[Yy]esterday|[Tt]omorrow)\b")
_NAMED_SUBJECT = re.compile(
    r"(?:The|An?) [A-Z]|(?!The |It |Its |This |They |He |She |His |Her |There )"
)
_NOT_ASSERTED = re.compile(r"(?:^|\n)[ \t]*(?:>[^\n]*|[-*+] \[.\] ?)$")  # A quotation or a task.
_FEWEST_TERMS, _LONGEST = 3, 500


def is_own(statement: Statement) -> bool:
    return statement.id.startswith(KIND)


def sentences_on(path: str, text: str) -> list[Statement]:
    if has_our_blocks(text):
        kept = (
            piece.text if not piece.id or (piece.kind in _PROSE and not piece.ours) else "\n"
            for piece in pieces_of(text)
        )
        text = "".join(kept)
    note = parse_note(path, _STRUCK.sub("", text))
    return [said for passage in note.passages for said in _statements(note, passage)]


def _statements(note: Note, passage: Passage) -> Iterator[Statement]:
    opening = note.text[max(passage.start - 20, 0) : passage.start]
    is_task = note.text.startswith(("[ ]", "[x]", "[X]"), passage.start + 2)
    if passage.kind in ("code", "row") or is_task or _NOT_ASSERTED.search(opening):
        return
    title = {*terms_in(note.title)}
    for sentence in split_sentences(passage.text):
        if len(sentence) > _LONGEST or sentence.endswith((":", "?")) or _PERSONAL.search(sentence):
            continue
        if len(terms := terms_in(sentence)) < _FEWEST_TERMS:
            continue
        # "The tower is" and "It is" speak of the page's subject; "The Orsk Tower is" of its own.
        about_page = title <= {*terms} or not _NAMED_SUBJECT.match(sentence)
        topic = note.title if about_page and not layout.within(note.path, layout.MEMORY) else ""
        claim = Claim(sentence, sentence, topic, passage.heading)
        address = new_address(KIND, note.path, sentence, topic, passage.heading, str(note.private))
        yield Statement(
            note.path, f"{address}-0000", claim, note.title, corrected=True, private=note.private
        )


def struck_out(text: str, sentence: str) -> str | None:
    """The page with that sentence struck through, if it stands there once, links and all."""
    between = r"(?:[\s*_]|\[\[(?:[^\[\]|\n]*\|)?|\]\])*"
    words = re.findall(r"[^\W_]+|[^\s*_]", sentence)
    pattern = r"(?:[*_]|\[\[(?:[^\[\]|\n]*\|)?)*" + between.join(map(re.escape, words))
    start = properties_end(text)
    struck = [span.span() for span in _STRUCK.finditer(text)]
    found = [
        match
        for match in re.compile(pattern + r"(?:[*_]|\]\])*").finditer(text, start)
        if not any(first < match.start() < last for first, last in struck)
    ]
    if len(found) != 1 or re.search(r"\n\s*\n", found[0][0]):
        return None
    return f"{text[: found[0].start()]}~~{found[0][0]}~~{text[found[0].end() :]}"
