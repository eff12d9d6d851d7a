"""What the wiki's pages say, indexed: sources, topics, statements, verdicts and names."""

import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

from msgspec import msgpack
from msgspec.structs import replace

from wikitend.catalog import similar
from wikitend.catalog.sql import AMONG, listed
from wikitend.model import layout
from wikitend.model.claim import Statement, Verdict
from wikitend.model.link import name_of
from wikitend.model.names import name_key
from wikitend.model.note import Note
from wikitend.model.page import PageName, has_our_blocks, names_of
from wikitend.model.source_page import Contribution, Evidence, Source, evidence_in
from wikitend.model.terms import terms_in

SCHEMA = (
    """
CREATE TABLE IF NOT EXISTS sources (
    path TEXT PRIMARY KEY, digest TEXT, url TEXT, raw_name TEXT, body BLOB
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS sources_digest ON sources (digest);
CREATE INDEX IF NOT EXISTS sources_url ON sources (url);
CREATE INDEX IF NOT EXISTS sources_raw_name ON sources (raw_name);
CREATE TABLE IF NOT EXISTS topics (
    path TEXT, name TEXT, target_name TEXT, body BLOB, PRIMARY KEY (path, name)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS topics_target ON topics (target_name);
CREATE TABLE IF NOT EXISTS topic_keys (
    path TEXT, name TEXT, key TEXT, PRIMARY KEY (path, name, key)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS topic_keys_key ON topic_keys (key);
CREATE TABLE IF NOT EXISTS statements (
    id INTEGER PRIMARY KEY, path TEXT, topic TEXT, address TEXT, body BLOB
);
CREATE INDEX IF NOT EXISTS statements_path ON statements (path, topic);
CREATE INDEX IF NOT EXISTS statements_address ON statements (address);
CREATE TABLE IF NOT EXISTS verdicts (
    path TEXT, first TEXT, relation TEXT, second TEXT, reason TEXT
);
CREATE INDEX IF NOT EXISTS verdicts_path ON verdicts (path);
CREATE INDEX IF NOT EXISTS verdicts_first ON verdicts (first);
CREATE INDEX IF NOT EXISTS verdicts_second ON verdicts (second);
CREATE INDEX IF NOT EXISTS verdicts_disputes ON verdicts (relation) WHERE relation != 'repeats';
CREATE TABLE IF NOT EXISTS page_names (
    path TEXT, key TEXT, head TEXT, second TEXT, name TEXT, is_alias INTEGER, is_proper INTEGER,
    PRIMARY KEY (path, key)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS page_names_head ON page_names (head, second);
CREATE TABLE IF NOT EXISTS unfollowed (
    path TEXT PRIMARY KEY, digest TEXT, since REAL
) WITHOUT ROWID;
"""
    + similar.SCHEMA
)
_encode = msgpack.Encoder().encode
_source = msgpack.Decoder(Source).decode
_contribution = msgpack.Decoder(Contribution).decode
_statement = msgpack.Decoder(Statement).decode


class Database(similar.Database, Protocol):
    @property
    def generation(self) -> int: ...

    def transaction(self) -> AbstractContextManager[sqlite3.Connection]: ...


class Unfollowed(NamedTuple):
    """A page of ours that was changed or deleted, and whose dependants were not checked since."""

    path: str
    digest: str | None  # Of the source that it was the page of.
    since: float


def add(db: sqlite3.Connection, note: Note) -> None:
    """Indexes a note, in place of any earlier version."""
    names = names_of(note.path, note.properties)
    if layout.within(note.path, layout.WIKI):
        ours = has_our_blocks(note.text)
        if ours:
            db.execute(
                "INSERT INTO unfollowed VALUES (?, NULL, 0) ON CONFLICT DO NOTHING", (note.path,)
            )
        _store(db, note.path, evidence_in(note.path, note.text))
    db.execute("DELETE FROM page_names WHERE path = ?", (note.path,))
    db.executemany(
        "INSERT INTO page_names VALUES (?, ?, ?, ?, ?, ?, ?)",
        [(n.path, n.key, *_opening(n), n.name, n.is_alias, n.is_proper) for n in names],
    )


def _opening(name: PageName) -> tuple[str, str]:
    """The first two words that a mention must have. It may leave out a part in brackets."""
    first, second, *_ = *name.key.split(), ""
    return first, "" if "(" in name.name else second


def note_change(db: sqlite3.Connection, path: str) -> None:
    """A known note has changed; `add` follows."""
    db.execute(
        "INSERT INTO unfollowed VALUES (?1, (SELECT digest FROM sources WHERE path = ?1), ?2) "
        "ON CONFLICT DO UPDATE SET since = ?2, digest = coalesce(excluded.digest, digest)",
        (path, time.time()),
    )


def remove(db: sqlite3.Connection, path: str) -> None:
    note_change(db, path)
    _store(db, path, Evidence())
    db.execute("DELETE FROM page_names WHERE path = ?", (path,))


