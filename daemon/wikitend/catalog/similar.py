"""Finds the stored statements most likely to repeat or conflict with a new one.

Rare words pick a short list, and each look-up stops after a fixed number of rows, so the cost
does not grow with the wiki. The list is then ranked by the words that it shares, rarest first.
"""

import itertools
import math
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from msgspec import json

from wikitend.catalog.database import AMONG, all_of, listed
from wikitend.core.claim import Statement
from wikitend.text.terms import terms_in

SCHEMA = """
CREATE VIRTUAL TABLE IF NOT EXISTS similar USING fts5(
    terms, detail=none, columnsize=0, tokenize="ascii tokenchars '_'"
);
CREATE TABLE IF NOT EXISTS similar_counts (term TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID;
"""
_NEWEST_MATCHES = """
SELECT (SELECT json_group_array(rowid) FROM (
    SELECT rowid FROM similar WHERE similar MATCH value ORDER BY rowid DESC LIMIT ?
)) FROM json_each(?)
"""
_ALL = ""  # The term under which statements themselves are counted.
_ROWS_PER_LOOKUP = 40
_RARE_TERMS = 8
_PAIRED_TERMS = 3
_SHORT_LIST = 20
_SUBJECT_WEIGHT = 4
_decode_ids = json.Decoder(list[int]).decode

Lookup = tuple[str, ...]  # Terms that a statement must all have.


class Database(Protocol):
    def query(self, sql: str, params: Sequence[Any], /) -> list[tuple[Any, ...]]: ...


class Stored:
    """Looks up the terms of the catalog's statements."""

    def __init__(self, db: Database) -> None:
        self._query = db.query

    def counts(self, terms: Iterable[str]) -> dict[str, int]:
        sql = f"SELECT term, count FROM similar_counts WHERE term {AMONG} AND count > 0"
        return dict(self._query(sql, (listed(terms),)))

    def newest(self, lookups: Sequence[Lookup]) -> list[list[int]]:
        rows = self._query(_NEWEST_MATCHES, (_ROWS_PER_LOOKUP, listed(map(all_of, lookups))))
        return [_decode_ids(ids) for (ids,) in rows]

    def terms_of(self, ids: set[int]) -> dict[int, list[str]]:
        rows = self._query(f"SELECT rowid, terms FROM similar WHERE rowid {AMONG}", (listed(ids),))
        return {row_id: terms.split() for row_id, terms in rows}


class InMemory:
    """Does the same for statements that are not in the catalog, under ids that it never reaches."""

    def __init__(self) -> None:
        self.statements: dict[int, Statement] = {}
        self._ids = itertools.count(1 << 60)
        self._terms: dict[int, list[str]] = {}
        self._holding: dict[str, set[int]] = defaultdict(set)

    def add(self, statement: Statement) -> int:
        row_id = next(self._ids)
        self.statements[row_id], self._terms[row_id] = statement, _terms(statement)
        for term in (_ALL, *self._terms[row_id]):
            self._holding[term].add(row_id)
        return row_id

    def remove(self, row_id: int) -> None:
        del self.statements[row_id]
        for term in (_ALL, *self._terms.pop(row_id)):
            self._holding[term].remove(row_id)

    def counts(self, terms: Iterable[str]) -> dict[str, int]:
        return {term: len(ids) for term in terms if (ids := self._holding.get(term))}

    def newest(self, lookups: Sequence[Lookup]) -> list[list[int]]:
        found = (set.intersection(*map(self._holding.__getitem__, each)) for each in lookups)
        return [sorted(ids, reverse=True)[:_ROWS_PER_LOOKUP] for ids in found]

    def terms_of(self, ids: set[int]) -> dict[int, list[str]]:
        return {row_id: self._terms[row_id] for row_id in ids & self._terms.keys()}


def add(db: sqlite3.Connection, rows: list[tuple[int, Statement]]) -> None:
    indexed = [(row_id, " ".join(_terms(statement))) for row_id, statement in rows]
    db.executemany("INSERT INTO similar (rowid, terms) VALUES (?, ?)", indexed)
    _count(db, [terms for _, terms in indexed], 1)


