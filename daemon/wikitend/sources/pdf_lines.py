"""A PDF page as lines with their places, in reading order."""

import math
import re
from collections import Counter
from ctypes import c_double, create_string_buffer
from dataclasses import dataclass
from itertools import groupby, pairwise

import pypdfium2
import pypdfium2.raw as pdfium

from wikitend.sources.prose import raised

HYPHEN = "\ufffe"  # What PDFium makes of a hyphen that ends a line.

_WORD = re.compile(rf"[^\s{HYPHEN}]+{HYPHEN}?")
_MARK = re.compile(r"\d[\d,–-]{0,20}(?=[.,;:)]?$)")
_MARGIN = 0.11  # Of the page's height.
_GUTTER = 1.6  # In font sizes: no space between words is this wide.
_COLUMN_WORDS = 4


@dataclass
class Piece:
    """Words that stand together. `y` is the baseline, and grows upwards."""

    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool


@dataclass
class Line(Piece):
    page: int
    in_margin: bool
    is_row: bool


def page_lines(page: pypdfium2.PdfPage, number: int) -> list[Line]:
    rows, turn = _rows(_Glyphs(page.get_textpage()))
    left, bottom, right, top = page.get_bbox()
    low, high = sorted((corner * turn).imag for corner in (left + bottom * 1j, right + top * 1j))
    margin = (high - low) * _MARGIN
    lines = []
    for row in _columns_apart(rows):
        main = max(row, key=lambda piece: len(piece.text))
        is_row = len(row) > 2 and len(main.text.split()) < 2 * _COLUMN_WORDS
        text = (" | " if is_row else " ").join(piece.text for piece in row)
        in_margin = not low + margin < main.y < high - margin
        place = (row[0].left, row[-1].right, main.y)
        lines.append(Line(text, *place, main.size, main.bold, number, in_margin, is_row))
    return lines


class _Glyphs:
    def __init__(self, page: pypdfium2.PdfTextPage) -> None:
        self._page = page
        self._x, self._y, self._matrix = c_double(), c_double(), pdfium.FS_MATRIX()
        self._box = pdfium.FS_RECTF()
        count = page.count_chars()
        self.text: str = page.get_text_range() if count else ""
        if len(self.text) != count:  # Then its offsets are not PDFium's.
            codes = (pdfium.FPDFText_GetUnicode(page.raw, index) for index in range(count))
            self.text = "".join(chr(code) if code < 0x110000 else " " for code in codes)
            self.text = self.text.replace("\x02", HYPHEN)

    def origin(self, index: int) -> complex:
        pdfium.FPDFText_GetCharOrigin(self._page.raw, index, self._x, self._y)
        return complex(self._x.value, self._y.value)

    def right(self, index: int, turn: complex) -> float:
        box = self._box
        pdfium.FPDFText_GetLooseCharBox(self._page.raw, index, box)
        corners = complex(box.left, box.bottom), complex(box.right, box.top)
        return max((corner * turn).real for corner in corners)

    def style(self, index: int) -> tuple[float, complex]:
        """The font's size, and the quarter turn that sets the text upright."""
        matrix = self._matrix
        pdfium.FPDFText_GetMatrix(self._page.raw, index, matrix)
        size = pdfium.FPDFText_GetFontSize(self._page.raw, index) * math.hypot(matrix.c, matrix.d)
        quarters = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2))
        return round(abs(size), 1) or 1.0, (1, -1j, -1, 1j)[quarters % 4]

    def is_bold(self, index: int) -> bool:
        name = create_string_buffer(128)
        pdfium.FPDFText_GetFontInfo(self._page.raw, index, name, 128, None)
        return bool(re.search(rb"(?i)bold|black|bx\d|-medi$", name.value))


def _rows(glyphs: _Glyphs) -> tuple[list[list[Piece]], complex]:
    """Words, in the order drawn, gathered by baseline. Text that runs sideways is a stamp."""
    words = [(word, *glyphs.style(word.start())) for word in _WORD.finditer(glyphs.text)]
    turns = Counter(turn for _, _, turn in words)
    turn = max(turns, key=turns.__getitem__, default=1)
    rows: list[list[Piece]] = []
    for word in (_word(glyphs, found, size, turn) for found, size, its in words if its == turn):
        last = rows[-1][-1] if rows else word
        size = max(word.size, last.size)
        if abs(word.y - last.y) > 0.7 * size or word.left <= last.left:
            rows.append([word])
        elif word.left - last.right > _GUTTER * size:
            rows[-1].append(word)
        else:
            _extend(last, word)
    return rows, turn


def _word(glyphs: _Glyphs, found: re.Match[str], size: float, turn: complex) -> Piece:
    text, start = found[0], found.start()
    at = glyphs.origin(start) * turn
    mark = _MARK.search(text)
    if mark and (glyphs.origin(start + mark.start()) * turn).imag > at.imag + size / 5:
        text = _with_raised(text[: mark.start()], mark[0]) + text[mark.end() :]
    right = glyphs.right(found.end() - 1, turn)
    return Piece(text, at.real, right, at.imag, size, glyphs.is_bold(start))


def _extend(piece: Piece, word: Piece) -> None:
    is_raised = word.size < 0.85 * piece.size and word.y > piece.y + word.size / 5
    if is_raised and _MARK.fullmatch(word.text):
        piece.text = _with_raised(piece.text, word.text)
    else:
        # A line's size is not that of a drop cap, a footnote's number or small capitals.
        if len(piece.text) < 3 or (word.size > piece.size and len(word.text) > 1):
            piece.size, piece.y = word.size, word.y
        piece.text += word.text if word.left - piece.right < word.size / 20 else f" {word.text}"
        piece.bold = piece.bold and word.bold
    piece.right = word.right


def _with_raised(text: str, digits: str) -> str:
    """After a word or a stop, raised digits are a footnote mark; elsewhere they are a power."""
    return text if re.search(r"(?:[^\W\d]{3}|[.,;:”’])\)?$", text[-5:]) else text + raised(digits)


def _columns_apart(rows: list[list[Piece]]) -> list[list[Piece]]:
    """Some programs draw columns line by line across the page. Put each one together again."""

    def spans_columns(row: list[Piece]) -> bool:
        return len(row) > 1 and all(len(piece.text.split()) >= _COLUMN_WORDS for piece in row)

    starts = Counter(round(piece.left) for row in rows if spans_columns(row) for piece in row[1:])
    gutters = sorted(left - 2 for left, count in starts.items() if count >= 3)
    gutters = [left for before, left in pairwise([-1000, *gutters]) if left - before > 72]

    def column(x: float) -> int:
        return sum(x >= gutter for gutter in gutters)

    def fits(row: list[Piece]) -> bool:
        columns = [column(piece.left) for piece in row]
        within = columns == [column(piece.right - 2) for piece in row]
        return within and len(set(columns)) == len(row)

    ordered: list[list[Piece]] = []
    for in_columns, group in groupby(rows, fits):
        run = list(group)
        if in_columns and sum(map(spans_columns, run)) >= 3:
            pieces = sorted((piece for row in run for piece in row), key=lambda p: column(p.left))
            run = [[piece] for piece in pieces]
        ordered += run
    return ordered
