"""Writes entries into the catalog's tables, inside the caller's transaction."""

import sqlite3
from collections.abc import Sequence

import msgspec

from wikitend.catalog import chunks, knowledge_tables, term_counts, vectors, words
from wikitend.catalog.database import setting
from wikitend.catalog.file_reader import ParsedFile
from wikitend.catalog.links import Resolver
from wikitend.catalog.schema import chunk_ids
from wikitend.core import layout
from wikitend.markdown.links import name_of
from wikitend.markdown.note import Note, is_note
from wikitend.pages.memory_page import topic_key, topic_of
from wikitend.text.dates import iso_date

_OWN_DATE = ("published", "date")
_OTHER_DATES = ("updated", "ingested", "created")


def store(
    db: sqlite3.Connection,
    entries: list[ParsedFile],
    gone: list[str],
    source_folders: Sequence[str],
) -> list[str]:
    """Stores new versions of files and drops those gone. Returns the paths that differ now."""
    known = {
        path: row
        for path in (*gone, *(entry.path for entry in entries))
        if (row := db.execute("SELECT id, hash FROM files WHERE path = ?", (path,)).fetchone())
    }
    gone = [path for path in gone if path in known]
    changed = []
    for entry in entries:
        if entry.path in known and known[entry.path][1] == entry.hash:
            db.execute(
                "UPDATE files SET stamp = ?, size = ?, modified = ? WHERE path = ?",
                (*_stamp_columns(entry), entry.path),
            )
        elif not entry.unchanged:
            changed.append(entry)
    paths = gone + [entry.path for entry in changed]
    if not paths:
        return []

    # The keyword index is fastest when it gets ids in rising order, and all in one go.
    old = sorted((known[path][0], path) for path in paths if path in known)
    old_rows = [row for file, _ in old for row in _remove(db, file)]
    parsed = {entry.path for entry in changed if entry.note}
    for _, path in old:
        if is_note(path) and not layout.within(path, *source_folders):
            if path in parsed:
                knowledge_tables.note_change(db, path)
            else:
                knowledge_tables.remove(db, path)
    came_or_went = gone + [entry.path for entry in changed if entry.path not in known]
    new_rows = _add(db, changed, came_or_went, source_folders)
    words.remove(db, old_rows)
    words.add(db, new_rows)
    db.executemany(
        "UPDATE state SET value = value + ? WHERE name = ?",
        [(len(new_rows) - len(old_rows), "chunks"), (1, "generation")],
    )
    return paths


def _add(
    db: sqlite3.Connection,
    changed: list[ParsedFile],
    came_or_went: list[str],
    source_folders: Sequence[str],
) -> list[words.Row]:
    """Adds the files, and returns their rows for the keyword index."""
    files = [_add_file(db, entry) for entry in changed]
    resolver = Resolver(db)
    # A first build resolves its links once, when all files are known.
    if complete := setting(db, "complete"):
        resolver.reconsider(came_or_went)
    rows = []
    for file, entry in zip(files, changed, strict=True):
        in_sources = layout.within(entry.path, *source_folders)
        if entry.links:
            resolver.add(file, entry, in_sources, complete)
        if entry.is_raw:
            _add_raw(db, file, entry)
        if entry.note:
            _add_anchors(db, file, entry.note)
            if not in_sources:
                knowledge_tables.add(db, entry.note)
        if entry.chunks:
            rows += _add_chunks(db, file, entry)
    return rows


def _add_chunks(db: sqlite3.Connection, file: int, entry: ParsedFile) -> list[words.Row]:
    names, own_date = _add_titles(db, file, entry), _own_date(entry)
    author = entry.document.author[:100] if entry.document else ""
    stored, rows = [], []
    for id, chunk in enumerate(entry.chunks, chunk_ids(file)[0]):
        date = chunk.date or own_date
        about = f"{author} {words.date_in_words(date)} {date}".strip()
        facts = (chunk.date or None, chunk.memory_id, chunk.is_evidence)
        stored.append((id, *facts, names, about, chunk.passages))
        rows.append(words.Row(id, names, about, chunk.labels, chunk.body))
    db.executemany("INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?, ?)", stored)
    return rows


