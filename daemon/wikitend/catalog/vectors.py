"""Passage vectors. SQLite keeps one byte a number; a process keeps one bit, for usearch to scan.

The scan is exact, so there is no graph to build, save or repair, and its result does not depend on
the order in which notes came. The bytes then put the nearest passages in their true order.
"""

import json
import sqlite3
import threading
from collections.abc import Collection
from typing import TYPE_CHECKING

from wikitend.catalog.database import Database, setting, store_setting
from wikitend.catalog.embedder import Embedder
from wikitend.catalog.passages import HEADING
from wikitend.catalog.schema import POSITION_BITS, passage_ids

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from wikitend.catalog.embedder import Vectors

    Shelf = tuple[NDArray[np.int64], NDArray[np.uint8]]  # Passage ids, and their bits.

_SHELF_BITS = POSITION_BITS + 8
_BATCH = 1000


def remove(db: sqlite3.Connection, file: int) -> None:
    ids = passage_ids(file)
    if db.execute("DELETE FROM vectors WHERE id BETWEEN ? AND ?", ids).rowcount:
        _mark_changed(db, ids)


def _mark_changed(db: sqlite3.Connection, passages: Collection[int]) -> None:
    version = setting(db, "vectors_version") + 1
    store_setting(db, "vectors_version", version)
    shelves = {passage >> _SHELF_BITS for passage in passages}
    db.executemany("REPLACE INTO shelves VALUES (?, ?)", [(shelf, version) for shelf in shelves])


def embed_some(database: Database, embedder: Embedder, model: str) -> bool:
    """Embed the next passages that lack a vector of this model. False when none were left."""
    with database.reading() as db:
        state = setting(db, "model"), setting(db, "embedded_to")
        rows = db.execute(
            "SELECT id, names || '. ' || text FROM passages WHERE id > ? ORDER BY id LIMIT ?",
            (state[1] if state[0] == model else 0, _BATCH),
        ).fetchall()
    if not rows:
        return False
    ids = [passage for passage, _ in rows]
    embedded = embedder.encode(model, [text.replace(HEADING, "") for _, text in rows])
    if embedded is None:
        return False
    peaks = abs(embedded).max(axis=1, keepdims=True).clip(min=1e-9)
    small = (embedded * (127 / peaks)).round().astype("int8")
    with database.writing() as db:
        if state != (setting(db, "model"), setting(db, "embedded_to")):
            return model == str(setting(db, "model"))  # Someone else is at it.
        if state[0] != model:
            db.execute("DELETE FROM vectors")
            db.execute("DELETE FROM shelves")
            store_setting(db, "model", model)
        db.executemany(
            "INSERT INTO vectors SELECT id, ? FROM passages WHERE id = ?",
            zip(map(bytes, small.view("uint8")), ids, strict=True),
        )
        store_setting(db, "embedded_to", ids[-1])
        _mark_changed(db, ids)
    return len(rows) == _BATCH


def similarities(
    db: sqlite3.Connection, query: "Vectors", passages: Collection[int]
) -> dict[int, float]:
    """The cosine with each of those passages that has a vector."""
    import numpy as np

    ids, small = _select(db, "IN (SELECT value FROM json_each(?))", json.dumps(list(passages)))
    if not len(ids):
        return {}
    stored = small.astype(np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", stored, stored)).clip(min=1)
    cosines = np.einsum("ij,j->i", stored, query) / lengths
    return dict(zip(ids.tolist(), cosines.tolist(), strict=True))


def _select(
    db: sqlite3.Connection, where: str, *params: object
) -> "tuple[NDArray[np.int64], NDArray[np.int8]]":
    import numpy as np

    rows = db.execute(f"SELECT id, vector FROM vectors WHERE id {where}", params).fetchall()
    ids = np.array([row[0] for row in rows], np.int64)
    numbers = np.frombuffer(b"".join([row[1] for row in rows]), np.int8)
    return ids, numbers.reshape(len(rows), -1 if rows else 0)


class Neighbours:
    """This process's copy of the bits, brought up to date shelf by shelf."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._version = None
        self._shelves: dict[tuple[int, int], Shelf] = {}
        self._all: Shelf | None = None

    def nearest(
        self, db: sqlite3.Connection, query: "Vectors", count: int, files: list[int] | None
    ) -> list[int]:
        """About `count` passages, from all files or from those given."""
        import numpy as np
        from usearch.index import MetricKind, search  # type: ignore[attr-defined]

        if not (current := self._current(db)):
            return []
        ids, bits = current
        if files is not None:
            allowed = np.isin(ids >> POSITION_BITS, files)
            ids, bits = ids[allowed], bits[allowed]
        if len(ids) <= count:
            return list(ids.tolist())
        found = search(
            bits, np.packbits(query > 0), count, MetricKind.Hamming, exact=True, threads=1
        )
        # Which of equally near passages made the cut depends on their order, so none does.
        return list(ids[found.keys[found.distances < found.distances.max()]].tolist())

    def _current(self, db: sqlite3.Connection) -> "Shelf | None":
        import numpy as np

        version = setting(db, "vectors_version")
        with self._lock:
            if version != self._version:
                self._shelves = {
                    key: self._shelves.get(key) or _load_shelf(db, key[0])
                    for key in db.execute("SELECT id, version FROM shelves").fetchall()
                }
                self._all = None
                if filled := [shelf for shelf in self._shelves.values() if len(shelf[0])]:
                    ids, bits = zip(*filled, strict=True)
                    self._all = np.concatenate(ids), np.concatenate(bits)
                self._version = version
            return self._all


def _load_shelf(db: sqlite3.Connection, shelf: int) -> "Shelf":
    import numpy as np

    ids, small = _select(
        db, "BETWEEN ? AND ?", shelf << _SHELF_BITS, (shelf + 1 << _SHELF_BITS) - 1
    )
    return ids, np.packbits(small > 0, axis=1)
