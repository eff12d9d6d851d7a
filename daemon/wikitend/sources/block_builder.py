"""Builds a document's blocks from HTML's tags. Most readers describe their format in those tags."""

import html
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from html.parser import HTMLParser
from pathlib import PurePosixPath
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

from wikitend.core.document import UNREAD, Anchor, Block, BlockKind
from wikitend.markdown.outline import is_internal
from wikitend.sources import formulas
from wikitend.sources.content import check_length
from wikitend.sources.running_text import (
    EDGE,
    GAP,
    HARD_BREAK,
    PICTURE,
    is_numbered_caption,
    lowered,
    paragraphs,
    parted_at_captions,
    protected,
    raised,
    squeeze,
    tidy,
    unprotected,
    with_pictures_marked,
    without_heading_marks,
)
from wikitend.sources.table_rows import Cell, table_blocks
from wikitend.sources.visibility import HIDDEN_TAGS, look_of
from wikitend.text.terms import word_set

T = TypeVar("T")
Attributes = Mapping[str, str]
_NONE: Attributes = {}

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
# Where these nest, the first one listed decides.
_KINDS: dict[str, BlockKind] = {
    "footnote": "footnote",
    "pre": "code",
    "figcaption": "caption",
    "caption": "caption",
    "li": "item",
    "dd": "item",
    "blockquote": "quote",
}
BLOCK_TAGS = {*_HEADINGS, *_KINDS} | word_set(
    "p div ul ol dl dt table thead tr td th hr section article main header aside figure details "
    "summary center address body"
)
_SPANS = word_set("a b strong sup sub s del strike span code")
_EMPTY_TAGS = word_set("br wbr img hr input source meta link col")
KNOWN_TAGS = (BLOCK_TAGS | HIDDEN_TAGS | _SPANS | _EMPTY_TAGS) - {"footnote"} | word_set(
    "i em u font kbd samp var tt mark small big abbr cite q ins time ruby tbody tfoot colgroup "
    "iframe video audio picture math"
)

_CITATION = re.compile(r"\[?(?:[a-zA-Z]{1,4} )?\d{1,4}\]?|\[\w{1,2}\]|[*†‡↑↩︎^¶#§🔗]*")
_NUMBERED = re.compile(r"(?:fig(?:ure)?|table|eq(?:uation|n)?|section|step|chapter)s?\.?\W*$", re.I)
_CALLOUT = re.compile(r"\[![\w-]+(?:\|[^\]]*)?\][+-]?([^\n\x03]*)")
_PANEL = re.compile(r"(?:^|\. )\( ?[A1] ?\) ")
# An ended sentence that has an English auxiliary verb, or that is long and in another script.
_STATEMENT = re.compile(
    r"(?=.*[.!?。]$)(?:.*\b(?:is|are|was|were|has|have|had|can|will|you|we)\b|[^a-zA-Z]{25})"
)
_LANGUAGE = re.compile(r"\b(?:language|lang|highlight-source|highlight)-(?!default)([\w+#-]{1,20})")
_ELEMENT = re.compile(r"[A-Z][a-z]?\b(?! [a-z]{3})|[B-HJ-Z][a-z]?\b")
_IMAGE_SUFFIXES = word_set(".png .jpg .jpeg .gif .webp .avif .bmp .svg")
_NO_PAGE = ("#", "data:", "javascript:")
_CAPTION_LENGTH = 160
_DEEPEST_TABLE = 12  # Each level goes over all the blocks inside it.
_SPAN_PIECES = 200  # A longer span is only text, so that nesting cannot multiply the work.


class _Span(NamedTuple):
    tag: str
    look: str  # The tag that it is styled to look like.
    first_piece: int
    target: str


class _Table(NamedTuple):
    rows: list[list[Cell]]
    outside: list[Block]  # Where blocks went before it opened.
    open_outside: Counter[str]


