"""What the last lint found, kept in the cache so that a refresh or a tick needs no new one."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from wikitend import places
from wikitend.jobs.lint import checks
from wikitend.jobs.lint.checks import Entry
from wikitend.model.change import Commit
from wikitend.model.finding import FindingKind

if TYPE_CHECKING:
    from wikitend.jobs.workspace import Workspace

KEPT_OF_A_KIND = 120  # More than the notes list, so that settled findings are replaced at once.
_MOST_SETTLED = 100
_MOST_PAGES_FOLLOWED = 200
_TAKING_OUT = ("forget", "retract", "undo")


class Agenda(Struct):
    entries: list[Entry] = []
    # How many more there were than are kept: in the wiki, and in the user's other notes.
    unkept: dict[FindingKind, int] = {}
    unkept_elsewhere: dict[FindingKind, int] = {}
    settled: list[Entry] = []  # They ceased to hold, and an undo may bring them back.
    seen: str = ""  # The newest commit that it reflects.

    @classmethod
    def of(cls, entries: Iterable[Entry], kept_besides: int = 0) -> "Agenda":
        agenda = cls()
        counts: Counter[tuple[bool, FindingKind]] = Counter()
        for entry in entries:
            if entry.check != checks.QUICK:
                kind, elsewhere = entry.finding.kind, entry.is_elsewhere
                counts[elsewhere, kind] += 1
                if counts[elsewhere, kind] <= KEPT_OF_A_KIND + kept_besides:
                    agenda.entries.append(entry)
                else:
                    unkept = agenda.unkept_elsewhere if elsewhere else agenda.unkept
                    unkept[kind] = unkept.get(kind, 0) + 1
        return agenda

    def verify(self, ws: "Workspace", ids: Collection[str]) -> None:
        """Checks these findings again, and sets aside those that no longer hold."""
        asked = [entry for entry in self.entries if entry.finding.id in ids]
        holding = checks.run_again(ws, asked)
        lapsed = [entry for entry in asked if entry.finding.id not in holding]
        self.settled = [*self.settled, *lapsed][-_MOST_SETTLED:]
        self.entries = [
            # A look at a few notes cannot weigh a finding against the whole vault.
            Entry(entry.check, replace(now, weight=entry.finding.weight)) if now else entry
            for entry in self.entries
            if (now := holding.get(entry.finding.id)) or entry.finding.id not in ids
        ]

    def catch_up(self, ws: "Workspace", history: Sequence[Commit]) -> None:
        """Follows the commits since `seen`, at a cost that follows what they changed."""
        ids = [commit.id for commit in history]
        news = history[: ids.index(self.seen)] if self.seen in ids else history
        self.seen = ids[0] if ids else ""
        touched = {path for commit in news for path in commit.paths}
        due = {e.finding.id for e in self.entries if not touched.isdisjoint(e.finding.paths)}
        if any(commit.action == "undo" for commit in news):
            due |= {entry.finding.id for entry in self.settled}
            self.entries, self.settled = self.entries + self.settled, []
        self.verify(ws, due)
        # The user's words stay when a source is taken out, and they should hear of that at once.
        emptied = {path for c in news if c.action in _TAKING_OUT for path in c.paths}
        if pages := list(filter(ws.catalog.exists, sorted(emptied)))[:_MOST_PAGES_FOLLOWED]:
            known = {entry.finding.id for entry in self.entries}
            self.entries += [
                entry
                for name in ("ungrounded", "broken")
                for entry in checks.run_on(ws, name, pages)
                if entry.finding.kind == "ungrounded" and entry.finding.id not in known
            ]


def load(root: Path) -> Agenda | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.msgpack.decode(_file(root).read_bytes(), type=Agenda)
    return None


def save(root: Path, agenda: Agenda) -> None:
    with suppress(OSError, UnicodeError):  # Without it, the next refresh only takes longer.
        content = msgspec.msgpack.encode(agenda)
        with NamedTemporaryFile(
            dir=places.private_folder(_file(root).parent), delete=False
        ) as file:
            file.write(content)
        os.replace(file.name, _file(root))


def _file(root: Path) -> Path:
    return places.vault_cache(root) / "findings.msgpack"
