"""The patterns of Markdown's syntax, written once for all who scan or edit it."""

import re

FENCE_MARK = r"`{3,}(?!.*`)|~{3,}"
LIST_MARK = r"[-*+]|\d{1,9}[.)]"
WIKILINK = r"\[\[[^\[\]]+\]\]"
MARKDOWN_LINK = r"\[[^\[\]]*\]\((?:<[^<>\n]*>|(?:[^\s()]|\([^\s()]*\))*)\)"
LINK = rf"(?:{WIKILINK}|{MARKDOWN_LINK})"  # Plugins turn either kind into the other.
CODE = r"(?<!\\)(?:```.*?```|`[^`\n]*`)"  # For a pattern whose dot matches line ends.
FOOTNOTE_LABEL = r"[^\s\[\]\\]{1,64}"

# An id of ours: the block's kind, its permanent address, and a checksum of its words.
BLOCK_ID = r"[a-z]-[0-9a-f]{10}-[0-9a-f]{4}"
TO_BLOCK = rf"#(?:\^|%5[Ee])({BLOCK_ID})"  # The end of the target of a link to a block of ours.
_TO_ANY_BLOCK = TO_BLOCK.replace(f"({BLOCK_ID})", BLOCK_ID)
CITATION = (
    rf"(?:\[\[[^\[\]]*#\^{BLOCK_ID}(?:\\?\|[^\[\]]*)?\]\]"
    rf"|\[[^\[\]]*\]\([^\[\]#\n]*{_TO_ANY_BLOCK}>?\))"
)
# An answer cites a passage that no claim holds by a link to its whole note, with this in its label.
IN_THE_TEXT = ", in the text"
PASSAGE_CITATION = rf"(?=\[\[?[^\[\]]*{IN_THE_TEXT}\]){LINK}"
_LINKS = rf"{CITATION}(?:,\s+{CITATION})*"
_MARKS = rf"\[\^{FOOTNOTE_LABEL}\](?:\[\^{FOOTNOTE_LABEL}\])*"
# These are strict, so that anything else that a user types between the brackets is their words.
CITATION_GROUP = re.compile(  # Links in brackets, as in an answer or after a struck claim.
    rf"\s?\((?:superseded\s+by\s+{LINK}|{_LINKS}(?:\s+and\s+\d+\s+more)?"
    rf"(?:;\s+unverified)?(?:;\s+(?:\*\*|__)disputed(?:\*\*|__)\s+by\s+{_LINKS})?)\)"
)
DISPUTED = re.compile(rf"\s+\((?:\*\*|__)[^\W\d_]{{1,16}}(?:\*\*|__){_MARKS}\)")
CITING_MARKS = re.compile(rf"{_MARKS}(?:{DISPUTED.pattern})?")
CITATIONS = re.compile(rf"{CITING_MARKS.pattern}|{CITATION_GROUP.pattern}")  # Either form.
# A comment of ours that says what a block is about, or how far its page has been written.
RECORD = re.compile(r"\s?%%(?:about|kept):((?:[^%]|%(?!%))*)%%")
MARK = re.compile(rf"{CODE}|\[\^({FOOTNOTE_LABEL})\]", re.DOTALL)
_BARE_MARK = re.compile(rf"\[\^({FOOTNOTE_LABEL})\]")

POINTER = rf"→(?:[\s,、→]*{LINK})+"  # Links that only send the reader on.
FENCE = re.compile(rf"([ \t]*)({FENCE_MARK})[ \t]*(\S*)")  # Its indent, mark and language.
LIST_ITEM = re.compile(rf"\A[ \t]*(?:{LIST_MARK})[ \t]+")
_CELL_WALL = re.compile(r"(?<!\\)\|")


def marks_in(markdown: str) -> list[str]:
    """Returns the labels of the footnote marks that stand outside code."""
    if "`" not in markdown:  # A pattern with a fixed start is found many times faster.
        return _BARE_MARK.findall(markdown)
    return [label for label in MARK.findall(markdown) if label]


def record_in(markdown: str) -> re.Match[str] | None:
    """Finds our comment in a block, faster than the pattern alone would."""
    comment = markdown.find("%%")
    return RECORD.search(markdown, max(comment - 1, 0)) if comment >= 0 else None


def cells_of(row: str) -> list[str]:
    """Splits a row of a table into its cells, as they are written."""
    return [cell.strip() for cell in _CELL_WALL.split(row.strip().removeprefix("|"))[:-1]]


def table_row(cells: list[str]) -> str:
    """Joins cells into a row. The pipe in a wikilink is escaped, as it would end its cell."""
    walled = (re.sub(WIKILINK, lambda link: _CELL_WALL.sub(r"\\|", link[0]), c) for c in cells)
    return f"| {' | '.join(walled)} |"
