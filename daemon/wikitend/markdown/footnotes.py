"""The footnotes of one page.

A label means nothing, since formatters renumber and move footnotes: the link in the note is the
citation.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count

from wikitend.core.caches import cached
from wikitend.core.claim import address_of
from wikitend.markdown.blocks import BLOCKS_CACHED, Piece, cited_ids, plain, words
from wikitend.markdown.syntax import marks_in


class Footnotes:
    """Finds a page's footnotes by their labels, and adds new ones."""

    def __init__(self, pieces: Iterable[Piece], newline: str = "\n") -> None:
        self._newline = newline
        self._notes: dict[str, Piece] = {}
        self._labels: dict[tuple[str, str], str] | None = None
        self._marked = [piece for piece in pieces if "[^" in piece.text]
        for piece in self._marked:
            if piece.label:
                self._notes.setdefault(piece.label, piece)

    @cached_property
    def _numbers(self) -> Iterator[int]:
        """The labels for new notes, from after the highest number that the page has used."""
        labels = (x for piece in self._marked for x in (*marks_in(piece.text), piece.label))
        return count(1 + max((int(x) for x in labels if x.isascii() and x.isdigit()), default=0))

    def __iter__(self) -> Iterator[Piece]:
        return iter(list(self._notes.values()))

    def get(self, label: str) -> Piece | None:
        return self._notes.get(label)

    def of(self, markdown: str) -> list[Piece]:
        """Returns the notes that the marks in a piece of this page lead to."""
        return [self._notes[label] for label in marks_in(markdown) if label in self._notes]

    def cited(self, markdown: str) -> list[str]:
        """Returns the addresses of all that a piece of this page cites, by footnote or by link."""
        texts = (markdown, *(note.body for note in self.of(markdown)))
        return list(dict.fromkeys(address_of(id_) for text in texts for id_ in cited_ids(text)))

    def mark(self, note: str) -> str:
        """Returns the mark of the footnote with this Markdown, which is added if it is new."""
        if self._labels is None:
            self._labels = {note_key(each.body): each.label for each in self if each.ours}
        if not (label := self._labels.get(key := note_key(note))):
            label = self._labels[key] = str(next(self._numbers))
            marker = f"[^{label}]: "
            self._notes[label] = Piece(marker + note + self._newline, "", marker, note, label=label)
        return f"[^{label}]"

    def revise(self, note: Piece, body: str) -> None:
        self._notes[note.label] = note.with_body(body)
        self._labels = None


@cached(BLOCKS_CACHED)
def note_key(note: str) -> tuple[str, str]:
    """Returns what two spellings of one note share, whichever style of link they have."""
    return "".join(cited_ids(note)), words(plain(note))
