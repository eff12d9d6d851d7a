"""Reads what the catalog knows of notes and of the files in source folders."""

import json
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from msgspec import Struct, convert

from wikitend.catalog.database import IN_FOLDER, listed
from wikitend.catalog.links import Role
from wikitend.core import layout
from wikitend.core.document import Form
from wikitend.markdown.links import name_of

_MEDIA = (
    *(".avif", ".bmp", ".gif", ".heic", ".jpeg", ".jpg", ".png", ".svg", ".tif", ".tiff", ".webp"),
    *(".3gp", ".flac", ".m4a", ".mkv", ".mov", ".mp3", ".mp4", ".ogg", ".ogv", ".wav", ".webm"),
)
# A PDF has no properties, so marking its page private is the only way to say so.
_PRIVATE_PAGES = "files p INDEXED BY files_private CROSS JOIN sources s ON s.path = p.path"
IS_PRIVATE = f"""private
    OR digest IN (SELECT s.digest FROM {_PRIVATE_PAGES} WHERE p.private)
    OR url IN (SELECT s.url FROM {_PRIVATE_PAGES} WHERE p.private AND s.url != '')
    OR path IN (
        SELECT resolved FROM {_PRIVATE_PAGES} CROSS JOIN links l ON l.file = p.id
        WHERE p.private AND l.name = s.raw_name
    )"""


class NoteRow(Struct, frozen=True):
    path: str
    title: str
    type: str  # In lower case. `source` for any note in a source folder.
    aliases: tuple[str, ...]
    tags: tuple[str, ...]
    private: bool
    modified: float  # Seconds since the epoch.


class RawFile(Struct, frozen=True, array_like=True):
    path: str
    digest: str  # Empty if there is a problem.
    url: str
    title: str
    form: Form
    private: bool
    has_secret: bool
    problem: str  # Why it cannot be read, or empty.
    unfilled: bool  # The problem is only that it has no text yet.
    size: int
    modified: float
    attachment: bool  # A picture or recording that a note embeds, so no source of its own.


class Totals(NamedTuple):
    sources: int
    claims: int
    memories: int
    notes: int
    links: int


class FileQueries(ABC):
    """The part of `Catalog` that answers questions about files."""

    @abstractmethod
    def query(self, sql: str, params: Sequence[Any] = ()) -> list[tuple[Any, ...]]: ...

    def _column(self, sql: str, *params: object) -> list[Any]:
        return [value for (value,) in self.query(sql, params)]

    def totals(self) -> Totals:
        claims, memories = (f"statements WHERE address GLOB '{kind}*'" for kind in "cm")
        counted = ("sources", claims, memories, "files WHERE is_note", "links")
        return Totals(*(self._column(f"SELECT count(*) FROM {rows}")[0] for rows in counted))

    def exists(self, path: str) -> bool:
        return bool(self._column("SELECT 1 FROM files WHERE path = ?", path))

    def absent(self, paths: Iterable[str]) -> set[str]:
        """Returns those of the paths that are no file of the vault."""
        sql = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT path FROM files)"
        return set(self._column(sql, listed(paths)))

    def files_named(self, name: str) -> list[str]:
        return self._column("SELECT path FROM files WHERE name = ? ORDER BY path", name_of(name))

    def readable_paths(self, prefix: str) -> list[str]:
        """Returns the paths of notes and sources that start with `prefix`, in order."""
        sql = "SELECT path FROM files WHERE (is_note OR is_raw) AND path > ? AND path < ?"
        return self._column(f"{sql} ORDER BY path", prefix, prefix + chr(sys.maxunicode))

    def memory_pages(self) -> dict[str, str]:
        """Maps each page of memories to the key of its topic, which is empty for general ones."""
        sql = f"SELECT path, memory_topic FROM files WHERE is_note AND {IN_FOLDER} ORDER BY path"
        return dict(self.query(sql, (layout.MEMORY,)))

    def small_notes(self, folder: str, largest: int) -> list[str]:
        """Returns the notes in a folder that have at most that many bytes."""
        sql = f"SELECT path FROM files WHERE {IN_FOLDER} AND is_note AND size <= ?2 ORDER BY path"
        return self._column(sql, folder, largest)

    def note(self, path: str) -> NoteRow | None:
        return next(iter(self._notes("path = ?", path)), None)

    def notes(self, folder: str = "") -> list[NoteRow]:
        """Returns every Markdown file in and below that folder, in the order of their paths."""
        return self._notes(IN_FOLDER, folder.rstrip("/")) if folder else self._notes("1")

    def _notes(self, where: str, *params: object) -> list[NoteRow]:
        rows = self.query(
            "SELECT path, title, type, aliases, tags, private, modified FROM files "
            f"WHERE is_note AND {where} ORDER BY path",
            params,
        )
        return [
            NoteRow(path, title, kind, _strings(aliases), _strings(tags), bool(private), modified)
            for path, title, kind, aliases, tags, private, modified in rows
        ]

    def raw_files(self) -> list[RawFile]:
        return self._raw_files("1")

    def raw_file(self, path: str) -> RawFile | None:
        return next(iter(self._raw_files("path = ?", path)), None)

    def raw_files_like(self, digest: str, url: str = "") -> list[RawFile]:
        """Returns the source files with this digest or URL. An empty one matches nothing."""
        return self._raw_files("(digest = ? OR url = ?)", digest or None, url or None)

    def _raw_files(self, where: str, *params: object) -> list[RawFile]:
        rows = self.query(
            f"SELECT path, digest, url, title, form, ({IS_PRIVATE}) IS 1, has_secret, problem, "
            f"unfilled, size, modified FROM raws JOIN files ON id = file WHERE {where} "
            "ORDER BY +path",
            params,
        )
        return [convert((*row, self._is_attachment(row[0])), RawFile, strict=False) for row in rows]

    def _is_attachment(self, path: str) -> bool:
        if not path.lower().endswith(_MEDIA):
            return False
        sql = "SELECT path FROM links JOIN files ON id = file WHERE resolved = ? AND embed"
        embedders = self._column(f"{sql} AND role != {Role.BOOKKEEPING}", path)
        # A picture that is a source may be shown on its own page.
        return any(not layout.within(note, layout.SOURCES) for note in embedders)


def _strings(stored: str) -> tuple[str, ...]:
    return () if stored == "[]" else tuple(json.loads(stored))
