"""Cleans running text: removes the traces of markup, and undoes hard wrapping."""

import html
import re
from itertools import pairwise

from wikitend.core.document import UNREAD

# Stand-ins, inside a block that is being built, for what the markup did there.
EDGE = "\x01"  # A link or an emphasis began or ended.
GAP = "\x02"  # A footnote mark or an image was left out.
SOFT_BREAK = "\n"
HARD_BREAK = "\x03"
PICTURE = "\x04"  # An image stood in the line.

COLOUR_CODE = r"\x1b\[[0-9;]*m"  # In text that was copied from a terminal.

_WIDE = r"\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef"  # Scripts written without spaces.
_IS_WIDE = re.compile(f"[{_WIDE}]")
_GAPS = re.compile(r"\x02(?:[ \x01]*+[,;–-]?[ \x01]*+\x02)++")
_EMPTIED = re.compile(r"\[[\x01 ]*+\x02[\x01\x02 ]*+\]|\([\x01 ]*+\x02[\x01\x02 ]*+\)")
# Brackets and commas that are left where a page's scripts would have put the citations.
_LOST_CITATION = re.compile(r" [\[(][,;–\- ]*+[\])](?=[ .,;:)]|$)|(?<=,),+|,+(?=\.(?: |$))")
_SEAM = re.compile(r"([\x01\x02][\x01\x02 ]*+)")
_CLINGS = re.compile(r"[.,;:!?](?!\w)|[)\]”，。、；：！？）》」]|['’]s\b|$")
_SUFFIX = re.compile(r"[-–]\w|/(?![a-z]{4}|\S*/)\w")
_INVISIBLE = re.compile(
    "[\x00\x04-\x08\x0e-\x1f\x7f\xad\u034f\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\ufffe"
    "\U000e0000-\U000e007f]"
    r"(?:(?<=\x1b)\[[0-9;]*m)?"  # The rest of a colour code.
)
_PICTURE_AFTER_WORD = re.compile(r"([\w(,][ \x01]*+)\x04(?=[ \x01]*+(.))")
# Signs that code and formulas must keep are swapped for these while the text around is tidied.
_SIGNS, _STAND_INS = "[(,*~", "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4"
_PROTECT, _RESTORE = str.maketrans(_SIGNS, _STAND_INS), str.maketrans(_STAND_INS, _SIGNS)
_STAND_IN = re.compile(f"[{_STAND_INS}]")
_ORDINAL = re.compile(r"(?i)st|nd|rd|th|[eoa]s?|[eè]re?s?|re|[eè]mes?|nde?|me|lle|te?|tm|sm|\w{4,}")
_BREAK = re.compile(r"([\n\x03])")
_SUPERSCRIPT = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_SUBSCRIPT = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_CAPTION = re.compile(
    r"(?:Fig(?:ur[ea]|\.)?|Table|Tabelle|Abb(?:ildung|\.)|Рис\.|图|図|表)"
    r" ?S?\d+(?:\.\d+)? ?(?:[:|：]|\.(?!\d)|$)"
)
# A line of its own that clings to an image, or that is set off under it, before the text goes on.
_CAPTION_LINE = re.compile(
    r"(?<![^\n\x03])\x01*+\x04\x01?(?:(?![ \n\x03])|[ \n\x03](?=\x01[^\n\x03]*\x01\n))"
    r"([^\n\x03\x04]++)\n(?![a-z])"
)
_CUT_WORD = re.compile(r"(?:\w[-–@]|://)$")
_ESCAPE = re.compile(r"&#?\w{1,30};")  # Only with its semicolon: "Q&notes" is as typed.
_HEADING_MARKS = re.compile(r"^(?:#{2,6} |# (?!of ))+")  # In "# of rooms" the sign is a word.
_SENTENCE_END = tuple(".!?:。！？：")
_SHORT_LINE, _LONG_LINE = 40, 130


def squeeze(text: str) -> str:
    """Returns the text on one line, with single spaces and no invisible characters."""
    return " ".join(_INVISIBLE.sub("", text).split())


def as_shown(text: str) -> str:
    """Returns a title or a name on one line, without the HTML escapes that its exporter left."""
    for _ in range(2):  # Feeds often escape twice.
        text = _ESCAPE.sub(lambda escape: html.unescape(escape[0]), text)
    return squeeze(text)


def without_heading_marks(text: str) -> str:
    """Removes the marks of Markdown that some sites and exporters leave in a title."""
    return _HEADING_MARKS.sub("", text)


def without_colour_codes(text: str) -> str:
    return re.sub(COLOUR_CODE, "", text)


