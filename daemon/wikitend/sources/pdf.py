"""Reads a PDF: joins its lines into blocks, without running heads or hyphenation."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

import pypdfium2
from msgspec.structs import replace

from wikitend.core.document import UNREAD, Block, BlockKind
from wikitend.core.plain_text import letters_of
from wikitend.errors import Unreadable
from wikitend.sources.content import HAS_PASSWORD, Content, check_picture_count
from wikitend.sources.credits import (
    date_in_address,
    date_of,
    listed_authors,
)
from wikitend.sources.formulas import symbol
from wikitend.sources.pdf_glyphs import HYPHEN
from wikitend.sources.pdf_lines import PageLine, WordRun, page_lines
from wikitend.sources.running_text import is_numbered_caption, join_lines, squeeze
from wikitend.sources.table_rows import header_block, row_block

MAX_PAGES = 2000

_PAGE_NUMBER = re.compile(
    r"\W*(?:page |seite |p\. ?)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:/|of) ?\d+)?\W*", re.I
)
_BULLET = re.compile(r"[•◦▪●■‣·\uf0b7\uf0a7] ?|[–*\x80-\x9f\ue000-\uf8ff-] ")
_STEP = re.compile(r"(\d{1,2})[.)] ?(?=[^\W\d])")
_NUMBERED_ITEM = re.compile(r"\(?(?:\d{1,2}|[a-z])[.)] |\d{1,2}[.)][A-Z]")
_SENTENCE_END = re.compile(r"[.!?][”’\")]*(?= [^a-z]|$)|[。！？]")
_ENDED = re.compile(r"[.!?:;。！？：][”’\")]*$")
_BROKEN_WORD = re.compile(rf"\b(\w+){HYPHEN} ?(\w*)")
_LIGATURE = re.compile("[\ufb00-\ufb06\ufb1d-\ufdcf\ufe70-\ufefc]")  # With Arabic's letter forms.
_GARBLED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x80-\x9f\ud800-\udfff\ue000-\uf8ff\ufffd]")
_UNREAD_RUN = re.compile(rf"{re.escape(UNREAD)}(?: ?{re.escape(UNREAD)})+")
_FIGURES = re.compile(r"(?!(?:19|20)\d\d\b)\W*\d[\W\d]*")
_LONGEST = 5000  # Characters in a sentence that runs over several paragraphs.
_SCANNED_BELOW = 40  # Characters on a page.
_FILE_NAME = re.compile(r"\.\w{2,4}$|^untitled|^microsoft |^powerpoint |^\S*$", re.I)
_STATED_YEAR = re.compile(r"(?:©|Copyright|Published(?: online)?:?) [^\n]{0,30}?((?:19|20)\d\d)\b")
# Such a file was made when it was scanned or printed, which says nothing of when it was written.
_COPYING_PROGRAM = re.compile("scan|ocr|abbyy|tesseract|capture|mozilla|chrom|safari|firefox", re.I)
_PROSE_WORDS, _LONGEST_TITLE = 8, 200


def open_pdf(data: bytes) -> pypdfium2.PdfDocument:
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise Unreadable(HAS_PASSWORD) from error
        raise
    if len(pdf) > MAX_PAGES:
        raise Unreadable(f"It has over {MAX_PAGES} pages; split it into parts.")
    return pdf


def read_pdf(data: bytes) -> Content:
    """Reads a PDF's text. One that is mostly scanned gives no blocks, and counts as a picture."""
    pdf = open_pdf(data)
    pages, scanned = [], []
    for number, page in enumerate(pdf, 1):
        lines = page_lines(page, number)
        if _is_scan(page, "".join(line.text for line in lines)):
            scanned.append(number)
        else:
            pages.append(lines)
        page.close()
    if len(scanned) > len(pages):
        check_picture_count(len(pdf))
        content = details(pdf, "", "")
        content.form = "picture"
        return content
    sizes: Counter[float] = Counter()
    for lines in pages:
        for line in lines:
            sizes[line.size] += len(line.text)
    body = max(sizes, key=sizes.__getitem__, default=1.0)
    if sum(line.fixed_width for lines in pages for line in lines) * 2 > sum(map(len, pages)):
        for line in (line for lines in pages for line in lines):
            line.fixed_width = False  # It is a typescript, not code.
    pages = _without_furniture(pages, body)
    title = _legible(shown_title(next(filter(None, pages), []), body)).replace(HYPHEN, "")
    content = details(pdf, title, pdf[0].get_textpage().get_text_bounded())
    content.blocks = _blocks(pages, body)
    content.blocks += (Block("caption", f"Page {n}: {UNREAD}", page=n) for n in scanned)
    return content


