"""Joins repeated findings into one, and chooses those that the review note itself shows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from wikitend.checks.check import Fix, box, dismiss
from wikitend.core import actions
from wikitend.core.finding import KINDS, MINOR, Excerpt, Finding
from wikitend.pages.draft import Draft
from wikitend.pages.review_note import part_holding
from wikitend.plans.view import WikiView

_SMALLEST_GROUP = 3
_EXAMPLES = 3
_PLACES_A_TURN = 4  # So many findings of one kind go ahead of the first of the next kind.


def _fix_all(view: WikiView, draft: Draft, members: tuple[Finding, ...], subject: str) -> None:
    by_type: dict[type[Fix], list[Fix]] = defaultdict(list)
    for fix in (member.choices[0] for member in members if member.choices):
        assert isinstance(fix, Fix), "A group is checked again before it is fixed."
        by_type[type(fix)].append(fix)
    for fix_type, fixes in by_type.items():
        fix_type.plan_all(fixes, view, draft)
    draft.describe(actions.REVIEW, subject)


def with_groups_joined(findings: Iterable[Finding], unlisted: Mapping[str, int]) -> list[Finding]:
    """Puts one finding in the place of each large group, where its first member stood."""
    groups: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        groups[finding.batch if finding.group else finding.id].append(finding)
    items = []
    for batch, members in groups.items():
        size = len(members) + unlisted.get(batch, 0)
        items += [_for_group(members, size)] if size >= _SMALLEST_GROUP else members
    return items


def _for_group(members: Sequence[Finding], size: int) -> Finding:
    first = members[0]
    assert first.group
    message, fix = f"{size:,} {first.group.message}", first.group.fix
    # The number in the label has a tick refused if the group has grown meanwhile.
    fix_all = box(f"{fix} ({size:,})", _fix_all, tuple(members), f"{fix}: {message}")
    # One example of each fix says more than three of the same.
    varied = {(m.choices[0].label if fix else m.id): m for m in reversed(members) if m.choices}
    examples = sorted(varied.values(), key=members.index) if fix else members
    return Finding(
        first.batch,
        first.kind,
        (first.paths[0], part_holding(first)),
        message,
        detail=first.detail if all(m.detail == first.detail for m in members) else "",
        excerpts=tuple(map(_example, examples[:_EXAMPLES])),
        choices=(fix_all,) if fix else (),
        weight=MINOR if first.group.is_minor else max(first.weight, 1),
        dismissal=box("Leave these, and any more like them", dismiss, first.group_id, message),
        group=first.group,
    )


def _example(member: Finding) -> Excerpt:
    """Shows what is wrong and, if the group's tick would mend it, how."""
    if member.group and member.group.fix:
        wrong = member.quotes[0] if member.quotes else member.message
        return Excerpt(f"{wrong} → {member.choices[0].label}", member.paths[0])
    return Excerpt(member.message, member.paths[0])


def first_page(findings: Sequence[Finding], places: int) -> list[Finding]:
    """Chooses among findings in the order of their worth. The kinds take turns."""
    of_kind: Counter[str] = Counter()
    turns = {}
    for finding in findings:
        if finding.weight > MINOR and of_kind[finding.kind] < KINDS[finding.kind].most_shown:
            turns[finding.id] = of_kind[finding.kind] // _PLACES_A_TURN
            of_kind[finding.kind] += 1
    chosen = {*sorted(turns, key=turns.__getitem__)[:places]}
    return [finding for finding in findings if finding.id in chosen]