def _remove(db: sqlite3.Connection, file: int) -> list[words.Row]:
    """Drops a file, and returns its rows, which the keyword index needs in order to forget them."""
    for table in ("anchors", "titles", "raws", "documents", "terms", "analyses", "links"):
        db.execute(f"DELETE FROM {table} WHERE file = ?", (file,))
    db.execute("DELETE FROM files WHERE id = ?", (file,))
    own, ids = "FROM chunks WHERE id BETWEEN ? AND ?", chunk_ids(file)
    rows = [
        words.Row(id, names, about, *chunks.labels_and_body(chunks.decode(passages)))
        for id, names, about, passages in db.execute(
            f"SELECT id, names, about, passages {own}", ids
        )
    ]
    if rows:
        db.execute(f"DELETE {own}", ids)
        vectors.remove(db, file)
    return rows


def _stamp_columns(entry: ParsedFile) -> tuple[int | None, int, float]:
    size, modified, *_ = entry.stamp
    return hash(entry.stamp) if entry.settled else None, size, modified / 1e9


def _add_file(db: sqlite3.Connection, entry: ParsedFile) -> int:
    note, document = entry.note, entry.document
    kind = "source" if entry.is_raw else note.property_text("type").lower() if note else ""
    # What could not be read may have been marked private.
    private = note.private if note else is_note(entry.path)
    cursor = db.execute(
        f"INSERT INTO files VALUES (NULL{', ?' * 17})",
        (
            entry.path,
            name_of(entry.path),
            *_stamp_columns(entry),
            entry.hash,
            is_note(entry.path),
            entry.is_raw,
            _title(entry),
            kind,
            _json(note.aliases if note else ()),
            _json(note.tags if note else ()),
            document.private if document else private,
            _date(entry) or None,
            _own_date(entry) or None,
            any(chunk.date for chunk in entry.chunks),
            _memory_topic(entry),
        ),
    )
    assert cursor.lastrowid
    return cursor.lastrowid


def _own_date(entry: ParsedFile) -> str:
    """Returns when the text was written or published, and never when it was clipped or edited."""
    return (entry.document and entry.document.published) or _first_date(entry, _OWN_DATE)


def _date(entry: ParsedFile) -> str:
    """Returns the date that filters go by: a source's own, or that of a note's last update."""
    is_source = entry.is_raw or (entry.note and "raw" in entry.note.properties)
    updated = "" if is_source else _first_date(entry, _OTHER_DATES[:1])
    return updated or _own_date(entry) or _first_date(entry, _OTHER_DATES)


def _first_date(entry: ParsedFile, names: Sequence[str]) -> str:
    properties = entry.note.properties if entry.note else {}
    return next(filter(None, (iso_date(properties[n]) for n in names if n in properties)), "")


def _memory_topic(entry: ParsedFile) -> str:
    """Returns the key of the topic that a memory page is for, or "" for any other file."""
    return topic_key(topic_of(entry.path, entry.note.properties)) if entry.note else ""


def _title(entry: ParsedFile) -> str:
    titled = entry.document or entry.note
    return titled.title if titled else layout.stem(entry.path)


def _add_titles(db: sqlite3.Connection, file: int, entry: ParsedFile) -> str:
    """Stores a file's titles and aliases, and returns them with its tags for the keyword index."""
    titles = dict.fromkeys((_title(entry), entry.path.rpartition("/")[2].rpartition(".")[0]))
    aliases, tags = (entry.note.aliases, entry.note.tags) if entry.note else ((), ())
    keyed: dict[str, str] = {}
    for name in (*titles, *aliases):
        keyed.setdefault(words.title_key(name), name)
    db.executemany(
        "INSERT INTO titles VALUES (?, ?, ?)",
        [(file, key, name not in titles) for key, name in keyed.items()],
    )
    return ". ".join((*keyed.values(), *tags))[:1000]


def _add_anchors(db: sqlite3.Connection, file: int, note: Note) -> None:
    headings = [(heading.level, heading.source) for heading in note.headings]
    db.execute(
        "INSERT INTO anchors VALUES (?, ?, ?)",
        (file, _json(headings), _json(sorted(note.block_ids))),
    )


def _add_raw(db: sqlite3.Connection, file: int, entry: ParsedFile) -> None:
    facts = ("", "", "article", False)
    if document := entry.document:
        facts = (document.digest, document.url, document.form, document.has_secret)
        db.execute("INSERT INTO documents VALUES (?, ?)", (file, msgspec.msgpack.encode(document)))
    if entry.analysis:
        term_counts.add(db, file, entry.analysis)
    db.execute(
        "INSERT INTO raws VALUES (?, ?, ?, ?, ?, ?, ?)",
        (file, *facts, entry.problem, entry.unfilled),
    )


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
