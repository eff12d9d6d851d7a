"""Statements made from bare sentences, and a store of them for `similar`."""

import sqlite3
from itertools import count

from wikitend.catalog import similar
from wikitend.core.claim import Claim, Statement

_serial = count()


def statement(text, topic="", **fields):
    """Each comes from a source of its own, unless `path` says otherwise."""
    number = next(_serial)
    fields = {"path": f"wiki/sources/{number}.md", "id": f"c-{number:010}-0000", **fields}
    return Statement(claim=Claim(text, text, (topic,) if topic else ()), **fields)


class Store:
    """Keeps statements both in SQLite and in memory, and checks that the two find the same."""

    def __init__(self):
        self._memory, self._db = similar.InMemory(), sqlite3.connect(":memory:")
        self._db.executescript(similar.SCHEMA)
        self.statements = self._memory.statements

    def query(self, sql, params=()):
        return self._db.execute(sql, params).fetchall()

    def add(self, statements):
        similar.add(self._db, [(self._memory.add(said), said) for said in statements])

    def remove(self, ids):
        similar.remove(self._db, ids)
        for row_id in ids:
            self._memory.remove(row_id)

    def find(self, statements, limit=5):
        found = similar.find([similar.Stored(self)], statements, limit)
        assert found == similar.find([self._memory], statements, limit)
        return [[self.statements[row_id] for row_id in ids] for ids in found]
