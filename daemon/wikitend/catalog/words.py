"""Keeps the keyword index: folds text and queries alike, and scores chunks by BM25."""

import calendar
import json
import math
import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from Stemmer import Stemmer

from wikitend.catalog.database import AMONG, all_of, listed, setting
from wikitend.catalog.filters import Condition
from wikitend.catalog.schema import POSITION_BITS
from wikitend.text.terms import word_set

# Scripts whose words spaces do not set apart are indexed as overlapping pairs of characters.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\U00020000-\U0003134f]+"
)
_SIGNED = re.compile(r"(?:\+(?<=[A-Za-z]\+)\+|#(?<=\b[A-Za-z]#))(?![A-Za-z])")
_WORD = re.compile(
    r"(?:[^\W_]|[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u109f])+"
)
_HYPHENATED = re.compile(r"\b[^\W_]+(?:-[^\W_]+)+")
_BEFORE_NUMBER = re.compile(r"(?<=[a-z])(?=[0-9])")
_INFLECTED = re.compile("[\u0370-\u052f]{5,}")  # Greek and Cyrillic, which the stemmer leaves.
_FOLDABLE = re.compile("[\u00c0-\u06ff\u1e00-\u1fff]")
# Accents, Hebrew's points, and Arabic's vowel marks and stretching line.
_MARKS = re.compile(r"[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f]")
# Letters that Unicode does not take apart, with what people type for them.
_PLAIN_LETTERS = dict(zip("łøđħıð\u0671\u0649", "lodhid\u0627\u064a", strict=True))
_PLAIN_LETTERS |= {"æ": "ae", "œ": "oe", "þ": "th"}
_OTHER_LETTER = re.compile(f"[{''.join(_PLAIN_LETTERS)}]")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_QUESTION = re.compile(
    r"(?:who|whom|whose|what|when|where|which|why|how)\b(?:\W+\w+){3}|.*\w.*[?？؟]$", re.I | re.S
)
_ENGLISH = word_set(
    "what which who whom whose when where why how the are were does did should with"
)
_NOT_ENGLISH = word_set(
    """der die das ist und wie wer wo ein le la les des est que qui quel quelle du el los por che di
    il como uma jak czy nie het een wat hoe och vad hur hva hvad"""
)
_ASKING = re.compile(
    r"\b(?:tell me|explain|describe|summari[sz]e|(?:do|does) (?:\w+ ){1,2}(?:know|say)|please"
    r"|compare|comparison|versus|vs|difference between"
    r"|wer|wie(?: viele?)?|wo|wann|warum|welche[mnrs]?|quel(?:le)?s?|combien|pourquoi|où|quand"
    r"|qué|cuál(?:es)?|cuánt[oa]s?|cómo|dónde|cuándo|quién|кто|что|как|где|когда|сколько|почему)\b|是什么|为什么|什么|多少|哪里|如何|怎么|[吗呢]",
    re.IGNORECASE,
)
_ENOUGH_EXACT = 3
_STOP_WORDS = word_set(
    """a about an and are as at be been but by can could did do does for from had has have how i
    if in into is it its many me much my of on or our should so than that the their them then there
    these they this those to was we were what when where which who whom why will with would you
    your"""
)
_BM25 = "-bm25(words, 3.0, 1.5, 1.0)"  # Names, headings, body.
_MAX_TERMS = 32
_FEWEST_CHUNKS = 20  # Keeps the words of a small wiki's one subject from weighing nothing.
# Scoring costs by the row. Past this many, rows that hold only common terms are passed over.
_ROWS_SCORED = 800


class Term(NamedTuple):
    word: str  # Folded.
    match: str  # In FTS5's syntax.
    rows: int  # How many chunks hold it.
    weight: float  # Higher for a rarer one.
    typed: str  # With the accents that the query gave it.
    stems: str  # Between spaces, as they stand among a text's stems.
    start: str  # What every form of it begins with.


class Row(NamedTuple):
    """A chunk's texts, as the index takes them."""

    id: int
    names: str
    about: str
    labels: str
    body: str


def as_indexed(text: str) -> str:
    """Returns text as the tokenizer should see it: without accents, and with words set apart."""
    if not text.isascii():
        text = _UNSPACED.sub(_paired, _folded(unicodedata.normalize("NFKC", text)))
    if "++" in text or "#" in text:
        text = _SIGNED.sub(lambda sign: "sharp " if sign[0] == "#" else "plusplus ", text)
    return text


def _folded(text: str) -> str:
    if text.isascii() or not _FOLDABLE.search(text):
        return text
    bare = _MARKS.sub("", unicodedata.normalize("NFD", text.casefold()))
    return unicodedata.normalize("NFC", _OTHER_LETTER.sub(lambda m: _PLAIN_LETTERS[m[0]], bare))


