"""Cuts a source into passages that can stand alone, and scores how much each one tells."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from operator import eq

from msgspec import Struct

from wikitend.core.claim import ClaimForm
from wikitend.core.document import UNREAD, Block, Document
from wikitend.text.language import Lexicon, length_in_letters, lexicon_for, spaced_words
from wikitend.text.sentences import is_finished, leads_in, split_sentences

SHORT_SOURCE = 1500  # Letters. Nearly all of such a source is kept, sentence by sentence.
USELESS = -1.5  # The worth of what is only page furniture.
_SHORT, _ENOUGH, _LONGEST = 40, 170, 480  # The lengths of passages, in letters.
_SHORTEST_SENTENCE = 20
_LONGEST_LEAD_IN = 240
_LABEL = re.compile(r"([^:：.!?。,，]{2,50}?)(?::\s|：| [-–—] )")  # "Aphids: " or "Aphids - ".
_OPENING_LABEL = re.compile(
    r"((?:[^\s:：.!?。,，]{1,20}+ ?){1,4})(?::\s|：)(?![\"“「'‘])"
)  # "Myth: "
NUMBERED = re.compile(r"(?:Step \d\d?[.:]|\d\d?[.)]) \D")  # "Step 2: " or "2. ".
_ADDRESS = re.compile(r"https?://\S+")
_OPENING_NAME = re.compile(r"(?:The )?[A-Z]\S* [A-Z]")
_TIME_STAMP = re.compile(r"^\[?\d+:\d\d(?::\d\d)?\]?\W+")
_FIGURE = re.compile(r"(?<![\w.\-\[(,])(?!(?:19|20)\d\d[a-z]?[;)])\d")  # Not a citation's year.
_CLAUSE_OPENING = re.compile(r"[.,:] (\w+)")
_WORD = re.compile(r"[a-zA-Z]{2}|[^\W\d_a-zA-Z]")  # In some scripts one letter is a word.
# Each branch opens with one fixed character, which makes the search several times faster.
_NOISE = re.compile(r"https?://|d(?<!\wd)oi\b|et al\b|\\|\{|\}|=|<|>|\$|\*")
_STUTTER = re.compile(r"\b(\w{2,4}) \1 ")


class Passage(Struct, eq=False, array_like=True, gc=False):
    """A stretch of one block, word for word."""

    text: str
    form: ClaimForm = "sentence"
    context: str = ""  # Its lead-in, its label or its table's header.
    label: str = ""  # Its own label, or its row's first cell.
    leans: bool = False  # It needs a sentence that could not be joined to it.
    worth: float = 0  # About 0 for a plain sentence.
    run: int | None = None  # The same for all that is in one list or table.
    instructs: bool = False  # One of its clauses is an order.
    opens: bool = False  # It is the first under its heading.
    position: int = 0  # Of its block.
    section: str = ""  # The heading above it.

    @property
    def is_code(self) -> bool:
        return self.form in ("code", "formula")

    @property
    def stands(self) -> bool:
        """Tells whether it makes sense away from its neighbours, as "2 eggs" or a step does not."""
        is_whole = self.form == "row" or bool(self.label) or is_finished(self.text)
        is_full = self.run is None or (is_whole and length_in_letters(self.text) >= _SHORT)
        is_alone = not (self.leans or leads_in(self.text))
        return is_full and is_alone and self.form in ("sentence", "row")


def lexicon_of_source(document: Document) -> Lexicon:
    sample = (block.text[:1000] for block in document.blocks[:80] if block.kind != "code")
    return lexicon_for(" ".join(sample))


def passages_of(document: Document, language: Lexicon, most_letters: int = 0) -> list[Passage]:
    """Returns the passages of a source, or as many of its first as hold `most_letters`."""
    cutter, size = _Cutter(document, language), 0
    sizes: Counter[tuple[str, ...]] = Counter()
    for block in document.blocks:
        sizes[block.headings] += len(block.text)
    skipped = {
        each for each in sizes if not language.back_matter.isdisjoint(map(spaced_words, each))
    }
    if sum(sizes[each] for each in skipped) > 0.8 * sizes.total():
        skipped = set()  # A site's "Share" or "Contents" stands over the article itself.
    for at, block in enumerate(document.blocks):
        cutter.position, cutter.section = at, block.headings[-1] if block.headings else ""
        if block.kind == "heading" or block.headings in skipped:
            cutter.start_section()
        elif block.kind == "table":
            cutter.add_row(block)
        elif block.kind in ("code", "formula"):
            cutter.add_code(block)
        elif block.kind == "item" and length_in_letters(block.text) <= _LONGEST:
            cutter.add_item(block)
        elif block.kind in ("paragraph", "quote", "item"):
            cutter.add_sentences(block)
        if 0 < most_letters < (size := size + len(block.text)):
            ends = accumulate(len(passage.text) for passage in cutter.passages)
            del cutter.passages[bisect_right(list(ends), most_letters) :]
            break
    _weigh_speech(cutter.passages)
    return cutter.passages


def _weigh_speech(passages: list[Passage]) -> None:
    """Weighs the stretches of unpunctuated speech against each other, since all of them chatter."""
    spoken = [p for p in passages if p.run is None and not (p.is_code or is_finished(p.text))]
    if len(spoken) * 2 > len(passages) > 4:
        usual = min(0, sorted(passage.worth for passage in spoken)[len(spoken) // 2] - 0.1)
        for passage in spoken:
            passage.worth, passage.leans = passage.worth - usual, False


class _Cutter:
    """Goes through a source's blocks in order, and remembers what leads in to the next."""

    def __init__(self, document: Document, language: Lexicon) -> None:
        self.passages: list[Passage] = []
        self.position, self.section = 0, ""  # Of the block at hand.
        self._language = language
        self._is_note = document.form == "note"
        self._enough = _ENOUGH if length_in_letters(document.text) > SHORT_SOURCE else 0
        lines = [block.text for block in document.blocks if block.kind == "paragraph"]
        finished = sum(len(line) for line in lines if is_finished(line) or leads_in(line))
        self._lacks_stops = finished * 2 < sum(map(len, lines))  # As a casual post may.
        self.start_section()

    def start_section(self) -> None:
        self._lead_ins: dict[int, str] = {}  # By the depth of the list that each stands in.
        self._run: int | None = None
        self._opens = True

    def add_row(self, block: Block) -> None:
        self._run = self.position if self._run is None else self._run
        if block.cells and length_in_letters(block.text) <= _LONGEST:
            self._add(Passage(block.text, "row", " | ".join(block.header), block.cells[0]))

    def add_code(self, block: Block) -> None:
        """Keeps code or a formula only with the sentence that says what it is, and no output."""
        lead_in = self._lead_ins.pop(max(self._lead_ins, default=0), "")
        words = spaced_words(lead_in)
        is_introduced = leads_in(lead_in) or (lead_in and block.depth)
        if (
            is_introduced
            and len(block.text) <= _LONGEST
            and not self._language.outputs.search(words)
        ):
            form: ClaimForm = "code" if block.kind == "code" else "formula"
            leans = words.startswith(self._language.pointing) or len(lead_in) < _SHORTEST_SENTENCE
            self._add(Passage(block.text, form, lead_in, leans=leans))

    def add_item(self, block: Block) -> None:
        text = _one_line(block.text)
        if block.number is not None:  # A clipper may have kept the page's own number as well.
            text = text.removeprefix(f"{block.number}. ")
        self._run = self.position if self._run is None else self._run
        self._lead_ins = {d: said for d, said in self._lead_ins.items() if d < block.depth}
        lead_in = self._lead_ins.get(block.depth - 1, "")
        self._lead_ins[block.depth] = text if len(text) <= _LONGEST_LEAD_IN else ""
        if not _is_mostly_links(block):
            label = found[1] if (found := _LABEL.match(text)) else ""
            form: ClaimForm = "sentence" if block.number is None else "step"
            self._add(Passage(text, form, lead_in, label))

    def add_sentences(self, block: Block) -> None:
        text = _one_line(block.text)
        sentences = split_sentences(text)
        lead_in = sentences.pop() if sentences and leads_in(sentences[-1]) else ""
        is_title = len(text) < 60 and not is_finished(text) and block.bold == (text,)
        lead_in = text if is_title else lead_in
        self._lead_ins = {block.depth: lead_in if len(lead_in) <= _LONGEST_LEAD_IN else ""}
        self._run = None if not block.depth else self.position if self._run is None else self._run
        if _is_mostly_links(block) and not self._is_note:
            return
        if (label := _bold_label(block)) and not lead_in and length_in_letters(text) <= _LONGEST:
            self._add(Passage(text, label=label))
            return
        label = ""
        for place, (chain, leans) in enumerate(self._chains(text, sentences)):
            own = found[1] if (found := _OPENING_LABEL.match(chain)) else ""
            label = own or label
            is_whole = is_finished(chain) and not chain.split()[0].islower()
            size = length_in_letters(chain)
            is_whole = is_whole or (self._lacks_stops and size >= 2 * _SHORT)
            if size <= 1.5 * _LONGEST and (
                self._is_note or (is_whole and size >= _SHORTEST_SENTENCE)
            ):
                form: ClaimForm = "sentence" if block.number is None or place else "step"
                context = f"{label}:" if label and not own else ""
                # A paragraph's opening tells what it is about. A numbered one must leave no gap.
                worth = 0 if place else 2 if NUMBERED.match(chain) else 0.25
                self._add(Passage(chain, form, context, own, leans and not own, worth))

    def _chains(self, text: str, sentences: list[str]) -> Iterator[tuple[str, bool]]:
        """Joins each sentence to those that lean on it, and a short one to those that go on."""
        language, start, end = self._language, 0, 0
        first_leans = is_talk = False
        for sentence in sentences:
            begins = text.find(sentence, end)
            words = spaced_words(sentence)
            leans = _leans(sentence, words, language)
            was_talk, is_talk = is_talk, _is_talk(sentence, words, language)
            goes_on = leans or (
                length_in_letters(text[start:end]) < self._enough
                and not (is_talk or was_talk or first_leans or _OPENING_NAME.match(sentence))
                and not language.defining.search(words, 0, 60)
            )
            fits = length_in_letters(text[start : begins + len(sentence)]) <= _LONGEST
            if not (end and fits and goes_on and not _OPENING_LABEL.match(sentence)):
                if end:
                    yield _TIME_STAMP.sub("", text[start:end]) or text[start:end], first_leans
                start, first_leans = begins, leans
            end = begins + len(sentence)
        if end:
            yield _TIME_STAMP.sub("", text[start:end]) or text[start:end], first_leans

    def _add(self, passage: Passage) -> None:
        text, context = passage.text, passage.context
        if UNREAD in text or UNREAD in context:
            return
        if passage.is_code:  # "Let us run the following:" is no idle talk.
            passage.worth = 0.3
        elif _WORD.search(text) or _WORD.search(context):
            words = spaced_words(text)
            passage.instructs = not self._language.instructing.isdisjoint(
                _CLAUSE_OPENING.findall(f".{words}")
            )
            passage.worth += _worth(passage, words, self._language)
        else:
            return  # Figures tell nothing without a header or lead-in, as on a chart's axis.
        passage.run, passage.opens, self._opens = self._run, self._opens, False
        passage.position, passage.section = self.position, self.section
        self.passages.append(passage)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _bold_label(block: Block) -> str:
    label = block.bold[0].rstrip(":： ") if block.bold else ""
    return label if block.text.startswith((f"{label}: ", f"{label}：")) else ""


