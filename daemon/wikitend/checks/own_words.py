"""Reads the sentences that the user wrote or reworded on a page of the wiki."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from wikitend.catalog import NoteRow
from wikitend.checks.prose import paragraphs_by_owner, text_of
from wikitend.core import kinds, layout
from wikitend.core.caches import cached
from wikitend.core.claim import Claim, Statement
from wikitend.editors.offline.compare.assertions import subject_in
from wikitend.markdown.blocks import new_address, plain
from wikitend.markdown.properties import properties_end
from wikitend.text.names import name_key
from wikitend.text.sentences import split_sentences
from wikitend.text.terms import has_content, terms_in, word_set

_STRUCK = re.compile(r"~~(?=\S)(?:.|\n(?=.))*?~~")
_LEAD_IN = re.compile(r"^\s*(?:[-*+] |\d+[.)] )?(?:(?:(?:My )?[Nn]ote|Correction|Update|NB): )?")
_FULL_STOP = re.compile(r"[.!。](?:(?<=。)|[\"”')*_]*+(?:[\s\[]|$))")
# A task, or an entry of a list such as "[[Name]]: what it is".
_ENTRY = re.compile(r"\[.\] |(?:\[[^\n]*?[\])]|[^\s\[]+(?: \S+){0,2})[*_]*: ")
_NO_PROSE = re.compile(r"[=±×^{}\\|*<>?\0]")  # A formula, or a question.
_PERSONAL = word_set("i we my our you your today yesterday tomorrow")  # Of a diary entry.
_LEANING = re.compile(r"(?:It|Its|This|These|Those|That|They|Their|He|She|His|Her|Here|Such) ")
_MARKUP = re.compile(r"\[(?:\[[^\[\]|]*+\|)?|\](?:\(\))?|\*|`|_(?<!\w_)|_(?!\w)")
_SENTENCE_END = re.compile(r"[.!?][\"”')]?\s+")
_LONGEST = 400


def is_handwritten(statement: Statement) -> bool:
    return statement.id.startswith(kinds.HANDWRITTEN)


def guess_subjects(paragraphs: Iterable[str], title_key: str) -> dict[str, list[int]]:
    """Guesses quickly what the user's sentences are about: by its key, in which paragraphs."""
    found: dict[str, list[int]] = {}
    for at, text in enumerate(map(_asserting, paragraphs)):
        for key in (title_key, *_subjects(text)) if text else ():
            found.setdefault(key, []).append(at)
    found.pop("", None)
    return found


@cached(8192)
def _subjects(text: str) -> list[str]:
    sentences = _SENTENCE_END.split(" ".join(_MARKUP.sub("", text).split()))
    return [
        name_key(subject)
        for each in sentences
        if (subject := subject_in(each)) and not _LEANING.match(each) and _is_impersonal(each)
        if has_content(subject)
    ]


def sentences_on(root: Path, note: NoteRow, chosen: Collection[int] | None) -> list[Statement]:
    """Lists what the user asserts on a page, or in its paragraphs with these numbers."""
    title = "" if layout.within(note.path, layout.MEMORY) else note.title
    paragraphs, name = paragraphs_by_owner(text_of(root, note.path))[0], (*terms_in(title),)
    first = next((at for at, paragraph in enumerate(paragraphs) if _asserting(paragraph)), 0)
    return [
        _as_statement(note, text, topic)
        for at, paragraph in enumerate(paragraphs)
        if chosen is None or at in chosen
        for text, topic in _about(_assertions(paragraph), title, name, at == first)
    ]


def subject_of(said: Statement) -> str:
    return said.claim.topic or subject_in(said.claim.text)


def _asserting(paragraph: str) -> str:
    """Gives a paragraph without its lead-in, or "" if it is a mere entry or has no sentence."""
    text = _LEAD_IN.sub("", paragraph, count=1) if _FULL_STOP.search(paragraph) else ""
    return "" if _ENTRY.match(text) else text


def _assertions(paragraph: str) -> list[str]:
    """Splits a paragraph into sentences, with "" for each that asserts nothing."""
    sentences = split_sentences(plain(text)) if (text := _asserting(paragraph)) else []
    return [each if _is_assertion(each) else "" for each in sentences]


def _is_assertion(sentence: str) -> bool:
    return (
        len(sentence) <= _LONGEST
        and sentence[0].isalnum()
        and sentence.rstrip("\"”')")[-1:] in ".。!"
        and _is_impersonal(sentence)
        and not ("://" in sentence or _NO_PROSE.search(sentence) or _ENTRY.match(sentence))
    )


def _is_impersonal(sentence: str) -> bool:
    return _PERSONAL.isdisjoint(sentence.lower().rstrip(".").split())


def _about(
    sentences: list[str], title: str, name: tuple[str, ...], is_first: bool
) -> Iterator[tuple[str, str]]:
    """Gives each assertion, and the page's title with it if it is about the page's subject."""
    on_subject = is_first and bool(name)  # Whether "it" is the subject: at the top, after its name.
    for sentence in sentences:
        if sentence and _LEANING.match(sentence):
            if on_subject:
                yield sentence, title
            continue
        terms = terms_in(sentence) if name and name[0][:3] in sentence.lower() else []
        on_subject = bool(terms) and name == (*terms[: len(name)],)
        if sentence:
            yield sentence, title if terms and {*name} <= {*terms} else ""


def _as_statement(note: NoteRow, text: str, topic: str) -> Statement:
    address = new_address(kinds.HANDWRITTEN, note.path, text, topic)
    claim = Claim(text, text, (topic,) if topic else ())
    return Statement(
        note.path, f"{address}-0000", claim, note.title, corrected=True, private=note.private
    )


def struck_out(text: str, sentence: str, words: str) -> str | None:
    """Strikes these words of a sentence through. Gives None unless it stands there just once."""
    struck = [span.span() for span in _STRUCK.finditer(text)]
    found = [
        match
        for match in as_written(sentence).finditer(text, properties_end(text))
        if not any(first < match.start() < last for first, last in struck)
    ]
    if len(found) != 1 or re.search(r"\n\s*\n", found[0][0]):
        return None
    part = as_written(words).search(text, *found[0].span())
    if not part or part[0].count("[[") != part[0].count("]]"):
        return None
    return f"{text[: part.start()]}~~{part[0]}~~{text[part.end() :]}"


def as_written(plain_text: str) -> re.Pattern[str]:
    """Matches these words in Markdown, with any links and emphasis among them."""
    opening = r"[*_]|\[\[(?:[^\[\]|\n]*\|)?"
    words = map(re.escape, re.findall(r"[^\W_]+|[^\s*_]", plain_text))
    between = rf"(?:\s|{opening}|\]\]){{0,16}}"
    return re.compile(rf"(?:{opening}){{0,4}}{between.join(words)}(?:[*_]|\]\])*")
