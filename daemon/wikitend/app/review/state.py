"""Works out all that the review notes list at one moment, and writes it into them."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from wikitend.app import agent_tasks
from wikitend.app.gathering import unfilled_notes
from wikitend.app.review import offers, source_findings
from wikitend.app.review.ranking import first_page, with_groups_joined
from wikitend.app.tended_vault import TendedVault
from wikitend.checks import conflicts, registry
from wikitend.checks.check import box, dismiss
from wikitend.checks.last_lint import LastLint
from wikitend.core.change import Commit
from wikitend.core.decision import Decisions
from wikitend.core.finding import KINDS, Choice, Finding, FindingKind
from wikitend.core.layout import DECISIONS, REVIEW, REVIEW_PARTS, within
from wikitend.markdown.checklist import Section, has_typing, is_sealed, weave
from wikitend.pages import review_note
from wikitend.pages.draft import Draft
from wikitend.pages.review_note import OTHER_NOTES_PART, PAGES_PART, Offer, part_for, part_holding

NOTES = (REVIEW, PAGES_PART, OTHER_NOTES_PART, review_note.RETIRED_PART, *map(part_for, KINDS))
_LISTED_IN_A_PART = 50
_COMMITS_READ = 200
_MOST_ROUNDS = 5


def find_all(ws: TendedVault, checked: Iterable[Finding] | None = None) -> list[Finding]:
    """Returns all that is open. It runs every check, unless given what they found."""
    checked = registry.run(ws.view) if checked is None else checked
    return registry.still_open(ws.view, [*checked, *_find_at_each_refresh(ws)])


def _find_at_each_refresh(ws: TendedVault) -> list[Finding]:
    """Finds source problems, empty notes and recorded disputes, which need no lint."""
    return [*source_findings.findings(ws), *unfilled_notes(ws), *conflicts.recorded(ws.view)]


class ReviewState:
    def __init__(self, ws: TendedVault, linted: Sequence[Finding] | None = None) -> None:
        """Starts from a lint's findings, or else from what the last lint found."""
        self._ws = ws
        self._history = history = ws.vault.history(_COMMITS_READ)
        if linted is None and (last := LastLint.load(ws.view)):
            self._lint, self._fresh = last, _find_at_each_refresh(ws)
            last.catch_up(ws.view, history)
            self._verify_first_page()
        else:
            if linted is None:  # Any findings in the note come from another machine or version.
                is_linted = review_note.lists_findings(ws.view.text(REVIEW))
                linted = find_all(ws, None if is_linted else ())
            self._lint = LastLint.of(ws.view, linted, history)
            self._fresh = [finding for finding in linted if not finding.check]
        self._notices = [*source_findings.notices(ws), *agent_tasks.notices(ws)]
        self._for_pages = offers.for_pages(ws.view, history)

    def _verify_first_page(self) -> None:
        """Checks the first page again, since an edit to any note may have settled a finding."""
        verified: set[str] = set()
        for _ in range(_MOST_ROUNDS):
            due = {f.id for f in self._first_page(self.findings) if f.check} - verified
            if self._lint.verify(self._ws.view, due).keys() == due:
                break
            verified |= due

    @property
    def findings(self) -> list[Finding]:
        """Each open finding by itself. Of a flood, only the first are known."""
        return registry.still_open(self._ws.view, [*self._lint.standing, *self._fresh])

    def items(self, findings: Iterable[Finding]) -> list[Finding]:
        """Gives those that are about the wiki, with each large group as one."""
        return with_groups_joined((f for f in findings if not f.is_elsewhere), self._lint.unlisted)

    def _first_page(self, findings: Iterable[Finding]) -> list[Finding]:
        return first_page(self.items(findings), self._ws.config.review.findings_shown)

    def _counts(self, findings: Sequence[Finding]) -> Counter[FindingKind]:
        counts = Counter(finding.kind for finding in findings)
        for batch, kind in {finding.batch: finding.kind for finding in findings}.items():
            counts[kind] += self._lint.unlisted.get(batch, 0)
        return counts

    def offers(self) -> list[Offer]:
        """Lists the boxes that answer no finding."""
        elsewhere = self._counts([finding for finding in self.findings if finding.is_elsewhere])
        switch = offers.other_notes(elsewhere, self._ws.decisions.has(*offers.LISTED))
        pages = [offer for group in self._for_pages.values() for offer in group]
        return [*offers.recent_changes(self._ws, self._history), *pages, *filter(None, [switch])]

    def choices_now(self, item: str) -> dict[str, Choice]:
        """Checks an item again, and gives its fixes by letter. It is empty if the item has gone."""
        finding = self._checked_again(item)
        self.save()
        if finding:
            return with_dismissal(finding)
        return next(({"a": offer.choice} for offer in self.offers() if offer.id == item), {})

    def _checked_again(self, item: str) -> Finding | None:
        ws, members = self._ws, self.findings
        found = next((finding for finding in members if item in (finding.id, finding.batch)), None)
        if not found or (found.id == item and not found.check):
            return found
        if found.id == item:
            ws.catalog.refresh([path for path in found.paths if path.endswith(".md")])
            return self._lint.renew(ws.view, item)
        if found.check:
            members = self._lint.run_anew(ws.view, [found.check])
            self._lint.due_checks.add(found.check)  # The fix will leave little of them.
        return next((group for group in with_groups_joined(members, {}) if group.id == item), None)

    def save(self) -> None:
        self._lint.save(self._ws.view)

    def write(self, draft: Draft, without: str = "", refusals: Sequence[str] | None = None) -> None:
        """Rewrites the notes. `without` is the item that the draft settles."""
        gone = {path for path, text in draft.changed.items() if text is None}
        findings = [
            finding
            for finding in self.findings
            if without not in (finding.id, finding.batch) and gone.isdisjoint(finding.paths)
        ]
        first = self._first_page(findings)
        shown = {finding.id for finding in first}
        rest = [finding for finding in findings if finding.id not in shown]
        is_listed = Decisions(draft.read(DECISIONS)).has(*offers.LISTED)
        parts = {
            note: self._part(note, [f for f in rest if part_holding(f) == note], shown)
            for note in set(map(part_holding, rest))
            if is_listed or note != OTHER_NOTES_PART
        }
        pages = {
            name: [offer for offer in group if offer.id != without and offer.path not in gone]
            for name, group in self._for_pages.items()
        }
        if any(pages.values()):
            parts[PAGES_PART] = review_note.pages_part(pages)
        for note in NOTES[1:]:
            _write_part(draft, note, parts.get(note))

        old = draft.read(REVIEW) or ""
        elsewhere = self._counts([finding for finding in rest if finding.is_elsewhere])
        coming = Commit("", draft.now.isoformat(), draft.action, draft.subject, (*draft.changed,))
        front = review_note.front_page(
            notices=self._notices,
            refusals=review_note.refusals_in(old) if refusals is None else refusals,
            shown=[self._linkable(finding, REVIEW) for finding in first],
            more=self._counts([finding for finding in rest if not finding.is_elsewhere]),
            other_notes=offers.other_notes(elsewhere, is_listed),
            linked_parts=parts,
            changes=offers.recent_changes(self._ws, [coming, *self._history]),
        )
        draft.write(REVIEW, weave(review_note.with_pause(old, ""), front))

    def _part(self, note: str, singles: list[Finding], shown: Collection[str]) -> list[Section]:
        """Lays out a note behind the review note. It opens with its groups."""
        ids = {*shown, *(finding.id for finding in singles)}
        groups = [
            group
            for group in with_groups_joined(singles, self._lint.unlisted)
            if group.id not in ids
        ]
        listed = (*groups[:_LISTED_IN_A_PART], *singles[:_LISTED_IN_A_PART])
        unlisted = self._counts(singles).total() - min(len(singles), _LISTED_IN_A_PART)
        with self._ws.catalog.one_state():
            linkable = [self._linkable(finding, note) for finding in listed]
        return review_note.findings_part(note, linkable, unlisted)

    def _linkable(self, finding: Finding, note: str) -> Finding:
        """Keeps the paths of a finding that can be linked. A group links to its own note."""
        if finding.paths and within(finding.paths[-1], REVIEW_PARTS):
            return replace(finding, paths=finding.paths[-1:] if note == REVIEW else ())
        paths = filter(self._ws.catalog.exists, finding.paths[: review_note.MOST_PLACES])
        return replace(finding, paths=tuple(paths))


def with_dismissal(finding: Finding) -> dict[str, Choice]:
    """Gives the fixes of a finding that has just been made, by letter."""
    label = review_note.options(finding)[review_note.DISMISS].label
    dismissal = finding.dismissal or box(label, dismiss, finding.id, finding.message)
    return review_note.options(replace(finding, dismissal=dismissal))


def _write_part(draft: Draft, note: str, sections: list[Section] | None) -> None:
    old = draft.read(note)
    if sections:
        draft.write(note, weave(old or "", sections))
    elif old and is_sealed(old):
        emptied = weave(old, review_note.findings_part(note, [], 0))
        draft.write(note, emptied if has_typing(emptied) else None)
