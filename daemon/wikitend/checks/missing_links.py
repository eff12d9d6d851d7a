"""`missing-link`: a note names another without linking it.

A link in the wrong sense costs more than a missed one, so a plain word is seldom proposed.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from posixpath import dirname
from typing import Self

from wikitend.checks.check import Fix, Scope
from wikitend.checks.mentions import SHORTEST_TERM, NoteMention, Scanner, names_in
from wikitend.checks.note_readings import read_notes
from wikitend.core import actions, layout
from wikitend.core.decision import DISMISSED
from wikitend.core.finding import Excerpt, Finding, Group, finding_id
from wikitend.pages.decisions_note import decide
from wikitend.pages.draft import Draft
from wikitend.pages.page_names import PageName, has_our_blocks
from wikitend.plans.view import WikiView
from wikitend.text.names import name_key

_GROUP = Group("mentions of a page have no link to it", "Link them all")
_EVERYDAY = 0.1  # A name that a greater share of the notes leave unlinked is mere vocabulary.
_FEWEST_NOTES = 400  # In a smaller vault, every name is in a large share of the notes.


class LinkMention(Fix, frozen=True):
    path: str
    target: str

    def plan(self, view: WikiView, draft: Draft) -> None:
        self.plan_all([self], view, draft)
        # So that it is not proposed again if the user takes the link out.
        words = f"Link {layout.stem(self.target)} on {layout.stem(self.path)}"
        decide(draft, DISMISSED, finding_id("missing-link", self.path, self.target), words)
        draft.describe(actions.REVIEW, words)

    @classmethod
    def plan_all(cls, fixes: Sequence[Self], view: WikiView, draft: Draft) -> None:
        targets: dict[str, list[str]] = defaultdict(list)
        for fix in fixes:
            targets[fix.path].append(fix.target)
        for path, listed in targets.items():
            if text := draft.read(path):
                scanner = Scanner(names_in(view, text))
                for target in listed:
                    text = scanner.with_link(text, target) or text
                draft.write(path, text)


def findings(view: WikiView, scope: Scope = None) -> list[Finding]:
    """Finds the mentions that are worth a link.

    Within a scope it gives every unlinked mention, since judging their worth needs the whole vault.
    """
    names, by_note = read_notes(view, scope)
    lint = view.catalog.lint

    def is_tended(path: str) -> bool:
        return by_note[path].has_our_blocks if path in by_note else has_our_blocks(view.text(path))

    mentions = {
        (path, target): seen
        for path, reading in by_note.items()
        for target, seen in _first_mentions(path, reading.mentions, names, is_tended)
    }
    if scope is None:
        links = lint.links_to({target for _, target in mentions})
    else:
        links = {(path, target) for path in by_note for target in lint.link_targets(path)}
    unlinked = {pair: seen for pair, seen in mentions.items() if pair not in links}
    notes = Counter(seen.key for seen in unlinked.values())
    most_notes = _EVERYDAY * max(len(by_note), _FEWEST_NOTES)
    rare = {
        (path, target): seen
        for (path, target), seen in unlinked.items()
        if (scope is not None or notes[seen.key] <= most_notes)
        and seen.key != name_key(layout.stem(path))
    }
    if scope is None:
        links |= lint.links_to({path for path, _ in rare})
    with view.catalog.one_state():
        terms = {key for key in notes if _is_term(view, names[key])}
    found = []
    for (path, target), seen in rare.items():
        is_mutual = (target, path) in mentions or (target, path) in links
        is_phrase = " " in seen.key
        is_meant = _is_written_as_name(seen, names[seen.key]) or (
            seen.key in terms and (is_phrase or is_mutual)
        )
        if scope is not None or is_meant:
            found.append(_finding(path, target, seen, 1.0 + is_mutual + is_phrase))
    return found


def _is_written_as_name(seen: NoteMention, name: PageName) -> bool:
    """Whether capitals that no sentence's start explains show that a name is meant."""
    has_capitals = seen.is_proper or not seen.written[1:].islower()
    return has_capitals and (" " in seen.key or seen.written.casefold() == name.name.casefold())


def _is_term(view: WikiView, name: PageName) -> bool:
    """Whether plain words mean this note: "reading time" does not mean the app Reading Time."""
    if " " not in name.key and len(name.key) < SHORTEST_TERM:
        return False
    if " " in name.name and name.name[1:].islower():
        return True
    note = view.catalog.note(name.path)
    return "concept" in f"{dirname(name.path)} {note.type if note else ''}".lower()


def _first_mentions(
    path: str,
    found: list[NoteMention],
    names: Mapping[str, PageName],
    is_tended: Callable[[str], bool],
) -> Iterator[tuple[str, NoteMention]]:
    """Yields a note's first mention of each other note.

    It skips our pages where our blocks name them: we link those unasked, so the user must have
    unlinked them.
    """
    done = {path}
    for seen in found:
        name = names.get(seen.key)
        if not name or name.path in done:
            continue
        if not (seen.is_ours and is_tended(name.path)):
            done.add(name.path)
            yield name.path, seen


def _finding(path: str, target: str, seen: NoteMention, weight: float) -> Finding:
    return Finding(
        finding_id("missing-link", path, target),
        "missing-link",
        (path, target),
        f"{layout.stem(path)} mentions {layout.stem(target)} without a link",
        (seen.context,),
        excerpts=(Excerpt(seen.context, path),),
        choices=(LinkMention(f"Link “{seen.written}”", path, target),),
        weight=weight,
        group=_GROUP,
    )