def _is_scan(page: pypdfium2.PdfPage, text: str) -> bool:
    if (len(_GARBLED.findall(text)) - len(re.findall("[\ud800-\udfff]", text))) * 3 > len(text):
        return True  # Its fonts do not say which letters they draw.
    drawn = (part.type != pypdfium2.raw.FPDF_PAGEOBJ_TEXT for part in page.get_objects())
    return len(text) < _SCANNED_BELOW and any(drawn)


def _without_furniture(pages: list[list[PageLine]], body: float) -> list[list[PageLine]]:
    def key(line: PageLine) -> tuple[str, int]:
        return re.sub(r"[\W\d]", "", line.text), round(line.y / 4)

    seen = Counter(
        each for lines in pages for each in {key(line) for line in lines if line.in_margin}
    )

    def is_furniture(line: PageLine) -> bool:
        repeated = seen[key(line)] > 1 and key(line)[0] and line.size < 1.3 * body
        return line.in_margin and bool(repeated or _PAGE_NUMBER.fullmatch(line.text))

    kept = []
    for lines in pages:
        lines = [line for line in lines if not is_furniture(line)]
        # Numbers that stand alone count pages, lines or a chart's axis.
        kept.append([line for line in lines if not re.fullmatch(r"\d{1,3}", line.text)])
    return kept


def _legible(text: str) -> str:
    """Spells ligatures out, and marks the glyphs of which the font does not say what they are."""

    def named(glyph: re.Match[str]) -> str:
        return symbol(ord(glyph[0])) if "\uf020" <= glyph[0] <= "\uf0ff" else UNREAD

    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    if _GARBLED.search(text):  # PDFium gives a character beyond 16 bits in two halves.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _UNREAD_RUN.sub(UNREAD, _GARBLED.sub(named, text))


def _paragraphs(lines: list[PageLine]) -> Iterator[list[PageLine]]:
    steps = Counter(round((a.y - b.y) / a.size, 1) for a, b in pairwise(lines) if a.y > b.y + 2)
    leading = min(max(steps, key=steps.__getitem__, default=1.2), 2.6)
    group = lines[:1]
    for index, line in enumerate(lines[1:], 1):
        near = lines[max(0, index - 4) : index + 3]
        right = max(
            (other.right for other in near if abs(other.left - group[-1].left) < 4 * line.size),
            default=line.right,
        )
        if not _continues(group[-1], line, leading, right):
            yield group
            group = []
        group.append(line)
    if group:
        yield group


def _continues(last: PageLine, line: PageLine, leading: float, right: float) -> bool:
    if last.text.endswith(HYPHEN):
        return True
    if last.cells or line.cells:
        return bool(last.cells and line.cells) and 0 < last.y - line.y < 4 * line.size
    if last.fixed_width and line.fixed_width:
        return 0 < last.y - line.y < 3 * line.size
    if last.is_formula and line.is_formula:
        return True
    is_set_off = abs(line.left - last.left) > 2.5 * line.size
    if (is_set_off and (last.is_formula or line.is_formula)) or abs(
        last.size - line.size
    ) > 0.08 * line.size:
        return False
    if last.fixed_width != line.fixed_width and (last.fixed_width or last.text.endswith(":")):
        return False
    ended = bool(_ENDED.search(last.text))
    if _BULLET.match(line.text) or (ended and _NUMBERED_ITEM.match(line.text)):
        return False
    runs_on = not ended and line.text[0].islower()
    step = (last.y - line.y) / line.size
    if step < 0 or step > 1.25 * leading + 0.05:  # The next column, or a gap.
        return runs_on
    if runs_on:
        return True
    # Had the next word fitted on the line before, that line was ended on purpose.
    word = (line.right - line.left) * (len(line.text.split()[0]) + 2) / len(line.text)
    short = last.right + (min(word, 6 * line.size) if ended else word + 2 * line.size) < right
    indented = ended and line.left > last.left + 0.6 * line.size
    return not (short or indented or last.bold != line.bold)


