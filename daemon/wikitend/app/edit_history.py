"""Asks git what the user did to the notes, so that plans need not.

A block can be absent for many reasons: its source's page was away during a sync, a better fact
had its place, or an editor saved an old copy. It counts as deleted only if the user removed it
from a version that they had seen.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import dropwhile, takewhile
from typing import NamedTuple

from wikitend.catalog import Catalog
from wikitend.core import actions, kinds, layout
from wikitend.core.change import Commit
from wikitend.core.claim import Statement, Verdict
from wikitend.core.decision import IGNORED, REMOVED, Decisions
from wikitend.core.durable_store import Records
from wikitend.core.plain_text import exact_text
from wikitend.markdown.stale_saves import Revision, made_from, merged_return, merged_save
from wikitend.pages.evidence import evidence_in
from wikitend.pages.likeness import is_alike, parts_of
from wikitend.plans.lost_work import pages_with_bans
from wikitend.plans.user_deletions import addresses_in
from wikitend.plans.view import ReturnedPage, UserEdits, WikiView
from wikitend.vault import Vault

_OURS_SEARCHED = 30  # Any ingest among so many commits of ours would have recorded a deletion.
_MOST_SEARCHED = 5_000
_REVISIONS_SEARCHED = 200  # Of one note.
_SAVES_JUDGED = 10  # Of one note, since wikitend last changed it.
_CLAIM_ADDRESS = re.compile(rf"\s\^({kinds.CLAIM}-\w+)-")
OPENING_LINES = (kinds.SUMMARY, kinds.TAKEAWAY, kinds.TOPIC)


class EditHistory:
    """Gathers the facts about edits that are yet to be followed, once for each state of them."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._known: tuple[object, UserEdits] = (None, UserEdits())
        # By path, the committed text that some save has shown the user to have seen.
        self._seen: dict[str, str | None] = {}

    def edits(self, catalog: Catalog, decisions: Decisions) -> UserEdits:
        rows = catalog.knowledge.unfollowed()
        if not rows:
            self._seen.clear()
            return UserEdits()
        state = (catalog.generation, rows, decisions)
        if state != self._known[0]:
            search = _Search(self._vault, {row.path for row in rows}, self._seen)
            watched = {row.path for row in rows if row.since}
            self._known = state, search.edits(catalog, decisions, watched)
        return self._known[1]


class _Version(NamedTuple):
    path: str
    text: str
    age: int  # How many changes have come since.


