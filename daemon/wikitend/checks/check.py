"""Holds what checks are made of: a scope, boxes to tick, and a memo of what each note gave."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Self, TypeVar, TypeVarTuple

from msgspec import DecodeError, msgpack

from wikitend.core import actions
from wikitend.core.decision import DISMISSED
from wikitend.core.finding import Choice
from wikitend.pages.decisions_note import decide
from wikitend.pages.draft import Draft
from wikitend.plans.view import WikiView

Value = TypeVar("Value")
Arguments = TypeVarTuple("Arguments")

# The notes that a check looks at, or None for the whole vault. Given a finding's own paths, a check
# must find it again if it still holds, and at a cost that follows their number.
Scope = Collection[str] | None


class Fix(Choice, frozen=True):
    """A choice that knows what to do once it is ticked. `box` makes one of a function.

    Subclass it only to fix a whole group in a quicker way than one by one.
    """

    def plan(self, view: WikiView, draft: Draft) -> None:
        """Writes the fix to the draft. Unless it describes the change, the label does."""
        raise NotImplementedError

    @classmethod
    def plan_all(cls, fixes: Sequence[Self], view: WikiView, draft: Draft) -> None:
        """Writes the fixes of a whole group of findings."""
        for fix in fixes:
            fix.plan(view, draft)


class _Call(Fix, frozen=True):
    function: Callable[..., object]
    arguments: tuple[object, ...]

    def plan(self, view: WikiView, draft: Draft) -> None:
        self.function(view, draft, *self.arguments)


def box(
    label: str, plan: Callable[[WikiView, Draft, *Arguments], object], *arguments: *Arguments
) -> Fix:
    """Makes a box whose tick calls `plan(view, draft, *arguments)`."""
    return _Call(label, plan, arguments)


def dismiss(view: WikiView, draft: Draft, finding: str, message: str) -> None:
    decide(draft, DISMISSED, finding, f"Do not ask again: {message}")
    draft.describe(actions.DISMISS, message)


def record(view: WikiView, draft: Draft, verb: str, key: str, words: str, value: str) -> None:
    """Only records a decision, which whatever waited for it then acts on."""
    decide(draft, verb, key, f"{words}.", value)
    draft.describe(actions.REVIEW, words)


def remembered(
    view: WikiView,
    memo: str,
    versions: Mapping[str, bytes],
    read: Callable[[list[str]], Iterable[tuple[str, Value]]],
    value_type: type[Value],
    stale: Collection[str] = (),
) -> dict[str, Value]:
    """Gives what `read` makes of each note or other key, and reads only those of a new version.

    `memo` names the results in the catalog. Change it when `read` would give other results.
    With an empty name, all is read and nothing is kept.
    """
    if not memo:
        return dict(read(list(versions)))
    stored = view.catalog.lint.memos(memo)
    decode, found = msgpack.Decoder(value_type).decode, {}
    with suppress(DecodeError):  # Another version wrote them.
        found = {
            key: decode(stored[key][len(version) :])
            for key, version in versions.items()
            if key not in stale and stored.get(key, b"").startswith(version)
        }
    with view.catalog.one_state():
        fresh = dict(read([key for key in versions if key not in found]))
    changes = {key: versions[key] + msgpack.encode(value) for key, value in fresh.items()}
    view.catalog.lint.keep_memos(memo, dict.fromkeys(stored.keys() - versions.keys()) | changes)
    return {key: found[key] if key in found else fresh[key] for key in versions}