def remove(db: sqlite3.Connection, ids: Iterable[int]) -> None:
    chosen = f"FROM similar WHERE rowid {AMONG}"
    params = (listed(ids),)
    _count(db, [terms for (terms,) in db.execute(f"SELECT terms {chosen}", params)], -1)
    db.execute(f"DELETE {chosen}", params)


def find(
    stores: Sequence[Stored | InMemory], statements: Sequence[Statement], limit: int
) -> list[list[int]]:
    """Returns, for each statement, the row ids of those most like it, best first."""
    wanted = [_terms(statement) for statement in statements]
    counts: Counter[str] = Counter()
    held = [store.counts({_ALL}.union(*wanted)) for store in stores]
    for each in held:
        counts.update(each)
    total = counts.pop(_ALL, 0)
    weights = {
        term: math.log(1 + total / count) * (0.5 if term.isdigit() else 1)
        for term, count in counts.items()
    }
    lookups = [_lookups(s, terms, counts) for s, terms in zip(statements, wanted, strict=True)]
    matches: dict[Lookup, list[int]] = {lookup: [] for row in lookups for lookup in row}
    for store, known in zip(stores, held, strict=True):
        asked = [lookup for lookup in matches if all(map(known.__contains__, lookup))]
        for lookup, ids in zip(asked, store.newest(asked), strict=True):
            matches[lookup] += ids
    short_lists = []
    for row in lookups:
        scores: dict[int, float] = {}
        for lookup in row:
            weight = sum(map(weights.__getitem__, lookup)) / len(lookup)
            for row_id in matches[lookup]:
                scores[row_id] = scores.get(row_id, 0) + weight
        short_lists.append(
            sorted(scores, key=scores.__getitem__, reverse=True)[: max(_SHORT_LIST, limit)]
        )
    stored: dict[int, list[str]] = {}
    for store in stores:
        stored |= store.terms_of(set().union(*short_lists))
    return [
        _ranked(statement, {t: weights[t] for t in terms if t in weights}, ids, stored)[:limit]
        for statement, terms, ids in zip(statements, wanted, short_lists, strict=True)
    ]


def _terms(statement: Statement) -> list[str]:
    return list(dict.fromkeys(terms_in(f"{statement.claim.topic}. {statement.claim.text}")))


def _count(db: sqlite3.Connection, rows: list[str], change: int) -> None:
    counts = Counter([_ALL] * len(rows) + " ".join(rows).split())
    db.executemany(
        "INSERT INTO similar_counts VALUES (?, ?) "
        "ON CONFLICT DO UPDATE SET count = count + excluded.count",
        [(term, count * change) for term, count in sorted(counts.items())],
    )


def _lookups(statement: Statement, terms: list[str], counts: dict[str, int]) -> list[Lookup]:
    """Chooses what to look up: each rare term alone, and common terms in combinations."""
    known = sorted((term for term in terms if term in counts), key=counts.__getitem__)
    rare = [term for term in known if counts[term] <= _ROWS_PER_LOOKUP]
    common = [term for term in known[len(rare) :] if not term.isdigit()]
    lookups: list[Lookup] = [(term,) for term in rare[:_RARE_TERMS]]
    subject = set(terms_in(statement.claim.topic))
    paired = [term for term in common if term in subject][:1]
    paired += [term for term in common if term not in subject][: _PAIRED_TERMS - len(paired)]
    lookups += itertools.combinations(paired, 2)
    if len(common) > 2:
        lookups.append(tuple(common[:6]))
    elif common and not rare:
        lookups.append(tuple(common[:1]))
    return lookups


def _ranked(
    statement: Statement, weights: dict[str, float], ids: list[int], stored: dict[int, list[str]]
) -> list[int]:
    # A much-cited subject is a common word, but only what shares it can conflict.
    subject = terms_in(statement.claim.topic)
    for term in subject:
        weights[term] = weights.get(term, 0) + _SUBJECT_WEIGHT / len(subject)

    def order(row_id: int) -> tuple[float, list[str]]:
        terms = stored[row_id]
        shared = sum(filter(None, map(weights.get, terms)))
        return -shared / (len(terms) + 10) ** 0.3, terms

    return sorted(stored.keys() & ids, key=order)
