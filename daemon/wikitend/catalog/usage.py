"""Records how searches went, and when each page was last used. A search's words are never kept."""

import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress

from wikitend.catalog.database import Database
from wikitend.core.layout import is_page
from wikitend.core.results import Searches
from wikitend.errors import Paused

SCHEMA = """
CREATE TABLE searches (id INTEGER PRIMARY KEY, found INTEGER, milliseconds REAL);
CREATE TABLE page_uses (path TEXT PRIMARY KEY, time REAL) WITHOUT ROWID;
"""
_KEPT_SEARCHES = 5000


class UsageLog:
    """Stores the records. While the catalog is busy they are held back, so no search waits."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._unsaved: deque[tuple[str, tuple[object, ...]]] = deque(maxlen=_KEPT_SEARCHES)

    def record_search(self, found: bool, seconds: float, used: Iterable[str]) -> None:
        self._unsaved.append(("INSERT INTO searches VALUES (NULL, ?, ?)", (found, seconds * 1000)))
        self.record_use(used)

    def record_use(self, paths: Iterable[str]) -> None:
        for path in filter(is_page, paths):
            self._unsaved.append(("REPLACE INTO page_uses VALUES (?, ?)", (path, time.time())))
        self.save()

    def save(self) -> None:
        if not self._unsaved:
            return
        with suppress(Paused), self._database.writing(wait=False) as db:
            while self._unsaved:
                db.execute(*self._unsaved.popleft())
            old = "id <= (SELECT max(id) FROM searches) - ?"
            db.execute(f"DELETE FROM searches WHERE {old}", (_KEPT_SEARCHES,))

    def last_use(self, path: str) -> float:
        """Returns when a page was last found or read, in seconds since the epoch; 0 for never."""
        rows = self._database.query("SELECT time FROM page_uses WHERE path = ?", (path,))
        return rows[0][0] if rows else 0.0

    def searches(self) -> Searches:
        self.save()
        rows = self._database.query("SELECT found, round(milliseconds, 2) FROM searches ORDER BY 2")
        if not (count := len(rows)):
            return Searches()
        hit_rate = round(sum(found for found, _ in rows) / count, 3)
        return Searches(count, hit_rate, rows[count // 2][1], rows[count * 95 // 100][1])
