"""Checks a model's answer line by line, and writes the lines as text, as a page or as slides."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from posixpath import relpath
from typing import Literal
from urllib.parse import quote

from wikitend.app.ask.items import EvidenceItem
from wikitend.core import layout
from wikitend.core.claim import Statement
from wikitend.markdown.blocks import Piece, plain, words
from wikitend.markdown.inert import inert, label, linkable
from wikitend.markdown.links import links_in
from wikitend.pages.answer_page import RULE, as_block, row
from wikitend.pages.citations import Citing, cite, passage_link
from wikitend.text.figures import unsupported_figures
from wikitend.text.secrets import mask_secrets
from wikitend.text.support import fault_in, names_in

# sentence: it continues the paragraph above. note: a remark that needs no evidence.
Kind = Literal["heading", "paragraph", "sentence", "item", "head", "row", "note"]
GAP = "?"  # Opens a line that says what the evidence lacks.
LONGEST_LABEL = 120
LONGEST_REMARK = 300
_LABELS = re.compile(r"((?:\s*\[\d{1,4}(?:\s*,\s*\d{1,4})*\])+)([.!?;,:。]*)")
_ITEM = re.compile(r"(?:[-*+]|\d{1,2}[.)])\s+")


@dataclass(frozen=True)
class CitedSpan:
    text: str  # Plain.
    cites: tuple[EvidenceItem, ...] = ()

    def written(self, citing: Citing | None) -> str:
        """Returns it in Markdown, with footnotes if `citing` is given and else with links."""
        cited = list(dict.fromkeys(each.said for each in self.cites))
        rivals = [rival for each in self.cites for rival in each.rivals if rival not in cited]
        marks = citing.answer(cited, rivals, self.text) if citing else _links(cited, rivals)
        return inert(self.text) + marks


@dataclass(frozen=True)
class Line:
    kind: Kind
    cells: tuple[tuple[CitedSpan, ...], ...]  # One, but in a table.

    @property
    def cites(self) -> list[EvidenceItem]:
        return [each for cell in self.cells for span in cell for each in span.cites]

    def written(self, citing: Citing | None) -> str:
        cells = [" ".join(span.written(citing) for span in cell) for cell in self.cells]
        if self.kind == "head":
            return f"{row(cells)}\n{row(['---'] * len(cells))}"
        forms = {"heading": "## {}", "item": "- {}", "note": "*{}*"}
        return row(cells) if self.kind == "row" else forms.get(self.kind, "{}").format(cells[0])


def line_of(kind: Kind, text: str, *cites: EvidenceItem) -> Line:
    return Line(kind, ((CitedSpan(text, cites),),))


def _links(cited: Sequence[Statement], rivals: Sequence[Statement]) -> str:
    """Cites a claim by a link to its block, and a passage by one to its page."""
    claims = [said for said in cited if said.id]
    links = [*{s.path: passage_link(s) for s in cited if not s.id and linkable(s.path)}.values()]
    if claims:
        links.append(cite(claims, rivals).removeprefix(" (").removesuffix(")"))
    return f" ({', '.join(links)})" if links else ""


class Lines(list[Line]):
    """Hands each line on as it is added, with the space that belongs before it."""

    def __init__(
        self, on_text: Callable[[str], object] | None = None, citing: Citing | None = None
    ) -> None:
        self._citing = citing
        self.text = ""
        self._on_text = on_text

    def add(self, line: Line) -> None:
        piece = self._gap_before(line) + line.written(self._citing)
        self.append(line)
        self.text += piece
        if self._on_text:
            self._on_text(piece)

    def _gap_before(self, line: Line) -> str:
        if not self:
            return ""
        if line.kind == "sentence":
            return " "
        same_list = line.kind == self[-1].kind == "item"
        return "\n" if same_list or line.kind == "row" else "\n\n"


def page_pieces(answer: Lines, citing: Citing) -> Iterator[Piece]:
    noted = Lines(citing=citing)
    for each in answer:
        noted.add(each)
    for line in filter(None, noted.text.split("\n")):
        if line.startswith(("## ", "| ")):
            yield Piece(line)
        else:
            yield as_block(line.removeprefix("- "), bullet=line.startswith("- "))


def slide_pieces(question: str, answer: Lines) -> Iterator[Piece]:
    """Lays an answer out as slides, without block ids, wikilinks or footnotes: Marp has none."""
    paths = {
        said.path.removesuffix(".md"): said.path
        for line in answer
        for each in line.cites
        for said in (each.said, *each.rivals)
    }
    yield Piece(f"# {inert(question)}")
    lines = list(filter(None, answer.text.split("\n")))
    for line in lines if lines[0].startswith("## ") else ["## In short", *lines]:
        if line.startswith("## "):
            yield Piece(RULE)
        for link in reversed(links_in("", line)):
            file = quote(relpath(paths.get(link.target, link.target), layout.SYNTHESES))
            place = f"#{link.subpath}" if link.subpath else ""
            line = f"{line[: link.start]}[{label(link.label)}]({file}{place}){line[link.end :]}"
        yield Piece(line)


class Checker:
    """Adds each checked line of the model's to `lines`, and counts those that it drops."""

    def __init__(self, question: str, evidence: Sequence[EvidenceItem], lines: Lines) -> None:
        """The model cites `evidence` by its place, from 1."""
        self.dropped = 0
        self._evidence = evidence
        self._lines = lines
        self._unfinished = ""
        # A heading or table head, until something is under it.
        self._waiting: dict[Kind, Line] = {}
        self._columns = 0  # Of the table being read.
        self._in_paragraph = False
        # Headings and the edges of tables cite nothing, so they may only repeat figures.
        self._context = " . ".join((question, *(item.support for item in evidence)))
        self._names = names_in(item.text for item in evidence)

    def feed(self, text: str) -> None:
        *finished, self._unfinished = (self._unfinished + text).split("\n")
        for line in finished:
            self._read(mask_secrets(line).strip())

    def _read(self, line: str) -> None:
        if line.startswith("|"):
            return self._read_row([c.strip() for c in re.split(r"(?<!\\)\|", line.strip("|"))])
        self._columns = 0
        self._waiting.pop("head", None)
        if not words(line):
            self._in_paragraph = False
        elif line.startswith("#"):
            self._in_paragraph = False
            if heading := self._uncited(line.lstrip("# "), LONGEST_LABEL):
                self._waiting["heading"] = line_of("heading", heading)
        elif line.startswith(GAP):
            if remark := self._uncited(line.lstrip(GAP), LONGEST_REMARK):
                self._add(line_of("note", remark))
        elif item := _ITEM.match(line):
            if spans := self._spans(line[item.end() :]):
                self._add(Line("item", (spans,)))
        elif spans := self._spans(line):
            self._add(Line("sentence" if self._in_paragraph else "paragraph", (spans,)))
        return None

    def _read_row(self, cells: list[str]) -> None:
        def uncited(cell: str) -> tuple[CitedSpan, ...]:
            return (CitedSpan(self._uncited(cell, LONGEST_LABEL)),)

        if not any(map(words, cells)):
            return
        if not self._columns:
            self._columns = len(cells)
            self._waiting["head"] = Line("head", tuple(map(uncited, cells)))
            return
        first, *rest = (cells + [""] * self._columns)[: self._columns]
        named = self._spans(first, in_table=True) if _LABELS.search(first) else uncited(first)
        line = Line("row", (named, *(self._spans(cell, in_table=True) for cell in rest)))
        if line.cites:
            self._add(line)

    def _add(self, line: Line) -> None:
        for each in (*self._waiting.values(), line):
            self._lines.add(each)
        self._waiting.clear()
        self._in_paragraph = line.kind in ("paragraph", "sentence")

    def _uncited(self, markdown: str, longest: int) -> str:
        text = plain(_LABELS.sub(r"\2", markdown))
        if len(text) <= longest and not unsupported_figures(text, self._context):
            return text
        self.dropped += 1
        return ""

    def _is_borne_out(self, text: str, cites: Sequence[EvidenceItem], in_table: bool) -> bool:
        support = " . ".join(item.support for item in cites)
        return bool(words(text)) and not fault_in(text, support, self._names, is_label=in_table)

    def _spans(self, markdown: str, in_table: bool = False) -> tuple[CitedSpan, ...]:
        *parts, rest = _LABELS.split(markdown)
        if words(rest):  # It cites nothing.
            self.dropped += 1
        spans = []
        for text, labels, stop in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            numbers = dict.fromkeys(map(int, re.findall(r"\d+", labels)))
            cites = tuple(self._evidence[n - 1] for n in numbers if 0 < n <= len(self._evidence))
            text = plain(text)
            if len(cites) == len(numbers) and self._is_borne_out(text, cites, in_table):
                spans.append(CitedSpan(text + stop if text[-1].isalnum() else text, cites))
            else:
                self.dropped += 1
        # Half a sentence may mean something else.
        whole = len(spans) == len(parts) // 3 and not words(rest)
        return tuple(spans) if whole or all(s.text[-1] in ".!?。" for s in spans) else ()
