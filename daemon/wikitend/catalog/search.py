"""Searches the catalog. Hits, a question's evidence and a topic's passages all come this way."""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from wikitend.catalog import passage_ranking, snippets, vectors, words
from wikitend.catalog.chunk_search import FoundChunk, Query, Visible, best_chunks
from wikitend.catalog.chunks import IndexedPassage
from wikitend.catalog.database import Damaged, setting
from wikitend.catalog.filters import Scope, scope_of
from wikitend.catalog.passage_ranking import RERANKED, RankedPassage
from wikitend.catalog.refresh import Refresher
from wikitend.catalog.search_models import SearchModels
from wikitend.core import inference
from wikitend.core.hit import Filters, FoundPassage, Hit, obsidian_url
from wikitend.core.plain_text import well_formed
from wikitend.markdown.note import is_note

_NO_FILTERS = Filters()
_MAX_QUERY = 2000
_FEWEST_RESULTS = 10  # Spelling can reorder them, so a short list is cut from a longer one.
_CHUNKS_READ = 40
_ALWAYS_SHOWN = 3  # So many of a question's best passages are in its snippets.
_DEEP_RESULTS, _DEEP_SHARE = 20, 0.7
_DEEP_WINDOW = 1400  # Characters.
_BYTES_A_TOKEN = 3.5