def _kind(lines: list[PageLine], text: str, body: float) -> BlockKind:
    size, letters = lines[0].size, sum(map(str.isalpha, text))
    if is_numbered_caption(text):
        return "caption"
    if all(line.is_formula for line in lines):
        return "formula"
    if all(line.fixed_width for line in lines):
        return "code"
    if letters < 0.45 * len(text) and not _ENDED.search(text):
        return "table"
    stands_out = size > 1.12 * body or (size > 0.9 * body and all(line.bold for line in lines))
    if stands_out and len(text) < 150 and letters > 1 and not text.endswith((".", ",", ";")):
        return "heading"
    if size < 0.88 * body:
        return "footnote" if re.match(r"[\d*†‡]", text) else "paragraph"
    return "item" if _BULLET.match(lines[0].text) or _STEP.match(text) else "paragraph"


def _blocks(pages: list[list[PageLine]], body: float) -> list[Block]:
    blocks: list[Block] = []
    above: list[tuple[float, str]] = []
    unfinished = None  # The block of running text whose last sentence has not ended.
    for group in (group for lines in pages for group in _paragraphs(lines)):
        place = Block("paragraph", "", tuple(text for _, text in above), group[0].page)
        if group[0].cells:
            blocks += _table(group, place)
            continue
        block, size = _block(group, body, place), group[0].size
        is_body = block.kind == "paragraph" and abs(size - body) < 0.08 * body
        if unfinished is not None and block.text == UNREAD:
            blocks[unfinished] = _lengthened(blocks[unfinished], UNREAD)
            continue
        if is_body and unfinished is not None and _finishes(blocks[unfinished], block.text):
            # A sentence is cited by the page on which it begins.
            end = _SENTENCE_END.search(block.text)
            cut = end.end() if end else len(block.text)
            blocks[unfinished] = _lengthened(blocks[unfinished], block.text[:cut])
            block = replace(block, text=block.text[cut:].strip())
            unfinished = None if end or len(blocks[unfinished].text) > _LONGEST else unfinished
        if not block.text.strip():
            continue
        if block.kind == "heading":
            above = [heading for heading in above if heading[0] > size]
            block = replace(block, headings=tuple(text for _, text in above))
            above.append((size, squeeze(block.text.replace(f"{HYPHEN} ", ""))))
        if is_body and not _ENDED.search(block.text):
            unfinished = len(blocks)
        elif is_body or block.kind in ("heading", "formula", "code", "item"):
            unfinished = None
        blocks.append(block)
    return _unhyphenated(blocks)


def _block(lines: list[PageLine], body: float, place: Block) -> Block:
    joined = join_lines([line.text for line in lines])
    text = _legible(_BULLET.sub("", joined, 1) if _BULLET.match(joined) else joined)
    kind = "caption" if lines[0].in_figure else _kind(lines, text, body)
    if kind == "formula" and (len(lines) > 1 or UNREAD in text or "√" in text):
        return replace(place, text=UNREAD)
    if kind == "code":
        left = min(line.left for line in lines)
        indents = (round((line.left - left) / (0.6 * line.size)) for line in lines)
        code = (" " * indent + line.text for indent, line in zip(indents, lines, strict=True))
        return replace(place, kind=kind, text=_legible("\n".join(code)).replace(HYPHEN, "-"))
    if kind == "item" and (step := _STEP.match(text)):
        return replace(place, kind=kind, text=text[step.end() :], depth=1, number=int(step[1]))
    if kind == "table":
        return row_block([squeeze(text.replace(HYPHEN, "-"))], (), place)
    return replace(place, kind=kind, text=text, depth=int(kind == "item"))


def _lengthened(block: Block, text: str) -> Block:
    is_repeat = text == UNREAD and block.text.endswith(UNREAD)
    return block if is_repeat else replace(block, text=join_lines([block.text, text]))


