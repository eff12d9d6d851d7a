"""Gathers the words of a PDF page into lines, in reading order."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise

import pypdfium2

from wikitend.core.document import UNREAD
from wikitend.sources.pdf_glyphs import RIGHT_TO_LEFT, Glyphs, Word
from wikitend.sources.running_text import lowered, raised

_NOTE_MARK = re.compile(r"[\d*∗†‡][\d,*∗†‡–-]{0,20}|[a-z]")
_BEFORE_NOTE_MARK = re.compile(r"(?:[^\W\d]{3}|[.,;:”’?!])\)?$")
_UNIT = re.compile(r"(?:met(?:re|er)s?|inch(?:es)?|feet|foot|miles?|sec|\bsin|\bcos|\btan)$")
_PLAIN_WORD = re.compile(r"(?!(?:sin|cos|tan|log|exp|max|min|lim|det|arg)\b)[^\W\d]{3,}")
# PDFium moves the space after a Latin word in a line that runs from right to left.
_LOST_SPACE = re.compile(f"(?<=[A-Za-z])(?={RIGHT_TO_LEFT.pattern})(?=\\w)")
_MARGIN = 0.11  # Of the page's height.
_GUTTER = 1.6  # In font sizes: no space between words is this wide.
_COLUMN_WORDS = 4


@dataclass
class WordRun:
    """Words that stand together. `y` is the baseline, and grows upwards."""

    text: str
    left: float
    right: float
    y: float
    size: float
    words: list[Word]


@dataclass
class PageLine:
    text: str
    left: float
    right: float
    y: float
    size: float
    page: int
    in_margin: bool
    bold: bool
    fixed_width: bool
    is_formula: bool
    cells: list[WordRun]  # Empty unless it is a table's row.
    in_figure: bool = False


def page_lines(page: pypdfium2.PdfPage, number: int) -> list[PageLine]:
    """Returns a page's lines in reading order, each with its place and type."""
    glyphs = Glyphs(page)
    left, bottom, right, top = page.get_bbox()
    corners = (left + bottom * 1j, right + top * 1j)
    low, high = sorted((corner * glyphs.turn).imag for corner in corners)
    margin = (high - low) * _MARGIN
    rows = _columns_apart(_rows(glyphs))
    lines = []
    for index, row in enumerate(rows):
        main = max(row, key=lambda piece: len(piece.text))
        words = [word for piece in row for word in piece.words]
        is_formula = _is_formula(words) and len(row) < 3
        is_row = not is_formula and _is_row(rows, index)
        text = (" | " if is_row else " ").join(piece.text for piece in row)
        place = (row[0].left, row[-1].right, main.y, main.size)
        # The bar of a fraction or a root: its parts stand on other lines.
        if is_formula and glyphs.has_rule_within(
            *place[:2], main.y - main.size, main.y + main.size
        ):
            text = UNREAD
        in_margin = not low + margin < main.y < high - margin
        bold = all(word.type.bold for word in main.words)
        fixed_width = all(word.type.fixed_width for word in words)
        cells = row if is_row else []
        lines.append(
            PageLine(text, *place, number, in_margin, bold, fixed_width, is_formula, cells)
        )
    return lines


def _is_formula(words: list[Word]) -> bool:
    if not any(word.type.maths and word.text not in "•·∗†‡" for word in words):
        return False
    return not any(_PLAIN_WORD.search(word.text) for word in words if not word.type.maths)


def _is_row(rows: list[list[WordRun]], index: int) -> bool:
    """Says whether a line is three short pieces, or two that line up with their neighbours'."""
    row = rows[index]
    if len(row) < 2 or any(len(piece.text.split()) >= 2 * _COLUMN_WORDS for piece in row):
        return False
    alike = [
        len(other) == 2 and other[1].left < row[1].right and row[1].left < other[1].right
        for other in rows[max(0, index - 2) : index + 3]
    ]
    return len(row) > 2 or (sum(alike) >= 3 and any(map(str.isalpha, row[0].text[1:])))


def _rows(glyphs: Glyphs) -> list[list[WordRun]]:
    """Gathers the words by baseline, and parts them at wide gaps."""
    rows: list[list[WordRun]] = []
    for word in glyphs.words():
        piece = WordRun(word.text, word.left, word.right, word.y, word.type.size, [word])
        last = rows[-1][-1] if rows else piece
        size = max(piece.size, last.size)
        turns_back = word.left <= last.left and not (word.joined or glyphs.has_both_directions)
        if not rows or abs(word.y - last.y) > 0.7 * size or turns_back:
            rows.append([piece])
        elif max(word.left - last.right, last.left - word.right) > _GUTTER * size:
            rows[-1].append(piece)
        else:
            _extend(last, word)
    for piece in (piece for row in rows for piece in row):
        piece.y = _baseline(piece)
        piece.text = _spelled(piece, by_gaps=not glyphs.has_both_directions)
    return rows


