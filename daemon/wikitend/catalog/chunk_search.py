"""Finds the best chunks by keywords and vectors, and by their files' titles and links."""

import math
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from wikitend.catalog import chunks, vectors, words
from wikitend.catalog.chunks import IndexedPassage
from wikitend.catalog.database import AMONG, listed, setting
from wikitend.catalog.filters import Condition, Scope
from wikitend.catalog.links import Role
from wikitend.catalog.schema import POSITION_BITS
from wikitend.core import layout

Visible = Callable[[str], bool] | None

_MEANING = 0.4  # The share of a score that comes from vectors.
_NEAR_ENOUGH = 0.35  # The cosine that a chunk without any of the query's words needs.
_LINKED = 0.05  # The most that backlinks add.
_MANY_LINKS = 16
_EXACT_TITLE, _EXACT_ALIAS = 2.5, 1.25
_NOT_A_SOURCE = 1.2  # The page about a thing goes before a source with the same title.
_OTHER_SPELLING = 0.5  # What a score loses if its words match only without their accents.
_DIGEST = f"""coalesce(
    (SELECT digest FROM raws WHERE file = files.id),
    (
        SELECT digest FROM links INDEXED BY links_to_twins JOIN files AS raw ON raw.path = resolved
        JOIN raws ON raws.file = raw.id WHERE links.file = files.id AND role = {Role.TWIN}
    )
)"""
_BACKLINKS = f"""(SELECT count(*) FROM (
    SELECT 1 FROM links WHERE resolved = path AND role = {Role.PLAIN} AND file != files.id
    LIMIT {_MANY_LINKS}
))"""


class Query(NamedTuple):
    text: str
    terms: list[words.Term]  # Rarest first.
    vector: bytes | None = None
    is_understood: bool = False  # The model knows its words, so meaning alone can find a chunk.


@dataclass(slots=True)
class FoundChunk:
    id: int
    path: str
    title: str
    result: str  # What it counts as in a list of hits: a source with its copies and page is one.
    date: str
    is_source: bool
    is_archived: bool
    is_titled: bool  # The query is its file's title or alias, and it opens that file.
    relevance: float  # Of its text, from 0 to 1.
    standing: float  # Of its file: its links, and whether the query is its title.
    about: str = ""  # The file's author and date in words.
    passages: list[IndexedPassage] = field(default_factory=list)

    @property
    def position(self) -> int:
        """Counts the chunks before it in its file."""
        return self.id % (1 << POSITION_BITS)

    @property
    def score(self) -> float:
        return (self.relevance + self.standing) / (1000 if self.is_archived else 1)

    @property
    def order(self) -> tuple[bool, float, str, int]:
        return self.is_archived, -round(self.score, 7), self.path, self.id


def best_chunks(
    db: sqlite3.Connection,
    neighbours: vectors.Neighbours,
    query: Query,
    scope: Scope,
    visible: Visible,
    results: int,
    depth: int = 0,
) -> list[FoundChunk]:
    """Returns the best chunk of each of the first `results` results, and `depth` of any result."""
    total = setting(db, "chunks")
    results, depth = min(results, total), min(depth, total)
    allowed = None
    if query.vector and scope.files != Condition():
        rows = db.execute(f"SELECT id FROM files WHERE {scope.files.sql}", scope.files.params)
        allowed = {file for (file,) in rows}
    titled = _titled(db, query.text, scope.files, results + 100)
    openings = [file << POSITION_BITS for file in titled]
    wanted, thorough = max(results, depth) * 2 + 10, False
    while True:
        near, cosines = _near(db, neighbours, query.vector, wanted, allowed)
        bm25 = words.best(db, query.terms, total, wanted, near + openings, scope.files, thorough)
        found = {*bm25, *openings}
        if query.vector:
            found |= {id for id in near if query.is_understood and cosines[id] >= _NEAR_ENOUGH}
            cosines |= vectors.similarities(db, query.vector, found - cosines.keys())
        ranked = _described(db, _mixed(found, bm25, cosines), titled, scope.chunks)
        chosen = _chosen(ranked, visible, results, depth)
        enough = len(chosen) >= depth and len({chunk.result for chunk in chosen}) >= results
        narrowed = not thorough and words.narrows(query.terms)
        exhausted = len(bm25) < wanted and not narrowed and len(found - bm25.keys()) < wanted // 4
        if enough or exhausted or (thorough and wanted >= total):
            _load(db, chosen, query.terms)
            return sorted(chosen, key=lambda chunk: chunk.order)
        wanted, thorough = wanted * 8, True


