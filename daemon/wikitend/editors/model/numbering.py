"""Numbers a source's sentences, so that a model cites by number and code copies the quote.

A heading, a table row, a code block, a formula and an image each count as one sentence.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from wikitend.core.document import Block
from wikitend.text.sentences import split_sentences
from wikitend.text.support import script_of
from wikitend.text.terms import terms_in

# Shares of a claim's words.
LEAST_SUPPORT = 0.3  # In its quote, or the number was wrong.
CLEAR_SUPPORT = 0.7  # In a sentence that it did not cite, which is then the one that it meant.
# Shares of a whole reply's words, either of which shows that it is in the source's language.
KNOWN_WORDS = 0.4  # That are in the source.
SMALL_WORDS = 0.08  # That are the source's three commonest small words, such as "the".
_WHOLE = ("heading", "table", "code", "formula", "image")
_LABELS = {
    "caption": "Caption: ",
    "footnote": "Footnote: ",
    "heading": "## ",
    "image": "Image: ",
    "quote": "> ",
}
_LIKE_A_NUMBER = re.compile(r"\[(\d+)\]")


class Span(Struct, frozen=True):
    """A stretch of one block."""

    block: Block
    index: int  # Of the block, among those that were numbered.
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.block.text[self.start : self.end]


class NumberedText:
    """Some blocks of a source. `shown` is what the model reads."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._spans: list[Span] = []
        self.shown = "\n\n".join(self._show(block, at) for at, block in enumerate(blocks))

    def __len__(self) -> int:
        return len(self._spans)

    def is_language_of(self, texts: Iterable[str]) -> bool:
        """Tells whether these texts are in the source's language, and so can be held against it."""
        said = [word for text in texts for word in _words(text)]
        counts = Counter(_words(self.shown))
        small = [word for word, _ in counts.most_common() if len(word) <= 3 and word.islower()][:3]
        return sum(word in counts for word in said) >= KNOWN_WORDS * len(said) or sum(
            word in small for word in said
        ) >= SMALL_WORDS * len(said)

    def stretches(self, numbers: Iterable[int]) -> list[Span]:
        """Returns what these numbers cite. Neighbouring sentences of a block are one stretch."""
        stretches: list[Span] = []
        cited = {number for number in numbers if 0 < number <= len(self._spans)}
        for number in sorted(cited):
            span = self._spans[number - 1]
            if number - 1 in cited and stretches[-1].index == span.index:
                span = replace(stretches.pop(), end=span.end)
            stretches.append(span)
        return stretches

    def cited(self, numbers: Iterable[int], claim: str = "", subject: str = "") -> list[Span]:
        """Returns the stretches that make a claim's quote, or none if these cannot be its quote.

        A wrong number would give a true quote that says something else. So the `claim`, if one is
        given, must share words with the quote, beyond those of its `subject`.
        """
        stretches = self.stretches(numbers)
        if not (asserted := {*terms_in(claim)} - {*terms_in(subject)}):
            return stretches

        def support(*spans: Span) -> float:
            around = (" ".join((x.text, *x.block.header, *x.block.headings[-1:])) for x in spans)
            return len(asserted.intersection(terms_in(" . ".join(around)))) / len(asserted)

        stretches = [max(_paragraphs_of_code(span), key=support) for span in stretches]
        if support(*stretches) < CLEAR_SUPPORT / 2:
            meant = max(self._spans, key=support, default=None)
            if meant and support(meant) >= CLEAR_SUPPORT:
                return [meant]
        # A source may quote a passage in another language, which the claim then translates.
        is_translated = all(
            script_of(span.text) not in ([], script_of(claim)) for span in stretches
        )
        return stretches if is_translated or support(*stretches) >= LEAST_SUPPORT else []

    def _show(self, block: Block, index: int) -> str:
        if block.kind == "header":
            return f"Columns: {block.text}"
        numbered, end = [], 0
        for text in [block.text] if block.kind in _WHOLE else split_sentences(block.text):
            start = block.text.find(text, end)
            end = start + len(text)
            self._spans.append(Span(block, index, start, end))
            if block.kind == "code":
                text = f"```{block.language}\n{text}\n```"
            elif block.kind == "formula":
                text = f"$${text}$$"
            else:  # A source's own reference marks must not pass for our numbers.
                text = _LIKE_A_NUMBER.sub(r"(\1)", text)
            numbered.append(f"[{len(self._spans)}] {text}")
        marker = _LABELS.get(block.kind, "")
        if block.kind == "item":
            marker = "  " * (block.depth - 1) + (f"{block.number}. " if block.number else "- ")
        return marker + " ".join(numbered)


def _paragraphs_of_code(span: Span) -> list[Span]:
    """Cuts code at its blank lines, so that a claim about it need not quote it all."""
    if span.block.kind != "code":
        return [span]
    parts = re.finditer(r"(?s)\S.*?(?=\n[ \t]*\n|\Z)", span.block.text)
    return [Span(span.block, span.index, *part.span()) for part in parts] or [span]


def _words(text: str) -> list[str]:
    """Returns every word, with a word for each character of a script that has no spaces."""
    return re.findall(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\d]+", text)