class _Search:
    def __init__(self, vault: Vault, edited: set[str], seen: dict[str, str | None]) -> None:
        self._vault = vault
        self._seen = seen
        # The review notes and the health note are written afresh around whatever was typed.
        self._edited = {path for path in edited if not _is_rewritten(path)}
        self._texts = {
            path: (exact_text(vault.committed(path)), exact_text(vault.read(path)))
            for path in sorted(self._edited)
        }
        self._unsaved = {path: pair for path, pair in self._texts.items() if pair[0] != pair[1]}

    def edits(self, catalog: Catalog, decisions: Decisions, watched: set[str]) -> UserEdits:
        if not self._edited:
            return UserEdits()
        saved = {*self._unsaved}
        is_new = True  # A save that a commit of ours has followed was judged then.
        for commit in self._recent:
            is_new = is_new and commit.action in actions.BY_HAND
            if commit.action in actions.BY_HAND:
                saved |= (self._edited if is_new else watched & self._edited) & {*commit.paths}
        merges = {path: text for path in sorted(saved) if (text := self._merged(path, decisions))}
        deleted = frozenset(each for each in self._deleted_blocks() if each[1] not in merges)
        untracked = [
            p for p, (was, _) in self._unsaved.items() if was is None and layout.is_page(p)
        ]
        ignored = {*untracked} - {*self._vault.uncommitted([layout.WIKI], untracked)}
        returned = {
            source.path: self._return_of(source.digest, source.path)
            for digest in decisions.all(IGNORED)
            for source in catalog.knowledge.sources_like(digest=digest)
            if source.path in self._edited
        }
        return UserEdits(deleted, self._earlier_texts(), merges, returned, frozenset(ignored))

    @cached_property
    def _recent(self) -> list[Commit]:
        """Lists the latest commits, back to where wikitend would have recorded any deletion.

        A backup plugin may have made any number of commits while wikitend was off.
        """
        for limit in (2 * _OURS_SEARCHED, _MOST_SEARCHED):
            commits = self._vault.history(limit)
            ours = [at for at, commit in enumerate(commits) if commit.action not in actions.BY_HAND]
            # Nothing before the first commit of ours can have held a block.
            ends = ours[_OURS_SEARCHED:] + [at for at in ours if commits[at].action == actions.INIT]
            if ends or len(commits) < limit:
                break
        return commits[: min(ends, default=limit)]

    @cached_property
    def _longer_history(self) -> list[Commit]:
        return max(self._recent, self._vault.history(_REVISIONS_SEARCHED), key=len)

    def _earlier_texts(self) -> dict[str, str]:
        texts = {
            path: was if text is not None else exact_text(self._vault.last_version(path))
            for path, (was, text) in self._texts.items()
            if layout.is_page(path) and (text is None or was != text)
        }
        return {path: text for path, text in texts.items() if text}

    def _merged(self, path: str, decisions: Decisions) -> str | None:
        """Returns the note with our changes put back, if a stale save has overwritten them."""
        committed, text = self._texts[path]
        if committed is None or text is None:
            return None
        commits = [commit for commit in self._longer_history if path in commit.paths]
        # Searching all of history for one note is slow, so that needs a reason.
        if len(commits) < _SAVES_JUDGED and addresses_in(committed) - addresses_in(text):
            commits = self._vault.history(_REVISIONS_SEARCHED, path)
        ours = next((at for at, each in enumerate(commits) if _is_ours(each)), None)
        if ours is None:
            return None

        def revisions(start: int) -> Iterator[Revision]:
            return _revisions(self._vault, path, commits[start:])

        first = max(0, ours - _SAVES_JUDGED)
        saves = [
            (save, at + 1) for at, save in zip(range(first, ours), revisions(first), strict=False)
        ]
        if committed != text:
            saves.insert(0, (Revision(committed, text, by_user=True), 0))
        for save, start in reversed(saves):
            if save.after == text and (both := merged_return(save, revisions(start))):
                return both if both != text else None
            is_first = start == ours and self._seen.get(path) != save.before
            base = made_from(save, revisions(start), is_first)
            if base is not None and save.before is not None:
                lost = addresses_in(save.before) - addresses_in(base)
                # What is banned already comes back only if the user ticks the offer.
                if lost.isdisjoint(decisions.all(REMOVED)):
                    both = merged_save(base, save.before, text)
                    return both if both != text else None
        if saves:
            self._seen[path] = saves[-1][0].before
        return None

    def _deleted_blocks(self) -> set[tuple[str, str]]:
        pages = {p for p in self._edited if layout.is_overview(p) or not layout.is_bookkeeping(p)}
        changes = list(self._changes_by_hand(pages))
        if any(before is None and "^" in (after or "") for _, before, after, _ in changes):
            # A new catalog never saw the earlier name of a page that has arrived.
            changes = list(self._changes_by_hand(pages | self._pages_gone()))
        left_at = {(p, was): age for age, (p, was, now, _) in enumerate(changes) if now is None}
        lost: set[tuple[str, str]] = set()
        left: list[_Version] = []
        arrivals: list[_Version] = []  # The latest first.
        for age, (path, before, after, later) in enumerate(changes):
            if before is None:
                arrivals.append(_Version(path, after or "", age))
            elif after is None:
                left.append(_Version(path, before, age))
            elif left_at.get((path, after), 0) > age:
                continue  # It is back over the page that was made in its place, and never saw that.
            elif missing := addresses_in(before) - addresses_in(after):
                for revision in _revisions(self._vault, path, later):
                    missing -= addresses_in(revision.after)  # It was put back.
                lost |= {(address, path) for address in missing}
        for old, new in _renamings(left[::-1], arrivals):
            missing = addresses_in(old.text) - addresses_in(new.text)
            if missing and not self._is_old_copy(new.text, old.path, old.text):
                lost |= {(address, old.path) for address in missing}
            if self._vault.read(old.path) is None:
                lost = {(address, new.path if at == old.path else at) for address, at in lost}
        standing = {path: addresses_in(self._vault.text(path)) for _, path in lost}
        return {(address, path) for address, path in lost if address not in standing[path]}

    def _pages_gone(self) -> set[str]:
        """Returns the names of pages that the user has lately deleted or renamed."""
        paths = {p for each in self._recent if each.action in actions.BY_HAND for p in each.paths}
        paths.update(self._vault.uncommitted([layout.WIKI]))
        return {path for path in paths if layout.is_page(path) and self._vault.read(path) is None}

    def _is_old_copy(self, text: str, path: str, last: str) -> bool:
        """Tells whether a text was saved from an older version of a note than its `last`."""
        revisions = _revisions(self._vault, path, self._vault.history(_REVISIONS_SEARCHED, path))
        earlier = dropwhile(lambda each: each.after != last, revisions)
        return made_from(Revision(last, text, by_user=True), earlier) is not None

    def _changes_by_hand(
        self, pages: set[str]
    ) -> Iterator[tuple[str, str | None, str | None, Iterable[Commit]]]:
        """Yields a page before and after each recent edit, with the later commits to it."""
        for path in sorted(pages):
            before, after = self._texts.get(path) or (exact_text(self._vault.committed(path)), None)
            if before != after:
                yield path, before, after, ()
        # The page's arrival may be in another commit, and under a name that it has since lost.
        for commit in self._recent:
            if commit.action == actions.MOVE and not pages.isdisjoint(commit.paths):
                pages = pages.union(filter(layout.is_page, commit.paths))
        for at, commit in enumerate(self._recent):
            by_hand = commit.action in actions.BY_HAND
            if (by_hand or commit.action == actions.MOVE) and not pages.isdisjoint(commit.paths):
                for path, (old, new) in self._vault.versions(commit.id).items():
                    # In the repair of a move, only the move itself is the user's.
                    if path.endswith(".md") and (by_hand or None in (old, new)):
                        later = [each for each in self._recent[:at] if path in each.paths]
                        yield path, exact_text(old), exact_text(new), later

    def _return_of(self, digest: str, path: str) -> ReturnedPage:
        for commit in self._vault.history(_MOST_SEARCHED, layout.DECISIONS):
            before, after = self._vault.change_to(commit.id, layout.DECISIONS)
            if digest.encode() in (after or b"") and digest.encode() not in (before or b""):
                claims = addresses_in(self._vault.text(path))
                was_forgotten = commit.action in (actions.FORGET, actions.UNDO)
                return ReturnedPage(was_forgotten, verdicts_before(self._vault, commit, claims))
        return ReturnedPage(was_forgotten=False, verdicts=())


