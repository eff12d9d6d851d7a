"""Reads Markdown as Obsidian shows it, with the additions of MDX and Logseq."""

import re
from typing import Any

import pyromark
from pyromark import Options

from wikitend.core.document import UNREAD, Block
from wikitend.errors import Unreadable
from wikitend.markdown.syntax import CODE
from wikitend.sources.block_builder import KNOWN_TAGS, BlockBuilder
from wikitend.sources.content import Content, fill_from_properties, read_typed
from wikitend.sources.running_text import EDGE, GAP, HARD_BREAK, SOFT_BREAK, protected, unprotected
from wikitend.sources.timed_text import read_messages, without_times

_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_OLD_FOOTNOTES  # These need no definition, which clips often lack.
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_MATH
    | Options.ENABLE_WIKILINKS
)
_TAGS = {
    "Paragraph": "p",
    "BlockQuote": "blockquote",
    "CodeBlock": "pre",
    "Item": "li",
    "FootnoteDefinition": "footnote",
    "Table": "table",
    "TableHead": "thead",
    "TableRow": "tr",
    "TableCell": "td",
    "HtmlBlock": "div",
    "Strong": "b",
    "Emphasis": "i",
    "Strikethrough": "s",
    "Link": "a",
}
# Obsidian's own syntax, which the parser takes for text: comments, highlights and block ids.
_CODE = rf"^~~~.*?(?:^~~~|\Z)|{CODE}"
_COMMENT = re.compile(rf"{_CODE}|(?P<unseen>%%.*?%%)", re.M | re.S)
_HIGHLIGHT = re.compile(r"(?<![=\s])==(?![=\w])|(?<![=\w])==(?![=\s])")
# CommonMark ignores stars between a letter and punctuation, as in most Chinese and Japanese bold.
_MISSED_BOLD = re.compile(r"\*\*(?=[^\s*\d])([^*]{1,300})(?<!\s)\*\*")
_BLOCK_ID = re.compile(r"(?:^| )\^[A-Za-z0-9-]+$")
_INLINE_FOOTNOTE = re.compile(r"\^\[(?:[^\[\]\n]|\[[^\[\]\n]{0,200}\]){1,600}+\](?!\()")
# The parser would take these for emphasis and strikethrough: 3*4 and 5*6, (~5) and (~6).
_NO_MARKUP = re.compile(r"\*(?<=\d\*)(?=\d)|~(?<![~\\]~)(?!~)")
# The Web Clipper sometimes leaves no empty line before a heading.
_BEFORE_HEADING = re.compile(r"(?:</table>\s*+|\.(?:png|jpg|svg)\))(?=#{1,6} )")
# Editors and web pages put other spaces, such as a no-break one, after the marks of a heading.
_ODD_SPACE = re.compile(r"^( {0,3}#{1,6})[\xa0\u2000-\u200a\u202f\u3000]", re.M)
_TAG_NAME = re.compile(r"</?([a-zA-Z][\w-]*)")
_MDX_SYNTAX = re.compile(
    rf"{_CODE}|(?P<unseen>^(?:import|export) [^\n]*+(?:\n[^\n]++)*+|\{{/\*.*?(?:\*/\}}|\Z)"
    r"|</?[A-Z][\w.]*+(?:\s[^<>]*+)?/?>|^:::\w*)",
    re.M | re.S,
)
_LOGSEQ_SYNTAX = re.compile(
    rf"{_CODE}|(?P<unseen>^[ \t]*+(?:id|collapsed|heading|background-color|ls-type"
    r"|(?:logseq|card|query|hl)[.-][\w.-]++):: [^\n]*+\n?|^[ \t]*+:LOGBOOK:.*?(?::END:\n?|\Z))",
    re.M | re.S,
)
_LOGSEQ_PROPERTY = re.compile(r"([\w-]+):: ([^\n]*)\n")
_LOGSEQ_REFERENCE = re.compile(r"\(\([0-9a-f]{8}-[0-9a-f-]{27}\)\)")
# Readwise lists a clip's properties in its text, and puts a heading above the rest.
_READWISE = re.compile(
    r"^#++ Metadata\n++(?P<fields>(?:- [A-Z][\w ]{2,20}+: [^\n]*+\n)++)"
    r"(?:\n*+#++ Full Document\n)?",
    re.M,
)
_READWISE_NAMES = {"Full Title": "title", "Summary": "description"}
# Scrapers and chat assistants put a whole page in one fence, even if it has fences of its own.
_WRAPPED = re.compile(
    r"\s*+(?:<!--(?:(?!-->).)*+-->\s*+)?(`{3,}+)(?:markdown|md)? *+\n(?P<page>.*)\n\1", re.S
)
_HEADING_AND_PROSE = re.compile(r"^#{1,6} [^\n]++\n\n+\w[^\n]{20,}[.。:]$", re.M)


def read_markdown(data: bytes) -> Content:
    return read_typed(data, _read_body)


def read_mdx(data: bytes) -> Content:
    return read_typed(data, lambda body: _read_body(_without(_MDX_SYNTAX, body)))


