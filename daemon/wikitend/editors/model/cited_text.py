"""Reads the Markdown that a writer returns, and keeps the sentences that the evidence supports."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, islice
from textwrap import dedent

from msgspec.structs import replace

from wikitend.core.article import Cell, Failure, Prose, ProseForm
from wikitend.core.claim import Sentence, Statement
from wikitend.markdown.blocks import plain, words
from wikitend.markdown.inert import link_to
from wikitend.markdown.syntax import CODE, LINK, LIST_ITEM, cells_of
from wikitend.text.names import name_key
from wikitend.text.secrets import mask_secrets
from wikitend.text.sentences import leads_in, split_sentences
from wikitend.text.support import fault_in, fault_in_code, names_in, support_of
from wikitend.text.terms import terms_in

# A tilde opens a sentence that the writer has concluded. Before a figure it means "about".
_INFERENCE = re.compile(r"~(?![$€£¥]?\d)")
_INFERENCE_AFTER_LABEL = re.compile(rf"~?(\*\*[^*\n]+\*\*[:：]?[ \t]*){_INFERENCE.pattern}")
LONGEST_SENTENCE = 900
LONGEST_LABEL = 80
MOST_HELPING, MOST_HELPED = 2, 5  # Statements for a failed sentence, and such sentences on a page.
_LABELS = r"(?:\s{0,8}\[\^?\d{1,4}(?:\s*,\s*\d{1,4})*\])+"
_CODE_OR_LABELS = re.compile(rf"{CODE}|({_LABELS})", re.DOTALL)
_ENDS_IN_INSERT = re.compile(rf"(.*?)\{{(\d{{1,4}})(?::(\d{{1,4}}):(\d{{1,4}}))?\}}(?:{_LABELS})?")
_TYPED_CODE = re.compile(rf"(?ms)\s*^[ \t]*(```+|~~~+)[^\n]*\n(.*?)(?:^[ \t]*\1(?:{_LABELS})?|\Z)")
_BREAK_BEFORE_INSERT = re.compile(rf"([:：](?:{_LABELS})?)\s+(?=\{{\d)")
# It is given the labels of what it introduces.
_BARE_LEAD_IN = re.compile(
    rf"([:：]\**(?=[ \t]*\n)|[.。](?=\s*\n(?:[-|]|1\.) ))(?=[\s\S]{{0,2000}}?({_LABELS}))"
)
# Links after an arrow only point onward. They go with the sentence before them.
_POINTER = rf"→(?:[\s,、→]*{LINK})+"
_POINTER_AFTER_LABELS = re.compile(rf"({_LABELS})\s*({_POINTER})[.。]?(?=[ \t]*(?:$|\|))", re.M)
_CALLOUT_MARK = re.compile(r"^>\s*(?:\[!\w+\]-?)?")
_ENDS = re.compile(r"[.!?。！？…][\"”’»)*_]*$")


class CitedText:
    """Reads the texts of one page, which has these `names`.

    The writer cites `evidence` by number, and links to `pages`: paths and titles by `name_key`.
    `mended` holds its replacements for sentences that have failed, by `Failure.written`.
    """

    def __init__(
        self,
        names: Sequence[str],
        evidence: Mapping[int, Statement],
        pages: Mapping[str, tuple[str, str]],
        mended: Mapping[str, str],
    ) -> None:
        self._evidence = evidence
        self._pages = pages
        self._pages_by_path = {page[0]: page for page in pages.values()}  # A replacement has these.
        self._plain_links = {_link(*page) for page in pages.values()}
        self._subject = " . ".join(names)
        self._everything = " . ".join((self._subject, *map(support_of, evidence.values())))
        self._names = names_in(f"by {s.author}. {s.claim.text}" for s in evidence.values())
        self._mended = mended
        self.failures: list[Failure] = []

    def blocks(self, markdown: str) -> tuple[Prose, ...]:
        """Returns the paragraphs, lists, tables and insertions of a section."""
        markdown = _INFERENCE_AFTER_LABEL.sub(r"~\1", markdown)
        markdown = _TYPED_CODE.sub(lambda code: self._located(code[2]), markdown)
        markdown = _BREAK_BEFORE_INSERT.sub(r"\1 ", self._linked(mask_secrets(markdown)))
        markdown = _POINTER_AFTER_LABELS.sub(r"\1 \2\1", markdown)
        lines = map(str.strip, _BARE_LEAD_IN.sub(r"\1\2", markdown).splitlines())
        found = (
            block for form, run in groupby(lines, _form) for block in self._blocks(form, [*run])
        )
        return tuple(block for block in found if block.cites)

    def one_cell(self, form: ProseForm, text: str, page: str = "", about: str = "") -> list[Prose]:
        """Returns a block of the sentences that pass the check. `about` counts as evidence."""
        cell = self.sentences(self._linked(mask_secrets(text)), about)
        return [Prose(form, ((cell,),), page)] if cell else []

    def label(self, text: str) -> str:
        """Returns a heading or a column's name, or "" if it is long or adds to the evidence."""
        text = mask_secrets(plain(_unlabelled(text))).strip("# ")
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
            own = self._cited("".join(re.findall(_LABELS, first)))
            # A title has no marks, so a line that rests on other evidence than the rest is none.
            if not rest or {x.address for x in own}.difference(*(each.cites for each in told)):
                first, told = "", self.sentences(first) + told
            yield Prose(form, (((Sentence(self.label(first), ()),),), (told,)))
        elif form == "table":
            yield self._table(lines)
        elif form == "verbatim":
            for found in filter(None, map(_ENDS_IN_INSERT.fullmatch, lines)):
                part = slice(int(found[3]), int(found[4])) if found[3] else None
                yield from self._inserted(LIST_ITEM.sub("", found[1], 1).strip(), found[2], part)

    def _located(self, typed: str) -> str:
        """Returns the insertion of the evidence that a writer has typed out as code.

        What is shown is then the source's own text, with any lines that the writer skipped.
        """
        found = [
            (part.stop - part.start, said.claim.form != "code", number, part)
            for number, said in self._evidence.items()
            for part in _places_of(typed, said)
        ]
        *_, number, part = min(found, default=(0, slice(0, 0)))
        return f" {{{number}:{part.start}:{part.stop}}}\n"

    def _inserted(self, before: str, number: str, part: slice | None) -> Iterator[Prose]:
        """Yields code, a formula or an image, with the sentence that introduces it."""
        if not (said := self._evidence.get(int(number))):
            self.failures.append(Failure(before, "what it introduces is in no statement", ()))
        told = self.sentences(f"{before}[{number}]" if said else before)
        if not said or not (part or said.claim.form in ("code", "formula", "image")):
            yield Prose("paragraph", ((tuple(x for x in told if not leads_in(x.text)),),))
            return
        last = told[-1] if told and said.address in told[-1].cites else Sentence("", ())
        caption = replace(last, cites=tuple(dict.fromkeys((said.address, *last.cites))))
        yield Prose("paragraph", ((tuple(each for each in told if each is not last),),))
        yield Prose(
            "verbatim", (((caption,),),), excerpt=dedent(said.grounds[part]) if part else ""
        )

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
        kept: list[tuple[Cell, ...]] = [tuple((Sentence(self.label(name), ()),) for name in header)]
        for row in rows:
            name, *rest = (row + [""] * len(header))[: len(header)] or [""]
            if re.search(_LABELS, name):
                first = self.sentences(name, is_label=True)
            else:  # It is held to the evidence of its row, with which it stands or falls.
                labels = "".join(re.findall(_LABELS, "".join(rest)))
                named = self.sentences(name + labels, is_label=True)
                first = tuple(replace(each, cites=()) for each in named)
            of_row = "".join(re.findall(_LABELS, "".join(rest[-1:])))
            rest = [cell if re.search(_LABELS, cell) else cell + of_row for cell in rest]
            cells = [self.sentences(cell, plain(name), is_label=True) for cell in rest]
            if first and any(each.cites for cell in (first, *cells) for each in cell):
                kept.append((first, *cells))
        return Prose("table", tuple(kept))

    def sentences(self, markdown: str, about: str = "", is_label: bool = False) -> Cell:
        """Returns the sentences that pass the check, or whose replacements do."""
        kept = []
        for text, labels in _labelled_sentences(markdown, is_label):
            written = text + labels
            mended = self._mended.get(written, "")
            mended = mended and self._linked(mask_secrets(mended))
            for each, own in _labelled_sentences(mended, is_label) if mended else [(text, labels)]:
                outcome = self._checked(each, own or labels, about, is_label)
                if isinstance(outcome, Sentence):
                    kept.append(outcome)
                elif outcome:
                    helping = self._helping(each, own or labels, about, is_label)
                    cited = (*self._cited(labels), *islice(helping, MOST_HELPING))
                    self.failures.append(Failure(written, outcome, cited))
        return tuple(kept)

    def _helping(self, text: str, labels: str, about: str, is_label: bool) -> Iterator[Statement]:
        """Yields the statements that have what a sentence's own lack, its sources' first."""
        paths = {said.path for said in self._cited(labels)}
        if paths and len(self.failures) < MOST_HELPED:
            for number, said in sorted(
                self._evidence.items(), key=lambda x: x[1].path not in paths
            ):
                if isinstance(
                    self._checked(text, f"{labels}[{number}]", about, is_label), Sentence
                ):
                    yield said

    def _checked(self, text: str, labels: str, about: str, is_label: bool) -> Sentence | str:
        """Returns the sentence, or why it fails. That is "" if it has no words."""
        cited = self._cited(labels)
        is_inference = bool(_INFERENCE.match(text))
        text = text.lstrip("~#> " if is_inference else "#> ")
        if not words(said := plain(text)):
            return ""
        if not cited or len(cited) < len({*re.findall(r"\d+", labels)}):
            return "it cites no statement, or one that it was not given"
        if len(text) > LONGEST_SENTENCE:
            return "it is too long"
        if re.fullmatch(_POINTER, text) and {*re.findall(LINK, text)} <= self._plain_links:
            return Sentence(text, tuple(each.address for each in cited))
        support = " . ".join((*map(support_of, cited), self._subject, about))
        support = " . ".join((support, *self._titles_in(text, support)))
        is_loose = is_inference or leads_in(said)
        support += _counts_for(said) * is_loose
        fault = fault_in(said, support, self._names, is_label or is_loose)
        fault = fault or fault_in_code(re.findall(CODE, text), support)
        return fault or Sentence(text, tuple(each.address for each in cited), is_inference)

    def _cited(self, labels: str) -> list[Statement]:
        numbers = dict.fromkeys(map(int, re.findall(r"\d+", labels)))
        return [self._evidence[number] for number in numbers if number in self._evidence]


