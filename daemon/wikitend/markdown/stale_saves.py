"""Tells whether a note was saved from an old copy, and from which.

An editor that missed a change writes the whole old text back. What the change added is then
absent, though nobody deleted it.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import count, islice
from typing import NamedTuple

from rapidfuzz.fuzz import partial_ratio

from wikitend.core.plain_text import appended
from wikitend.markdown.blocks import joined, pieces_of, plain, words
from wikitend.markdown.footnotes import note_key
from wikitend.markdown.links import links_in, name_of
from wikitend.markdown.properties import read_properties
from wikitend.markdown.revert import merged_lines
from wikitend.markdown.splice import Page
from wikitend.markdown.syntax import marks_in

_REWORDED = 80  # Out of 100.
_MOST_SINCE_DELETION = 5  # Revisions. Each is read from git, for every save.
_BLOCK, _WORDS, _LINK, _PROPERTY = range(4)
Traces = Counter[tuple[int, str]]


class Revision(NamedTuple):
    """One step in the history of a note."""

    before: str | None
    after: str
    by_user: bool


def made_from(save: Revision, earlier: Iterable[Revision], is_first: bool = True) -> str | None:
    """Returns the old version that a stale save was made from, or None if it is not stale.

    `earlier` holds the revisions before it, newest first. `is_first` says that no other save has
    been seen since wikitend last changed the note.
    """
    if save.before is None:
        return None
    saved, base, missed_ours = _traces(save.after), save.before, False
    lines = {*save.after.splitlines()}
    for revision in earlier:
        if revision.before is None:
            break
        if revision.by_user and not missed_ours and is_first:
            break
        before, after = _traces(revision.before), _traces(revision.after)
        if _shows(saved, before, after):
            break
        # Only the lines as written tell on which side of a formatter's work the copy was made.
        if missed_ours and before == after:
            base = max(revision.before, base, key=lambda text: len(lines & {*text.splitlines()}))
        else:
            base, missed_ours = revision.before, missed_ours or not revision.by_user
    if not missed_ours:
        return None
    old, new = _traces(base), _traces(save.before)
    has_new_words = any(kind == _WORDS for kind, _ in saved - old - new)
    # Taking back just what a change did, with no other sign of an old copy, is deliberate.
    if replaced := old - new:
        lacks_blocks = any(kind == _BLOCK for kind, _ in new - old - saved)
        is_stale = bool(saved & replaced) and (lacks_blocks or has_new_words)
    else:  # Lines were only added, so nothing can prove it. In doubt they are kept.
        is_stale = old != new and is_first and has_new_words and not _rewords(save, base)
    return base if is_stale else None


def merged_save(base: str, ours: str, theirs: str) -> str:
    """Returns a save that was made from `base`, with our changes since then put back."""
    # One number may stand for another note in each version, as after an article was rewritten.
    our_notes = {note.label: note_key(note.body) for note in Page(ours).footnotes}
    old_notes = {note.label: note_key(note.body) for note in Page(base).footnotes}
    for note in Page(theirs).footnotes:
        label = note.label
        if our_notes.get(label) not in (None, old_notes.get(label), note_key(note.body)):
            free = next(f"{label}-{n}" for n in count(2) if f"[^{label}-{n}]" not in ours + theirs)
            base, theirs = (x.replace(f"[^{label}]", f"[^{free}]") for x in (base, theirs))
    text = _without_doubles(merged_lines(base, ours, theirs))
    # We may have dropped a footnote that a line of the user's still refers to.
    lacking = {*marks_in(text)} - {note.label for note in Page(text).footnotes}
    notes = [note.text.rstrip() for note in Page(theirs).footnotes if note.label in lacking]
    return appended(text, "".join(f"\n{note}\n" for note in notes)) if notes else text


def _without_doubles(text: str) -> str:
    """Keeps one copy of a block that both sides changed: the user's, if they reworded it."""
    pieces = pieces_of(text)
    seen = {piece.address for piece in pieces if piece.id and not piece.ours}
    kept = []
    for piece in pieces:
        if not (piece.id and piece.ours and piece.address in seen):
            kept.append(piece)
            seen.add(piece.address)
    return joined(kept)


def merged_return(save: Revision, earlier: Iterable[Revision]) -> str | None:
    """Joins a deleted note that is back with the page that we made in its place meanwhile.

    Returns None if the save is no such return, or if the user gave the note properties of their
    own or reworded our blocks. Then it stands as it was saved.
    """
    deletion = next((each for each in islice(earlier, _MOST_SINCE_DELETION) if each.by_user), None)
    if not (save.before and deletion and not deletion.after and deletion.before == save.after):
        return None
    head, *pieces = pieces_of(save.after)
    theirs = [piece for piece in pieces if not piece.ours]
    if any(piece.id or piece.label for piece in theirs):
        return None
    standing = read_properties(save.before)[0]
    if read_properties(head.text)[0].keys() - standing.keys():
        return None
    known = {piece.heading for piece in pieces_of(save.before)} - {""}
    lines = joined([piece for piece in theirs if piece.heading not in known]).strip()
    return appended(save.before, f"\n{lines}\n") if lines else save.before


def _rewords(save: Revision, base: str) -> bool:
    """Tells whether a save holds another wording of a line that was added after `base`."""

    def lines(text: str | None) -> set[str]:
        return {plain(piece.body or piece.text) for piece in pieces_of(text or "")[1:]}

    added = lines(save.before) - lines(base)
    typed = lines(save.after) - lines(base)
    return any(partial_ratio(one, other) >= _REWORDED for one in added for other in typed)


def _shows(saved: Traces, before: Traces, after: Traces) -> bool:
    """Tells whether a save shows that its writer had seen the change from `before` to `after`."""
    added, removed = after - before, before - after
    # A heading or a value such as `sources: 1` may return from long ago, but an id seldom does.
    blocks = [trace for trace in added if trace[0] == _BLOCK] if removed else []
    if added:
        return any(saved[trace] > before[trace] for trace in blocks or added)
    return any(saved[trace] < before[trace] for trace in removed)


def _traces(text: str) -> Traces:
    """Returns the parts of a note in a form that a formatter does not change."""
    properties, *pieces = pieces_of(text)
    traces: Traces = Counter((_PROPERTY, words(line)) for line in properties.text.splitlines())
    for piece in pieces:
        if piece.id:
            traces[_BLOCK, piece.id] += 1
            traces[_LINK, f"{piece.id} {piece.struck} {'[^' in piece.body}"] += 1
        if not piece.ours:
            traces[_WORDS, words(plain(piece.body or piece.text)).casefold()] += 1
    traces.update((_LINK, name_of(link.target) + link.subpath) for link in links_in("", text))
    return Counter({trace: count for trace, count in traces.items() if trace[1]})
