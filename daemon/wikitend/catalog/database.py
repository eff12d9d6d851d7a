"""Opens the catalog's SQLite file for any thread or process, and replaces it when it is damaged."""

import json
import os
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from msgspec import DecodeError

from wikitend.core import places, system
from wikitend.errors import Paused

# Takes a list of any length as one parameter: `execute(f"... WHERE id {AMONG}", (listed(ids),))`.
AMONG = "IN (SELECT value FROM json_each(?))"
# Holds for the files in and below the folder that is the first parameter. "0" sorts next after "/".
IN_FOLDER = "path > ?1 || '/' AND path < ?1 || '0'"
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_TROUBLE = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
)
_IDLE_CONNECTIONS = 2
_WAIT_MILLISECONDS = 60_000


class Damaged(Paused):
    """The file was corrupt and has been thrown away. The next use starts a new one."""


class _Connection(sqlite3.Connection):
    inode: int | None


class Database:
    """Runs transactions on the file. One that starts inside another joins it."""

    def __init__(self, folder: Path, schema: str) -> None:
        self._schema = schema
        # Another schema is another file, so no process ever meets tables that it does not know.
        self.file = folder / f"catalog-{zlib.crc32(schema.encode()):08x}.sqlite"
        self._idle: list[_Connection] = []
        self._in_use = threading.local()

    @property
    def in_use(self) -> bool:
        """Tells whether this thread is inside `reading` or `writing`."""
        return getattr(self._in_use, "connection", None) is not None

    def query(self, sql: str, params: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        with self.reading() as db:
            return db.execute(sql, params).fetchall()

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        """Begins to read one state of the catalog. Writers neither wait for it nor hold it up."""
        return self._joined_or_begun("BEGIN", True)

    def writing(self, wait: bool = True) -> AbstractContextManager[sqlite3.Connection]:
        """Begins to write. Without `wait`, it raises Paused if another writer is at work."""
        return self._joined_or_begun("BEGIN IMMEDIATE", wait)

    def _joined_or_begun(
        self, begin: str, wait: bool
    ) -> AbstractContextManager[sqlite3.Connection]:
        if self.in_use:
            return nullcontext(self._in_use.connection)
        return self._transaction(begin, wait)

    def close(self) -> None:
        with suppress(IndexError):  # Another thread may take the last one.
            while True:
                self._idle.pop().close()

    @contextmanager
    def _transaction(self, begin: str, wait: bool) -> Iterator[sqlite3.Connection]:
        inode = None
        try:
            inode = self._inode() or self._create()
            db = self._in_use.connection = self._take(inode)
            try:
                db.execute(f"PRAGMA busy_timeout = {_WAIT_MILLISECONDS if wait else 0}")
                db.execute(begin)
                yield db
                db.commit()
            except BaseException:
                db.close()
                raise
            finally:
                self._in_use.connection = None
            if len(self._idle) < _IDLE_CONNECTIONS:
                self._idle.append(db)
            else:
                db.close()
        except (sqlite3.DatabaseError, DecodeError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in _DAMAGE or isinstance(error, DecodeError) or self._inode() != inode:
                with self._locked():
                    if self._inode() == inode:
                        self.file.unlink(missing_ok=True)
                raise Damaged("The catalog was damaged and will be rebuilt; try again.") from error
            if code in _TROUBLE:
                raise self._unusable(error) from error
            raise

    def _inode(self) -> int | None:
        try:
            status = os.stat(self.file)
        except OSError:
            return None
        return status.st_ino if status.st_size else None

    def _take(self, inode: int | None) -> _Connection:
        while True:
            try:
                db = self._idle.pop()
            except IndexError:
                break
            if db.inode == inode:
                return db
            db.close()
        # With mode=rw, a file deleted this instant is not made again without its tables.
        db = sqlite3.connect(
            f"{self.file.as_uri()}?mode=rw",
            timeout=_WAIT_MILLISECONDS / 1000,
            isolation_level=None,
            check_same_thread=False,
            factory=_Connection,
            uri=True,
        )
        db.inode = inode
        db.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY;"
            "PRAGMA cache_size = -8000; PRAGMA journal_size_limit = 20000000;"
            "PRAGMA wal_autocheckpoint = 4000;"  # Each checkpoint waits for the disk twice.
        )
        return db

    def _create(self) -> int | None:
        with self._locked():
            if not self._inode():
                for old in self.file.parent.glob("catalog-*"):
                    old.unlink(missing_ok=True)
                fresh = self.file.with_suffix(".new")
                fresh.touch(mode=0o600)
                with closing(sqlite3.connect(fresh, isolation_level=None)) as db:
                    db.executescript(f"BEGIN; {self._schema}; COMMIT; PRAGMA journal_mode = WAL")
                fresh.rename(self.file)
            return self._inode()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            descriptor = os.open(places.private_folder(self.file.parent), os.O_RDONLY)
        except OSError as error:
            raise self._unusable(error) from error
        try:
            system.lock_file(descriptor)
            yield
        finally:
            os.close(descriptor)

    def _unusable(self, error: Exception) -> Paused:
        return Paused(
            f"The catalog in {self.file.parent} cannot be used ({error}); "
            "check that folder's permissions and free space."
        )


def listed(values: Iterable[object]) -> str:
    return json.dumps(list(values))


def all_of(terms: Iterable[str]) -> str:
    """Returns the FTS5 query for rows that hold all these terms."""
    return " ".join(f'"{term}"' for term in terms)


def setting(db: sqlite3.Connection, name: str) -> Any:
    return db.execute("SELECT value FROM state WHERE name = ?", (name,)).fetchone()[0]


def store_setting(db: sqlite3.Connection, name: str, value: object) -> None:
    db.execute("UPDATE state SET value = ? WHERE name = ?", (value, name))