def _read_body(body: str) -> Content:
    properties, start, body = {}, 0, _unwrapped(body)
    while field := _LOGSEQ_PROPERTY.match(body, start):
        properties[field[1]], start = field[2], field.end()
    if not body[start:].strip():  # Then they are all that the note says.
        start = 0
    body = body[start:]
    if (listed := _READWISE.search(body)) and "- Full Title: " in listed["fields"]:
        fields = (line[2:].partition(": ") for line in listed["fields"].splitlines())
        properties |= {_READWISE_NAMES.get(name, name): value for name, _, value in fields}
        body = body[: listed.start()] + body[listed.end() :]
    if ":: " in body or ":LOGBOOK:" in body:
        body = _without(_LOGSEQ_SYNTAX, body)
    content = read_messages(body)
    if not content:
        spoken = without_times(body)
        blocks = markdown_blocks(spoken or body, keeps_images=True)
        content = Content(blocks, form="transcript" if spoken else "article")
    if all(block.kind == "image" for block in content.blocks):
        raise Unreadable("It holds only images, embeds or comments; add text, or drop the images.")
    return fill_from_properties(content, properties) if properties else content


def _unwrapped(body: str) -> str:
    """Returns the page that a fence around the whole note holds, unless that is code."""
    wrapped = _WRAPPED.fullmatch(body.rstrip())
    page = wrapped["page"] if wrapped else ""
    return page if _HEADING_AND_PROSE.search(page.partition("```")[0]) else body


def _without(syntax: re.Pattern[str], text: str) -> str:
    """Removes what the pattern's group `unseen` matches. Its other branches pass over code."""
    return syntax.sub(lambda found: "" if found["unseen"] else found[0], text)


def markdown_blocks(text: str, keeps_images: bool = False) -> list[Block]:
    builder = BlockBuilder(keeps_images)
    write_markdown(builder, text)
    return builder.blocks()


def write_markdown(builder: BlockBuilder, text: str) -> None:
    if "%%" in text:
        text = _without(_COMMENT, text)
    text = _NO_MARKUP.sub(lambda sign: protected(sign[0]), text)
    text = _ODD_SPACE.sub(r"\1 ", text)
    _Walker(builder).walk(_BEFORE_HEADING.sub(r"\g<0>\n\n", text))


class _Walker:
    """Passes the parser's events to a builder, as the tags that they would become in HTML."""

    def __init__(self, builder: BlockBuilder) -> None:
        self._builder = builder
        self._images: list[tuple[str, list[str]]] = []  # Each open one's target and description.
        self._in_code = False

    def walk(self, text: str, inline: bool = False) -> None:
        events: Any = pyromark.events(text, options=_OPTIONS)
        for event in events:
            kind, value = _unpacked(event)
            if kind == "Text":
                self._text(value)
            elif kind in ("Start", "End"):
                if not (inline and value == "Paragraph"):
                    (self._start if kind == "Start" else self._end)(*_unpacked(value))
            elif not self._images:
                self._leaf(kind, value)

    def _text(self, text: str) -> None:
        if self._images:
            self._images[-1][1].append(text)
            return
        if self._in_code:
            self._builder.write(text)
            return
        text = _HIGHLIGHT.sub(EDGE, text) if "==" in text else text
        text = _INLINE_FOOTNOTE.sub(GAP, _BLOCK_ID.sub("", text)) if "^" in text else text
        text = _LOGSEQ_REFERENCE.sub(UNREAD, text) if "((" in text else text
        plain, *rest = _MISSED_BOLD.split(text) if "**" in text else [text]
        self._builder.write(plain)
        for bold, plain in zip(rest[::2], rest[1::2], strict=True):
            self._builder.add("b", bold)
            self._builder.write(plain)

    def _start(self, name: str, details: Any) -> None:
        start = self._builder.start
        self._in_code = name == "CodeBlock"
        if name == "Image":
            self._images.append((details["dest_url"], []))
        elif name == "Heading":
            start(details["level"].lower())
        elif name == "Link":
            start("a", {"href": details["dest_url"]})
        elif name == "List":
            start("ul" if details is None else "ol", {"start": str(details)})
        elif name == "CodeBlock" and isinstance(details, dict):
            start("pre", {"class": f"language-{details['Fenced']}"})
        else:
            start(_TAGS[name])

    def _end(self, name: str, details: Any) -> None:
        builder, self._in_code = self._builder, False
        if name in ("HtmlBlock", "Paragraph", "Item", "Heading", "TableCell"):
            builder.recover()
        if name == "Image":
            target, description = self._images.pop()
            builder.image(target, unprotected("".join(description)))
        elif name == "List":
            builder.end("ol" if details else "ul")
        else:
            builder.end(details.lower() if name == "Heading" else _TAGS[name])

    def _leaf(self, kind: str, value: Any) -> None:
        builder = self._builder
        match kind:
            case "Code":
                builder.write(f"{EDGE}{protected(value)}{EDGE}")
            case "SoftBreak":
                builder.write(SOFT_BREAK)
            case "HardBreak":
                builder.write(HARD_BREAK)
            case "FootnoteReference":
                builder.write(GAP)
            case "InlineMath" if re.search(r"\]\(|\[\^|\*\*", value):
                # Two prices, with markup between them.
                self.walk("\\$" + value.replace("$", "\\$") + "\\$", inline=True)
            case "InlineMath":
                builder.write(f"{EDGE}${protected(value)}${EDGE}")
            case "DisplayMath":
                builder.formula(value, own_line=True)
            case "InlineHtml" if _is_unknown_tag(value) and not builder.in_formula:
                builder.write(value)  # `List<String>` is text.
            case "InlineHtml" | "Html":
                builder.feed(unprotected(value))


def _is_unknown_tag(html: str) -> bool:
    tag = _TAG_NAME.match(html)
    return tag is not None and tag[1].lower() not in KNOWN_TAGS


def _unpacked(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))
