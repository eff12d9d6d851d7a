"""Turn running text with marks for its markup into clean lines."""

import re
from itertools import pairwise

# Stand-ins, inside a block that is being built, for what the markup did there.
EDGE = "\x01"  # A link or an emphasis began or ended.
GAP = "\x02"  # A footnote mark or an image was left out.
SOFT_BREAK = "\n"
HARD_BREAK = "\x03"

_WIDE = r"\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef"  # Scripts written without spaces.
_IS_WIDE = re.compile(f"[{_WIDE}]")
_GAPS = re.compile(r"\x02(?:[ \x01]*+[,;–-]?[ \x01]*+\x02)++")
_EMPTIED = re.compile(r"\[[\x01 ]*+\x02[\x01\x02 ]*+\]|\([\x01 ]*+\x02[\x01\x02 ]*+\)")
# Brackets and commas that are left where a page's scripts would have put the citations.
_LOST_CITATION = re.compile(r" [\[(][,;–\- ]*+[\])](?=[ .,;:)]|$)|(?<=,),+|,+(?=\.(?: |$))")
_SEAM = re.compile(r"([\x01\x02][\x01\x02 ]*+)")
_CLINGS = re.compile(r"[.,;:!?](?!\w)|[)\]”，。、；：！？）》」]|[-–]\w|/(?![a-z]{4})\w|['’]s\b|$")
# With the colour codes of text pasted from a terminal.
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x04-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff\ufffe]")
_BREAK = re.compile(r"([\n\x03])")
_SUPERSCRIPT = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_CAPTION = re.compile(
    r"(?:Fig(?:ur[ea]|\.)?|Table|Tabelle|Abb(?:ildung|\.)|Рис\.|图|図|表)"
    r" ?S?\d+(?:\.\d+)? ?(?:[:|：]|\.(?!\d)|$)"
)
_CUT_WORD = re.compile(r"(?:\w[-–@]|://)$")
_SENTENCE_END = tuple(".!?:。！？：")
_SHORT_LINE, _LONG_LINE = 40, 130


def squeeze(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def raised(digits: str) -> str:
    return digits.translate(_SUPERSCRIPT)


def is_numbered_caption(text: str) -> bool:
    return bool(_CAPTION.match(text))


def tidy(marked: str) -> str:
    """Drop the marks, with the brackets and spaces that only the markup called for."""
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
        if spaced and not _clings(kept[-1:], after):
            pieces.append(" ")
        kept = after
    return "".join([*pieces, kept])


def _clings(before: str, after: str) -> bool:
    return bool(before in "([“（《「，。、；：" or _CLINGS.match(after) or _unspaced(before, after))


def _unspaced(before: str, after: str) -> bool:
    return bool(_IS_WIDE.match(before[-1:]) and _IS_WIDE.match(after))


def join_lines(lines: list[str]) -> str:
    """Undo hard wrapping."""
    pieces = lines[:1]
    for before, line in pairwise(lines):
        joined = _unspaced(before, line) or _CUT_WORD.search(before[-3:])
        pieces += [line] if joined else [" ", line]
    return "".join(pieces)


def paragraphs(marked: str) -> list[str]:
    """The clean text, parted at the line breaks that were meant and joined at the others."""
    first, *rest = _BREAK.split(marked)
    if not rest:
        return [text] if (text := tidy(first)) else []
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
