"""Keeps each source's key terms, so that topics can be chosen across the whole wiki."""

import sqlite3
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from msgspec import msgpack

from wikitend.catalog.files import IS_PRIVATE
from wikitend.core.key_term import KeyTerm

if TYPE_CHECKING:  # A search needs none of the code that reads sources.
    from wikitend.text.key_terms import Analysis

SCHEMA = """
-- A term has a row under its own key, and one under each of its short names. It gives passages by
-- their positions, so raise this number whenever they are cut differently: 5.
CREATE TABLE terms (
    key TEXT, rank INTEGER, file INTEGER, term BLOB, PRIMARY KEY (key, rank, file)
) WITHOUT ROWID;
CREATE INDEX terms_by_file ON terms (file);
CREATE TABLE analyses (file INTEGER PRIMARY KEY, body BLOB);
"""
_MOST_USES = 20  # So that a term of thousands of sources costs no more than any other.
_decode = msgpack.Decoder(KeyTerm).decode


class Origin(NamedTuple):
    """The file in which a term was counted."""

    path: str
    digest: str
    url: str


def add(db: sqlite3.Connection, file: int, analysis: "Analysis") -> None:
    db.execute("INSERT INTO analyses VALUES (?, ?)", (file, msgpack.encode(analysis)))
    db.executemany(
        "INSERT INTO terms VALUES (?, ?, ?, ?)",
        [
            (key, term.rank, file, msgpack.encode(term))
            for term in analysis.terms
            for key in {term.key, *term.short_names}
        ],
    )


def of_file(db: sqlite3.Connection, path: str) -> "Analysis":
    from wikitend.text.key_terms import Analysis

    sql = "SELECT body FROM files JOIN analyses ON file = id WHERE path = ?"
    row = db.execute(sql, (path,)).fetchone()
    return msgpack.decode(row[0], type=Analysis) if row else Analysis("en", (), ())


def uses(db: sqlite3.Connection, key: str, has_vote: Callable[[Origin], bool]) -> list[KeyTerm]:
    """Returns this term's entry from each of the sources in which it ranks highest.

    Copies and clips of one address count once. Private sources and short notes do not count, as a
    name that only they spell out must not title a page.
    """
    rows = db.execute(
        "SELECT path, digest, url, term FROM terms CROSS JOIN raws USING (file) "
        "CROSS JOIN files ON id = file WHERE key = ? AND form != 'note' "
        f"AND ({IS_PRIVATE}) IS NOT 1 ORDER BY rank, file LIMIT ?",
        (key, 2 * _MOST_USES),
    )
    found = {
        url or digest: term
        for path, digest, url, term in rows
        if has_vote(Origin(path, digest, url))
    }
    return list(map(_decode, [*found.values()][:_MOST_USES]))


def dwelling_on(db: sqlite3.Connection, keys: Iterable[str], most: int) -> list[str]:
    """Returns the source files that have one of these terms, by how high it ranks in each."""
    sql = "SELECT rank, path FROM terms JOIN files ON id = file WHERE key = ? ORDER BY rank LIMIT ?"
    rows = sorted(row for key in keys for row in db.execute(sql, (key, most)))
    return [*dict.fromkeys(path for _, path in rows)][:most]
