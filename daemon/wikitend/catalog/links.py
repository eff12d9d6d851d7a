"""Stores each link as it is written, with the file that it leads to now."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cache, lru_cache, partial
from typing import Any

from msgspec import Struct, convert
from msgspec.structs import astuple

from wikitend.catalog.database import AMONG, listed
from wikitend.catalog.file_reader import ParsedFile
from wikitend.core import layout
from wikitend.markdown.links import Anchors, Link, name_of, resolve


class Role(IntEnum):
    """Says where a link stands. Only plain links show that a note matters."""

    PLAIN = 0
    TWIN = 1  # A source page's `raw` property.
    BOOKKEEPING = 2
    IN_SOURCE = 3


class ResolvedLink(Struct, frozen=True):
    source: str
    link: Link
    target: str | None


class Resolver:
    """Resolves many links against one state of the catalog."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._named: dict[str, list[str]] = {}
        self._in_folder = lru_cache(10_000)(partial(resolve, files_named=self._named.__getitem__))

    def _look_up(self, names: Iterable[str]) -> None:
        if new := {name for name in names if name not in self._named}:
            self._named.update((name, []) for name in new)
            sql = f"SELECT name, path FROM files WHERE name {AMONG} ORDER BY name, path"
            for name, path in self._db.execute(sql, (listed(new),)):
                self._named[name].append(path)

    def _resolve(self, target: str, source: str) -> str | None:
        return self._in_folder(target, source[: source.rfind("/") + 1]) if target else source

    def add(self, file: int, entry: ParsedFile, in_sources: bool, resolved: bool) -> None:
        role = Role.BOOKKEEPING if layout.is_bookkeeping(entry.path) else Role.PLAIN
        if in_sources:
            role = Role.IN_SOURCE
        twin = _twin_link(entry) if role == Role.PLAIN else None
        names = [name_of(link.target) for link in entry.links]
        self._look_up(names if resolved else ())
        rows = [
            (
                file,
                *astuple(link),
                name,
                int(Role.TWIN if link is twin else role),
                self._resolve(link.target, entry.path) if resolved else None,
            )
            for link, name in zip(entry.links, names, strict=True)
        ]
        self._db.executemany("INSERT OR IGNORE INTO links VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?)", rows)

    def reconsider(self, paths: Iterable[str] | None) -> None:
        """Resolves again the links named like these files, which came or went. None means all."""
        every = "SELECT file, start, target, path, resolved FROM links JOIN files ON id = file"
        if paths is None:
            found = self._db.execute(every)
        else:
            names = listed(map(name_of, paths))
            found = self._db.execute(f"{every} WHERE links.name {AMONG}", (names,))
        changes = []
        while rows := found.fetchmany(5000):
            self._look_up(map(name_of, {row[2] for row in rows}))
            changes += [
                (now, file, start)
                for file, start, target, source, before in rows
                if (now := self._resolve(target, source)) != before
            ]
        self._db.executemany("UPDATE links SET resolved = ? WHERE file = ? AND start = ?", changes)


def _twin_link(entry: ParsedFile) -> Link | None:
    if not (note := entry.note) or not (raw := note.property_text("raw")):
        return None
    in_properties = (link for link in entry.links if link.end < note.body_start)
    return next((link for link in in_properties if link.target and link.target in raw), None)


def select(db: sqlite3.Connection, where: str, params: Sequence[Any] = ()) -> list[ResolvedLink]:
    rows = db.execute(
        "SELECT path, resolved, target, subpath, label, start, end, embed, style, quoting, "
        f"commented FROM links JOIN files ON id = file WHERE {where} ORDER BY path, start",
        params,
    )
    return [
        ResolvedLink(
            row[0],
            convert(dict(zip(Link.__struct_fields__, row[2:], strict=True)), Link, strict=False),
            row[1],
        )
        for row in rows
    ]


def broken(db: sqlite3.Connection, paths: Iterable[str] | None) -> list[ResolvedLink]:
    @cache
    def anchors(path: str) -> Anchors | None:
        row = db.execute(
            "SELECT headings, block_ids FROM anchors JOIN files ON id = file WHERE path = ?",
            (path,),
        ).fetchone()
        return Anchors(json.loads(row[0]), json.loads(row[1])) if row else None

    def is_broken(found: ResolvedLink) -> bool:
        if found.target is None:
            return True
        # Only notes have anchors. In other files a subpath is a page, a view or a style.
        known = anchors(found.target)
        return known is not None and found.link.subpath not in known

    # A base may well filter on a note that nobody has written yet.
    suspects = (
        f"role != {Role.IN_SOURCE} AND style != 'base' AND "
        "(resolved IS NULL OR subpath > '' AND NOT commented)"
    )
    if paths is None:
        return list(filter(is_broken, select(db, suspects)))
    suspects += f" AND path {AMONG}"
    return list(filter(is_broken, select(db, suspects, (listed(paths),))))