def _is_mostly_links(block: Block) -> bool:
    labels = sum(len(anchor.label) for anchor in block.anchors)
    return max(labels, sum(map(len, _ADDRESS.findall(block.text)))) > 0.6 * len(block.text)


def _leans(sentence: str, words: str, language: Lexicon) -> bool:
    comma = words.find(" , ", 0, 30)
    return (
        sentence[0] in '"“('
        or words.startswith(language.leaning)
        or (comma > 0 and words.startswith(language.pointing, comma + 2))
        or any(map(words[:30].__contains__, language.pointing))
    )


def _is_talk(text: str, words: str, language: Lexicon) -> bool:
    return text[-1] in "?？!！" or bool(
        language.chatter.search(words) or language.furniture.search(words)
    )


def _worth(passage: Passage, words: str, language: Lexicon) -> float:
    """Scores figures, advice and findings up, and talk, questions, formulas and bare lists down."""
    text, size = passage.text, length_in_letters(passage.text)
    worth = 0.6 * bool(_FIGURE.search(text)) + 0.3 * bool(passage.label)
    worth += 0.5 if passage.instructs or language.advising.search(words) else -0.5 * (size < 70)
    if language.findings.search(words):
        worth += 0.8
    elif talk := len(language.chatter.findall(words)):
        worth -= 0.5 + 0.3 * talk
    worth -= 2.5 * bool(language.furniture.search(words))
    worth -= 0.3 * ("!" in text or "！" in text) + 1.0 * ("?" in text or "？" in text)
    each = words.split()
    stutters = _STUTTER.findall(text) if any(map(eq, each, each[1:])) else ()
    worth -= 0.4 * min(4, len(_NOISE.findall(text)) + len(stutters))
    is_bare_list = text.count(",") * 3 > text.count(" ") > 8
    return worth - is_bare_list
