"""Records what was spent, by day, source and purpose. One ledger and cap serve all vaults.

A call's greatest possible cost is entered before it is made, and corrected afterwards. So
processes cannot pass the cap together, and a call lost in a crash still counts.
"""

import sqlite3
from datetime import date, timedelta
from pathlib import Path

from wikitend.core import places
from wikitend.core.durable_store import transaction
from wikitend.core.results import Spending
from wikitend.llm.faults import CapReached

_SCHEMA = """
CREATE TABLE IF NOT EXISTS calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT, day TEXT, vault TEXT, source TEXT, purpose TEXT,
    model TEXT, dollars REAL, input_tokens INTEGER, output_tokens INTEGER,
    settled INTEGER DEFAULT 0
);
CREATE INDEX IF NOT EXISTS calls_by_day ON calls (day);
"""
RECENT_DAYS = 30


def _file() -> Path:
    return places.user_data() / "ledger.sqlite"


def _counted(db: sqlite3.Connection) -> float:
    sql = "SELECT total(dollars) FROM calls WHERE day = ?"
    return float(db.execute(sql, (date.today().isoformat(),)).fetchone()[0])


class Ledger:
    """Enters one vault's calls to one model, and refuses those that could pass the cap."""

    def __init__(self, root: Path, model: str, cap: float) -> None:
        self._vault = places.vault_id(root)
        self._model = model
        self.cap = cap

    def left(self) -> float:
        with transaction(_file(), _SCHEMA) as db:
            return self.cap - _counted(db)

    def reserve(self, dollars: float, purpose: str, source: str) -> int:
        """Enters a call's greatest cost, if the cap allows it, and returns the entry's id."""
        with transaction(_file(), _SCHEMA) as db:
            if dollars and dollars > self.cap - _counted(db):
                raise CapReached(dollars, self.cap)
            entry = db.execute(
                "INSERT INTO calls (day, vault, source, purpose, model, dollars)"
                " VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
                (date.today().isoformat(), self._vault, source, purpose, self._model, dollars),
            )
            return int(entry.fetchone()[0])

    def settle(self, entry: int, dollars: float, input_tokens: int, output_tokens: int) -> None:
        """Replaces a reservation with what the call really cost."""
        with transaction(_file(), _SCHEMA) as db:
            db.execute(
                "UPDATE calls SET dollars = ?, input_tokens = ?, output_tokens = ?, settled = 1"
                " WHERE id = ?",
                (dollars, input_tokens, output_tokens, entry),
            )

    def release(self, *entries: int) -> None:
        """Takes back the reservations of calls that were never answered, and so cost nothing."""
        with transaction(_file(), _SCHEMA) as db:
            sql = "DELETE FROM calls WHERE id = ? AND NOT settled"
            db.executemany(sql, [(entry,) for entry in entries])


def spending(root: Path, daily_cap: float = 0.0) -> Spending:
    """Sums up what the ledger holds on a vault."""
    if not _file().exists():
        return Spending(daily_cap=daily_cap)
    vault, day = places.vault_id(root), date.today().isoformat()
    since = (date.today() - timedelta(days=RECENT_DAYS)).isoformat()
    with transaction(_file(), _SCHEMA) as db:

        def by(column: str, order: str) -> dict[str, float]:
            sql = (
                f"SELECT {column}, round(total(dollars), 6) FROM calls WHERE vault = ? AND day > ?"
                f" AND settled AND {column} != '' GROUP BY 1 ORDER BY {order}"
            )
            return dict(db.execute(sql, (vault, since)))

        total, calls, reserved = db.execute(
            "SELECT total(dollars * settled), total(settled),"
            " total(dollars * (NOT settled AND day = ?)) FROM calls WHERE vault = ?",
            (day, vault),
        ).fetchone()
        days = by("day", "1")
        return Spending(
            today=days.get(day, 0.0),
            today_all_vaults=round(_counted(db), 6),
            daily_cap=daily_cap,
            reserved=round(reserved, 6),
            total=round(total, 6),
            calls=int(calls),
            by_day=days,
            by_purpose=by("purpose", "2 DESC"),
            by_source=by("source", "2 DESC LIMIT 10"),
        )