def _extend(piece: WordRun, word: Word) -> None:
    # A line's size is not that of a drop cap, a footnote's number or small capitals.
    is_drop_cap = len(piece.text) < 3 and piece.size > 1.7 * word.type.size
    if is_drop_cap or (word.type.size > piece.size and (len(word.text) > 1 or len(piece.text) < 3)):
        piece.size, piece.y = word.type.size, word.y
    piece.text = piece.text[:3] + word.text
    piece.left, piece.right = min(piece.left, word.left), max(piece.right, word.right)
    piece.words.append(word)


def _baseline(piece: WordRun) -> float:
    letters: Counter[float] = Counter()
    for word in piece.words:
        letters[round(word.y, 1)] += len(word.text) * (word.type.size > 0.8 * piece.size)
    return max(letters, key=letters.__getitem__)


def _spelled(piece: WordRun, by_gaps: bool) -> str:
    """Writes the words out, with exponents and subscripts, and without the marks of footnotes."""

    def height(word: Word) -> int:
        shift = (word.y - piece.y) / piece.size
        above, below = (0.15, -0.07) if word.type.size < 0.9 * piece.size else (0.3, -0.3)
        return 0 if word.text in "•●■▪◦" else (shift > above) - (shift < below)

    def is_spaced(before: Word, word: Word) -> bool:
        return not word.joined and (not by_gaps or word.left - before.right > word.type.size / 20)

    parts: list[str] = []
    groups = [(level, list(words)) for level, words in groupby(piece.words, height)]
    for number, (level, words) in enumerate(groups):
        text = words[0].text + "".join(" " * is_spaced(a, b) + b.text for a, b in pairwise(words))
        last_level, last_words = groups[number - 1]
        space = " " * (number > 0 and is_spaced(last_words[-1], words[0]))
        before = "".join(parts[-3:])[-8:]
        if not level or not number:
            after_mark = number == 1 and last_level > 0 and text[1:2].islower()
            parts.append((" " if after_mark else space) + text)
        elif level == -last_level and words[0].left < last_words[-1].right - 1:
            parts[-1] = f" {UNREAD}"  # One above the other: a fraction, or a sum's limits.
        elif level < 0:
            parts.append(f"_{{{text}}}" if last_words[-1].type.maths else lowered(text, before))
        elif space and not before[-1:].isdigit() and _is_joined_to_next(groups, number):
            parts.append(space + raised(text))  # As in ¹⁴C.
        else:
            is_mark = not last_words[-1].type.maths and _is_note_mark(text, before)
            parts.append("" if is_mark else raised(text.replace(" ", "")))
    return "".join(parts) if by_gaps else _LOST_SPACE.sub(" ", "".join(parts))


def _is_joined_to_next(groups: list[tuple[int, list[Word]]], number: int) -> bool:
    following = groups[number + 1][1][0] if number + 1 < len(groups) else None
    return following is not None and following.joined and following.text[0].isupper()


def _is_note_mark(text: str, before: str) -> bool:
    is_unit = text in "23" and _UNIT.search(before)
    return bool(
        _NOTE_MARK.fullmatch(text.replace(" ", ""))
        and _BEFORE_NOTE_MARK.search(before)
        and not is_unit
    )


def _columns_apart(rows: list[list[WordRun]]) -> list[list[WordRun]]:
    """Puts each column together again, where a program drew them line by line across the page."""

    def spans_columns(row: list[WordRun]) -> bool:
        return len(row) > 1 and all(len(piece.text.split()) >= _COLUMN_WORDS for piece in row)

    starts = Counter(round(piece.left) for row in rows if spans_columns(row) for piece in row[1:])
    gutters = sorted(left - 2 for left, count in starts.items() if count >= 3)
    gutters = [left for before, left in pairwise([-1000, *gutters]) if left - before > 72]

    def column(x: float) -> int:
        return sum(x >= gutter for gutter in gutters)

    def fits(row: list[WordRun]) -> bool:
        columns = [column(piece.left) for piece in row]
        within = columns == [column(piece.right - 2) for piece in row]
        return within and len(set(columns)) == len(row)

    ordered: list[list[WordRun]] = []
    for in_columns, group in groupby(rows, fits):
        run = list(group)
        if in_columns and sum(map(spans_columns, run)) >= 3:
            pieces = sorted((piece for row in run for piece in row), key=lambda p: column(p.left))
            run = [[piece] for piece in pieces]
        ordered += run
    return ordered
