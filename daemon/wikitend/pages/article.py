"""Puts a model's article on a page, and reads the standing one back for its next revision."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import pairwise, zip_longest

from msgspec.structs import replace

from wikitend.core import kinds
from wikitend.core.article import INSERTED, Cell, Prose, Section, SectionRole, StandingSection
from wikitend.core.claim import Sentence, Statement
from wikitend.core.layout import stem
from wikitend.markdown.agent_text import inline
from wikitend.markdown.blocks import Piece, new_address, plain, uncited, words
from wikitend.markdown.inert import inert, link_to
from wikitend.markdown.links import Resolver, read_link
from wikitend.markdown.splice import Page, Wanted
from wikitend.markdown.syntax import CITATIONS, CODE, LINK, LIST_ITEM, MARK, marks_in, table_row
from wikitend.pages.citations import Citing, titled
from wikitend.pages.claim_block import shown
from wikitend.pages.dossier import MORE_FACTS
from wikitend.pages.language import Language
from wikitend.pages.prose import EMPTY_CELL, kept_sentences
from wikitend.text.names import name_key

RELATED, SOURCES = "Related", "Sources"
CLOSING_SECTIONS: dict[SectionRole, str] = {
    "differences": "Where sources differ",
    "connections": "Connections",
    "questions": "Open questions",
    "asides": SOURCES,
}
AFTER_THE_BODY = tuple(name for name in CLOSING_SECTIONS.values() if name != SOURCES)
_ENDS = (*AFTER_THE_BODY, MORE_FACTS, RELATED, SOURCES)
_CODE_OR_ITALICS = re.compile(rf"({CODE})|(?<![\\*])\*(?!\*)")
# A whole sentence in italics, which may hold bold words.
_INFERRED = re.compile(
    r"(?<![^\s\]。！？])\*(?=\*\*|[^\s*])((?:\*\*|[^*\n])*?[.!?。！？”\"](?:\*\*)?)\*(?!\*)"
)
_KINDS = {"connection": kinds.CONNECTION, "question": kinds.QUESTION}


class ArticleWriter:
    """Writes checked sections to a page. `statements` holds the evidence that may be cited."""

    def __init__(
        self,
        page: Page,
        language: Language,
        statements: Mapping[str, Statement],
        title_of: Callable[[str], str],
        resolve: Resolver,
    ) -> None:
        self._page = page
        self._language = language
        self._citing = Citing(page.footnotes, language)
        self._statements = statements
        self._title_of = title_of
        self._resolve = resolve

    def put(
        self,
        sections: Sequence[Section],
        replaces_all: bool,
        removed: Collection[str] = (),
        linked: Collection[str] = (),
        ends: Sequence[str] = _ENDS,
    ) -> None:
        """Puts each section in place of our prose under its heading.

        A block that the user has reworded stays, and so does one whose address is `linked` to.
        `ends` are the headings that follow the body, in their order.
        """
        page = self._page
        standing = {_heading_key(piece.heading): piece.heading for piece in page.pieces[1:]}
        wanted: list[Wanted] = []
        dropped: set[str] = set()
        for section in sections:
            heading = self._heading(section)
            headings = (standing.get(_heading_key(heading), heading),) if heading else ()
            dropped.update(() if section.blocks else headings)
            wanted += filter(None, (self._block(prose, headings) for prose in section.blocks))
        if not wanted:
            return
        rewritten = {"".join(block.headings) for block in wanted} | dropped
        spent = [
            (heading, piece)
            for heading, piece in page.headed()
            if piece.kind in kinds.WRITTEN
            and piece.address not in linked
            and (replaces_all or heading in rewritten)
        ]
        page.remove([piece for _, piece in spent].__contains__)
        if replaces_all:
            page.drop_empty_headings([heading for heading, _ in spent if heading])
        taken = {*removed, *(piece.address for piece in page.blocks(kinds.WRITTEN))}
        wanted = [
            block for block in {b.address: b for b in wanted}.values() if block.address not in taken
        ]
        order = [Wanted("", "", (f"## {inert(self._language.say(name))}",)) for name in ends]
        for at, block in enumerate(wanted):
            place = next((n for n, end in enumerate(order) if end.headings == block.headings), -1)
            page.insert(block, wanted[:at], [*wanted[at + 1 :], *order[place + 1 :]])
        page.drop_empty_headings([heading for heading, _ in spent if heading])

    def _heading(self, section: Section) -> str:
        closing = CLOSING_SECTIONS.get(section.role)
        name = self._language.say(closing) if closing else section.heading
        return name and f"## {inert(name)}"

    def _block(self, prose: Prose, headings: tuple[str, ...]) -> Wanted | None:
        if not (body := self._body(prose)):
            return None
        identity = prose.page or words(plain(body))
        address = new_address(_KINDS.get(prose.form, kinds.PARAGRAPH), identity)
        return Wanted(address, body, headings, bullet=prose.form in ("item", *_KINDS))

    def _body(self, prose: Prose) -> str:
        """Returns a block's Markdown, without what has lost its evidence since it was written."""
        if prose.form == "verbatim":
            return self._inserted(prose.rows[0][0][0], prose.excerpt)
        if prose.page and not self._resolve(prose.page):
            return ""
        rows = [self._row(row) for row in prose.rows]
        if prose.form == "table":
            # A pipe ends its cell even in code, and would set the rest of that free.
            header, *rest = ([re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in row] for row in rows)
            cited = [[c or EMPTY_CELL for c in r] for r in rest if any(map(CITATIONS.search, r))]
            return (
                "\n".join(map(table_row, [header, ["---"] * len(header), *cited])) if cited else ""
            )
        cells = [cell for (cell,) in rows]
        if prose.form == "warning":
            return cells[1] and f"> [!warning] {cells[0]}".rstrip() + f"\n> {cells[1]}"
        if not all(cells):
            return ""
        if prose.form == "asides":
            return f"> [!quote]- {inert(self._language.say('Also in the sources'))}\n> {cells[0]}"
        if prose.form == "list":
            return "\n".join(f"- {item}" for item in _sharing_marks(cells))
        if prose.form == "steps":
            return "\n".join(f"{n}. {step}" for n, step in enumerate(_sharing_marks(cells), 1))
        link = f"{link_to(prose.page, self._title_of(prose.page))}: " if prose.page else ""
        return link + cells[0]

    def _inserted(self, caption: Sentence, excerpt: str) -> str:
        """Returns code, a formula or an image as its source has it, under the writer's words."""
        if not all(address in self._statements for address in caption.cites):
            return ""
        said, *others = (self._statements[address] for address in caption.cites)
        marks = self._citing.fact([said]) + self._citing.prose(others)
        copy = replace(said.claim, context="")
        copy = replace(copy, text=excerpt, form="code", image="") if excerpt else copy
        if not caption.text:
            return shown(replace(copy, context=said.claim.context or titled(said)), marks)
        words = self._markdown(caption)
        return f"{words} {shown(copy, marks)}" if copy.image else f"{words}{marks}{shown(copy)}"

    def _row(self, row: Sequence[Cell]) -> list[str]:
        """Returns a row's cells. The last has all the marks if they share a source or evidence."""
        known = self._statements
        row = [tuple(x for x in cell if all(a in known for a in x.cites)) for cell in row]
        cites = tuple(dict.fromkeys(a for cell in row for each in cell for a in each.cites))
        is_alike = len({frozenset(x.cites) for cell in row for x in cell if x.cites}) == 1
        if row[1:] and (is_alike or len({known[address].path for address in cites}) == 1):
            row = [tuple(replace(x, cites=()) for x in cell) for cell in row]
            *cells, last = map(self._cell, row)
            return [*cells, (last or EMPTY_CELL) + self._marks(cites)]
        return list(map(self._cell, row))

    def _cell(self, cell: Cell) -> str:
        """Joins sentences. Neighbours with the same evidence share their marks."""
        text = ""
        for sentence, following in zip_longest(cell, cell[1:]):
            is_spaced = text and not re.search(r"[。！？]\*?(?:\[\^\d+\])*$", text)
            text += " " * bool(is_spaced) + self._markdown(sentence)
            ours, theirs = {*sentence.cites}, {*(following.cites if following else ())}
            is_bold_lead = re.fullmatch(r"\*\*[^*]+\*\*", sentence.text)
            if not (ours == theirs or (is_bold_lead and ours < theirs)):
                text += self._marks(sentence.cites)
        return text

    def _marks(self, cites: Sequence[str]) -> str:
        return self._citing.prose(self._statements[address] for address in cites)

    def _markdown(self, sentence: Sentence) -> str:
        """Returns a sentence with its emphasis, code and links, and nothing else that could act."""
        text = sentence.text
        text = _CODE_OR_ITALICS.sub(r"\1", text) if sentence.is_inference else text
        # The word in front keeps the sentence from opening a list, a quotation or a table.
        text = inline(f"A {text}", self._resolve, with_pipes=True).removeprefix("A").strip()
        if LIST_ITEM.match(text) or text[:1] in "->=~|":
            text = inert(plain(text))
        return f"*{text}*" if sentence.is_inference else text


