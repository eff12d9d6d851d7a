"""Stores vectors in SQLite with one byte a number, and scans their signs.

The scan is exact, so there is no index file to save or repair, and its result does not depend on
the order in which notes came. The bytes then put the nearest chunks in their true order.
"""

import sqlite3
import threading
from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from wikitend.catalog import chunks
from wikitend.catalog.database import AMONG, Database, listed, setting, store_setting
from wikitend.catalog.schema import POSITION_BITS, chunk_ids
from wikitend.catalog.search_models import SearchModel
from wikitend.core import inference

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


_SHELF_BITS = POSITION_BITS + 8
_BATCH = 1000
FEW_MISSING = 300
_FEW_FILES = 300
_MOST_NEIGHBOURS = 4000


def remove(db: sqlite3.Connection, file: int) -> None:
    ids = chunk_ids(file)
    if db.execute("DELETE FROM vectors WHERE id BETWEEN ? AND ?", ids).rowcount:
        _mark_changed(db, ids)


def _mark_changed(db: sqlite3.Connection, ids: Collection[int]) -> None:
    version = setting(db, "vectors_version") + 1
    store_setting(db, "vectors_version", version)
    shelves = {chunk >> _SHELF_BITS for chunk in ids}
    db.executemany("REPLACE INTO shelves VALUES (?, ?)", [(shelf, version) for shelf in shelves])


def few_are_missing(db: sqlite3.Connection, model: str) -> bool:
    embedded_to = setting(db, "embedded_to") if setting(db, "model") == model else 0
    later = "SELECT 1 FROM chunks WHERE id > ? LIMIT 1 OFFSET ?"
    return not db.execute(later, (embedded_to, FEW_MISSING)).fetchone()


def embed_some(database: Database, embedder: SearchModel) -> bool:
    """Embeds the next chunks that lack a vector. Returns whether more are left."""
    if not (files := embedder.files()):
        return False
    model = files.version
    with database.reading() as db:
        state = setting(db, "model"), setting(db, "embedded_to")
        rows = db.execute(
            "SELECT id, names, passages FROM chunks WHERE id > ? ORDER BY id LIMIT ?",
            (state[1] if state[0] == model else 0, _BATCH),
        ).fetchall()
    if not rows:
        return False
    ids = [row[0] for row in rows]
    texts = [" ".join((names, *chunks.labels_and_body(chunks.decode(of)))) for _, names, of in rows]
    embedded = embedder.run(inference.embed, texts)
    if embedded is None:
        return False
    with database.writing() as db:
        if state != (setting(db, "model"), setting(db, "embedded_to")):
            return model == str(setting(db, "model"))  # Someone else is at it.
        if state[0] != model:
            db.execute("DELETE FROM vectors")
            db.execute("DELETE FROM shelves")
            store_setting(db, "model", model)
        db.executemany(
            "INSERT INTO vectors SELECT id, ? FROM chunks WHERE id = ?",
            zip(embedded, ids, strict=True),
        )
        store_setting(db, "embedded_to", ids[-1])
        _mark_changed(db, ids)
    return len(rows) == _BATCH


def similarities(db: sqlite3.Connection, query: bytes, ids: Collection[int]) -> dict[int, float]:
    """Returns the query's cosine with each of those chunks that has a vector."""
    import numpy as np

    found, small = _select(db, AMONG, listed(ids))
    if not len(found):
        return {}
    stored, asked = small.astype(np.float32), np.frombuffer(query, np.int8).astype(np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", stored, stored) * (asked @ asked)).clip(min=1)
    cosines = np.einsum("ij,j->i", stored, asked) / lengths
    return dict(zip(found.tolist(), cosines.tolist(), strict=True))


def _select(
    db: sqlite3.Connection, where: str, *params: object
) -> "tuple[NDArray[np.int64], NDArray[np.int8]]":
    import numpy as np

    rows = db.execute(f"SELECT id, vector FROM vectors WHERE id {where}", params).fetchall()
    ids = np.array([row[0] for row in rows], np.int64)
    numbers = np.frombuffer(b"".join([row[1] for row in rows]), np.int8)
    return ids, numbers.reshape(len(rows), -1 if rows else 0)


def _signs(vectors: "NDArray[np.int8]") -> "NDArray[np.uint64]":
    """Packs the signs of each vector into a column of 64-bit words, which is quickest to scan."""
    import numpy as np

    padded = np.pad(vectors > 0, ((0, 0), (0, -vectors.shape[1] % 64)))
    return np.packbits(padded, axis=1).view(np.uint64).T.copy()


class _Shelf(NamedTuple):
    """The chunks in one range of ids."""

    version: int
    ids: "NDArray[np.int64]"
    signs: "NDArray[np.uint64]"


class Neighbours:
    """Holds the signs of all vectors, and reloads only the ranges of ids that changed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._origin: tuple[object, ...] = ()
        self._version = 0
        self._shelves: dict[int, _Shelf] = {}
        self._all: _Shelf | None = None

    def nearest(
        self, db: sqlite3.Connection, query: bytes, count: int, files: set[int] | None
    ) -> list[int]:
        """Returns roughly the `count` nearest chunks, of all files or of those given."""
        import numpy as np

        if files is not None and len(files) <= _FEW_FILES:
            among = "SELECT id FROM vectors WHERE id BETWEEN ? AND ?"
            return [row[0] for file in files for row in db.execute(among, chunk_ids(file))]
        with self._lock:
            if not (held := self._caught_up(db)):
                return []
        total = len(held.ids)
        count = min(count * max(1, total // len(files)) if files else count, _MOST_NEIGHBOURS)
        keys = held.ids
        if total > count:
            asked = _signs(np.frombuffer(query, np.int8)[None])
            distances = np.bitwise_count(held.signs ^ asked).sum(axis=0, dtype=np.uint16)
            # Which of equally near chunks made the cut would depend on their order, so none does.
            keys = keys[distances < np.partition(distances, count - 1)[count - 1]]
        return [key for key in keys.tolist() if files is None or key >> POSITION_BITS in files]

    def _caught_up(self, db: sqlite3.Connection) -> _Shelf | None:
        """Returns all shelves as one, or None if there is no vector."""
        import numpy as np

        if self._origin != (origin := (setting(db, "born"), setting(db, "model"))):
            self._origin, self._version, self._shelves, self._all = origin, 0, {}, None
        if self._version != (now := setting(db, "vectors_version")):
            for shelf, version in db.execute("SELECT id, version FROM shelves").fetchall():
                if shelf not in self._shelves or self._shelves[shelf].version != version:
                    first, after = shelf << _SHELF_BITS, (shelf + 1) << _SHELF_BITS
                    ids, small = _select(db, "BETWEEN ? AND ?", first, after - 1)
                    self._shelves[shelf] = _Shelf(version, ids, _signs(small))
            self._version, self._all = now, None
            if filled := [each for each in self._shelves.values() if len(each.ids)]:
                ids = np.concatenate([each.ids for each in filled])
                self._all = _Shelf(
                    now, ids, np.concatenate([each.signs for each in filled], axis=1)
                )
        return self._all
