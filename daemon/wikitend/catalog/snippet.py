"""The part of a passage to show for a query."""

from collections.abc import Sequence

from wikitend.catalog.passages import sections

_LENGTH = 240
_LEAD_IN = 100
_PLACES_TRIED = 4


def snippet_of(piece: str, words: Sequence[str]) -> tuple[str, str]:
    """A heading and the text under it that holds most of `words`, which come rarest first."""
    stems = [(_stem(word), 1 + 1 / (rank + 2)) for rank, word in enumerate(words[:8])]
    best = (-1.0, "", "", 0)
    for heading, text in sections(piece):
        lowered, title = text.lower(), heading.lower()
        in_heading = sum(weight for stem, weight in stems if stem in title)
        present = [(stem, weight) for stem, weight in stems if stem in lowered]
        for start in sorted({0, *_starts(lowered, [stem for stem, _ in present[:3]])}):
            window = lowered[start : start + _LENGTH - 20]
            score = sum(weight for stem, weight in present if stem in window) + in_heading * 0.9
            if not text:
                score = -0.5  # A bare heading, only if there is nothing else.
            if score > best[0]:
                best = (score, heading, text, start)
    _, heading, text, start = best
    return heading, _cut(text, start) or heading


def shows_most(snippet: str, words: Sequence[str]) -> bool:
    return 2 * sum(_stem(word) in snippet.lower() for word in words) > len(words)


def _stem(word: str) -> str:
    word = word.replace("plusplus", "++")
    return word[: max(4, len(word) - 3)]


def _starts(text: str, stems: list[str]) -> list[int]:
    """Where a snippet could begin in order to show a stem: at its sentence, if that is near."""
    starts = []
    for stem in stems:
        at = -_LEAD_IN
        for _ in range(_PLACES_TRIED):
            if (at := text.find(stem, at + _LEAD_IN)) < 0:
                break
            earliest = max(0, at - _LEAD_IN)
            start = max(text.rfind(mark, earliest, at) for mark in ("\n", ". ", "。")) + 1
            if not start and earliest:
                start = text.find(" ", at - _LEAD_IN // 2, at) + 1 or at - _LEAD_IN // 2
            starts.append(start)
    return starts


def _cut(text: str, start: int) -> str:
    shown = text[start : start + _LENGTH]
    if start + _LENGTH < len(text):
        space = shown.rfind(" ", _LENGTH - 20)
        shown = (shown[:space] if space > 0 else shown).rstrip(" ,;:.") + "…"
    opens_sentence = not start or text[start - 1] in "\n.。"
    return ("" if opens_sentence else "…") + shown.strip().replace("\n", " ")
