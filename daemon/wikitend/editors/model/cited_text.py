"""Makes blocks of what a writer returns, with only the sentences that the evidence supports."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, islice
from textwrap import dedent

from msgspec.structs import replace

from wikitend.core.article import Cell, Failure, Prose, ProseForm
from wikitend.core.claim import Sentence, Statement
from wikitend.editors.model.reply_markdown import (
    BLOCK_MARKS,
    ENDS_IN_INSERT,
    INFERENCE,
    LABELS,
    around_code,
    form_of,
    labelled_sentences,
    labels_in,
    lines_of,
    places_of,
    unlabelled,
)
from wikitend.markdown.blocks import plain, words
from wikitend.markdown.inert import link_to
from wikitend.markdown.syntax import CODE, LINK, LIST_ITEM, POINTER, cells_of
from wikitend.text.names import name_key
from wikitend.text.secrets import mask_secrets
from wikitend.text.sentences import leads_in
from wikitend.text.support import capitalised_words, fault_in, fault_in_code, names_in, support_of
from wikitend.text.terms import terms_in

LONGEST_SENTENCE = 900
LONGEST_LABEL = 80
LONGEST_DRAWING = 1_500
MOST_HELPING, MOST_HELPED = 2, 5  # Statements for a failed sentence, and such sentences on a page.
_SHOWN_WHOLE = ("code", "formula", "image")
_DRAWN = re.compile("[←-⇿─-╿]")  # Arrows and the lines of boxes, which no command has.
_SYMBOL = re.compile("[■-➿⭐]")  # A tick or stars may be all that a cell says.
_FLAG_OR_PATH = re.compile(r"(?<!\S)(?:--?|/)[a-z]\S*")
_CALLOUT_MARK = re.compile(r"^>\s*(?:\[!\w+\]-?)?")


class CitedText:
    """Reads the texts of one page, which has these `names`.

    The writer cites `evidence` by number, and links to `pages`: paths and titles by `name_key`.
    `summaries`, by source, say who speaks, so a remark on the sources may take names from them.
    `mended` holds its replacements for sentences that have failed, by `Failure.written`.
    """

    def __init__(
        self,
        names: Sequence[str],
        evidence: Mapping[int, Statement],
        pages: Mapping[str, tuple[str, str]],
        summaries: Mapping[str, str],
        mended: Mapping[str, str],
    ) -> None:
        self._evidence = evidence
        self._pages = pages
        self._pages_by_path = {page[0]: page for page in pages.values()}  # A replacement has these.
        self._plain_links = {_link(*page) for page in pages.values()}
        self._subject = " . ".join(names)
        self._everything = " . ".join((self._subject, *map(support_of, evidence.values())))
        self._names = names_in(f"by {s.author}. {s.claim.text}" for s in evidence.values())
        self._summaries = summaries
        self._mended = mended
        self.failures: list[Failure] = []

    def blocks(self, markdown: str) -> tuple[Prose, ...]:
        """Returns the paragraphs, lists, tables and insertions of a section."""
        found: list[Prose] = []
        for text, typed in around_code(markdown):
            lines = lines_of(self._linked(mask_secrets(text)))
            introduces = typed and lines and form_of(lines[-1]) in ("paragraph", "item", "steps")
            caption = lines.pop() if introduces else ""
            for form, run in groupby(lines, form_of):
                made = [block for block in self._blocks(form, [*run]) if block.cites]
                if form and not made and found and found[-1].form == "paragraph":
                    made = [_without_lead_in(found.pop().rows[0][0])]
                found += made
            if typed:
                number, excerpt = self._located(typed)
                if not excerpt and _DRAWN.search(typed):
                    found += self._drawing(caption, dedent(mask_secrets(typed)).rstrip())
                    continue
                number = number or self._retyped(caption, typed)
                found += self._inserted(caption, number, excerpt)
                if not number and form_of(caption) == "steps":
                    return ()  # Instructions with a step left out would mislead.
        return tuple(block for block in found if block.cites)

    def one_cell(self, form: ProseForm, text: str, page: str = "", about: str = "") -> list[Prose]:
        """Returns a block of the sentences that pass the check. `about` counts as evidence."""
        cell = self.sentences(self._linked(mask_secrets(text)), about)
        return [Prose(form, ((cell,),), page)] if cell else []

    def label(self, text: str) -> str:
        """Returns a heading or a column's name, or "" if it is long or adds to the evidence."""
        text = BLOCK_MARKS.sub("", mask_secrets(plain(unlabelled(text))))
        fault = fault_in(text.lower(), self._everything + _counts_for(text), is_label=True)
        return "" if len(text) > LONGEST_LABEL or fault else text

    def _blocks(self, form: ProseForm | None, lines: list[str]) -> Iterator[Prose]:
        if form == "paragraph":
            yield Prose(form, ((self.sentences(" ".join(lines)),),))
        elif form == "item":
            items = filter(None, (self.sentences(LIST_ITEM.sub("", x, 1)) for x in lines))
            rows = tuple((item,) for item in items)
            # A list that rests on one claim stands or falls with it, and needs one mark.
            if rows[1:] and len({*(whole := Prose("list", rows)).cites}) == 1:
                yield whole
            else:
                yield from (Prose(form, (row,)) for row in rows)
        elif form == "steps":
            steps = [self.sentences(LIST_ITEM.sub("", line, 1)) for line in lines]
            if all(steps):  # Instructions with a step left out would mislead.
                yield Prose(form if steps[1:] else "item", tuple((step,) for step in steps))
        elif form == "warning":
            first, *rest = (_CALLOUT_MARK.sub("", line) for line in lines)
            told = self.sentences(" ".join(rest))
            own = self._cited(labels_in(first))
            # A title has no marks, so a line that rests on other evidence than the rest is none.
            if not rest or {x.address for x in own}.difference(*(each.cites for each in told)):
                first, told = "", self.sentences(first) + told
            yield Prose(form, (((Sentence(self.label(first), ()),),), (told,)))
        elif form == "table":
            yield self._table(lines)
        elif form == "verbatim":
            for found in filter(None, map(ENDS_IN_INSERT.fullmatch, lines)):
                yield from self._inserted(found[1], int(found[2]))

    def _located(self, typed: str) -> tuple[int, str]:
        """Finds the code that a writer has typed. Returns its statement's number and own text."""
        found = [
            (len(excerpt := said.grounds[part]), said.claim.form != "code", number, dedent(excerpt))
            for number, said in self._evidence.items()
            for part in places_of(typed, said)
        ]
        return min(found)[2:] if found else (0, "")

    def _retyped(self, caption: str, typed: str) -> int:
        """Returns the number of the code that a caption cites, if it has all that was typed."""
        cited = self._cited(labels_in(caption))
        having = (
            number
            for number, said in self._evidence.items()
            if said in cited and said.claim.form == "code"
            if not fault_in_code([typed], said.grounds)
        )
        return next(having, 0)

    def _inserted(self, line: str, number: int, excerpt: str = "") -> Iterator[Prose]:
        """Yields code, a formula or an image, with the sentence that introduces it."""
        before = LIST_ITEM.sub("", line).strip()
        if not (said := self._evidence.get(number)):
            self.failures.append(Failure(before, "what it introduces is in no statement", ()))
        elif said.claim.form not in _SHOWN_WHOLE and leads_in(unlabelled(before)):
            excerpt = excerpt or said.grounds  # Such as a formula that its source has as text.
        told = self.sentences(f"{before}[{number}]" if said else before)
        if not said or not (excerpt or said.claim.form in _SHOWN_WHOLE):
            yield _without_lead_in(told)
            return
        last = told[-1] if told and said.address in told[-1].cites else Sentence("", ())
        caption = replace(last, cites=tuple(dict.fromkeys((said.address, *last.cites))))
        yield Prose("paragraph", ((tuple(each for each in told if each is not last),),))
        yield Prose("verbatim", (((caption,),),), excerpt=excerpt)

    def _drawing(self, caption: str, drawn: str) -> Iterator[Prose]:
        """Yields a writer's diagram, as an inference from what the sentence before it cites."""
        *before, last = told = self.sentences(LIST_ITEM.sub("", caption)) or (Sentence("", ()),)
        cited = [said for said in self._evidence.values() if said.address in last.cites]
        support = " . ".join((*map(support_of, cited), self._subject))
        labels = _DRAWN.sub(" | ", drawn).replace("\n", " | ")
        fault = fault_in(labels, support, self._names, is_label=True)
        folders = support.replace("/", " /")  # A tree shows a path one folder at a time.
        fault = fault or fault_in_code(_FLAG_OR_PATH.findall(labels), f"{support} {folders}")
        if fault or not cited or len(drawn) > LONGEST_DRAWING:
            self.failures.append(Failure(drawn, fault or "it is too long, or cites nothing", ()))
            yield _without_lead_in(told)
        else:
            yield Prose("paragraph", ((tuple(before),),))
            yield Prose("verbatim", (((replace(last, is_inference=True),),),), excerpt=drawn)

    def _linked(self, markdown: str) -> str:
        """Points each link at its page's path. A link to anything else leaves its words."""

        def resolved(found: re.Match[str]) -> str:
            if found[0].startswith("`"):
                return found[0]
            title, _, shown = found[0].lstrip("![").split("]")[0].replace("\\|", "|").partition("|")
            page = self._pages.get(name_key(title)) or self._pages_by_path.get(f"{title}.md")
            shown = shown or title
            return _link(page[0], shown) if page else shown

        return re.sub(rf"{CODE}|!?{LINK}", resolved, markdown)

    def _titles_in(self, text: str, support: str) -> Iterator[str]:
        """Yields the titles that a sentence links to, where its evidence has a part of them."""
        for path, title in self._pages.values():
            is_linked = f"[[{path.removesuffix('.md')}\\|" in text
            if is_linked and not {*terms_in(title)}.isdisjoint(terms_in(support)):
                yield title

    def _table(self, lines: list[str]) -> Prose:
        header, *rows = [cells_of(x.rstrip("| ") + " |") for x in lines if words(x)] or [[]]
        kept: list[tuple[Cell, ...]] = []
        for row in rows:
            name, *rest = (row + [""] * len(header))[: len(header)] or [""]
            if re.search(LABELS, name):
                first = self.sentences(name, is_label=True)
            else:  # It is held to the evidence of its row, with which it stands or falls.
                labels = labels_in("".join(rest))
                named = self.sentences(name + labels, is_label=True)
                first = tuple(replace(each, cites=()) for each in named)
            of_row = labels_in("".join(rest[-1:]))
            rest = [cell if re.search(LABELS, cell) else cell + of_row for cell in rest]
            cells = [self.sentences(cell, plain(name), is_label=True) for cell in rest]
            if first and any(each.cites for cell in (first, *cells) for each in cell):
                kept.append((first, *cells))
        by_address = {said.address: said.path for said in self._evidence.values()}
        sources = [{by_address[a] for cell in row for x in cell for a in x.cites} for row in kept]
        names = tuple((self._column_name(name, sources),) for name in header)
        return Prose("table", (names, *kept))

    def _column_name(self, written: str, sources_of_rows: Sequence[set[str]]) -> Sentence:
        """Has a name or figure in it go with its source: by a citation, unless every row would."""
        name, cites = self.label(written), []
        for word in name.split():
            if fault_in(word, self._subject + _counts_for(word), self._names, is_label=True):
                having = [
                    said
                    for said in self._evidence.values()
                    if not fault_in(word, support_of(said), self._names, is_label=True)
                ]
                if any(row.isdisjoint(said.path for said in having) for row in sources_of_rows):
                    cites += [said.address for said in having[:1]]
        return Sentence(name, tuple(dict.fromkeys(cites)))

    def sentences(self, markdown: str, about: str = "", is_label: bool = False) -> Cell:
        """Returns the sentences that pass the check, or whose replacements do."""
        kept: list[Sentence] = []
        follows_one = False  # Without the sentence before it, a pointer says nothing.
        for text, labels in labelled_sentences(markdown, is_label):
            written = text + labels
            mended = self._mended.get(written, "")
            mended = mended and self._linked(mask_secrets(mended))
            for each, own in labelled_sentences(mended, is_label) if mended else [(text, labels)]:
                outcome = self._checked(each, own or labels, about, is_label)
                if isinstance(outcome, Sentence):
                    kept += [outcome] * (follows_one or is_label or not each.startswith("→"))
                elif outcome:
                    helping = self._helping(each, own or labels, about, is_label)
                    cited = (*self._cited(labels), *islice(helping, MOST_HELPING))
                    before = plain(kept[-1].text) if kept else ""
                    self.failures.append(Failure(written, outcome, cited, before))
                follows_one = isinstance(outcome, Sentence)
        return tuple(kept)

    def _helping(self, text: str, labels: str, about: str, is_label: bool) -> Iterator[Statement]:
        """Yields the statements that have what a sentence's own lack, the most like it first."""
        if len(self.failures) >= MOST_HELPED:
            return
        terms = {*terms_in(plain(text))}
        shared = {n: len(terms & {*terms_in(x.grounds)}) for n, x in self._evidence.items()}
        for number in sorted(shared, key=lambda number: -shared[number]):
            if not (labels or shared[number]):  # Any statement would let a bare "Yes" pass.
                return
            if isinstance(self._checked(text, f"{labels}[{number}]", about, is_label), Sentence):
                yield self._evidence[number]

    def _checked(self, text: str, labels: str, about: str, is_label: bool) -> Sentence | str:
        """Returns the sentence, or why it fails. That is "" if it has no words."""
        cited = self._cited(labels)
        is_inference = bool(INFERENCE.match(text))
        text = BLOCK_MARKS.sub("", text.lstrip("~ ") if is_inference else text)
        if not (words(said := plain(text)) or (is_label and _SYMBOL.search(said))):
            return ""
        if not cited or len(cited) < len({*re.findall(r"\d+", labels)}):
            return "it cites no statement, or one that it was not given"
        if len(text) > LONGEST_SENTENCE:
            return "it is too long"
        if re.fullmatch(POINTER, text) and {*re.findall(LINK, text)} <= self._plain_links:
            return Sentence(text, tuple(each.address for each in cited))
        summaries = (self._summaries.get(each.path, "") for each in cited if is_inference)
        speakers = (" . ".join(capitalised_words(summary)) for summary in summaries)
        support = " . ".join((*map(support_of, cited), *speakers, self._subject, about))
        support = " . ".join((support, *self._titles_in(text, support)))
        is_loose = is_inference or leads_in(said)
        support += _counts_for(said) * is_loose
        fault = fault_in(said, support, self._names, is_label or is_loose)
        fault = fault or fault_in_code(re.findall(CODE, text), support)
        return fault or Sentence(text, tuple(each.address for each in cited), is_inference)

    def _cited(self, labels: str) -> list[Statement]:
        numbers = dict.fromkeys(map(int, re.findall(r"\d+", labels)))
        return [self._evidence[number] for number in numbers if number in self._evidence]


def _without_lead_in(told: Cell) -> Prose:
    """Returns a paragraph without the sentence that introduces what has failed the check."""
    return Prose("paragraph", ((tuple(x for x in told if not leads_in(plain(x.text))),),))


def _link(path: str, shown: str) -> str:
    """Returns a link that may stand in a table's cell."""
    return link_to(path, shown).replace("|", r"\|")


def _counts_for(text: str) -> str:
    """Returns the counts that a heading or a remark may spell out, as "Three remedies" does."""
    return "" if re.search(r"\b\d", text) else " . 2 . 3 . 4 . 5 . 6 . 7 . 8 . 9 . 10"
