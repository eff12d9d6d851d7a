"""One open vault, and the one way in which it is changed: by committing a plan."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from wikitend.app.machine_owner import sign, tended_elsewhere
from wikitend.catalog import Catalog
from wikitend.core import actions
from wikitend.core.change import Commit
from wikitend.core.config import NEWEST_FORMAT, load_user_config, load_vault_config
from wikitend.core.decision import FOLDER, TENDER, Decisions
from wikitend.core.layout import DECISIONS, WIKI, is_page, stem, within
from wikitend.errors import Paused, Stale
from wikitend.pages.draft import Draft
from wikitend.plans.view import UserEdits, WikiView
from wikitend.vault import Vault
from wikitend.vault.files import Stamp, exists_as_spelled, stamp

if TYPE_CHECKING:
    from wikitend.app.edit_history import EditHistory
    from wikitend.core.claim import Statement
    from wikitend.editors.model import ModelEditor
    from wikitend.privacy.gate import Gate

Plan = Callable[[Draft], object]
T = TypeVar("T")
MOST_PLANS = 5


def _to_stderr(line: str) -> None:
    print(line, file=sys.stderr)


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """What came of a plan."""

    result: T  # What the plan returned.
    draft: Draft
    commit: Commit | None  # None if it changed nothing, or nothing that git records.


class Workspace:
    """Holds a vault's settings, files, catalog and model, and commits plans to it.

    A search needs little of this, so the rest is imported and made on first use. The catalog is
    as of its last refresh: a caller that may have missed edits refreshes it first.
    """

    def __init__(self, root: Path, report: Callable[[str], None] = _to_stderr) -> None:
        self.root = Path(root).resolve()
        self.report = report
        self.config = load_vault_config(self.root)
        self.user = load_user_config()
        self.vault = Vault(self.root)
        self._decisions: tuple[Stamp | None, Decisions] = (None, Decisions(None))
        self.source_folders = self._source_folders()
        self.catalog = self._open_catalog()
        self._edits = UserEdits()

    @property
    def view(self) -> WikiView:
        """The vault as it is now, for code that only reads.

        A plan must ask for it while it runs, as git's facts are gathered just before.
        """
        return WikiView(
            self.root,
            self.config,
            self.catalog,
            self.decisions,
            self.vault.text,
            self._edits,
            self._former_claims,
        )

    def _former_claims(self, page: str) -> "list[Statement]":
        from wikitend.app.edit_history import former_claims

        return former_claims(self.vault, page)

    @cached_property
    def _history(self) -> "EditHistory":
        from wikitend.app.edit_history import EditHistory

        return EditHistory(self.vault)

    def _open_catalog(self) -> Catalog:
        return Catalog(self.root, self.source_folders, self.user, lambda line: self.report(line))

    def _source_folders(self) -> tuple[str, ...]:
        accepted = [folder for folder in self.decisions.all(FOLDER) if _is_plain_folder(folder)]
        return tuple(dict.fromkeys((*self.config.sources.folders, *accepted)))

    def reload(self) -> None:
        """Takes up changed settings. If they are invalid it raises, and the old ones stay."""
        was = self.source_folders, self.user.search
        self.config, self.user = load_vault_config(self.root), load_user_config()
        self.source_folders = self._source_folders()
        for made in ("gate", "model"):
            self.__dict__.pop(made, None)
        if was != (self.source_folders, self.user.search):
            self.catalog = self._open_catalog()
            self.catalog.refresh()

    def close(self) -> None:
        self.catalog.close()

    def in_sources(self, path: str) -> bool:
        """Tells whether a path is in a source folder, where wikitend never changes anything."""
        return within(path, *self.source_folders)

    def now(self) -> datetime:
        return datetime.now().astimezone()

    @property
    def decisions(self) -> Decisions:
        if (current := stamp(self.root, DECISIONS)) != self._decisions[0]:
            self._decisions = current, Decisions(self.vault.text(DECISIONS))
        return self._decisions[1]

    @cached_property
    def gate(self) -> "Gate":
        from wikitend.privacy.gate import Gate

        return Gate(
            self.root,
            self.catalog,
            self.source_folders,
            self.user,
            lambda: self.view.page_types.described(self.view.language),
        )

    @cached_property
    def model(self) -> "ModelEditor | None":
        """The model editor. It is None with no model set up, or if the vault stays offline."""
        from wikitend.editors.model import configured_editor

        offline = self.config.editor == "offline"
        return (
            None
            if offline
            else configured_editor(self.root, self.user, self.gate, self.catalog.knowledge)
        )

    def blocked(self) -> str:
        """Returns why this machine cannot change the vault now, or ""."""
        return tended_elsewhere(self.decisions) or self.vault.blocked() or self._wiki_folder_moved()

    def _wiki_folder_moved(self) -> str:
        """Says where `wiki/` has gone, if it was renamed. Its pages would all look deleted."""
        if exists_as_spelled(self.root / WIKI) and stamp(self.root, DECISIONS):
            return ""
        for path in self.catalog.files_named(DECISIONS):
            folder = path.rpartition("/")[0]
            if folder != WIKI and Decisions(self.vault.text(path)).all(TENDER):
                return f"The folder {WIKI}/ is now {folder}/; give it the name {WIKI} again."
        return ""

    def draft(self) -> Draft:
        return Draft(self.vault.read, self.now(), self.view.language)

    def preview(self, plan: Callable[[Draft], T]) -> Outcome[T]:
        """Drafts the whole change that a plan leads to: links mended, index and log included."""
        from wikitend.plans.bookkeeping import complete

        self._edits = self._history.edits(self.catalog, self.decisions)
        draft = self.draft()
        result = plan(draft)
        if not draft.is_empty and not self.decisions.all(TENDER):
            sign(draft)
        complete(self.view, draft)
        return Outcome(result, draft, None)

    def commit(self, plan: Plan, agent: str = "") -> Commit | None:
        """Applies a plan as one commit. Returns None if there was nothing to commit."""
        return self.run(plan, agent).commit

    def run(self, plan: Callable[[Draft], T], agent: str = "") -> Outcome[T]:
        """Applies a plan as one commit. The plan is run again if a file changes under it."""
        with self.vault.lock():
            if self.vault.recovered:
                self.catalog.refresh()
                self.vault.recovered = False
            if reason := self._wiki_folder_moved():
                raise Paused(reason)
            for _ in range(MOST_PLANS):
                with suppress(Stale):
                    self._merge_stale_saves()
                try:
                    self._migrate()
                except Stale:
                    continue
                planned = self.preview(plan)
                with suppress(Stale):
                    return replace(planned, commit=self._write(planned.draft, agent))
        raise Paused("A page keeps changing while it is being updated; try again when it is quiet.")

    def _migrate(self) -> None:
        """Brings a vault of an earlier format up to date, before anything else is written."""
        if self.config.format == NEWEST_FORMAT or self.blocked():
            return
        from wikitend.plans.migration import plan_migration

        self.config = load_vault_config(self.root)  # Another process may have been first.
        if self.config.format < NEWEST_FORMAT:
            self.catalog.refresh()
            edited = {*self.vault.edited_by_hand(), *self.vault.uncommitted([WIKI])}
            planned = self.preview(lambda draft: plan_migration(self.view, draft, edited))
            self._write(planned.draft)
            self.config = load_vault_config(self.root)
            self.report(f"Upgraded the vault {planned.draft.subject}: {planned.draft.details}")

    def _merge_stale_saves(self) -> None:
        """Puts back what editors overwrote by saving an old copy, in a commit of its own."""
        merges = self._history.edits(self.catalog, self.decisions).merged_saves
        if not merges or tended_elsewhere(self.decisions):
            return
        draft = self.draft()
        for path, text in merges.items():
            draft.write(path, text)
        details = "An old copy was saved over newer lines. Both your edit and those lines stay."
        draft.describe(actions.FOLLOW, ", ".join(map(stem, islice(merges, 3))), details)
        if commit := self._write(draft):
            self.report(f"Merged a save that was made from an old copy: {commit.subject}")

    def _write(self, draft: Draft, agent: str = "") -> Commit | None:
        """Hands a draft to the writer. Raises Stale if a file that it read has changed."""
        from wikitend.app.typed_secrets import mask_typed_secrets

        if not (change := draft.change(agent)):
            return None
        if change.action != actions.TAKEOVER and (reason := tended_elsewhere(self.decisions)):
            raise Paused(reason)
        masked = mask_typed_secrets(self.vault, draft.changed)
        # The plan rests on the catalog, so that must have seen what the plan read as it is.
        if masked or self.catalog.refresh(draft.paths_read):
            raise Stale("A page has changed since the plan was made.")
        unfollowed = self.catalog.knowledge.unfollowed()
        commit = self.vault.apply(change)
        self.catalog.refresh([*(edit.path for edit in change.edits), *change.carried])
        # A page that was saved this very moment has an edit that is yet to be followed.
        ours = {edit.path for edit in change.edits if self.vault.read(edit.path) == edit.content}
        due = [row for row in unfollowed if row.path in ours]
        # A page that is moved takes along the edit that was due on it.
        gone = {edit.path for edit in change.edits if edit.content is None}
        if moved := [row for row in due if row.path in gone and row.since]:
            made = (e.path for e in change.edits if e.expected is None and is_page(e.path))
            due += [moved[0]._replace(path=path, digest=None) for path in made]
        with self.catalog.transaction():  # Earlier edits stay due, as they were.
            self.catalog.knowledge.mark_followed(ours)
            self.catalog.knowledge.mark_unfollowed(due)
        if self._source_folders() != self.source_folders:
            self.reload()
        return commit


def _is_plain_folder(folder: str) -> bool:
    return "/" not in folder and not folder.startswith(".") and folder.lower() != "wiki"
