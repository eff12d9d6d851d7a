"""Statements made from bare sentences, and a store of them for `similar`."""

from itertools import count

from wikitend.catalog import similar
from wikitend.core.claim import Claim, Statement

_serial = count()


def statement(text, topic="", **fields):
    """Each comes from a source of its own, unless `path` says otherwise."""
    number = next(_serial)
    fields = {"path": f"wiki/sources/{number}.md", "id": f"c-{number:010}-0000", **fields}
    return Statement(claim=Claim(text, text, (topic,) if topic else ()), **fields)


class Store(similar.InMemory):
    def find(self, statements, limit=5):
        found = similar.find([self], statements, limit)
        return [[self.statements[row] for row in rows] for rows in found]
