"""Defines the tables that `Knowledge` reads, and stores what each note says in them."""

import sqlite3
import time
from collections.abc import Sequence

from msgspec import msgpack
from msgspec.structs import replace

from wikitend.catalog import similar
from wikitend.catalog.database import AMONG, listed
from wikitend.core import layout
from wikitend.core.claim import Statement
from wikitend.markdown.links import name_of
from wikitend.markdown.note import Note
from wikitend.markdown.splice import Page
from wikitend.pages.evidence import Evidence, evidence_in
from wikitend.pages.page_names import PageName, has_guest_heading, has_our_blocks, names_of
from wikitend.pages.page_record import unwritten_on
from wikitend.text.names import name_key

SCHEMA = (
    """
CREATE TABLE IF NOT EXISTS sources (
    path TEXT PRIMARY KEY, digest TEXT, url TEXT, raw_name TEXT, reader INTEGER, body BLOB
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS sources_reader ON sources (reader);
CREATE TABLE IF NOT EXISTS unwritten (
    path TEXT PRIMARY KEY, name TEXT, facts INTEGER, mark TEXT, is_due INTEGER
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS sources_digest ON sources (digest);
CREATE INDEX IF NOT EXISTS sources_url ON sources (url);
CREATE INDEX IF NOT EXISTS sources_raw_name ON sources (raw_name);
CREATE TABLE IF NOT EXISTS topics (
    path TEXT, name TEXT, target_name TEXT, target TEXT, is_main INTEGER, claims INTEGER, body BLOB,
    PRIMARY KEY (path, name)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS topics_target ON topics (target_name, is_main DESC, claims DESC, target);
CREATE TABLE IF NOT EXISTS topic_keys (
    path TEXT, name TEXT, key TEXT, target TEXT, PRIMARY KEY (path, name, key)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS topic_keys_key ON topic_keys (key, target);
CREATE TABLE IF NOT EXISTS statements (
    id INTEGER PRIMARY KEY, path TEXT, topics TEXT, address TEXT, body BLOB
);
CREATE INDEX IF NOT EXISTS statements_path ON statements (path);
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


def add(db: sqlite3.Connection, note: Note) -> None:
    """Indexes a note, in place of any earlier version."""
    names = names_of(note.path, note.properties)
    if layout.within(note.path, layout.WIKI):
        ours = has_our_blocks(note.text)
        if ours or _has_our_footnotes(note.text):
            db.execute(
                "INSERT INTO unfollowed VALUES (?, NULL, 0) ON CONFLICT DO NOTHING", (note.path,)
            )
        _store(db, note.path, evidence_in(note.path, note.text))
        is_topic = ours and names and not layout.within(note.path, layout.ARCHIVE)
        if is_topic and not has_guest_heading(note.text) and (due := unwritten_on(Page(note.text))):
            row = (note.path, name_of(note.path), *due)
            db.execute("INSERT INTO unwritten VALUES (?, ?, ?, ?, ?)", row)
    db.execute("DELETE FROM page_names WHERE path = ?", (note.path,))
    db.executemany(
        "INSERT INTO page_names VALUES (?, ?, ?, ?, ?, ?, ?)",
        [(n.path, n.key, *opening_of(n), n.name, n.is_alias, n.is_proper) for n in names],
    )


def opening_of(name: PageName) -> tuple[str, str]:
    """Returns the first two words that a mention needs. It may leave out a part in brackets."""
    first, second, *_ = *name.key.split(), ""
    return first, "" if "(" in name.name else second


def _has_our_footnotes(text: str) -> bool:
    return "[^" in text and any(note.ours for note in Page(text).footnotes)


def note_change(db: sqlite3.Connection, path: str) -> None:
    """Records that a note has changed, so that the pages which depend on it are checked."""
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
    for table in ("sources", "unwritten", "topics", "topic_keys", "verdicts"):
        db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))
    if source := evidence.source:
        row = (path, source.digest, source.url, name_of(source.raw), source.reader, _encode(source))
        db.execute("INSERT INTO sources VALUES (?, ?, ?, ?, ?, ?)", row)
    for said in evidence.contributions:
        name, body = said.topic.name, _encode(replace(said, statements=()))
        weight = (said.topic.main and bool(said.statements), len(said.statements))
        db.execute(
            "INSERT OR IGNORE INTO topics VALUES (?, ?, ?, ?, ?, ?, ?)",
            (path, name, name_of(said.target), said.target, *weight, body),
        )
        db.executemany(
            "INSERT OR IGNORE INTO topic_keys VALUES (?, ?, ?, ?)",
            [(path, name, name_key(each), said.target) for each in (name, *said.topic.aliases)],
        )
    db.executemany(
        "INSERT INTO verdicts VALUES (?, ?, ?, ?, ?)",
        [(path, v.first, v.relation, v.second, v.reason) for v in evidence.verdicts],
    )
    _store_statements(db, path, evidence.statements)


def _listed(said: Statement) -> str:
    """Returns a statement's topics between line ends, so that `instr` finds a whole name."""
    return "\n".join(("", *said.filed_under, ""))


def _store_statements(db: sqlite3.Connection, path: str, statements: Sequence[Statement]) -> None:
    """Stores a page's statements. Most edits only add a link, so unchanged ones keep their rows."""
    stored = dict(db.execute("SELECT body, id FROM statements WHERE path = ?", (path,)))
    wanted = {_encode(statement): statement for statement in statements}
    if gone := [row_id for body, row_id in stored.items() if body not in wanted]:
        similar.remove(db, gone)
        db.execute(f"DELETE FROM statements WHERE id {AMONG}", (listed(gone),))
    insert = "INSERT INTO statements VALUES (NULL, ?, ?, ?, ?)"
    if added := [
        (db.execute(insert, (path, _listed(said), said.address, body)).lastrowid or 0, said)
        for body, said in wanted.items()
        if body not in stored
    ]:
        similar.add(db, added)
