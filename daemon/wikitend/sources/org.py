"""Reads Org files, as Emacs shows them when it exports them."""

import re
from collections.abc import Iterator
from itertools import takewhile
from textwrap import dedent

from wikitend.sources.block_builder import BlockBuilder
from wikitend.sources.content import Content, fill_from_properties, read_typed
from wikitend.sources.plain_text import OpenLists
from wikitend.sources.running_text import GAP, SOFT_BREAK

_HEADLINE = re.compile(r"(\*+) +(?:(?:TODO|DONE) +)?(?:\[#\w\] +)?(.*)")
_TAGS = re.compile(r"\s:[\w@#%:]+:\s*$")
_KEYWORD = re.compile(r"#\+(\w+): *(.*)")
_BEGIN = re.compile(r"#\+begin_(\w+) *(\S*).*|:(?:PROPERTIES|LOGBOOK):", re.I)
_UNSEEN = re.compile(r"#(?:[ +].*)?|(?:SCHEDULED|DEADLINE|CLOSED): .*|-{5,}|:\w+:")
_ITEM = re.compile(r"(\s*)(?:[-+]|(?<=\s)\*|(\d{1,4})[.)]) +(?:\[(?:[ X-]|@\d+)\] )?(.*)")
_FOOTNOTE = re.compile(r"\[fn:[\w-]+\] (.*)")
_INLINE = re.compile(
    r"\[\[(?P<target>[^\[\]]+)\](?:\[(?P<label>[^\[\]]+)\])?\]|\[fn:[^\[\]]*\]"
    r"|(?P<formula>\$[^\s$][^$]{0,300}(?<!\s)\$(?!\d))|\\\((?P<latex>.{1,300}?)\\\)"
    r"|(?<=\w)(?P<shift>[_^])(?:\{(?P<shifted>[^{}]{1,40})\}|(?<=\^)(?P<power>-?\d+))"
    r"""|(?<![^\s('"{-])(?P<sign>[*/_+=~])(?!\s)(?P<inner>.{1,400}?)(?<!\s)(?P=sign)"""
    r"""(?![^\s.,;:!?'")}\[-])""",
    re.S,
)
_EMPHASIS = {"*": "b", "/": "i", "_": "u", "+": "s"}


def read_org(data: bytes) -> Content:
    return read_typed(data, lambda body: _Reader(body).read())


class _Reader:
    def __init__(self, body: str) -> None:
        self._lines = iter(body.split("\n"))
        self._builder = BlockBuilder(keeps_images=True)
        self._lists = OpenLists(self._builder)
        self._keywords: dict[str, str] = {}
        self._paragraph: list[str] = []
        self._rows: list[str] = []
        self._comment_level = 0  # Of the headline whose whole section is a comment.

    def read(self) -> Content:
        for line in self._lines:
            self._line(line, line.strip())
        self._end_paragraph()
        return fill_from_properties(Content(self._builder.blocks()), self._keywords)

    def _line(self, line: str, bare: str) -> None:
        builder = self._builder
        if headline := _HEADLINE.fullmatch(line):
            self._headline(len(headline[1]), headline[2])
        elif self._comment_level:
            return
        elif bare.startswith("|"):
            self._rows.append(bare)
        elif begin := _BEGIN.fullmatch(bare):
            self._end_paragraph()
            self._block((begin[1] or "").lower(), begin[2])
        elif keyword := _KEYWORD.fullmatch(bare):
            self._end_paragraph()
            self._keywords.setdefault(keyword[1].lower(), keyword[2].strip("<>"))
            self._element("caption", keyword[2] if keyword[1].lower() == "caption" else "")
        elif not bare or _UNSEEN.fullmatch(bare):
            self._end_paragraph()
            if bare.lower() == "#+end_quote":
                builder.end("blockquote")
        elif bare.startswith(": "):
            self._end_paragraph()
            builder.add("pre", bare[2:])
        elif formula := re.fullmatch(r"\\\[(.+)\\\]|\$\$(.+)\$\$", bare):
            self._end_paragraph()
            builder.formula(formula[1] or formula[2], own_line=True)
        elif footnote := _FOOTNOTE.fullmatch(line):
            self._end_paragraph()
            self._element("footnote", footnote[1])
        elif item := _ITEM.fullmatch(line):
            self._end_paragraph()
            self._lists.item(len(item[1]), item[2])
            self._paragraph.append(item[3].replace(" :: ", ": ", 1))
        else:
            if self._rows or (self._lists.is_open and not line[0].isspace()):
                self._end_paragraph()
                self._lists.close()
            self._paragraph.append(bare.removesuffix("\\\\"))

    def _headline(self, level: int, text: str) -> None:
        self._end_paragraph()
        self._lists.close()
        if not 0 < self._comment_level < level:
            self._comment_level = level if text.startswith("COMMENT") else 0
        if not self._comment_level:
            self._element(f"h{min(level, 6)}", _TAGS.sub("", text))

    def _block(self, kind: str, language: str) -> None:
        if kind in ("src", "example"):
            code = dedent("\n".join(self._until(f"#+end_{kind}")))
            self._builder.add("pre", code, {"class": f"language-{language}"})
        elif kind in ("", "comment", "export"):
            list(self._until(f"#+end_{kind}" if kind else ":end:"))
        elif kind == "quote":
            self._builder.start("blockquote")

    def _until(self, end: str) -> Iterator[str]:
        return takewhile(lambda line: line.strip().lower() != end, self._lines)

    def _end_paragraph(self) -> None:
        self._element("p", SOFT_BREAK.join(self._paragraph))
        if self._rows:
            self._table()
        self._paragraph, self._rows = [], []

    def _table(self) -> None:
        has_header = len(self._rows) > 2 and any(row.startswith("|-") for row in self._rows[1:3])
        self._lists.close()
        with self._builder.inside("table"):
            for number, row in enumerate(row for row in self._rows if not row.startswith("|-")):
                self._builder.start("tr")
                for cell in row.removeprefix("|").removesuffix("|").split("|"):
                    self._element("th" if has_header and not number else "td", cell)

    def _element(self, tag: str, text: str) -> None:
        with self._builder.inside(tag):
            self._inline(text)

    def _inline(self, text: str) -> None:
        builder, at = self._builder, 0
        for found in _INLINE.finditer(text):
            builder.write(text[at : found.start()])
            at, target = found.end(), (found["target"] or "").removeprefix("file:")
            if not found["label"] and re.search(r"\.(?:png|jpe?g|gif|svg|webp)$", target):
                builder.image(target)
            elif target:
                with builder.inside("a", {"href": target}):
                    self._inline(found["label"] or target)
            elif latex := found["latex"] or (found["formula"] or "").strip("$"):
                builder.formula(latex)
            elif found["shift"]:
                tag = "sup" if found["shift"] == "^" else "sub"
                builder.add(tag, found["shifted"] or found["power"])
            elif found["sign"] in _EMPHASIS:
                self._element(_EMPHASIS[found["sign"]], found["inner"])
            elif found["sign"]:
                builder.add("code", found["inner"])
            else:
                builder.write(GAP)
        builder.write(text[at:])
