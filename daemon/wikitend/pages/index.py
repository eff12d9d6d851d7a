"""Keeps `wiki/index.md`. A large index is cut into alphabetical parts, so a change stays small."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from wikitend.core import kinds, layout
from wikitend.core.caches import cached
from wikitend.core.wording import shortened
from wikitend.markdown.blocks import Piece, new_address, pieces_of, plain
from wikitend.markdown.inert import inert, link_to, linkable
from wikitend.markdown.links import name_of
from wikitend.markdown.properties import first_string, is_private, read_properties
from wikitend.markdown.splice import Page, Wanted
from wikitend.pages.draft import Draft
from wikitend.pages.language import Language
from wikitend.pages.page_kinds import PAGE_KINDS, kind_of
from wikitend.text.names import word_keys

OPENING = "# Index\n\nEvery page that wikitend made, with a line on each.\n"
MOST_ON_FRONT_PAGE = 500
MOST_IN_PART = 200
GROUPS = [kind.heading for kind in PAGE_KINDS]
HEADINGS = [f"## {word}" for group in GROUPS for word in sorted(Language().spellings(group))]
_FROM = " from "


def entry_for(path: str, text: str) -> Wanted:
    properties = read_properties(text)[0]
    title = first_string(properties.get("title")) or layout.stem(path)
    blocks = (piece for piece in pieces_of(text) if piece.id and piece.kind != kinds.TOPIC)
    standing = (piece for piece in blocks if not piece.struck and piece.kind != kinds.VERDICT)
    opening = next((piece.body for piece in standing), "")
    line = "" if is_private(properties) else shortened(plain(opening), 130)
    body = link_to(path, title) + (f": {inert(line)}" if line else "")
    return Wanted(new_address(kinds.INDEX_ENTRY, path), body, (f"## {kind_of(path).heading}",))


class Index:
    def __init__(self, draft: Draft, parts: Iterable[str]) -> None:
        self._draft = draft
        self._parts = {part for part in parts if _part_of(part)[0] in GROUPS}
        self._pages: dict[str, Page] = {}

    def add(self, path: str, entry: Wanted) -> None:
        page = self._page(file := self._file_for(path))
        if not linkable(path) or _entries_for(page, path):
            return
        _insert(page, entry, self._draft.language)
        entries = page.blocks(kinds.INDEX_ENTRY)
        if not self._parts and len(entries) > MOST_ON_FRONT_PAGE:
            self._spread(page)
        elif file != layout.INDEX and len(entries) > MOST_IN_PART:
            self._halve(page, kind_of(path).heading)

    def update(self, path: str, entry: Wanted) -> None:
        """Rewrites a page's entry, unless the user has deleted or reworded it."""
        page = self._page(self._file_for(path))
        for piece in _entries_for(page, path):
            page.update(Wanted(piece.address, entry.body))

    def drop_moved(self, path: str, files: Iterable[str]) -> None:
        """Removes a moved page's old entry, which followed it as a link and is now out of order."""
        for page in map(self._page, files):
            page.remove(_entries_for(page, path).__contains__)
            page.drop_empty_headings(HEADINGS)

    def save(self) -> None:
        for file, page in self._pages.items():
            self._draft.write(file, str(page))

    def _page(self, file: str) -> Page:
        if file not in self._pages:
            blank = OPENING if file == layout.INDEX else ""
            self._pages[file] = Page(self._draft.read(file) or blank)
        return self._pages[file]

    def _file_for(self, path: str) -> str:
        if not self._parts:
            return layout.INDEX
        group, key = kind_of(path).heading, _sort_key(path)
        starts = (start for name, start in map(_part_of, self._parts) if name == group)
        return self._part(group, max((start for start in starts if start <= key), default=""))

    def _part(self, group: str, start: str) -> str:
        name = group + (_FROM + start if start else "")
        file = f"{layout.INDEX_PARTS}/{name}.md"
        if file not in self._parts:
            self._parts.add(file)
            self._page(file)
            entry = Wanted(new_address(kinds.INDEX_ENTRY, file), link_to(file), (f"## {group}",))
            _insert(self._page(layout.INDEX), entry, self._draft.language)
        return file

    def _spread(self, front: Page) -> None:
        groups: dict[str, list[Piece]] = {}
        for piece in front.blocks(kinds.INDEX_ENTRY):
            if piece.ours:
                groups.setdefault(kind_of(_target(piece.body)).heading, []).append(piece)
        for group, pieces in groups.items():
            self._move(pieces, front, group, "")

    def _halve(self, page: Page, group: str) -> None:
        ours = sorted(
            (p for p in page.blocks(kinds.INDEX_ENTRY) if p.ours), key=lambda p: _entry_key(p.body)
        )
        keys = [_entry_key(piece.body) for piece in ours]
        cut = next((at for at in range(len(keys) // 2, len(keys)) if keys[at - 1] < keys[at]), 0)
        if cut:
            prefixes = (keys[cut][:length] for length in range(1, len(keys[cut]) + 1))
            start = next(prefix for prefix in prefixes if prefix > keys[cut - 1])
            self._move(ours[cut:], page, group, start)

    def _move(self, pieces: Sequence[Piece], origin: Page, group: str, start: str) -> None:
        part = self._page(self._part(group, start))
        origin.remove(set(pieces).__contains__)
        for piece in pieces:
            part.put(len(part.pieces), Wanted(piece.address, piece.body))


def _insert(page: Page, entry: Wanted, language: Language) -> None:
    """Adds an entry in alphabetical order, under its group's heading in whatever language."""
    group = entry.headings[0].removeprefix("## ")
    wordings = Language().spellings(group)
    standing = (piece.heading for piece in page.pieces if piece.heading[3:] in wordings)
    entry = replace(entry, headings=(next(standing, f"## {language.readable.say(group)}"),))
    key, heading = _entry_key(entry.body), ""
    headed = any(piece.heading for piece in page.pieces)
    for at, piece in enumerate(page.pieces):
        heading = piece.heading or heading
        in_group = piece.kind == kinds.INDEX_ENTRY and (not headed or heading == entry.headings[0])
        if in_group and _entry_key(piece.body) > key:
            return page.put(at, entry)
    if not headed:
        return page.put(len(page.pieces), entry)
    later = HEADINGS[HEADINGS.index(entry.headings[0]) + 1 :]
    return page.insert(entry, later=[Wanted("", "", (other,)) for other in later])


def _entries_for(page: Page, path: str) -> list[Piece]:
    """Finds a page's entries, by full path or by the bare name that Obsidian leaves."""
    spellings = (path.removesuffix(".md"), layout.stem(path))
    likely = (piece for piece in page.pieces if spellings[1] in piece.body)
    return [p for p in likely if p.kind == kinds.INDEX_ENTRY and _target(p.body) in spellings]


def _target(body: str) -> str:
    return body.removeprefix("[[").partition("]]")[0].partition("|")[0]


@cached(4096)
def _entry_key(body: str) -> str:
    return _sort_key(_target(body))


def _sort_key(path: str) -> str:
    """Returns the key by which entries are sorted. It can be part of a file name."""
    return "".join(word_keys(name_of(path))).replace("#", "")[:40]


def _part_of(file: str) -> tuple[str, str]:
    group, _, start = layout.stem(file).partition(_FROM)
    return group, start
