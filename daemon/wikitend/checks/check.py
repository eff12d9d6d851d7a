"""Holds what checks are made of: a scope, boxes to tick, and a memo of what each note gave."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Generic, Self, TypeVar, TypeVarTuple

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


class Memo(Generic[Value]):
    """What a check made of each note or other key, kept in the catalog until its version changes.

    Change the `name` when the same version would give another value. Under "", nothing is kept.
    """

    def __init__(
        self,
        view: WikiView,
        name: str,
        versions: Mapping[str, bytes],
        value_type: type[Value],
        stale: Collection[str] = (),
    ) -> None:
        self._lint, self._name, self._versions = view.catalog.lint, name, versions
        stored = self._lint.memos(name) if name else {}
        self._gone = stored.keys() - versions.keys()
        self._known: dict[str, Value] = {}
        with suppress(DecodeError):  # Another version wrote them.
            decode = msgpack.Decoder(value_type).decode
            self._known = {
                key: decode(stored[key][len(version) :])
                for key, version in versions.items()
                if key not in stale and stored.get(key, b"").startswith(version)
            }
        self.unread = [key for key in versions if key not in self._known]

    def completed(self, values: Iterable[Value]) -> dict[str, Value]:
        """Keeps these values of the unread keys, and gives the values of all."""
        fresh = dict(zip(self.unread, values, strict=True))
        if self._name:
            packed = {key: self._versions[key] + msgpack.encode(v) for key, v in fresh.items()}
            self._lint.keep_memos(self._name, dict.fromkeys(self._gone) | packed)
        known = self._known | fresh
        return {key: known[key] for key in self._versions}
