"""`duplicate`: two pages seem to be about the same thing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from wikitend.checks.check import Scope, box
from wikitend.core import kinds, layout
from wikitend.core.finding import Finding, finding_id
from wikitend.markdown.properties import properties_end
from wikitend.pages.page_kinds import is_topic_page
from wikitend.pages.page_names import PageName, has_our_blocks
from wikitend.plans.moves import plan_merge
from wikitend.plans.view import WikiView
from wikitend.text.names import word_keys

_CROWD = 3  # What more pages than this share is a convention or a template.
_CONVENTIONS = {"index", "readme", "overview", "log", "note", "todo"}  # One to each folder.
_SHORTEST_TEXT = 80
_MOSTLY = 0.95

Pair = tuple[str, str, str]  # Two paths, and why they seem the same.


def findings(view: WikiView, scope: Scope = None) -> list[Finding]:
    knowledge = view.catalog.knowledge
    names = (
        knowledge.names() if scope is None else [n for p in scope for n in knowledge.names_of(p)]
    )
    names = [name for name in names if not layout.within(name.path, layout.ARCHIVE)]
    topics = {name.path for name in names}
    reasons: dict[tuple[str, str], str] = {}
    for one, other, why in (*_namesakes(names), *_acronyms(view, names), *_copies(view, scope)):
        # The wiki's page is the one that a finding is about.
        first, second = sorted((one, other), key=lambda path: (not layout.is_page(path), path))
        rivals = layout.is_page(second) or (layout.is_page(first) and _is_ours(view, first))
        if first != second and {first, second} <= topics and rivals:
            reasons.setdefault((first, second), why)
    with view.catalog.one_state():
        return [
            _finding(*pair, why)
            for pair, why in sorted(reasons.items())
            if not (_tells_apart(view, *pair) or _tells_apart(view, *reversed(pair)))
        ]


def _tells_apart(view: WikiView, path: str, other: str) -> bool:
    """Tells whether the user links one note to its namesake, and so means two things."""
    return other in view.catalog.lint.link_targets(path) and not _is_ours(view, path)


def _is_ours(view: WikiView, path: str) -> bool:
    return has_our_blocks(view.text(path), kinds.ON_TOPIC_PAGE)


def _namesakes(names: list[PageName]) -> Iterator[Pair]:
    spelt: dict[str, list[PageName]] = defaultdict(list)
    for name in (name for name in names if name.key.lower() not in _CONVENTIONS):
        spelt[name.key.replace(" ", "")].append(name)
    for key in sorted(key for key, alike in spelt.items() if 1 < len(alike) <= _CROWD):
        for one, other in combinations(sorted(spelt[key], key=lambda name: name.path), 2):
            if not (one.is_alias and other.is_alias) or _abbreviates_both(one, other):
                yield one.path, other.path, f"Both go by the name “{one.name}”."


def _abbreviates_both(one: PageName, other: PageName) -> bool:
    """Tells whether a shared alias is an acronym of two titles that begin alike."""
    first, second = (word_keys(layout.stem(name.path))[:1] for name in (one, other))
    return first == second and sum(map(str.isupper, one.name)) > 1 and " " not in one.name


def _acronyms(view: WikiView, names: list[PageName]) -> Iterator[Pair]:
    """Initials alone often match by chance, so one of the two pages must spell the pair out."""
    titles = [name for name in names if not name.is_alias and layout.is_page(name.path)]
    short = {name.key: name for name in titles if name.key.isupper() and len(name.key) > 1}
    for name in (name for name in titles if short and " " in name.key):
        words = [word for word in name.key.split() if word not in ("of", "and", "for", "the")]
        if acronym := short.get("".join(word[0] for word in words).upper()):
            spelt_out = name.name.casefold() in view.text(acronym.path).casefold()
            if spelt_out or f"({acronym.name})" in view.text(name.path):
                yield name.path, acronym.path, f"{acronym.name} stands for {name.name}."


def _copies(view: WikiView, scope: Scope) -> Iterator[Pair]:
    openings: dict[str, list[str]] = defaultdict(list)
    for path, body in view.catalog.lint.opening_passages(scope):
        if len(body) >= _SHORTEST_TEXT:
            openings[body].append(path)
    for alike in openings.values():
        for one, other in combinations(alike, 2) if len(alike) <= _CROWD else ():
            first, second = _lines(view, one), _lines(view, other)
            if _size(first & second) >= _MOSTLY * max(_size(first), _size(second)):
                yield one, other, "Their text is all but the same."


def _lines(view: WikiView, path: str) -> set[str]:
    """Gives a note's lines, without its properties and title."""
    text = view.text(path)
    return set(re.sub(r"\A\s*# .*", "", text[properties_end(text) :]).split("\n"))


def _size(lines: set[str]) -> int:
    return sum(map(len, lines))


def _finding(first: str, second: str, why: str) -> Finding:
    one, other = layout.stem(first), layout.stem(second)
    if one.casefold() == other.casefold():
        one, other = first.removesuffix(".md"), second.removesuffix(".md")
    choices = [box(f"Merge {one} into {other}", plan_merge, first, second)]
    if layout.is_page(second):
        choices.append(box(f"Merge {other} into {one}", plan_merge, second, first))
    return Finding(
        finding_id("duplicate", first, second),
        "duplicate",
        (first, second),
        f"Are {one} and {other} the same thing?",
        detail=f"{why} A merge keeps all text and links.",
        choices=tuple(choices),
        weight=1.0 + is_topic_page(first),
    )
