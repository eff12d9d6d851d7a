"""The words and layout of wiki/health.md. Obsidian renders all of it without a plugin."""

from collections.abc import Sequence

from msgspec import Struct

from wikitend.core.layout import REVIEW
from wikitend.core.wording import shortened
from wikitend.markdown.checklist import Section
from wikitend.markdown.inert import inert, link_to
from wikitend.pages.review_note import short_date

_MOST_LISTED = 8


class Health(Struct, frozen=True):
    day: str
    counts: dict[str, int]  # By the plural of what is counted.
    growth: tuple[tuple[str, int], ...]  # A day, and how many sources there were at its end.
    week: tuple[tuple[str, str], ...]  # The day and the subject of each change, newest first.
    disputes: tuple[str, ...]
    spending: str


def health_note(health: Health) -> list[Section]:
    """Writes the health note's sections, and leaves out the empty ones."""
    counts = {name: count for name, count in health.counts.items() if count}
    top = ["# Wiki health", "", f"As of {health.day}.", ""]
    top += [
        f"| {' | '.join(name.capitalize() for name in counts)} |",
        "|" + " :-: |" * len(counts),
        f"| {' | '.join(f'{count:,}' for count in counts.values())} |",
    ]
    week = [f"{short_date(day)}: {inert(shortened(subject, 70))}" for day, subject in health.week]
    disputes = _bullets([inert(dispute) for dispute in health.disputes])
    settle = ["", f"Settle them in the {link_to(REVIEW, 'review note')}."]
    sections = [
        top,
        ["## Growth", *_growth(health.growth)],
        ["## The past week", *_bullets(week)],
        ["## Open disputes", *(disputes + settle if disputes else ["No two claims disagree."])],
        ["## Spending", inert(health.spending)],
    ]
    return [section for section in sections if len(section) > 1]


def _bullets(lines: Sequence[str]) -> list[str]:
    unlisted = [f"and {len(lines) - _MOST_LISTED:,} more"] if len(lines) > _MOST_LISTED else []
    return [f"- {line}" for line in (*lines[:_MOST_LISTED], *unlisted)]


def _growth(growth: Sequence[tuple[str, int]]) -> list[str]:
    if len(growth) < 2:
        return []
    days = ", ".join(f'"{day}"' for day, _ in growth)
    return [
        "```mermaid",
        "xychart-beta",
        f"  x-axis [{days}]",
        f'  y-axis "Sources" 0 --> {max(count for _, count in growth)}',
        f"  bar [{', '.join(str(count) for _, count in growth)}]",
        "```",
    ]
