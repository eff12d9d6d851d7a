"""What parts of speech an English word can be."""

import gzip
import re
from bisect import bisect_left
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple


class Entry(NamedTuple):
    noun: bool = False
    adjective: bool = False
    adverb: bool = False
    verb: str = ""  # The infinitive.
    plural: bool = False

    @property
    def known(self) -> bool:
        return self.noun or self.adjective or self.adverb or bool(self.verb)


def wordset(words: str) -> frozenset[str]:
    return frozenset(words.split())


ARTICLES = wordset("a an the")
DETERMINERS = ARTICLES | wordset(
    "this that these those each every any some many most several all both no other another such "
    "few more much various certain either neither its their his her our your my one two three"
)
PRONOUNS = wordset(
    "i we you he she it they there here what who which that something anything everything nothing "
    "someone anyone everyone somebody anybody everybody nobody"
)
PREPOSITIONS = wordset(
    "of in on at by for from to with within without into onto over under about across after "
    "against along among around as before behind below above beside besides between beyond "
    "despite during except like near per since than through throughout toward towards unlike "
    "until upon via versus vs"
)
SUBORDINATORS = wordset(
    "although though because if unless when whenever where whereas while once whether how why"
)
CONJUNCTIONS = wordset("and or but nor & so yet")
AUXILIARIES = wordset(
    "is are was were has have had can cannot could may might must shall should will would does "
    "do did isn't aren't wasn't weren't hasn't haven't can't won't doesn't don't didn't"
)
CLOSED = (
    DETERMINERS | PRONOUNS | PREPOSITIONS | SUBORDINATORS | CONJUNCTIONS | AUXILIARIES
) | wordset("not be been being also then only just very them us me him")
_LEARNED = re.compile(r"(?:us|um|a|sis|itis|ex|[^eblghs]ine|[^ebchr]ase|[^su]ide)$")


@cache
def _table() -> bytes:
    """Sorted rows of word, part of speech and lemma. LemmInflect's own loader takes 33 MB."""
    spec = find_spec("lemminflect")
    assert spec and spec.origin
    rows = Path(spec.origin).with_name("resources") / "lemma_lu.csv.gz"
    return b"\n" + gzip.decompress(rows.read_bytes())


@lru_cache(maxsize=8192)
def look_up(word: str) -> Entry:
    """Ordinary words only, in lower case. Names and rare terms are unknown."""
    table, wanted = _table(), word.encode(errors="replace") + b","

    def row_at(offset: int) -> bytes:
        start = table.rfind(b"\n", 0, offset) + 1
        return table[start : table.find(b",", start) + 1]

    start = bisect_left(range(len(table)), wanted, lo=1, key=row_at)
    lemmas = {
        row.split(b",")[1]: row.split(b",")[2].decode().partition("/")[0]
        for row in table[start : start + 400].split(b"\n")[:-1]
        if row.startswith(wanted)
    }
    plural = lemmas.get(b"noun", word) != word if lemmas else _looks_plural(word)
    return Entry(
        b"noun" in lemmas, b"adj" in lemmas, b"adv" in lemmas, lemmas.get(b"verb", ""), plural
    )


def _looks_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "is", "us"))


def is_ordinary(word: str) -> bool:
    lower = word.lower()
    return lower in CLOSED or all(look_up(part).known for part in lower.split("-"))


def is_technical(word: str) -> bool:
    """Unknown, or a noun that kept its Latin or Greek ending: "thalamus", "dopamine"."""
    entry = look_up(word.lower())
    learned = len(word) > 6 and bool(_LEARNED.search(word))
    return not is_ordinary(word) or (
        learned and not (entry.verb or entry.adjective or entry.plural)
    )
