"""`outdated`: a page has gone unused for a long time, and could move to the archive."""

from collections.abc import Iterator, Sequence
from typing import Self

from wikitend.checks.check import Fix, Scope
from wikitend.core import actions, layout
from wikitend.core.finding import MINOR, Finding, Group, finding_id
from wikitend.core.wording import shortened
from wikitend.errors import UsageError
from wikitend.pages.draft import Draft
from wikitend.plans.moves import free_place, plan_move
from wikitend.plans.relink import relink
from wikitend.plans.view import WikiView

_DAY = 86_400
_MOST_BACKLINKS = 2  # A page with more holds others together, however seldom it is opened.


class Archive(Fix, frozen=True):
    path: str

    def plan(self, view: WikiView, draft: Draft) -> None:
        self.plan_all([self], view, draft)
        draft.describe(actions.ARCHIVE, layout.stem(self.path))

    @classmethod
    def plan_all(cls, fixes: Sequence[Self], view: WikiView, draft: Draft) -> None:
        """Moves them all at once, since they may link to each other."""
        moves = {fix.path: free_place(view, draft, layout.archived(fix.path)) for fix in fixes}
        if gone := [path for path in moves if draft.read(path) is None]:
            raise UsageError(f"{gone[0]} is gone; run `wikitend lint` to look again.")
        relink(view, draft, moves)
        for old, new in moves.items():
            draft.move(old, new)


def restore(view: WikiView, draft: Draft, path: str) -> None:
    place = free_place(view, draft, layout.WIKI + path.removeprefix(layout.ARCHIVE))
    plan_move(view, draft, path, place)
    draft.describe(actions.RESTORE, layout.stem(path))


def findings(view: WikiView, scope: Scope = None) -> list[Finding]:
    days = view.config.lint.archive_after_days
    return list(_unused(view, scope, days)) if days else []


def _unused(view: WikiView, scope: Scope, days: int) -> Iterator[Finding]:
    """Finds the pages not looked up for `days`, nor changed, nor linked from a changed note."""
    since = view.now().timestamp() - days * _DAY
    group = Group(f"pages have not been used for over {days:,} days", "Archive them all", True)
    for page in view.catalog.lint.pages_unchanged_since(scope, since, _MOST_BACKLINKS):
        is_in_place = not layout.within(page.path, layout.ARCHIVE, layout.SOURCES)
        if is_in_place and view.catalog.usage.last_use(page.path) < since:
            yield Finding(
                finding_id("outdated", page.path, "unused"),
                "outdated",
                (page.path,),
                f"{shortened(page.title, 80)} has not been used for over {days:,} days",
                detail="In the archive it ranks last in search, its links work, and it can return.",
                choices=(Archive("Archive it", page.path),),
                weight=MINOR - page.modified / since,
                group=group,
            )
