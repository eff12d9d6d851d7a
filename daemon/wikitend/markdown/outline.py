"""One pass over Markdown as Obsidian reads it: plain text, headings, link spans, tags and ids."""

import html
import re
from typing import Any, Literal

import pyromark
from msgspec import Struct

from wikitend.markdown.syntax import CITATION, CITATION_GROUP, PASSAGE_CITATION

PassageKind = Literal["paragraph", "item", "subitem", "row", "code"]

_PARSER = pyromark.Markdown(
    options=pyromark.Options.ENABLE_WIKILINKS
    | pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_MATH
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
)
_INLINE = {"Emphasis", "Strong", "Strikethrough", "Link", "Image", "TableCell"}
_KINDS: dict[str, PassageKind] = {"CodeBlock": "code", "TableHead": "row", "TableRow": "row"}

# In Obsidian a `$` before a digit closes no formula, so the parser gets a stand-in for it.
_PRICE = re.compile(r"\$(?=\d)(?<=[^\s(\[\\]\$)")
_DOLLAR = "\x1a"
# Stand-ins for the brackets around citations, by which plain text leaves them out.
_CITE, _END_CITE = "\x0e", "\x0f"
_CITATIONS = re.compile(f" ?{_CITE}[^{_CITE}{_END_CITE}]*{_END_CITE}")
_AS_WRITTEN = str.maketrans(_DOLLAR + _CITE + _END_CITE, "$()")

INLINE_COMMENT = re.compile(r"%%.*?%%")
_OPENS_COMMENT = re.compile(rb"%%[^%\n]*(?:\n|\Z)")
_CITING_NOTE = re.compile(rf"\[\^[^\]\n]+\]:\s*(?:{CITATION}|{PASSAGE_CITATION})".encode())
_BLOCK_ID = re.compile(r"(?<!\S)\^([A-Za-z0-9-]+)\s*\Z")
_CALLOUT = re.compile(r"\[![\w-]+[^\]\n]*\][+-]?")
_TAG = re.compile(r"#(?<!\S#)([^\s!-,.:-@\[-^`{-~\u2000-\u206f\u3000-\u303f\uff01-\uff1f]+)")
_HTML_MARKUP = re.compile(r"<!--.*?(?:-->|\Z)|<(style|script)\b.*?(?:</\1>|\Z)|<[^<>]*>", re.S)
_HEADING_MARKS = re.compile(r"\A#{1,6}(?:[ \t]+|\Z)|[ \t]#+\Z|\n[ \t>]*[=-]+\Z")


class Heading(Struct, frozen=True, gc=False):
    level: int
    text: str  # Plain.
    source: str  # With its markup, which is what a link names.
    start: int


class NotePassage(Struct, frozen=True, gc=False):
    """A paragraph, list item, table row or code block, without markup, comments or citations."""

    heading: str  # The nearest one above.
    text: str
    start: int
    end: int
    kind: PassageKind = "paragraph"


class LinkSpan(Struct, frozen=True, gc=False):
    start: int
    end: int
    destination: str | None  # Of a Markdown link. A wikilink has none.