def _sharing_marks(steps: Sequence[str]) -> Iterator[str]:
    """Leaves out the marks that the next line has too. The lines stand or fall together."""
    for step, following in zip_longest(steps, steps[1:], fillvalue=""):
        is_same = len(marks := CITATIONS.findall(step)) == 1 and marks == CITATIONS.findall(
            following
        )
        yield uncited(step) if is_same else step


def renumbered(text: str) -> str:
    """Numbers a page's footnotes from 1 in reading order, unless the user's words have any."""
    pieces = Page(text).pieces
    if any(not piece.ours and (piece.label or marks_in(piece.text)) for piece in pieces):
        return text
    used = dict.fromkeys(x for piece in pieces if not piece.label for x in marks_in(piece.text))
    numbers = {label: number for number, label in enumerate(used, 1)}
    notes = [piece for piece in pieces if piece.label]
    if {note.label for note in notes} != numbers.keys():
        return text
    in_order = iter(sorted(notes, key=lambda note: numbers[note.label]))
    # Piece by piece, or a fence inside code would make the prose after it pass for code.
    return "".join(
        MARK.sub(lambda mark: f"[^{numbers[mark[1]]}]" if mark[1] in numbers else mark[0], x.text)
        for x in (next(in_order) if piece.label else piece for piece in pieces)
    )


