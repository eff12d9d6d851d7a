"""Merges texts line by line, also where git gives up because two edits are neighbours."""

import re
from difflib import SequenceMatcher, get_close_matches
from typing import NamedTuple

from wikitend.core.plain_text import newline_of

_ALIKE = 0.8  # From here on, two lines are versions of one line.

# Later changes move these on, and the latest value is as good as any.
_DERIVED = re.compile(r"(updated|sources|disputed): ")


class Hunk(NamedTuple):
    """A range of lines, and what replaces it."""

    start: int
    end: int
    new: list[str]


def reverted(before: str, after: str, current: str) -> str | None:
    """Undoes in `current` the change from `before` to `after`; None if those lines changed."""
    lines = after.splitlines(keepends=True)
    later = _hunks(lines, current)
    back = []
    for hunk in _hunks(lines, before):
        met = [other for other in later if other.start < hunk.end and hunk.start < other.end]
        rewritten = any(other.new for other in met if other != hunk)
        if not met and hunk not in later:
            back.append(hunk)
        elif rewritten and not _is_derived(lines[hunk.start : hunk.end]):
            return None
    for start, end, new in sorted([*back, *later], key=lambda h: (h.start, h.end), reverse=True):
        lines[start:end] = new
    return "".join(lines)


def merged_lines(base: str, ours: str, theirs: str) -> str:
    """Returns `base` with both sets of changes. Where both changed one line, `theirs` wins."""
    newline = newline_of(theirs)
    base, ours, theirs = (_with_even_ends(text) for text in (base, ours, theirs))
    lines, their_lines = base.splitlines(keepends=True), theirs.splitlines(keepends=True)
    their_hunks = _hunks(lines, theirs)
    typed = {line for line in {*their_lines} - {*lines} if line.strip()}
    our_hunks = []
    for hunk in _hunks(lines, ours):
        new = [line for line in hunk.new if line not in typed]
        if hunk in their_hunks:
            continue
        met = [other for other in their_hunks if other.start < hunk.end and hunk.start < other.end]
        if not met:
            our_hunks.append(Hunk(hunk.start, hunk.end, new))
        else:  # Only the lines that are wholly new are kept, after the user's.
            old = [*lines[hunk.start : hunk.end], *(line for other in met for line in other.new)]
            added = [line for line in new if not get_close_matches(line, old, 1, _ALIKE)]
            end = max(other.end for other in met)
            our_hunks.append(Hunk(end, end, added))
    result, done = [], 0
    # Where both added lines at one place, the user's come first, as they may belong to the line
    # above. Not if they open a new paragraph: ours may go on with a list or with footnotes.
    paragraphs = [hunk for hunk in their_hunks if hunk.new and not hunk.new[0].strip()]
    hunks = [*(hunk for hunk in their_hunks if hunk not in paragraphs), *our_hunks, *paragraphs]
    for start, end, new in sorted(hunks, key=lambda hunk: (hunk.start, hunk.end)):
        result += lines[done:start] + new
        done = max(done, end)
    return "".join(result + lines[done:]).replace("\n", newline)


def _with_even_ends(text: str) -> str:
    text = text.replace("\r\n", "\n")
    return text if text.endswith("\n") or not text else f"{text}\n"


def _hunks(lines: list[str], text: str) -> list[Hunk]:
    other = text.splitlines(keepends=True)
    hunks: list[Hunk] = []
    for tag, start, end, first, last in SequenceMatcher(None, lines, other).get_opcodes():
        if tag == "equal":
            continue
        # Line by line, so that an edit of one list item does not collide with its neighbour's.
        new = other[first:last]
        if not new or len(new) == end - start:
            hunks += [Hunk(start + n, start + n + 1, new[n : n + 1]) for n in range(end - start)]
        else:
            hunks.append(Hunk(start, end, new))
    return hunks


def _is_derived(lines: list[str]) -> bool:
    return bool(lines) and all(map(_DERIVED.match, lines))
