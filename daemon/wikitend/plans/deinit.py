"""Takes out of a vault everything that we added to it, and keeps the user's words.

The pages say which blocks are ours. Headings and properties carry no such mark, so those that we
would have written go unless the user is known to have typed them.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Container
from dataclasses import dataclass, field

from wikitend.core import actions, kinds, layout
from wikitend.core.decision import without_decisions
from wikitend.markdown import checklist
from wikitend.markdown.blocks import Piece, pieces_of, words
from wikitend.markdown.links import Link, links_in
from wikitend.markdown.properties import Value, read_properties, strings, with_properties
from wikitend.markdown.splice import Page
from wikitend.markdown.syntax import CITATION_GROUP, DISPUTED, MARK, RECORD
from wikitend.pages import answer_page, decisions_note, index, log, source_page, topic_page
from wikitend.pages.draft import Draft
from wikitend.pages.evidence import evidence_in
from wikitend.pages.page_names import has_our_blocks
from wikitend.plans.relink import with_links
from wikitend.plans.view import WikiView

_OUR_PROPERTIES = {
    *source_page.OUR_PROPERTIES,
    *topic_page.OUR_PROPERTIES,
    *("retracted", "marp", "topics"),
}
_OPENINGS = {
    layout.INDEX: index.OPENING,
    layout.LOG: log.OPENING,
    layout.DECISIONS: decisions_note.OPENING,
}
_NO_PROPERTIES = re.compile(r"\A(\ufeff?)---\r?\n---\r?\n")


@dataclass
class Typed:
    """What the user's own edits have put in the vault's notes, as git shows them."""

    # By path. Those typed on a page of ours are also under "", since the page may have moved.
    headings: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    texts: dict[str, str] = field(default_factory=dict)  # Each note before we added to it.
    properties: dict[str, dict[str, object]] = field(default_factory=lambda: defaultdict(dict))
    values: set[tuple[str, str]] = field(default_factory=set)  # Typed on a page of ours.

    def add(self, path: str, before: str | None, after: str) -> None:
        """Takes note of one edit. Edits must come oldest first."""
        if before is None and (has_our_blocks(after) or checklist.is_sealed(after)):
            return  # A page of ours that was moved, or that a new repository first saw.
        headings = _headings(after) - _headings(before or "")
        self.headings[path] |= headings
        if has_our_blocks(after):
            self.headings[""] |= headings
        else:
            self.texts[path] = after
        were = read_properties(before or "")[0]
        for name, value in read_properties(after)[0].items():
            if name not in were or were[name] != value:
                self.properties[path][name] = value
                if has_our_blocks(after) and name != "private":
                    self.values |= {
                        (name, x) for x in {*strings(value)} - {*strings(were.get(name))}
                    }


def plan_deinit(
    view: WikiView,
    draft: Draft,
    notes: Collection[str],
    set_up_files: Collection[str],
    typed: Typed,
) -> None:
    """Takes what is ours out of `notes`, and deletes the files that set-up made."""
    for path in set_up_files:
        draft.delete(path)
    for path in sorted(notes):
        if text := draft.read(path):
            kept = _without_ours(view, path, text, typed)
            draft.write(path, kept if kept == text or kept.strip("\ufeff \t\r\n") else None)
    gone = {path for path, text in draft.changed.items() if text is None}
    for path in notes:
        if text := draft.read(path):
            text, was = _as_plain_markdown(view, path, text, gone), typed.texts.get(path, "")
            is_as_it_was = path in draft.changed and text.rstrip() == was.rstrip()
            draft.write(path, was if is_as_it_was else text)  # Down to its last line end.
    draft.describe(actions.DEINIT, "Take out all that wikitend added", logged=False)


def _without_ours(view: WikiView, path: str, text: str, typed: Typed) -> str:
    if checklist.is_sealed(text):
        return checklist.typed_text(text)
    is_ours = read_properties(text)[0].get("sources") == 0 or has_our_blocks(text)
    is_ours = is_ours or bool(evidence_in(path, text).source) or "\nretracted:" in text
    filled = Page(text).headings_over(lambda piece: piece.ours)
    page = Page(answer_page.without_ours(text))
    is_ours = is_ours or str(page) != text
    # A memory is in the words of whoever asked us to keep it.
    page.remove(lambda piece: piece.kind != kinds.MEMORY)
    users = typed.headings[path] | typed.headings[""]
    ours = {heading for heading in filled if _key(heading) not in users}
    page.drop_empty_headings(ours)
    kept = without_decisions(str(page)) if path == layout.DECISIONS else str(page)
    if (opening := _OPENINGS.get(path)) and kept.startswith(opening.rstrip()):
        kept = kept.removeprefix(opening.rstrip()).lstrip("\r\n")
    return _with_own_properties(view, path, kept, typed) if is_ours else kept


def _with_own_properties(view: WikiView, path: str, text: str, typed: Typed) -> str:
    """Removes the properties that we set, and gives back the values that we replaced."""
    present, own = read_properties(text)[0], typed.properties[path]
    page_type = view.page_types.of(str(present.get("type")))
    names = {*_OUR_PROPERTIES, *(slot.name for slot in page_type.properties), "tags"}
    ours: dict[str, Value] = {}
    for name in present.keys() & names - own.keys():
        # The page may have been moved since the user typed a value in it.
        values = strings(present[name]) if name != "type" else ()
        kept = [value for value in values if (name, value) in typed.values]
        if name == "tags":
            kept = [tag for tag in values if tag not in page_type.tags]
        if not kept or len(kept) < len(values):
            ours[name] = kept
    if _has_words(text):
        ours.pop("private", None)  # What the user wrote on a private page stays private.
    replaced = {
        name: value
        for name, value in own.items()
        if name in _OUR_PROPERTIES and isinstance(value, str) and present.get(name, value) != value
    }
    if not (ours or replaced):
        return text
    return _NO_PROPERTIES.sub(r"\1", with_properties(text, {**ours, **replaced}))


def _has_words(text: str) -> bool:
    return any(piece.text.strip() for piece in pieces_of(text)[1:])


def _as_plain_markdown(view: WikiView, path: str, text: str, gone: Container[str]) -> str:
    """Takes our citations, links and ids out of the blocks that stay. A linked id stays too."""
    page = Page(text)
    linked = {
        found.link.subpath[1:]
        for found in view.catalog.backlinks(path)
        if not layout.within(found.source, layout.WIKI)
    }
    ours = {note.label for note in page.footnotes if note.ours}

    def unlinked(text: str, link: Link) -> str:
        is_dead = view.catalog.resolve(link.target, path) in gone
        return (link.label or link.target) if is_dead else text[link.start : link.end]

    def tidied(piece: Piece) -> Piece:
        if piece.label:
            return piece
        text = MARK.sub(
            lambda mark: "" if mark[1] in ours else mark[0], DISPUTED.sub("", piece.text)
        )
        if piece.id:
            text = CITATION_GROUP.sub("", RECORD.sub("", text))
            text = with_links(text, links_in(path, text), unlinked)
            text = text if piece.id in linked else re.sub(rf"\s+\^{piece.id}", "", text)
        return Piece(text)

    page.pieces = list(map(tidied, page.pieces))
    return str(page)  # Without our footnotes, as nothing refers to them now.


def _headings(text: str) -> set[str]:
    return {_key(piece.heading) for piece in pieces_of(text) if piece.heading}


def _key(heading: str) -> str:
    """Returns a key for a heading that ignores its case, but not its level."""
    return heading.partition(" ")[0] + words(heading).casefold()
