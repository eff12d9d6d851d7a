"""Finds the names that the notes mention without a link."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from msgspec.structs import replace

from wikitend.checks.prose import blanked, placed_paragraphs
from wikitend.core import layout
from wikitend.markdown.inert import link_to, linkable
from wikitend.markdown.links import links_in
from wikitend.pages.linking import linkable_mentions
from wikitend.pages.page_names import PageName
from wikitend.plans.view import WikiView
from wikitend.text.figures import MONTHS
from wikitend.text.names import head_of, name_key, word_keys
from wikitend.text.terms import term_of

SHORTEST_TERM = 9  # Letters. A shorter word in lower case is an everyday one, whatever it names.
_CONTEXT = 70
_NO_LINK_HERE = re.compile(
    r"`[^`\n]*(?:\n[^`\n]+)?`|\[\[[^\[\]\n]*\]\]|\[[^\[\]]*\](?:\([^\n()]*\))?|<[^<>\n]*>|“[^“”\n]*”"
)
_QUALIFIED = re.compile(r"(.+) \([^()]+\)")
_MID_SENTENCE = re.compile(r"[^\W\dA-Z],? \(?$")
_CAPITALISED = r"[A-Z][^\W_]+(?:-[^\W_]+)*"
_PROPER_NAME = re.compile(
    rf"(?=[A-Z])(?<![\w\-/.#@]){_CAPITALISED}(?: (?:of |de |von |van )?{_CAPITALISED}){{1,4}}+"
    r"(?![\w/@]|\.\w)"
)


class NoteMention(NamedTuple):
    """How one note mentions one name."""

    key: str
    written: str
    context: str
    is_proper: bool  # It is capitalised where no sentence begins.
    is_ours: bool  # It stands only in blocks that we wrote.
    is_known: bool  # A note has this name.


def names_in(view: WikiView, text: str) -> dict[str, PageName]:
    """Gives the names that a text may mention."""
    return link_targets(view.catalog.knowledge.names_among(set(word_keys(text))))


def link_targets(names: Iterable[PageName]) -> dict[str, PageName]:
    """Keeps each name that one note has the best claim to: a title, then a page of the wiki."""
    claims: dict[str, list[tuple[tuple[bool, ...], PageName]]] = defaultdict(list)
    for name in names:
        outside = not layout.within(name.path, layout.WIKI) or layout.within(
            name.path, layout.ARCHIVE
        )
        claims[name.key].append(((False, name.is_alias, outside), name))
        if name.name[-1] == ")" and (bare := _QUALIFIED.fullmatch(name.name)):
            short = replace(name, key=name_key(bare[1]), name=bare[1])
            claims[short.key].append(((True, name.is_alias, outside), short))
    chosen = {}
    for key, rivals in claims.items():
        rank, name = min(rivals, key=lambda rival: rival[0]) if len(rivals) > 1 else rivals[0]
        is_alone = all(other.path == name.path or place != rank for place, other in rivals)
        if is_alone and linkable(name.path) and _is_distinct(name):
            chosen[key] = name
    return chosen


def _is_distinct(name: PageName) -> bool:
    """Whether the key tells the name from a word: not "It", "Go", "2027" or "Security+"."""
    if name.name.endswith(("+", "!")) and not name.key.endswith("+"):
        return False
    if " " in name.key or len(name.key) > 8:
        return True
    is_long_enough = len(name.key) > 2 or name.key.isupper()
    return is_long_enough and not name.key.isdigit() and bool(term_of(name.key))


class Scanner:
    """Looks for a fixed set of names."""

    def __init__(self, names: Mapping[str, PageName]) -> None:
        self.names = dict(names)
        self._heads = {
            head_of(key): key.count(" ") + 1
            for key in sorted(names, key=lambda key: key.count(" "))
        }
        self._openings = {tuple(key.split()[:2]) for key in names}
        self._keys = cache(lambda chunk: tuple(word_keys(chunk)))
        # Notes made from one template share most of their paragraphs.
        self._in_paragraph = lru_cache(maxsize=4096)(self._scan_paragraph)

    def scan(
        self, users: Sequence[str], ours: Sequence[str], with_unknown: bool
    ) -> list[NoteMention]:
        """Gives one mention of each name in the user's paragraphs, or else in ours.

        `with_unknown` adds the user's proper names that no note has.
        """
        found: dict[str, NoteMention] = {}
        for paragraph in users:
            for seen in self._in_paragraph(_linkable(paragraph), with_unknown):
                if seen.is_proper > found.setdefault(seen.key, seen).is_proper:
                    found[seen.key] = found[seen.key]._replace(is_proper=True)
        for paragraph in ours:
            for seen in self._in_paragraph(_linkable(paragraph), False):
                found.setdefault(seen.key, seen._replace(is_ours=True))
        # Words that the note also writes in lower case are no name.
        said = "\n".join(users)
        return [
            seen for seen in found.values() if seen.is_known or seen.written.lower() not in said
        ]

    def with_link(self, text: str, target: str) -> str | None:
        """Links the first mention of `target` in the text. Gives None if there is none."""
        for offset, paragraph in placed_paragraphs(text):
            paragraph = _NO_LINK_HERE.sub(blanked, paragraph)
            flowed = " ".join(paragraph.split())
            for key, first, last in linkable_mentions(flowed, self.names, self._heads):
                if self.names[key].path == target:
                    places = [offset + mark.start() for mark in re.finditer(r"\S", paragraph)]
                    start, end = (places[at - flowed.count(" ", 0, at)] for at in (first, last - 1))
                    linked = text[:start] + link_to(target, flowed[first:last]) + text[end + 1 :]
                    if any(link.start == start for link in links_in("", linked)):
                        return linked
        return None

    def _scan_paragraph(self, text: str, with_unknown: bool) -> list[NoteMention]:
        heads = self._heads_in(text)
        spans = (
            [(*found, True) for found in linkable_mentions(text, self.names, heads)]
            if heads
            else []
        )
        if with_unknown:
            spans += [
                (*found, False) for found in _proper_names(text) if found[0] not in self.names
            ]
        return [_mention(text, key, start, end, known) for key, start, end, known in spans]

    def _heads_in(self, text: str) -> dict[str, int]:
        """Finds the first words of the names that may be worth a link here, with their lengths."""
        chunks = text.split()
        keys = list(chain.from_iterable(map(self._keys, chunks)))
        heads = {}
        if alone := self.names.keys() & keys:
            telling = (each for each in chunks if len(each) >= SHORTEST_TERM or not each.islower())
            heads = dict.fromkeys(
                alone.intersection(chain.from_iterable(map(self._keys, telling))), 1
            )
        return heads | {a: self._heads[a] for a, *_ in self._openings.intersection(pairwise(keys))}


def _linkable(paragraph: str) -> str:
    """Puts a paragraph on one line, with a NUL for each part that can hold no new link."""
    return " ".join(_NO_LINK_HERE.sub("\0", paragraph).split())


def _proper_names(text: str) -> Iterator[tuple[str, int, int]]:
    """Finds runs of capitalised words. One such word alone is too often no topic."""
    for found in _PROPER_NAME.finditer(text):
        (start, end), name = found.span(), found[0]
        first, _, rest = name.partition(" ")
        if not term_of(first) or first.lower() in MONTHS:  # "The", "In"
            start, name = start + len(first) + 1, rest
        elif start and not _MID_SENTENCE.search(text, max(start - 4, 0), start):
            continue
        is_label = len(text) - len(name) <= 20  # A line that holds little else.
        if " " in name and name[0].isupper() and not is_label:
            yield name_key(name), start, end


def _mention(text: str, key: str, start: int, end: int, is_known: bool) -> NoteMention:
    before = text[max(start - _CONTEXT, 0) : start].rpartition("\0")[2]
    after = text[end : end + _CONTEXT].partition("\0")[0]
    written = text[start:end]
    is_proper = written[0].isupper() and bool(_MID_SENTENCE.search(before[-4:]))
    opening = before.rpartition(". ")[2]
    if len(opening) == _CONTEXT:
        opening = "…" + opening.partition(" ")[2]
    closing, stop, _ = after.partition(". ")
    if len(closing) == _CONTEXT:
        closing = closing.rpartition(" ")[0] + "…"
    context = f"{opening}{written}{closing.partition(' ^')[0]}{stop}".replace("*", "")
    return NoteMention(key, written, context.strip("-+:,) "), is_proper, False, is_known)