def _table(lines: list[PageLine], place: Block) -> Iterator[Block]:
    """Yields the rows. Each gets the header only if every cell stands under a name of its own."""

    def text(cell: WordRun) -> str:
        return squeeze(_legible(cell.text).replace(HYPHEN, "-"))

    def column(cell: WordRun) -> int:
        shared = [min(cell.right, name.right) - max(cell.left, name.left) for name in names]
        return shared.index(max(shared)) if max(shared) > -2 * cell.size else -1

    names = lines[0].cells
    header = list(map(text, names))
    looks_named = lines[0].bold or len(names) > 2 or lines[-1].cells[-1].text[:1].isdigit()
    if len(lines) > 1 and looks_named and not any(map(_FIGURES.fullmatch, header)):
        yield header_block(header, place)
        lines = lines[1:]
    else:
        names = []
    for line in lines:
        placed = {column(cell): text(cell) for cell in line.cells} if names else {}
        if len(placed) == len(line.cells) and -1 not in placed:
            yield row_block([placed.get(n, "") for n in range(len(names))], header, place)
        else:
            yield row_block(list(map(text, line.cells)), (), place)


def _finishes(block: Block, text: str) -> bool:
    cut_off = block.text.endswith((HYPHEN, ",")) or (
        len(block.text) > 150 and block.text.split()[-1].islower()
    )
    return text[:1].islower() or cut_off


def _unhyphenated(blocks: list[Block]) -> list[Block]:
    """Removes each hyphen that ends a line, unless the rest of the text suggests a compound."""
    whole = " ".join(_BROKEN_WORD.sub("", block.text) for block in blocks).lower()
    words = set(re.findall(r"\w+", whole))
    compounds = set(re.findall(r"\b(?=(\w+-\w+))", whole))

    def mended(broken: re.Match[str]) -> str:
        head, tail = broken[1].lower(), broken[2].lower()
        both_words = min(len(head), len(tail)) > 3 and head in words and tail in words
        compound = f"{head}-{tail}" in compounds or (both_words and head + tail not in words)
        capital = not broken[2][:1].islower() and not broken[1].isupper()
        return ("-" if compound or capital else "").join(broken.groups())

    return [
        block
        if block.kind == "code" or block.cells
        else replace(block, text=squeeze(_BROKEN_WORD.sub(mended, block.text)))
        for block in blocks
    ]


def details(pdf: pypdfium2.PdfDocument, shown: str, first_page: str) -> Content:
    """Returns what the file says of itself. `shown` is the title that is printed in it."""
    about = pdf.get_metadata_dict()
    title = "" if _FILE_NAME.search(about["Title"]) else about["Title"]
    # The property is often left over from a template or from another document.
    is_printed = letters_of(title)[:20] in letters_of(first_page)
    year = _STATED_YEAR.search(first_page)
    is_copy = not first_page or _COPYING_PROGRAM.search(about["Creator"] + about["Producer"])
    made = "" if is_copy else date_of(about["CreationDate"].removeprefix("D:")[:8])
    stated = year[1] if year and not made.startswith(year[1]) else ""
    return Content(
        [],
        title=title if title and (is_printed or not shown) else shown,
        author=listed_authors(about["Author"]),
        published=date_in_address(first_page[:200] + first_page[-200:]) or stated or made,
    )


def shown_title(lines: list[PageLine], body: float) -> str:
    """Returns the first page's largest text. Large text in a figure is marked, and passed over."""
    worded = [line for line in lines if sum(map(str.isalpha, line.text)) > 3]
    title, size, end = "", 1.25 * body, 0
    for its_size, group in groupby(worded, lambda line: line.size):
        run = list(group)
        text, end = join_lines([line.text for line in run]), end + len(run)
        if its_size <= size or len(text) >= _LONGEST_TITLE or not text[0].isprintable():
            continue
        if len(text) < len(title) and _leads_to_caption(worded[end:]):
            for line in run:
                line.in_figure = True
        else:
            title, size = text, its_size
    return title


def _leads_to_caption(lines: list[PageLine]) -> bool:
    for line in lines:
        if is_numbered_caption(line.text) or len(line.text.split()) >= _PROSE_WORDS:
            return is_numbered_caption(line.text)
    return False
