"""Picks a note's running text out of its Markdown, quickly enough to do so for a whole vault.

It errs towards hiding too much. The parser has the last word before anything is written.
"""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from wikitend.core import kinds, layout
from wikitend.core.plain_text import decoded
from wikitend.markdown.blocks import pieces_of, uncited
from wikitend.markdown.properties import properties_end
from wikitend.pages.page_names import CLIPPER_FOLDER, has_our_blocks
from wikitend.plans.view import WikiView

_LONGEST_NOTE = 2 << 20
_LONGEST_PARAGRAPH = 20_000
_HIDDEN = re.compile(
    r"""
    \n(?:
      [ \t>]*(`{3,}|~{3,})(?s:.*?)(?:\n[ \t>]*\1|\Z)
    | [ ]{0,3}(?:\#{1,6}[ \t]|>|\||\[[^\]\n]+\]:).*      # headings, quotations, tables, footnotes
    | [ ]{0,3}<.*+(?:\n(?![ \t\r]*\n).*+)*+
    | [ \t]+[-*+][ \t]+[“"].*                            # the quote under a claim
    | (?:[ ]{4}|\t)[ \t]*+(?![-*+][ ]|\d+[.)][ ]).*
    | .*+(?=\n(?:=+|-+)[ \t\r]*(?:\n|\Z))
    )
    | %%(?:[^%]++|%(?!%))*+(?:%%)? | <!--(?:[^-]++|-(?!->))*+(?:-->)?
    | \$\$(?s:.*?)\$\$ | ~~(?:.|\n(?=.))*?~~
    """,
    re.VERBOSE,
)
_PARAGRAPH = re.compile(r"[^\s\0].*(?:\n(?![ \t]*(?:[-*+] |\d+[.)] |\0))[ \t]*\S.*)*")
_LINK_ADDRESS = re.compile(r"\]\([^()\n]++\)")  # Often most of a note's characters.
_BLOB = re.compile(r"(?<![!-~])[!-~]{500}")  # Pasted data, on which matching would crawl.
_CLIPPED_FROM = re.compile(r"^(?:source|url): *[\"']?https?://", re.MULTILINE)


def paragraphs(text: str) -> list[str]:
    """Lists a note's paragraphs and list items, without quotations, code, tables or comments."""
    prose = _LINK_ADDRESS.sub("]()", _HIDDEN.sub("\n\0\n", _body(text)))
    return list(filter(_is_text, _PARAGRAPH.findall(prose)))


def paragraphs_by_owner(text: str) -> tuple[list[str], list[str]]:
    """Lists a note's paragraphs: first the user's, then those in blocks of ours."""
    if " ^" not in text or not has_our_blocks(text):
        return paragraphs(text), []
    users: list[str] = []
    ours: list[str] = []
    for piece in pieces_of(text):
        if not piece.id:
            users.append(piece.text)
        elif piece.kind in kinds.PROSE:
            # A claim that the user has reworded is still read as a claim.
            is_users = not (piece.ours or piece.kind in kinds.EVIDENCE)
            (users if is_users else ours).append(f"\n{uncited(piece.body)}\n\n")
    return paragraphs("".join(users)), paragraphs("".join(ours))


def placed_paragraphs(text: str) -> Iterator[tuple[int, str]]:
    """Gives each paragraph with its offset in the note. Comments in it are blanked with NULs."""
    body = _body(text)
    for found in _PARAGRAPH.finditer(_HIDDEN.sub(blanked, body)):
        if _is_text(found[0]):
            yield len(text) - len(body) + found.start(), found[0]


def _body(text: str) -> str:
    text = re.sub("\r(?!\n)", "\n", text) if "\r" in text else text
    return "\n" + text[properties_end(text) :].removeprefix("\ufeff")


def _is_text(paragraph: str) -> bool:
    length = len(paragraph)
    return length < 500 or (length <= _LONGEST_PARAGRAPH and not _BLOB.search(paragraph))


def blanked(hidden: re.Match[str]) -> str:
    return ("\n" if hidden[0][0] == "\n" else "").ljust(len(hidden[0]), "\0")


def text_of(root: Path, path: str) -> str:
    """Reads a note for its prose. A clip has none of the user's, and neither has a huge file."""
    try:  # The catalog has vetted the path, and doing so again would double the cost.
        with open(f"{root}/{path}", "rb", buffering=0) as file:
            content = file.read()
    except OSError:
        return ""
    text = decoded(content) if len(content) <= _LONGEST_NOTE else ""
    return "" if is_clip(path, lambda _: text) else text


def is_clip(path: str, read: Callable[[str], str]) -> bool:
    """Whether a note is a copy of a web page, wherever the user keeps it."""
    if layout.within(path, layout.WIKI) or not path.endswith(".md"):
        return False
    if layout.within(path, CLIPPER_FOLDER):
        return True
    text = read(path)
    return bool(_CLIPPED_FROM.search(text, 0, properties_end(text)))


def has_prose(view: WikiView, path: str) -> bool:
    """Whether a note is one whose running text lint reads."""
    return not (
        layout.within(path, layout.ARCHIVE, *view.source_folders)
        or layout.is_schema(path)
        or layout.is_bookkeeping(path)
    )