def _store(db: sqlite3.Connection, path: str, evidence: Evidence) -> None:
    for table in ("sources", "topics", "topic_keys", "verdicts"):
        db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))
    if source := evidence.source:
        row = (path, source.digest, source.url, name_of(source.raw), _encode(source))
        db.execute("INSERT INTO sources VALUES (?, ?, ?, ?, ?)", row)
    for said in evidence.contributions:
        name, body = said.topic.name, _encode(replace(said, statements=()))
        db.execute(
            "INSERT OR IGNORE INTO topics VALUES (?, ?, ?, ?)",
            (path, name, name_of(said.target), body),
        )
        db.executemany(
            "INSERT OR IGNORE INTO topic_keys VALUES (?, ?, ?)",
            [(path, name, name_key(spelling)) for spelling in (name, *said.topic.aliases)],
        )
    db.executemany(
        "INSERT INTO verdicts VALUES (?, ?, ?, ?, ?)",
        [(path, v.first, v.relation, v.second, v.reason) for v in evidence.verdicts],
    )
    _store_statements(db, path, evidence.statements)


def _store_statements(db: sqlite3.Connection, path: str, statements: Sequence[Statement]) -> None:
    """Most edits of a source page add a link, so unchanged statements keep their rows."""
    stored = dict(db.execute("SELECT body, id FROM statements WHERE path = ?", (path,)))
    wanted = {_encode(statement): statement for statement in statements}
    if gone := [row_id for body, row_id in stored.items() if body not in wanted]:
        similar.remove(db, gone)
        db.execute(f"DELETE FROM statements WHERE id {AMONG}", (listed(gone),))
    insert = "INSERT INTO statements VALUES (NULL, ?, ?, ?, ?)"
    if added := [
        (db.execute(insert, (path, said.claim.topic, said.address, body)).lastrowid or 0, said)
        for body, said in wanted.items()
        if body not in stored
    ]:
        similar.add(db, added)


