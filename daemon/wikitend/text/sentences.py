"""Cuts running text into sentences, in any script."""

import re
from collections.abc import Iterator

import sentencex

# The segmenter's time is quadratic in the quotation marks that it sees at once.
_WINDOW = 4000
_FULL_STOP = re.compile(r"[.!?。！？…।؟][\"'”’»)）」]*$|[\u0e00-\u0eff]$")
_CYRILLIC = re.compile("[а-я]{3}")
# The segmenter reads on after the unit in "20 m. The", and where a figure follows "。".
_MISSED_END = re.compile(r"(?<=\d\s[mgм]\.)\s+(?=[A-ZА-Я][a-zа-я])|(?<=。)\s*(?=[0-9a-z])")
# After a quotation that is never closed, the segmenter takes each mark for its opposite.
_CLOSING_MARK = re.compile(r'"(?:\s+|$)')
_SHORT_WORD_ENDS = re.compile(r"\b[^\W\d]{1,4}\.\s*$")
_LOWER_WORD = re.compile(r"[a-zа-я]+(?![\w-])")
_GOES_ON = re.compile(r"[^\s\u2e80-\uffef]")  # Chinese and Japanese need no space after a stop.
# The number of a list item, or a German ordinal.
_NUMBER = re.compile(r"(?:^|\b(?:[AaIi]m|[Vv]om|[Zz]um|[Dd]e[rnms]) )\d{1,3}\. *\Z")
# Text without punctuation, such as automatic subtitles, is cut into stretches of this length.
_SHORTEST_STRETCH, _LONGEST_STRETCH = 120, 360
_SIGN = re.compile(r"[,;:=(){}\\，；、]")
# The best places to cut it: before a word with which a speaker starts afresh, or else any word.
_BREATHS = (
    re.compile(r".*(?<!and)(?<!but) (?=(?:so|but|now|okay|and (?:then|so|if|the|it|we|you)) )"),
    re.compile(r".*\s"),
)


def split_sentences(text: str) -> list[str]:
    """Returns the sentences as they stand in `text`, without the space around them."""
    language = "ru" if _CYRILLIC.search(text) else "en"
    pieces: list[str] = []
    start = 0
    while start < len(text):
        window = text[start : start + _WINDOW]
        found = list(sentencex.segment(language, window))
        if max(map(len, found), default=0) > _LONGEST_STRETCH:
            found = [stretch for piece in found for stretch in _stretches(piece)]
        last = window.rfind(found[-1]) if len(found) > 1 else 0
        # The window's end may have cut its last sentence, so the next window starts there.
        cut = last > 0 and start + _WINDOW < len(text)
        pieces += _mended(found[:-1] if cut else found)
        start += last if cut else _WINDOW
    if not any(end in text for end in ("m.", "g.", "м.", "。")):  # The pattern is slow.
        return list(filter(None, map(str.strip, pieces)))
    return [part for piece in pieces for part in _MISSED_END.split(piece.strip()) if part]


def _stretches(piece: str) -> Iterator[str]:
    """Cuts up speech that was written down without punctuation. A long sentence stays whole."""
    runs_on = len(piece) > 4 * _LONGEST_STRETCH or not is_finished(piece.rstrip())
    if runs_on and len(_SIGN.findall(piece)) * _SHORTEST_STRETCH < len(piece):
        while len(piece) > _LONGEST_STRETCH:
            last = min(_LONGEST_STRETCH, len(piece) - _SHORTEST_STRETCH)
            found = (breath.match(piece, _SHORTEST_STRETCH, last) for breath in _BREATHS)
            end = next((place.end() for place in found if place), last)
            yield piece[:end]
            piece = piece[end:]
    yield piece


def _mended(pieces: list[str]) -> list[str]:
    """Rejoins what was cut inside a word (.NET), at a list number or at an unknown abbreviation."""
    mended: list[str] = []
    for piece in pieces:
        if mended and mended[-1][-1:] != " " and (closing := _CLOSING_MARK.match(piece)):
            mended[-1] += closing[0]
            piece = piece[closing.end() :]
        elif mended and mended[-1].endswith(' "'):
            mended[-1], piece = mended[-1][:-1], f'"{piece}'
        last = mended[-1] if mended else ""
        abbreviated = (
            not last[:1].islower()
            and _LOWER_WORD.match(piece)
            and _SHORT_WORD_ENDS.search(last[-12:])
        )
        in_word = last.endswith((".", "!", "?", "]")) and _GOES_ON.match(piece)
        if in_word or abbreviated or _NUMBER.search(last, max(0, len(last) - 12)):
            mended[-1] += piece
        else:
            mended.append(piece)
    return mended


def is_finished(text: str) -> bool:
    """Tells whether a text ends as a sentence does. Thai has no full stop."""
    return bool(_FULL_STOP.search(text, max(0, len(text) - 6)))


def leads_in(text: str) -> bool:
    """Tells whether a text introduces what follows it, as "You will need:" does."""
    return text.endswith((":", "："))