def _heading_key(heading: str) -> str:
    return name_key(plain(heading.lstrip("# ")))


def standing_sections(
    page: Page,
    language: Language,
    may_cite: Callable[[str], bool],
    may_show: Callable[[str], bool],
    linked: Collection[str] = (),
    titles: Mapping[str, str] = {},
) -> list[StandingSection]:
    """Reads a page's prose and the user's words, as far as a model may see them.

    `may_cite` is asked about each address, and `may_show` about plain text. Links stay links if
    they lead to the pages of these `titles`, which are by path.
    """
    roles = {
        name_key(w): role
        for role, name in CLOSING_SECTIONS.items()
        for w in language.spellings(name)
    }
    ours: dict[str, list[tuple[Sentence, ...]]] = {}
    theirs: dict[str, list[str]] = {}
    heading = ""
    for piece in page.pieces[1:]:
        if piece.heading:
            name = "" if piece.heading.startswith("# ") else plain(piece.heading.lstrip("# "))
            heading = name if not name or may_show(name) else heading  # It may be a private title.
        elif piece.kind in kinds.WRITTEN and piece.ours and piece.address not in linked:
            ours.setdefault(heading, []).extend(_lines(page, piece, may_cite, may_show, titles))
        elif piece.kind in kinds.WRITTEN or not (piece.ours or piece.label):
            said = plain(piece.body or piece.text)
            if (
                words(said)
                and all(map(may_cite, page.footnotes.cited(piece.text)))
                and may_show(said)
            ):
                ours.setdefault(heading, [])
                theirs.setdefault(heading, []).append(said)
    return [
        StandingSection(
            roles.get(name_key(name), "body") if name else "lead",
            name,
            tuple(lines),
            tuple(theirs.get(name, ())),
        )
        for name, lines in ours.items()
        if lines or name in theirs
    ]


def _lines(
    page: Page,
    piece: Piece,
    may_cite: Callable[[str], bool],
    may_show: Callable[[str], bool],
    titles: Mapping[str, str],
) -> Iterator[tuple[Sentence, ...]]:
    """Yields each line of a block of ours, cut after each run of citations."""
    body = kept_sentences(piece, lambda text: all(map(may_cite, page.footnotes.cited(text))))
    if re.search(LINK, body) and not may_show(plain(body)):  # It may name a private page.
        return
    if re.search(r"(?m)^(?:```|\$\$)|!\[\[", body):
        caption = uncited(_as_typed(body.partition("\n")[0].partition("![[")[0], titles)).strip()
        cited, below = tuple(page.footnotes.cited(body)), body.partition("\n")[2]
        if below.startswith("```"):
            yield Sentence(caption, cited), Sentence(f"\n{below}", ())
        elif cited:
            yield (Sentence(f"{caption} {INSERTED}", cited[:1]),)
        return
    body = re.sub(r"^> \[!quote\].*\n> |(?<=^> )\[!warning\] ?", "", body)
    body = _as_typed(body, titles)
    for line in (
        (piece.marker + body).splitlines()
        if piece.is_compound
        else [piece.marker + body] * bool(body)
    ):
        ends = [0, *(found.end() for found in CITATIONS.finditer(line)), len(line)]
        spans = (line[start:end] for start, end in pairwise(ends))
        yield tuple(Sentence(uncited(span), tuple(page.footnotes.cited(span))) for span in spans)


def _as_typed(markdown: str, titles: Mapping[str, str]) -> str:
    """Returns prose with its links and inferences as a writer would give them."""
    return _INFERRED.sub(r"~\1", re.sub(LINK, lambda link: _as_written(link[0], titles), markdown))


def _as_written(markdown: str, titles: Mapping[str, str]) -> str:
    """Returns a link as a writer would give it, or only its words."""
    if not (link := read_link(markdown)):
        return markdown
    label, title = link.label or stem(link.target), titles.get(f"{link.target}.md")
    return label if not title else f"[[{title}]]" if label == title else f"[[{title}|{label}]]"
