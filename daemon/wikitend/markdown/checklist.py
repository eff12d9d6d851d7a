"""Rewrites the notes in which the user ticks and types, such as the review note.

Such a note holds a seal: an element that renders as nothing and lists a checksum of each line
that we wrote. Every other line is the user's, and keeps its place when ours are replaced.
"""

import base64
import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from wikitend.core.caches import cached
from wikitend.core.plain_text import newline_of

KEPT_HEADING = "## Your notes"

_BOX = re.compile(
    r"(?P<bullet>\s*[-*+] )\[(?P<state>.)\](?P<label>.*?)"
    r" \^r-(?P<item>[0-9a-f]{10})-(?P<letter>[a-z])\b(?P<after>.*)"
)
_SEAL = re.compile(r'<span data-wikitend="([\w-]*)"></span>')
_MARK_LENGTH = 5
# What Obsidian, formatters and task plugins change in a line that the user did not touch.
_WIKILINK = re.compile(r"(?<!\\)\[\[.*?\]\]")
_INCIDENTAL = re.compile(r"^\s*[-*+] (\[.\])?|✅ ?[\d-]{10}|\[completion:: [\d-]{10}\]|[\s*_\\]")

Section = list[str]  # A heading and our lines under it.


class Tick(Struct, frozen=True):
    item: str
    letter: str
    label: str  # As it stands in the note, with anything that the user added.

    def shows(self, label: str) -> bool:
        """Tells whether the user saw these words beside the box."""
        return _essence(label) in _essence(self.label)


def box(label: str, item: str, letter: str) -> str:
    return f"- [ ] {label} ^r-{item}-{letter}"


def items_in(text: str) -> set[str]:
    return {found["item"] for found in map(_BOX.match, _lines(text)) if found}


def ticks_in(text: str) -> list[Tick]:
    """Lists the boxes ticked with x. Obsidian draws any character as done; we do not count it."""
    boxes = (_BOX.match(line) for line in _lines(text) if "[x]" in line or "[X]" in line)
    return [Tick(b["item"], b["letter"], b["label"].strip()) for b in boxes if b and _ticked(b)]


def unticked(text: str, item: str) -> str:
    return re.sub(rf"(?m)^(\s*[-*+] )\[[xX]\](?=.* \^r-{item}-[a-z]\b)", r"\1[ ]", text)


def is_sealed(text: str) -> bool:
    return bool(_SEAL.search(text))


def lines_under(text: str, heading: str, *, ours: bool) -> list[str]:
    """Lists our lines, or the user's, from a heading down to the next one."""
    own, inside, found = _sealed_marks(text), False, []
    for line in _lines(text):
        if re.match(r"#+ ", line):
            inside = line.strip() == heading
        elif inside and line.strip() and (_mark(line) in own) == ours:
            found.append(line)
    return found


def has_typing(text: str) -> bool:
    """Tells whether deleting the note would lose words or a tick."""
    own = _sealed_marks(text)
    return bool(ticks_in(text)) or any(
        line.strip() and _mark(line) not in own for line in _lines(text)
    )


def typed_text(text: str) -> str:
    """Gives the lines that the user typed, without ours."""
    own = _sealed_marks(text)
    typed = "\n".join(line for line in _lines(text) if not line.strip() or _mark(line) not in own)
    typed = re.sub(r"\n{3,}", "\n\n", typed).strip("\n")
    return typed and f"{typed}\n".replace("\n", newline_of(text))


def weave(old: str, sections: Sequence[Section]) -> str:
    """Replaces our lines in `old` by `sections`. The user's lines and ticks stay."""
    fresh = [line for section in sections for line in section if line]
    if is_sealed(old) and fresh == [line for line in _lines(old) if line]:
        return old
    marks = {line: _mark(line) for line in fresh}
    typed = _Typed(old, marks)
    if typed.outline == [_reference(line) or marks[line] for line in fresh] and typed.is_current:
        return old

    # The last section is where people type, so what has lost its place goes above it.
    *upper, last = [typed.around(section) for section in sections]
    seal = dict.fromkeys([*marks.values(), *typed.held_marks, _mark(KEPT_HEADING)])
    groups = [typed.top, *upper, typed.waiting(), typed.leftovers()]
    groups += [[f'<span data-wikitend="{"".join(seal)}"></span>'], last]
    text = "\n\n".join(part for group in groups if (part := "\n".join(group).strip("\n")))
    return f"{text}\n".replace("\n", newline_of(old))


class _Passage(Struct):
    """One of our headings in the old note, and what the user typed after each line below it."""

    heading: str
    runs: dict[str, list[str]] = {}
    item: str = ""  # Of a finding, whose heading may be reworded.


