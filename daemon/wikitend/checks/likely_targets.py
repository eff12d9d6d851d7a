"""Guesses what a broken link was meant to lead to."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from posixpath import basename, splitext

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA, Prefix

from wikitend.catalog import Catalog
from wikitend.core import layout
from wikitend.markdown.links import heading_key, name_of

_MOST_GUESSES = 2
_NEIGHBOURS = 4
_LETTERS_A_TYPO = 8  # A name may have one typo for each so many letters, and two at most.
_HEADING_LIKENESS = 80  # Of 100.
_MOST_HEADINGS_COMPARED = 200  # More would make the work quadratic.


def leads_into_sources(catalog: Catalog, target: str) -> bool:
    """Whether a link's own path says that it is meant for a source, and so for no page."""
    return not {*target.split("/")[:-1]}.isdisjoint(catalog.source_folders)


class LikelyTargets:
    """Remembers what it has looked up, so it serves one run of a check."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._guess = cache(self._guess_files)
        self._headings = cache(self._read_headings)

    def files(self, target: str, holder: str) -> tuple[list[str], bool]:
        """Finds the files that the link may mean, and says whether they have its very name."""
        paths, is_sure = self._guess(basename(target).removesuffix(".md"))
        if leads_into_sources(self._catalog, target):
            paths = [path for path in paths if layout.within(path, *self._catalog.source_folders)]
        others = (path for path in paths if path != holder and not layout.is_bookkeeping(path))
        return sorted(others, key=lambda path: not layout.is_page(path))[:_MOST_GUESSES], is_sure

    def heading(self, path: str, subpath: str) -> str:
        """Finds the heading that the link may mean, as a link would spell it."""
        headings, wanted = self._headings(path), _letters(subpath.rpartition("#")[2])
        if subpath.startswith("^") or not wanted:
            return ""
        if wanted not in headings and len(headings) <= _MOST_HEADINGS_COMPARED:
            alike = [key for key in headings if _numbers(key) == _numbers(wanted)]
            best = process.extractOne(
                wanted, alike, scorer=fuzz.ratio, score_cutoff=_HEADING_LIKENESS
            )
            wanted = best[0] if best else ""
        return " ".join(re.sub(r"[#|^:\\\[\]]|%%", " ", headings.get(wanted, "")).split())

    def _read_headings(self, path: str) -> dict[str, str]:
        return {_letters(text): text for text in reversed(self._catalog.lint.headings(path))}

    def _guess_files(self, name: str) -> tuple[list[str], bool]:
        named = self._paths.get(name_of(name))
        if named := named or [known.path for known in self._catalog.knowledge.named(name)]:
            return named, True
        return self._misspelt(name_of(name)), False

    def _misspelt(self, name: str) -> list[str]:
        """Finds the files whose name is a typo or two away.

        A typo spares the start or the end of a name, so only names that sort next to it, forwards
        or backwards, are compared.
        """
        forwards, backwards = self._names
        near = {*_around(forwards, name), *(n[::-1] for n in _around(backwards, name[::-1]))}
        typos = min(2, (len(name) + 2) // _LETTERS_A_TYPO)
        # Of two that are as near, the one that differs later is likelier: it has another ending.
        ordered = sorted(near, key=lambda other: (-Prefix.similarity(name, other), other))
        close = process.extract(name, ordered, scorer=OSA.distance, score_cutoff=typos)
        return [p for other, _, _ in close if _may_be(name, other) for p in self._paths[other]]

    @cached_property
    def _paths(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = defaultdict(list)
        for name, path in self._catalog.lint.file_names():
            paths[name].append(path)
        return paths

    @cached_property
    def _names(self) -> tuple[list[str], list[str]]:
        return sorted(self._paths), sorted(name[::-1] for name in self._paths)


def _around(ordered: list[str], name: str) -> Iterable[str]:
    at = bisect_left(ordered, name)
    return ordered[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]


def _letters(heading: str) -> str:
    """Gives the same key for a heading and for the anchor that a web page makes of it."""
    return re.sub(r"[\W_]+", "", heading_key(heading))


def _numbers(name: str) -> list[str]:
    return re.findall(r"\d+", name)


def _may_be(name: str, other: str) -> bool:
    """Tells whether `name` can be a typo of `other`.

    Another number or another short word is another thing: a date, a version, "AI" for "Pi".
    """
    words = [set(re.findall(r"[^\W_]+", each)) for each in (name, other)]
    are_files = {bool(re.fullmatch(r"\.\w{3,4}", splitext(each)[1])) for each in (name, other)}
    is_typo = all(len(word) > 3 for word in words[1] - words[0])
    return is_typo and _numbers(name) == _numbers(other) and len(are_files) == 1
