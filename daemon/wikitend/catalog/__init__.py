"""The catalog is a vault's disposable database of files, links, claims, words and vectors."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from wikitend.catalog import (
    knowledge,
    knowledge_tables,
    links,
    lint_queries,
    term_counts,
    usage,
)
from wikitend.catalog.database import AMONG, Database, listed, setting
from wikitend.catalog.files import FileQueries, NoteRow, RawFile
from wikitend.catalog.links import ResolvedLink
from wikitend.catalog.once_private import OncePrivate
from wikitend.catalog.refresh import Refresher, SetAside
from wikitend.catalog.schema import SCHEMA
from wikitend.catalog.search import Searcher
from wikitend.catalog.search_models import SearchModels
from wikitend.core import places
from wikitend.core.config import UserConfig
from wikitend.core.document import Document
from wikitend.core.hit import Filters, Hit
from wikitend.core.key_term import KeyTerm
from wikitend.core.results import Progress
from wikitend.errors import Unreadable
from wikitend.markdown.links import name_of, resolve
from wikitend.vault.files import is_clutter

if TYPE_CHECKING:
    from wikitend.text.key_terms import Analysis

__all__ = ["Catalog", "Filters", "Hit", "NoteRow", "RawFile", "ResolvedLink"]


class Catalog(FileQueries):
    """Answers questions about a vault. Threads may share it, and several processes may open it.

    It answers as of the last `refresh`. A missing or damaged one is built before it answers, so
    it never passes for the catalog of an empty vault.
    """

    def __init__(
        self,
        root: Path,
        source_folders: Sequence[str],
        user: UserConfig,
        report: Callable[[str], None] = lambda line: None,
    ) -> None:
        self.root = root
        self.source_folders = tuple(source_folders)
        tables = SCHEMA + knowledge_tables.SCHEMA + usage.SCHEMA + lint_queries.SCHEMA
        tables += term_counts.SCHEMA
        schema = f"-- sources {sorted(source_folders)!a}\n{tables}"
        self._database = Database(places.vault_cache(root) / "catalog", schema)
        self.models = SearchModels(user, report)
        self.once_private = OncePrivate(root)
        self._refresher = Refresher(
            root,
            source_folders,
            self._database,
            self.models.embedding,
            self._note_private_marks,
            report,
        )
        self._read = self._refresher.read
        self.embed_if_many_wait = self._refresher.embed_if_many_wait
        searcher = Searcher(root, self._refresher, self.models)
        self.search = searcher.hits
        self.passages = searcher.passages
        self.usage = usage.UsageLog(self._database)
        self.knowledge = knowledge.Knowledge(self)
        self.lint = lint_queries.LintQueries(self)

    def refresh(
        self,
        paths: Iterable[str] | None = None,
        progress: Progress | None = None,
        set_aside: SetAside | None = None,
    ) -> list[str]:
        """Indexes these paths, or the whole vault, and returns those that had changed.

        `set_aside` may pick from the changed paths those that the caller will index later.
        """
        wanted = None if paths is None else [path for path in paths if not is_clutter(path)]
        if paths is None:
            self.models.reranker.start_download()  # So that it is there for the first question.
        return self._refresher.refresh(wanted, progress, set_aside)

    def _note_private_marks(self, changed: list[str]) -> None:
        sql = f"SELECT path, private FROM files WHERE path {AMONG}"
        rows = self._database.query(sql, (listed(changed),))
        self.once_private.update(
            {path: bool(is_marked) for path, is_marked in rows}, self.knowledge.source
        )

    def close(self) -> None:
        """Closes the idle connections. The catalog can still be used afterwards."""
        self.usage.save()
        self._database.close()

    @property
    def generation(self) -> int:
        """Returns a number that grows whenever any process indexes or drops a file."""
        return int(self._read(lambda db: setting(db, "generation")))

    def query(self, sql: str, params: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        return self._read(lambda db: db.execute(sql, params).fetchall())

    def one_state(self) -> AbstractContextManager[sqlite3.Connection]:
        """Has this thread's queries share a transaction, which saves a third of each one's time."""
        self._read(lambda db: None)
        return self._database.reading()

    def transaction(self) -> AbstractContextManager[sqlite3.Connection]:
        """Begins to write. This thread's queries see what it has written so far."""
        self._read(lambda db: None)
        return self._database.writing()

    def resolve(self, target: str, from_path: str) -> str | None:
        return resolve(target, from_path, self.files_named)

    def links_from(self, path: str) -> list[ResolvedLink]:
        return self._read(lambda db: links.select(db, "path = ?", (path,)))

    def backlinks(self, path: str) -> list[ResolvedLink]:
        """Returns every link to a file, also those in sources, bookkeeping and the file itself."""
        return self._read(lambda db: links.select(db, "resolved = ?", (path,)))

    def linking_to(self, paths: Iterable[str]) -> set[str]:
        """Returns the files that hold a link to any of these."""
        sql = f"SELECT DISTINCT path FROM links JOIN files ON id = file WHERE resolved {AMONG}"
        return {path for (path,) in self.query(sql, (listed(paths),))}

    def linked_places(self, path: str) -> set[str]:
        """Returns the headings and blocks of a note that links name, as they spell them."""
        sql = "SELECT DISTINCT subpath FROM links WHERE resolved = ? AND subpath != ''"
        return {subpath for (subpath,) in self.query(sql, (path,))}

    def links_named(self, name: str) -> list[ResolvedLink]:
        return self._read(lambda db: links.select(db, "links.name = ?", (name_of(name),)))

    def broken_links(self, paths: Iterable[str] | None = None) -> list[ResolvedLink]:
        """Returns the broken links in `paths`, or anywhere. Links in sources are never broken.

        One that has a target names a heading or block that is not in it.
        """
        return self._read(lambda db: links.broken(db, paths))

    def document(self, path: str) -> Document:
        """Returns a source as it was last indexed, or raises Unreadable with the cause."""
        from wikitend.sources import Unfilled, read_source

        for stored, problem, unfilled in self.query(
            "SELECT document, problem, unfilled FROM files JOIN raws ON raws.file = id "
            "LEFT JOIN documents ON documents.file = id WHERE path = ?",
            (path,),
        ):
            if stored is None:
                raise (Unfilled if unfilled else Unreadable)(problem)
            return msgspec.msgpack.decode(stored, type=Document)
        return read_source(self.root, path)

    def document_size(self, path: str) -> int:
        """Returns about how many bytes of text a source holds, without reading them."""
        sql = "SELECT length(document) FROM documents JOIN files ON file = id WHERE path = ?"
        return sum(size for (size,) in self.query(sql, (path,)))

    def analysis(self, path: str) -> "Analysis":
        return self._read(lambda db: term_counts.of_file(db, path))

    def first_terms(self, path: str, count: int) -> set[str]:
        sql = "SELECT key FROM files JOIN terms ON file = id WHERE path = ? AND rank < ?"
        return {key for (key,) in self.query(sql, (path, count))}

    def term_uses(self, key: str, has_vote: Callable[[term_counts.Origin], bool]) -> list[KeyTerm]:
        return self._read(lambda db: term_counts.uses(db, key, has_vote))

    def sources_dwelling_on(self, keys: Iterable[str], most: int) -> list[str]:
        return self._read(lambda db: term_counts.dwelling_on(db, keys, most))