def _renamings(
    left: Sequence[_Version], arrivals: Sequence[_Version]
) -> Iterator[tuple[_Version, _Version]]:
    """Pairs each page that left with what it became or came back as. The latest arrival leads."""
    parts = {each: parts_of(each.text) for each in (*left, *arrivals)} if left and arrivals else {}
    likeness = {
        (old, new): len(parts[old] & parts[new]) / len(parts[old] | parts[new])
        for old in left
        # What came before the page got this name is an earlier name of it, or another page.
        for new in takewhile(lambda x: x.path != old.path or x.age < old.age, arrivals)  # noqa: B023
        if is_alike(parts[old], parts[new], new.text)
    }
    for old in left:
        if alike := {likeness[old, new]: new for new in arrivals if (old, new) in likeness}:
            new = alike[best := max(alike)]
            # Else it was deleted, and a page with some of the same facts was renamed.
            if all(likeness.get((other, new), 0) <= best for other in left):
                yield old, new


def verdicts_before(vault: Vault, commit: Commit, claims: Collection[str]) -> tuple[Verdict, ...]:
    """Returns the verdicts on these claims that stood on the pages that a commit changed."""
    return tuple(
        verdict
        for path, (before, _) in vault.versions(commit.id).items()
        if layout.is_page(path)
        for verdict in evidence_in(path, exact_text(before) or "").verdicts
        if verdict.first in claims or verdict.second in claims
    )


