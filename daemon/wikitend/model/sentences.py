"""Running text cut into sentences, in any script."""

import re

import sentencex

# The segmenter's time is quadratic in the quotation marks that it sees at once.
_WINDOW = 4000
_CYRILLIC = re.compile("[а-я]{3}")
# The segmenter takes the "m." of "20 m. The" for an abbreviation.
_AFTER_UNIT = re.compile(r"(?<=\d\s[mgм]\.)\s+(?=[A-ZА-Я][a-zа-я])")
_SHORT_WORD_ENDS = re.compile(r"\b[^\W\d]{1,4}\.\s*$")
_LOWER_WORD = re.compile(r"[a-zа-я]+(?![\w-])")
_BARE_NUMBER = re.compile(r"\s*\d+\.\s*")


def split_sentences(text: str) -> list[str]:
    """Each sentence is a span of `text`, without the space around it."""
    language = "ru" if _CYRILLIC.search(text) else "en"
    pieces: list[str] = []
    start = 0
    while start < len(text):
        window = text[start : start + _WINDOW]
        found = list(sentencex.segment(language, window))
        last = window.rfind(found[-1]) if len(found) > 1 else 0
        # The window's end may have cut its last sentence, so the next window starts there.
        cut = last > 0 and start + _WINDOW < len(text)
        pieces += _mended(found[:-1] if cut else found)
        start += last if cut else _WINDOW
    return [part for piece in pieces for part in _AFTER_UNIT.split(piece.strip()) if part]


def _mended(pieces: list[str]) -> list[str]:
    """Rejoin what was cut at a list number, or at an abbreviation that the segmenter lacks."""
    mended: list[str] = []
    for piece in pieces:
        last = mended[-1] if mended else ""
        abbreviated = (
            not last[:1].islower()
            and _LOWER_WORD.match(piece)
            and _SHORT_WORD_ENDS.search(last[-12:])
        )
        if abbreviated or (_BARE_NUMBER.fullmatch(last) and "\n" not in last):
            mended[-1] += piece
        else:
            mended.append(piece)
    return mended