def _near(
    db: sqlite3.Connection,
    neighbours: vectors.Neighbours,
    vector: bytes | None,
    wanted: int,
    files: set[int] | None,
) -> tuple[list[int], dict[int, float]]:
    """Returns the chunks nearest in meaning, and the cosine of each one that was looked at."""
    if not vector:
        return [], {}
    cosines = vectors.similarities(db, vector, neighbours.nearest(db, vector, wanted * 2, files))
    near = sorted(cosines, key=cosines.__getitem__, reverse=True)
    floor = cosines[near[wanted // 2]] if len(near) > wanted // 2 else -1
    return [chunk for chunk in near[: wanted * 2] if cosines[chunk] >= floor], cosines


def _titled(db: sqlite3.Connection, query: str, files: Condition, limit: int) -> dict[int, float]:
    """Returns the files whose title or alias is the query, with what that adds to their scores."""
    sql = (
        f"SELECT file, iif(is_alias, {_EXACT_ALIAS}, {_EXACT_TITLE}) FROM titles "
        f"JOIN files ON id = file WHERE key = ? AND {files.sql} ORDER BY is_alias, path LIMIT ?"
    )
    return dict(db.execute(sql, (words.title_key(query), *files.params, limit)))


def _mixed(found: set[int], bm25: dict[int, float], cosines: dict[int, float]) -> dict[int, float]:
    """Returns each chunk's relevance, a weighted sum of its keyword score and its cosine.

    Scores are mixed and not ranks, since how far one chunk leads the next is worth knowing.
    """
    top = max(bm25.values(), default=0) or 1
    share = _MEANING if cosines else 0
    return {
        chunk: (1 - share) * bm25.get(chunk, 0) / top + share * max(cosines.get(chunk, 0), 0)
        for chunk in found
    }


def _described(
    db: sqlite3.Connection, relevance: dict[int, float], titled: dict[int, float], test: Condition
) -> list[FoundChunk]:
    """Returns those of the chunks that pass the test, best first."""
    rows = db.execute(
        f"SELECT chunks.id, path, title, {_DIGEST}, memory_id, "
        f"coalesce(chunks.date, files.own_date, ''), is_raw, {_BACKLINKS} "
        f"FROM chunks CROSS JOIN files ON files.id = chunks.id >> {POSITION_BITS} "
        f"WHERE chunks.id {AMONG} AND {test.sql}",
        (listed(relevance), *test.params),
    )
    found = []
    for id, path, title, digest, memory_id, date, is_raw, backlinks in rows:
        file, score = id >> POSITION_BITS, relevance[id]
        standing = score * _LINKED * math.log1p(backlinks) / math.log1p(_MANY_LINKS)
        if is_titled := id == file << POSITION_BITS and file in titled:
            standing += titled[file] + (0 if digest else _NOT_A_SOURCE)
        result = memory_id or digest or path
        facts = (date, is_raw, layout.within(path, layout.ARCHIVE), is_titled)
        found.append(FoundChunk(id, path, title, result, *facts, score, standing))
    return sorted(found, key=lambda chunk: chunk.order)


def _chosen(
    ranked: list[FoundChunk], visible: Visible, results: int, depth: int
) -> list[FoundChunk]:
    chosen: list[FoundChunk] = []
    seen: set[str] = set()
    copies: dict[str, str] = {}  # Of a source's copies, only the first is searched.
    for chunk in ranked:
        if len(chosen) >= depth and len(seen) >= results:
            break
        is_wanted = len(chosen) < depth or chunk.result not in seen
        if not is_wanted or (visible and not visible(chunk.path)):
            continue
        if not chunk.is_source or copies.setdefault(chunk.result, chunk.path) == chunk.path:
            chosen.append(chunk)
            seen.add(chunk.result)
    return chosen


def _load(db: sqlite3.Connection, chosen: list[FoundChunk], terms: list[words.Term]) -> None:
    """Fills in the chunks' passages, and lowers those that spell the query's words otherwise."""
    by_id = {chunk.id: chunk for chunk in chosen}
    sql = f"SELECT id, about, passages FROM chunks WHERE id {AMONG}"
    for id, about, passages in db.execute(sql, (listed(by_id),)):
        chunk = by_id[id]
        chunk.about, chunk.passages = about, chunks.decode(passages)
        text = " ".join([chunk.title, *[passage.text for passage in chunk.passages]])
        kept = 1 - _OTHER_SPELLING * words.share_spelled_otherwise(terms, text)
        chunk.relevance *= kept
        chunk.standing *= kept