class _Typed:
    """What the user added to the old note. Each piece is handed out once."""

    def __init__(self, old: str, marks: dict[str, str]) -> None:
        self._marks = marks
        self._own = _sealed_marks(old) | {*marks.values(), _mark(KEPT_HEADING)}
        lines = _lines(old)
        self._boxes = self._touched_boxes(lines)
        self.held_marks = [m for line in self._boxes.values() if (m := _mark(line)) in self._own]
        self.top: list[str] = []
        self.outline: list[str] = []  # Our lines in the old note.
        self._passages: dict[str, list[_Passage]] = defaultdict(list)
        self._sort(lines)
        missing = marks.keys() - set(lines)
        self.is_current = is_sealed(old) and all(_reference(m) in self._boxes for m in missing)

    def _touched_boxes(self, lines: list[str]) -> dict[str, str]:
        """Finds the boxes that stay as the user left them: ticked, or marked and still on offer."""
        offered = {_reference(line): found for line in self._marks if (found := _BOX.match(line))}
        kept: dict[str, str] = {}
        for line in lines:
            if not (found := _BOX.match(line)):
                continue
            reference = _reference(line)
            offer = offered.get(reference)
            touched = found["state"] != " " or _mark(line) not in self._own
            if _ticked(found):
                kept[reference] = line
            elif touched and offer and _essence(offer["label"]) in _essence(found["label"]):
                kept.setdefault(reference, line)
        return kept

    def _sort(self, lines: list[str]) -> None:
        """Files each run of the user's lines under the line of ours that it follows."""
        passages = [_Passage("")]
        run, follows_ours = self.top, False
        for line in lines:
            mark, reference = _mark(line), _reference(line)
            # A fence or a rule says too little to be told apart by its checksum.
            ours = mark in self._own and (follows_ours or any(map(str.isalnum, line)))
            follows_ours = ours and bool(line.strip())
            if not follows_ours and not reference:
                run.append(line)
                continue
            if line.startswith("#"):
                passages.append(_Passage(line))
            passage = passages[-1]
            if reference and passage.heading.startswith("### "):
                passage.item = passage.item or _item_of(reference)
            if mark != _mark(KEPT_HEADING):
                self.outline.append(reference or mark)
            if passage.heading:
                run = passage.runs.setdefault(reference or mark, [])
            if reference and not ours and self._boxes.get(reference) != line:
                run.append(_BOX.sub(lambda b: b["bullet"] + b["label"].lstrip() + b["after"], line))
        for passage in passages[1:]:
            self._passages[passage.item or _mark(passage.heading)].append(passage)

    def around(self, section: Section) -> list[str]:
        """Returns a section's new lines, with what the user had typed among the old ones."""
        heading = section[0]
        references = [reference for reference in map(_reference, section) if reference]
        is_item = references and heading.startswith("### ")
        key = _item_of(references[0]) if is_item else self._marks[heading]
        passages = self._passages.pop(key, [])
        woven: list[str] = []
        for line in section:
            reference = _reference(line)
            if line or woven[-1].strip():
                woven.append(self._boxes.pop(reference, line))
            for passage in passages if line else ():
                woven += _trimmed(passage.runs.pop(reference or self._marks[line], []))
        return woven + _all_runs(passages)

    def waiting(self) -> list[str]:
        """Returns the ticked boxes that are no longer on offer, and are yet to be answered."""
        return list(self._boxes.values())

    def leftovers(self) -> list[str]:
        """Returns what the user typed under headings that have gone, as a section of its own."""
        kept = _all_runs(self._passages.pop(_mark(KEPT_HEADING), []))
        for passages in self._passages.values():
            if lines := _all_runs(passages):
                kept += ["", f"On “{passages[0].heading.lstrip('# ')}”:", *lines]
        return [KEPT_HEADING, *kept] if kept else []


def _all_runs(passages: list[_Passage]) -> list[str]:
    runs = ("\n".join(run).strip("\n") for passage in passages for run in passage.runs.values())
    return [line for run in runs if run.strip() for line in ("", run)]


def _trimmed(run: list[str]) -> list[str]:
    """Leaves at most one blank line after typed lines, and nothing if all are blank."""
    end = len(run)
    while end and not run[end - 1].strip():
        end -= 1
    return run[: end + 1] if end else []


def _lines(text: str) -> list[str]:
    text = re.sub(rf"(?m)^{_SEAL.pattern}\n\n?", "", text.replace("\r\n", "\n"))
    return _SEAL.sub("", text).split("\n")


def _ticked(found: re.Match[str]) -> bool:
    return found["state"] in "xX"


def _reference(line: str) -> str:
    """Returns the id and letter of the box on a line, or nothing if it has none."""
    found = "^r-" in line and _BOX.match(line)
    return f"{found['item']}-{found['letter']}" if found else ""


def _item_of(reference: str) -> str:
    return reference.partition("-")[0]


def _essence(line: str) -> str:
    """Returns a line without what Obsidian or a plugin may have changed in it."""
    return _INCIDENTAL.sub("", _WIKILINK.sub("§", line))


@cached(4096)
def _mark(line: str) -> str:
    """Returns the checksum of a line, as the seal lists it."""
    digest = hashlib.blake2s(_essence(line).encode(errors="replace")).digest()
    return base64.urlsafe_b64encode(digest)[:_MARK_LENGTH].decode()


def _sealed_marks(text: str) -> set[str]:
    marks = "".join(_SEAL.findall(text))
    return {marks[start : start + _MARK_LENGTH] for start in range(0, len(marks), _MARK_LENGTH)}
