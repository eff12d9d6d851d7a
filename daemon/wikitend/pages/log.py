"""Appends to `wiki/log.md`. Entries hold no links, since pages may go and the log never changes."""

from wikitend.core import kinds
from wikitend.core.layout import LOG, LOG_PARTS
from wikitend.core.plain_text import appended, ends_in_blank_line
from wikitend.markdown.blocks import Piece, joined, new_address, pieces_of
from wikitend.markdown.inert import inert
from wikitend.markdown.splice import Wanted
from wikitend.pages.draft import Draft
from wikitend.text.filenames import parts_named

OPENING = "# Log\n\nWhat changed, oldest first. Earlier entries are in the `log` folder.\n"
ROLL_AT_CHARACTERS = 40_000


def append_to_log(draft: Draft) -> None:
    text = draft.read(LOG) or OPENING
    if _is_due_to_roll(text, f"{draft.now:%Y-%m}"):
        text = _rolled(draft, text)
    for subject, details in draft.log_entries:
        heading = f"## [{draft.today}] {draft.action} | {inert(subject)}"
        address = new_address(kinds.LOG_ENTRY, heading, draft.now.isoformat())
        entry = Wanted(address, inert(f"{draft.now:%H:%M} {details}"), bullet=False).piece()
        gap = "" if ends_in_blank_line(text) else "\n"
        text = appended(text, f"{gap}{heading}\n{entry.text}")
    draft.write(LOG, text)


def _is_due_to_roll(text: str, month: str) -> bool:
    _, heading, last_entry = text.rpartition("\n## [")
    if heading and not last_entry.startswith(month):
        return True
    first_entry = text.rfind("\n", 0, text.find(f" ^{kinds.LOG_ENTRY}-"))
    return len(text) - first_entry > ROLL_AT_CHARACTERS


def _rolled(draft: Draft, text: str) -> str:
    """Moves our entries to a file of their own. Anyone else's text stays."""
    kept: list[Piece] = []
    moved: list[Piece] = []
    for piece in pieces_of(text):
        if piece.kind == kinds.LOG_ENTRY and piece.ours and kept[-1].heading.startswith("## ["):
            moved += [kept.pop(), piece, Piece("\n")]
            if len(kept) > 1 and not kept[-1].text.strip():
                kept.pop()
        else:
            kept.append(piece)
    if not moved:
        return text
    month = moved[0].heading.removeprefix("## [")[: len("2027-01")]
    names = (f"{LOG_PARTS}/{name}.md" for name in parts_named(month))
    draft.write(next(name for name in names if draft.read(name) is None), joined(moved[:-1]))
    return joined(kept)