def _link(path: str, shown: str) -> str:
    """Returns a link that may stand in a table's cell."""
    return link_to(path, shown).replace("|", r"\|")


def _counts_for(text: str) -> str:
    """Returns the counts that a heading or a remark may spell out, as "Three remedies" does."""
    return "" if re.search(r"\b\d", text) else " . 2 . 3 . 4 . 5 . 6 . 7 . 8 . 9 . 10"


def _unlabelled(markdown: str) -> str:
    return _CODE_OR_LABELS.sub(lambda found: "" if found[1] else found[0], markdown)


def _places_of(typed: str, said: Statement) -> Iterator[slice]:
    """Yields where code has these lines in this order, or where a quoted sentence has the one."""
    lines = [r"[ \t]+".join(map(re.escape, x.split())) for x in typed.splitlines() if x.strip()]
    if said.claim.form == "code":
        patterns = [re.compile(rf"(?m)^[ \t]*{line}(?=[ \t\r]*$)") for line in lines]
    else:
        patterns = [
            re.compile(rf"(?<![^\s`(]){x}(?=[`).,;]*(?!\S))") for x in lines * (not lines[1:])
        ]
    for first in patterns[0].finditer(said.grounds) if patterns else ():
        last: re.Match[str] | None = first
        for pattern in patterns[1:]:
            last = last and pattern.search(said.grounds, last.end())
        if last:
            yield slice(first.start(), last.end())


