"""The catalog's tables. Any change to this text, or to FORMAT, has every catalog rebuilt."""

# Raise it when the same files would now be stored differently, as after a change to a reader.
FORMAT = 6

# A chunk's id is its file's id shifted by this, plus its position in the file.
POSITION_BITS = 20

SCHEMA = f"""
-- format {FORMAT}
CREATE TABLE state (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO state VALUES
    -- It starts from the clock, so that a rebuilt catalog repeats none of the lost one's.
    ('generation', CAST(julianday() * 86400000000 AS INTEGER)),
    ('born', random()), ('complete', 0), ('chunks', 0),
    ('model', ''), ('embedded_to', 0), ('vectors_version', 0);

-- A file gets a new id each time that its content is indexed.
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, name TEXT, stamp INTEGER, size INTEGER,
    modified REAL, hash BLOB, is_note INTEGER, is_raw INTEGER,
    title TEXT, type TEXT, aliases TEXT, tags TEXT, private INTEGER,
    date TEXT, own_date TEXT, has_dated_chunks INTEGER, memory_topic TEXT
);
CREATE INDEX files_by_name ON files (name, path);
CREATE INDEX files_private ON files (path) WHERE private;
CREATE TABLE anchors (file INTEGER PRIMARY KEY, headings TEXT, block_ids TEXT);
CREATE TABLE titles (
    file INTEGER, key TEXT, is_alias INTEGER, PRIMARY KEY (file, key)
) WITHOUT ROWID;
CREATE INDEX titles_by_key ON titles (key, is_alias);

CREATE TABLE raws (
    file INTEGER PRIMARY KEY, digest TEXT, url TEXT, form TEXT, has_secret INTEGER,
    problem TEXT, unfilled INTEGER
);
CREATE INDEX raws_by_digest ON raws (digest);
CREATE INDEX raws_by_url ON raws (url);
CREATE TABLE documents (file INTEGER PRIMARY KEY, document BLOB);

CREATE TABLE links (
    file INTEGER, target TEXT, subpath TEXT, label TEXT, start INTEGER, end INTEGER,
    embed INTEGER, style TEXT, quoting TEXT, commented INTEGER,
    name TEXT, role INTEGER, resolved TEXT,
    PRIMARY KEY (file, start)
) WITHOUT ROWID;
CREATE INDEX links_by_name ON links (name);
CREATE INDEX links_by_resolved ON links (resolved, role);
CREATE INDEX links_to_twins ON links (file, resolved) WHERE role = 1;

CREATE TABLE chunks (
    id INTEGER PRIMARY KEY, date TEXT, memory_id TEXT, is_evidence INTEGER,
    names TEXT, about TEXT, passages BLOB
);
CREATE VIRTUAL TABLE words USING fts5(
    names, headings, body, content='',
    tokenize="porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
);
CREATE TABLE vectors (id INTEGER PRIMARY KEY, vector BLOB);
-- When each run of ids last changed, so that a process reloads only that part of its copy.
CREATE TABLE shelves (id INTEGER PRIMARY KEY, version INTEGER);
"""


def chunk_ids(file: int) -> tuple[int, int]:
    """Returns the first and last id that a chunk of this file can have."""
    return file << POSITION_BITS, ((file + 1) << POSITION_BITS) - 1