def _paired(run: re.Match[str]) -> str:
    return f" {' '.join(_pairs(run[0]))} {run[0][-1]} "


def _pairs(characters: str) -> list[str]:
    return [first + second for first, second in pairwise(characters)]


def title_key(title: str) -> str:
    """Returns a key that is the same for a title and for any fair way of typing it."""
    return " ".join(_WORD.findall(as_indexed(title).casefold())) or title.strip()


def date_in_words(date: str) -> str:
    """Writes an ISO day, month or year as a question would, such as "3 May 2023"."""
    year, month, day = (*date.split("-"), "", "")[:3]
    return f"{day.lstrip('0')} {calendar.month_name[int(month or 0)]} {year}".strip()


def is_question(query: str) -> bool:
    return bool(_QUESTION.match(query))


def is_english(query: str) -> bool:
    """Guesses whether a query is in English. One in ASCII is, unless it has a foreign word."""
    words = set(_WORD.findall(query.lower()))
    return bool(words & _ENGLISH) or (all(map(str.isascii, words)) and not words & _NOT_ENGLISH)


def without_asking(question: str) -> str:
    """Leaves out the words that make a request, and say nothing of what is wanted."""
    return rest if words_of(rest := _ASKING.sub(" ", question)) else question


def add(db: sqlite3.Connection, rows: Iterable[Row]) -> None:
    sql = "INSERT INTO words (rowid, names, headings, body) VALUES (?, ?, ?, ?)"
    db.executemany(sql, map(_columns, rows))


def remove(db: sqlite3.Connection, rows: Iterable[Row]) -> None:
    sql = "INSERT INTO words (words, rowid, names, headings, body) VALUES ('delete', ?, ?, ?, ?)"
    db.executemany(sql, map(_columns, rows))


def _columns(row: Row) -> tuple[int, str, str, str]:
    return (
        row.id,
        as_indexed(row.names),
        as_indexed(f"{row.about} {row.labels}"),
        as_indexed(row.body),
    )


def words_of(query: str) -> list[str]:
    """Returns the folded words that a query asks for. Nothing in it is syntax."""
    text = _folded(unicodedata.normalize("NFKC", query)).lower()
    runs = _UNSPACED.findall(text)
    pairs = [pair for run in runs for pair in _pairs(run)] + [run for run in runs if len(run) == 1]
    words = list(dict.fromkeys(_WORD.findall(as_indexed(_UNSPACED.sub(" ", text))) + pairs))
    # `e-mail` is also written `email`, and `gpt4` also `GPT-4`.
    others = [found.replace("-", "") for found in _HYPHENATED.findall(text)]
    others += [_BEFORE_NUMBER.sub(" ", word) for word in words]
    return [word for word in dict.fromkeys(words + others) if word not in _STOP_WORDS] or words


def suffice(db: sqlite3.Connection, query: str) -> bool:
    """Tells whether a query is a title or stands whole in several chunks, and so needs no model."""
    every = all_of(words_of(query)) or '""'
    sql = (
        "SELECT 1 FROM titles WHERE key = ? UNION ALL "
        "SELECT * FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT 1 OFFSET ?) LIMIT 1"
    )
    return bool(db.execute(sql, (title_key(query), every, _ENOUGH_EXACT - 1)).fetchone())


def terms_of(db: sqlite3.Connection, query: str, counts: dict[str, int]) -> list[Term]:
    """Returns the query's words, rarest first. `counts` remembers how many chunks hold each."""
    total, stemmer = setting(db, "chunks"), Stemmer("porter")
    typed = {_folded(w): w for w in _WORD.findall(unicodedata.normalize("NFKC", query).lower())}

    def term(word: str, match: str) -> Term:
        if match not in counts:
            sql = "SELECT count(*) FROM words WHERE words MATCH ?"
            counts[match] = db.execute(sql, (match,)).fetchone()[0]
        # A word that occurs nowhere weighs as much as the rarest that does.
        weight = math.log1p((total + _FEWEST_CHUNKS) / (max(counts[match], 1) + 0.5))
        stems = stemmer.stemWords(match.strip('"*').split())
        spaced = " " + " ".join(stems) + ("" if match.endswith("*") else " ")
        start = stems[0] if word.startswith(stems[0]) else stems[0][:-1]  # "happy" gives "happi".
        return Term(word, match, counts[match], weight, typed.get(word, word), spaced, start)

    terms = []
    for word in words_of(query)[: _MAX_TERMS * 4]:
        if len(word) == 1 and _UNSPACED.match(word):
            found = term(word, f'"{word}"*')
        elif _INFLECTED.fullmatch(word):
            found = term(word, f'"{word[: max(4, len(word) - 2)]}"*')
        else:
            found = term(word, f'"{word}"')
        if not found.rows and len(word) > 3:  # Perhaps half typed.
            found = term(word, f'"{word}"*')
        # Pairs of characters that span two words, and other spellings, need not occur.
        if found.rows or (word in typed and not _UNSPACED.match(word)):
            terms.append(found)
    return sorted(terms, key=lambda term: term.rows or total + 1)[:_MAX_TERMS]


