"""Something that needs a person's judgement, with the choices that they can tick."""

from typing import Any, Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from wikitend.core.caches import cached
from wikitend.core.layout import REVIEW, WIKI
from wikitend.core.plain_text import digest_of
from wikitend.core.wording import counted

# A new kind also needs its row in `KINDS`, below.
FindingKind = Literal[
    "source",
    "contradiction",
    "ungrounded",
    "outdated",
    "duplicate",
    "broken-link",
    "missing-page",
    "missing-link",
    "orphan",
]


class KindWording(NamedTuple):
    noun: str
    dismissal: str  # How the box that dismisses a finding begins.
    most_shown: int = 4  # In the review note itself. The rest are listed behind it.


# In the order of what matters most.
KINDS: dict[FindingKind, KindWording] = {
    "source": KindWording("source problem", "Leave it", 1000),
    "contradiction": KindWording("contradiction", "Not a conflict", 1000),
    "ungrounded": KindWording("ungrounded item", "It is fine as it is"),
    "outdated": KindWording("outdated item", "It is still good"),
    "duplicate": KindWording("duplicate", "Keep them apart"),
    "broken-link": KindWording("broken link", "Leave the link"),
    "missing-page": KindWording("missing page", "No page", 3),
    "missing-link": KindWording("missing link", "No link"),
    "orphan": KindWording("orphan", "Leave it unlinked"),
}

MINOR = 0.0  # A finding of this weight or less is listed behind the review note, not in it.


class Choice(Struct, frozen=True):
    """A box to tick. Checks make subclasses that say what it does: see `checks.check.Fix`."""

    label: str  # Plain text.


class Excerpt(Struct, frozen=True):
    text: str  # Plain text.
    path: str
    block_id: str = ""


class Group(Struct, frozen=True):
    """What several findings have in common, so that the review note can show them as one."""

    message: str  # Follows their number, as "pictures hold no text" does.
    fix: str = ""  # The label of the box that applies the first choice of each, if one fits.
    is_minor: bool = False


class Finding(Struct, frozen=True):
    id: str  # From `finding_id`, so that it changes exactly when the evidence does.
    kind: FindingKind
    paths: tuple[str, ...]
    message: str  # One plain sentence; the heading in the review note.
    quotes: tuple[str, ...] = ()
    detail: str = ""  # Plain text under the heading: the cause, or what will happen.
    excerpts: tuple[Excerpt, ...] = ()  # The quotes, with where each stands.
    choices: tuple[Choice, ...] = ()  # Every finding can also be dismissed.
    weight: float = 1.0  # Orders findings of one kind, heaviest first.
    dismissal: Choice | None = None  # Where dismissing must do more than record the decision.
    group: Group | None = None
    is_offer: bool = False  # It is shown even if it is about one of the user's other notes.
    check: str = ""  # The module in `checks/` that found it. Others are found at each refresh.

    @property
    def is_elsewhere(self) -> bool:
        """Whether it is about one of the user's other notes, which the review note only counts."""
        return bool(self.check) and not (self.is_offer or self.paths[0].startswith(f"{WIKI}/"))

    @property
    def group_id(self) -> str:
        """The id by which its whole group is dismissed, wherever the members are."""
        return _shared_id(self.kind, "group", self.group.message) if self.group else ""

    @property
    def batch(self) -> str:
        """The id that it shares with the findings that are counted, or shown, as one."""
        return _shared_id(self.kind, self.group_id or self.check, str(self.is_elsewhere))

    def outline(self) -> dict[str, Any]:
        """Gives what `lint --json` and agents are told."""
        return {name: getattr(self, name) for name in ("id", "kind", "paths", "message", "quotes")}

    def without_fixes(self) -> "Finding":
        """Keeps only the labels of its choices, so that it can be stored or sent."""
        return replace(
            self,
            choices=tuple(Choice(choice.label) for choice in self.choices),
            dismissal=self.dismissal and Choice(self.dismissal.label),
        )


def awaiting(findings: int) -> str:
    """Says how many findings the review note has."""
    if not findings:
        return f"Nothing waits in {REVIEW}."
    return f"{counted(findings, 'finding waits', 'findings wait')} in {REVIEW}."


def finding_id(kind: FindingKind, *evidence: str) -> str:
    return digest_of(kind, *evidence)[:10]


_shared_id = cached(1024)(finding_id)
