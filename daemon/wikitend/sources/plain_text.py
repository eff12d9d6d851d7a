"""Reads plain text. Its signs are not markup; only its layout makes headings, lists and tables."""

import re
from collections.abc import Iterator
from itertools import groupby

from wikitend.markdown.syntax import LIST_MARK
from wikitend.sources.block_builder import BlockBuilder
from wikitend.sources.content import Content, read_typed
from wikitend.sources.kindle import read_clippings
from wikitend.sources.running_text import SOFT_BREAK, protected, without_colour_codes
from wikitend.sources.timed_text import read_messages, without_times

_RULE = re.compile(r"\s*([-=_*~#])(?: ?\1){2,}\s*")
_HEADING = re.compile(r"(#{1,6})\s+(\S.*)")
_ITEM = re.compile(rf"(\s*)(?:(\d{{1,3}})[.)]|(?!\d)(?:{LIST_MARK}|[•◦▪]))\s+(\S.*)")
_TABLE_RULE = re.compile(r"[|:+ =-]+")


def read_text(data: bytes) -> Content:
    return read_typed(data, _read_body)


def _read_body(body: str) -> Content:
    if content := read_clippings(body) or read_messages(body):
        return content
    spoken, builder = without_times(body), BlockBuilder()
    write_plain_text(builder, spoken or body)
    return Content(builder.blocks(), form="transcript" if spoken else "article")


def write_plain_text(builder: BlockBuilder, text: str) -> None:
    """Writes plain text as the headings, lists, tables and paragraphs that its layout shows."""
    lists = OpenLists(builder)
    for lines in _paragraphs(without_colour_codes(text)):
        if len(lines) > 1 and (rule := _RULE.fullmatch(lines[1])) and not _ITEM.match(lines[0]):
            lists.close()
            builder.add("h1" if rule[1] == "=" else "h2", lines[0])
            lines = lines[2:]
        if rows := _rows(lines):
            lists.close()
            write_rows(builder, rows)
            continue
        for number, line in enumerate(lines):
            item = _ITEM.fullmatch(line)
            # A wrapped sentence may happen to go on with a number and a full stop.
            if item and (number == 0 or lists.is_open or item[2] in (None, "1")):
                lists.item(len(item[1].expandtabs()), item[2])
                line = item[3]
            elif heading := _HEADING.fullmatch(line):
                lists.close()
                builder.add(f"h{len(heading[1])}", heading[2])
                continue
            elif number == 0 and not line[0].isspace():
                lists.close()
            builder.write("" if _RULE.fullmatch(line) else protected(line) + SOFT_BREAK)
        builder.end("p")
    lists.close()


def _paragraphs(text: str) -> Iterator[list[str]]:
    groups = groupby(text.splitlines(), lambda line: bool(line.strip()))
    return (list(lines) for is_filled, lines in groups if is_filled)


def _rows(lines: list[str]) -> list[list[str]]:
    """Returns the cells of lines that bars or tabs part alike, or nothing if they are prose."""
    lines = [line.strip() for line in lines if not _TABLE_RULE.fullmatch(line)]
    for separator in "|\t":
        rows = [line.strip("|").split(separator) for line in lines]
        if len(rows) > 1 and len(rows[0]) > 1 and all(len(row) == len(rows[0]) for row in rows):
            return [] if _ITEM.match(lines[0]) else rows
    return []


def write_rows(builder: BlockBuilder, rows: list[list[str]]) -> None:
    with builder.inside("table"):
        for row in rows:
            builder.start("tr")
            for cell in row:
                builder.add("td", protected(cell))


class OpenLists:
    """Opens and closes a builder's lists by how far each item is indented."""

    def __init__(self, builder: BlockBuilder) -> None:
        self._builder = builder
        self._open: list[tuple[int, str]] = []  # Each list's indent and tag.

    @property
    def is_open(self) -> bool:
        return bool(self._open)

    def item(self, indent: int, number: str | None) -> None:
        tag = "ol" if number else "ul"
        self.close(indent + 1 if (indent, tag) in self._open else indent)
        if self._open[-1:] != [(indent, tag)]:
            self._builder.start(tag)
            self._open.append((indent, tag))
        self._builder.start("li", {"value": number or ""})

    def close(self, from_indent: int = 0) -> None:
        while self._open and self._open[-1][0] >= from_indent:
            self._builder.end(self._open.pop()[1])