class TermCounter:
    """Counts how often each term occurs in a text, matching words as the index does."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self._stemmer = Stemmer("porter")
        self._none = [0] * len(terms)
        self._terms = terms

    def __call__(self, text: str) -> list[int]:
        text = as_indexed(text).lower()
        if not any(term.start in text for term in self._terms):  # Far quicker than stemming.
            return self._none
        words = (_ASCII_WORD if text.isascii() else _WORD).findall(text)
        stems = f" {' '.join(self._stemmer.stemWords(words))} "
        return [stems.count(term.stems) for term in self._terms]


def rough_weight(terms: Sequence[Term], text: str) -> float:
    """Weighs the terms whose starts a text holds. That is quick, and will do for a snippet."""
    text = as_indexed(text).lower()
    return sum([term.weight for term in terms if term.start in text])


def share_spelled_otherwise(terms: Sequence[Term], text: str) -> float:
    """Returns the share of the terms that a text holds only with other accents than were typed."""
    exact = (text if text.isascii() else unicodedata.normalize("NFKC", text)).lower()
    if not (missing := [term for term in terms if term.typed not in exact]):
        return 0
    folded = _folded(exact)
    return sum(term.word in folded for term in missing) / len(terms)


def best(
    db: sqlite3.Connection,
    terms: list[Term],
    total: int,
    limit: int,
    also: Sequence[int],
    files: Condition,
    thorough: bool,
) -> dict[int, float]:
    """Returns BM25 for the best chunks of these files, and for those in `also` that match."""
    if not (terms := [term for term in terms if term.rows]):
        return {}
    if total <= _ROWS_SCORED:
        scores, given = _term_by_term(terms, total)
    else:
        scores, given = _all_at_once(terms, total, listed(also), thorough)
    return dict(
        db.execute(
            f"SELECT chunk, score FROM ({scores}) "
            f"CROSS JOIN files ON files.id = chunk >> {POSITION_BITS} WHERE {files.sql} "
            f"ORDER BY chunk {AMONG} DESC, score DESC, path, chunk "
            "LIMIT ?",
            (*given, *files.params, listed(also), limit + len(also)),
        )
    )


def _all_at_once(terms: list[Term], total: int, also: str, thorough: bool) -> tuple[str, list[str]]:
    scores = f"SELECT rowid AS chunk, {_BM25} AS score FROM words WHERE words MATCH ?"
    if thorough or not narrows(terms):
        return scores, [_any(terms)]
    terms = [term for term in terms if term.rows * 2 < total] or terms[:1]
    scores += (
        " AND +rowid IN (SELECT rowid FROM words WHERE words MATCH ? "
        "UNION ALL SELECT value FROM json_each(?))"
    )
    return scores, [_any(terms), _likely(terms), also]


def _term_by_term(terms: list[Term], total: int) -> tuple[str, list[str]]:
    """Scores with each term's weight corrected to Lucene's.

    SQLite gives no weight to a term that half of all chunks hold, and in a young wiki those terms
    are its subject.
    """
    corrections = {}
    for term in terms:
        odds = (total - term.rows + 0.5) / (term.rows + 0.5)
        corrections[term.match] = math.log1p(odds) / (math.log(odds) if odds > 1 else 1e-6)
    scores = (
        f"WITH parts AS MATERIALIZED (SELECT words.rowid AS chunk, {_BM25} * value AS part "
        "FROM json_each(?) CROSS JOIN words WHERE words MATCH key) "
        "SELECT chunk, round(sum(part), 9) AS score FROM parts GROUP BY chunk"
    )
    return scores, [json.dumps(corrections)]


def narrows(terms: list[Term]) -> bool:
    """Tells whether `best` may pass over matching chunks, unless it is told to be thorough."""
    return sum(term.rows for term in terms) > _ROWS_SCORED


def _any(terms: Iterable[Term]) -> str:
    return " OR ".join(term.match for term in terms)


def _likely(terms: list[Term]) -> str:
    """Matches the chunks with a rare term, several common ones, or the only one in their title."""
    rare, rows = 0, 0
    while rare < len(terms) and (rows := rows + terms[rare].rows) <= _ROWS_SCORED:
        rare += 1
    common = terms[rare:]
    choices = [_any(terms[:rare])] if rare else []
    if len(common) > 1:
        choices.append(f"({common[0].match} AND ({_any(common[1:4])}))")
    elif not rare:
        where = "names" if common[0].rows > 8 * _ROWS_SCORED else "{names headings}"
        choices.append(f"({where}: {common[0].match})")
    return " OR ".join(choices)