class BlockBuilder(HTMLParser):
    """Collects blocks from calls to `start`, `end` and `write`, or from HTML given to `feed`."""

    def __init__(self, keeps_images: bool = False) -> None:
        super().__init__()
        self.class_styles: dict[str, str] = {}
        self.page: int | None = None
        self._keeps_images = keeps_images
        self._length = 0
        self._blocks: list[Block] = []  # Inside a table, those of the open cell.
        self._open: Counter[str] = Counter()
        self._headings: list[tuple[int, str]] = []
        self._tables: list[_Table] = []
        self._lists: list[int | None] = []  # The next number of each that is open.
        self._hiding, self._hiding_depth = "", 0
        self._math: list[str] = []  # The markup of the formula that is open.
        self._math_attributes: Attributes = _NONE
        self._follows_image = self._awaits_formula = False
        # The block that is being written.
        self._level = 0
        self._number: int | None = None
        self._language = ""
        self._pieces: list[str] = []
        self._spans: list[_Span] = []
        self._anchors: deque[Anchor] = deque()
        self._bold: deque[str] = deque()
        self._images: list[tuple[str, str]] = []
        self._mass_number = ""  # Raised digits after a space, which the next word may claim.

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.start(tag, {name: value or "" for name, value in attrs})

    def handle_endtag(self, tag: str) -> None:
        self.end(tag)

    def handle_data(self, data: str) -> None:
        self.write(data if self._open["pre"] else data.replace("\n", " "))

    @property
    def in_formula(self) -> bool:
        return bool(self._math)

    def write(self, text: str) -> None:
        if self._math:
            self._math.append(html.escape(text))
        elif text and not self._hiding:
            if self._mass_number and _ELEMENT.match(text):
                self._pieces[-1] = f" {self._mass_number}"  # As in ¹⁴C.
            self._mass_number = ""
            in_code = self._spans and self._spans[-1].tag == "code"
            self._pieces.append(protected(text) if in_code else text)

    def start(self, tag: str, attributes: Attributes = _NONE) -> None:
        """Opens an element, named by its HTML tag."""
        tag = tag.rpartition(":")[2] if self._math or tag.endswith(":math") else tag
        if self._hiding and tag != "body":
            self._hiding_depth += tag == self._hiding
            return
        if self._math or tag == "math" or attributes.get("type", "").startswith("math/tex"):
            self._math_attributes = self._math_attributes if self._math else attributes
            written = "".join(
                f' {name}="{html.escape(attributes[name])}"'
                for name in ("encoding", "open", "close", "separators", "mathvariant")
                if name in attributes
            )
            self._math.append(f"<{tag}{written}>")
            return
        self._hiding = ""
        look = look_of(tag, attributes, self.class_styles) if tag != "body" else tag
        if tag == "body" and "epub:type" in attributes:
            look = look_of(tag, {"epub:type": attributes["epub:type"]}, {})
        if named := attributes and _LANGUAGE.search(attributes.get("class", "")):
            self._language = named[1] if tag in ("pre", "code", "div") else self._language
        if look == "hidden":
            self._hiding, self._hiding_depth = "" if tag in _EMPTY_TAGS else tag, 1
        elif tag in _SPANS:
            self._spans.append(_Span(tag, look, len(self._pieces), attributes.get("href", "")))
            self.write(EDGE)
        elif tag in BLOCK_TAGS:
            self._start_block(tag, attributes)
        elif tag == "br":
            self.write(HARD_BREAK)
        elif tag == "img":
            self.image(*(attributes.get(name, "") for name in ("src", "alt", "class")))
        else:
            self._awaits_formula |= tag == "mjx-container"
            self.write(EDGE)

    def end(self, tag: str) -> None:
        """Closes an element, named by its HTML tag."""
        if self._hiding:
            self._hiding_depth -= tag == self._hiding
            self._hiding = self._hiding if self._hiding_depth else ""
        elif self._math:
            tag = tag.rpartition(":")[2]
            self._math.append(f"</{tag}>")
            if tag in ("math", "script"):
                self._end_formula(tag)
        elif tag in _SPANS:
            if self._spans and self._spans[-1].tag == tag:
                self._end_span(self._spans.pop())
        elif tag in BLOCK_TAGS:
            self._end_block(tag)
        elif tag == "mjx-container" and self._awaits_formula:
            self.formula(UNREAD)
        elif tag not in _EMPTY_TAGS:
            self.write(EDGE)

    @contextmanager
    def inside(self, tag: str, attributes: Attributes = _NONE) -> Iterator[None]:
        self.start(tag, attributes)
        yield
        self.end(tag)

    def add(self, tag: str, text: str, attributes: Attributes = _NONE) -> None:
        """Adds an element that holds only text."""
        with self.inside(tag, attributes):
            self.write(text)

    def formula(self, latex: str, own_line: bool = False) -> None:
        self._awaits_formula = False
        if own_line and latex != UNREAD and not (self._hiding or self._level):
            self._flush()
            self._add("formula", [unprotected(latex).strip()])
        elif latex:
            self.write(f"{EDGE}{protected(formulas.in_line(latex))}{EDGE}")

    def image(self, target: str = "", description: str = "", classes: str = "") -> None:
        """Adds an image, or the formula or emoji that its description says it shows."""
        if latex := formulas.latex_in_image(description, classes):
            self.formula(latex)
        elif 0 < len(description) < 5 and not (description.isascii() or description[0].isalnum()):
            self.write(description)  # An emoji.
        elif not self._hiding:
            self.write(PICTURE)
            file = PurePosixPath(target := unquote(unprotected(target)))
            if (
                self._keeps_images
                and is_internal(target)
                and file.suffix.lower() in _IMAGE_SUFFIXES
            ):
                label = re.sub(r"(?:^|\|)\d+(?:x\d+)?$", "", tidy(description))  # Not its size.
                self._images.append((target, file.name if label in ("", target) else label))

    def recover(self) -> None:
        """Closes a hiding tag or formula that was left open, which would swallow the rest."""
        if self._math:
            self._math = []
            self.write(UNREAD)
        self._hiding = ""
        self.reset()

    def forget_headings(self) -> None:
        self._flush()
        self._headings = []

    def blocks(self) -> list[Block]:
        """Ends the document, and returns its blocks."""
        self.close()
        self._flush()
        while self._tables:
            self._end_table()
        return self._blocks

    def _start_block(self, tag: str, attributes: Attributes) -> None:
        self._flush()
        self._level = _HEADINGS.get(tag, self._level)
        if tag == "table":
            if len(self._tables) == _DEEPEST_TABLE:
                self._end_table()
            self._tables.append(_Table([], self._blocks, self._open))
            self._open = Counter()
        elif tag in ("tr", "td", "th") and self._tables:
            self._start_row_or_cell(tag, attributes)
        elif tag in ("ul", "ol"):
            self._lists.append(_whole_number(attributes, "start", 1) if tag == "ol" else None)
        elif tag == "li":
            self._number = None
            if self._lists and (number := self._lists[-1]) is not None:
                self._number = _whole_number(attributes, "value", number)
                self._lists[-1] = self._number + 1
        self._open[tag] += 1

    def _start_row_or_cell(self, tag: str, attributes: Attributes) -> None:
        rows = self._tables[-1].rows
        if tag == "tr" or not rows:
            rows.append([])
        if tag != "tr":
            width, height = (
                _whole_number(attributes, name, 1) or 1 for name in ("colspan", "rowspan")
            )
            rows[-1].append(Cell(tag == "th" or bool(self._open["thead"]), width, height))
            self._blocks = rows[-1][-1].blocks

    def _end_block(self, tag: str) -> None:
        self._flush()
        self._open[tag] = max(0, self._open[tag] - 1)
        if tag in _HEADINGS:
            self._level = 0
        elif tag == "pre":
            self._language = ""
        elif tag == "table" and self._tables:
            self._end_table()
        elif tag in ("ul", "ol") and self._lists:
            self._lists.pop()
            self._number = None
            self._open["li"] = min(self._open["li"], len(self._lists))  # Its end tag is optional.

    def _end_table(self) -> None:
        rows, self._blocks, self._open = self._tables.pop()
        self._blocks += table_blocks(rows, self._heading_texts(), self.page)

    def _end_formula(self, tag: str) -> None:
        markup, attributes, self._math = self._math, self._math_attributes, []
        source = html.unescape("".join(markup[1:-1])) if tag == "script" else ""
        source = source or attributes.get("alttext", "")
        latex = formulas.bare_latex(source) or formulas.latex_of("".join(markup))
        own_line = attributes.get("display") == "block" or "display" in attributes.get("type", "")
        self.formula(latex, own_line)

    def _end_span(self, span: _Span) -> None:
        look, first = span.look, span.first_piece
        is_struck = look in ("s", "del", "strike")
        if look in ("span", "code") or (len(self._pieces) - first > _SPAN_PIECES and not is_struck):
            self.write(EDGE)
            return
        inner = "".join(self._pieces[first:])
        # Of a span over several lines, the first names it.
        label = next(iter(paragraphs(inner)), "")
        before = "".join(self._pieces[max(0, first - 4) : first]).rstrip(EDGE)
        is_spaced, before = before[-1:] in " \xa0", before.rstrip(f" \xa0{EDGE}")
        if is_struck or _points_to_note(look, label, span.target, before):
            self._pieces[first:] = [GAP]  # Struck-out words are no longer asserted.
        elif look in ("sup", "sub"):
            shifted = raised(tidy(inner)) if look == "sup" else lowered(tidy(inner), before)
            self._pieces[first:] = [shifted + EDGE]
            if first:  # The Web Clipper puts a space before each.
                self._pieces[first - 1] = self._pieces[first - 1].rstrip(" ")
        else:
            if label and look != "a" and not any(each.tag == look for each in self._spans[-3:]):
                self._bold.append(label)
            elif label and look == "a" and span.target and not span.target.startswith(_NO_PAGE):
                self._anchors.append(Anchor(label, unprotected(span.target)))
            self.write(EDGE)
        if look == "sup" and is_spaced and label.isdecimal() and not before[-1:].isdigit():
            self._mass_number = raised(label)

    def _flush(self) -> None:
        """Ends the block that is being written."""
        if not self._pieces:
            return
        marked = "".join(self._pieces)
        has_image, count = PICTURE in marked, len(self._blocks)
        kinds = [kind for tag, kind in _KINDS.items() if self._open[tag]]
        if kinds[:1] == ["code"]:
            code = re.sub(f"[{EDGE}{GAP}{PICTURE}]", "", marked).replace(HARD_BREAK, "\n")
            self._add("code", [unprotected(code).strip("\n").rstrip()])
        elif self._level:
            self._add_heading(tidy(marked))
        else:
            for at, part in enumerate(parted_at_captions(marked)):
                kind = "caption" if at % 2 else kinds[0] if kinds else "paragraph"
                self._add_prose(kind, with_pictures_marked(part))
                self._follows_image &= not at % 2
        if len(self._blocks) > count or has_image:
            self._follows_image = len(self._blocks) == count
        for target, label in () if self._tables else self._images:
            self._blocks.append(Block("image", label, self._heading_texts(), target=target))
        self._pieces, self._spans, self._images, self._mass_number = [], [], [], ""
        self._anchors.clear()
        self._bold.clear()

    def _heading_texts(self) -> tuple[str, ...]:
        return tuple(text for _, text in self._headings)

    def _add_heading(self, text: str) -> None:
        if text := without_heading_marks(text).rstrip("¶ "):
            self._headings = [above for above in self._headings if above[0] < self._level]
            self._add("heading", [text])
            self._headings.append((self._level, text))

    def _add_prose(self, kind: BlockKind, marked: str) -> None:
        if kind == "quote" and (callout := _CALLOUT.match(marked)):
            self._add("caption", [tidy(callout[1]).lstrip("-")])
            marked = marked[callout.end() :]
        texts = paragraphs(marked)
        if kind == "paragraph" and texts and self._is_caption(texts[0]):
            kind = "caption"
        self._add(kind, texts)

    def _is_caption(self, text: str) -> bool:
        """Tells whether a paragraph is a caption: it is numbered, or a label under an image."""
        follows_caption = bool(self._blocks) and self._blocks[-1].kind == "caption"
        if is_numbered_caption(text) or (follows_caption and _PANEL.match(text)):
            return True
        if not self._follows_image:
            return False
        is_label = len(text) < _CAPTION_LENGTH and not self._bold and not _STATEMENT.match(text)
        return is_label or bool(_PANEL.search(text))

    def _add(self, kind: BlockKind, texts: Iterable[str]) -> None:
        headings = self._heading_texts()
        for text in filter(squeeze if kind in ("code", "formula") else None, texts):
            block = Block(
                kind,
                text,
                headings,
                self.page,
                _taken(self._anchors, text, lambda anchor: anchor.label),
                _taken(self._bold, text, str),
                depth=len(self._lists) or int(kind == "item"),
                number=self._number if kind == "item" else None,
                language=self._language if kind == "code" else "",
            )
            self._blocks.append(block)
            self._length += len(text)
            check_length(self._length)
            self._number = None