def _form(line: str) -> ProseForm | None:
    if not line or line.startswith("#"):
        return None
    if _ENDS_IN_INSERT.fullmatch(line):
        return "verbatim"
    if line.startswith(">"):
        return "warning"
    if LIST_ITEM.match(line):
        return "steps" if line[0].isdigit() else "item"
    return "table" if line.startswith("|") else "paragraph"


def _labelled_sentences(markdown: str, is_label: bool) -> Iterator[tuple[str, str]]:
    """Yields each sentence with all the labels that stand in it or straight after it."""
    text, labels, end = "", [], 0
    for found in _CODE_OR_LABELS.finditer(markdown):
        if found[1]:
            text += markdown[end : found.start()]
            labels.append((len(text), found[1]))
            end = found.end()
    text += markdown[end:]
    # Labels after a full stop end a sentence, whatever the splitter makes of what follows.
    cuts = {at for at, _ in labels if _ENDS.search(text[:at])} | {len(text)}
    start = 0
    for cut in sorted(cuts):
        stretch = text[start:cut]
        ends = [len(stretch)] if is_label else _sentence_ends(stretch)
        last = "".join(found for place, found in labels if place == cut)
        for end in [start + end for end in ends]:
            own = "".join(found for place, found in labels if start < place <= end)
            # Sentences that share the labels at their end are each held to all of them.
            yield " ".join(text[start:end].split()), own or last
            start = end


def _sentence_ends(text: str) -> list[int]:
    """Returns where sentences end, but not within bold text, code or a quotation."""
    ends, at = [0], 0
    for sentence in split_sentences(text)[:-1]:
        at = text.find(sentence, at) + len(sentence)
        part = text[ends[-1] : at].strip()
        is_open = part.count("`") % 2 or part.count("**") % 2 or part.count("“") > part.count("”")
        is_open = is_open or part.count("[[") > part.count("]]")
        if not (is_open or part.count('"') % 2 or re.fullmatch(r"\*\*.*\*\*", part)):
            ends.append(at)
    return [*ends[1:], len(text)]