class Searcher:
    """Finds hits for a search, and passages for a question or a topic."""

    def __init__(self, root: Path, refresher: Refresher, models: SearchModels) -> None:
        self._root = root
        self._refresher = refresher
        self._models = models
        self._neighbours = vectors.Neighbours()
        self._term_rows: tuple[int, dict[str, int]] = (0, {})

    def hits(
        self,
        query: str,
        limit: int = 10,
        deep: bool = False,
        filters: Filters = _NO_FILTERS,
        visible: Visible = None,
    ) -> list[Hit]:
        """Returns the best hits, one a note or memory, from the paths that `visible` allows.

        Keywords rank files, and a question ranks passages.
        """
        scope, text = scope_of(filters), _cleaned(query)
        if not text or limit < 1:
            return []
        if words.is_question(text):
            return self._hits_for_question(text, limit, scope, visible)
        by_meaning = bool(self._models.embedding.files()) and (
            deep or not self._refresher.read(lambda db: words.suffice(db, text))
        )
        count = max(limit, _DEEP_RESULTS if deep else _FEWEST_RESULTS)
        asked, chunks = self._find(text, text, by_meaning, scope, visible, count, 0)
        if deep:
            chunks = self._deepened(asked, chunks)
        hits: list[Hit] = []
        for chunk in chunks[:limit]:
            hits.append(self._keyword_hit(asked, chunk, {hit.snippet for hit in hits}))
        return hits

    def passages(
        self,
        query: str,
        limit: int = 10,
        filters: Filters = _NO_FILTERS,
        visible: Visible = None,
        *,
        other_names: Sequence[str] = (),
        sources_only: bool = False,
        with_models: bool = True,
        reranked: int = RERANKED,
    ) -> list[FoundPassage]:
        """Returns the best passages that can serve as evidence, so none that we only derived.

        `other_names` are searched for too. `reranked` is how many the reranker reads. Without
        models the result takes milliseconds, and is the same on every machine.
        """
        scope, text = scope_of(filters), _cleaned(query)
        if not text or limit < 1:
            return []
        files = scope.files.plus("files.is_raw") if sources_only else scope.files
        scope = Scope(files, scope.chunks.plus("chunks.is_evidence"))
        reranks = with_models and reranked > 0 and self._start_reranker(text)
        keywords = " ".join((words.without_asking(text), *other_names))
        depth = max(_CHUNKS_READ, limit // 4)
        asked, chunks = self._find(text, keywords, with_models, scope, visible, 0, depth)
        ranked = passage_ranking.rank(asked, chunks, self._models.embedding)
        ranked = [each for each in ranked if not each.passage.is_derived]
        if reranks and passage_ranking.rerank(text, ranked, self._models.reranker, reranked):
            return [_found(each, each.reranked is not None) for each in ranked[:limit]]
        return [_found(each, True) for each in ranked[:limit]]

    def _find(
        self,
        text: str,
        keywords: str,
        by_meaning: bool,
        scope: Scope,
        visible: Visible,
        results: int,
        depth: int,
    ) -> tuple[Query, list[FoundChunk]]:
        embedder = self._models.embedding
        embedded = embedder.run(inference.embed_query, text) if by_meaning else None
        model = embedder.files() if embedded else None
        if model:
            with suppress(Damaged):
                self._refresher.embed_latest()

        def find(db: sqlite3.Connection) -> tuple[Query, list[FoundChunk]]:
            query = Query(text, words.terms_of(db, keywords, self._known_term_rows(db)))
            if embedded and any(embedded[0]) and model and model.version == setting(db, "model"):
                # Text that the model must spell out in scraps is near to all other such text.
                is_understood = len(text.encode()) + 1 >= _BYTES_A_TOKEN * embedded[1]
                query = query._replace(vector=embedded[0], is_understood=is_understood)
            with self._refresher.giving_way():
                found = best_chunks(db, self._neighbours, query, scope, visible, results, depth)
            return query, found

        return self._refresher.read(find)

    def _known_term_rows(self, db: sqlite3.Connection) -> dict[str, int]:
        generation, rows = self._term_rows
        if generation != (now := setting(db, "generation")) or len(rows) > 10_000:
            rows = {}
            self._term_rows = now, rows
        return rows

    def _start_reranker(self, question: str) -> bool:
        """Starts to load the reranker if it can read the question: it knows only English."""
        return words.is_english(question) and self._models.reranker.preload(
            inference.load_transformer
        )

    def _hits_for_question(
        self, question: str, limit: int, scope: Scope, visible: Visible
    ) -> list[Hit]:
        reranks = self._start_reranker(question)
        keywords = words.without_asking(question)
        asked, chunks = self._find(question, keywords, True, scope, visible, limit, _CHUNKS_READ)
        ranked = passage_ranking.rank(asked, chunks, self._models.embedding)
        if reranks:
            passage_ranking.rerank(question, ranked, self._models.reranker, RERANKED)
        titled = [chunk for chunk in chunks if chunk.is_titled and not chunk.is_archived]
        hits = {chunk.result: self._keyword_hit(asked, chunk, set()) for chunk in titled[:1]}
        shown: dict[str, list[RankedPassage]] = {}
        for place, each in enumerate(ranked):
            earlier = shown.setdefault(each.chunk.result, [])
            if not earlier or (place < _ALWAYS_SHOWN and earlier[0].chunk.path == each.chunk.path):
                earlier.append(each)
        top = max((each.score for each in ranked), default=0) or 1
        for result, found in shown.items():
            best, snippet = found[0], snippets.whole([each.passage for each in found])
            score = best.score / top / (1000 if best.chunk.is_archived else 1)
            hits.setdefault(result, self._hit(best.chunk, best.passage, snippet, score))
        return list(hits.values())[:limit]

    def _deepened(self, query: Query, chunks: list[FoundChunk]) -> list[FoundChunk]:
        """Reorders the first results by how near a transformer finds their best passages."""
        model = self._models.deep
        model.wait_for_download()
        texts = [_surroundings(query, chunk) for chunk in chunks[:_DEEP_RESULTS]]
        if not (cosines := model.run(inference.transformer_cosines, query.text, texts)):
            return chunks
        for chunk, cosine in zip(chunks, cosines + [0] * len(chunks), strict=False):
            chunk.relevance = (1 - _DEEP_SHARE) * chunk.relevance + _DEEP_SHARE * max(cosine, 0)
        return sorted(chunks, key=lambda chunk: chunk.order)

    def _keyword_hit(self, query: Query, chunk: FoundChunk, shown: set[str]) -> Hit:
        """Makes a hit. If its best snippet is among those `shown`, it takes another good one."""
        # Someone who types a title wants to see how the note begins.
        terms = [] if chunk.is_titled else query.terms
        fair = snippets.fair_matches(chunk.passages, terms)
        best, snippet = None, ""
        for best in (*fair, *fair[:1]):
            if (snippet := snippets.around_match(best, terms)) not in shown:
                break
        return self._hit(chunk, best, snippet, chunk.score)

    def _hit(
        self, chunk: FoundChunk, best: IndexedPassage | None, snippet: str, score: float
    ) -> Hit:
        heading = best.headings[-1] if best and best.headings else ""
        block_id = best.block_id if best and best.is_memory else ""
        inside = f"^{block_id}" if block_id else heading
        place = f"{chunk.path}#{inside}" if inside and is_note(chunk.path) else chunk.path
        url = obsidian_url(self._root, place)
        score = round(score, 4)
        return Hit(chunk.path, chunk.title, score, snippet, heading, url, block_id, chunk.date)


def _cleaned(query: str) -> str:
    return well_formed(query[:_MAX_QUERY]).replace("\0", " ").strip()


def _surroundings(query: Query, chunk: FoundChunk) -> str:
    """Returns a chunk's best passage with as much around it as a transformer reads."""
    passages, size, chosen = chunk.passages, 0, []
    best = snippets.fair_matches(passages, query.terms)[:1]
    middle = passages.index(best[0]) if best else 0
    for index in sorted(range(len(passages)), key=lambda index: abs(index - middle)):
        if size < _DEEP_WINDOW - len(passages[index].text) // 2:
            chosen.append(index)
            size += len(passages[index].text)
    text = " ".join(passages[index].text for index in sorted(chosen))
    return ". ".join((chunk.title, *(best[0].headings[-1:] if best else ()), text))


def _found(each: RankedPassage, is_judged: bool) -> FoundPassage:
    chunk, passage = each.chunk, each.passage
    return FoundPassage(
        chunk.path,
        chunk.title,
        chunk.date,
        passage.headings,
        passage.context,
        passage.text,
        passage.kind,
        passage.position,
        (chunk.position, each.index),
        passage.block_id,
        round(each.score, 4),
        round(each.confidence, 3) if is_judged else 0,
    )
