"""What a writer is told about a page, and the checked article that comes back."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Literal

from msgspec import Struct

from wikitend.core import kinds
from wikitend.core.claim import Sentence, Statement
from wikitend.core.wording import shortened

# verbatim: code, a formula or an image, which code copies, or the writer's drawing. Its sentence
#   cites it first.
# asides: the minor claims in a few words each, folded away.
ProseForm = Literal[
    "asides",
    "warning",
    "paragraph",
    "item",
    "list",
    "steps",
    "table",
    "verbatim",
    "connection",
    "question",
]
# The lead and the last four have their own places; the body's sections have headings.
SectionRole = Literal["lead", "body", "differences", "connections", "questions", "asides"]
Cell = tuple[Sentence, ...]
INSERTED = "{}"  # In standing prose, it stands for the formula or image that is cited.


class Prose(Struct, frozen=True):
    """One block of an article. A table's first row is its header; most blocks are one cell."""

    form: ProseForm
    rows: tuple[tuple[Cell, ...], ...]
    page: str = ""  # The path of the page that a connection leads to.
    excerpt: str = ""  # What to show as code, unless its evidence is shown whole.

    @property
    def cites(self) -> list[str]:
        return [a for row in self.rows for cell in row for each in cell for a in each.cites]


class Section(Struct, frozen=True):
    role: SectionRole
    heading: str  # Of a section of the body.
    blocks: tuple[Prose, ...]  # None, if a revision drops the section.


class StandingSection(Struct, frozen=True):
    """A section as it is on the page now."""

    role: SectionRole
    heading: str
    lines: tuple[tuple[Sentence, ...], ...]  # Ours, as Markdown. A table's row is one line.
    owners_words: tuple[str, ...] = ()  # These stay, whatever the writer says.


class Brief(Struct, frozen=True):
    """All that a writer may know of one page. It has passed the privacy gate."""

    path: str
    title: str
    kind: str  # What sort of page it is, and what that sort is for.
    aliases: tuple[str, ...]
    facts: tuple[tuple[Statement, ...], ...]  # To be written up. Each group says one thing.
    cited: tuple[Statement, ...] = ()  # What standing prose cites, and may go on citing.
    disputes: tuple[tuple[str, str], ...] = ()  # Pairs of addresses.
    headings: tuple[tuple[str, str], ...] = ()  # Each with what belongs there.
    properties: tuple[tuple[str, str], ...] = ()  # Likewise.
    neighbours: tuple[tuple[str, str], ...] = ()  # The path and title of pages to connect to.
    standing: tuple[StandingSection, ...] = ()
    is_revision: bool = False  # Only the sections that change are to be written.
    is_cut: bool = False  # Sentences were taken out, so what stands may no longer flow.
    background: tuple[Statement, ...] = ()  # From other topics, to be used only where it helps.
    summaries: Mapping[str, str] = {}  # Of its chief sources, by path, to weigh them by.
    barred: frozenset[str] = frozenset()  # The addresses of facts that must stay off the page.
    articles: tuple[tuple[str, tuple[StandingSection, ...]], ...] = ()  # To sum up, by title.

    def bars(self, said: Statement) -> bool:
        return kinds.FACT + said.address[1:] in self.barred

    @property
    def statements(self) -> list[Statement]:
        """All that the writer may cite, each once."""
        listed = (*(said for fact in self.facts for said in fact), *self.background, *self.cited)
        return list({said.address: said for said in listed}.values())


class Failure(Struct, frozen=True):
    """A sentence that failed the check."""

    written: str  # With its numbers.
    fault: str
    passages: tuple[Statement, ...]  # Those that it cites, and any that would let it pass.
    before: str = ""  # The sentence that it follows.

    def __str__(self) -> str:
        return f"“{shortened(self.written, 200)}”: {self.fault}"


class Article(Struct, frozen=True):
    brief: Brief
    sections: tuple[Section, ...]
    properties: tuple[tuple[str, Sentence], ...] = ()
    dropped: tuple[Failure, ...] = ()


def fitting(statements: Sequence[Statement], room: int) -> list[Statement]:
    """Returns as many of the first statements as a writer can be shown in `room` bytes."""
    # A claim's own wording is seldom shown beside its quote.
    shown = (max(said.claim.text, said.grounds, key=len) for said in statements)
    sizes = accumulate(len(text.encode(errors="replace")) + 60 for text in shown)
    return [said for said, size in zip(statements, sizes, strict=True) if size <= room]