def former_claims(vault: Vault, path: str) -> list[Statement]:
    """Returns the claims of a source page as they were before they left it or were reworded.

    The page is followed back through its earlier names.
    """
    versions = [(path, exact_text(vault.committed(path)))]
    names = [path]
    for name in names:
        for commit in vault.history(_REVISIONS_SEARCHED, name):
            before, after = map(exact_text, vault.change_to(commit.id, name))
            had, has = ({*_CLAIM_ADDRESS.findall(text or "")} for text in (before, after))
            if before is None:
                names += {_renamed_from(vault, commit, name)} - {"", *names}
            elif had - has or commit.action in actions.BY_HAND:
                versions.append((name, before))
    claims: dict[str, Statement] = {}
    for name, text in versions:
        for said in evidence_in(name, text or "").statements:
            if said.claim.quote:
                claims.setdefault(said.address, said)
    return list(claims.values())


def _renamed_from(vault: Vault, commit: Commit, path: str) -> str:
    """Returns the path that a source page had before the commit that made it, if it had one."""
    if commit.action == actions.INGEST and commit.subject == layout.source_name(path):
        return ""
    versions = vault.versions(commit.id)
    source = evidence_in(path, exact_text(versions[path][1]) or "").source
    for old, (before, after) in versions.items():
        was = evidence_in(old, exact_text(before) or "").source if after is None else None
        if was and source and was.digest == source.digest:
            return old
    return ""


def deleted_opening_lines(vault: Vault, path: str) -> set[str]:
    """Returns the addresses of the lines above the claims that the user took off a source page."""
    placed = addresses_in(exact_text(vault.committed(path)), OPENING_LINES)
    by_hand = (c for c in vault.history(_REVISIONS_SEARCHED, path) if c.action in actions.BY_HAND)
    for before, after, _ in _revisions(vault, path, by_hand):
        if after:
            placed |= addresses_in(before, OPENING_LINES) - addresses_in(after, OPENING_LINES)
    return placed - addresses_in(vault.text(path), OPENING_LINES)


def banned_by_mistake(vault: Vault, view: WikiView) -> dict[str, str]:
    """Returns the page of each banned block that only a stale save took away.

    Earlier versions took such a block for deleted. Each ban is looked into once.
    """
    banned = view.decisions.all(REMOVED)
    records = Records(view.root, "mistaken-bans", str)
    known = records.get_many(banned) if banned else {}
    if unknown := banned.keys() - known.keys():
        found = {
            address: page
            for page in sorted(pages_with_bans(view, unknown))
            for address in _lost_to_stale_saves(vault, page)
        }
        known |= {address: found.get(address, "") for address in unknown}
        records.put_many({address: known[address] for address in unknown})
    return {address: page for address, page in known.items() if page}


def _lost_to_stale_saves(vault: Vault, path: str) -> set[str]:
    """Returns the addresses of the blocks that some stale save of a page has overwritten."""
    revisions = list(_revisions(vault, path, vault.history(_REVISIONS_SEARCHED, path)))
    lost: set[str] = set()
    for at, save in reversed(list(enumerate(revisions))):
        if save.by_user and save.after:
            missing = addresses_in(save.before) - addresses_in(save.after)
            base = made_from(save, revisions[at + 1 :]) if missing else None
            lost -= missing
            lost |= missing - addresses_in(base) if base is not None else set()
    return lost


def _revisions(vault: Vault, path: str, commits: Iterable[Commit]) -> Iterator[Revision]:
    for commit in commits:
        before, after = vault.change_to(commit.id, path)
        yield Revision(exact_text(before), exact_text(after) or "", not _is_ours(commit))


def _is_ours(commit: Commit) -> bool:
    """Tells whether a commit is no editor's save: it is ours, or a `git revert`."""
    return commit.action not in actions.BY_HAND or commit.subject.startswith('Revert "')


def _is_rewritten(path: str) -> bool:
    return path == layout.HEALTH or layout.is_review(path)
