"""Reads what the wiki's pages say: their sources, topics, statements, verdicts and names."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol

from msgspec import msgpack
from msgspec.structs import replace

from wikitend.catalog import similar
from wikitend.catalog.database import AMONG, all_of, listed
from wikitend.catalog.knowledge_tables import opening_of
from wikitend.core.caches import cached
from wikitend.core.claim import Statement, Verdict
from wikitend.markdown.links import name_of
from wikitend.pages.evidence import Contribution, EditorKind, Source
from wikitend.pages.page_names import PageName
from wikitend.text.names import head_of, name_key
from wikitend.text.terms import terms_in

_IS_FILED = "instr(s.topics, char(10) || t.name || char(10))"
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


# One change asks several times what is said of a topic.
@cached(32)
def _topics_linking(catalog: Database, _state: object, name: str) -> list[tuple[Any, ...]]:
    return catalog.query(
        "SELECT path, name, target, claims FROM topics WHERE target_name = ? "
        "ORDER BY is_main DESC, claims DESC, target, path, name",
        (name,),
    )


@cached(32)
def _topics_named(catalog: Database, _state: object, key: str) -> list[tuple[str, str, list[str]]]:
    folder = "rtrim(path, replace(path, '/', ''))"
    rows = catalog.query(
        "SELECT name, target, json_group_array(path) FROM topic_keys WHERE key = ? "
        f"GROUP BY target, name, {folder}",
        (key,),
    )
    return [(name, target, sorted(json.loads(sources))) for name, target, sources in rows]


@cached(1024)
def _contribution_of(
    catalog: Database, _state: object, source: str, name: str
) -> Contribution | None:
    rows = catalog.query(
        f"SELECT t.body, s.body FROM topics t LEFT JOIN statements s ON s.path = t.path "
        f"AND {_IS_FILED} WHERE t.path = ? AND t.name = ?",
        (source, name),
    )
    said = sorted((_statement(body) for _, body in rows if body), key=lambda s: s.position)
    return replace(_contribution(rows[0][0]), statements=tuple(said)) if rows else None


@cached(1)
def _all_names(catalog: Database, _state: object) -> list[PageName]:
    return _names(catalog, "1", ())


@cached(2)
def _names_met(
    _catalog: Database, _state: object, _folder: str
) -> tuple[set[str], dict[str, dict[str, list[PageName]]]]:
    """Holds the words that were looked up, and the names found, by their first two words.

    The texts of one change share most of their words.
    """
    return set(), {}


def _names(catalog: Database, where: str, params: Sequence[str]) -> list[PageName]:
    sql = f"SELECT key, path, name, is_alias, is_proper FROM page_names WHERE {where}"
    return [
        PageName(key, path, name, bool(is_alias), bool(is_proper))
        for key, path, name, is_alias, is_proper in catalog.query(sql, params)
    ]


class Knowledge:
    def __init__(self, catalog: Database) -> None:
        self._catalog = catalog
        self._seen = (0, object())
        self._unfiled = similar.InMemory()
        self._unfiled_ids: dict[str, list[int]] = {}  # By their source's digest.

    def _state(self) -> object:
        """Returns a token for the catalog's contents. A rebuilt one uses its generations again."""
        if (generation := self._catalog.generation) != self._seen[0]:
            self._seen = (generation, object())
        return self._seen[1]

    def _rows(self, sql: str, params: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        return self._catalog.query(sql, params)

    def sources(self) -> list[Source]:
        return [_source(body) for (body,) in self._rows("SELECT body FROM sources")]

    def source_digests(self) -> dict[str, str]:
        """Returns the page of each source by its digest."""
        return dict(self._rows("SELECT digest, path FROM sources"))

    def has_sources(self) -> bool:
        return bool(self._rows("SELECT 1 FROM sources LIMIT 1"))

    def source(self, path: str) -> Source | None:
        rows = self._rows("SELECT body FROM sources WHERE path = ?", (path,))
        return _source(rows[0][0]) if rows else None

    def sources_like(self, raw: str = "", digest: str = "", url: str = "") -> list[Source]:
        """Returns the sources with this digest or URL, or whose file is named like `raw`."""
        rows = self._rows(
            "SELECT body FROM sources WHERE raw_name = ? OR digest = ? OR url = ? ORDER BY path",
            (name_of(raw) or None, digest or None, url or None),
        )
        return [_source(body) for (body,) in rows]

    def topics_linking(self, page: str) -> Sequence[tuple[str, str, str, int]]:
        """Returns the topics whose link has the page's file name, yet to be resolved.

        Each comes as its source, name, link and number of claims, the weightiest first.
        """
        return _topics_linking(self._catalog, self._state(), name_of(page))

    def topics_named(self, key: str) -> Sequence[tuple[str, str, list[str]]]:
        """Returns the topics with a name or alias of this key, as their name, link and sources.

        The sources that share a name, a link and a folder come together.
        """
        return _topics_named(self._catalog, self._state(), key)

    def contributions_linking(self, page: str) -> list[Contribution]:
        return self.contributions(row[:2] for row in self.topics_linking(page))

    def contributions_named(self, keys: Iterable[str]) -> list[Contribution]:
        sql = f"SELECT DISTINCT path, name FROM topic_keys WHERE key {AMONG}"
        return self.contributions(self._rows(sql, (listed(keys),)))

    def contributions(self, topics: Iterable[tuple[str, str]]) -> list[Contribution]:
        """Returns what is said of these topics, each given by its source and name."""
        state = self._state()
        found = (_contribution_of(self._catalog, state, *topic) for topic in sorted(topics))
        return [said for said in found if said]

    def topics_of(self, sources: Iterable[str]) -> list[Contribution]:
        """Returns these sources' topics that link to a page, without their statements."""
        sql = f"SELECT body FROM topics WHERE path {AMONG} AND target_name != ''"
        return [_contribution(body) for (body,) in self._rows(sql, (listed(sources),))]

    def statements(self, addresses: Iterable[str]) -> dict[str, Statement]:
        sql = f"SELECT address, body FROM statements WHERE address {AMONG} ORDER BY path DESC"
        return {
            address: _statement(body) for address, body in self._rows(sql, (listed(addresses),))
        }

    def statements_on(self, path: str) -> list[Statement]:
        rows = self._rows("SELECT body FROM statements WHERE path = ?", (path,))
        return sorted((_statement(body) for (body,) in rows), key=lambda said: said.position)

    def expect(self, digest: str, statements: Iterable[Statement]) -> None:
        """Has `similar` find a source's statements, until its page is in the catalog."""
        sql = f"SELECT DISTINCT digest FROM sources WHERE digest {AMONG}"
        for (filed,) in self._rows(sql, (listed(self._unfiled_ids),)):
            for row_id in self._unfiled_ids.pop(filed):
                self._unfiled.remove(row_id)
        self._unfiled_ids[digest] = list(map(self._unfiled.add, statements))

    def similar(self, statements: Sequence[Statement], limit: int = 5) -> list[list[Statement]]:
        """Returns, for each statement, the standing ones on other pages that are most like it."""
        ranked = similar.find([similar.Stored(self._catalog), self._unfiled], statements, 2 * limit)
        ids = {row_id for row in ranked for row_id in row}
        rows = self._rows(f"SELECT id, body FROM statements WHERE id {AMONG}", (listed(ids),))
        found = {row_id: _statement(body) for row_id, body in rows}
        found |= {at: said for at in ids if (said := self._unfiled.statements.get(at))}
        return [
            [
                other
                for row_id in row
                if (other := found.get(row_id)) and other.path != new.path and not other.superseded
            ][:limit]
            for new, row in zip(statements, ranked, strict=True)
        ]

    def statements_mentioning(self, name: str) -> list[Statement]:
        """Returns the statements that hold all the words of a name, in any order."""
        if not (terms := all_of(terms_in(name))):
            return []
        matching = "SELECT rowid FROM similar WHERE similar MATCH ?"
        rows = self._rows(f"SELECT body FROM statements WHERE id IN ({matching})", (terms,))
        return [_statement(body) for (body,) in rows]

    def verdicts(self, addresses: Iterable[str]) -> list[tuple[str, Verdict]]:
        """Returns the verdicts on any of these statements, each with the page that holds it."""
        ends = f"first {AMONG} OR second {AMONG}"
        rows = self._rows(f"SELECT * FROM verdicts WHERE {ends}", (listed(addresses),) * 2)
        return [(path, Verdict(*verdict)) for path, *verdict in rows]

    def disputes(self) -> list[tuple[Statement, Verdict, Statement]]:
        """Returns the conflicts and supersessions of which both sides still stand."""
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
        """Returns the names of all notes, or those whose key begins with one of these words."""
        if heads is None:
            return _all_names(self._catalog, self._state())
        return _names(self._catalog, f"head {AMONG}", (listed(heads),))

    def names_among(self, words: Iterable[str], folder: str = "") -> list[PageName]:
        """Returns the names that a text of these words may mention, by their first two words."""
        asked, known = _names_met(self._catalog, self._state(), folder)
        wanted = {"", *words}
        if new := wanted - asked:
            found: dict[str, dict[str, list[PageName]]] = {}
            where = f"head {AMONG} AND +path GLOB ?"
            for name in _names(self._catalog, where, (listed(new), f"{folder}*")):
                head, second = opening_of(name)
                found.setdefault(head, {}).setdefault(second, []).append(name)
            known.update(found)
            asked.update(new)
        return [
            name
            for head in sorted(known.keys() & wanted)
            for second in sorted(known[head].keys() & wanted)
            for name in known[head][second]
        ]

    def named(self, name: str) -> list[PageName]:
        """Returns the notes that have this name, titles before aliases."""
        key = name_key(name)
        where = "head = ? AND key = ? ORDER BY is_alias, path"
        return _names(self._catalog, where, (head_of(key), key))

    def names_of(self, *paths: str) -> list[PageName]:
        return _names(self._catalog, f"path {AMONG}", (listed(paths),))

    def pages_with_topics(self) -> list[tuple[str, str]]:
        """Returns each link of a topic that has claims, with one source page that holds it."""
        rows = self._rows(
            "SELECT min(t.path), t.body FROM topics t WHERE target_name != '' AND EXISTS "
            f"(SELECT 1 FROM statements s WHERE s.path = t.path AND {_IS_FILED}) "
            "GROUP BY target_name"
        )
        return [(_contribution(body).target, path) for path, body in rows]

    def pages_to_write(self, with_old_readings: bool) -> list[tuple[str, int, str, bool]]:
        """Returns the pages that wait for a writer and have a source that a model has read.

        Each has the fields of `Unwritten`. Those that are due come first, by their sources.
        """
        least = EditorKind.EARLIER_MODEL if with_old_readings else EditorKind.MODEL
        if not self._rows("SELECT 1 FROM sources WHERE reader >= ? LIMIT 1", (least,)):
            return []
        return self._rows(
            "SELECT w.path, facts, mark, is_due FROM unwritten w "
            "CROSS JOIN topics t ON target_name = w.name "
            "CROSS JOIN sources s ON s.path = t.path AND reader >= ? "
            "GROUP BY w.path ORDER BY is_due DESC, min(s.path), w.path",
            (least,),
        )

    def unfollowed(self) -> list[Unfollowed]:
        return [Unfollowed(*row) for row in self._rows("SELECT * FROM unfollowed")]

    def mark_unfollowed(self, rows: Iterable[Unfollowed]) -> None:
        with self._catalog.transaction() as db:
            db.executemany("INSERT OR IGNORE INTO unfollowed VALUES (?, ?, ?)", rows)

    def mark_followed(self, paths: Iterable[str]) -> None:
        with self._catalog.transaction() as db:
            db.execute(f"DELETE FROM unfollowed WHERE path {AMONG}", (listed(paths),))