class Knowledge:
    def __init__(self, catalog: Database) -> None:
        self._catalog = catalog
        # One change asks several times for all that is said of a topic.
        self._recall = lru_cache(maxsize=32)(self._read_contributions)
        self._recalled_at = 0

    def _rows(self, sql: str, params: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        return self._catalog.query(sql, params)

    def sources(self) -> list[Source]:
        return [_source(body) for (body,) in self._rows("SELECT body FROM sources")]

    def has_sources(self) -> bool:
        return bool(self._rows("SELECT 1 FROM sources LIMIT 1"))

    def source(self, path: str) -> Source | None:
        rows = self._rows("SELECT body FROM sources WHERE path = ?", (path,))
        return _source(rows[0][0]) if rows else None

    def sources_like(self, raw: str = "", digest: str = "", url: str = "") -> list[Source]:
        """Those with this digest or address, or whose file has the same name as `raw`."""
        rows = self._rows(
            "SELECT body FROM sources WHERE raw_name = ? OR digest = ? OR url = ? ORDER BY path",
            (name_of(raw) or None, digest or None, url or None),
        )
        return [_source(body) for (body,) in rows]

    def contributions_linking(self, page: str) -> list[Contribution]:
        """Those whose link has the page's file name. The caller resolves it."""
        return self._contributions("topics t", "t.target_name = ?", (name_of(page),))

    def contributions_named(self, keys: Iterable[str]) -> list[Contribution]:
        named = f"(SELECT DISTINCT path, name FROM topic_keys WHERE key {AMONG})"
        return self._contributions(
            f"{named} JOIN topics t USING (path, name)", "1", (listed(sorted(keys)),)
        )

    def contributions_of(self, source: str) -> list[Contribution]:
        return self._contributions("topics t", "t.path = ?", (source,))

    def topics_of(self, sources: Iterable[str]) -> list[Contribution]:
        """Those that link to a page, without their statements."""
        sql = f"SELECT body FROM topics WHERE path {AMONG} AND target_name != ''"
        return [_contribution(body) for (body,) in self._rows(sql, (listed(sources),))]

    def _contributions(self, tables: str, where: str, params: Sequence[str]) -> list[Contribution]:
        if (generation := self._catalog.generation) != self._recalled_at:
            self._recall.cache_clear()
            self._recalled_at = generation
        return list(self._recall(tables, where, params, generation))

    def _read_contributions(
        self, tables: str, where: str, params: Sequence[str], _generation: int
    ) -> list[Contribution]:
        found: dict[bytes, list[Statement]] = {}
        for topic, statement in self._rows(
            f"SELECT t.body, s.body FROM {tables} LEFT JOIN statements s "
            f"ON s.path = t.path AND s.topic = t.name WHERE {where}",
            params,
        ):
            statements = found.setdefault(topic, [])
            if statement:
                statements.append(_statement(statement))
        return [
            replace(_contribution(topic), statements=tuple(sorted(said, key=lambda s: s.position)))
            for topic, said in found.items()
        ]

    def statements(self, addresses: Iterable[str]) -> dict[str, Statement]:
        sql = f"SELECT address, body FROM statements WHERE address {AMONG} ORDER BY path DESC"
        return {
            address: _statement(body) for address, body in self._rows(sql, (listed(addresses),))
        }

    def statements_on(self, path: str) -> list[Statement]:
        rows = self._rows("SELECT body FROM statements WHERE path = ?", (path,))
        return sorted((_statement(body) for (body,) in rows), key=lambda said: said.position)

    def similar(self, statements: Sequence[Statement], limit: int = 5) -> list[list[Statement]]:
        """For each, those on other pages that are most like it and still stand, best first."""
        ranked = similar.find(self._catalog, statements, 2 * limit)
        ids = {row_id for row in ranked for row_id in row}
        rows = self._rows(f"SELECT id, body FROM statements WHERE id {AMONG}", (listed(ids),))
        found = {row_id: _statement(body) for row_id, body in rows}
        return [
            [
                other
                for row_id in row
                if (other := found.get(row_id)) and other.path != new.path and not other.superseded
            ][:limit]
            for new, row in zip(statements, ranked, strict=True)
        ]

    def statements_mentioning(self, name: str) -> list[Statement]:
        """Those that hold all its words, in any order."""
        if not (terms := similar.all_of(terms_in(name))):
            return []
        matching = "SELECT rowid FROM similar WHERE similar MATCH ?"
        rows = self._rows(f"SELECT body FROM statements WHERE id IN ({matching})", (terms,))
        return [_statement(body) for (body,) in rows]

    def verdicts(self, addresses: Iterable[str]) -> list[tuple[str, Verdict]]:
        """Those about any of these statements, each with the page that it stands on."""
        ends = f"first {AMONG} OR second {AMONG}"
        rows = self._rows(f"SELECT * FROM verdicts WHERE {ends}", (listed(addresses),) * 2)
        return [(path, Verdict(*verdict)) for path, *verdict in rows]

    def disputes(self) -> list[tuple[Statement, Verdict, Statement]]:
        """Conflicts and supersessions of which both sides still stand."""
        rows = self._rows("SELECT * FROM verdicts WHERE relation != 'repeats'")
        verdicts = [Verdict(*row[1:]) for row in sorted(rows)]
        found = self.statements(end for v in verdicts for end in (v.first, v.second))
        return [
            (first, verdict, second)
            for verdict in verdicts
            if (first := found.get(verdict.first))
            and (second := found.get(verdict.second))
            and verdict.is_open_dispute(first, second)
        ]

    def names(self, heads: Iterable[str] | None = None) -> list[PageName]:
        """The names of notes: all, or those whose key begins with one of these words."""
        if heads is None:
            return self._names("1", ())
        return self._names(f"head {AMONG}", (listed(heads),))

    def names_among(self, words: Iterable[str]) -> list[PageName]:
        """Those that a text of these words may mention. Thousands can share one first word."""
        among = listed(["", *words])
        return self._names(f"head {AMONG} AND +second {AMONG}", (among, among))

    def named(self, name: str) -> list[PageName]:
        """The notes that answer to this name, titles before aliases."""
        key = name_key(name)
        where = "head = ? AND key = ? ORDER BY is_alias, path"
        return self._names(where, (key.partition(" ")[0], key))

    def names_of(self, path: str) -> list[PageName]:
        return self._names("path = ?", (path,))

    def _names(self, where: str, params: Sequence[str]) -> list[PageName]:
        sql = f"SELECT key, path, name, is_alias, is_proper FROM page_names WHERE {where}"
        return [
            PageName(key, path, name, bool(is_alias), bool(is_proper))
            for key, path, name, is_alias, is_proper in self._rows(sql, params)
        ]

    def pages_with_topics(self) -> list[tuple[str, str]]:
        """Each distinct link of a topic line that has claims, with a source page that holds it."""
        rows = self._rows(
            "SELECT min(t.path), t.body FROM topics t WHERE target_name != '' AND EXISTS "
            "(SELECT 1 FROM statements s WHERE s.path = t.path AND s.topic = t.name) "
            "GROUP BY target_name"
        )
        return [(_contribution(body).target, path) for path, body in rows]

    def unfollowed(self) -> list[Unfollowed]:
        return [Unfollowed(*row) for row in self._rows("SELECT * FROM unfollowed")]

    def mark_gone(self, path: str, digest: str | None) -> None:
        with self._catalog.transaction() as db:
            db.execute("INSERT OR IGNORE INTO unfollowed VALUES (?, ?, 0)", (path, digest))

    def mark_followed(self, paths: Iterable[str]) -> None:
        with self._catalog.transaction() as db:
            db.execute(f"DELETE FROM unfollowed WHERE path {AMONG}", (listed(paths),))
