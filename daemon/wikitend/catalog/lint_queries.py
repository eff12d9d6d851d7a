"""Runs lint's queries on the catalog, and stores the memos in which lint keeps its own work."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from wikitend.catalog import chunks, words
from wikitend.catalog.database import AMONG, all_of, listed
from wikitend.catalog.knowledge import Database
from wikitend.catalog.links import Role
from wikitend.catalog.schema import POSITION_BITS
from wikitend.core import layout

SCHEMA = "CREATE TABLE memos (kind TEXT, key TEXT, body BLOB, PRIMARY KEY (kind, key));"

Paths = Collection[str] | None  # None stands for all.

_IN_WIKI = f"path > '{layout.WIKI}/' AND path < '{layout.WIKI}0'"
_NO_SOURCE_PAGE = "path NOT IN (SELECT path FROM sources)"
_COUNTS = f"role < {Role.BOOKKEEPING}"  # A link from the index or from a clip shows nothing.


class PageRow(NamedTuple):
    path: str
    title: str
    type: str
    modified: float


class LintQueries:
    def __init__(self, catalog: Database) -> None:
        self._catalog = catalog
        self._rows = catalog.query

    def memos(self, kind: str, keys: Paths = None) -> dict[str, bytes]:
        among, params = _among("key", keys)
        sql = f"SELECT key, body FROM memos WHERE kind = ? AND {among}"
        return dict(self._rows(sql, (kind, *params)))

    def notes_without_memos(self) -> int:
        """Estimates quickly how many notes lint has never read."""
        sql = "SELECT (SELECT count(*) FROM files WHERE is_note) - (SELECT count(*) FROM memos)"
        return int(self._rows(sql, ())[0][0])

    def keep_memos(self, kind: str, memos: Mapping[str, bytes | None]) -> None:
        """Stores each memo, or drops it if it is None."""
        if not memos:
            return
        with self._catalog.transaction() as db:
            dropped = listed(key for key, body in memos.items() if body is None)
            db.execute(f"DELETE FROM memos WHERE kind = ? AND key {AMONG}", (kind, dropped))
            rows = ((kind, key, body) for key, body in memos.items() if body is not None)
            db.executemany("REPLACE INTO memos VALUES (?, ?, ?)", rows)

    def versions(self, paths: Paths = None) -> dict[str, bytes]:
        """Gives the hash of each of these files, or of every note."""
        among, params = _among("path", paths)
        where = "is_note" if paths is None else among
        return dict(self._rows(f"SELECT path, hash FROM files WHERE {where} ORDER BY path", params))

    def file_names(self) -> list[tuple[str, str]]:
        """Lists every file's name, as links match it, with its path."""
        return self._rows("SELECT name, path FROM files ORDER BY name, path", ())

    def name_keys(self) -> list[str]:
        """Lists the key of every title and alias. One row is several times quicker than many."""
        [(keys,)] = self._rows("SELECT group_concat(key, char(10)) FROM page_names", ())
        return str(keys or "").splitlines()

    def headings(self, path: str) -> list[str]:
        sql = "SELECT headings FROM anchors JOIN files ON id = file WHERE path = ?"
        return [text for (row,) in self._rows(sql, (path,)) for _, text in json.loads(row)]

    def links_to(self, targets: Iterable[str]) -> set[tuple[str, str]]:
        """Gives the note and the target of each link to one of these files."""
        sql = f"SELECT path, resolved FROM links JOIN files ON file = id WHERE role = {Role.PLAIN}"
        return set(self._rows(f"{sql} AND resolved {AMONG}", (listed(targets),)))

    def link_targets(self, path: str) -> list[str]:
        sql = "SELECT resolved FROM links JOIN files ON id = file WHERE path = ? AND resolved > ''"
        return list(dict.fromkeys(row[0] for row in self._rows(f"{sql} ORDER BY start", (path,))))

    def dead_links(self, paths: Paths) -> list[tuple[str, str]]:
        """Lists each note with the target of each link in its body that leads to no file."""
        among, params = _among("path", paths)
        return self._rows(
            "SELECT DISTINCT path, target FROM links JOIN files ON id = file "
            f"WHERE resolved IS NULL AND role = {Role.PLAIN} AND NOT embed AND quoting = '' "
            f"AND {among}",
            params,
        )

    def lost_citations(self, paths: Paths) -> list[tuple[str, str]]:
        """Lists each note with each block, as `^id`, that it links to and that is not there."""
        among, params = _among("path", paths)
        return self._rows(
            "SELECT DISTINCT path, subpath FROM links JOIN files ON id = file "
            f"WHERE {_COUNTS} AND subpath GLOB '^*' AND NOT commented AND {among} AND NOT EXISTS ("
            "SELECT 1 FROM anchors a JOIN files t ON t.id = a.file WHERE t.path = resolved "
            "AND instr(block_ids, '\"' || substr(subpath, 2) || '\"'))",
            params,
        )

    def topics_without_pages(self, paths: Paths) -> list[tuple[str, str]]:
        """Lists each source page with each topic that it has claims on and that has no page."""
        among, params = _among("path", paths)
        return self._rows(
            f"SELECT path, name FROM topics WHERE target_name = '' AND {among}", params
        )

    def topic_pages(self) -> set[str]:
        sql = f"SELECT DISTINCT path FROM page_names WHERE {_IN_WIKI}"
        return {path for (path,) in self._rows(sql, ())}

    def pages(self, paths: Paths) -> list[PageRow]:
        """Lists the notes in `wiki/` that are no source pages."""
        return self._pages(paths, "1")

    def pages_without_backlinks(self, paths: Paths) -> list[PageRow]:
        linking = f"SELECT 1 FROM links WHERE resolved = f.path AND {_COUNTS} AND file != f.id"
        return self._pages(paths, f"NOT EXISTS ({linking})")

    def pages_unchanged_since(self, paths: Paths, since: float, most_links: int) -> list[PageRow]:
        """Lists the pages that few notes link to, where neither they nor those have changed."""
        linking = (
            "SELECT count(DISTINCT file) <= ? AND ifnull(max(l.modified), 0) < ? "
            f"FROM links CROSS JOIN files l ON l.id = file WHERE resolved = f.path AND {_COUNTS}"
        )
        return self._pages(paths, f"modified < ? AND ({linking})", since, most_links, since)

    def _pages(self, paths: Paths, condition: str, *values: object) -> list[PageRow]:
        among, params = _among("path", paths)
        rows = self._rows(
            f"SELECT path, title, type, modified FROM files f WHERE is_note AND {among} "
            f"AND {_IN_WIKI} AND {_NO_SOURCE_PAGE} AND {condition} ORDER BY path",
            (*params, *values),
        )
        return [PageRow(*row) for row in rows if layout.is_page(row[0])]

    def opening_passages(self, paths: Paths) -> list[tuple[str, str]]:
        """Lists each note in `wiki/` with the text that it opens with, without headings."""
        among, params = _among("path", paths)
        rows = self._rows(
            f"SELECT path, passages FROM files JOIN chunks c ON c.id = files.id << {POSITION_BITS} "
            f"WHERE is_note AND type != 'source' AND {among} AND {_IN_WIKI}",
            params,
        )
        return [
            (path, "\n".join([each.text for each in chunks.decode(first)])) for path, first in rows
        ]

    def notes_with_words(self, names: Iterable[str]) -> set[str]:
        """Finds the files that hold all the words of any of these names."""
        queries = (all_of(words.words_of(name)) for name in names)
        rows = self._rows(
            "SELECT path FROM files WHERE id IN (SELECT words.rowid >> ? "
            "FROM json_each(?) CROSS JOIN words WHERE words MATCH value)",
            (POSITION_BITS, listed(filter(None, queries))),
        )
        return {path for (path,) in rows}


def _among(column: str, values: Paths) -> tuple[str, tuple[str, ...]]:
    return ("1", ()) if values is None else (f"{column} {AMONG}", (listed(values),))