class Outline:
    """Parses `text` from offset `start` on. The offsets in its lists count characters of `text`."""

    def __init__(self, text: str, start: int = 0) -> None:
        self.passages: list[NotePassage] = []
        self.headings: list[Heading] = []
        self.spans: list[LinkSpan] = []
        self.block_ids: set[str] = set()
        self.tags: list[str] = []
        self._text = text
        self._start = start
        body = _PRICE.sub(_DOLLAR, text[start:])
        if "#^" in body or "#%5" in body:
            body = CITATION_GROUP.sub(_bracketed, body)
        self._bytes = body.encode(errors="replace")
        self._ascii = body.isascii()
        self._cursor = (0, start)
        self._unsearched_until = 0  # A citation's quote is the source's text, not this note's.
        self._read(body if self._ascii else self._bytes.decode())

    def _offset(self, byte: int) -> int:
        """Turns the parser's byte offset into a character offset, counting on from the last."""
        if self._ascii:
            return self._start + byte
        at, offset = self._cursor
        if byte >= at:
            offset += len(self._bytes[at:byte].decode())
        else:
            offset -= len(self._bytes[byte:at].decode())
        self._cursor = (byte, offset)
        return offset

    def _read(self, body: str) -> None:
        # This loop runs for every event in the vault, hence the flat branches.
        parts: list[str] = []
        begin = hidden_until = items = 0
        verbatim = shown = False
        event: Any
        detail: Any
        for event, span in _PARSER.events_with_range(body, merge_text=True):
            if type(event) is str:
                parts.append("\n")
                continue
            name, value = event.popitem()
            if name == "Text":
                if span["start"] < hidden_until:
                    value = value.partition("%%")[2] if span["end"] >= hidden_until else ""
                elif not verbatim:
                    if value[:2] == "%%" and _may_open_comment(parts):
                        hidden_until = self._comment_end(span["start"])
                        if hidden_until:
                            continue
                    if "#" in value:
                        self._add_tags(value, span["start"])
                    elif value[:1] == "^" and self._bytes.endswith(b"]]", 0, span["start"]):
                        parts.append(" ")  # An id may follow an embed with no space.
                parts.append(value)
            elif name == "Start":
                tag, detail = (value, None) if type(value) is str else value.popitem()
                if tag == "TableCell":
                    parts.append(" | " if parts else "")
                elif tag not in _INLINE:
                    if parts:
                        self._add_passage(parts, begin, span["start"], _prose_kind(items))
                    begin = span["start"]
                    if tag == "FootnoteDefinition" and _CITING_NOTE.match(self._bytes, begin):
                        self._unsearched_until = span["end"]
                    items += tag == "Item"
                    verbatim = tag == "CodeBlock"
                    shown = begin >= hidden_until
                elif tag in ("Link", "Image") and span["start"] >= hidden_until:
                    self._add_span(detail, span["start"], span["end"])
                    if tag == "Image":  # Its label is a size or a stand-in, and is not shown.
                        hidden_until = span["end"]
            elif name == "End":
                tag, detail = (value, None) if type(value) is str else value.popitem()
                if tag in _INLINE:
                    continue
                if tag == "Heading":
                    if shown:
                        self._add_heading(parts, int(detail[1]), begin, span["end"])
                elif tag == "HtmlBlock":
                    parts[:] = [html.unescape(_HTML_MARKUP.sub(" ", "".join(parts)))]
                if parts:
                    kind = _KINDS.get(tag) or _prose_kind(items)
                    self._add_passage(parts, begin, span["end"], kind)
                begin = span["end"]
                items -= tag == "Item"
                verbatim = False
            elif span["start"] < hidden_until:
                continue
            elif name == "InlineHtml":
                if value[:3] == "<br":
                    parts.append("\n")
            elif name not in ("TaskListMarker", "FootnoteReference"):
                parts.append(value)

    def _comment_end(self, byte: int) -> int:
        """Returns where a `%%` comment of several lines ends, or 0 if none opens here."""
        if not _OPENS_COMMENT.match(self._bytes, byte):
            return 0
        closing = self._bytes.find(b"%%", byte + 2)
        return closing + 2 if closing >= 0 else len(self._bytes) + 1

    def _add_tags(self, text: str, byte: int) -> None:
        if self._bytes[byte - 1 : byte] not in (b"\\", b"[", b"|"):
            self.tags += (tag for tag in _TAG.findall(text) if not tag.isdigit())

    def _add_span(self, link: dict[str, Any], start: int, end: int) -> None:
        if not isinstance(link["link_type"], str):
            self.spans.append(LinkSpan(self._offset(start), self._offset(end), None))
        elif link["link_type"] == "Inline" and is_internal(link["dest_url"]):
            destination = link["dest_url"].translate(_AS_WRITTEN)
            self.spans.append(LinkSpan(self._offset(start), self._offset(end), destination))

    def _add_heading(self, parts: list[str], level: int, begin: int, end: int) -> None:
        start = self._offset(begin)
        source = _HEADING_MARKS.sub("", self._text[start : self._offset(end)].strip()).strip()
        self.headings.append(Heading(level, self._plain(parts), source, start))

    def _add_passage(self, parts: list[str], begin: int, end: int, kind: PassageKind) -> None:
        if kind == "code":
            text = "".join(parts).translate(_AS_WRITTEN).strip()
            parts.clear()
        else:
            text = self._plain(parts)
        if text and begin >= self._unsearched_until:
            heading = self.headings[-1].text if self.headings else ""
            self.passages.append(
                NotePassage(heading, text, self._offset(begin), self._offset(end), kind)
            )

    def _plain(self, parts: list[str]) -> str:
        """Joins and empties `parts`, and takes note of a block id at their end."""
        text = "".join(parts).replace(_DOLLAR, "$")
        parts.clear()
        if "%%" in text:
            text = INLINE_COMMENT.sub("", text.replace("\n", " "))
        if _CITE in text:
            text = _CITATIONS.sub("", text)
        if (caret := text.rfind("^")) >= 0 and (found := _BLOCK_ID.match(text, caret)):
            self.block_ids.add(found[1])
            text = text[:caret]
        if text[:2] == "[!" and (found := _CALLOUT.match(text)):
            text = text[found.end() :]
        return " ".join(text.split())


def _bracketed(citations: re.Match[str]) -> str:
    before, _, inside = citations[0][:-1].partition("(")
    return citations[0] if inside.startswith("superseded") else before + _CITE + inside + _END_CITE


def _may_open_comment(parts: list[str]) -> bool:
    """Tells whether a line starts here, and no comment from a wrapped line above is still open."""
    return not parts or (parts[-1] == "\n" and "".join(parts).count("%%") % 2 == 0)


def _prose_kind(items: int) -> PassageKind:
    return "paragraph" if not items else "item" if items == 1 else "subitem"


def is_internal(destination: str) -> bool:
    """Tells whether Obsidian looks for a Markdown link's destination in the vault."""
    if destination.startswith(("./", "../")):
        return True
    return bool(destination) and ":" not in destination and not destination.startswith("//")
