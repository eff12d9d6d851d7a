"""Finds the names that the notes mention without a link."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import compress, pairwise

from msgspec import Struct
from msgspec.structs import replace

from wikitend.checks.prose import blanked, placed_paragraphs
from wikitend.core import layout
from wikitend.markdown.inert import link_to, linkable
from wikitend.markdown.links import links_in
from wikitend.pages.linking import free_text, linkable_mentions, may_link
from wikitend.pages.page_names import PageName
from wikitend.plans.view import WikiView
from wikitend.text.figures import MONTHS
from wikitend.text.names import TextWords, head_of, name_key, word_key, word_keys
from wikitend.text.terms import has_content

SHORTEST_TERM = 9  # Letters. A shorter word in lower case is an everyday one, whatever it names.
_CONTEXT = 70
_LABEL_ROOM = 20  # Characters.
_IN_WIKI, _IN_ARCHIVE = f"{layout.WIKI}/", f"{layout.ARCHIVE}/"
_NO_LINK_HERE = re.compile(
    r"`[^`\n]*(?:\n[^`\n]+)?`|\[\[[^\[\]\n]*\]\]|\[[^\[\]]*\](?:\([^\n()]*\))?|<[^<>\n]*>|“[^“”\n]*”"
)
_QUALIFIED = re.compile(r"(.+) \([^()]+\)")
_MID_SENTENCE = re.compile(r"[^\W\dA-Z],? \(?$")
_AFTER_CAPITAL = r"[^\W_]+(?:-[^\W_]+)*"
_PROPER_NAME = re.compile(
    rf"[A-Z](?<![\w\-/.#@].){_AFTER_CAPITAL}"
    rf"(?: (?:of |de |von |van )?[A-Z]{_AFTER_CAPITAL}){{1,4}}+"
    r"(?![\w/@]|\.\w)"
)


class NoteMention(Struct, frozen=True, array_like=True, gc=False):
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
    best: dict[str, tuple[int, PageName | None]] = {}

    def claim(rank: int, name: PageName) -> None:
        held, holder = best.setdefault(name.key, (rank, name))
        if rank < held:
            best[name.key] = rank, name
        elif rank == held and holder and holder.path != name.path:
            best[name.key] = rank, None

    for name in names:
        is_outside = not name.path.startswith(_IN_WIKI) or name.path.startswith(_IN_ARCHIVE)
        claim(rank := 2 * name.is_alias + is_outside, name)
        if name.name[-1] == ")" and (bare := _QUALIFIED.fullmatch(name.name)):
            claim(4 + rank, replace(name, key=name_key(bare[1]), name=bare[1]))
    return {
        key: name
        for key, (_, name) in best.items()
        if name and _is_distinct(name) and linkable(name.path)
    }


def _is_distinct(name: PageName) -> bool:
    """Whether the key tells the name from a word: not "It", "Go", "2027" or "Security+"."""
    if name.name.endswith(("+", "!")) and not name.key.endswith("+"):
        return False
    if " " in name.key or len(name.key) > 8:
        return True
    is_long_enough = len(name.key) > 2 or name.key.isupper()
    return is_long_enough and not name.key.isdigit() and has_content(name.key)


class Scanner:
    """Looks for a fixed set of names."""

    def __init__(self, names: Mapping[str, PageName]) -> None:
        self.names = names
        self._is_name = cache(self._is_name_by_itself)
        # Notes made from one template share most of their paragraphs.
        self._in_paragraph = lru_cache(maxsize=4096)(self._scan_paragraph)

    @cached_property
    def _phrases(self) -> dict[tuple[str, str], int]:
        """Gives, by the first two words of names, the most words that one has."""
        phrases = sorted((key.split() for key in self.names if " " in key), key=len)
        return {(words[0], words[1]): len(words) for words in phrases}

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
                    found[seen.key] = replace(found[seen.key], is_proper=True)
        for paragraph in ours:
            for seen in self._in_paragraph(_linkable(paragraph), False):
                found.setdefault(seen.key, replace(seen, is_ours=True))
        # Words that the note also writes in lower case are no name.
        said = "\n".join(users) if with_unknown else ""
        return [
            seen for seen in found.values() if seen.is_known or seen.written.lower() not in said
        ]

    def with_link(self, text: str, target: str) -> str | None:
        """Links the first mention of `target` in the text. Gives None if there is none."""
        heads = set(map(head_of, self.names))
        for offset, paragraph in placed_paragraphs(text):
            paragraph = _NO_LINK_HERE.sub(blanked, paragraph)
            flowed = " ".join(paragraph.split())
            for key, first, last in linkable_mentions(flowed, self.names, heads):
                if self.names[key].path == target:
                    places = [offset + mark.start() for mark in re.finditer(r"\S", paragraph)]
                    start, end = (places[at - flowed.count(" ", 0, at)] for at in (first, last - 1))
                    linked = text[:start] + link_to(target, flowed[first:last]) + text[end + 1 :]
                    if any(link.start == start for link in links_in("", linked)):
                        return linked
        return None

    def _scan_paragraph(self, text: str, with_unknown: bool) -> list[NoteMention]:
        words = TextWords(free := free_text(text))
        pairs = pairwise([*map(word_key, words.written), ""])
        longest = list(map(self._phrases.get, pairs, map(self._is_name, words.written)))
        starts = compress(enumerate(longest), longest)
        found = [
            _mention(text, *each, True)
            for each in (words.mentions(self.names, starts) if any(longest) else ())
            if (" " in each.key or self._is_name(free[each.start : each.end]))
            and may_link(free, each, self.names)
        ]
        for key, start, end in _proper_names(text) if with_unknown else ():
            if key not in self.names:
                found.append(_mention(text, key, start, end, False))
        return found

    def _is_name_by_itself(self, word: str) -> bool:
        """Tells whether one word is a name. A short one in lower case is not."""
        return (len(word) >= SHORTEST_TERM or not word.islower()) and word_key(word) in self.names


def _linkable(paragraph: str) -> str:
    """Puts a paragraph on one line, with a NUL for each part that can hold no new link."""
    return " ".join(_NO_LINK_HERE.sub("\0", paragraph).split())


def _proper_names(text: str) -> Iterator[tuple[str, int, int]]:
    """Finds runs of capitalised words. One such word alone is too often no topic."""
    for found in _PROPER_NAME.finditer(text) if len(text) > _LABEL_ROOM else ():
        (start, end), name = found.span(), found[0]
        first, _, rest = name.partition(" ")
        if not has_content(first) or first.lower() in MONTHS:  # "The", "In"
            start, name = start + len(first) + 1, rest
        elif start and not _MID_SENTENCE.search(text, max(start - 4, 0), start):
            continue
        is_label = len(text) - len(name) <= _LABEL_ROOM  # A line that holds little else.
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