def _whole_number(attributes: Attributes, name: str, default: int) -> int:
    written = attributes.get(name, "").strip()
    return int(written) if written.isdecimal() and len(written) < 10 else default


def _taken(waiting: deque[T], text: str, words: Callable[[T], str]) -> tuple[T, ...]:
    """Takes from the queue the spans that stand in this text, which they do in order."""
    taken, at = [], 0
    while waiting and (found := text.find(words(waiting[0]), at)) >= 0:
        taken.append(waiting.popleft())
        at = found
    return tuple(taken)


def _points_to_note(tag: str, label: str, target: str, before: str) -> bool:
    """Says whether a link or superscript only points to a note, a reference or its own heading."""
    if tag == "sup":
        after_sentence = before.endswith((".", ",", ";", "。", "，")) and label[:1].isdigit()
        return not label or label.startswith(("[", ":")) or after_sentence
    if "#cite_ref" in target:  # Wikipedia's way back from a note.
        return True
    if tag != "a" or "#" not in target or not _CITATION.fullmatch(label):
        return False
    bracketed = label.startswith("[") or before.endswith(("[", GAP, f"{GAP},", f"{GAP}–"))
    if bracketed or not any(map(str.isalnum, label)):
        return True
    to_note = re.search(r"#_?(?:cite|ref|fn|ftn|foot|endnote|note|bib|B\d|CR\d)", target)
    return bool(to_note) and label.isdigit() and len(label) < 4 and not _NUMBERED.search(before)
