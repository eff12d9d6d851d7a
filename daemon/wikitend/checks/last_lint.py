"""Keeps what the last lint found, so that a refresh or a tick needs no new lint.

It is in the durable store, since it tells of the vault as it was then: a rebuilt cache could not
give it back, and the review note would change for no reason.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress

from msgspec import Struct, ValidationError
from msgspec.structs import replace

from wikitend.checks import registry
from wikitend.core import actions
from wikitend.core.change import Commit
from wikitend.core.durable_store import Records
from wikitend.core.finding import Finding
from wikitend.plans.view import WikiView

_KEPT_OF_A_BATCH = 120  # More than the notes list, so that settled findings are replaced at once.
_MOST_PAGES_FOLLOWED = 200
_TAKING_OUT = (actions.FORGET, actions.RETRACT, actions.UNDO)
_AFTER_TAKING_OUT = ("ungrounded", "lost_citations")  # The checks for what a source leaves behind.


class LastLint(Struct):
    findings: list[Finding] = []
    unlisted: dict[str, int] = {}  # By batch, how many more there were than are kept.
    lapsed: set[str] = set()  # Ids of those that ceased to hold. An undo may bring them back.
    due_checks: set[str] = set()  # To be run on the whole vault at the next refresh.
    versions: dict[str, bytes] = {}  # Of the notes that the findings are about, as last checked.
    newest_removal: str = ""  # The last commit that took something out and has been looked at.

    @classmethod
    def of(cls, view: WikiView, found: Sequence[Finding], history: Sequence[Commit]) -> "LastLint":
        lint = cls(newest_removal=next((commit.id for commit in _removals(history)), ""))
        lint._add(view, found)
        return lint

    @classmethod
    def load(cls, view: WikiView) -> "LastLint | None":
        with suppress(ValidationError):  # Another version wrote it.
            return Records(view.root, "lint", cls).get("last")
        return None

    def save(self, view: WikiView) -> None:
        if self != self.load(view):
            Records(view.root, "lint", LastLint).put("last", self)

    @property
    def standing(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.id not in self.lapsed]

    def run_anew(self, view: WikiView, checks: Collection[str]) -> list[Finding]:
        """Replaces what these checks found with what they find in the whole vault now."""
        for finding in self.findings:
            if finding.check in checks:
                self.unlisted.pop(finding.batch, None)
        self.findings = [finding for finding in self.findings if finding.check not in checks]
        self._add(view, found := registry.still_open(view, registry.run(view, checks)))
        return found

    def verify(self, view: WikiView, ids: Collection[str]) -> dict[str, Finding]:
        """Checks these findings again. Gives those that hold, with the fixes that they have now."""
        asked = [finding for finding in self.findings if finding.id in ids]
        holding: dict[str, Finding] = {}
        for check in {finding.check for finding in asked}:
            paths = {path for finding in asked if finding.check == check for path in finding.paths}
            found = registry.run(view, [check], sorted(filter(view.catalog.exists, paths)))
            holding |= {finding.id: finding for finding in found if finding.id in ids}
        self.lapsed = (self.lapsed | {finding.id for finding in asked}) - holding.keys()
        return holding

    def renew(self, view: WikiView, finding_id: str) -> Finding | None:
        """Refreshes one finding's choices. Its rank stays, since ranking needs the whole vault."""
        if now := self.verify(view, [finding_id]).get(finding_id):
            choices = now.without_fixes().choices
            self.findings = [
                replace(each, choices=choices) if each.id == now.id else each
                for each in self.findings
            ]
        return now

    def catch_up(self, view: WikiView, history: Sequence[Commit]) -> None:
        """Checks again what has changed since the last time, at a cost that follows its size."""
        were = self.versions
        self._note_versions(view)
        touched = {path for path, _ in were.items() ^ self.versions.items()}
        due = {finding.id for finding in self.findings if not touched.isdisjoint(finding.paths)}
        if self.due_checks:
            self.run_anew(view, self.due_checks & registry.CHECKS.keys())
            self.due_checks = set()
        removals = _removals(history)
        ids = [*(commit.id for commit in removals), self.newest_removal]
        if news := removals[: ids.index(self.newest_removal)]:
            self.newest_removal, due = ids[0], due | self.lapsed
            emptied = sorted({path for commit in news for path in commit.paths})
            pages = list(filter(view.catalog.exists, emptied))[:_MOST_PAGES_FOLLOWED]
            self._add(view, registry.run(view, _AFTER_TAKING_OUT, pages))
        self.verify(view, due)

    def _add(self, view: WikiView, found: Sequence[Finding]) -> None:
        """Keeps the first findings of each batch, and counts the others."""
        most = _KEPT_OF_A_BATCH + view.config.review.findings_shown
        sizes: Counter[str] = Counter()
        kept = {finding.id: finding for finding in self.findings}
        for finding in found:
            sizes[batch := finding.batch] += 1
            if sizes[batch] <= most and finding.check:
                kept[finding.id] = finding.without_fixes()
                self.lapsed.discard(finding.id)
            elif finding.check:
                self.unlisted[batch] = sizes[batch] - most
        self.findings = list(kept.values())
        self._note_versions(view)

    def _note_versions(self, view: WikiView) -> None:
        paths = {path for finding in self.findings for path in finding.paths}
        self.versions = view.catalog.lint.versions(paths)


def _removals(history: Sequence[Commit]) -> list[Commit]:
    return [commit for commit in history if commit.action in _TAKING_OUT]