def protected(text: str) -> str:
    """Hides the signs that `tidy` or a parser might take for markup, until `restored`."""
    return text.translate(_PROTECT)


def unprotected(text: str) -> str:
    return text.translate(_RESTORE) if _STAND_IN.search(text) else text


def raised(text: str) -> str:
    """Writes a superscript in plain text: 10⁶, 2^n and 10^1.5, but 19th."""
    if not re.search(r"[^\W\d]|\d\.\d", text):
        return text.translate(_SUPERSCRIPT)
    is_ordinal = text.isalpha() and _ORDINAL.fullmatch(text)
    if is_ordinal or text.startswith(("[", "(")):
        return text
    return f"^{text}" if re.fullmatch(r"[−–-]?[\w.]+", text) else f"^({text})"


def lowered(text: str, before: str) -> str:
    """Writes a subscript as people type it (CO2), unless it would then change a number (101₂)."""
    after_number = before[-1:].isdigit() or before.endswith(("/", "⁄"))
    return text.translate(_SUBSCRIPT) if after_number else text


def with_pictures_marked(marked: str) -> str:
    """Marks an image that stands for words in the middle of a sentence, and drops the others."""

    def mark(found: re.Match[str]) -> str:
        goes_on = found[2].islower() or found[2] in ".,;)" or _unspaced(found[1][0], found[2])
        return found[1] + (UNREAD if goes_on else GAP)

    if PICTURE not in marked:
        return marked
    return _PICTURE_AFTER_WORD.sub(mark, marked).replace(PICTURE, GAP)


def parted_at_captions(marked: str) -> list[str]:
    """Returns running text and the captions of its images by turns, beginning with text."""
    return _CAPTION_LINE.split(marked) if PICTURE in marked else [marked]


def is_numbered_caption(text: str) -> bool:
    return bool(_CAPTION.match(text))


def tidy(marked: str) -> str:
    """Drops the marks, with the brackets and spaces that only the markup called for."""
    text = squeeze(marked.replace(HARD_BREAK, " "))
    if GAP in text:
        text = _EMPTIED.sub(GAP, _GAPS.sub(GAP, text))
    if any(sign in text for sign in (" [", " ()", " (;", " (,", ",,", ",.")):
        text = _LOST_CITATION.sub(GAP, text)
    kept, *rest = _SEAM.split(text)
    pieces = []
    for seam, after in zip(rest[::2], rest[1::2], strict=True):
        spaced = " " in seam or kept.endswith(" ")
        kept = kept.rstrip(" ")
        pieces.append(kept)
        # Marked up, as `-d` or `/etc` is, it is a word of its own.
        is_suffix = not seam.endswith(EDGE) and _SUFFIX.match(after)
        if spaced and not (is_suffix or _clings(kept[-1:], after)):
            pieces.append(" ")
        kept = after
    return unprotected("".join([*pieces, kept]))


def _clings(before: str, after: str) -> bool:
    return bool(before in "([“（《「，。、；：" or _CLINGS.match(after) or _unspaced(before, after))


def _unspaced(before: str, after: str) -> bool:
    return bool(_IS_WIDE.match(before[-1:]) and _IS_WIDE.match(after))


def join_lines(lines: list[str]) -> str:
    """Joins the lines of a hard-wrapped paragraph."""
    pieces = lines[:1]
    for before, line in pairwise(lines):
        joined = _unspaced(before, line) or _CUT_WORD.search(before[-3:])
        pieces += [line] if joined else [" ", line]
    return "".join(pieces)


def paragraphs(marked: str) -> list[str]:
    """Tidies the text, parts it at the line breaks that were meant, and joins it at the others."""
    if SOFT_BREAK not in marked and HARD_BREAK not in marked:
        return [text] if (text := tidy(marked)) else []
    first, *rest = _BREAK.split(marked)
    groups = [[tidy(first)]]
    for mark, line in zip(rest[::2], map(tidy, rest[1::2]), strict=True):
        if not line:
            continue
        before = groups[-1][-1]
        if not before or _is_meant(before, mark, line):
            groups.append([])
        groups[-1].append(line)
    return [text for lines in groups if (text := join_lines(lines))]


def _is_meant(before: str, mark: str, line: str) -> bool:
    if line[0].islower() or before.endswith(","):
        return False
    width = len(before) + len(_IS_WIDE.findall(before))
    if mark == HARD_BREAK or width < _SHORT_LINE:
        return True
    return width > _LONG_LINE and before.endswith(_SENTENCE_END)
