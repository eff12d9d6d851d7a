"""Words and lays out wiki/review.md and the notes behind it."""

import re
from collections.abc import Container, Mapping, Sequence
from datetime import datetime
from string import ascii_lowercase

from msgspec import Struct

from wikitend.core.finding import KINDS, Choice, Excerpt, Finding, FindingKind
from wikitend.core.layout import REVIEW_PARTS, stem
from wikitend.core.wording import counted, shortened
from wikitend.markdown.checklist import Section, box, lines_under
from wikitend.markdown.inert import LONGEST_CITATION, inert, link_to
from wikitend.pages.ask_section import ASK
from wikitend.text.secrets import has_secret, mask_secrets

NOT_APPLIED = "## Not applied"
DISMISS = "x"
MOST_PLACES = 5  # Links to the notes that a finding is about.
OTHER_NOTES = "what lint found in your other notes"
PAGES_PART = f"{REVIEW_PARTS}/Pages to manage.md"
RETIRED_PART = f"{REVIEW_PARTS}/More questions.md"  # Version 0.1 wrote it, and it is cleared away.
OTHER_NOTES_PART = f"{REVIEW_PARTS}/Findings in your other notes.md"

_PAUSED = "> [!warning] wikitend is paused: "
_LONGEST_EXCERPT = 400
_CHANGES_LISTED = 6


class Offer(Struct, frozen=True):
    """A box that stands alone: no fault was found, so there is nothing to dismiss."""

    id: str
    choice: Choice
    path: str = ""  # The page to look at first.
    block_id: str = ""


def options(finding: Finding) -> dict[str, Choice]:
    """Gives what can be ticked, by letter."""
    dismissal = finding.dismissal or Choice(f"{KINDS[finding.kind].dismissal}; do not ask again")
    return dict(zip(ascii_lowercase[:20], finding.choices, strict=False)) | {DISMISS: dismissal}


def masked(text: str) -> str:
    """Makes text safe to commit, since a finding may quote a note that is in no commit."""
    return inert(mask_secrets(text))


def part_for(kind: FindingKind) -> str:
    # No bare word as the name: it could capture a link that the user has to a note of their own.
    return f"{REVIEW_PARTS}/More {KINDS[kind].noun}s.md"


def part_holding(finding: Finding) -> str:
    return OTHER_NOTES_PART if finding.is_elsewhere else part_for(finding.kind)


def lists_findings(text: str) -> bool:
    """Tells whether the review note shows or counts any finding."""
    return any(sign in text for sign in ("\n### ", f"{REVIEW_PARTS}/More ", OTHER_NOTES))


def tally(counts: Mapping[FindingKind, int]) -> str:
    """Words the counts, as in "3 broken links and 1 orphan"."""
    *others, last = [_count(kind, counts[kind]) for kind in KINDS if counts.get(kind)] or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def short_date(time: str) -> str:
    day = datetime.fromisoformat(time)
    return f"{day.day} {day:%b}"


def front_page(
    *,
    notices: Sequence[str],
    refusals: Sequence[str],
    shown: Sequence[Finding],
    more: Mapping[FindingKind, int],
    other_notes: Offer | None,
    linked_parts: Container[str],
    changes: Sequence[Offer],
) -> list[Section]:
    top = ["# Review", ""]
    for notice in notices:
        top += [f"> [!info] {inert(notice)}", ""]
    if shown:
        top.append("Tick one box to settle a finding. Whatever you type in this note stays.")
    else:
        top.append("Nothing needs your judgement.")

    rest = [
        f"- {_count(kind, more[kind])}: {link_to(part_for(kind), 'open')}"
        for kind in KINDS
        if more.get(kind)
    ]
    if PAGES_PART in linked_parts:
        rest.append(f"- Drop, restore or hand back a page: {link_to(PAGES_PART, 'open')}")
    if other_notes:
        place = OTHER_NOTES_PART if OTHER_NOTES_PART in linked_parts else ""
        rest.append(_offer(Offer(other_notes.id, other_notes.choice, place), "open"))
    return [
        top,
        *_listed(NOT_APPLIED, refusals),
        *map(_finding, shown),
        *_listed("## More", rest),
        *_listed("## Recent changes", [_offer(change) for change in changes[:_CHANGES_LISTED]]),
        [ASK, "Type a question below, on one line that ends with a question mark."],
    ]


def findings_part(path: str, findings: Sequence[Finding], unlisted: int) -> list[Section]:
    top = [f"# {stem(path)}", "", "These can be ticked like those in the review note."]
    end = ["## End of the list"]
    if unlisted:
        end.append(
            f"{unlisted:,} more follow as these are settled; `wikitend lint` lists them all."
        )
    return [top, *map(_finding, findings), end]


def pages_part(groups: Mapping[str, Sequence[Offer]]) -> list[Section]:
    sections = [[f"# {stem(PAGES_PART)}"]]
    for heading, offers in groups.items():
        sections += _listed(f"## {heading}", [_offer(offer, "look") for offer in offers])
    hint = "Delete any page of wikitend's, and it will not be made again."
    return [*sections, ["## Any other page", hint]]


def refusal(label: str, why: str) -> str:
    """Words why a tick was not applied. `label` is Markdown, and `why` is plain text."""
    return f"- “{label}”: {inert(why)}"


def refusals_in(text: str) -> list[str]:
    return [line for line in lines_under(text, NOT_APPLIED, ours=True) if line.startswith("- “")]


def with_pause(text: str, why: str) -> str:
    """Put the reason for a pause under the title, or with no reason take it out again."""
    text = re.sub(rf"(?m)^{re.escape(_PAUSED)}.*\n(\r?\n)?", "", text)
    title = re.search(r"(?m)^# Review(\r?\n)+", text)
    if not why or not title:
        return text
    return f"{text[: title.end()]}{_PAUSED}{inert(why)}{title[1] * 2}{text[title.end() :]}"


def _count(kind: FindingKind, count: int) -> str:
    return counted(count, KINDS[kind].noun)


def _listed(heading: str, lines: Sequence[str]) -> list[Section]:
    return [[heading, *lines]] if lines else []


def _offer(offer: Offer, verb: str = "") -> str:
    place = f" ({link_to(offer.path, verb, offer.block_id)})" if offer.path else ""
    return box(masked(offer.choice.label) + place, offer.id, "a")


def _finding(finding: Finding) -> Section:
    lines = [f"### {masked(finding.message)}"]
    if finding.detail:
        lines += [masked(finding.detail), ""]
    for excerpt in finding.excerpts:
        lines += [_excerpt(excerpt), ""]
    cited = {excerpt.path for excerpt in finding.excerpts}
    if places := [path for path in finding.paths if path not in cited and not has_secret(path)]:
        lines += ["↳ " + " · ".join(link_to(path) for path in places), ""]
    boxes = [box(masked(c.label), finding.id, letter) for letter, c in options(finding).items()]
    return lines + boxes


def _excerpt(excerpt: Excerpt) -> str:
    quoted = f"> {inert(shortened(mask_secrets(excerpt.text), _LONGEST_EXCERPT))}"
    where = link_to(excerpt.path, shortened(stem(excerpt.path), LONGEST_CITATION), excerpt.block_id)
    return quoted if has_secret(excerpt.path) else f"{quoted} ({where})"
